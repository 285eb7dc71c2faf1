"""Wildcard matching that never backtracks, so that a hostile pattern cannot stall a scan."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Generic, TypeVar

_T = TypeVar("_T")
_INDEXED_WORDS = 8
_WILD = re.compile(r"[*?/]|\[[^/]*")


def star_match(pattern: str, text: str) -> bool:
    """Whether the whole text fits a pattern in which `*` is any text and nothing else is special."""
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")
    at, end = len(first), len(text) - len(last)
    if at > end or not text.startswith(first) or not text.endswith(last):
        return False
    for piece in middle:
        at = text.find(piece, at, end)
        if at < 0:
            return False
        at += len(piece)
    return True


class PathPattern:
    """A gitignore pattern. It covers a path if it matches the path or a folder above it."""

    def __init__(self, pattern: str, *, anchored: bool | None = None) -> None:
        self.folders_only = pattern.endswith("/")
        pattern = pattern.rstrip("/")
        if anchored is None:
            anchored = "/" in pattern
        segments = [_escapes_as_sets(segment) for segment in pattern.split("/") if segment not in ("", ".")]
        if segments[-1:] == ["**"]:
            segments[-1] = "*"
        self.segments = segments if anchored else ["**", *segments]

    def covers(self, path: str, *, is_folder: bool = False) -> bool:
        names = path.split("/")
        reached = [0]
        for segment in self.segments:
            if segment == "**":
                reached = list(range(reached[0], len(names) + 1))
            else:
                reached = [at + 1 for at in reached if at < len(names) and _name_matches(segment, names[at])]
            if not reached:
                return False
        return reached[0] < len(names) or is_folder or not self.folders_only


def _name_matches(segment: str, name: str) -> bool:
    return fnmatchcase(name, segment) if "?" in segment or "[" in segment else star_match(segment, name)


def _escapes_as_sets(segment: str) -> str:
    first, *rest = segment.replace("[^", "[!").split("\\")
    return first + "".join(f"[{piece[0]}]{piece[1:]}" if piece[:1] in ("*", "?", "[") else piece for piece in rest)


class IgnoreFile:
    """The patterns of one .gitignore."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._by_name: dict[str, list[tuple[int, PathPattern]]] = {}
        self._wild: list[tuple[int, str, PathPattern]] = []
        for number, line in enumerate(lines, 1):
            if (text := line.rstrip().removeprefix("!")).strip("/.") and not line.startswith("#"):
                pattern = PathPattern(text)
                # A pattern is tried only on paths that hold one of its names, or else its longest fixed piece.
                if name := next((s for s in reversed(pattern.segments) if not _WILD.search(s)), None):
                    self._by_name.setdefault(name, []).append((number, pattern))
                else:
                    self._wild.append((number, max(_WILD.split("/".join(pattern.segments)), key=len), pattern))

    def deciding_line(self, path: str, *, is_folder: bool = False) -> int | None:
        """The number of the last line that covers a path. If that line starts with `!`, the path is not ignored."""
        named = [entry for name in path.split("/") for entry in self._by_name.get(name, ())]
        wild = [(number, pattern) for number, piece, pattern in self._wild if piece in path]
        return max((n for n, pattern in named + wild if pattern.covers(path, is_folder=is_folder)), default=None)


class PrefixIndex(Generic[_T]):
    """Finds the entries whose fixed leading words fit a command, without trying every entry."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, ...], list[_T]] = {}

    def add(self, words: Sequence[str], entry: _T) -> None:
        self._entries.setdefault(tuple(words[:_INDEXED_WORDS]), []).append(entry)

    def candidates(self, words: Sequence[str]) -> Iterable[_T]:
        if self._entries:
            for length in range(min(len(words), _INDEXED_WORDS), -1, -1):
                yield from self._entries.get(tuple(words[:length]), ())
