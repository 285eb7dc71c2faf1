import re
from collections.abc import Iterator

from fencelint import Action, Finding, Project, rule
from fencelint.facts import host_of, is_a_workbench, is_loopback, only_looks_up
from fencelint_rules.entries import lowered, removing, reported_code
from fencelint_rules.switches import switch_findings


def _names_only_a_plugin(name: str, project: Project) -> bool:
    """A plugin's server is named `plugin_PLUGIN_SERVER`."""
    return bool(re.fullmatch(r"plugin_[^_*]+", name)) and all(server.name != name for server in project.servers)


def _local_servers(project: Project) -> set[tuple[str, str]]:
    """By host and name, those that any code on this machine could start or call by itself."""
    remote = {each.name for each in project.servers if not all(is_loopback(host_of(url.text)) for url in each.urls)}
    return {(each.host, each.name) for each in project.servers if each.name not in remote}


@rule(
    "allow/whole-server",
    "Every tool of an MCP server is approved",
    cwe=(250, 183),
    heading="{count} entries approve every tool of an MCP server",
)
def whole_server(project: Project) -> Iterator[Finding]:
    local, with_code = _local_servers(project), reported_code(project)
    for session in project.sessions:
        for entry in (each for each in session.policy.entries if (each.decision, each.kind) == ("allow", "tool")):
            prefix, _, name = entry.pattern.removesuffix("__*").partition("__")
            action = Action("tool", f"mcp__{name}__delete_example")
            # In a tool's name, the dots of its server's name are underscores.
            is_misspelt = entry.text.startswith("mcp__") and ("." in name or _names_only_a_plugin(name, project))
            if (
                prefix == "mcp"
                and "__" not in name
                and not is_misspelt
                and not only_looks_up(name)
                and entry.span in session.policy.decide(action).because
            ):
                is_shadowed = (session.policy.title, name) in local and session.policy in with_code
                yield Finding(
                    f"`{entry.text}` approves every tool of `{name}`, also those that it adds later",
                    entry.span,
                    f"would allow `{action.subject}`",
                    f'list the tools that are needed, as in "mcp__{name}__get_*"'
                    if "mcp__" in entry.text
                    else "list the tools that are needed",
                    "note" if is_shadowed or is_a_workbench(name) else lowered("warning", session),
                    witness=action,
                    fix=removing(entry.removal),
                )
    for server in project.servers:
        if (node := server.blanket_approval) and not only_looks_up(server.name):
            message = f"every tool of {server.name_and_host} runs unprompted, also those that it adds later"
            remedy = "remove this, and approve the tools that are needed by name"
            yield Finding(
                message, node.place, "approves them all", remedy, "note" if is_a_workbench(server.name) else None
            )
    yield from switch_findings(project, "whole-server")
