"""Allow, ask and deny entries, in terms that hold for every agent."""

from typing import NamedTuple

from fencelint.model.actions import Action, Decision
from fencelint.model.edits import RemoveItem, Replace
from fencelint.source.records import Record
from fencelint.source.text import Span


class Permission(NamedTuple):
    """One entry, for one kind of action."""

    decision: Decision
    kind: str
    pattern: str
    """A command, absolute path, host or tool name, in which `*` is any text."""
    span: Span
    text: str
    """The entry as the agent's own syntax writes it."""
    removal: RemoveItem | Replace | None = None


class Grant(NamedTuple):
    """An allow entry for commands. In `pattern`, `*` is any text."""

    pattern: str
    span: Span
    text: str
    """The entry as the agent's own syntax writes it."""
    tool: str = "Bash"
    removal: RemoveItem | Replace | None = None
    is_implied: bool = False
    """Whether it allows only because it names no decision."""

    def action(self, command: str) -> Action:
        return Action("run", command) if self.tool == "Bash" else Action("tool", f"{self.tool}({command})")


class FolderGrant(Record):
    """An entry that opens a folder outside the project to the file tools."""

    kind: str
    folder: str
    span: Span
    text: str = ""
    """The entry, or nothing if the folder is listed as a working folder."""
    removal: RemoveItem | Replace | None = None
    is_blanket: bool = False
    """Whether it names a tool and no path."""
