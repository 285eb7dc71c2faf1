"""Plugins: those that a repository holds, and those that its settings enable."""

import posixpath
import re
from collections.abc import Iterator

from fencelint.agents.claude.settings import Settings
from fencelint.model.autoruns import Autorun, Invocation
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.tree import Kind
from fencelint.syntax.jsonc import parse_json
from fencelint.syntax.nodes import MISSING, Node, merge


def _json(files: Files, path: str) -> Node:
    with files.checking():
        if source := files.source(path):
            return files.once(parse_json, source).root
    return MISSING


def _below(folder: str, path: str) -> str | None:
    joined = posixpath.normpath(posixpath.join(folder, path.removeprefix("${CLAUDE_PLUGIN_ROOT}/")))
    leaves = path.startswith(("/", "~")) or ".." in path.split("/")
    return None if leaves else "" if joined == "." else joined


class Plugin(Record):
    files: Files
    folder: str
    manifest: Node

    def tables(self, key: str, usual_file: str = "") -> Iterator[Node]:
        """A part stands in its usual file, in the manifest, or in files that the manifest names."""
        declared = self.manifest.get(key)
        paths = (_below(self.folder, path) for path in (usual_file, *(node.text for node in declared.strings)) if path)
        inline = [node for node in declared.elements or [declared] if node.entries]
        for root in (*(_json(self.files, path) for path in dict.fromkeys(paths) if path), *inline):
            yield root.get(key) or root

    def further_pages(self, key: str) -> list[str]:
        """The Markdown files at the paths that the manifest gives for skills, commands or agents."""
        paths = filter(None, (_below(self.folder, node.text) for node in self.manifest.get(key).strings))
        suffix = "SKILL.md" if key == "skills" else ".md"
        return [page for path in paths for page in ([path] if path.endswith(".md") else self.files.walk(path, suffix))]

    def programs(self) -> Iterator[Autorun]:
        servers = (pair for each in self.tables("lspServers", ".lsp.json") for pair in each.entries.items())
        named = [(f"the language server `{name}`", node) for name, node in servers]
        for monitors in self.tables("monitors", "monitors/monitors.json"):
            named += [(f"the monitor `{node.get('name').text}`", node) for node in monitors.elements or [monitors]]
        for title, node in named:
            if (command := node.get("command")).text:
                invocation = Invocation(command, self.folder, node.get("args"), in_plugin=True)
                yield Autorun("claude", "on open", "helper", title, command.span, invocation)


def _plugin(files: Files, folder: str, listing: Node = MISSING) -> Plugin:
    return Plugin(files, folder, merge(listing, _json(files, posixpath.join(folder, ".claude-plugin/plugin.json"))))


def _listed(files: Files, folder: str) -> Iterator[tuple[Node, str | None]]:
    """The plugins of a marketplace, each with its folder if it lies in this repository."""
    marketplace = _json(files, posixpath.join(folder, ".claude-plugin/marketplace.json"))
    base = _below(folder, marketplace.get("metadata", "pluginRoot").text or ".") or folder
    for listing in marketplace.get("plugins").elements:
        source = listing.get("source").text
        paths = (_below(at, source) for at in (folder, base) if source)
        yield listing, next((path for path in paths if path is not None and files.kind(path) is Kind.FOLDER), None)


def plugins_in(files: Files, folder: str) -> list[Plugin]:
    return files.kept(_find_plugins, folder)


def _find_plugins(files: Files, folder: str) -> list[Plugin]:
    found = [_plugin(files, path, listing) for listing, path in _listed(files, folder) if path is not None]
    manifest = posixpath.join(folder, ".claude-plugin/plugin.json")
    if all(each.folder != folder for each in found) and files.kind(manifest):
        found.append(_plugin(files, folder))
    return found


def _merged(settings: Settings, *keys: str) -> dict[str, Node]:
    tables = [node for key in keys for _, node in settings.each(key)]
    return {name: node for each in reversed(tables) for name, node in each.entries.items()}


def enabled_plugins(files: Files, settings: Settings, folder: str) -> dict[str, tuple[Node, Plugin | None]]:
    """Each with its switch, and with its content if that is installed or lies in the repository."""
    enabled = {name: node for name, node in _merged(settings, "enabledPlugins").items() if node.value}
    installed = _json(files, "~/.claude/plugins/installed_plugins.json").get("plugins") if enabled else MISSING
    found: dict[str, tuple[Node, Plugin | None]] = {}
    for name, switch in enabled.items():
        copies = installed.get(name).elements or [installed.get(name)]
        paths = (files.shown(copy.get("installPath").text) for copy in copies if copy.get("installPath").text)
        candidates = [_plugin(files, path) for path in paths if files.kind(path) is Kind.FOLDER]
        own, _, marketplace = name.partition("@")
        local = _marketplaces(settings).get(marketplace, MISSING).get("source")
        if local.get("source").text == "directory" and (at := _below(folder, local.get("path").text)) is not None:
            candidates += [each for each in plugins_in(files, at) if each.manifest.get("name").text == own]
        found[name] = switch, next(iter(candidates), None)
    return found


def _marketplaces(settings: Settings) -> dict[str, Node]:
    return _merged(settings, "extraKnownMarketplaces", "additionalMarketplaces")


def _from_source(title: str, place: Node, source: Node, folder: str) -> Iterator[Autorun]:
    where = next(filter(None, (source.get(key).text for key in ("repo", "url", "package", "path"))), "")
    pin = next(filter(None, (source.get(key).text for key in ("sha", "ref", "version"))), "")
    is_local = source.get("source").text in ("directory", "file", "settings")
    is_pinned = re.fullmatch(r"[0-9a-f]{40}", pin) or (source.get("version") and re.fullmatch(r"[\d.]+", pin))
    is_vendors = re.match(r"(?:https://github\.com/)?anthropics/", where)
    detail = f"comes from `{where or 'this file'}`" + (f" at `{pin}`" if pin else "")
    is_unpinned = not (is_local or is_pinned or is_vendors)
    yield Autorun(
        "claude", "on open", "marketplace", title, place.place, detail=detail, is_unpinned=is_unpinned, origin=where
    )
    for command in (source.get("command"), source.get("headersHelper"), place.get("headersHelper")):
        if command.text:
            yield Autorun(
                "claude", "on open", "helper", f"the command of {title}", command.place, Invocation(command, folder)
            )


def plugin_sources(files: Files, settings: Settings, folder: str) -> Iterator[Autorun]:
    for name, node in _marketplaces(settings).items():
        yield from _from_source(f"the marketplace `{name}`", node, node.get("source"), folder)
    for name, (switch, plugin) in enabled_plugins(files, settings, folder).items():
        detail = (
            f"loads the hooks, servers and skills in `{plugin.folder or '.'}`"
            if plugin
            else "may bring hooks, servers and skills"
        )
        yield Autorun(
            "claude",
            "on open",
            "plugin",
            f"the plugin `{name}`",
            switch.place,
            detail=detail,
            is_unseen=plugin is None,
        )


def listed_sources(files: Files, folder: str) -> Iterator[Autorun]:
    """The plugins that a marketplace here offers from elsewhere."""
    for listing, _ in _listed(files, folder):
        if (source := listing.get("source")).entries:
            found = _from_source(f"the listed plugin `{listing.get('name').text}`", source, source, folder)
            yield from (each._replace(when="on use", is_unseen=each.invocation is None) for each in found)
