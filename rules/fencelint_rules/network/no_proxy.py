from collections.abc import Iterator

from fencelint import Action, CodexPolicy, Finding, Fix, Label, Project, SetKey, rule
from fencelint.facts import UNLISTED_HOST


@rule("network/no-proxy", "Codex's network is on and its proxy is off", level="error", cwe=(923,))
def no_proxy(project: Project) -> Iterator[Finding]:
    witness = Action("connect", UNLISTED_HOST)
    for policy, _, start in project.sessions:
        if not isinstance(policy, CodexPolicy) or policy.unconfined:
            continue
        network = policy.network
        if not network.is_on or network.is_proxied or not policy.decide(witness).allowed:
            continue
        related = [
            Label(domain.span, "this list restricts nothing without the proxy") for domain in network.domains[:1]
        ]
        related += [Label(network.proxy_switch.place, "turns the proxy off")] * bool(network.proxy_switch)
        path = (network.proxy_switch or network.switch).span.path
        keys = (
            "features",
            "network_proxy",
            *["enabled"] * (not network.proxy_switch.place.text.startswith("network_proxy")),
        )
        yield Finding(
            "Codex's commands can reach any host, as the network is on and the proxy is off",
            network.switch.place,
            f"allows `{witness}`",
            "set `enabled = true` under [features.network_proxy]"
            + (
                ""
                if network.domains
                else ', with `domains = { "example.com" = "allow" }` for the hosts that are needed'
            ),
            "note" if start and start.isolation else None,
            tuple(related),
            witness,
            Fix((SetKey(path, keys, "true"),)) if path.endswith("config.toml") else None,
        )
