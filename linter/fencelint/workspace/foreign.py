"""The files of agents that have no model. They are named in the output, so that silence is not taken for safety."""

import posixpath
from collections.abc import Iterator
from typing import Any

from fencelint.source.data import table
from fencelint.source.files import Files
from fencelint.source.records import Record


class ForeignFile(Record):
    agent: str
    path: str
    is_instructions: bool


def _agents() -> dict[str, dict[str, Any]]:
    agents: dict[str, dict[str, Any]] = table("agents/unmodelled.toml")["agents"]
    return agents


def foreign_markers() -> set[str]:
    return {path.partition("/")[0] for kinds in _agents().values() for paths in kinds.values() for path in paths}


def foreign_files(files: Files, folder: str) -> Iterator[ForeignFile]:
    names = files.names_in(folder)
    for agent, kinds in _agents().items():
        for kind, patterns in kinds.items():
            for pattern in (each for each in patterns if each.partition("/")[0] in names):
                paths = files.matching(posixpath.join(folder, pattern))
                yield from (
                    ForeignFile(agent, path, kind == "instructions") for path in paths if not files.is_folder(path)
                )
