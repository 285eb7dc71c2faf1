from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.drift.changes import change_findings


@rule(
    "drift/loosened",
    "An agent can do something that it could not before",
    level="warning",
    cwe=(693,),
    heading="{count} changes let the agent do more",
)
def loosened(project: Project) -> Iterator[Finding]:
    return change_findings(project, "loosened", "undo it, or have the change reviewed as a wider boundary")
