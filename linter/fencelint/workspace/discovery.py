"""Finding the folders that hold agent files, and the files that may start an agent."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from fencelint.model.agents import all_agents, unmodelled
from fencelint.patterns.ignore import ignored_by
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.tree import Kind
from fencelint.workspace.foreign import foreign_markers
from fencelint.workspace.instructions import find_instructions
from fencelint.workspace.project import Project, has_settings
from fencelint.workspace.server_lists import server_list_markers

_AGENTS = all_agents().values()
AGENT_FOLDERS = (*(name for agent in _AGENTS for name in agent.folders), *unmodelled("folders"))
MARKERS = server_list_markers().union(
    *(agent.marker_names for agent in _AGENTS),
    foreign_markers(),
    (agent.unread_ignore_file for agent in _AGENTS),
)
_MARKER_SUFFIXES = tuple(name[1:] for name in MARKERS if name.startswith("*"))
SCRIPT_SUFFIXES = (".sh", ".bash", ".ps1")
SUFFIXES = (*SCRIPT_SUFFIXES, ".yml", ".yaml", ".mk", "akefile", "ustfile", "package.json", "devcontainer.json")
"""How the names of files that may start an agent end."""
SCRIPT_FOLDERS = ("bin", "scripts", "script")
"""Where a file without a suffix may be a shell script."""
_LAUNCHER_FOLDERS = (".github", ".devcontainer", "workflows")
_NEVER_ENTERED = frozenset((".git", "node_modules", "__pycache__", "site-packages", *AGENT_FOLDERS))


class Discovery(Record):
    folders: list[str]
    launcher_paths: list[str]


def discover(files: Files, targets: Iterable[str], is_excluded: Callable[[str], bool]) -> Discovery:
    """Search below each target folder. The folders above one are looked at too, as their files apply to it."""
    folders, launcher_paths, pending = {""}, set(), []
    for target in targets:
        names = target.split("/")
        above = ("/".join(names[:depth]) for depth in range(len(names)))
        folders.update(
            f for f in above if not MARKERS.isdisjoint(files.names_in(f)) and _NEVER_ENTERED.isdisjoint(f.split("/"))
        )
        if files.kind(target) is Kind.FOLDER and _NEVER_ENTERED.isdisjoint(names[-2:]):
            pending.append(target)
        elif target.endswith(SUFFIXES) and files.kind(target) is Kind.FILE:
            launcher_paths.add(target)
    while pending:
        folder = pending.pop()
        listing, prefix = files.names_in(folder), f"{folder}/" if folder else ""
        if not MARKERS.isdisjoint(listing):
            folders.add(folder)
        holds_scripts = folder.rpartition("/")[2] in SCRIPT_FOLDERS
        for name, kind in listing.items():
            path = prefix + name
            if name in AGENT_FOLDERS or (kind is Kind.LINK and name in _LAUNCHER_FOLDERS):
                launcher_paths.update(
                    each for each in files.walk(path, skipping="worktrees") if _is_launcher_in(name, each)
                )
            elif kind is Kind.FOLDER:
                if name not in _NEVER_ENTERED and not _is_only_local(files, path) and not is_excluded(path):
                    pending.append(path)
            elif name.endswith(SUFFIXES) or (holds_scripts and "." not in name):
                launcher_paths.add(path)
            elif name.endswith(_MARKER_SUFFIXES):
                folders.add(folder)
    return Discovery(sorted(folders), sorted(launcher_paths))


def _is_launcher_in(folder_name: str, path: str) -> bool:
    """An agent's own folder holds the scripts of its skills and hooks."""
    if folder_name in AGENT_FOLDERS:
        return path.endswith(SCRIPT_SUFFIXES)
    return path.endswith(SUFFIXES)


def _is_only_local(files: Files, folder: str) -> bool:
    if folder.rpartition("/")[2] in _LAUNCHER_FOLDERS:
        return False
    return ignored_by(files, folder, is_folder=True) is not None and not files.tree.holds_tracked(folder)


_P = TypeVar("_P", bound=Project)


def arrange(
    files: Files, found: Discovery, new_project: Callable[[str, _P | None], _P], also: Iterable[str] = ()
) -> dict[str, _P]:
    """The projects by folder, each with the files nearest to it. A folder in `also` is one even without settings."""
    projects, kept = {"": new_project("", None)}, set(also)
    if files.home or files.system:
        projects[""].folders.append("~")
    for folder in sorted({*found.folders, *kept})[1:]:
        parent = nearest(projects, folder)
        if folder in kept or any(has_settings(files, folder, agent) for agent in _AGENTS):
            projects[folder] = new_project(folder, parent)
        else:
            parent.folders.append(folder)
    for path in found.launcher_paths:
        nearest(projects, path).launcher_paths.append(path)
    folders = [folder for project in projects.values() for folder in project.folders]
    for file in find_instructions(files, folders, {agent for each in projects.values() for agent in each.agents}):
        nearest(projects, file.folder).instructions.append(file)
    return projects


def nearest(projects: dict[str, _P], path: str) -> _P:
    while path not in projects:
        path = path.rpartition("/")[0]
    return projects[path]
