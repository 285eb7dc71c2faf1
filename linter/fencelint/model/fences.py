"""The boundary that `harden` asks of an agent, in terms that each can translate."""

from collections.abc import Sequence

from fencelint.model.edits import Edit
from fencelint.source.records import Record


class Fence(Record):
    hosts: Sequence[str]
    caches: Sequence[str]
    """The folders outside the project that its toolchain writes."""
    commands: Sequence[str]
    """The exact commands of its everyday work."""


class Hardening(Record):
    edits: Sequence[Edit] = ()
    """Those that are still missing. There are none once the boundary stands."""
    left_open: Sequence[str] = ()
    """What a project's files cannot close, each with the lines that do and where they go."""
