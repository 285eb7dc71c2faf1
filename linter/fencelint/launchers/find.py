"""Which files may start an agent, and reading those that do."""

import posixpath

from fencelint.model.agents import all_agents
from fencelint.model.launches import Boundary, Start
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.text import Source
from fencelint.source.tree import Kind, Unreadable
from fencelint.workspace.discovery import SUFFIXES
from fencelint.workspace.project import Project, analysis

_AGENTS = all_agents().values()
_PROGRAMS = tuple(name.encode() for agent in _AGENTS for name in agent.programs)
_INSTALLERS = tuple(text.encode() for agent in _AGENTS for text in agent.installers)
_ACTIONS = tuple(name.encode() for agent in _AGENTS for name in agent.actions)
_AS_COMMANDS = tuple(name + after for name in _PROGRAMS for after in (b" ", b'"', b"\t", b"@"))
_AS_VALUES = tuple(before + name for name in _PROGRAMS for before in (b"=", b"= ", b":-"))


_SHELL_PROFILES = (
    *("~/.bashrc", "~/.bash_aliases", "~/.bash_profile", "~/.profile", "~/.zshrc", "~/.zprofile", "~/.aliases"),
    *("~/.config/fish/config.fish", "~/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"),
)


class Launchers(Record):
    starts: list[Start]
    boundaries: list[Boundary]

    @property
    def sources(self) -> list[Source]:
        return [start.span.source for start in self.starts] + [boundary.span.source for boundary in self.boundaries]


def _kind(path: str) -> tuple[str, tuple[bytes, ...]]:
    """How to read a file, and words of which it must hold one to be worth parsing."""
    folder, _, name = path.rpartition("/")
    if name.endswith("devcontainer.json"):
        return "dev container", (*_PROGRAMS, *_INSTALLERS, b"ocker")
    if not name.endswith((".yml", ".yaml")):
        return "script", (*_AS_COMMANDS, *_AS_VALUES, *_INSTALLERS)
    if folder.endswith(".github/workflows"):
        return "workflow", (*_AS_COMMANDS, *_ACTIONS, *_INSTALLERS)
    if name.endswith(("gitlab-ci.yml", "gitlab-ci.yaml")) or ".gitlab" in folder:
        return "gitlab", _PROGRAMS
    if name.startswith(("compose", "docker-compose")):
        return "compose", (*_PROGRAMS, b"privileged", b".sock", b"host", b"/.ssh", b"/.aws")
    return "kubernetes", (b"agents.x-k8s.io",)


@analysis
def launchers_of(project: Project) -> Launchers:
    files, found = project.files, Launchers([], [])
    for path in project.launcher_paths:
        kind, words = _kind(path)
        if _may_start_agent(files, path, kind, words) and (source := files.source(path)):
            with files.checking():
                _read(files, source, kind, found)
    for path in _SHELL_PROFILES if "~" in project.folders else ():
        if (source := files.source(path, optional=True)) and any(name.decode() in source.text for name in _PROGRAMS):
            with files.checking():
                _read(files, source, "script", found)
    return found


def _may_start_agent(files: Files, path: str, kind: str, words: tuple[bytes, ...]) -> bool:
    try:
        return files.tree.mentions(path, words)
    except Unreadable:
        # Any YAML file or program could be named here. Lock files and binaries are often past the size limit.
        return kind != "kubernetes" and path.endswith(SUFFIXES) and files.kind(path) is Kind.FILE


def _read(files: Files, source: Source, kind: str, found: Launchers) -> None:
    from fencelint.launchers import containers, kubernetes, scripts, workflows
    from fencelint.syntax.yaml import parse_yaml

    if kind == "script":
        for start in scripts.starts_in_script(files, source):
            start.image = containers.image_holding(files, source.path)
            found.starts.append(start)
    elif kind == "dev container":
        found.boundaries.extend(containers.dev_container(files, source))
    elif kind == "compose":
        found.boundaries.extend(containers.compose_services(files, source))
    elif kind == "kubernetes":
        # A Helm template is not YAML until it is rendered.
        if "{{" not in source.text:
            found.boundaries.extend(kubernetes.agent_sandboxes(parse_yaml(source.span())))
    else:
        root = source.path.partition(".github/")[0] if kind == "workflow" else posixpath.dirname(source.path)
        read_starts = workflows.starts_in_workflow if kind == "workflow" else workflows.starts_in_gitlab
        for document in parse_yaml(source.span()):
            found.starts.extend(read_starts(document, scripts.json_reader(files, root)))
