"""The servers that a project's files declare."""

import posixpath
from collections.abc import Iterator

from fencelint.launchers.find import launchers_of
from fencelint.mcp.servers import Server
from fencelint.model.agents import agent_named, all_agents
from fencelint.model.policy import Flaw
from fencelint.source.errors import ParseError, Unchecked
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.text import Source
from fencelint.syntax.jsonc import parse_json
from fencelint.syntax.nodes import MISSING, Node
from fencelint.syntax.yaml import parse_yaml
from fencelint.workspace.project import Project, analysis
from fencelint.workspace.server_lists import Host, server_lists
from fencelint.workspace.strays import is_plugin


class Declared(Record):
    servers: list[Server]
    """Disabled ones too."""
    flaws: list[Flaw]


@analysis
def declared_servers(project: Project) -> Declared:
    found = Declared([], [])
    for folder in project.folders:
        found.servers.extend(_in_server_lists(project.files, folder, found.flaws))
    for loader in project.loaders:
        for servers, folder in loader.inline_servers(project.policy(loader.agent.id), project.folders):
            found.servers.extend(_declared(loader.agent.title, servers, folder, MISSING))
    tables = [(policy.title, policy.servers) for policy in project.policies]
    tables += [(agent_named(start.agent).title, start.servers.entries) for start in launchers_of(project).starts]
    found.servers.extend(
        Server(host, name, node, project.folder) for host, each in tables for name, node in each.items()
    )
    # A launcher may name a file that was read already.
    by_place = {(server.node.span.path, server.node.span.start): server for server in reversed(found.servers)}
    return Declared(list(by_place.values())[::-1], found.flaws)


@analysis
def servers_of(project: Project) -> list[Server]:
    """The servers that can start."""
    policies = (project.policy(agent) for agent in all_agents() if project.is_configured(agent))
    disabled = {(policy.title, name) for policy in policies for name in policy.disabled_servers}
    return [
        each for each in declared_servers(project).servers if each.is_enabled and (each.host, each.name) not in disabled
    ]


def _in_server_lists(files: Files, folder: str, flaws: list[Flaw]) -> Iterator[Server]:
    base = "" if folder == "~" else folder
    for host, path in server_lists(files, folder):
        source = files.source(path)
        root = _parse(files, source, host["name"], flaws) if source else MISSING
        containers = (root.get(key) if key else root for key in host.get("containers", ["mcpServers"]))
        container = next(filter(None, containers), MISSING)
        this_project = root.get("projects", files.absolute(base), "mcpServers")
        unread = root.get(host["unread"]) if "unread" in host else MISSING
        if unread.entries:
            message = f"{host['name']} never reads `{host['unread']}` in this file, so it starts none of these servers"
            flaws.append(Flaw("ignored", unread.place, message, f"write `{host['containers'][0]}`", is_guard=False))
        reader = _reader(files, host, path, root)
        for each in (container, container.get("servers"), this_project):
            for server in _declared(reader, each, base, root):
                server.is_ignored = each is unread
                yield server


def _reader(files: Files, host: Host, path: str, root: Node) -> str:
    """Where several hosts share a file's name, its form tells which of them reads it."""
    folder, name = posixpath.split(path)
    shared = host.get("shared", {})
    # A plugin that a marketplace at the top lists needs no manifest of its own.
    in_plugin = (is_plugin(files, at, agent) for at in (folder, "") for agent in all_agents().values())
    if name != shared.get("file") or root.get("mcpServers") or any(in_plugin):
        return str(host["name"])
    return str(shared["servers" if root.get("servers") else "bare"])


def _declared(host: str, container: Node, folder: str, root: Node) -> Iterator[Server]:
    named = [(item.get("name").text, item) for item in container.elements] + list(container.entries.items())
    for name, node in named:
        if any(
            isinstance(node.get(key).value, str | list) for key in ("command", "url", "serverUrl", "httpUrl")
        ) or node.get("command", "path"):
            yield Server(host, name, node, folder, root)


def _parse(files: Files, source: Source, host: str, flaws: list[Flaw]) -> Node:
    try:
        if source.path.endswith((".yaml", ".yml")):
            return next(iter(parse_yaml(source.span())), MISSING)
        document = files.once(parse_json, source)
    except Unchecked as gap:
        files.note_gap(gap.span, str(gap))
    except ParseError as error:
        message = f"{host} cannot load this file, so its servers neither start nor were checked: {error}"
        flaws.append(Flaw("rejected", error.span, message, "correct the syntax"))
    else:
        return document.root
    return MISSING
