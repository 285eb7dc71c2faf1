from collections.abc import Iterator

from fencelint import Finding, Project, rule


@rule("sandbox/fails-open", "Where the sandbox cannot start, commands run without it", level="note", cwe=(636,))
def fails_open(project: Project) -> Iterator[Finding]:
    for policy in project.claude_policies:
        setting = policy.sandbox.get("failIfUnavailable")
        if policy.sandbox.enabled and setting.value is not True:
            yield Finding(
                "on a machine where the sandbox cannot start, Claude Code warns and runs commands without it",
                (setting or policy.sandbox.switch).place,
                "holds only where the sandbox is available",
                'set `"failIfUnavailable": true`',
                "warning" if setting else "note",
            )
