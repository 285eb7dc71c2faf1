from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.drift.changes import change_findings


@rule("drift/guard-removed", "A deny, ask rule, hook or sandbox setting no longer holds", level="error", cwe=(693,))
def guard_removed(project: Project) -> Iterator[Finding]:
    return change_findings(project, "guard-removed", "restore it, or have the change reviewed as a wider boundary")
