"""What a heading or a word hints about a rule, by the lists in `hints.toml`."""

import re
from collections.abc import Iterable
from functools import cache

from fencelint.source.data import table
from fencelint.syntax.markdown import Block

_TITLE_CHARACTERS = 120


def hints_at(kind: str, text: str) -> bool:
    lowered = text.lower()
    return any(part in lowered and _starts_a_word(part, lowered) for part in _parts(kind))


def _starts_a_word(part: str, text: str) -> bool:
    return not "a" <= part[0] <= "z" or re.search(rf"(?<![a-z-]){re.escape(part)}", text) is not None


def any_is(kind: str, titles: Iterable[Block | None]) -> bool:
    return any(hints_at(kind, title.text[:_TITLE_CHARACTERS]) for title in titles if title)


@cache
def _parts(kind: str) -> list[str]:
    return [part.strip().replace("_", " ") for part in table("prose/reader/hints.toml")[kind].split("|")]
