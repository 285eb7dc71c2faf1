from collections.abc import Iterator

from fencelint import Finding, Project, rule


@rule("mcp/downloaded-code", "A server starts by running code straight from the network", level="error", cwe=(494, 829))
def downloaded_code(project: Project) -> Iterator[Finding]:
    for server in project.servers:
        if span := server.downloaded_code:
            message = f"{server.name_and_host} runs whatever a web server sends, at every start"
            yield Finding(message, span, "downloaded and run", "use a pinned package or image")
