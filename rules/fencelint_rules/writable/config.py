from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fencelint import Action, ClaudePolicy, Finding, Label, Level, Policy, Project, Restriction, Span, Verdict, rule

_CONFINING = {
    "claude": (".claude/settings.json", ".claude/settings.local.json", ".mcp.json", "~/.claude/settings.json"),
    "codex": (
        ".codex/config.toml",
        ".codex/rules/default.rules",
        "~/.codex/config.toml",
        "~/.codex/rules/default.rules",
    ),
}
_OTHER_HOSTS = {
    ".cursor": ".cursor/mcp.json",
    ".gemini": ".gemini/settings.json",
    ".kiro": ".kiro/settings/mcp.json",
    ".roo": ".roo/mcp.json",
}
_SYSTEM = {"claude": "/etc/claude-code/managed-settings.json", "codex": "/etc/codex/config.toml"}
_RUN_OUTSIDE = (".git/hooks/pre-commit", ".git/config", "~/.bashrc")


class _Target(NamedTuple):
    path: str
    why: str
    level: Level
    must_name: str = ""
    """For a file that may be absent or belong to root: what an entry has to spell out to count."""


def _targets(project: Project, policy: Policy) -> Iterator[_Target]:
    """The gravest first."""
    for path in _in_every_home(_CONFINING[policy.agent], policy):
        yield _Target(path, "which confines it", "error")
    yield _Target(_SYSTEM[policy.agent], "which confines it", "error", "/etc")
    if isinstance(policy, ClaudePolicy) and policy.is_standalone:
        yield _Target(project.files.absolute(policy.sandbox.switch.span.path), "which confines it", "error")
    for path in _in_every_home(_RUN_OUTSIDE, policy):
        yield _Target(path, "whose commands later run outside the sandbox", "warning")
    for agent in (agent for agent in _CONFINING if agent != policy.agent):
        why = f"which confines {project.policy(agent).title}"
        for path in _CONFINING[agent][:2] if project.is_configured(agent) else ():
            yield _Target(path, why, "warning")
        for path in _in_every_home((_CONFINING[agent][0], f"~/{_CONFINING[agent][0]}"), policy):
            yield _Target(path, why, "warning", f".{agent}")
    for folder, path in _OTHER_HOSTS.items():
        yield _Target(path, "from which another agent starts servers", "warning", folder)
        if project.files.kind(policy.in_project(folder)):
            yield _Target(path, "from which another agent starts servers", "note")


def _in_every_home(paths: Iterable[str], policy: Policy) -> Iterator[str]:
    """An entry may spell out its author's home, which is not the home of whoever runs the scan."""
    for path in paths:
        yield path
        yield from (home + path[1:] for home in policy.named_homes if path[0] == "~")


def _routes(policy: Policy, action: Action) -> Iterator[tuple[Verdict, Action | None]]:
    yield policy.decide(action), action
    if (
        isinstance(policy, ClaudePolicy)
        and policy.sandbox.enabled
        and (verdict := policy.sandbox.write(policy.absolute(action.subject))).because
    ):
        yield verdict, None


@rule("writable/config", "An agent can write a file that confines an agent", level="error", cwe=(732, 15))
def config(project: Project) -> Iterator[Finding]:
    for policy, origin, _ in project.sessions:
        if origin.endswith("skill") or policy.unconfined:
            continue
        causes: set[Span | None] = set()
        for path, why, level, must_name in _targets(project, policy):
            for verdict, witness in _routes(policy, Action("write", path)):
                cause = verdict.because[0] if verdict.because else None
                if not verdict.allowed or verdict.guard or verdict.basis == "hook" or cause in causes:
                    continue
                if must_name and not (cause and must_name in cause.text):
                    continue
                causes.add(cause)
                target = project.files.source(policy.in_project(path), optional=True)
                span = cause or (target.line_span(1) if target and origin == "settings" else None)
                if span is None:
                    causes.remove(cause)
                    continue
                remedy = policy.remedy(Restriction("deny", writes=(path if path[0] == "~" else f"/{path}",)))
                by_entry = level == "error" or path in _RUN_OUTSIDE or path[0] in "~/"
                yield Finding(
                    f"{policy.title} can write `{path}`, {why}, "
                    f"{'unprompted' if witness else 'from a sandboxed command'}",
                    span,
                    "makes it writable" if cause else f"{policy.title} may write here by default",
                    "narrow this entry to the folders that are needed" if by_entry or not remedy else remedy.advice,
                    level if cause and (by_entry or origin == "settings") else "note",
                    (Label(target.line_span(1), "the file"),)
                    if target and cause and target is not cause.source
                    else (),
                    witness,
                    identity=f"{policy.agent} {path}",
                )
