"""Single lines of an instruction file, read apart from the blocks that they stand in."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, pairwise

from fencelint.prose.reader.parser import Parser
from fencelint.prose.reader.sentences import plain
from fencelint.prose.reader.tokens import Tokens
from fencelint.source import limits
from fencelint.source.deferred import deferred
from fencelint.source.text import Source, Span

_WORD = deferred(r"[a-z0-9]+")
_MOST_LINES = 200


class LineReader:
    def __init__(self) -> None:
        self.parser_of = cache(lambda source: Parser(source.text, lambda _: False))

    def tokens_of(self, line: Span) -> Tokens:
        return self.parser_of(line.source).parse(plain(start_of(line))).tokens


class WordIndex:
    """Finds lines by a word. A file is cut into lines only once it is known to hold one."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._sources: dict[str, list[Source]] = {}
        for source in sources:
            for word in set(_WORD.findall(source.text.lower())):
                self._sources.setdefault(word, []).append(source)
        self._lines_of = cache(_lines_by_word)

    def lines_with(self, name: str) -> Iterator[Span]:
        """The first that hold the rarest word of a name."""
        words = _WORD.findall(name)
        sources = min((self._sources.get(word, []) for word in words), key=len, default=[])
        lines = (
            source.line_span(number)
            for source in sources[:_MOST_LINES]
            for number in min((self._lines_of(source).get(word, []) for word in words), key=len)
        )
        return islice(lines, _MOST_LINES)


def _lines_by_word(source: Source) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for number, (start, end) in enumerate(pairwise([*source.line_starts, len(source.text)]), 1):
        for word in set(_WORD.findall(source.text[start:end].lower())):
            found.setdefault(word, []).append(number)
    return found


def start_of(line: Span) -> str:
    return line.source.text[line.start : min(line.end, line.start + limits.SENTENCE_CHARACTERS)]
