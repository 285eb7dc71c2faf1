"""A program written against the first release still works. `fixtures/released.json` lists what it may use."""

import json
import re
import subprocess
import sys

import pytest

import fencelint
import fencelint.facts
from tests.repository import FIXTURES, workspace

RELEASED = json.loads((FIXTURES / "released.json").read_text("utf-8"))
FILES = RELEASED["files"]


def fields(value, prefix=""):
    """The route to every key in some JSON."""
    if isinstance(value, list):
        return {field for item in value for field in fields(item, prefix)}
    if isinstance(value, dict):
        return {field for key, item in value.items() for field in (f"{prefix}{key}", *fields(item, f"{prefix}{key}."))}
    return set()


@pytest.mark.parametrize("module", [fencelint, fencelint.facts])
def test_public_names(module):
    assert set(RELEASED["names"][module.__name__]) <= set(module.__all__)
    assert all(getattr(module, name) is not None for name in module.__all__)


def test_documented_attributes():
    project = workspace(FILES).project_at("")
    verdict = project.claude.decide(fencelint.Action("run", "python -c 1"))
    documented = [
        (project, "policies claude codex sessions exposures hooks servers launchers ledger agent_files"),
        (project.claude, "decide grants guards environment remedy settings title"),
        (project.codex, "decide grants guards environment remedy config title"),
        (verdict, "decision allowed reason because certain contained"),
        (project.codex.config, "get value text elements entries span place"),
        (verdict.because[0], "path line column end_line end_column text"),
        (fencelint.Fix(()), "edits is_safe"),
    ]
    assert [name for owner, names in documented for name in names.split() if not hasattr(owner, name)] == []
    assert isinstance(project, fencelint.Project)
    assert (type(project.claude), type(project.codex)) == (fencelint.ClaudePolicy, fencelint.CodexPolicy)
    assert project.claude.settings.get("permissions", "allow").elements[0].text == "Bash(python *)"
    assert isinstance(project.ledger[0], fencelint.Entry)
    assert isinstance(project.ledger[0].standings["claude"][0], fencelint.Standing)
    assert "Bash(ssh *)" in project.claude.remedy(fencelint.Restriction("deny", ["ssh *"])).advice
    policy, origin, start = project.sessions[0]
    assert (policy, origin, start) == (project.claude, "settings", None)


def test_a_finding_takes_its_fields_in_the_same_order():
    span = workspace(FILES).project_at("").claude.grants[0].span
    finding = fencelint.Finding("message", span, "label", "remedy", "note", (), None, None, "identity")
    assert (finding.label, finding.remedy, finding.level, finding.identity) == ("label", "remedy", "note", "identity")


def test_rule_ids():
    assert set(RELEASED["rules"]) <= set(fencelint.all_rules())


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_flags(repo, command):
    assert set(RELEASED["flags"][command]) <= set(
        re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", repo.run(command, "--help").stdout)
    )


@pytest.mark.parametrize("command", RELEASED["output"])
def test_json_fields_and_exit_codes(repo, command):
    name, *words = command.split()
    repo.commit()
    done = repo.write(FILES).run(name, "--format", "json", *words)
    assert done.returncode == RELEASED["output"][command]["status"]
    assert set(RELEASED["output"][command]["fields"]) <= fields(json.loads(done.stdout))


def test_stored_configuration_and_baseline(repo):
    stored = {"fencelint.toml": RELEASED["configuration"], ".fencelint-baseline.json": json.dumps(RELEASED["baseline"])}
    done = repo.write(FILES | stored).run("--format", "json")
    summary = json.loads(done.stdout)["summary"]
    assert (done.returncode, summary["baselined"], summary["suppressed"]) == (
        0,
        len(RELEASED["baseline"]["findings"]),
        1,
    )


@pytest.mark.parametrize(
    "claim",
    [
        'dataclasses.replace(finding, level="note").level == "note"',
        'dataclasses.asdict(finding)["rule"] == vars(finding)["rule"] == "allow/arbitrary-code"',
        'dataclasses.fields(finding)[2].default == ""',
        'len({finding, copy.copy(finding)}) == 1 and repr(finding).startswith("Finding(message=")',
        "finding == copy.copy(finding) != fencelint.Finding(finding.message, finding.span)",
        "dataclasses.replace(report, findings=[]).workspace is report.workspace",
        "fencelint.Report(report.workspace).findings == []",
        'dataclasses.make_dataclass("Mine", [("x", int, 1)], bases=(type(finding),), frozen=True)("a", None).x == 1',
        'raises(dataclasses.FrozenInstanceError, setattr, finding, "level", "note")',
        'raises(TypeError, fencelint.Finding, "a") and raises(TypeError, fencelint.Finding, "a", None, message="b")',
    ],
)
def test_findings_and_reports_are_dataclasses_whichever_use_comes_first(repo, claim):
    repo.write({".claude/settings.json": '{"permissions": {"allow": ["Bash"]}}'})
    program = (
        "import copy, dataclasses, fencelint; from pytest import raises\n"
        f"report = fencelint.check(); finding = report.findings[0]; assert {claim}"
    )
    assert subprocess.run([sys.executable, "-c", program], cwd=repo.root, capture_output=True, text=True).stderr == ""


def test_a_scan_for_the_terminal_leaves_slow_libraries_unloaded(repo):
    repo.write({".claude/settings.json": '{"permissions": {"allow": ["Bash"]}}', "CLAUDE.md": "Never force push."})
    command = [sys.executable, "-X", "importtime", "-m", "fencelint"]
    log = subprocess.run(command, cwd=repo.root, capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert loaded & {"fencelint.cli", "dataclasses", "hashlib", "jsonschema", "ruamel.yaml"} == {"fencelint.cli"}
