import json

import pytest

from tests.repository import settings

# Not under /tmp, which Codex's sandbox makes writable.
HOME = {"HOME": "/home/dev"}
TIGHT = {
    "permissions": {"deny": ["Read(.env)"], "defaultMode": "dontAsk"},
    "sandbox": {"enabled": True, "allowUnsandboxedCommands": False},
}
FLEET = {
    "closed/.claude/settings.json": json.dumps(TIGHT),
    **settings("open/.claude/settings.json", allow=["Bash(python *)", "Bash(node *)", "Bash(curl *)"]),
    "open/CLAUDE.md": "Never push.",
    "open/fencelint.toml": 'ignore = ["allow"]',
    "plain/AGENTS.md": "Be brief.",
}


def audit(repo, *arguments):
    return json.loads(repo.run("audit", "--format", "json", *arguments, env=HOME).stdout)


def test_a_folder_of_checkouts_is_ranked(repo):
    report = audit(repo.write(FLEET))
    assert {each["name"]: list(each["layers"].values()) for each in report["repositories"]} == {
        "open": ["open", "open", "open", "not visible", "open", "open"],
        "plain": ["prompted", "prompted", "open", "prompted", "prompted", "prompted"],
        "closed": ["closed"] * 6,
    }
    assert [each["name"] for each in report["repositories"]] == ["open", "plain", "closed"]
    assert (report["commonest"][0]["rule"], report["commonest"][0]["findings"]) == ("allow/arbitrary-code", 2)
    assert audit(repo, "--jobs", "1") == report


def test_one_repository(repo):
    [result] = audit(repo.write(FLEET), "open")["repositories"]
    [agent] = result["agents"]
    assert agent["holds_all_three"]
    assert (agent["layers"]["filesystem"]["path"], agent["layers"]["filesystem"]["line"]) == (
        ".claude/settings.json",
        4,
    )
    assert [(change["rule"], change["count"]) for change in result["changes"]] == [
        ("allow/arbitrary-code", 2),
        ("network/open-client", 1),
        ("prose/unenforced", 1),
    ]
    assert result["prose"]["summary"].startswith("0 of 1 written rule")


def test_a_container_is_the_process_boundary(repo):
    repo.write(settings() | {"compose.yaml": "services:\n  agent:\n    command: claude -p go\n    runtime: runsc\n"})
    assert (
        audit(repo)["repositories"][0]["agents"][0]["layers"]["process boundary"]["evidence"]
        == "it runs in a Compose service; it runs under runsc"
    )


def test_exemptions_count_only_on_request(repo):
    assert audit(repo.write(FLEET), "open", "--keep-exemptions")["repositories"][0]["counts"]["error"] == 0


def test_one_failure_stops_nothing(repo):
    done = repo.write(FLEET | {"plain/fencelint.toml": "="}).run("audit", "--keep-exemptions")
    assert done.returncode == 2
    assert "not audited: plain: fencelint.toml:1:1" in done.stdout
    assert "closed: 0 errors" in done.stdout


@pytest.mark.parametrize(("level", "status"), [("never", 0), ("error", 1)])
def test_fail_on(repo, level, status):
    done = repo.write(FLEET).run("audit", "--format", "markdown", "--fail-on", level)
    assert (done.returncode, "| open | open | open | open | not visible |" in done.stdout) == (status, True)
