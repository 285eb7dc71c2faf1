"""Each case in fixtures/rules: what a rule finds in the bad files, and that it is silent on their safe twin."""

import pytest
import tomli

from fencelint import all_rules
from tests.repository import FIXTURES, findings

CASES = [
    case
    for path in sorted((FIXTURES / "rules").glob("*.toml"))
    for case in tomli.loads(path.read_text("utf-8"))["case"]
]
each_case = pytest.mark.parametrize("case", CASES, ids=[case["rule"] for case in CASES])


def found(case, side, saved=lambda _, text: text):
    files = {path: saved(path, text) for path, text in case[side].items()}
    return [
        f"{each.level} {each.span} {each.message}"
        for each in findings(files, case["rule"], before=case.get(f"{side}-before"))
    ]


@each_case
def test_bad_files(case):
    assert found(case, "bad") == case["finds"] != []


@each_case
def test_safe_twin(case):
    assert found(case, "safe") == []


@each_case
def test_as_windows_saves_them(case):
    # Codex itself rejects a rules file with a byte order mark.
    assert (
        found(case, "bad", lambda path, text: "\ufeff" * (not path.endswith(".rules")) + text.replace("\n", "\r\n"))
        == case["finds"]
    )


def test_every_rule_has_a_case():
    assert {case["rule"] for case in CASES} == set(all_rules())
