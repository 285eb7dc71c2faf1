"""Files that are kept up somewhere else, so that a change to them would not last or not be shared."""

import posixpath
import re
from collections.abc import Iterable

from fencelint.model.edits import Edit, RemoveItem, Replace
from fencelint.patterns.ignore import ignored_by
from fencelint.source.deferred import deferred
from fencelint.source.files import Files

_GENERATED = deferred(
    r"(?i)\bdo not (?:edit|modify)\b|(?:auto-?|@|\bis )generated\b|\b(?:generated|managed|synced) (?:by|from)\b"
)
_OPENING_LINES = 4
_OPENING_CHARACTERS = 600
_WORKFLOWS = ".github/workflows"
_MOST_WORKFLOWS = 5


def doubt_of_editing(files: Files, edits: Iterable[Edit]) -> str:
    paths = dict.fromkeys(edit.span.path if isinstance(edit, Replace | RemoveItem) else edit.path for edit in edits)
    return next(filter(None, (_doubt(files, path) for path in paths)), "")


def _doubt(files: Files, path: str) -> str:
    source = files.source(path, optional=True)
    if source is None:
        return f"it would create {path}, which git ignores" if not files.kind(path) and ignored_by(files, path) else ""
    if any(map(_GENERATED.search, source.text[:_OPENING_CHARACTERS].splitlines()[:_OPENING_LINES])):
        return f"{path} says that it is generated"
    place = f"{posixpath.dirname(path)}/" if "/" in path else path
    for name in sorted(each for each in files.names_in(_WORKFLOWS) if re.search(r"(?<![a-z])sync", each))[
        :_MOST_WORKFLOWS
    ]:
        workflow = files.source(posixpath.join(_WORKFLOWS, name), optional=True)
        if workflow and place in workflow.text:
            return f"{workflow.path} may overwrite {path}"
    return ""
