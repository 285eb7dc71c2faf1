"""A sentence's words, each with the types that say what part it can play."""

from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

Types = frozenset[str]
CUES = "NEVER MUST_NOT CANNOT FORBIDDEN APPROVAL ASK NOT NO NOBODY AVOID UNTOUCHABLE ONLY CROSS AWAY UNBIDDEN"
"""The types of the words by which a sentence can forbid something."""
GIVES_AN_ORDER = "NEVER MUST_NOT FORBIDDEN UNTOUCHABLE CROSS"


@cache
def types(names: str) -> Types:
    return frozenset(names.replace("|", " ").split())


class Token(NamedTuple):
    text: str
    """As written, with the space that follows it."""
    types: Types
    value: str = ""
    """The path, command or branch that it names."""

    def is_a(self, names: str) -> bool:
        """Whether it has any of the types."""
        return not self.types.isdisjoint(types(names))


Tokens = tuple[Token, ...]
_TYPES = attrgetter("types")


def types_in(tokens: Iterable[Token]) -> Types:
    return frozenset().union(*map(_TYPES, tokens))


def holds(tokens: Iterable[Token], names: str) -> bool:
    wanted = types(names)
    for token in tokens:  # noqa: SIM110 - the reader's innermost loop, and twice as fast as `any`
        if not wanted.isdisjoint(token.types):
            return True
    return False


def first(tokens: Sequence[Token], names: str, start: int = 0) -> int:
    """The place of the first token with any of the types, or the end."""
    wanted = types(names)
    for at in range(start, len(tokens)):
        if not wanted.isdisjoint(tokens[at].types):
            return at
    return len(tokens)


def past(tokens: Sequence[Token], names: str, start: int = 0) -> int:
    """The place of the first token with none of the types, or the end."""
    wanted = types(names)
    for at in range(start, len(tokens)):
        if wanted.isdisjoint(tokens[at].types):
            return at
    return len(tokens)


def opening_of(tokens: Tokens, skipped: str) -> Tokens:
    """The first token with none of the types, if there is one."""
    return tokens[past(tokens, skipped) :][:1]


def unknown_words(tokens: Iterable[Token]) -> int:
    return sum(token.is_a("WORD") for token in tokens)


def spelt(tokens: Iterable[Token]) -> str:
    return " ".join("".join(token.text for token in tokens).lower().split())
