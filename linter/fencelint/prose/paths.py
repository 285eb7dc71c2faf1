"""Where in a project the path lies that a rule names."""

import posixpath
import re
from collections import deque

from fencelint.model.place import Place
from fencelint.prose.mentions import names_secret
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.tree import Kind, Unreadable

# Past these, a path is taken as it is written.
_MOST_FOLDERS = 2_000
_MOST_NAMESAKES = 200


class Located(Record):
    pattern: str
    """In gitignore's syntax, from the project folder."""
    doubt: str = ""


def locate(path: str, project: Place, folder: str) -> Located | None:
    """`folder` is where the instruction file's own paths start."""
    written = _from_project(path, project, folder)
    if written is None:
        return None
    if written.startswith("~/") or names_secret(written):
        return Located(_as_pattern(written, project))
    fixed = written.rpartition("*")[0].partition("*")[0].rpartition("/")[0] if "*" in written else written.rstrip("/")
    is_there = project.files.kind(project.in_project(fixed)) is not None
    others = _namesakes(fixed, project) if fixed and not (is_there and "/" in fixed) else []
    if is_there or not others:
        # To some agents, a single name stands for every file or folder of that name.
        return Located(("/" if others else "") + _as_pattern(written, project))
    if len(others) == 1:
        return Located(_as_pattern(others[0] + written[len(fixed) :], project))
    doubt = f"`{fixed}` may be `{others[0]}` or `{others[1]}`" if "/" in fixed else ""
    return Located(_as_pattern(written, project), doubt)


def _from_project(path: str, project: Place, folder: str) -> str | None:
    files = project.files
    path = re.sub(r"<[^<>]*>|\{[^{}]*\}", "*", path).removeprefix("./").removeprefix("@/")
    if path.startswith("../") and folder != project.folder:
        slash = "/" if path.endswith("/") else ""
        path, folder = posixpath.relpath(f"/{folder}/{path}", f"/{project.folder}") + slash, project.folder
    if ".." in path.split("/") or not path.strip("/*.~"):
        return None
    if path.startswith("~/"):
        return path
    path = path.lstrip("/")
    nested = posixpath.join(folder, path)
    is_elsewhere = files.kind(project.in_project(path.partition("/")[0])) and not files.kind(nested.partition("*")[0])
    is_nested = folder != project.folder and ("/" in path or files.kind(nested)) and not is_elsewhere
    return nested[len(project.folder) :].lstrip("/") if is_nested else path


def _as_pattern(path: str, project: Place) -> str:
    last = path.rpartition("/")[2]
    known = project.files.kind(project.in_project(path))
    is_folder = not last or known is Kind.FOLDER or (known is None and not re.search(r"[.*]|file$", last))
    return f"{path.rstrip('/')}/**" if is_folder else path


def _namesakes(path: str, project: Place) -> list[str]:
    """The deeper paths of the project that end as this one does."""
    files, prefix = project.files, project.in_project("")
    if _folders_by_name not in files.memo:
        files.memo[_folders_by_name] = _folders_by_name(files)
    name = path.rpartition("/")[2]
    found = (posixpath.join(folder, name) for folder in files.memo[_folders_by_name].get(name, ())[:_MOST_NAMESAKES])
    inside = (each.removeprefix(prefix) for each in found if each.startswith(prefix))
    # In an entry, these characters would be wildcards.
    return sorted(each for each in inside if each.endswith(f"/{path}") and not re.search(r"[][*?!()\\]", each))


def _folders_by_name(files: Files) -> dict[str, list[str]]:
    """For each name, the folders that hold it. The shallowest are searched first."""
    found: dict[str, list[str]] = {}
    pending = deque([""])
    for _ in range(_MOST_FOLDERS):
        if not pending:
            break
        folder = pending.popleft()
        try:
            listing = files.tree.listing(folder)
        except Unreadable:
            continue
        for name, kind in sorted(listing.items()):
            found.setdefault(name, []).append(folder)
            if kind is Kind.FOLDER and name[0] != "." and name not in ("node_modules", "site-packages"):
                pending.append(posixpath.join(folder, name))
    return found
