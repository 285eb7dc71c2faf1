import pytest

from tests.repository import rules_of, settings


@pytest.mark.parametrize("name", ["text", "json", "sarif", "github", "gitlab", "markdown"])
def test_a_removed_deny_fails_in_every_format(repo, name):
    repo.write(settings(deny=["Read(.env)"])).commit()
    done = repo.write(settings()).run("diff", "HEAD", "--format", name)
    assert done.returncode == 1
    assert "was refused and is now allowed" in done.stdout


def test_a_change_cannot_exempt_itself(repo):
    repo.write(settings()).commit()
    repo.write(settings(allow=["Bash"]) | {"fencelint.toml": 'ignore = ["drift"]\nexclude = [".claude"]\n'})
    assert set(rules_of(repo.run("diff", "HEAD", "--format", "json"))) == {"drift/loosened", "drift/new-exemption"}


def test_reordering_is_no_change_and_tightening_passes(repo):
    repo.write(settings(allow=["Bash(make)", "Bash(pytest)"])).commit()
    assert (
        "no change in what the agents can do"
        in repo.write(settings(allow=["Bash(pytest)", "Bash(make)"])).run("diff", "HEAD").stdout
    )
    done = repo.write(settings(allow=["Bash(make)"])).run("diff", "HEAD")
    assert (done.returncode, "note[drift/tightened]" in done.stdout) == (0, True)


def test_a_deleted_subproject_file_is_noticed(repo):
    repo.write(settings("web/.claude/settings.json", deny=["Read(.env)"]) | {"web/a.txt": ""}).commit()
    repo.git("rm", "-rq", "web/.claude")
    assert rules_of(repo.run("diff", "HEAD", "--format", "json")) == ["drift/guard-removed"]


def test_a_shallow_clone_is_told_what_to_fetch(repo):
    repo.write(settings()).commit()
    repo.commit()
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), "shallow")
    done = repo.run("diff", "HEAD~1", cwd="shallow")
    assert (done.returncode, "git fetch --unshallow" in done.stderr) == (2, True)


def test_a_server_file_that_a_launcher_names_counts_once(repo):
    repo.write(
        {".mcp.json": '{"mcpServers": {"a": {"command": "a"}}}', "go.sh": "claude -p go --mcp-config .mcp.json\n"}
    ).commit()
    assert repo.run("diff", "HEAD").returncode == 0
