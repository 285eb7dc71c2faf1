"""The paths that Claude Code's settings make writable, read-only, hidden or readable again for sandboxed commands."""

import posixpath
from collections.abc import Iterable, Iterator

from fencelint.agents.claude.permissions import Permissions
from fencelint.agents.claude.settings import BEHAVIOUR, Layer
from fencelint.model.actions import Decision
from fencelint.source.data import table
from fencelint.source.deferred import deferred
from fencelint.source.records import Record
from fencelint.source.text import Span
from fencelint.syntax.nodes import Node

_GLOB = deferred(r"[*?\[\]]")


class Mount(Record):
    path: str
    """Absolute; it may be a glob."""
    span: Span | None = None
    scope: str = ""

    @property
    def is_glob(self) -> bool:
        return _GLOB.search(self.path) is not None

    @property
    def fixed_folder(self) -> str:
        """For a glob, the folder before its first wildcard."""
        return posixpath.dirname(_GLOB.split(self.path)[0]) if self.is_glob else self.path


class Mounts:
    """What is written down. `Filesystem` knows what each platform makes of it."""

    def __init__(self, permissions: Permissions) -> None:
        self.permissions = permissions
        self.settings = permissions.settings

    def _mount(self, text: str, base: str, span: Span, layer: Layer) -> Mount:
        path = self.permissions.absolute(text[1:] if text.startswith("//") else text, base)
        folder = path.removesuffix("/**") or "/"
        if text.endswith("/**") and not _GLOB.search(folder):
            path = folder
        return Mount(path, span, layer.scope)

    def _listed(self, layer: Layer, nodes: Iterable[Node]) -> Iterator[Mount]:
        for node in (each for entry in nodes for each in (entry.get("path") or entry).strings if each.text):
            text = f"./{node.text}" if node.text == "**" else node.text
            yield self._mount(text, layer.roots.anchor, node.span, layer)

    def of_key(self, name: str) -> list[Mount]:
        found = self.settings.each("sandbox", "filesystem", name)
        return [mount for layer, node in found for mount in self._listed(layer, node.elements)]

    def of_refusals(self, *, reads: bool) -> list[Mount]:
        """`filesystem.deny` and `.ask` stop both reads and writes, unless an entry is for writes alone."""
        mounts: list[Mount] = []
        for layer, node in (
            pair for name in ("deny", "ask") for pair in self.settings.each("sandbox", "filesystem", name)
        ):
            entries = [each for each in node.elements or [node] if not (reads and each.get("access").text == "write")]
            mounts += self._listed(layer, entries)
        return mounts

    def of_rules(self, decision: Decision, tool: str) -> list[Mount]:
        """In the sandbox a relative rule starts at the project, so a bare name does not reach into subfolders."""
        mounts = []
        for layer in self.permissions.ruling:
            for rule in layer.rules[decision].specific(tool):
                text = rule.specifier or ""
                if text.startswith("/") and not text.startswith("//"):
                    text = f"/{layer.roots.anchor}{text}"
                if not rule.is_exception:
                    mounts.append(self._mount(text, layer.roots.project, rule.span, layer))
        return mounts

    def of_working_folders(self) -> list[Mount]:
        found = self.settings.each("permissions", "additionalDirectories")
        return [
            Mount(self.permissions.absolute(n.text), n.span, layer.scope)
            for layer, each in found
            for n in each.strings
            if n.text
        ]

    def of_credentials(self) -> list[Mount]:
        found = self.settings.each("sandbox", "credentials", "files")
        sealed = ((layer, [each for each in node.elements if each.get("mode").text == "deny"]) for layer, node in found)
        return [mount for layer, entries in sealed for mount in self._listed(layer, entries)]

    def built_in(self, name: str, base: str) -> list[Mount]:
        return [Mount(posixpath.join(base, path)) for path in table(BEHAVIOUR)["sandbox"][name]]
