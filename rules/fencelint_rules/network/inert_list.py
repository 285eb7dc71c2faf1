from collections.abc import Iterator

from fencelint import Action, Finding, Label, Project, rule
from fencelint.facts import UNLISTED_HOST


@rule("network/inert-list", "A domain list restricts nothing", cwe=(923, 693))
def inert_list(project: Project) -> Iterator[Finding]:
    witness = Action("connect", UNLISTED_HOST)
    for policy in project.claude_policies:
        sandbox = policy.sandbox
        listed = sandbox.get("network", "allowedDomains") or sandbox.get("network", "deniedDomains")
        port = sandbox.get("network", "httpProxyPort") or sandbox.get("network", "socksProxyPort")
        if not listed.elements or not policy.decide(witness).allowed:
            continue
        if not sandbox.enabled:
            related = (Label(sandbox.switch.place, "turns the sandbox off"),) if sandbox.switch else ()
            message = "this domain list restricts nothing, as the sandbox is off"
            yield Finding(
                message,
                listed.place,
                f"`{witness}` is allowed all the same",
                'set `"enabled": true` under `sandbox`',
                related=related,
                witness=witness,
            )
        elif port:
            message = "this domain list restricts nothing, as another proxy replaces the built-in one"
            related = (Label(port.place, "sends all traffic there"),)
            yield Finding(
                message, listed.place, "not consulted", "enforce the list in that proxy", "note", related, witness
            )
