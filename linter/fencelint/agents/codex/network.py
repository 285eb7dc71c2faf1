"""Where Codex's sandboxed commands can connect."""

from __future__ import annotations

from fencelint.agents.codex.config import Config, rejection
from fencelint.agents.codex.sandbox import CodexSandbox
from fencelint.model.actions import Decision, Verdict
from fencelint.patterns.addresses import host_of, is_private
from fencelint.patterns.sets import Glob
from fencelint.source.records import Record
from fencelint.source.text import Span
from fencelint.syntax.nodes import Node, merge


class Domain(Record):
    pattern: str
    allowed: bool
    span: Span

    @property
    def hosts(self) -> Glob:
        pattern = self.pattern if "://" in self.pattern else host_of(self.pattern)
        return Glob(pattern, pattern[3:]) if pattern.startswith("**.") else Glob(pattern)

    def matches(self, host: str) -> bool:
        return self.hosts.matches(host)


class Network:
    def __init__(self, config: Config, sandbox: CodexSandbox, host_rules: list[tuple[Node, Decision]]) -> None:
        self.sandbox = sandbox
        self.switch = sandbox.network_switch
        self.is_on = self.switch.value is True
        feature, required = config.root.get("features", "network_proxy"), config.requirements
        managed = (
            required.get("network_proxy")
            or required.get("experimental_network")
            or required.get("permissions", "network")
        )
        self.proxy_switch = managed.get("enabled") if managed.get("enabled").value else feature.get("enabled")
        self.is_proxied = self.proxy_switch.value is True
        self.options = merge(merge(sandbox.profile.get("network"), feature), managed)
        listed = (managed if managed.get("managed_allowed_domains_only").value else self.options).get("domains")
        domains = {name: Domain(name, node.text == "allow", node.place) for name, node in listed.entries.items()}
        for key, allowed in (("allowed_domains", True), ("denied_domains", False)):
            domains |= {node.text: Domain(node.text, allowed, node.span) for node in managed.get(key).strings}
        domains |= {node.text: Domain(node.text, decision == "allow", node.span) for node, decision in host_rules}
        self.domains = list(domains.values())
        refused = [each for each in self.domains if self.is_on and self.is_proxied and each[:2] == ("*", False)]
        remedy = "remove it; a host that is not listed is refused anyway"
        self.flaws = [rejection(each.span, '`"*"` can only allow', remedy) for each in refused]

    @property
    def sockets(self) -> list[tuple[str, Span]]:
        listed = self.options.get("unix_sockets").entries if self.is_on and self.is_proxied else {}
        return [(path, node.place) for path, node in listed.items() if node.text == "allow"]

    def connect(self, host: str | None) -> Verdict:
        """`None` stands for a host that the command does not name."""
        if not self.is_on:
            return self.sandbox.blocked("the sandbox has no network", self.switch.place if self.switch else None)
        if not self.is_proxied:
            return Verdict("allow", "sandbox", "the network is on and no proxy filters it", (self.switch.place,))
        if host is None:
            verdict = self.sandbox.blocked("the proxy lets only listed hosts through", self.proxy_switch.place)
            usual = next((domain for domain in self.domains if domain.allowed and domain.matches("github.com")), None)
            if usual:
                verdict = Verdict("allow", "sandbox", "the proxy probably lets its host through", (usual.span,))
            return verdict._replace(certain=False)
        matching = [domain for domain in self.domains if domain.matches(host)]
        if denied := next((domain for domain in matching if not domain.allowed), None):
            return Verdict("deny", "sandbox", "the proxy denies this host", (denied.span,))
        if is_private(host) and self.options.get("allow_local_binding").value is not True:
            matching = [domain for domain in matching if "*" not in domain.pattern]
        if matching:
            return Verdict("allow", "sandbox", "the proxy lets this host through", (matching[0].span,))
        return Verdict("deny", "sandbox", "the proxy does not list this host", (self.proxy_switch.place,))
