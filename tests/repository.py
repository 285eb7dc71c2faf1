"""Repositories that exist only in memory, for tests that need no disk."""

import json
from pathlib import Path

from fencelint import Options, Workspace
from fencelint.drift.compare import run_diff
from fencelint.engine.run import run
from fencelint.source.files import Files
from fencelint.source.memory import MemoryTree

HOME = "/home/dev"
POINTER = "sandbox/no-boundary"
"""Nearly every configuration gets this note, so the helpers leave it out unless it is asked for."""
FIXTURES = Path(__file__).parent.parent / "fixtures"


def workspace(files, options=None, before=None):
    """`files` maps paths to text or bytes; a path may start with `~/` or `/`."""

    def tree(location, prefix, contents):
        chosen = {
            path.removeprefix(prefix): text if isinstance(text, bytes) else text.encode()
            for path, text in contents.items()
            if (path.startswith(prefix) if prefix else not path.startswith(("~/", "/")))
        }
        return MemoryTree(location, chosen) if chosen or not prefix else None

    found = Files(
        tree(f"{HOME}/repo", "", files),
        HOME,
        tree(HOME, "~/", files),
        tree("/", "/", files),
        options and options.platform,
    )
    opened = Workspace(found, [""], options or Options(), Path(HOME, "repo"))
    if before is not None:
        opened.before = opened.over(tree(f"{HOME}/repo", "", before))
    return opened


def findings(files, family="", **details):
    opened = workspace(files, **details)
    report = run_diff(opened) if opened.before else run(opened)
    return [each for each in report.findings if each.rule.startswith(family) and (family or each.rule != POINTER)]


def levels(files, rule):
    return [finding.level for finding in findings(files, rule)]


def settings(path=".claude/settings.json", **permissions):
    return {path: json.dumps({"permissions": permissions}, indent=2) + "\n"}


def rules_of(done):
    """The rule of each finding in a run with `--format json`."""
    return [finding["rule"] for finding in json.loads(done.stdout)["findings"] if finding["rule"] != POINTER]


def paths_of(done):
    return [finding["path"] for finding in json.loads(done.stdout)["findings"] if finding["rule"] != POINTER]
