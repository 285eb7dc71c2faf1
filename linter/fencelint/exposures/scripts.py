"""The repository's scripts that run unprompted and outside any sandbox."""

from collections.abc import Iterator

from fencelint.exposures.autoruns import autoruns_of
from fencelint.exposures.sessions import hooks_of
from fencelint.hooks.reading import reading_of
from fencelint.hooks.scripts import scripts_in
from fencelint.model.policy import Policy
from fencelint.source.deferred import deferred
from fencelint.source.records import Record
from fencelint.source.text import Span
from fencelint.workspace.project import Project

_RUNS_PROJECT = deferred(r"\b(?:(?:uv|poetry|cargo|go|npm|pnpm|yarn|bun) (?:run|test)|pytest|playwright test|vitest)\b")


class UnaskedScript(Record):
    path: str
    span: Span
    agent: str
    runner: str
    """What runs it, in words."""
    is_guard: bool = False
    runs_project_code: bool = False
    """Whether it goes on to run tests or sources, so that protecting the script alone closes nothing."""


def unasked_scripts(project: Project) -> Iterator[UnaskedScript]:
    for script in _scripts(project):
        source = None if script.is_guard else project.files.source(script.path, optional=True)
        yield script._replace(runs_project_code=bool(source and _RUNS_PROJECT.search(source.text)))


def _scripts(project: Project) -> Iterator[UnaskedScript]:
    guards = {hook.span for hook in hooks_of(project) if hook.can_block and hook.refuses}
    for each in autoruns_of(project):
        if each.invocation and each.kind in ("hook", "server", "helper") and each.span.source.in_repository:
            is_guard = each.span in guards
            runner = "a guard hook" if is_guard else "a hook" if each.kind == "hook" else each.title
            paths = (use.path for use in reading_of(project.files, each.invocation).scripts)
            yield from (UnaskedScript(path, each.span, each.agent, runner, is_guard) for path in paths if path)
    for policy in project.policies:
        yield from _allowed_scripts(policy)


def _allowed_scripts(policy: Policy) -> Iterator[UnaskedScript]:
    for grant in policy.grants:
        command = grant.pattern.removesuffix("*").strip()
        for path in scripts_in(command, policy.files, policy.folder) if "*" not in command else ():
            verdict = policy.decide(grant.action(command))
            if verdict.allowed and verdict.basis == "rule" and not verdict.contained and _may_exist(policy, path):
                yield UnaskedScript(path, grant.span, policy.agent, "an allow entry")


def _may_exist(policy: Policy, path: str) -> bool:
    """An entry that leaves the sandbox is a way out even for a script that the agent has yet to write."""
    return policy.sandbox.allow_entries_leave or policy.files.kind(path) is not None
