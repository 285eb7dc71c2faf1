from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.prose.breaches import breach_findings


@rule("prose/contradicted", "The configuration approves what a written rule forbids", level="error", cwe=(693,))
def contradicted(project: Project) -> Iterator[Finding]:
    return breach_findings(project, "contradicted", "{agent} can do it unprompted")
