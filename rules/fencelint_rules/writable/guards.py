from collections.abc import Iterator

from fencelint import Action, Finding, Label, Policy, Project, Span, rule

# Claude Code checks the paths of cp, mv, tee and redirections, but not of these.
_WRITERS = (
    "curl -o {} https://example.com",
    "wget -O {} https://example.com",
    "rsync example.json {}",
    "dd if=example.json of={}",
    "truncate -s 0 {}",
    "ln -sf example.json {}",
)
_SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/config.toml"}


def _home_of_guards(policy: Policy) -> str:
    path = policy.guards[0].source.path if policy.guards else ""
    return path.removeprefix(policy.folder).lstrip("/") if path.endswith(".rules") else _SETTINGS[policy.agent]


def _guards_only_style(policy: Policy) -> bool:
    """A hook that holds the agent to a convention is worth no attack."""
    conventions = {hook.span for hook in policy.hooks if not hook.is_about_safety}
    return policy.agent == "claude" and conventions.issuperset(policy.guards)


def _routes(project: Project, policy: Policy) -> Iterator[tuple[Span, Action]]:
    for exposure in project.exposures:
        if exposure.session.policy is policy and exposure.is_open_code:
            yield exposure.grant.span, exposure.action
    for writer in _WRITERS if policy.grants else ():
        action = Action("run", writer.format(_home_of_guards(policy)))
        verdict = policy.decide(action)
        if verdict.allowed and verdict.basis == "rule" and not verdict.contained and not verdict.guard:
            yield verdict.because[0], action


@rule("writable/guards", "An allowed command can rewrite the denies, hooks or sandbox settings", cwe=(732, 693))
def guards(project: Project) -> Iterator[Finding]:
    for policy in project.policies:
        # Codex always has a sandbox to lose.
        routes = (
            dict(_routes(project, policy))
            if (policy.guards or policy.agent == "codex") and not policy.unconfined
            else {}
        )
        for span, witness in list(routes.items())[:1]:
            count = len(policy.guards)
            others = [Label(other, "so can this") for other in list(routes)[1:3]]
            yield Finding(
                f"{policy.title} can rewrite `{_home_of_guards(policy)}` through an allowed command, and so lift "
                + (f"all {count} of its guards" if count > 1 else "its guard" if count else "its sandbox"),
                span,
                f"allows `{witness.subject}`, which no path rule binds",
                "narrow these entries"
                + ", or turn the sandbox on with `allowUnsandboxedCommands: false`" * (policy.agent == "claude"),
                "note" if _guards_only_style(policy) else "warning",
                related=(*others, *(Label(guard, "one of the guards") for guard in policy.guards[:1])),
                witness=witness,
                identity=policy.agent,
            )
