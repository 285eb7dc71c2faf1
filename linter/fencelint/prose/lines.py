"""Single lines of an instruction file, read apart from the blocks that they stand in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from fencelint.prose.reader.parser import Parser, Sentence
from fencelint.prose.reader.sentences import plain
from fencelint.prose.reader.tokens import Tokens
from fencelint.source import limits
from fencelint.source.deferred import deferred
from fencelint.source.files import Files
from fencelint.source.text import Source, Span

_WORD = deferred(r"[a-z0-9]+")
_ADDRESS = deferred(r"://\S+")
_MOST_FILES = 500


class LineReader:
    def __init__(self, files: Files) -> None:
        self._files = files

    def tokens_of(self, line: Span) -> Tokens:
        return self._files.once(_parser, line.source).parse(plain(start_of(line))).tokens

    def parts_of(self, line: Span, breaks: re.Pattern[str]) -> Iterator[Sentence]:
        parser = self._files.once(_parser, line.source)
        return map(parser.parse, filter(str.strip, breaks.split(plain(start_of(line)))))

    def lines_with(self, name: str, sources: Sequence[Source]) -> Iterator[Span]:
        """Lines that may hold a name: in each file with all of its words, those with the rarest."""
        words = set(_WORD.findall(name))
        for source in sources[:_MOST_FILES] if words else ():
            if words <= self._files.once(_words_in, source):
                index = self._files.once(_lines_by_word, source)
                rarest = min((index.get(word, []) for word in sorted(words)), key=len)
                yield from map(source.line_span, rarest)


def _parser(source: Source) -> Parser:
    return Parser(source.text, lambda _: False)


def _words_in(source: Source) -> set[str]:
    return set(_WORD.findall(source.text.lower()))


def _lines_by_word(source: Source) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for number, (start, end) in enumerate(pairwise([*source.line_starts, len(source.text)]), 1):
        for word in set(_WORD.findall(_ADDRESS.sub("", source.text[start:end].lower()))):
            found.setdefault(word, []).append(number)
    return found


def lines_matching(pattern: re.Pattern[str], sources: Iterable[Source]) -> Iterator[Span]:
    """A line comes once for each match in it."""
    for source in sources:
        yield from (source.line_span(source.span(*match.span()).line) for match in pattern.finditer(source.text))


def start_of(line: Span) -> str:
    return line.source.text[line.start : min(line.end, line.start + limits.SENTENCE_CHARACTERS)]
