from collections.abc import Iterator

from fencelint import Action, Finding, Project, rule
from fencelint.facts import only_looks_up
from fencelint_rules.entries import lowered, removing
from fencelint_rules.switches import switch_findings


@rule(
    "allow/whole-server",
    "Every tool of an MCP server is approved",
    cwe=(250, 183),
    heading="{count} entries approve every tool of an MCP server",
)
def whole_server(project: Project) -> Iterator[Finding]:
    for session in project.sessions:
        for entry in (each for each in session.policy.entries if (each.decision, each.kind) == ("allow", "tool")):
            prefix, _, name = entry.pattern.removesuffix("__*").partition("__")
            action = Action("tool", f"mcp__{name}__delete_example")
            # In a tool's name, the dots of its server's name are underscores.
            is_misspelt = "." in name and entry.text.startswith("mcp__")
            if (
                prefix == "mcp"
                and "__" not in name
                and not is_misspelt
                and not only_looks_up(name)
                and entry.span in session.policy.decide(action).because
            ):
                yield Finding(
                    f"`{entry.text}` approves every tool of `{name}`, also those that it adds later",
                    entry.span,
                    f"would allow `{action.subject}`",
                    f'list the tools that are needed, as in "mcp__{name}__get_*"'
                    if "mcp__" in entry.text
                    else "list the tools that are needed",
                    lowered("warning", session),
                    witness=action,
                    fix=removing(entry.removal),
                )
    for server in project.servers:
        if (node := server.blanket_approval) and not only_looks_up(server.name):
            message = f"every tool of {server.name_and_host} runs unprompted, also those that it adds later"
            yield Finding(
                message, node.place, "approves them all", "remove this, and approve the tools that are needed by name"
            )
    yield from switch_findings(project, "whole-server")
