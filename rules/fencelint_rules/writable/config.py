from collections.abc import Iterator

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
_RUN_OUTSIDE = (".git/hooks/pre-commit", ".git/config", "~/.bashrc")


def _targets(project: Project, policy: Policy) -> Iterator[tuple[str, str, Level]]:
    """Each file, why it matters, and how much; the gravest first."""
    for path in _CONFINING[policy.agent]:
        yield path, "which confines it", "error"
    if isinstance(policy, ClaudePolicy) and policy.is_standalone:
        yield project.files.absolute(policy.sandbox.switch.span.path), "which confines it", "error"
    for path in _RUN_OUTSIDE:
        yield path, "whose commands later run outside the sandbox", "warning"
    for other in (
        project.policy(agent) for agent in _CONFINING if agent != policy.agent and project.is_configured(agent)
    ):
        for path in _CONFINING[other.agent][:2]:
            yield path, f"which confines {other.title}", "warning"
    for folder, path in _OTHER_HOSTS.items():
        if project.files.kind(policy.in_project(folder)):
            yield path, "from which another agent starts servers", "note"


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
        for path, why, level in _targets(project, policy):
            for verdict, witness in _routes(policy, Action("write", path)):
                cause = verdict.because[0] if verdict.because else None
                if not verdict.allowed or verdict.guard or verdict.basis == "hook" or cause in causes:
                    continue
                causes.add(cause)
                target = project.files.source(policy.in_project(path), optional=True)
                span = cause or (target.line_span(1) if target and origin == "settings" else None)
                if span is None:
                    causes.remove(cause)
                    continue
                remedy = policy.remedy(Restriction("deny", writes=(path if path[0] == "~" else f"/{path}",)))
                by_entry = level == "error" or path in _RUN_OUTSIDE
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
