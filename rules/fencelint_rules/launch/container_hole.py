from collections.abc import Iterator

from fencelint import Finding, Label, Level, Project, rule


@rule(
    "launch/container-hole",
    "An agent's container or pod reaches the host or its credentials",
    cwe=(653, 668),
    heading="{count} settings open the container that an agent runs in",
)
def container_hole(project: Project) -> Iterator[Finding]:
    for boundary in project.launchers.boundaries:
        for span, text in boundary.holes:
            # Sharing the agent's own login is how most people sign it in.
            level: Level = "note" if "own configuration" in text else "warning"
            related = (Label(boundary.span, "an agent runs here"),)
            yield Finding(
                f"the {boundary.kind} does not confine its agent: {text}",
                span,
                text,
                "remove it, or run the agent in a container of its own",
                level,
                related,
                identity=text,
            )
