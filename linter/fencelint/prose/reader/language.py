"""A language's word lists and frames, and which languages a text may be in."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache, reduce
from itertools import filterfalse
from operator import contains, or_
from typing import NamedTuple

from fencelint.prose.mentions import USUAL_PROGRAMS
from fencelint.prose.reader.frames import Frame
from fencelint.prose.reader.tokens import CUES, Types, mask, types
from fencelint.source.data import table

_TABLES = "prose/reader/languages"
LETTERS = "0-9a-zß-öø-ÿœа-яё"
# Scripts that put no spaces between words are matched letter by letter.
_PIECE = re.compile(rf"[{LETTERS}]+\*?|[^\s'-]")
_WITHOUT_ACCENTS = str.maketrans("áàâãéèêëíîïóôõúùûçñё", "aaaaeeeeiiiooouuucnе")
_ONLY_WORDS = re.compile(r"[a-z |\n]*")
_ACCENTED = re.compile("[à-ü]")
_NEGATIONS = frozenset(("never", "not", "no", "t", "ne", "nao", "не"))
CROSSES = frozenset("❌🚫⛔✗✘")
_PUNCTUATION = ".,:;!?()[]*\"'"
_SHORTEST_STEM = 2
_ENOUGH_SIGNS = 3
_REMEMBERED_WORDS = 50_000

_IN_LITERALS = mask(types("PATH COMMAND NAME SECRET BRANCH OWN_SETTINGS"))
_LITERAL_SIGNS = frozenset(("`", "/", "_", "env", "md", "json", "lock", "verify", "force", *USUAL_PROGRAMS))
_ALWAYS = mask(types("WORD JOIN COLON"))
_FORBIDS = mask(types(f"{CUES} TITLE"))


class Phrase(NamedTuple):
    rest: list[str]
    """The pieces after its first."""
    types: Types
    listed_in: "WordList"


def folded(text: str) -> str:
    """In lower case and without accents, which people often leave out."""
    lowered = text.lower()
    return (
        lowered.translate(_WITHOUT_ACCENTS)
        if not text.isascii() and ("ё" in lowered or _ACCENTED.search(lowered))
        else lowered
    )


def _most_telling(pieces: list[str]) -> str:
    if _NEGATIONS.isdisjoint(pieces):
        return max(reversed(pieces), key=len)
    return next(filter(_NEGATIONS.__contains__, pieces))


class WordList:
    """Phrases by type. A piece may be inflected by `endings`, and one that ends in `*` is a stem."""

    def __init__(self, lists: dict[str, str], endings: dict[str, str] | None = None) -> None:
        """Grammar has no `endings`."""
        self._starting: dict[str, list[tuple[list[str], Types]]] = {}
        self._telling: dict[str, int] = {}
        self._set_phrases: dict[str, list[tuple[list[str], int]]] = {}
        """Those of several pieces that are never inflected, by the most telling one."""
        self._known: set[str] = set()
        for key, listed in lists.items():
            names, bits = types(key), mask(types(key))
            # Splitting at spaces is several times faster, and serves for most lists.
            pieces_of = str.split if _ONLY_WORDS.fullmatch(listed) else _PIECE.findall
            for pieces in filter(None, map(pieces_of, folded(listed).split("|"))):
                self._starting.setdefault(pieces[0], []).append((pieces[1:], names))
                telling = _most_telling(pieces) if pieces[1:] else pieces[0]
                if pieces[1:] and endings is None and "*" not in "".join(pieces):
                    self._set_phrases.setdefault(telling, []).append((pieces, bits))
                else:
                    self._telling[telling] = self._telling.get(telling, 0) | bits
                self._known.update(pieces)
        self._stems: dict[str, list[str]] = {}
        """By their first letters."""
        for stem in (each[:-1] for each in self._known if each[-1] == "*"):
            self._stems.setdefault(stem[:_SHORTEST_STEM], []).append(stem)
        self._endings: dict[str, list[tuple[str, str, str]]] = {}
        """By their last letter."""
        for form, listed in (endings or {}).items():
            for ending, _, lemma_ending in (each.partition(">") for each in folded(listed).split()):
                self._endings.setdefault(ending[-1:], []).append((ending, lemma_ending, form))
        self.readings = lru_cache(_REMEMBERED_WORDS)(self._readings)

    def _readings(self, word: str) -> dict[str, Types]:
        """The listed pieces that a word may be, each with the form that the word is of it."""
        found = {word: types("")} if word in self._known else {}
        endings = [each for each in self._endings.get(word[-1:], ()) if word.endswith(each[0])]
        for ending, listed, form in endings:
            lemma = word.removesuffix(ending) + listed
            if lemma in self._known and len(lemma) > _SHORTEST_STEM and listed != "*":
                found[lemma] = found.get(lemma, types("")) | (types("") if word in self._starting else {form})
        if stems := self._stems.get(word[:_SHORTEST_STEM]):
            forms = frozenset(form for _, listed, form in endings if listed == "*")
            found |= {f"{stem}*": forms for stem in sorted(stems) if word.startswith(stem)}
        return found

    def starting(self, word: str) -> list[Phrase]:
        """The phrases that may start with a word."""
        return [
            Phrase(rest, names | form, self)
            for lemma, form in self.readings(word).items()
            for rest, names in self._starting.get(lemma, ())
        ]

    def hints(self, word: str) -> int:
        """The types of the phrases whose most telling piece a word may be: a text without it has no such phrase."""
        bits = 0
        for lemma in self.readings(word):
            bits |= self._telling.get(lemma, 0)
        return bits

    def phrase_hints(self, words: set[str]) -> int:
        """The types of the set phrases that have all their pieces among some words."""
        phrases = (each for word in self._set_phrases.keys() & words for each in self._set_phrases[word])
        return reduce(or_, (bits for pieces, bits in phrases if words.issuperset(pieces)), 0)


class Language:
    def __init__(self, name: str) -> None:
        self.name = name
        data = table(f"{_TABLES}/{name}.toml")
        self.has_postpositions: bool = data.get("postpositions", False)
        self.is_latin: bool = data.get("latin", True)
        self.frames = [Frame(**frame) for frame in data["frame"]]
        self.words = WordList(data["words"], data.get("endings", {}))
        self._grammar = WordList(data["grammar"])
        self._borrowed = [] if name == "en" else [language("en").words]
        self._needs = [[mask(each) for each in (*frame.required, frame.needs) if each] for frame in self.frames]
        self._needed_bits = reduce(or_, (cue for needs in self._needs for cue in needs))
        self._fits = lru_cache(_REMEMBERED_WORDS)(self._fits_a_frame)
        self._hints = lru_cache(_REMEMBERED_WORDS)(self._hints_of)
        self._phrases = lru_cache(_REMEMBERED_WORDS)(self._phrases_of)
        self._pieces = lru_cache(_REMEMBERED_WORDS)(self._pieces_of)

    def _hints_of(self, word: str) -> int:
        if word in CROSSES:
            return mask(types("CROSS"))
        bits = _IN_LITERALS if word in _LITERAL_SIGNS else 0
        for each in (self._grammar, self.words, *self._borrowed):
            bits |= each.hints(word)
        return bits

    def hints(self, text: str) -> int:
        """A mask of every type that a text could hold, found far faster than its tokens."""
        words = words_of(text)
        return reduce(or_, filter(None, map(self._hints, words)), _ALWAYS | self._grammar.phrase_hints(words))

    def may_hold_rule(self, text: str) -> bool:
        """A quick look for a word that can forbid, or for the types that some frame needs."""
        hints = self.hints(text)
        return bool(hints & _FORBIDS) or self._fits(hints & self._needed_bits)

    def _fits_a_frame(self, hints: int) -> bool:
        return any(all(map(hints.__and__, needs)) for needs in self._needs)

    def _phrases_of(self, word: str) -> tuple[Types, dict[str, list[Phrase]]]:
        """A word's own types, and the longer phrases that start with it, by their second piece."""
        if not self._pieces(word):
            return types("WORD"), {}
        own = [*self._grammar.starting(word), *self.words.starting(word)]
        alone = [phrase.types for phrase in own if not phrase.rest]
        borrowed = [phrase for each in self._borrowed for phrase in each.starting(word)]
        alone = alone or [phrase.types - {"TELLS"} for phrase in borrowed if not phrase.rest]
        longer: dict[str, list[Phrase]] = {}
        for phrase in (each for each in (*own, *borrowed) if each.rest):
            longer.setdefault(phrase.rest[0], []).append(phrase)
        return frozenset().union(*alone) or types("WORD"), longer

    def _pieces_of(self, word: str) -> set[str]:
        return {piece for each in (self._grammar, self.words, *self._borrowed) for piece in each.readings(word)}

    def phrase_at(self, words: Sequence[str], at: int) -> tuple[int, Types]:
        """The length and types of the longest phrase that starts at a word."""
        names, longer = self._phrases(words[at])
        if not longer or at + 1 == len(words):
            return 1, names
        length = 0
        for second in self._pieces(words[at + 1]):
            for rest, more, listed in longer.get(second, ()):
                following = map(listed.readings, words[at + 1 : at + 1 + len(rest)])
                if length <= len(rest) < len(words) - at and all(map(contains, following, rest)):
                    length, names = len(rest), more | names if len(rest) == length else more
        return length + 1, names


@cache
def language(name: str) -> Language:
    return Language(name)


def words_of(text: str) -> set[str]:
    return set(_PIECE.findall(folded(text).replace("*", " ")))


@cache
def _signs() -> dict[str, set[str]]:
    return {name: words_of(signs) for name, signs in table("prose/reader/signs.toml").items()}


def languages_of(text: str) -> list[Language]:
    """English, and each language that a text shows signs of; the likeliest comes first."""
    chunks = set(text.lower().split())
    words = {chunk.strip(_PUNCTUATION) for chunk in chunks} | words_of(" ".join(filterfalse(str.isascii, chunks)))
    counts = {name: len(signs & words) for name, signs in _signs().items()}
    enough = min(_ENOUGH_SIGNS, max(1, counts["en"]))
    shown = [name for name, count in counts.items() if count >= enough or name == "en"]
    return [language(name) for name in sorted(shown, key=lambda name: -counts[name])]
