from collections.abc import Iterator

from fencelint import Action, Finding, Project, rule


@rule("sandbox/bypass-mode", "Claude Code starts with every permission check off", level="error", cwe=(250, 862))
def bypass_mode(project: Project) -> Iterator[Finding]:
    policy, remedy = project.claude, 'use "acceptEdits" with the sandbox on, or remove it'
    if span := policy.unconfined:
        witness = Action("write", ".claude/settings.json")
        message = "Claude Code approves everything that no deny or ask rule names, writes to its own settings included"
        yield Finding(
            message,
            span,
            "switches the prompts off",
            remedy,
            witness=witness if policy.decide(witness).allowed else None,
        )
    for layer, node in policy.settings.each("permissions", "defaultMode"):
        if (
            node.text == "bypassPermissions"
            and layer.scope in ("project", "local")
            and not policy.settings.get("permissions", "disableBypassPermissionsMode")
        ):
            message = "Claude Code before 2.1.257 starts with every prompt off here; later versions ignore this line"
            yield Finding(message, node.place, "dangerous on old versions, useless on new ones", remedy, "warning")
