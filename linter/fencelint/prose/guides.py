"""The documents that instructions send the agent to. They set no rule, but may say how far one reaches."""

import posixpath
from collections.abc import Iterator
from itertools import islice

from fencelint.source.deferred import deferred
from fencelint.source.files import Files
from fencelint.source.text import Source
from fencelint.workspace.project import Project, analysis

_MOST_NAMES = 60
_NAME = deferred(r"(?a)(?<![\w./:~-])[\w./-]{1,200}\.md\b")
_USUAL = ("CONTRIBUTING.md", ".github/CONTRIBUTING.md", "README.md")


@analysis
def guides_of(project: Project) -> list[Source]:
    """The README, the guide for contributors, and the first documents that are named."""
    files = project.files.kept(_unlinted)
    usual = (posixpath.join(project.folder, name) for name in _USUAL)
    named = (path for paths in islice(_named(project), _MOST_NAMES) for path in paths)
    found = {each.path: each for path in (*usual, *named) if (each := files.source(path, optional=True))}
    known = {file.source.path for file in project.instructions}
    return [source for path, source in found.items() if path not in known]


def _unlinted(files: Files) -> Files:
    """The same repository, for reading a file in which a suppression must not count as stale."""
    return files.over(files.tree)


def _named(project: Project) -> Iterator[list[str]]:
    """Each name as seen from its file, and from the project folder. Only the repository's own documents count."""
    for source in (file.source for file in project.instructions):
        folders = (posixpath.dirname(source.path), project.folder)
        for name in dict.fromkeys(_NAME.findall(source.text)):
            paths = (posixpath.normpath(posixpath.join(folder, name.lstrip("/"))) for folder in folders)
            yield [path for path in paths if not path.startswith(("/", "~"))]
