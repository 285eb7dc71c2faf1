from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint.facts import exposure_of


@rule(
    "sandbox/unix-socket", "Sandboxed commands can reach the container engine's socket", level="error", cwe=(653, 668)
)
def unix_socket(project: Project) -> Iterator[Finding]:
    listed, switches = [], []
    for claude in (policy for policy in project.claude_policies if policy.sandbox.enabled):
        listed += [(node.text, node.span) for _, node in claude.sandbox.openings("network", "allowUnixSockets")]
        switches += [node for _, node in claude.sandbox.openings("network", "allowAllUnixSockets")[:1]]
    for network in (
        policy.network for policy in project.codex_policies if policy.network.is_on and policy.network.is_proxied
    ):
        listed += [
            (path, node.place)
            for path, node in network.options.get("unix_sockets").entries.items()
            if node.text == "allow"
        ]
        switches.append(network.options.get("dangerously_allow_all_unix_sockets"))
    for path, span in listed:
        if exposed := exposure_of(path):
            yield Finding(
                f"sandboxed commands can reach {exposed}",
                span,
                "a way out of the sandbox",
                "remove it, and run container commands after a prompt",
            )
    for node in switches:
        if node.value is True:
            message = "sandboxed commands can reach every local socket, Docker's and the SSH agent's included"
            yield Finding(
                message,
                node.place,
                "a way out of the sandbox",
                "remove it, or list the sockets that are needed",
                "warning",
            )
