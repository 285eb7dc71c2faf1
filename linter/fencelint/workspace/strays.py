"""Files that look like configuration, at paths that no agent reads."""

import posixpath
import re
from collections.abc import Iterator
from itertools import product

from fencelint.model.agents import Agent, all_agents
from fencelint.model.policy import Flaw
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.text import Source, Span
from fencelint.workspace.project import Project


class IgnoreList(Record):
    agent: str
    path: str
    patterns: list[Span]


def misplaced_files(project: Project) -> Iterator[Flaw]:
    agents = all_agents().values()
    for folder in project.folders:
        if any(is_plugin(project.files, folder, agent) for agent in agents):
            continue
        for agent, stray in ((each, stray) for each in agents for stray in each.misplaced):
            path = posixpath.join(folder, stray["path"])
            if (source := project.files.source(path, optional=True)) and not _is_duplicated(project, agent, source):
                is_guard = "guard" in stray and stray["guard"] in source.text
                message = f"{agent.title} never reads `{stray['path']}`"
                yield Flaw("ignored", source.line_span(1), message, stray["remedy"], is_guard)


def _is_duplicated(project: Project, agent: Agent, source: Source) -> bool:
    """Whether it is a plugin's file after all, or only a copy of hooks that the settings do have."""
    scripts = set(re.findall(r"[\w-]+\.(?:sh|py|[cm]?js)\b", source.text))
    running = " ".join(hook.command.text for hook in project.policy(agent.id).hooks)
    in_plugin = is_plugin(project.files, source.path.partition("/hooks/")[0], agent)
    return in_plugin or (bool(scripts) and all(name in running for name in scripts))


def is_plugin(files: Files, folder: str, agent: Agent) -> bool:
    return bool(agent.plugin_folder and files.kind(posixpath.join(folder, agent.plugin_folder)))


def unread_ignore_files(project: Project) -> Iterator[IgnoreList]:
    for folder, agent in product(project.folders, all_agents().values()):
        path = posixpath.join(folder, agent.unread_ignore_file)
        if agent.unread_ignore_file and (source := project.files.source(path)):
            yield IgnoreList(agent.id, path, [line for line in source.lines if line.text.strip()[:1] not in "#!"])
