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
        pubspec = project.files.source(project.in_project("pubspec.yaml"), optional=True)
        return bool(pubspec and re.search(r"""(?m)^publish_to: *["']?none""", pubspec.text))
    manifest = package_json(project.files, project.folder) if program in ("npm", "yarn", "bun") else MISSING
    return manifest.get("private").value is True and not manifest.get("workspaces")
