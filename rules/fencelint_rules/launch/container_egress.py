from collections.abc import Iterator

from fencelint import Finding, Project, rule


@rule("launch/container-egress", "Nothing limits where an agent's container or pod can connect", cwe=(923, 918))
def container_egress(project: Project) -> Iterator[Finding]:
    for boundary in project.launchers.boundaries:
        if fact := boundary.metadata_access:
            yield Finding(
                f"the {boundary.kind} can fetch the node's cloud credentials",
                fact.span,
                fact.text,
                "add `except: [169.254.0.0/16]`",
                "error",
            )
        elif fact := boundary.open_egress:
            yield Finding(
                f"the {boundary.kind} can connect to any host",
                fact.span,
                fact.text,
                "allow only the destinations that are needed",
            )
        elif not boundary.egress_filter:
            message = f"no egress filter is visible for this {boundary.kind}, so its agent can connect to any host"
            yield Finding(
                message,
                boundary.span,
                "an agent runs here",
                "add a firewall or network policy that lists the hosts needed",
                "note",
            )
