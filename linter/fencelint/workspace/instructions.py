"""Instruction files: which agent reads which, with their imports."""

import posixpath
import re
from collections.abc import Container, Iterable
from itertools import product

from fencelint.model.agents import agent_named, all_agents
from fencelint.model.loaders import InstructionFinder, finder_of
from fencelint.source import limits
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.text import Source
from fencelint.source.tree import Kind
from fencelint.syntax.markdown import CODE_SPAN, Block, parse_markdown

_IMPORT = re.compile(r"(?<![^\s(*])@([\w.~/-][^\s)*,;]{0,300})")


class Instructions(Record):
    source: Source
    folder: str
    """Where the paths in it start from."""
    readers: tuple[str, ...]
    """The agents that load it; its own agent comes first."""
    is_imported: bool = False
    """Whether it is loaded only because another file names it."""


def blocks_of(files: Files, source: Source) -> list[Block]:
    with files.checking():
        return files.once(parse_markdown, source)
    return []


def find_instructions(files: Files, folders: Iterable[str], configured: Container[str]) -> list[Instructions]:
    found: dict[Source, Instructions] = {}

    def add(path: str, folder: str, finder: InstructionFinder, hops: int = 0) -> None:
        source = files.source(path)
        known = found.get(source) if source else None
        if source and known and not hops:
            known = found[source] = known._replace(is_imported=False)
        if source is None or (known and finder.agent.id in known.readers):
            return
        folder = finder.base_of(path, source, folder)
        readers = [*known.readers, finder.agent.id] if known else [finder.agent.id]
        readers.sort(key=lambda reader: posixpath.basename(source.path) not in agent_named(reader).instructions)
        found[source] = (known or Instructions(source, folder, (), hops > 0))._replace(readers=tuple(readers))
        if hops < finder.agent.import_hops:
            for target in _imports(files, source):
                add(target, folder, finder, hops + 1)

    finders = [
        InstructionFinder(agent._replace(shared_instructions=()))
        if agent.shared_instructions and agent.id not in configured
        else finder_of(agent)
        for agent in all_agents().values()
    ]
    for folder, finder in product(folders, finders):
        for path in finder.paths(files, folder):
            add(path, "" if folder == "~" else folder, finder)
    return list(found.values())


def _imports(files: Files, source: Source) -> list[str]:
    if not _IMPORT.search(source.text):
        return []
    targets: dict[str, None] = {}
    for block in blocks_of(files, source):
        for name in (
            _IMPORT.findall(CODE_SPAN.sub("", block.text))
            if block.kind not in ("html", "code") and "@" in block.text
            else ()
        ):
            name = name.partition("#")[0].rstrip(".:")
            path = (
                name
                if name.startswith("~/")
                else posixpath.normpath(posixpath.join(posixpath.dirname(source.path), name))
            )
            # A repository's file may not pull in anything from outside it.
            leaves = source.in_repository and path.startswith(("../", "/", "~/"))
            is_text = path.lower().endswith((".md", ".mdc", ".mdx", ".txt")) or "." not in posixpath.basename(path)
            if not leaves and is_text and files.kind(path) in (Kind.FILE, Kind.OTHER):
                targets[path] = None
    if len(targets) > limits.IMPORTED_FILES:
        files.note_gap(source.line_span(1), f"it imports more than the limit of {limits.IMPORTED_FILES} files")
    return list(targets)[: limits.IMPORTED_FILES]
