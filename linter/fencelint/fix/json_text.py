"""Minimal edits to JSON text, in the layout that the file already has."""

import json
import re

from fencelint.fix.style import Style, indent_at
from fencelint.source.deferred import deferred
from fencelint.source.errors import ParseError
from fencelint.source.text import Source, Span
from fencelint.syntax.jsonc import parse_json
from fencelint.syntax.nodes import Node

Splice = tuple[int, int, str]
# With no comment and no escape in it, such a list can be written anew and lose nothing.
_SHORT_LIST = deferred(r'\s+"[\w.]+": \[\s*(?:"[^"\\]*"(?:,\s*)?)*\s*\],?')
_MORE_ON_THE_LINE = deferred(r'[ \t,]*["\]}]')


def removal(span: Span, text: str) -> Splice:
    """`text` may differ from the span's source after the span, where later items were already taken out."""
    if following := re.compile(r"\s*,[ \t]*(\r?\n[ \t]*(?![\s\]}]))?").match(text, span.end):
        return span.start, following.end(), ""
    start = span.start
    while text[start - 1].isspace():
        start -= 1
    if text[start - 1] == ",":
        return start - 1, span.end, ""
    closing = re.compile(r"\s*(?=[\]}])").match(text, span.end)
    return (start, closing.end(), "") if closing and text[start - 1] in "[{" else (span.start, span.end, "")


def addition(source: Source, keys: tuple[str, ...], items: tuple[str, ...], style: Style) -> Splice:
    root = parse_json(source).root
    holder = root.get(*keys)
    if not holder:
        return setting(source, keys, json.dumps(items), style)
    if not isinstance(holder.value, list):
        raise ParseError(f"`{'.'.join(keys)}` is not a list", holder.span)
    present = {node.text for node in holder.elements}
    new: list[object] = [item for item in items if item not in present]
    style, span = style.of_file(root), holder.span
    if new and style.unit and _is_laid_out_anew(holder, style):
        old = [node.text for node in holder.elements]
        return _replacement(span, [*old, *new], style._replace(packs=True))
    return _append(holder, None, new, style)


def setting(source: Source, keys: tuple[str, ...], text: str, style: Style) -> Splice:
    """A new key goes last in its table."""
    root, value = parse_json(source).root, json.loads(text)
    style = style.of_file(root)
    if not root:
        return len(source.text.rstrip()), len(source.text), _dumped(_nested(keys, value), style, "") + style.newline
    holder, missing = root, list(keys)
    while missing and holder.get(missing[0]):
        holder = holder.get(missing.pop(0))
    if not missing:
        return _replacement(holder.span, value, style)
    if not isinstance(holder.value, dict):
        raise ParseError(f"`{'.'.join(keys[: -len(missing)])}` is not a table", holder.span)
    return _append(holder, missing[0], [_nested(missing[1:], value)], style)


def _is_laid_out_anew(holder: Node, style: Style) -> bool:
    """A list that has a line to itself and fits there is broken up once it no longer does."""
    line = holder.span.source.line_span(holder.span.line).text
    is_plain = len(line) <= style.width and _SHORT_LIST.fullmatch(line.rstrip())
    return bool(is_plain and (holder.elements or style.packs))


def _nested(keys: tuple[str, ...] | list[str], value: object) -> object:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _replacement(span: Span, value: object, style: Style) -> Splice:
    before = span.source.text[span.source.line_span(span.line).start : span.start]
    return span.start, span.end, _dumped(value, style, indent_at(span), before)


def _dumped(value: object, style: Style, indent: str, before: str = "") -> str:
    """`before` is what its first line already holds."""
    flat = json.dumps(value, ensure_ascii=False)
    if not (style.unit and value and isinstance(value, dict | list)):
        return flat
    if isinstance(value, list) and style.packs and style.fits(f"{before}{flat},"):
        return flat
    inner = indent + style.unit
    if isinstance(value, dict):
        openings = ((inner + _opening(key), each) for key, each in value.items())
    else:
        openings = ((inner, each) for each in value)
    lines = f",{style.newline}".join(opening + _dumped(each, style, inner, opening) for opening, each in openings)
    return style.newline.join((flat[0], lines, indent + flat[-1]))


def _opening(key: str | None) -> str:
    return "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "


def _ends_in_a_titled_group(table: Span) -> bool:
    """What is added right below would seem to belong under that comment."""
    *earlier, last = re.split(r"\n[ \t]*\r?\n", table.text)
    return bool(earlier) and last.lstrip().startswith("//")


def _append(holder: Node, key: str | None, items: list[object], style: Style) -> Splice:
    span, children = holder.span, [*holder.entries.values(), *holder.elements]
    last = max(children, key=lambda child: child.span.end, default=None)
    shares_its_line = last.place.line == span.line if last else _MORE_ON_THE_LINE.match(span.source.text, span.end)
    is_inline = not style.unit or bool(shares_its_line)
    indent = indent_at(last.place) if last and not is_inline else indent_at(span) + style.unit
    opening, own = _opening(key), style._replace(unit="") if is_inline else style
    parts = [opening + _dumped(item, own, indent, indent + opening) for item in items]
    gap = " " if is_inline else style.newline + indent
    if last or not parts:
        end = last.span.end if last else span.end
        is_titled = key is not None and not is_inline and _ends_in_a_titled_group(span)
        blank_line = style.newline if is_titled else ""
        return end, end, "".join(f",{blank_line}{gap}{part}" for part in parts)
    inner = f",{gap}".join(parts)
    return span.start + 1, span.end - 1, inner if is_inline else f"{gap}{inner}{style.newline}{indent_at(span)}"
