from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint.facts import steering
from fencelint_rules.entries import entry_finding, lowered, reported_code


@rule(
    "allow/environment",
    "The environment of allowed commands can be steered",
    cwe=(454, 15),
    heading="{count} settings can steer what allowed commands run",
)
def environment(project: Project) -> Iterator[Finding]:
    with_code = reported_code(project)
    for exposure in project.exposures:
        if exposure.kind == "environment":
            gains_little = exposure.verdict.contained or exposure.session.policy in with_code
            yield entry_finding(exposure, "note" if gains_little else lowered("warning", exposure.session))
    for policy in project.policies:
        for name, node in policy.environment.items():
            if effect := steering(name, node.text):
                remedy = "set it inside the one script that needs it"
                yield Finding(f"`{name}` {effect}", node.place, f"set for every command of {policy.title}", remedy)
