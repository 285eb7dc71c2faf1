from collections.abc import Iterator

from fencelint import Finding, Label, Project, rule

_REMEDIES = {
    "claude": "use `--permission-mode dontAsk` with `--allowedTools`, or run it in a container with an egress filter",
    "codex": "use the `workspace-write` sandbox, or run it in a container with an egress filter",
}


@rule(
    "launch/unconfined",
    "An agent is started with its checks off and nothing around it",
    cwe=(250, 653),
    heading="{count} commands start an agent with its checks off and nothing around it",
)
def unconfined(project: Project) -> Iterator[Finding]:
    isolated = [each for each in project.launchers.boundaries if each.egress_filter and not each.holes]
    for policy, _, start in project.sessions:
        span = policy.unconfined
        if start is None or span is None or span == project.policy(policy.agent).unconfined or start.isolation:
            continue
        checks = "its permission checks" if policy.agent == "claude" else "its sandbox"
        container = (
            ()
            if start.is_in_ci
            else tuple(Label(each.span, f"safe only inside this {each.kind}") for each in isolated[:1])
        )
        yield Finding(
            f"{policy.title} is started with {checks} off, and no container or egress filter is visible around it",
            span,
            "anything that it is told to do, it can do",
            _REMEDIES[policy.agent],
            "note" if container else None,
            container,
        )
