"""What an agent's files make run, or send, without anyone asking for it."""

from typing import Literal

from fencelint.source.records import Record
from fencelint.source.text import Span
from fencelint.syntax.nodes import MISSING, Node

When = Literal["on open", "on each prompt", "on a tool call", "on use"]
MOMENTS: tuple[When, ...] = ("on open", "on each prompt", "on a tool call", "on use")


class Invocation(Record):
    """A command line, or a program with its arguments."""

    command: Node
    folder: str
    """Where its relative paths start."""
    arguments: Node = MISSING
    in_plugin: bool = False
    """Whether `folder` is a plugin's, so that it runs in projects other than the one that holds it."""


class Autorun(Record):
    agent: str
    when: When
    kind: str
    """`hook`, `helper`, `server`, `plugin`, `marketplace`, `skill`, `environment` or `task`."""
    title: str
    """Such as "the SessionStart hook"."""
    span: Span
    invocation: Invocation | None = None
    url: str = ""
    """Where it sends what it is given."""
    detail: str = ""
    """What it does, where no command or URL says so."""
    is_unseen: bool = False
    """Whether its content lies elsewhere."""
    is_unpinned: bool = False
    """Whether a third party can change its content."""
    origin: str = ""
    """For a marketplace: the repository, address or folder that it comes from."""
