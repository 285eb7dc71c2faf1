from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.config.flaws import flaw_findings


@rule("config/rejected-file", "The agent rejects a file, and every guard in it", level="error", cwe=(693,))
def rejected_file(project: Project) -> Iterator[Finding]:
    return flaw_findings(project, "rejected", harmless="warning", label="the cause", lost="not in force")
