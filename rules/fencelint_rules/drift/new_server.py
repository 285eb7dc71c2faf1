from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.drift.changes import change_findings


@rule("drift/new-server", "An MCP server or hook is new, or starts something else", level="warning", cwe=(693,))
def new_server(project: Project) -> Iterator[Finding]:
    return change_findings(project, "new-server", "review what it runs or reaches")
