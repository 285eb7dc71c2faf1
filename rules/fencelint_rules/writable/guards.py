from collections.abc import Iterator

from fencelint import Action, Exposure, Finding, Label, Policy, Project, Span, rule
from fencelint_rules.entries import reported_code

# An agent may check the paths of cp, mv, tee and redirections, but none checks those of these commands.
_WRITERS = (
    "curl -o {} https://example.com",
    "wget -O {} https://example.com",
    "rsync example.json {}",
    "dd if=example.json of={}",
    "truncate -s 0 {}",
    "ln -sf example.json {}",
)


def _home_of_guards(policy: Policy) -> str:
    path = policy.guards[0].source.path.removeprefix(policy.folder).lstrip("/") if policy.guards else ""
    settings = policy.declaration.settings
    return path if path.endswith(".rules") or path in settings else settings[0]


def _guards_only_style(policy: Policy) -> bool:
    """Whether its only guards are hooks that keep a convention, so that losing them opens nothing."""
    conventions = {hook.span for hook in policy.hooks if not hook.is_about_safety}
    return not policy.sandbox.is_on and conventions.issuperset(policy.guards)


def _is_an_interpreter(exposure: Exposure) -> bool:
    """An agent edits files with one in its ordinary work. Any other way to run code takes intent."""
    return exposure.witness.program is not None and bool(exposure.witness.program.file)


def _only_repeats(project: Project, policy: Policy, code: list[Exposure]) -> bool:
    """Whether other findings already ask for the same change, and this one adds no likely loss."""
    if not code or policy.sandbox.is_on:
        return False
    if all(each.decision == "allow" for each in policy.entries):
        return True
    reported = reported_code(project).get(policy, [])
    return bool(reported) and not any(map(_is_an_interpreter, reported))


def _routes(code: list[Exposure], policy: Policy) -> Iterator[tuple[Span, Action]]:
    for exposure in code:
        yield exposure.grant.span, exposure.action
    for writer in _WRITERS if policy.grants else ():
        action = Action("run", writer.format(_home_of_guards(policy)))
        verdict = policy.decide(action)
        if verdict.allowed and verdict.basis == "rule" and not verdict.contained and not verdict.guard:
            yield verdict.because[0], action


@rule("writable/guards", "An allowed command can rewrite the denies, hooks or sandbox settings", cwe=(732, 693))
def guards(project: Project) -> Iterator[Finding]:
    for policy in project.policies:
        if policy.unconfined or not (policy.guards or policy.sandbox.is_on):
            continue
        code = [each for each in project.exposures if each.session.policy is policy and each.is_open_code]
        routes = dict(_routes(code, policy))
        if not routes:
            continue
        (span, witness), *others = routes.items()
        count = len(policy.guards)
        lifted = {0: "its sandbox", 1: "its guard"}.get(count, f"all {count} of its guards")
        related = [Label(other, "so can this") for other, _ in others[:2]]
        related += [Label(guard, "one of the guards") for guard in policy.guards[:1]]
        yield Finding(
            f"{policy.title} can rewrite `{_home_of_guards(policy)}` through an allowed command, and so lift {lifted}",
            span,
            label=f"allows `{witness.subject}`, which no path rule binds",
            remedy=", or ".join(filter(None, ("narrow these entries", policy.sandbox.closing_advice))),
            level="note" if _guards_only_style(policy) or _only_repeats(project, policy, code) else "warning",
            related=tuple(related),
            witness=witness,
            identity=policy.agent,
        )
