"""Replacing credentials with stars of the same length, so that positions stay true."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from fencelint.patterns.sets import EXAMPLE
from fencelint.secrets.detect import Secret, find_secrets
from fencelint.source.files import Files
from fencelint.source.text import Source, Span

_START = 6


def _stars(text: str) -> str:
    return re.sub(r"[^\r\n]", "*", text)


def _starred(source: Source, secrets: Iterable[Secret]) -> str:
    pieces, done = [], 0
    for secret in secrets:
        pieces += [source.text[done : secret.span.start], _stars(secret.span.text)]
        done = secret.span.end
    return "".join([*pieces, source.text[done:]])


def _spellings(value: str) -> set[str]:
    """A message quotes a JSON string without its escapes, and a witness fills in each `*`."""
    written = {value}
    with suppress(ValueError):
        written.add(json.loads(f'"{value}"'))
    return written | {each.replace("*", EXAMPLE) for each in written if each.strip("*")}


class Masker:
    """Masks what it finds in the text at hand, and whatever stands as a credential in any file that was read."""

    def __init__(self, *revisions: Files) -> None:
        self._revisions = revisions
        self._unread = list(revisions)
        self._secrets: dict[Source, list[Secret]] = {}
        self._copies: dict[Source, Source] = {}
        self._originals: dict[Source, Source] = {}
        self._values: dict[str, set[str]] = {}

    def learn(self, source: Source) -> list[Secret]:
        if source not in self._secrets:
            found = self._revisions[0].once(find_secrets, source) if self._revisions else find_secrets(source)
            self._secrets[source] = found
            for secret in found:
                for value in _spellings(secret.span.text) if secret.is_certain or len(secret.span.text) > 9 else ():
                    self._values.setdefault(value[:_START], set()).add(value)
        return self._secrets[source]

    def span(self, span: Span) -> Span:
        source = span.source
        if source not in self._copies and source not in self._originals:
            text = self._known(_starred(source, self.learn(source)))
            self._copies[source] = source if text == source.text else Source(source.path, text)
            self._originals[self._copies[source]] = source
        return span._replace(source=self._copies.get(source, source))

    def unmasked(self, span: Span) -> Span:
        return span._replace(source=self._originals.get(span.source, span.source))

    def text(self, text: str) -> str:
        if not text:
            return text
        source = Source("", self._known(text))
        return _starred(source, find_secrets(source))

    def _known(self, text: str) -> str:
        while self._unread:
            for source in filter(None, self._unread.pop().sources.values()):
                self.learn(source)
        if not self._values:
            return text
        characters = list(text)
        for at in range(len(text)):
            for value in self._values.get(text[at : at + _START], ()):
                if text.startswith(value, at):
                    characters[at : at + len(value)] = _stars(value)
        return "".join(characters)
