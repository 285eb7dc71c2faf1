"""What the headings above a block say about its rules, by the lists in `titles.toml`."""

from collections.abc import Iterable
from functools import cache

from fencelint.source.data import table
from fencelint.syntax.markdown import Block

_TITLE_CHARACTERS = 120


def any_is(kind: str, titles: Iterable[Block | None]) -> bool:
    texts = (title.text[:_TITLE_CHARACTERS].lower() for title in titles if title)
    return any(part in text for text in texts for part in _parts(kind))


@cache
def _parts(kind: str) -> list[str]:
    return [part.strip() for part in table("prose/reader/titles.toml")[kind].split("|")]
