from collections.abc import Iterator

from fencelint import Finding, Project, rule


@rule("mcp/wide-scope", "A server has more scopes or tools than a start needs", cwe=(272, 250))
def wide_scope(project: Project) -> Iterator[Finding]:
    for server in (each for each in project.servers if not each.is_ignored):
        for span, effect in server.wide_settings:
            yield Finding(
                f"this setting of {server.name_and_host} {effect}",
                span,
                "wider than needed",
                "start with the least that works, and add to it",
            )
