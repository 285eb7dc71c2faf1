"""What a company asks of every agent, and the places that fall short of it."""

from fencelint.model.actions import Action
from fencelint.model.edits import Edit
from fencelint.source.records import Record
from fencelint.source.text import Span
from fencelint.syntax.nodes import Node

REQUIREMENT_RULES = {
    "require-sandbox": "policy/sandbox",
    "allowed-agents": "policy/agent",
    "allowed-domains": "policy/domain",
    "allowed-servers": "policy/server",
    "allowed-marketplaces": "policy/marketplace",
}
REQUIREMENT_KEYS = tuple(REQUIREMENT_RULES)


class Requirement(Record):
    key: str
    node: Node

    @property
    def allowed(self) -> list[str]:
        return [each.text for each in self.node.strings]


class Shortfall(Record):
    requirement: Requirement
    subject: str
    """The agent, host, server or marketplace at fault."""
    message: str
    span: Span
    remedy: str
    witness: Action | None = None
    edits: tuple[Edit, ...] = ()
