from collections.abc import Iterator

from fencelint import Action, ClaudePolicy, Finding, Level, Project, Span, rule
from fencelint.facts import exposure_of, private_file_in
from fencelint_rules.entries import removing


def _reach(policy: ClaudePolicy, kind: str, folder: str, span: Span) -> tuple[Action, str] | None:
    """What an entry for a folder gives away, if the policy confirms it."""
    if exposed := exposure_of(folder):
        action = Action(kind, private_file_in(folder))
        verdict = policy.decide(action)
        if verdict.allowed and span in verdict.because:
            return action, exposed
    return None


@rule(
    "allow/wide-path",
    "An entry opens the home folder, credentials or the whole disk",
    cwe=(732, 250),
    heading="{count} entries reach far outside the project",
)
def wide_path(project: Project) -> Iterator[Finding]:
    if "claude" not in project.agents:
        return
    policy = project.claude
    for entry in policy.own_rules("allow"):
        path = (entry.specifier or "//").removesuffix("/*").removesuffix("**")
        if (
            entry.tool not in ("Read", "Edit", "Write")
            or not path.startswith(("//", "~", "/"))
            or path[:2] not in ("//", "~/", "~", "/")
        ):
            continue
        kind = entry.tool.lower()
        if found := _reach(policy, kind, path[1:] if path.startswith("//") else path, entry.span):
            is_routine = kind == "read" and (entry.specifier is None or "own configuration" in found[1])
            level: Level = "note" if is_routine else "warning"
            remedy = (
                "remove it; reading the project needs no entry"
                if kind == "read"
                else 'name the folders that are needed, such as "Edit(/src/**)"'
            )
            message = f"`{entry.text}` lets Claude Code {kind} {found[1]}, unprompted"
            yield Finding(
                message,
                entry.span,
                f"allows `{found[0]}`",
                remedy,
                level,
                witness=found[0],
                fix=removing(entry.removal),
            )
    for node in policy.settings.items("permissions", "additionalDirectories"):
        if found := _reach(policy, "read", node.text, node.span):
            message = f"this working folder of Claude Code is {found[1]}"
            yield Finding(
                message, node.span, f"allows `{found[0]}`", "name the folders that are needed", witness=found[0]
            )
