"""The documents that instructions send the agent to. They set no rule, but may say how far one reaches."""

import posixpath
from collections.abc import Iterator
from itertools import islice

from fencelint.source.deferred import deferred
from fencelint.source.text import Source
from fencelint.workspace.project import Project, analysis

_MOST_NAMES = 60
_NAME = deferred(r"(?<![\w./:~-])[\w./-]{1,200}\.md\b")
_USUAL = ("CONTRIBUTING.md", ".github/CONTRIBUTING.md", "README.md")


@analysis
def guides_of(project: Project) -> list[Source]:
    """The README, the guide for contributors, and the first documents that are named."""
    # They are not linted, so a suppression in one must not count as stale.
    files = project.files.over(project.files.tree)
    usual = (posixpath.join(project.folder, name) for name in _USUAL)
    paths = dict.fromkeys((*usual, *islice(_named(project), 2 * _MOST_NAMES)))
    found = {source.path: source for path in paths if (source := files.source(path, optional=True))}
    known = {file.source.path for file in project.instructions}
    return [source for path, source in found.items() if path not in known]


def _named(project: Project) -> Iterator[str]:
    """Each name as seen from its file, and from the project folder."""
    for source in (file.source for file in project.instructions):
        for name in dict.fromkeys(_NAME.findall(source.text)):
            for folder in (posixpath.dirname(source.path), project.folder):
                path = posixpath.normpath(posixpath.join(folder, name.lstrip("/")))
                if not path.startswith(("../", "/", "~")):
                    yield path
