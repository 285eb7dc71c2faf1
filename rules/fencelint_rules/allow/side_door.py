from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.entries import entry_finding


@rule(
    "allow/side-door",
    "An everyday entry has an obscure option, or runs the project's scripts",
    level="note",
    cwe=(183,),
    heading="{count} everyday entries can do more than they seem to",
)
def side_door(project: Project) -> Iterator[Finding]:
    for exposure in project.exposures:
        if (
            exposure.kind in ("escape", "project")
            and exposure.session.origin == "settings"
            and not exposure.verdict.contained
        ):
            yield entry_finding(exposure, "note")
