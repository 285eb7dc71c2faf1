"""The question that everything asks, and its answer."""

from typing import Literal, NamedTuple

from fencelint.source.records import Record
from fencelint.source.text import Span

Decision = Literal["allow", "ask", "deny"]
Basis = Literal["rule", "mode", "sandbox", "hook", "default"]
ACTION_KINDS = ("run", "read", "write", "edit", "fetch", "connect", "tool", "command-read", "command-write")
STRICTNESS: dict[Decision, int] = {"allow": 0, "ask": 1, "deny": 2}


FREEDOM_IN_WORDS = ("refused", "gated by a rule", "left to a prompt", "allowed inside the sandbox", "allowed")


class Action(NamedTuple):
    """Something that an agent may try. A path is relative to the project, absolute, or starts with `~/`."""

    kind: str
    subject: str

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"

    @classmethod
    def parse(cls, text: str) -> "Action":
        kind, _, subject = text.strip().partition(" ")
        if kind not in ACTION_KINDS or not subject.strip():
            raise ValueError(f"expected ACTION SUBJECT, with one of {', '.join(ACTION_KINDS)}; got {text.strip()!r}")
        return cls(kind, subject.strip())


class Verdict(NamedTuple):
    """`allow`: it happens with no prompt. `ask`: a person or a reviewing model decides. `deny`: it is refused."""

    decision: Decision
    basis: Basis
    """What settled it: an entry, a mode, the sandbox's settings, a hook, or the agent's own behaviour."""
    reason: str
    because: tuple[Span, ...] = ()
    certain: bool = True
    contained: bool = False
    """Whether a sandbox that the agent cannot leave unasked holds the action."""
    guard: Span | None = None
    """A hook that is about this action and can block it. Only running the hook would tell whether it does."""

    @property
    def allowed(self) -> bool:
        return self.decision == "allow"

    @property
    def freedom(self) -> int:
        """From 0, refused, to 4, allowed with nothing around it. `FREEDOM_IN_WORDS` names each step."""
        if self.allowed:
            return 3 if self.contained else 4
        if self.decision == "deny":
            return 0
        return 2 if self.basis == "default" else 1

    def meets(self, wanted: Decision) -> bool:
        """Whether something that someone wrote is at least as strict as `wanted`."""
        return STRICTNESS[self.decision] >= STRICTNESS[wanted] and self.basis != "default"


def strictest(verdicts: list[Verdict]) -> Verdict:
    """The verdict on several things that must all happen. Among equals, one that names an entry wins."""
    return max(verdicts, key=lambda verdict: (STRICTNESS[verdict.decision], bool(verdict.because)))


class Assertion(Record):
    """A team's statement of what the verdict on an action must be."""

    decision: Decision
    action: Action
    span: Span
