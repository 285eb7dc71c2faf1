from collections.abc import Iterator

from fencelint import Finding, Label, Project, rule


@rule(
    "sandbox/unsandboxed-retry",
    "An allow entry lets a command leave the sandbox unprompted",
    level="error",
    cwe=(653, 693),
)
def unsandboxed_retry(project: Project) -> Iterator[Finding]:
    for policy in project.claude_policies:
        if not policy.sandbox.enabled or not policy.sandbox.retries_allowed:
            continue
        leaving = [
            exposure
            for exposure in project.exposures
            if exposure.session.policy is policy
            and exposure.kind in ("code", "network")
            and not exposure.witness.is_minor
        ]
        if leaving:
            yield Finding(
                "Claude Code may retry a command outside the sandbox, and an allow entry approves the retry unprompted",
                (policy.sandbox.get("allowUnsandboxedCommands") or policy.sandbox.switch).place,
                "the agent can leave this sandbox at will",
                'set `"allowUnsandboxedCommands": false`, '
                'or add "Bash(dangerouslyDisableSandbox:true)" to permissions.ask',
                related=tuple(
                    Label(each.grant.span, f"approves `{each.witness.command}` outside it") for each in leaving[:3]
                ),
                witness=leaving[0].action,
            )
