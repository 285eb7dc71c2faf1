"""Reading an agent's command-line flags and the inputs of its CI action."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from fencelint.model.loaders import JsonReader
from fencelint.source.errors import ParseError
from fencelint.source.records import Record
from fencelint.source.text import Source, Span
from fencelint.syntax.jsonc import parse_json
from fencelint.syntax.nodes import MISSING, Node
from fencelint.syntax.shell_words import shell_words

_EXPRESSION = re.compile(r"\$\{\{[^{}]{0,500}\}\}")


class Flag(Record):
    name: str
    span: Span
    values: list[Node]
    """The words up to the next flag."""


def flags_in(words: list[Node]) -> Iterator[Flag]:
    starts = [
        at for at, word in enumerate(words) if word.text.startswith("-") and " " not in word.text.partition("=")[0]
    ]
    for start, end in zip(starts, [*starts[1:], len(words)], strict=False):
        name, equals, value = words[start].text.partition("=")
        yield Flag(name, words[start].span, [words[start].part(value)] if equals else words[start + 1 : end])


def inline_settings(parse: Callable[[Source], Node], text: str, span: Span) -> Node:
    """Settings written inside a string, with spans that point into that string."""

    def relocated(node: Node) -> Node:
        place = span.narrowed(node.span.text) if "\n" not in node.span.text else span
        if isinstance(node.value, dict):
            return Node({key: relocated(child) for key, child in node.entries.items()}, place)
        if isinstance(node.value, list):
            return Node([relocated(child) for child in node.elements], place)
        return Node(node.value, place)

    try:
        return relocated(parse(Source("", text)))
    except ParseError:
        return MISSING


def json_setting(value: Node, read: JsonReader) -> Node:
    """A value that is either inline JSON or the path of a JSON file."""
    if value.text.lstrip().startswith("{"):
        return inline_settings(lambda source: parse_json(source).root, value.text, value.span)
    return read(value.text.strip()) if value.text else MISSING


def blank_expressions(text: str) -> str:
    """Turn each `${{ ... }}` of a workflow into a shell variable of the same length."""
    return _EXPRESSION.sub(lambda match: "$" + "_" * (len(match[0]) - 1), text)


def input_arguments(node: Node) -> list[Node]:
    """The words of an action input that holds command-line arguments."""
    text = blank_expressions(node.text)
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return [node.part(word) for word in json.loads(text) if isinstance(word, str)]
    text = " ".join(line for line in text.splitlines() if not line.lstrip().startswith("#"))
    # The action splits this itself, so parentheses need no quotes.
    text = re.sub(r"""("[^"]*"|'[^']*')|([()<>|;&*])""", lambda match: match[1] or f"\\{match[2]}", text)
    return next(shell_words(f"agent {text}", node.span), [])[1:]
