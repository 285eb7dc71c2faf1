"""How a project's formatter lays out JSON, so that a fix passes its check."""

import re

from fencelint.source.deferred import deferred
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.text import Span
from fencelint.syntax.nodes import Node

_CONFIGURATION = deferred(r"\.(?:prettier|oxfmt)rc(?:\.\w+)?|(?:prettier|oxfmt)\.config\.\w+|biome\.jsonc?")
_FOR_JSON = deferred(r"(?m)^\[(?:\*|[^]\n]{0,80}\*\.(?:\{[\w,]{0,80})?\bjson\b[^]\n]{0,80})\]([^[]*)")
_COMMENT = deferred(r"(?m)^[ \t]*[#;].*")
_WIDEST = 240


class Style(Record):
    unit: str = "  "
    """One level of indentation. A file that has one of its own keeps it."""
    width: int = 80
    packs: bool = False
    """Whether a list that fits on one line is put there."""
    newline: str = "\n"
    tab_width: int = 2

    def of_file(self, root: Node) -> "Style":
        first = next(iter(root.entries.values()), None)
        return self._replace(unit=indent_at(first.place)) if first else self

    def fits(self, line: str) -> bool:
        return len(line.expandtabs(self.tab_width)) <= self.width


def indent_at(span: Span) -> str:
    line = span.source.line_span(span.line).text
    return line[: len(line) - len(line.lstrip())]


def formatters_style(files: Files) -> Style:
    """That of Prettier, Biome, Oxfmt or EditorConfig. A configuration may be a script, so it is only searched."""
    name = next(filter(_CONFIGURATION.fullmatch, sorted(files.names_in(""))), "")
    own, manifest, editors = (_text(files, each) for each in (name, "package.json", ".editorconfig"))
    is_biome, is_oxfmt = name.startswith("biome"), "oxfmt" in name if name else '"oxfmt"' in manifest
    has_formatter = bool(name) or is_oxfmt or '"prettier"' in manifest
    # Overrides are for other kinds of file.
    text = (own if name else manifest).partition("overrides")[0] if has_formatter else ""
    if not is_biome or "useEditorconfig" in own:
        text += "\n".join(reversed(_FOR_JSON.findall(_COMMENT.sub("", editors.lower()))))

    def setting(names: str, default: str) -> str:
        found = re.search(rf"\b(?:{names})\W{{1,8}}(\w{{1,5}})\b", text)
        return found[1] if found and found[1].isdecimal() == default.isdecimal() else default

    has_tabs = setting("useTabs|indent_?[sS]tyle", "tab" if is_biome else "false") in ("true", "tab")
    spaces = min(int(setting("tabWidth|indentWidth|indent_size", "2")), 8) or 2
    width = int(setting("printWidth|lineWidth|max_line_length", "100" if is_oxfmt else "80"))
    return Style("\t" if has_tabs else " " * spaces, min(width, _WIDEST), packs=has_formatter, tab_width=spaces)


def _text(files: Files, path: str) -> str:
    source = files.source(path, optional=True) if path else None
    return source.text if source else ""
