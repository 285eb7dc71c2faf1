"""Skills, commands and subagents, whose front matter adds to a policy while they run."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import product

from fencelint.agents.claude.plugins import Plugin
from fencelint.agents.claude.rules import split_rules
from fencelint.model.autoruns import Autorun, Invocation
from fencelint.model.policy import Flaw
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.text import Source
from fencelint.syntax.nodes import MISSING, Node, build
from fencelint.syntax.yaml import front_matter_field

MANUAL_ONLY = "disable-model-invocation"
_SUFFIXES = {"skills": "/SKILL.md", "commands": ".md", "agents": ".md"}
_SUBAGENT_LIMITS = ("tools", "disallowedTools", "permissionMode")
# What people write to limit a subagent, and the field that does it.
_UNREAD_LIMITS = {"allowedTools": "tools", "allowed-tools": "tools", "disallowed-tools": "disallowedTools"}


class Page(Record):
    source: Source
    is_subagent: bool
    plugin: Plugin | None
    is_loaded: bool = True
    """A skill in a folder below another is only a document, which grants and runs nothing."""

    @property
    def layer(self) -> Node:
        """The settings that it amounts to."""
        source = self.source
        if not self.is_loaded or (self.is_subagent and self.plugin):
            return MISSING
        hooks = front_matter_field(source, "hooks")
        if self.is_subagent:
            # A subagent's `tools` only restricts, and its mode can widen no further than acceptEdits.
            mode = front_matter_field(source, "permissionMode")
            mode = mode if mode.text == "acceptEdits" else MISSING
            return (
                build({"permissions": {"defaultMode": mode}, "hooks": hooks}, source.span())
                if mode or hooks
                else MISSING
            )
        granted = front_matter_field(source, "allowed-tools")
        settings = {"permissions": {"allow": split_rules(granted)}, "hooks": hooks}
        is_manual = front_matter_field(source, MANUAL_ONLY)
        return build({**settings, MANUAL_ONLY: is_manual}, source.span()) if granted or hooks else MISSING

    @property
    def limits(self) -> Node:
        names = _SUBAGENT_LIMITS if self.is_subagent else ("disallowed-tools",)
        fields = {name: field for name in names if (field := front_matter_field(self.source, name))}
        limits = {name: Node(split_rules(field), field.span, field.key_span) for name, field in fields.items()}
        return Node(limits, self.source.span())

    def flaws(self) -> Iterator[Flaw]:
        # A subagent with no name is skipped, and so has no tools at all.
        is_named = self.is_subagent and (self.plugin or front_matter_field(self.source, "name"))
        for written, meant in _UNREAD_LIMITS.items() if is_named else ():
            if (field := front_matter_field(self.source, written)) and not front_matter_field(self.source, meant):
                has_limits = any(front_matter_field(self.source, name) for name in ("tools", "disallowedTools"))
                outcome = "it limits nothing" if has_limits else "this one has every tool"
                message = f"Claude Code never reads `{written}` in a subagent, so {outcome}"
                yield Flaw("ignored", field.key_span or field.span, message, f"write `{meant}`", is_guard=False)

    def inline_commands(self, folder: str) -> Iterator[Autorun]:
        """These run as the page is loaded, before the model sees it."""
        source = self.source
        if self.is_subagent or not self.is_loaded or ("!`" not in source.text and "`!" not in source.text):
            return
        name = posixpath.basename(source.path.removesuffix("/SKILL.md").removesuffix(".md"))
        for match in re.finditer(r"(?<!\S)!`([^`\n]{1,2000})`|```![ \t]*\r?\n([^`]{1,20000})```", source.text):
            span = source.span(*match.span(1 if match[1] else 2))
            in_plugin = self.plugin is not None and "CLAUDE_PLUGIN_ROOT" in span.text
            base = self.plugin.folder if self.plugin and in_plugin else folder
            invocation = Invocation(Node(span.text, span), base, in_plugin=in_plugin)
            yield Autorun("claude", "on use", "skill", f"an inline command of `{name}`", span.first_line(), invocation)


def pages_of(files: Files, folders: Sequence[str], plugins: Sequence[Plugin]) -> list[Page]:
    homes = [(posixpath.join(folder, ".claude"), None) for folder in folders] + [
        (each.folder, each) for each in plugins
    ]
    pages: dict[Source, Page] = {}
    for (home, plugin), (kind, suffix) in product(homes, _SUFFIXES.items()):
        folder = posixpath.join(home, kind)
        paths = files.walk(folder, suffix) + (plugin.further_pages(kind) if plugin else [])
        # A plugin's marketplace may list deeper skills.
        loaded = _skills_right_in(files, folder) if paths and kind == "skills" and not plugin else None
        for source in filter(None, map(files.source, paths)):
            if not (source in pages and pages[source].is_loaded):
                pages[source] = Page(source, kind == "agents", plugin, loaded is None or source.path in loaded)
    return list(pages.values())


def _skills_right_in(files: Files, folder: str) -> set[str]:
    """By the paths that their links lead to."""
    sources = (files.source(f"{folder}/{name}/SKILL.md", optional=True) for name in files.names_in(folder))
    return {source.path for source in sources if source}
