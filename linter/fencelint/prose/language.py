"""The phrases of one language. `phrases/README.md` describes the files."""

import re
from functools import cache
from typing import Any, NamedTuple

from fencelint.data import table, tables_in

_ENGLISH = "prose/phrases/en.toml"


class Frame(NamedTuple):
    cue: str
    scope: str = "after"
    subject: str = ""
    passive: bool = False
    verb: str = ""
    kind: str = "never"
    hints: tuple[str, ...] = ()


class Phrase(NamedTuple):
    """A verb and object that name an action of some topic."""

    topic: str
    verb: str
    object: str = ""
    unless: str = ""
    form: str = "default"


class Language:
    def __init__(self, path: str) -> None:
        self._data: dict[str, Any] = table(path)
        self._terms: dict[str, str] = table(_ENGLISH)["terms"] | self._data.get("terms", {})
        self._compiled: dict[str, re.Pattern[str]] = {}
        self.cues: list[str] = self._data["cues"]
        self.is_verb_first = self._data["order"] == "verb-first"
        self.frames = [Frame(**frame) for frame in self._data["frames"]]
        self.phrases = [Phrase(**action) for action in self._data["actions"]]
        self._terms |= {"run": self._data.get("run", "(?!)")}

    def has_cue(self, text: str) -> bool:
        return any(cue in text for cue in self.cues)

    def compile(self, pattern: str) -> re.Pattern[str]:
        """Patterns are compiled on first use: all of them together would cost more than a whole scan."""
        if pattern not in self._compiled:
            self._compiled[pattern] = re.compile(self.expand(pattern))
        return self._compiled[pattern]

    def expand(self, pattern: str) -> str:
        return re.sub(r"\{([a-z_]+)\}", lambda match: f"(?:{self.expand(self._terms[match[1]])})", pattern)

    def __getitem__(self, key: str) -> re.Pattern[str]:
        return self.compile(self._data.get(key, "(?!)"))


@cache
def languages() -> list[Language]:
    return [Language(path) for path in sorted(tables_in("prose/phrases"), key=lambda path: path != _ENGLISH)]
