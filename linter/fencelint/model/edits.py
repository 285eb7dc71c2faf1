"""Changes that a fix asks for. They say what to change; `fencelint.fix` works out the text."""

from typing import NamedTuple

from fencelint.source.text import Span


class Replace(NamedTuple):
    span: Span
    text: str


class RemoveItem(NamedTuple):
    """Take an item out of a JSON list, or a key and its value out of a table, with its comma."""

    span: Span


class AddItems(NamedTuple):
    """Add strings to the JSON list at `keys`, creating the list and the file if need be."""

    path: str
    keys: tuple[str, ...]
    items: tuple[str, ...]


class SetKey(NamedTuple):
    """Set a TOML or JSON key, creating its table and the file if need be. `value` is text in that format."""

    path: str
    keys: tuple[str, ...]
    value: str


class AppendLines(NamedTuple):
    path: str
    lines: tuple[str, ...]


Edit = Replace | RemoveItem | AddItems | SetKey | AppendLines


def path_of(edit: Edit) -> str:
    return edit.span.path if isinstance(edit, Replace | RemoveItem) else edit.path


def entries_in(edit: Edit) -> tuple[str, ...]:
    """The texts that it writes."""
    if isinstance(edit, AddItems):
        return edit.items
    if isinstance(edit, AppendLines):
        return edit.lines
    if isinstance(edit, SetKey):
        return (*edit.keys, edit.value)
    return (edit.text,) if isinstance(edit, Replace) else ()
