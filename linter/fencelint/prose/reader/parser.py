"""One file's texts as sentences of typed tokens, each in its own language."""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

from fencelint.prose.reader.language import Language, languages_of, words_of
from fencelint.prose.reader.sentences import plain, sentences
from fencelint.prose.reader.tokenize import Tokenizer, clauses
from fencelint.prose.reader.tokens import Tokens
from fencelint.syntax.markdown import Block

NEARBY_CHARACTERS = 240


class Sentence(NamedTuple):
    language: Language
    clauses: list[Tokens]

    @property
    def tokens(self) -> Tokens:
        return tuple(chain.from_iterable(self.clauses))


class Parser:
    """Remembers its answers, as a heading or lead-in is asked about for each block under it."""

    def __init__(self, text: str, exists: Callable[[str], bool]) -> None:
        self._languages = languages_of(text)
        self._latin = [each for each in self._languages if each.is_latin]
        self._tokenizer = Tokenizer(exists)
        self._cued: dict[str, bool] = {}
        self._endings: dict[Block, list[Sentence]] = {}
        self._parsed: dict[str, Sentence] = {}

    def has_cue(self, block: Block) -> bool:
        return self.is_cued(block.span.text)

    def is_cued(self, text: str) -> bool:
        if text not in self._cued:
            words = words_of(text)
            self._cued[text] = any(each.cues.are_among(words) for each in self._possible(text))
        return self._cued[text]

    def parse(self, text: str) -> Sentence:
        """In the language that knows most of its words."""
        if text not in self._parsed:
            composed = normalize("NFC", text)
            tried = [(each, self._tokenizer.tokens(composed, each)) for each in self._likely(text)]
            language, tokens = min(tried, key=lambda pair: _unknown_letters(pair[1])) if tried[1:] else tried[0]
            self._parsed[text] = Sentence(language, clauses(tokens))
        return self._parsed[text]

    def start_of(self, block: Block | None) -> Tokens:
        return self.parse(plain(block.text[:NEARBY_CHARACTERS])).tokens if block else ()

    def ending_of(self, block: Block) -> list[Sentence]:
        """Its last two sentences."""
        if block not in self._endings:
            self._endings[block] = [self.parse(plain(text)) for _, text in sentences(block, sees_comments=True)[-2:]]
        return self._endings[block]

    def _possible(self, text: str) -> list[Language]:
        return self._latin if text.isascii() else self._languages

    def _likely(self, text: str) -> list[Language]:
        """Of a file's languages, the two that know the most words of a text."""
        possible = self._possible(text)
        if len(possible) <= 2:
            return possible
        words = words_of(text)
        return sorted(possible, key=lambda each: -each.known_among(words))[:2]


def _unknown_letters(tokens: Tokens) -> int:
    """In bytes, as one Chinese or Korean letter says as much as several Latin ones."""
    return sum(len(token.text.encode("utf-8", "replace")) for token in tokens if token.is_a("WORD"))
