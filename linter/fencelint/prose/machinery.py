"""The project's own hooks and skills that already deal with an action, and that a new entry would cut across."""

import re
from collections.abc import Iterable

from fencelint.model.actions import Action, Decision
from fencelint.model.policy import Policy
from fencelint.prose.prescribed import Prescribed, prescribed_in
from fencelint.source.text import Span
from fencelint.workspace.project import Project, analysis

_ASKS = r"""["']ask\\?["']|(?i:approval|confirm|checkpoint)"""
_MOST_HOOKS = 50


def hook_in_charge(policy: Policy, actions: Iterable[Action], decision: Decision) -> Span | None:
    """A deny takes away the approval that a hook offers, and a prompt offers one that it may not honour."""
    names = {_name_of(action) for action in actions}
    naming = rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, sorted(names)))})(?![a-z])"
    for hook in policy.hooks[:_MOST_HOOKS]:
        has_a_say = hook.is_gate and (hook.mentions(_ASKS) or (decision == "ask" and hook.refuses))
        if has_a_say and hook.mentions(naming):
            return hook.span
    return None


def _name_of(action: Action) -> str:
    """The word by which code would know it: a subcommand, a program, or the start of a path."""
    if action.kind != "run":
        return action.subject.lstrip("~/").partition("/")[0]
    return [word for word in action.subject.split()[:2] if not word.startswith("-")][-1]


def step_running(command: str, project: Project) -> Span | None:
    """The first place where a skill, command or subagent has the agent run a command, given by its first words."""
    return next((each.span for each in _steps(project) if f"{each.command} ".startswith(f"{command} ")), None)


@analysis
def _steps(project: Project) -> list[Prescribed]:
    return [each for page in project.pages for each in prescribed_in(page, ())]
