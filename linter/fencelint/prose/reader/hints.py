"""What a heading or a word hints about a rule, by the lists in `hints.toml`."""

from collections.abc import Iterable
from functools import cache

from fencelint.source.data import table
from fencelint.syntax.markdown import Block

_TITLE_CHARACTERS = 120


def hints_at(kind: str, text: str) -> bool:
    return any(map(text.lower().__contains__, _parts(kind)))


def any_is(kind: str, titles: Iterable[Block | None]) -> bool:
    return any(hints_at(kind, title.text[:_TITLE_CHARACTERS]) for title in titles if title)


@cache
def _parts(kind: str) -> list[str]:
    return [part.strip().replace("_", " ") for part in table("prose/reader/hints.toml")[kind].split("|")]
