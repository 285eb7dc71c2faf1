"""Where a repository's files lie, for context only."""

import posixpath
from collections import deque

from fencelint.source.files import Files
from fencelint.source.tree import Kind, Unreadable

# Of a larger repository nothing is known: a path is taken as it is written, and no manifest rules anything out.
_MOST_FOLDERS = 2_000


def paths_by_name(files: Files) -> dict[str, list[str]]:
    """Unlike `Files.walk`, this lists folders too, follows no link, and leaves no gap where it cannot read."""
    found: dict[str, list[str]] = {}
    pending = deque([""])
    for _ in range(_MOST_FOLDERS):
        if not pending:
            return found
        folder = pending.popleft()
        try:
            listing = files.tree.listing(folder)
        except Unreadable:
            continue
        for name, kind in sorted(listing.items()):
            if kind in (Kind.FILE, Kind.FOLDER):
                found.setdefault(name, []).append(posixpath.join(folder, name))
            if kind is Kind.FOLDER and name not in (".git", ".venv", "node_modules", "site-packages"):
                pending.append(posixpath.join(folder, name))
    return {}
