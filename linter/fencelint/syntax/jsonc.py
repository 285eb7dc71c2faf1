"""JSON with spans. Comments and trailing commas are read and noted, since hosts differ on them."""

import json
import re

from fencelint.source.errors import ParseError
from fencelint.source.late_dataclasses import dataclass, field
from fencelint.source.text import Source, Span
from fencelint.syntax.nodes import MISSING, Node, check_nesting

_SPACE = re.compile(r"[ \t\r\n]*")
_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)


@dataclass(frozen=False)
class Document:
    root: Node = MISSING
    comments: list[Span] = field(default_factory=list)
    trailing_commas: list[Span] = field(default_factory=list)
    duplicates: list[tuple[Node, Node]] = field(default_factory=list)
    """Pairs of a value that is lost and the later one, under the same key, that replaces it."""


def parse_json(source: Source) -> Document:
    return _Parser(source).parse()


class _Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.at = 0
        self.document = Document()
        self.decoder = json.JSONDecoder()

    def parse(self) -> Document:
        if self.peek():
            self.document.root = self.value(0)
        if self.peek():
            raise self.error("unexpected text after the closing bracket")
        return self.document

    def error(self, message: str) -> ParseError:
        return ParseError(message, self.source.span(self.at, self.at + 1).first_line())

    def peek(self) -> str:
        while True:
            space = _SPACE.match(self.text, self.at)
            self.at = space.end() if space else self.at
            character = self.text[self.at : self.at + 1]
            comment = _COMMENT.match(self.text, self.at) if character == "/" else None
            if not comment:
                return character
            self.document.comments.append(self.source.span(*comment.span()))
            self.at = comment.end()

    def value(self, depth: int) -> Node:
        opening, start = self.peek(), self.at
        if opening not in ("{", "["):
            return self.scalar()
        check_nesting(depth, self.source.span(start, start + 1))
        self.at += 1
        closing = "}" if opening == "{" else "]"
        entries: dict[str, Node] = {}
        elements: list[Node] = []
        while self.peek() != closing:
            if opening == "{":
                self.entry(entries, depth)
            else:
                elements.append(self.value(depth + 1))
            self.separator(closing)
        self.at += 1
        return Node(entries if opening == "{" else elements, Span(self.source, start, self.at))

    def entry(self, entries: dict[str, Node], depth: int) -> None:
        if self.peek() != '"':
            raise self.error("expected a key in double quotes")
        key = self.scalar()
        if self.peek() != ":":
            raise self.error("expected `:` after the key")
        self.at += 1
        node = self.value(depth + 1)
        node.key_span = key.span
        if key.text in entries:
            self.document.duplicates.append((entries[key.text], node))
        entries[key.text] = node

    def separator(self, closing: str) -> None:
        if self.peek() == closing:
            return
        if self.peek() != ",":
            raise self.error(f"expected `,` or `{closing}`")
        comma = Span(self.source, self.at, self.at + 1)
        self.at += 1
        if self.peek() == closing:
            self.document.trailing_commas.append(comma)

    def scalar(self) -> Node:
        start = self.at
        if self.text.startswith(("NaN", "Infinity", "-Infinity"), start):
            raise self.error("expected a value")
        try:
            value, self.at = self.decoder.raw_decode(self.text, start)
        except json.JSONDecodeError as error:
            self.at = error.pos
            cause = error.msg.lower().removesuffix(" at").removesuffix(" starting")
            raise self.error(cause.replace("expecting", "expected a")) from error
        except ValueError as error:
            raise self.error("the number is too long") from error
        return Node(value, Span(self.source, start, self.at))
