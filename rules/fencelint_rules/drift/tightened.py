from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.drift.changes import change_findings


@rule(
    "drift/tightened",
    "An agent can do less than before",
    level="note",
    cwe=(693,),
    heading="{count} changes let the agent do less",
)
def tightened(project: Project) -> Iterator[Finding]:
    return change_findings(project, "tightened")
