"""The places that start an agent, and the containers around them."""

from fencelint.source.records import Record
from fencelint.source.text import Span
from fencelint.syntax.nodes import MISSING, Node


class Evidence(Record):
    """Something that a file says, in words, and where."""

    span: Span
    text: str


class Start:
    """One place that starts an agent."""

    is_in_ci: bool = False
    untrusted_input: Evidence | None = None
    """An outsider's text that reaches the agent."""
    open_trigger: Evidence | None = None
    """What lets outsiders start the run themselves."""
    model_key: Evidence | None = None
    image: Evidence | None = None
    """The line that copies its script into a container image, where it is probably meant to run."""
    outsiders_checkout: Evidence | None = None
    """The step that puts an outsider's files where the agent starts."""
    restores_settings: bool = False
    """Whether the checkout's own settings, hooks and servers are left out, or put back as on the base branch."""
    kept_privilege: Evidence | None = None
    open_to_anyone: Span | None = None
    """The input that lifts that check."""
    workflow: Node = MISSING
    job: Node = MISSING
    step: Node = MISSING

    def __init__(
        self,
        agent: str,
        span: Span,
        layer: Node,
        is_unattended: bool = False,
        *,
        checks_actor: bool = False,
        words: list[Node] | None = None,
        servers: Node = MISSING,
        isolation: Evidence | None = None,
    ) -> None:
        self.agent = agent
        self.span = span
        self.layer = layer
        """Its flags and inline settings, in the shape of the agent's own settings."""
        self.is_unattended = is_unattended
        self.checks_actor = checks_actor
        """Whether its action refuses a trigger from someone who cannot write to the repository."""
        self.words = words or []
        """Its arguments."""
        self.servers = servers
        """The MCP servers that its flags name."""
        self.isolation = isolation
        """An egress filter or a container around it."""
        self.credentials: list[Evidence] = []
        """Those that are in the agent's reach, beyond its own model key."""

    @property
    def is_for_members_only(self) -> bool:
        """Whether it runs on a throwaway runner, and no outsider can start it or put text or files before it."""
        is_hosted = "self-hosted" not in str(self.job.get("runs-on").plain())
        is_closed = not (self.untrusted_input or self.open_trigger or self.outsiders_checkout)
        return bool(self.workflow) and is_hosted and is_closed

    @property
    def secrets(self) -> list[Evidence]:
        return self.credentials + ([self.model_key] if self.model_key else [])


class Boundary:
    """A container or pod that an agent runs in."""

    def __init__(self, kind: str, span: Span, documents: dict[str, Node] | None = None) -> None:
        self.kind = kind
        """`dev container`, `Compose service` or `Agent Sandbox`."""
        self.span = span
        self.documents = documents or {}
        """What defines it, by format: `devcontainer`, `compose`, `pod` and `network-policy`."""
        self.holes: list[Evidence] = []
        """Ways to the host, and the host's credentials."""
        self.egress_filter: Evidence | None = None
        self.open_egress: Evidence | None = None
        """A rule that someone wrote to open it."""
        self.metadata_access: Evidence | None = None
        self.runtime: Evidence | None = None
        """A runtime that gives it a kernel of its own."""
