from collections.abc import Iterator

from fencelint import Action, Exposure, Finding, Project, rule
from fencelint_rules.entries import entry_finding


@rule(
    "allow/side-door",
    "An everyday entry has an obscure option, or runs the project's scripts",
    level="note",
    cwe=(183,),
    heading="{count} everyday entries can do more than they seem to",
)
def side_door(project: Project) -> Iterator[Finding]:
    warned = set()
    for exposure in project.exposures:
        if (
            exposure.kind in ("escape", "project")
            and exposure.session.origin == "settings"
            and not exposure.verdict.contained
        ):
            # One rule may stand for several commands, and is removed once.
            if _runs_editable_code_outside(exposure) and exposure.grant.span not in warned:
                warned.add(exposure.grant.span)
                yield _leaving(exposure)
            else:
                yield entry_finding(exposure, "note")


def _runs_editable_code_outside(exposure: Exposure) -> bool:
    policy = exposure.session.policy
    leaves = policy.sandbox.is_on and policy.sandbox.allow_entries_leave and not exposure.verdict.guard
    # Inside the sandbox a container tool cannot reach its daemon, so removing its entry is no remedy.
    needs_daemon = exposure.grant.pattern.startswith(("docker", "podman"))
    return (
        leaves
        and exposure.runs_project_code
        and not needs_daemon
        and policy.decide(Action("edit", "example.txt")).allowed
    )


def _leaving(exposure: Exposure) -> Finding:
    text, title = exposure.grant.text, exposure.session.policy.title
    finding = entry_finding(exposure, "warning")
    return Finding(
        f"`{text}` lets {title} run project code that it can edit outside the sandbox, unprompted",
        finding.span,
        label=finding.label,
        remedy="remove it: the command then runs inside the sandbox",
        level="warning",
        witness=finding.witness,
        fix=finding.fix,
        identity=finding.identity,
    )
