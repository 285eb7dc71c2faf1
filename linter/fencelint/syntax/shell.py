"""Shell text as the simple commands in it. Nothing is expanded or run."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from fencelint.source import limits
from fencelint.source.deferred import deferred
from fencelint.source.records import Record

if TYPE_CHECKING:
    import tree_sitter

_PLAIN_WORD = r"""(?:[^\s"'\\$`;&|<>(){}#]|'[^']*'|"[^"\\$`]*")+"""
_KEYWORDS = {"!", "[", "[[", "if", "for", "while", "until", "case", "select", "function", "coproc"}
_PIECE = deferred(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^'"\\]+|.)""", re.DOTALL)
_WORD = deferred(_PLAIN_WORD)
_ASSIGNMENT = deferred(r"[A-Za-z_]\w*=")
_COMMAND_NODES = {"command", "declaration_command", "unset_command", "test_command"}
_FEATURES = {
    "command_substitution": "substitution",
    "process_substitution": "substitution",
    "simple_expansion": "variable",
    "expansion": "variable",
    "arithmetic_expansion": "variable",
    "subshell": "group",
    "compound_statement": "group",
    "function_definition": "group",
    "&": "background",
    "if_statement": "control",
    "for_statement": "control",
    "c_style_for_statement": "control",
    "while_statement": "control",
    "case_statement": "control",
    "negated_command": "control",
    "comment": "comment",
    "heredoc_redirect": "heredoc",
    "herestring_redirect": "heredoc",
}


class Word(NamedTuple):
    value: str
    """Without quotes; variables and substitutions stay as written."""
    raw: str
    start: int

    @property
    def unquoted(self) -> str:
        """The characters that no quote or backslash protects."""
        return "".join(piece[4] or "" for piece in _PIECE.finditer(self.raw))

    @property
    def is_glob(self) -> bool:
        return any(character in self.unquoted for character in "*?[")

    @property
    def is_expanded(self) -> bool:
        return any(re.search(r"(?<!\\)[$`]", piece[2] or piece[4] or "") for piece in _PIECE.finditer(self.raw))


class Redirect(Record):
    writes: bool
    target: Word


class Command(NamedTuple):
    words: tuple[Word, ...]
    assignments: tuple[Word, ...]
    text: str
    """As written, without redirections."""
    start: int
    substituted: bool = False
    """Whether it stands inside `$(...)` or `<(...)`."""

    @property
    def argv(self) -> tuple[str, ...]:
        return tuple(word.value for word in self.words)


class Script(NamedTuple):
    commands: tuple[Command, ...]
    redirects: tuple[Redirect, ...] = ()
    features: frozenset[str] = frozenset()
    """Of: background, comment, control, error, group, heredoc, redirect, substitution, variable."""


def _word(raw: str, start: int) -> Word:
    if raw.isalnum():
        return Word(raw, raw, start)
    pieces = (
        re.sub(r'\\([$`"\\])', r"\1", piece[2]) if piece[2] else piece[1] or (piece[3] or "").strip("\n") or piece[4]
        for piece in _PIECE.finditer(raw)
    )
    return Word("".join(piece or "" for piece in pieces), raw, start)


def past_limits(text: str) -> str | None:
    """Why shell text is not parsed. The grammar's recovery from errors takes quadratic memory in these."""
    measures = (
        (len(text), limits.SHELL_CHARACTERS, "characters"),
        (text.count("|") - 2 * text.count("||"), limits.SHELL_PIPES, "pipes"),
        (text.count("(") - text.count(")"), limits.SHELL_OPEN_BRACKETS, "unclosed brackets"),
    )
    return next(
        (
            f"its shell text has more than the limit of {limit:,} {what}"
            for count, limit, what in measures
            if count > limit
        ),
        None,
    )


@lru_cache(maxsize=4096)
def parse_shell(text: str) -> Script:
    if len(text) > limits.SHELL_OPEN_BRACKETS and past_limits(text):
        return Script((), features=frozenset({"error"}))
    # Most entries and witnesses are one plain command, which spares loading the grammar.
    if _WORD.sub("", text).strip(" \t"):
        return _parse_fully(text)
    words = [_word(match[0], match.start()) for match in _WORD.finditer(text)]
    if words and words[0].raw in _KEYWORDS:
        return _parse_fully(text)
    leading = next((index for index, word in enumerate(words) if not _ASSIGNMENT.match(word.raw)), len(words))
    command = Command(tuple(words[leading:]), tuple(words[:leading]), text.strip(), words[0].start if words else 0)
    return Script((command,) if words else ())


@cache
def _parser() -> tree_sitter.Parser:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def shell_tree(text: str) -> tree_sitter.Node:
    """For text within the limits. The nodes' byte offsets are offsets into the text."""
    # One byte a character keeps the parser's offsets equal to the text's; a CR before LF would break `\` joins.
    data = re.sub(r"[^\x01-\x7f]", "x", text).replace("\\\r\n", " \\\n").replace("\r", " ").encode()
    return _parser().parse(data).root_node


def _parse_fully(text: str) -> Script:
    root = shell_tree(text)
    commands, redirects = [], []
    features = {"error"} if root.has_error else set()

    def word(node: tree_sitter.Node) -> Word:
        return _word(text[node.start_byte : node.end_byte], node.start_byte)

    pending = [(root, False)]
    while pending:
        node, substituted = pending.pop()
        kind, children = node.type, node.children
        if kind in _FEATURES:
            features.add(_FEATURES[kind])
        if kind in _COMMAND_NODES:
            parts = [child for child in children if not child.type.endswith("_redirect")]
            leading = [child for child in parts if child.type == "variable_assignment"] if kind == "command" else []
            words = tuple(word(child) for child in parts[len(leading) :])
            start, end = (parts[0].start_byte, parts[-1].end_byte) if parts else (node.start_byte, node.start_byte)
            commands.append(Command(words, tuple(map(word, leading)), text[start:end], start, substituted))
        elif kind == "file_redirect":
            features.add("redirect")
            operator = next((child.type for child in children if not child.is_named), "")
            target = node.child_by_field_name("destination")
            if target and not (operator.endswith("&") and target.type == "number"):
                redirects.append(Redirect(">" in operator, word(target)))
        for child in reversed(children):
            if child.type == "variable_assignment" and kind not in _COMMAND_NODES:
                assignment = word(child)
                commands.append(Command((), (assignment,), assignment.raw, child.start_byte, substituted))
            pending.append((child, substituted or _FEATURES.get(kind) == "substitution"))
    commands.sort(key=lambda command: command.start)
    return Script(tuple(commands), tuple(redirects), frozenset(features))


def unquoted(raw: str) -> str:
    return _word(raw, 0).value
