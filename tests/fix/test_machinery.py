"""No fix is safe that cuts across the project's own hooks and skills."""

import json

import pytest

from fencelint.engine.run import run
from fencelint.fix.checks import with_checked_fixes
from tests.repository import workspace

SKILL = ".claude/skills/ship/SKILL.md"
IN_CHARGE = "the hook at .claude/settings.json:1 has its own way of dealing with it"
UNREAD = "the hook at .claude/settings.json:1 was not read, and may already deal with it"
ASK = """echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}'"""
REFUSE = """echo '{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}}'"""


def guard(event, script, matcher="Bash|Edit"):
    hooks = {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": script}]}]}
    return {".claude/settings.json": json.dumps({"hooks": hooks})}


def allowing(script, matcher="Bash"):
    [(path, text)] = guard("PreToolUse", script, matcher).items()
    return {path: json.dumps(json.loads(text) | {"permissions": {"allow": ["Bash(git stash *)"]}})}


def outcome(files):
    [finding] = (each for each in with_checked_fixes(run(workspace(files))).findings if each.fix or each.withheld)
    return bool(finding.fix and finding.fix.is_safe), finding.withheld


@pytest.mark.parametrize(
    ("rule", "doubtful", "twin", "reason"),
    [
        (
            "Ask before running `git stash`.",
            guard("PermissionRequest", f"is_a stash && {REFUSE}"),
            guard("PermissionRequest", f"is_a rebase && {REFUSE}"),
            IN_CHARGE,
        ),
        (
            "Ask before running `git stash`.",
            guard("PreToolUse", "grep -q 'stash drop' && exit 2"),
            guard("PostToolUse", "grep -q 'stash drop' && exit 2"),
            IN_CHARGE,
        ),
        (
            "Never run `git stash`.",
            guard("PreToolUse", f"grep -q 'stash drop' && {ASK}"),
            guard("PreToolUse", "grep -q 'stash drop' && exit 2"),
            IN_CHARGE,
        ),
        (
            "Never edit `ledger/`.",
            guard("PreToolUse", f"grep -q 'ledger/2020' && {ASK}"),
            guard("PreToolUse", f"grep -q 'ledgers/2020' && {ASK}"),
            IN_CHARGE,
        ),
        ("Never run `git stash`.", allowing("just agent-hook"), allowing("rtk hook"), UNREAD),
        ("Never run `git stash`.", allowing("go run ./hook"), allowing("go run ./hook", "Edit"), UNREAD),
        ("Never run `git stash`.", allowing("make hook"), allowing("grep -q jest && echo make test && exit 2"), UNREAD),
        (
            f"Never run `git stash`.\n\n# More\n\nSee `{SKILL}`.",
            {},
            {SKILL: "Hello."},
            "CLAUDE.md:5 names a file of the agent, whose folder seems to be kept out of git",
        ),
        (
            "Ask before pushing.",
            {SKILL: "Then run `git push -u origin HEAD`."},
            {SKILL: "Never run `git push`. Run `git pushed`."},
            f"{SKILL}:1 has the agent run it, and would now be interrupted",
        ),
        (
            "Never force push.",
            {SKILL: "`git push --force` 사용 금지 (긴급 복구 제외)"},
            {SKILL: "`git push --force` 사용 금지 (위험)"},
            f"{SKILL}:1 may make an exception",
        ),
    ],
)
def test_a_rule_gets_no_safe_entry_beside_them(rule, doubtful, twin, reason):
    outcomes = [outcome({"CLAUDE.md": rule} | files) for files in (doubtful, twin)]
    assert outcomes == [(False, reason), (True, "")]


def test_an_ignored_file_is_not_locked_where_a_hook_asks_about_it():
    outcomes = [
        outcome({".claudeignore": ".env"} | guard("PreToolUse", f"grep -q {name} && {ASK}"))
        for name in (".env", "Makefile")
    ]
    reason = "it would also refuse `.env`, which the hook at .claude/settings.json:1 may leave to approval"
    assert outcomes == [(False, reason), (True, "")]


def test_a_hook_out_of_sight_says_nothing_about_a_path():
    assert outcome({"CLAUDE.md": "Never edit `dist/`.", **guard("PreToolUse", "just agent-hook", "Bash")}) == (True, "")


def test_a_page_in_the_home_folder_says_nothing_about_the_project():
    assert outcome({"CLAUDE.md": "Never run `git stash`.\n\n# More\n\nSee `~/.claude/CLAUDE.md`."}) == (True, "")
