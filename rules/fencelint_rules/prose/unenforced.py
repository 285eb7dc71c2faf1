from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.prose.breaches import breach_findings


@rule("prose/unenforced", "Nothing enforces a written rule", level="warning", cwe=(693,))
def unenforced(project: Project) -> Iterator[Finding]:
    return breach_findings(project, "unenforced", "nothing holds {agent} to it")
