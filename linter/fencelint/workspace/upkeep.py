"""Files that are kept up somewhere else, so that a change to them would not last, not be shared or not be let in."""

import posixpath
from collections.abc import Iterable, Iterator
from itertools import chain

from fencelint.model.edits import Edit, entries_in, path_of
from fencelint.patterns.ignore import ignored_by
from fencelint.source.deferred import deferred
from fencelint.source.files import Files
from fencelint.source.submodules import is_in_a_submodule

_GENERATED = deferred(
    r"(?i)\bdo not (?:edit|modify)\b|(?:auto-?|@|\bis )generated\b|\b(?:generated|managed|synced) (?:by|from)\b"
)
_OPENING_LINES = 4
_OPENING_CHARACTERS = 600
_OF_OTHERS = deferred(r"(?:^|/)(?:vendor|third[_-]party|node_modules|fixtures|testdata)/")
_SYNCS = deferred(r"(?<![a-z])sync")
_COPIES = deferred(r"(?i)(?<![a-z])(?:sync|update|install|setup|bootstrap).*\.(?:sh|ps1|py|[cm]?[jt]s)$")
_LISTS_FILES = deferred(r"(?i)manifest.*\.json$|(?:^agents|kit|sync)\.lock$")
_SAMPLE = deferred(r"[._-](?:example|sample|template|dist|tmpl)\b")
_SOURCE_BESIDE = deferred(r"\.(?:(?:base|src|source)\.\w+|\w+\.(?:in|j2|jinja|tmpl))|\.(?:jsonnet|nix|cue|pkl)")
_TAKES_A_DIFF = deferred(r"\b(?:git|gh pr) diff\b")
_SEARCHED = deferred(r"""\bgrep(?: -[\w-]{0,20}){0,5} ('[^'\n]{1,500}|"[^"\n]{1,500})""")
# A pattern may go on with a choice, as in `--no-(verify|sign)`.
_OPTION = deferred(r"--[a-z]+(?:-[a-z]+)*-?|-rf\b")
_WORKFLOWS = ".github/workflows"
_MOST_KEEPERS = 5
# The files from which a generator writes the settings of several agents, and the key that says so.
_SOURCES = {".rulesync/permissions.json": "permission", ".ai-rulez/config.toml": "[permissions]"}


def doubt_of_editing(files: Files, edits: Iterable[Edit]) -> str:
    # Most fixes of a project go into the same file.
    doubts = (files.kept(_doubt, path_of(edit)) or _doubt_of_wording(files, edit) for edit in edits)
    return next(filter(None, doubts), "")


def _doubt_of_wording(files: Files, edit: Edit) -> str:
    """A check that keeps a dangerous command out of pull requests cannot tell it from an entry against it."""
    options = (option for text in entries_in(edit) for option in _OPTION.findall(text))
    for option in options:
        searches = files.kept(_searches_of_changes)
        if path := searches.get(option) or searches.get(option.rpartition("-")[0] + "-"):
            return f"{path} searches changes for `{option}`, and may fail on the entry"
    return ""


def _searches_of_changes(files: Files) -> dict[str, str]:
    """By option, a workflow that takes a diff and has `grep` look for it."""
    sources = (files.source(path, optional=True) for path in files.walk(_WORKFLOWS, deep=False))
    diffing = (each for each in sources if each and _TAKES_A_DIFF.search(each.text))
    searches = ((each.path, pattern) for each in diffing for pattern in _SEARCHED.findall(each.text))
    return {option: path for path, pattern in searches for option in _OPTION.findall(pattern)}


def _doubt(files: Files, path: str) -> str:
    source = files.source(path, optional=True)
    real = source.path if source else path
    if _OF_OTHERS.search(real) or is_in_a_submodule(files, real):
        return f"{real} is another project's file, or test data"
    if origin := next(chain(_origins(files), _sources_beside(files, path)), None):
        return f"{path} may be generated from {origin}"
    if source is None:
        return "" if files.kind(path) else _doubt_of_creating(files, path)
    if any(map(_GENERATED.search, source.text[:_OPENING_CHARACTERS].splitlines()[:_OPENING_LINES])):
        return f"{path} says that it is generated"
    return next((f"{keeper} may overwrite {path}" for keeper in _keepers(files, path)), "")


def _doubt_of_creating(files: Files, path: str) -> str:
    if ignored_by(files, path):
        return f"it would create {path}, which git ignores"
    folder, name = posixpath.split(path)
    stem = posixpath.splitext(name)[0]
    samples = (each for each in sorted(files.names_in(folder)) if each.startswith(stem) and _SAMPLE.search(each))
    return next((f"the project hands out {posixpath.join(folder, each)} for people to copy" for each in samples), "")


def _origins(files: Files) -> Iterator[str]:
    for path, key in _SOURCES.items():
        if (source := files.source(path, optional=True)) and key in source.text:
            yield path


def _sources_beside(files: Files, path: str) -> Iterator[str]:
    """Such as `settings.base.json` or `settings.json.j2` for `settings.json`."""
    folder, name = posixpath.split(path)
    stem = posixpath.splitext(name)[0]
    for each in sorted(files.names_in(folder)):
        if each.startswith(stem) and _SOURCE_BESIDE.fullmatch(each[len(stem) :]):
            yield posixpath.join(folder, each)


def _keepers(files: Files, path: str) -> Iterator[str]:
    """The workflows that sync its folder, and the installers and their lists that name it."""
    folder = posixpath.dirname(path)
    searches = (
        (_WORKFLOWS, _SYNCS, f"{folder}/" if folder else path),
        *((each, _COPIES, path) for each in ("", "scripts", "bin", folder, posixpath.join(folder, "scripts"))),
        ("", _LISTS_FILES, path),
        (folder, _LISTS_FILES, posixpath.basename(path)),
    )
    for place, kind, sign in searches:
        for name in sorted(filter(kind.search, files.names_in(place)))[:_MOST_KEEPERS]:
            keeper = files.source(posixpath.join(place, name), optional=True)
            if keeper and sign in keeper.text:
                yield keeper.path
