from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.config.flaws import flaw_findings


@rule("config/dead-rule", "A rule can never match", level="error", cwe=(693,), heading="{count} rules can never match")
def dead_rule(project: Project) -> Iterator[Finding]:
    return flaw_findings(project, "dead", harmless="note", label="")
