"""Laying out anew what a fix made too long for a line of JSON, or short enough, as Prettier and its like would."""

from collections.abc import Iterator

from fencelint.fix.style import Style, indent_at
from fencelint.source.deferred import deferred
from fencelint.source.text import Source
from fencelint.syntax.jsonc import parse_json
from fencelint.syntax.nodes import Node

_STRING = deferred(r'"(?:[^"\\]|\\.)*"')
_END_OF_LINE = deferred(r",?[ \t]*(?:\r?\n|\Z)")


def wrapped(before: Source, text: str, style: Style) -> str:
    """A file that the formatter would have changed already is none of its business, and keeps its layout."""
    if not style.packs or any(_misfits(parse_json(before).root, style)):
        return text
    root = parse_json(Source(before.path, text)).root
    style = style._replace(unit=style.of_file(root).unit or style.unit)
    end, pieces = len(text), list[str]()
    for node in reversed(list(_misfits(root, style))):
        is_spread = node.span.line != node.span.end_line
        pieces += [text[node.span.end : end], _flat(node) if is_spread else _broken(node, indent_at(node.span), style)]
        end = node.span.start
    return text[:end] + "".join(reversed(pieces))


def _children(node: Node) -> list[tuple[str, Node]]:
    """Each with the text of its key."""
    members = [(f"{each.key_span.text}: ", each) for each in node.entries.values() if each.key_span]
    return members or [("", each) for each in node.elements]


def _misfits(node: Node, style: Style) -> Iterator[Node]:
    """The outermost lists and tables on a line that is too long, and the lists of strings that would fit on one."""
    span, children = node.span, _children(node)
    if children and span.line == span.end_line:
        is_last = _END_OF_LINE.match(span.source.text, span.end)
        if is_last and _is_plain(node) and not style.fits(span.source.line_span(span.line).text.rstrip()):
            yield node
    elif children and len(node.strings) == len(children):
        first, last = map(span.source.line_span, (span.line, span.end_line))
        text = span.source.text
        if _is_plain(node) and style.fits(text[first.start : span.start] + _flat(node) + text[span.end : last.end]):
            yield node
    else:
        for _, child in children:
            yield from _misfits(child, style)


def _is_plain(node: Node) -> bool:
    """With no comment and no repeated key in it, it can be written anew and lose nothing."""
    text = node.span.text
    strings = sum(isinstance(each.value, str) + len(each.entries) for _, each in node.walk())
    return "/" not in _STRING.sub("", text) and len(_STRING.findall(text)) == strings


def _flat(node: Node) -> str:
    inner = ", ".join(key + _flat(child) for key, child in _children(node))
    if not inner:
        return node.span.text
    return f"{{ {inner} }}" if node.entries else f"[{inner}]"


def _broken(node: Node, indent: str, style: Style) -> str:
    inner, children, lines = indent + style.unit, _children(node), []
    for number, (key, child) in enumerate(children, 1):
        comma = "," if number < len(children) else ""
        flat = inner + key + _flat(child) + comma
        is_kept = style.fits(flat) or not _children(child)
        lines.append(flat if is_kept else inner + key + _broken(child, inner, style) + comma)
    return style.newline.join((node.span.text[0], *lines, indent + node.span.text[-1]))
