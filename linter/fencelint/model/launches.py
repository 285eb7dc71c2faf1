"""The places that start an agent, and the containers around them."""

from fencelint.source.late_dataclasses import dataclass, field
from fencelint.source.records import Record
from fencelint.source.text import Span
from fencelint.syntax.nodes import MISSING, Node


class Evidence(Record):
    """Something that a file says, in words, and where."""

    span: Span
    text: str


@dataclass(frozen=False)
class Start:
    """One place that starts an agent."""

    agent: str
    span: Span
    layer: Node
    """Its flags and inline settings, in the shape of the agent's own settings."""
    is_unattended: bool = False
    is_in_ci: bool = False
    untrusted_input: Evidence | None = None
    """An outsider's text that reaches the agent."""
    open_trigger: Evidence | None = None
    """What lets outsiders start the run themselves."""
    credentials: list[Evidence] = field(default_factory=list)
    """Those that are in the agent's reach, beyond its own model key."""
    model_key: Evidence | None = None
    isolation: Evidence | None = None
    """An egress filter or a container around it."""
    outsiders_checkout: Evidence | None = None
    """The step that puts an outsider's files where the agent starts."""
    restores_settings: bool = False
    """Whether the checkout's own settings, hooks and servers are left out, or put back as on the base branch."""
    kept_privilege: Evidence | None = None
    checks_actor: bool = False
    """Whether its action refuses a trigger from someone who cannot write to the repository."""
    open_to_anyone: Span | None = None
    """The input that lifts that check."""
    words: list[Node] = field(default_factory=list)
    """Its arguments."""
    workflow: Node = MISSING
    job: Node = MISSING
    step: Node = MISSING
    servers: Node = MISSING
    """The MCP servers that its flags name."""
    image: Evidence | None = None
    """The line that copies its script into a container image, where it is probably meant to run."""

    @property
    def is_for_members_only(self) -> bool:
        """Whether it runs on a throwaway runner, and no outsider can start it or put text or files before it."""
        is_hosted = "self-hosted" not in str(self.job.get("runs-on").plain())
        is_closed = not (self.untrusted_input or self.open_trigger or self.outsiders_checkout)
        return bool(self.workflow) and is_hosted and is_closed

    @property
    def secrets(self) -> list[Evidence]:
        return self.credentials + ([self.model_key] if self.model_key else [])


@dataclass(frozen=False)
class Boundary:
    """A container or pod that an agent runs in."""

    kind: str
    """`dev container`, `Compose service` or `Agent Sandbox`."""
    span: Span
    holes: list[Evidence] = field(default_factory=list)
    """Ways to the host, and the host's credentials."""
    egress_filter: Evidence | None = None
    open_egress: Evidence | None = None
    """A rule that someone wrote to open it."""
    metadata_access: Evidence | None = None
    runtime: Evidence | None = None
    """A runtime that gives it a kernel of its own."""
    documents: dict[str, Node] = field(default_factory=dict)
    """What defines it, by format: `devcontainer`, `compose`, `pod` and `network-policy`."""
