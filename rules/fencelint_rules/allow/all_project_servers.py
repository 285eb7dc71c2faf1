from collections.abc import Iterator

from fencelint import Finding, Project, rule


@rule("allow/all-project-servers", "Any server added to .mcp.json starts unasked", cwe=(829,))
def all_project_servers(project: Project) -> Iterator[Finding]:
    node = project.claude.settings.get("enableAllProjectMcpServers")
    if node.value is True:
        names = ", ".join(
            f'"{server.name}"' for server in project.servers if server.node.span.path.endswith(".mcp.json")
        )
        yield Finding(
            "Claude Code starts any server that a later change adds to .mcp.json, without asking",
            node.place,
            "approves future servers too",
            f'replace it with "enabledMcpjsonServers": [{names}]',
            # Claude Code writes this into the local file itself, when one person answers its prompt.
            "note" if node.span.path.endswith(".local.json") else None,
        )
