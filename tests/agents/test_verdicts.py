"""What the recordings cannot show: the deciding entry, doubt, sandboxes and managed scopes."""

import json

import pytest

from fencelint import Action
from tests.repository import findings, settings, workspace

NETWORK = "[sandbox_workspace_write]\nnetwork_access = true\n"
PROXY = (
    NETWORK
    + '[features.network_proxy]\nenabled = true\ndomains = { "*.example.com" = "allow", "bad.example.com" = "deny" }\n'
)
SANDBOX = {
    "sandbox": {"enabled": True, "network": {"allowedDomains": ["example.com"], "deniedDomains": ["example.org"]}}
}


def decide(files, agent, action, folder=""):
    return workspace(files).project_at(folder).policy(agent).decide(Action.parse(action))


def test_the_deciding_entry_is_named():
    verdict = decide(settings(allow=["Bash(git *)"], deny=["Bash(git push *)"]), "claude", "run git status && git push")
    assert (verdict.decision, list(map(str, verdict.because))) == ("deny", [".claude/settings.json:7:7"])


def test_a_hook_that_may_block_makes_it_uncertain():
    hook = {"matcher": "Bash", "hooks": [{"type": "command", "command": "~/gate.sh"}]}
    files = {".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [hook]}})}
    assert not decide(files, "claude", "run ls").certain
    assert decide(files, "claude", "read a.txt").certain


@pytest.mark.parametrize(
    ("files", "agent", "action", "decision"),
    [
        ({".codex/config.toml": ""}, "codex", "connect example.com", "ask"),
        ({".codex/config.toml": NETWORK}, "codex", "connect 169.254.169.254", "allow"),
        ({".codex/config.toml": PROXY}, "codex", "connect docs.example.com", "allow"),
        ({".codex/config.toml": PROXY}, "codex", "connect example.com", "deny"),
        ({".codex/config.toml": PROXY}, "codex", "connect bad.example.com", "deny"),
        (
            {".codex/config.toml": NETWORK, "/etc/codex/requirements.toml": "[network_proxy]\nenabled = true\n"},
            "codex",
            "connect example.com",
            "deny",
        ),
        (
            {".codex/rules/a.rules": 'for tool in ["helm", "kubectl"]:\n    prefix_rule([tool], "forbidden")\n'},
            "codex",
            "run kubectl get",
            "deny",
        ),
        ({".claude/settings.json": json.dumps(SANDBOX)}, "claude", "connect example.com", "allow"),
        ({".claude/settings.json": json.dumps(SANDBOX)}, "claude", "connect example.org", "deny"),
        ({".claude/settings.json": json.dumps(SANDBOX)}, "claude", "connect example.net", "ask"),
        (
            settings(allow=["Bash(make)"])
            | settings("/etc/claude-code/managed-settings.d/a.json", deny=["Bash(make)"]),
            "claude",
            "run make",
            "deny",
        ),
        (
            settings(allow=["Bash(python *)"]) | settings("~/.claude/settings.json", defaultMode="auto"),
            "claude",
            "run python a.py",
            "ask",
        ),
        (settings(allow=["mcp__notes"], deny=["mcp__notes__delete"]), "claude", "tool mcp__notes__delete", "deny"),
    ],
)
def test_decision(files, agent, action, decision):
    assert decide(files, agent, action).decision == decision


def test_codex_layers_reach_a_subproject_and_claude_settings_do_not():
    files = (
        settings(deny=["Bash(make)"])
        | settings("web/.claude/settings.json")
        | {".codex/config.toml": NETWORK, "web/.codex/config.toml": ""}
    )
    assert decide(files, "claude", "run make", "web").decision == "ask"
    assert decide(files, "codex", "connect example.com", "web").decision == "allow"


@pytest.mark.parametrize(
    ("decision", "start"), [("", "a rule with no `decision`"), (', decision="allow"', "remove it")]
)
def test_a_codex_rule_with_no_decision_is_told_that_it_allows(decision, start):
    [finding] = findings({".codex/rules/a.rules": f'prefix_rule(pattern=["bash"]{decision})'}, "allow")
    assert finding.remedy.startswith(start)
