"""One MCP server, as any host declares it."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from fencelint.hooks.code import Code
from fencelint.hooks.harms import downloaded_code
from fencelint.mcp.launch import Launch, read_launch
from fencelint.model.agents import variables
from fencelint.source.data import table
from fencelint.source.deferred import deferred
from fencelint.source.text import Span
from fencelint.syntax.nodes import MISSING, Node

_VARIABLE_WITH_DEFAULT = deferred(r"\$\{\w+:-([^{}]*)\}")


class Server:
    """One server entry. `file` is the whole document, which some hosts keep approvals in."""

    def __init__(self, host: str, name: str, node: Node, folder: str, file: Node = MISSING) -> None:
        self.host = host
        self.name = name
        self.node = node
        self.folder = folder
        self.file = file
        self.in_plugin = any(name in node.span.text for name in variables("plugin"))
        is_excluded = any(item.text == name for item in file.get("mcp", "excluded").strings)
        is_off = node.get("disabled").value is True or node.get("enabled").value is False
        self.is_enabled = not is_off and not is_excluded
        self.is_ignored = False
        """Whether it stands under a key that its host does not read."""
        self.environment = (node.get("env") or node.get("environment") or node.get("command", "env")).entries
        self.headers = (node.get("headers") or node.get("http_headers")).entries

    @cached_property
    def launch(self) -> Launch:
        command = self.node.get("command")
        words = (command.get("path") or command).strings + (command.get("args") or self.node.get("args")).strings
        return read_launch(words)

    @property
    def urls(self) -> list[Node]:
        declared = [self.node.get(key) for key in ("url", "serverUrl", "httpUrl")]
        defaults = ((node, _VARIABLE_WITH_DEFAULT.sub(r"\1", node.text)) for node in declared if node.text)
        return [Node(text, node.span, node.key_span) for node, text in defaults] + self.launch.urls

    @property
    def kind(self) -> str | None:
        """`filesystem` or `shell`, for the servers that are known to be one."""
        return next(
            (kind for kind in ("filesystem", "shell") if self.launch.name in table("mcp/known.toml")[kind]), None
        )

    @property
    def downloaded_code(self) -> Span | None:
        texts = [*self.launch.shell_text, self.node.get("headersHelper"), self.node.get("http_headers_helper")]
        return downloaded_code(Code(node.text, node.span, "shell") for node in texts if node.text)

    @property
    def wide_settings(self) -> Iterator[tuple[Span, str]]:
        """Scopes and switches that give the server more than a start needs, with what each gives."""
        known = table("mcp/known.toml")
        for scopes in (
            self.node.get(*keys) for keys in (("oauth", "scopes"), ("oauth", "scope"), ("auth", "scopes"), ("scopes",))
        ):
            for node, scope in ((each, word) for each in scopes.strings for word in each.text.split()):
                if scope.lower() in known["wide_scopes"] or scope.endswith(":*"):
                    yield node.span.narrowed(scope), f"asks for the catch-all scope `{scope}`"
        words = [word for command in self.launch.commands for word in command]
        settings = [(word.span, word.text) for word in words] + [
            (b.span, f"{a.text}={b.text}") for a, b in pairwise(words)
        ]
        settings += [(node.place, f"{name}={node.text}") for name, node in (self.environment | self.headers).items()]
        settings += [(url.span, "--toolsets=all") for url in self.urls if url.text.rstrip("/").endswith("/mcp/x/all")]
        is_published = self.launch.container is None or any(
            name in ("-p", "--publish") for name, _ in self.launch.container.options
        )
        for span, text in settings:
            if text in known["wide_arguments"] and (is_published or not text.startswith("--host")):
                yield span, known["wide_arguments"][text]

    @property
    def target(self) -> list[str]:
        """What it starts or reaches."""
        words = [word.text for command in self.launch.commands for word in command if word.text != "-y"]
        return words + [url.text for url in self.urls]

    @property
    def name_and_host(self) -> str:
        return f"the {self.host} server `{self.name}`"

    @property
    def blanket_approval(self) -> Node:
        """The setting that lets every tool of this server run unasked."""
        listed = [
            item for key in ("autoApprove", "alwaysAllow") for item in self.node.get(key).strings if item.text == "*"
        ]
        listed += [
            item for item in self.file.get("allowedTools").strings if item.text in (f"@{self.name}", f"@{self.name}/*")
        ]
        switches = [
            self.node.get("trust"),
            self.node.get("autoApprove"),
            self.file.get("agent", "always_allow_tool_actions"),
        ]
        modes = [self.node.get("default_tools_approval_mode"), self.file.get("agent", "tool_permissions", "default")]
        listed += [node for node in switches if node.value is True] + [
            node for node in modes if node.text in ("approve", "allow")
        ]
        return listed[0] if listed else MISSING


def only_looks_up(server_name: str) -> bool:
    """Whether a server's name says that it only fetches documentation or the like."""
    return any(word in server_name.lower().replace("docker", "") for word in table("mcp/known.toml")["look_up_only"])


def is_a_workbench(server_name: str) -> bool:
    """Whether it has the usual name of a server that works on a test browser, a build or notes of its own."""
    name = re.sub(r"^plugin_[^_]+_|mcp|server", "", server_name.lower())
    return " ".join(re.findall(r"[a-z]+", name)) in table("mcp/known.toml")["workbench"]


def harm_of_tool(name: str) -> str | None:
    """What an MCP tool does that cannot be taken back, where its name leaves no doubt."""
    prefix, _, rest = name.partition("__")
    tool = rest.partition("__")[2].lower().replace("-", "_") if prefix == "mcp" else ""
    harms: dict[str, list[str]] = table("mcp/known.toml")["harmful_tools"]
    return next((harm for harm, names in harms.items() if tool in names), None)
