from collections.abc import Iterator

from fencelint import Finding, Label, Level, Project, rule


@rule(
    "launch/container-hole",
    "An agent's container or pod reaches the host or its credentials",
    cwe=(653, 668),
    heading="{count} settings open the container that an agent runs in",
)
def container_hole(project: Project) -> Iterator[Finding]:
    relies_on_it = any(session.policy.unconfined for session in project.sessions)
    for boundary in project.launchers.boundaries:
        # Where every prompt is still on, a dev container is a place to work, and holds no more than the host.
        is_a_workplace = boundary.kind == "dev container" and not (relies_on_it or boundary.egress_filter)
        for span, text in boundary.holes:
            # Sharing the agent's own login is how most people sign it in.
            is_a_tools_login = is_a_workplace and "the credentials in" in text and "~/.ssh" not in text
            level: Level = "note" if "own configuration" in text or is_a_tools_login else "warning"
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
