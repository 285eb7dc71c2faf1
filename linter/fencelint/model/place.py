"""The folder that an agent is started in, from which relative paths are read."""

import posixpath
import re

from fencelint.patterns.wildcards import inside
from fencelint.source.files import Files


class Place:
    def __init__(self, files: Files, folder: str) -> None:
        self.files = files
        self.folder = folder
        self.location = files.absolute(folder)

    def absolute(self, path: str, base: str | None = None) -> str:
        if path == "~" or path.startswith("~/"):
            return self.files.absolute(path)
        return posixpath.normpath(posixpath.join(base or self.location, path))

    def shown(self, absolute: str) -> str:
        """The reverse of `absolute`."""
        if absolute != self.location and inside(absolute, self.location):
            return absolute[len(self.location) :].lstrip("/")
        shown = self.files.shown(absolute)
        return shown if shown.startswith("~/") else absolute

    def in_project(self, path: str) -> str:
        """A path from the project folder, as a path from the repository root."""
        return posixpath.join(self.folder, path)


def is_template(folder: str) -> bool:
    """Whether a folder's files are written for other projects, which add files of their own."""
    return re.search(r"(?:^|[/_-])(?:templates?|tpl|fixtures|testdata)(?:/|$)", folder) is not None
