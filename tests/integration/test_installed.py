"""pre-commit, the action and plugins, each installed as users get it."""

import json
import os
import shutil
import sys

import pytest

from tests.conftest import BIN, Checkout
from tests.repository import FIXTURES, rules_of, settings

PLUGIN = """
from fencelint import Finding, rule

@rule("acme/model", "The model is chosen in the project")
def model(project):
    if node := project.claude.settings.get("model"):
        yield Finding(f"`{node.text}` is chosen here", node.place)
"""


@pytest.fixture
def release(tmp_path, repo):
    """A git repository that holds the package as it is now. pip needs the real home, for its configuration."""
    repo.environment |= {"HOME": os.path.expanduser("~"), "PRE_COMMIT_HOME": str(tmp_path / "hooks")}
    copy = Checkout(tmp_path / "release", repo.home)
    for name in ("linter", "rules", "schemas", ".ci"):
        shutil.copytree(FIXTURES.parent / name, copy.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(FIXTURES.parent / name, copy.root)
    copy.commit()
    return copy


def test_pre_commit(repo, release):
    revision = release.git("rev-parse", "HEAD").stdout.strip()
    config = json.dumps({"repos": [{"repo": str(release.root), "rev": revision, "hooks": [{"id": "fencelint"}]}]})
    repo.write({".pre-commit-config.yaml": config, "CLAUDE.md": "Never use sudo.\n", ".gitignore": "*.local.json\n"})
    repo.write(settings(allow=["Bash(npm publish)"], deny=["Bash(sudo *)"])).commit()
    repo.call(BIN / "pre-commit", "install", check=True)
    assert repo.commit(check=False).returncode == 1

    repo.run("baseline", "--tracked")
    repo.write(settings(".claude/settings.local.json", allow=["Bash"]))
    assert repo.commit(check=False).returncode == 0

    refused = repo.write(settings(allow=["Bash(python *)"], deny=["Bash(sudo *)"])).commit(check=False)
    assert (refused.returncode, "allow/arbitrary-code" in refused.stderr) == (1, True)

    repo.git("rm", "-qf", ".claude/settings.json")
    refused = repo.commit(check=False)
    assert (refused.returncode, "prose/unenforced" in refused.stderr) == (1, True)


def test_the_action_script(repo, release, tmp_path):
    outputs, summary = tmp_path / "outputs", tmp_path / "summary"
    repo.write(
        {"venv.py": "open('ran', 'w')", **settings("$(touch ran)/.claude/settings.json", allow=["Bash"])}
    ).commit()
    inputs = {"PATH": "$(touch ran)", "FAIL_ON": "warning", "CONFIG": "", "BASE": "", "UPLOAD": "false"}
    runner = {
        "RUNNER_TEMP": tmp_path,
        "GITHUB_ACTION_PATH": release.root,
        "GITHUB_OUTPUT": outputs,
        "GITHUB_STEP_SUMMARY": summary,
    }

    def step(**changed):
        env = {f"FENCELINT_{name}": value for name, value in (inputs | changed).items()} | runner
        return repo.call(
            "bash", release.root / ".ci/action.sh", env=env | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        )

    done = step()
    assert (done.returncode, done.stdout[:12]) == (0, "::error file")
    written = dict(line.split("=", 1) for line in outputs.read_text().splitlines())
    assert written["status"] == "1"
    assert json.loads(repo.read(written["sarif-file"]))["runs"][0]["results"][0]["ruleId"] == "allow/arbitrary-code"
    assert "| error |" in summary.read_text()
    assert not (repo.root / "ran").exists()
    assert step(BASE="no-such-revision").returncode == 2


def with_plugin(repo, code):
    project = '[project]\nname = "acme"\nversion = "1"\nentry-points."fencelint.rules".acme = "acme"\n'
    repo.write(
        {
            "~/acme/acme.py": code,
            "~/acme/pyproject.toml": project + '[build-system]\nrequires = []\nbuild-backend = "hatchling.build"\n',
        }
    )
    repo.call(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-build-isolation",
        "--target",
        repo.home / "site",
        repo.home / "acme",
        check=True,
    )
    return repo.write({".claude/settings.json": '{"model": "a"}'}).run(
        "--format", "json", env={"PYTHONPATH": str(repo.home / "site")}
    )


def test_a_plugin_adds_a_rule(repo):
    assert rules_of(with_plugin(repo, PLUGIN)) == ["acme/model"]


@pytest.mark.parametrize(
    ("code", "message"),
    [("import missing", "the plugin `acme`"), (PLUGIN + "        1 / 0\n", "the rule `acme/model` (acme) failed")],
)
def test_a_broken_plugin_is_named(repo, code, message):
    done = with_plugin(repo, code)
    assert (done.returncode, message in done.stderr) == (2, True)
