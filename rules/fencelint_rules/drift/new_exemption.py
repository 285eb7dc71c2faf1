from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.drift.changes import change_findings


@rule("drift/new-exemption", "fencelint is told to overlook something new", level="warning", cwe=(693,))
def new_exemption(project: Project) -> Iterator[Finding]:
    return change_findings(project, "new-exemption", "review the reason, or mend the finding instead")
