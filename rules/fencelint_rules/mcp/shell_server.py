from collections.abc import Iterator

from fencelint import Finding, Project, rule


@rule("mcp/shell-server", "A server runs shell commands that no command rule sees", cwe=(250, 78))
def shell_server(project: Project) -> Iterator[Finding]:
    for server in project.servers:
        patterns = server.environment.get("ALLOW_PATTERNS")
        is_limited = server.environment.keys() & {"ALLOW_COMMANDS", "ALLOWED_COMMANDS"} and not (
            patterns and patterns.text == ".*"
        )
        if server.kind == "shell" and not is_limited and not server.launch.container:
            message = f"{server.name_and_host} runs any command, unseen by the agent's command rules and sandbox"
            yield Finding(message, server.node.place, "a second shell", "remove it, and use the agent's own shell tool")
