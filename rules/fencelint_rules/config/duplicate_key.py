from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.config.flaws import flaw_findings


@rule("config/duplicate-key", "A repeated key discards the earlier value", level="error", cwe=(693,))
def duplicate_key(project: Project) -> Iterator[Finding]:
    return flaw_findings(project, "duplicate", harmless="warning", label="discarded", lost="this one wins")
