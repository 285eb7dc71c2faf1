"""Files by the path that reports show, read once, with a record of those that could not be checked."""

import posixpath
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from fencelint.source.errors import ParseError, Unchecked
from fencelint.source.records import Record
from fencelint.source.text import Source, Span
from fencelint.source.tree import Kind, Tree, Unreadable

_T = TypeVar("_T")
PLATFORMS: tuple[str, ...] = ("linux", "macos")


class Gap(Record):
    """Something that fencelint did not check."""

    span: Span
    cause: str


class Files:
    """The repository (`a/b`) and, where they are given, the user's home (`~/a`) and the system (`/a`)."""

    def __init__(
        self,
        tree: Tree,
        home_location: str,
        home: Tree | None = None,
        system: Tree | None = None,
        platform: str | None = None,
    ) -> None:
        self.platforms = (platform,) if platform else PLATFORMS
        """Those that the agents may run on."""
        self.moved: dict[str, Tree] = {}
        """The folders of the home, such as `~/.name`, that a variable puts elsewhere."""
        self.tree = tree
        self.home_location = home_location
        self.home = home
        self.system = system
        self.gaps: dict[tuple[str, int], Gap] = {}
        self.sources: dict[str, Source | None] = {}
        self.memo: dict[object, Any] = {}
        """For results that depend on several files of this state of the repository."""
        self._parsed: dict[tuple[object, Source], object] = {}
        # A file that two states of a repository have in common is one source, and so is parsed once.
        self._by_content: dict[tuple[str, bytes], Source] = {}

    def over(self, tree: Tree) -> "Files":
        """The same user and system files with another state of the repository."""
        other = Files(tree, self.home_location, self.home, self.system)
        other.platforms, other.moved = self.platforms, self.moved
        other._parsed, other._by_content = self._parsed, self._by_content
        return other

    def forget_others(self) -> None:
        """Keep only what was parsed for this state, so that a long line of states takes no more memory than one."""
        used = set(self.sources.values())
        self._parsed = {key: value for key, value in self._parsed.items() if key[1] in used}
        self._by_content = {key: source for key, source in self._by_content.items() if source in used}

    def _locate(self, path: str) -> tuple[Tree | None, str]:
        if path.startswith("~/"):
            folder = "/".join(path.split("/")[:2])
            return (
                (self.moved[folder], f"{folder}/" if "/" in path[2:] else folder)
                if folder in self.moved
                else (self.home, "~/")
            )
        return (self.system, "/") if path.startswith("/") else (self.tree, "")

    def absolute(self, path: str) -> str:
        if self.moved and (tree := self.moved.get(folder := "/".join(path.split("/")[:2]))):
            return posixpath.normpath(tree.location + path[len(folder) :])
        if path == "~" or path.startswith("~/"):
            return posixpath.normpath(self.home_location + path[1:])
        return posixpath.normpath(posixpath.join(self.tree.location, path))

    def shown(self, absolute: str) -> str:
        """The reverse of `absolute`."""
        moved = ((tree.location, f"{folder}/") for folder, tree in self.moved.items())
        for base, prefix in (*moved, (self.tree.location, ""), (self.home_location, "~/")):
            if (absolute + "/").startswith(base.rstrip("/") + "/"):
                return prefix + absolute[len(base) :].lstrip("/")
        return absolute

    def kind(self, path: str) -> Kind | None:
        tree, prefix = self._locate(path)
        return tree.kind(path.removeprefix(prefix)) if tree else None

    def is_folder(self, path: str) -> bool:
        return self.kind(path) is Kind.FOLDER

    def names_in(self, folder: str) -> Mapping[str, Kind]:
        """The entries of a repository folder."""
        try:
            return self.tree.listing(folder)
        except Unreadable as error:
            self.note_gap(Source(folder or ".", "").span(), str(error))
            return {}

    def walk(self, folder: str, suffix: str = "", *, deep: bool = True, skipping: str = "") -> list[str]:
        tree, prefix = self._locate(folder)
        try:
            paths = tree.walk(folder.removeprefix(prefix), deep=deep, skipping=skipping) if tree else ()
            return [prefix + path for path in paths if path.endswith(suffix)]
        except Unreadable as error:
            self.note_gap(Source(folder, "").span(), str(error))
            return []

    def matching(self, pattern: str) -> list[str]:
        """The paths that exist and fit `PATH`, `FOLDER/*SUFFIX` or, at any depth, `FOLDER/**SUFFIX`."""
        folder, star, suffix = f"/{pattern}".partition("/*")
        if not star:
            return [pattern] if self.kind(pattern) else []
        return self.walk(folder[1:], suffix.lstrip("*"), deep=suffix.startswith("*"))

    def source(self, path: str, *, optional: bool = False) -> Source | None:
        """A file's text, under the path that links lead to. An `optional` file that is unreadable leaves no gap."""
        if path in self.sources:
            return self.sources[path]
        try:
            self.sources[path] = self._load(path)
        except Unreadable as error:
            if not optional:
                self.note_gap(Source(path, "").span(), str(error))
            return None
        return self.sources[path]

    def is_executable(self, path: str) -> bool:
        """For a repository path. True also where that cannot be told."""
        found = self.tree.resolve(path) if self.kind(path) is Kind.FILE else None
        return found is None or self.tree.is_executable(found[0])

    def _load(self, path: str) -> Source | None:
        if self.home and path.startswith(".") and self.tree.location == self.home_location:
            return self.source(f"~/{path}")  # Scanned from the home folder, these are the user's own files.
        tree, prefix = self._locate(path)
        found = tree.resolve(path.removeprefix(prefix)) if tree else None
        if tree is None or found is None:
            return None
        if (real := prefix + found[0]) in self.sources:
            return self.sources[real]
        data = tree.read(found[0])
        if data is None:
            return None
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise Unreadable(f"it is not UTF-8 text (byte {error.object[error.start]:#04x} on line {line})") from error
        if "\0" in text:
            raise Unreadable("it is not UTF-8 text (it holds NUL bytes, as UTF-16 does)")
        source = Source(real, text, bom=data.startswith(b"\xef\xbb\xbf"))
        self.sources[real] = self._by_content.setdefault((real, data), source)
        return self.sources[real]

    def once(self, read: Callable[[Source], _T], source: Source) -> _T:
        """`read(source)`, kept for the other projects and rules that need the same file."""
        if (read, source) not in self._parsed:
            self._parsed[read, source] = read(source)
        return self._parsed[read, source]  # type: ignore[return-value]

    def kept(self, compute: Callable[..., _T], *arguments: Hashable) -> _T:
        """`compute(files, *arguments)`, kept for this state of the repository."""
        key = compute, *arguments
        if key not in self.memo:
            self.memo[key] = compute(self, *arguments)
        result: _T = self.memo[key]
        return result

    def note_gap(self, span: Span, cause: str) -> None:
        self.gaps.setdefault((span.path, span.start), Gap(span, cause))

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Turn a parse error into a gap, so that the rest of the scan goes on."""
        try:
            yield
        except ParseError as error:
            self.note_gap(error.span, str(error) if isinstance(error, Unchecked) else f"it does not parse: {error}")
