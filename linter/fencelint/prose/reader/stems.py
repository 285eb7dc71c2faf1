"""A text's words in any language, as the learned tables know them."""

from unicodedata import normalize
from zlib import crc32

from fencelint.prose.reader.language import LETTERS, ascii_words
from fencelint.source.deferred import deferred

_LENGTH = 6
_ASCII_MARKS = "`:;(/"
_STEM = deferred(rf"(?<![{LETTERS}])[{LETTERS}]{{1,{_LENGTH}}}|[{_ASCII_MARKS}—→❌🚫⛔✅]")
_PAIR = deferred(r"(?=([^\W\x00-\u303f]{2}))")


def stems(text: str) -> list[str]:
    """The first letters of each word, or each two letters in a row of Japanese, Chinese or Korean."""
    text = normalize("NFC", text)
    found = _STEM.findall(text.lower())
    return found if text.isascii() else found + _PAIR.findall(text)


def stem_set(text: str) -> set[str]:
    if not text.isascii():
        return set(stems(text))
    return {word[:_LENGTH] for word in ascii_words(text)}.union(filter(text.__contains__, _ASCII_MARKS))


def slot_of(feature: str, slots: int) -> int:
    """A table that is looked up by hash takes no time to load, and holds nobody's words."""
    return crc32(feature.encode("utf-8", "replace")) % slots
