import json
import subprocess
import sys

import pytest

from fencelint.model.actions import ACTION_KINDS
from tests.repository import settings


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--nope"], "no such option: --nope"),
        (["--unsafe", "--fi"], "no such option: --unsafe"),
        (["diff"], "REF is missing"),
        (["vet", "a", "b"], "unexpected argument: b"),
        (["--output", "."], "--output takes a file, and . is a directory"),
        (["--format", "yaml"], "invalid choice: 'yaml'"),
        (["audit", "--jobs", "0"], "--jobs takes a number from 1"),
        (["--\x1b[2J"], "no such option"),
    ],
)
def test_a_command_line_that_makes_no_sense_is_explained(repo, arguments, message):
    result = repo.run(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert "\x1b" not in result.stderr


def test_options_may_stand_between_paths_and_two_dashes_end_them(repo):
    repo.write({f"{folder}/{path}": text for folder in ("a", "-b") for path, text in settings(allow=["Bash"]).items()})
    result = repo.run("a", "--format=json", "--select", "allow", "--", "-b")
    paths = {finding["path"] for finding in json.loads(result.stdout)["findings"]}
    assert paths == {"a/.claude/settings.json", "-b/.claude/settings.json"}


def test_a_value_or_a_subject_may_look_like_an_option(repo):
    assert repo.run("--exclude", "--odd").returncode == 0
    assert repo.run("can", "--agent", "claude", "run", "git", "push", "--force").returncode == 0
    assert repo.run("audit", "-j", "08").returncode == 0


def test_a_shell_that_asks_for_completions_gets_no_report_to_evaluate(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("_FENCELINT_COMPLETE", "bash_source")
    result = subprocess.run([sys.executable, "-m", "fencelint"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")


def test_the_help_of_can_names_every_action(repo):
    assert [kind for kind in ACTION_KINDS if kind not in repo.run("can", "--help").stdout] == []


def test_text_output_shows_once_what_a_policy_finds_too(repo):
    repo.write({**settings(allow=["Bash"]), "company.toml": 'select = ["allow"]'})
    assert repo.run("--policy", "company.toml").stdout.count("lets Claude Code run any command") == 1
