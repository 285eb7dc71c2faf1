from collections.abc import Iterator

from fencelint import Finding, Label, Project, rule


@rule(
    "launch/trifecta", "An unattended agent has untrusted input, secrets and a way out", level="error", cwe=(1427, 200)
)
def trifecta(project: Project) -> Iterator[Finding]:
    for session in project.sessions:
        start = session.start
        if start is None or not start.untrusted_input or start.isolation:
            continue
        secrets, way_out = start.secrets, project.way_out(session)
        if secrets and way_out:
            related = [Label(start.untrusted_input.span, f"untrusted input: {start.untrusted_input.text}")]
            related += [Label(*start.open_trigger)] if start.open_trigger else []
            related += [Label(span, f"private data: {text}") for span, text in secrets[:3]]
            yield Finding(
                f"an outsider's text can make {session.policy.title} send this run's secrets away, "
                "with nobody watching",
                start.span,
                "has untrusted input, private data and a way out",
                "take one away: let only members start it, allow only the exact commands needed, "
                "or add an egress filter",
                related=(*related, Label(way_out.span, f"way out: {way_out.text}")),
            )
