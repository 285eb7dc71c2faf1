from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.config.flaws import flaw_findings


@rule(
    "config/ignored-key",
    "The agent never reads a key",
    level="error",
    cwe=(693,),
    heading="{count} keys are never read",
)
def ignored_key(project: Project) -> Iterator[Finding]:
    return flaw_findings(project, "ignored", harmless="warning", label="")
