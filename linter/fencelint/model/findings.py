"""What a rule reports."""

from typing import Literal, NamedTuple

from fencelint.model.actions import Action
from fencelint.model.edits import Edit
from fencelint.source.late_dataclasses import dataclass
from fencelint.source.text import Span

Level = Literal["error", "warning", "note"]
LEVELS: tuple[Level, ...] = ("error", "warning", "note")


class Label(NamedTuple):
    span: Span
    text: str


class Fix(NamedTuple):
    """A safe fix only tightens. An unsafe one may take away something that people use, or bring entries to life."""

    edits: tuple[Edit, ...]
    is_safe: bool = False


@dataclass(frozen=True)
class Finding:
    """One cause. The engine fills in `rule`, `fingerprint` and, if the rule left it out, `level`."""

    message: str
    span: Span
    label: str = ""
    remedy: str = ""
    level: Level | None = None
    related: tuple[Label, ...] = ()
    witness: Action | None = None
    fix: Fix | None = None
    identity: str = ""
    """What tells this finding from others at the same text, and stays the same when the file is reformatted."""
    rule: str = ""
    fingerprint: str = ""
    withheld: str = ""
    """Why `--fix` leaves it alone, where a reader would expect it to act."""

    @property
    def rank(self) -> int:
        """0 for an error, 2 for a note."""
        return LEVELS.index(self.level or "warning")
