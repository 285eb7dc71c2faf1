"""The text that files would have after some edits."""

import re
from collections.abc import Iterable

from fencelint.fix import json_text, toml_text
from fencelint.fix.style import Style, formatters_style
from fencelint.fix.wrap import wrapped
from fencelint.model.edits import AddItems, AppendLines, Edit, RemoveItem, Replace, SetKey, path_of
from fencelint.source.files import Files
from fencelint.source.text import Source


def rewritten(files: Files, edits: Iterable[Edit]) -> dict[str, tuple[Source, str]]:
    """Each changed file as it is and as it becomes. Raises `ParseError` if one cannot take its edit."""
    by_path: dict[str, list[Edit]] = {}
    for edit in dict.fromkeys(edits):
        source = files.source(path_of(edit))
        by_path.setdefault(source.path if source else path_of(edit), []).append(edit)
    sources = {path: files.source(path) or Source(path, "") for path in by_path}
    style = formatters_style(files)
    return {path: (source, _edited(source, by_path[path], style)) for path, source in sources.items()}


def _joined(edits: list[Edit]) -> list[Edit]:
    """All additions to one list as one edit, since each costs a pass over the file."""
    lists: dict[tuple[str, ...], list[str]] = {}
    for edit in edits:
        if isinstance(edit, AddItems):
            lists.setdefault(edit.keys, []).extend(edit.items)
    joined = {keys: AddItems(path_of(edits[0]), keys, _widest(items)) for keys, items in lists.items()}
    settings = {edit for edit in edits if isinstance(edit, SetKey)}
    edits = [edit for edit in edits if not (isinstance(edit, SetKey) and _has_a_wider_key(edit, settings))]
    lines = {line for edit in edits if isinstance(edit, AppendLines) for line in edit.lines}
    edits = [_without_narrower(edit, lines) if isinstance(edit, AppendLines) else edit for edit in edits]
    return list(dict.fromkeys(joined[edit.keys] if isinstance(edit, AddItems) else edit for edit in edits))


def _widest(entries: list[str]) -> tuple[str, ...]:
    """Beside a new `Bash(git push *)`, a new `Bash(git push --tags *)` would only be more to read."""
    prefixes = {entry.rstrip("*)"): entry for entry in entries if entry.endswith((" *)", "/**)"))}

    def is_covered(entry: str) -> bool:
        starts = (entry[: at + 1] for at, character in enumerate(entry) if character in " /")
        return any(prefixes.get(start, entry) != entry for start in starts)

    return tuple(entry for entry in dict.fromkeys(entries) if not is_covered(entry))


def _has_a_wider_key(edit: SetKey, added: set[SetKey]) -> bool:
    """The same for a table of patterns."""
    *table, pattern = edit.keys
    wider = {f"{pattern[:at]} *" for at, character in enumerate(pattern) if character == " "} - {pattern}
    return any(edit._replace(keys=(*table, each)) in added for each in wider)


def _without_narrower(edit: AppendLines, added: set[str]) -> AppendLines:
    """The same for rules that hold a prefix as a list of words."""

    def is_covered(line: str) -> bool:
        words, bracket, rest = line.rpartition("]")
        return any(words[: comma.start() + 1] + bracket + rest in added for comma in re.finditer('", "', words))

    return edit._replace(lines=tuple(line for line in edit.lines if not is_covered(line)))


def _edited(source: Source, edits: list[Edit], style: Style) -> str:
    text, newline = source.text, "\r\n" if "\r\n" in source.text else "\n"
    style, untouched = style._replace(newline=newline), len(text)
    # From the end backwards, so that the offsets of the rest stay true.
    for placed in sorted(
        (edit for edit in edits if isinstance(edit, Replace | RemoveItem)), key=lambda edit: -edit.span.start
    ):
        if placed.span.end <= untouched:
            start, end, new = (
                (placed.span.start, placed.span.end, placed.text)
                if isinstance(placed, Replace)
                else json_text.removal(placed.span, text)
            )
            text, untouched = text[:start] + new + text[end:], placed.span.start
    for edit in _joined(edits):
        if isinstance(edit, AddItems):
            start, end, new = json_text.addition(Source(source.path, text), edit.keys, edit.items, style)
        elif isinstance(edit, SetKey) and source.path.endswith(".toml"):
            start, end, new = toml_text.setting(Source(source.path, text), edit.keys, edit.value, newline)
        elif isinstance(edit, SetKey):
            start, end, new = json_text.setting(Source(source.path, text), edit.keys, edit.value, style)
        elif isinstance(edit, AppendLines):
            lines = "".join(line + newline for line in edit.lines if line not in text.splitlines())
            if lines and text and not text.endswith("\n"):
                lines = newline + lines
            start, end, new = len(text), len(text), lines
        else:
            continue
        text = text[:start] + new + text[end:]
    return wrapped(source, text, style) if source.path.endswith((".json", ".jsonc")) else text
