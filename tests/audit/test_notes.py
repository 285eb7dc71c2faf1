from fencelint import Options
from tests.repository import findings

NOTE = {"CLAUDE.md": "Ask before committing."}


def test_a_note_that_is_only_counted_gets_no_remedy_worked_out():
    [counted], [shown] = (findings(NOTE, "prose", options=Options(only_counts_notes=each)) for each in (True, False))
    assert (counted.level, counted.remedy, "Bash(git commit *)" in shown.remedy) == ("note", "", True)


def test_a_note_that_the_configuration_raises_keeps_its_remedy():
    files = {**NOTE, "fencelint.toml": '[levels]\nprose = "warning"'}
    [finding] = findings(files, "prose", options=Options(only_counts_notes=True))
    assert (finding.level, "Bash(git commit *)" in finding.remedy) == ("warning", True)
