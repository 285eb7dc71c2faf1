"""What rules may ask about any agent's sandbox. The defaults describe an agent that has none."""

from collections.abc import Sequence

from fencelint.model.actions import Verdict
from fencelint.patterns.sets import Pattern
from fencelint.source.records import Record
from fencelint.source.text import Span
from fencelint.syntax.nodes import MISSING, Node


class Exclusion(Record):
    """Commands that run outside the sandbox."""

    pattern: str
    text: str
    span: Span
    commands: Pattern


class Sandbox:
    is_on = False
    switch: Node = MISSING
    """The setting that turns it on or off."""
    is_on_by_default = False
    """Whether the agent is built around it, so that its file tools run under it too."""
    allow_entries_leave = False
    """Whether an allow entry runs its command outside."""
    guards_private_hosts = False
    """Whether a wildcard admits private addresses only with a further setting."""
    closing_advice = ""
    """How to keep commands inside, for an agent whose sandbox has to be turned on."""
    hiding_advice = ""
    """How to keep secrets from commands."""

    @property
    def can_be_left(self) -> bool:
        """Whether the agent may run a command outside, unasked or after a prompt."""
        return True

    @property
    def exclusions(self) -> Sequence[Exclusion]:
        return ()

    @property
    def sockets(self) -> Sequence[tuple[str, Span]]:
        """The local sockets that commands may connect to."""
        return ()

    @property
    def passes_on_secrets(self) -> bool:
        """Whether commands see the tokens in the agent's environment."""
        return True

    @property
    def environment_setting(self) -> Node:
        """The setting that says which variables commands see."""
        return MISSING

    def read(self, path: str) -> Verdict:
        """What a running command meets when it opens an absolute path."""
        return NO_SANDBOX

    def write(self, path: str) -> Verdict:
        return NO_SANDBOX


NO_SANDBOX = Verdict("allow", "default", "the sandbox is off")

_PLATFORM_NAMES = {"linux": "Linux", "macos": "macOS"}


def loosest(by_platform: dict[str, Verdict]) -> Verdict:
    """Where platforms differ, the looser answer, with the name of its platform."""
    platform, verdict = max(by_platform.items(), key=lambda pair: pair[1].freedom)
    if all(each.decision == verdict.decision for each in by_platform.values()):
        return verdict
    return verdict._replace(reason=f"on {_PLATFORM_NAMES[platform]}, {verdict.reason}")
