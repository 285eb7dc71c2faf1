"""Markdown as blocks of running text, each with the headings and lead-ins that govern it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from fencelint.source import limits
from fencelint.source.text import Source, Span
from fencelint.syntax.nodes import check_nesting
from fencelint.syntax.yaml import front_matter

CODE_SPAN = re.compile(r"``(?:[^`]|`(?!`)){1,500}``|`[^`]{1,500}`")
_MARKERS = re.compile(r"(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t]|#{1,6}[ \t]|\[[ xX]\][ \t])*")
_BREAK = re.compile(r"[\r\n][\s>]*")
_LONE_CR = re.compile(r"\r(?!\n)")
# A line's markers and its first letter, then the rest. A link definition or a fence keeps its marks.
_WORDS = re.compile(r"(?m)^([-*+>#|.)\d \t]*[A-Za-z?])(.+)")
_INLINE_MARKS = bytes.maketrans(b"*_`[&", b"xxxxx")
_CONTAINERS = ("List", "Item", "BlockQuote")
_LEAVES = ("Paragraph", "Heading", "HtmlBlock", "CodeBlock", "Table")
_CELL = re.compile(r"(?:\\.|[^|\\])+")


def comments(text: str) -> Iterator[tuple[int, int]]:
    """Where the HTML comments of a text start and end."""
    end = 0
    while (start := text.find("<!--", end)) >= 0 and (close := text.find("-->", start)) >= 0:
        end = close + 3
        yield start, end


class Block:
    """A paragraph, heading, table cell, listing, or stretch of raw HTML."""

    def __init__(self, kind: str, span: Span, *, heading: Block | None = None, lead_in: Block | None = None) -> None:
        self.kind = kind
        """`paragraph`, `item`, `heading`, `cell`, `html` or `code`."""
        self.span = span
        self.heading = heading
        """The nearest heading above; for a heading, the one that it falls under."""
        self.lead_in = lead_in
        """For an item, the paragraph or outer item that opens its list; for a cell, its column's title."""
        self.before: Block | None = None
        """For a cell, the one to its left."""
        self.first_cell = self
        self.next: Block | None = None
        self.opener: Block | None = None
        """For a cell, the paragraph before its table."""

    @property
    def headings(self) -> list[Block]:
        """All that it falls under, from the nearest up."""
        return [self.heading, *self.heading.headings] if self.heading else []

    @cached_property
    def text(self) -> str:
        """As long as the span, with line breaks and quote marks as spaces."""
        return _BREAK.sub(lambda match: " " * len(match[0]), self.span.text)


def parse_markdown(source: Source) -> list[Block]:
    """The blocks of a file, leaving out front matter."""
    import pyromark

    header = front_matter(source)
    first_line = header.end_line if header else 0
    start = source.line_starts[first_line] if first_line < len(source.line_starts) else len(source.text)
    # One byte a character keeps the parser's offsets equal to the text's.
    text = _LONE_CR.sub("\n", source.text[start:].encode("ascii", "replace").decode())
    walker = _Walker(source, " " * (start - 1) + "\n" + text if start else text)
    for event, place in pyromark.events_with_range(
        _without_inline_markup(text), options=pyromark.Options.ENABLE_TABLES
    ):
        name, detail = _first_item(event)
        if name in ("Start", "End", "Rule") or not walker.in_leaf:
            walker.visit(name, *_first_item(detail), start + place["start"], start + place["end"])
    return walker.blocks


def _without_inline_markup(text: str) -> str:
    """Only blocks matter here, and each mark within a line would cost an event."""
    pieces = _WORDS.split(text)
    pieces[2::3] = [rest.encode().translate(_INLINE_MARKS).decode() for rest in pieces[2::3]]
    return "".join(pieces)


def _first_item(value: Any) -> tuple[str, Any]:
    """The parser gives a variant as its name, or as a table from its name to its details."""
    return next(iter(value.items())) if isinstance(value, dict) else (value, None)


class _Walker:
    def __init__(self, source: Source, text: str) -> None:
        """`text` is as long as the source's, and ends each line with LF."""
        self.source = source
        self.text = text
        self.depth = 0
        self.in_leaf = False
        self.bare_text: tuple[int, int] | None = None
        """The text so far of an item in a tight list, which the parser does not wrap in a paragraph."""
        self.blocks: list[Block] = []
        self.headings: list[tuple[str, Block]] = []
        self.lead_ins: list[Block | None] = []
        self.previous: Block | None = None
        self.columns: list[Block] = []

    def lines(self, start: int, end: int) -> Span:
        """The whole lines that a block stands on, less the markers that open the first."""
        text = self.text
        end = text.find("\n", max(start, end - 1))
        start, end = text.rfind("\n", 0, start) + 1, len(text) if end < 0 else end
        if end > start and text[end - 1] == "\r":
            end -= 1
        markers = _MARKERS.match(text, start, end)
        return Span(self.source, markers.end() if markers else start, end)

    def add(self, kind: str, span: Span, lead_in: Block | None = None) -> Block:
        heading = self.headings[-1][1] if self.headings else None
        block = Block(kind, span, heading=heading, lead_in=lead_in)
        if self.blocks:
            self.blocks[-1].next = block
        self.blocks.append(block)
        return block

    def visit(self, event: str, tag: str, details: Any, start: int, end: int) -> None:
        is_block = event == "Rule" or (event in ("Start", "End") and (tag in _CONTAINERS or tag in _LEAVES))
        if not is_block:
            if not self.in_leaf:
                self.bare_text = (self.bare_text[0] if self.bare_text else start, end)
            elif event == "Start" and tag in ("TableHead", "TableRow"):
                self.row(self.lines(start, end))
            return
        if self.bare_text:
            self.open("Paragraph", None, *self.bare_text)
            self.bare_text = None
        self.in_leaf = event == "Start" and tag in _LEAVES
        if tag in _CONTAINERS:
            self.depth += 1 if event == "Start" else -1
            if self.depth > limits.NESTING:
                check_nesting(self.depth, self.source.span(start, end).first_line())
        if event == "Start":
            self.open(tag, details, start, end)
        elif tag == "List":
            self.lead_ins.pop()
            self.previous = None

    def open(self, tag: str, details: Any, start: int, end: int) -> None:
        match tag:
            case "Heading":
                text = self.lines(start, end)
                if "\n" in self.text[text.start : text.end]:
                    text = text._replace(end=self.source.line_span(text.end_line - 1).end)  # Less its underline.
                self.headings = [heading for heading in self.headings if heading[0] < details["level"]]
                self.headings.append((details["level"], self.add("heading", text)))
                self.previous = None
            case "Paragraph" if self.lead_ins:
                self.previous = self.add("item", self.lines(start, end), self.lead_ins[-1])
            case "Paragraph":
                self.previous = self.add("paragraph", self.lines(start, end))
            case "HtmlBlock":
                self.previous = self.add("html", self.lines(start, end))
            case "CodeBlock":
                self.add("code", self.lines(start, end), self.previous)
                self.previous = self.previous if self.lead_ins else None
            case "List":
                self.lead_ins.append(self.previous)
            case "Table":
                self.columns = []

    def row(self, span: Span) -> None:
        text = CODE_SPAN.sub(lambda match: "x" * len(match[0]), span.text)
        cells = [self.source.span(span.start + cell.start(), span.start + cell.end()) for cell in _CELL.finditer(text)]
        if not self.columns:
            self.columns = [Block("cell", cell) for cell in cells]
            return
        before = None
        for cell, column in zip(cells, self.columns, strict=False):
            block = self.add("cell", cell, column)
            block.before, block.first_cell = before, before.first_cell if before else block
            block.opener, before = self.previous, block
