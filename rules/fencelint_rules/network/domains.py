"""Every entry that admits a host, for either agent."""

from collections.abc import Iterator
from typing import NamedTuple

from fencelint import Action, ClaudePolicy, CodexPolicy, Project, RemoveItem, Session, Span


class Admission(NamedTuple):
    session: Session
    pattern: str
    span: Span
    kind: str
    """`connect` or `fetch`."""
    removal: RemoveItem | None = None

    def admits(self, host: str) -> Action | None:
        """The witness, if this entry is what lets the agent reach the host."""
        address = f"[{host}]" if ":" in host else host
        action = Action(self.kind, address if self.kind == "connect" else f"https://{address}/")
        verdict = self.session.policy.decide(action)
        return action if verdict.allowed and self.span in verdict.because else None


def admissions(project: Project) -> Iterator[Admission]:
    for session in project.sessions:
        policy = session.policy
        if isinstance(policy, CodexPolicy) and policy.network.is_proxied:
            yield from (
                Admission(session, each.pattern, each.span, "connect")
                for each in policy.network.domains
                if each.allowed
            )
        if isinstance(policy, ClaudePolicy):
            if policy.sandbox.enabled and not session.is_skill:
                yield from (
                    Admission(session, node.text, node.span, "connect") for node in policy.sandbox.allowed_domains
                )
            for entry in policy.own_rules("allow"):
                if entry.tool == "WebFetch":
                    yield Admission(session, entry.domain or "*", entry.span, "fetch", entry.removal)
