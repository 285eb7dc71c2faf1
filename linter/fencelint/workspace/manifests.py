"""The project's own manifests, read for context only."""

import posixpath
import re

from fencelint.model.place import Place
from fencelint.source.errors import ParseError
from fencelint.source.files import Files
from fencelint.syntax.jsonc import parse_json
from fencelint.syntax.nodes import MISSING, Node


def package_json(files: Files, folder: str) -> Node:
    source = files.source(posixpath.join(folder, "package.json"), optional=True)
    try:
        return files.once(parse_json, source).root if source else MISSING
    except ParseError:
        return MISSING


def is_private(project: Place, program: str) -> bool:
    """Whether the manifest tells a package manager to refuse to publish."""
    if program in ("dart", "flutter"):
        folders = ("", *project.files.names_in(project.folder))
        paths = (project.in_project(posixpath.join(folder, "pubspec.yaml")) for folder in folders)
        sources = filter(None, (project.files.source(path, optional=True) for path in paths))
        are_private = [re.search(r"""(?m)^publish_to: *["']?none""", each.text) for each in sources]
        return bool(are_private) and all(are_private)
    if program not in ("npm", "yarn", "bun"):
        return False
    manifest = package_json(project.files, project.folder)
    has_others = manifest.get("workspaces") or project.files.kind(project.in_project("pnpm-workspace.yaml"))
    return manifest.get("private").value is True and not has_others
