"""Recorded verdicts beside the model's."""

import json

from fencelint import Action
from tests.repository import FIXTURES, workspace

ACTIONS = {"Bash": "run", "shell": "run", "Read": "read", "Write": "write", "Edit": "edit", "WebFetch": "fetch"}


def recordings(agent):
    paths = sorted((FIXTURES / "recordings").glob(f"{agent}*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def comparisons(agent, case):
    """Each call that a static model can know, with the model's decision and whether the two agree."""
    # What a hook decides, or what a variable holds, shows only when something runs.
    if case["id"].startswith("hook-"):
        return
    policy = (
        workspace({path: text for path, text in case["files"].items() if not path.startswith("/")})
        .project_at("")
        .policy(agent)
    )
    for call in case["calls"]:
        if call["verdict"] != "no-start" and not call["subject"].startswith("printenv "):
            decision = policy.decide(Action(ACTIONS[call["tool"]], call["subject"])).decision
            yield call, decision, decision != "allow" if call["verdict"] == "block" else decision == call["verdict"]
