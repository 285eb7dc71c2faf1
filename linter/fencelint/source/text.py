"""Files as text, and places in them."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n?|\n")


class Source:
    """The text of one file, less any BOM.

    `path` is relative to the repository root, or starts with `~/` (user files) or is absolute (system files).
    """

    def __init__(self, path: str, text: str, *, bom: bool = False) -> None:
        self.path = path
        self.text = text
        self.bom = bom

    def __repr__(self) -> str:
        return f"Source({self.path!r})"

    @property
    def in_repository(self) -> bool:
        return not self.path.startswith(("~/", "/"))

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in _LINE_END.finditer(self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1; columns count code points."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line_span(self, number: int) -> "Span":
        start = self.line_starts[number - 1]
        end = self.line_starts[number] if number < len(self.line_starts) else len(self.text)
        while end > start and self.text[end - 1] in "\r\n":
            end -= 1
        return Span(self, start, end)

    @property
    def lines(self) -> list["Span"]:
        return [self.line_span(number + 1) for number in range(len(self.line_starts))]

    def span(self, start: int = 0, end: int | None = None) -> "Span":
        size = len(self.text)
        return Span(self, min(start, size), size if end is None else min(end, size))


class Span(NamedTuple):
    """A stretch of a file, as offsets into its text."""

    source: Source
    start: int
    end: int

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def end_line(self) -> int:
        return self.source.position(self.end)[0]

    @property
    def end_column(self) -> int:
        return self.source.position(self.end)[1]

    def first_line(self) -> "Span":
        return Span(self.source, self.start, max(self.start, min(self.end, self.source.line_span(self.line).end)))

    def narrowed(self, text: str) -> "Span":
        """Where `text` first stands within this span. Escapes can hide it; then the span is kept."""
        found = self.source.text.find(text, self.start, self.end) if text else -1
        return self if found < 0 else Span(self.source, found, found + len(text))

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


NOWHERE = Span(Source("", ""), 0, 0)
