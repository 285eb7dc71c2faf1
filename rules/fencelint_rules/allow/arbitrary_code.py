from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.entries import entry_finding, lowered


@rule(
    "allow/arbitrary-code",
    "An allow entry lets the agent run any code",
    level="error",
    cwe=(250, 183),
    heading="{count} entries let the agent run any code, unprompted",
)
def arbitrary_code(project: Project) -> Iterator[Finding]:
    for exposure in project.exposures:
        if exposure.kind == "code":
            yield entry_finding(exposure, "note" if exposure.verdict.contained else lowered("error", exposure.session))
