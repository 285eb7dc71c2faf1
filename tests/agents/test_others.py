"""The whole product, for the agents beyond the first two."""

import json

import pytest

from fencelint import Action
from tests.repository import findings, rules_of, workspace

TERMINAL = "chat.tools.terminal.autoApprove"
ALLOWING = {
    "opencode": (
        "opencode.json",
        lambda *names: {"permission": {"bash": {"*": "ask", **{f"{each} *": "allow" for each in names}}}},
    ),
    "gemini": (
        ".gemini/settings.json",
        lambda *names: {"tools": {"allowed": [f"run_shell_command({each})" for each in names]}},
    ),
    "cursor": (".cursor/cli.json", lambda *names: {"permissions": {"allow": [f"Shell({each})" for each in names]}}),
    "vscode": (".vscode/settings.json", lambda *names: {TERMINAL: dict.fromkeys(names, True)}),
}


def allowing(agent, *names):
    path, make = ALLOWING[agent]
    return {path: json.dumps(make(*names), indent=2)}


@pytest.mark.parametrize("agent", ALLOWING)
def test_diff_sees_a_new_entry_and_no_other_change(agent):
    before = allowing(agent, "make test")
    [change] = findings(allowing(agent, "make test", "make lint"), "drift/", before=before)
    assert (change.rule, change.witness.subject.startswith("make lint")) == ("drift/loosened", True)
    assert findings({path: text.replace("\n", "") for path, text in before.items()}, "drift/", before=before) == []


@pytest.mark.parametrize("agent", ALLOWING)
def test_an_unsafe_fix_takes_a_wide_entry_out(repo, agent):
    repo.write(allowing(agent, "python", "make test")).run("check", "--fix", "--unsafe-fixes")
    assert json.loads(repo.read(ALLOWING[agent][0])) == ALLOWING[agent][1]("make test")


# An entry of VS Code's can only ask, and so helps only against one that allows.
@pytest.mark.parametrize(
    ("agent", "allowed"), [("opencode", "make test"), ("cursor", "make test"), ("vscode", "sudo id")]
)
def test_a_written_rule_gets_a_fix(repo, agent, allowed):
    repo.write(allowing(agent, allowed) | {"AGENTS.md": "Never use sudo.\n"})
    repo.run("check", "--fix", "--unsafe-fixes", "--select", "prose")
    answer = json.loads(repo.run("can", "--agent", agent, "--format", "json", "run sudo id").stdout)
    assert (bool(answer["because"]), answer["decision"]) == (True, "ask" if agent == "vscode" else "deny")


@pytest.mark.parametrize("agent", ["cursor", "vscode"])
def test_a_verdict_says_that_it_was_not_recorded(agent):
    assert "not recorded" in workspace({}).project_at("").policy(agent).decide(Action("run", "ls")).reason


@pytest.mark.parametrize(
    ("entries", "command", "decision"),
    [
        ({"git": True}, "git-lfs pull", "allow"),
        ({"git": True}, "gitk", "ask"),
        ({"git": True, "git push": False}, "git push", "ask"),
        ({"curl": True}, "curl example.com", "allow"),
        ({"/^curl/": True}, "curl example.com", "ask"),
        ({"/^.*$/": True}, "make", "ask"),
        ({"make": True}, "make && ./other", "ask"),
        ({"make": True}, "A=1 make", "ask"),
        ({"make": True}, "make > ~/a", "ask"),
    ],
)
def test_the_editors_terminal_rules(entries, command, decision):
    policy = workspace({".vscode/settings.json": json.dumps({TERMINAL: entries})}).project_at("").policy("vscode")
    assert policy.decide(Action("run", command)).decision == decision


def test_only_agent_keys_configure_the_editor():
    assert workspace({".vscode/settings.json": '{"editor.tabSize": 2}'}).project_at("").agents == []
    shared = {"app/a.code-workspace": json.dumps({"settings": {TERMINAL: {"python": True}}})}
    assert [each.span.path for each in findings(shared, "allow/")] == ["app/a.code-workspace"]


def test_a_borrowed_hook_guards_and_is_reported_once():
    hooks = {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "grep -q 'git push' && exit 1"}]}]
    }
    files = {".claude/settings.json": json.dumps({"hooks": hooks}), ".github/copilot/settings.json": "{}"}
    assert workspace(files).project_at("").policy("copilot").decide(Action("run", "git push")).guard
    assert len(findings(files, "hook/")) == 1


def test_agents_without_a_model_are_named_in_every_output(repo):
    repo.write({".clinerules/a.md": "Be brief.\n", ".qwen/settings.json": "{}"})
    assert repo.run("check").stdout.endswith("Seen and not checked: 2 files of Cline, Qwen Code.\n")
    for arguments in (
        ("check", "--format", "json"),
        ("check", "--format", "sarif"),
        ("audit", "--format", "json"),
        ("audit",),
    ):
        assert ".qwen/settings.json" in repo.run(*arguments).stdout
    assert rules_of(repo.run("check", "--format", "json")) == []


def test_regular_expressions_past_the_limit_are_named():
    entries = {f"/^a(b|c){{1,5}}{number}$/": True for number in range(30)}
    [gap] = findings({".vscode/settings.json": json.dumps({"chat.tools.terminal.autoApprove": entries})}, "config")
    assert gap.message.endswith("spell out more than the limit of 600 patterns")
