"""The project's own manifests, read for context only."""

import posixpath
import re

from fencelint.model.place import Place
from fencelint.source.errors import ParseError
from fencelint.source.files import Files
from fencelint.syntax.jsonc import parse_json
from fencelint.syntax.nodes import MISSING, Node
from fencelint.workspace.layout import paths_by_name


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


def has_only_private_crates(files: Files) -> bool:
    """The public registry takes no crate without a description, and `publish` names any other."""
    tables = (text.partition("[package]")[2].partition("\n[")[0] for text in _texts_of(files, "Cargo.toml"))
    packages = list(filter(None, tables))
    others = (text for text in packages if not re.search(r"(?m)^publish *= *false", text))
    return bool(packages) and not any(re.search(r"description|publish", text) for text in others)


def lacks_entity_framework(files: Files) -> bool:
    """Whether there are .NET projects, and none that `dotnet ef` could work on."""
    manifests = _texts_of(files, ".csproj", ".fsproj", ".vbproj", ".props", ".targets")
    return bool(manifests) and not any("entityframework" in text.lower() for text in manifests)


def _texts_of(files: Files, *endings: str) -> list[str]:
    """Nothing, if one of them cannot be read: that one may say otherwise."""
    paths = [path for name, paths in files.kept(paths_by_name).items() if name.endswith(endings) for path in paths]
    texts = [source.text for path in paths if (source := files.source(path, optional=True))]
    return texts if len(texts) == len(paths) else []
