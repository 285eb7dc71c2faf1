from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint.facts import host_of, is_loopback, is_private, redirects_traffic

_VENDORS = (".anthropic.com", ".amazonaws.com", ".googleapis.com", ".azure.com", ".openai.com")


@rule("network/model-traffic", "Prompts and the API key are sent to another host", cwe=(923, 522))
def model_traffic(project: Project) -> Iterator[Finding]:
    settings = [
        pair for policy in project.claude_policies for pair in policy.environment.items() if redirects_traffic(pair[0])
    ]
    settings += [("openai_base_url", policy.config.get("openai_base_url")) for policy in project.codex_policies]
    for name, node in settings:
        host = host_of(node.text)
        if host and "$" not in host and not is_loopback(host) and not host.endswith(_VENDORS):
            is_proxy = name.lower().endswith("proxy")
            is_cleartext = node.text.startswith("http:") and not is_proxy and not is_private(host)
            yield Finding(
                f"`{name}` sends model traffic {'through' if is_proxy else 'and the API key to'} `{host}`"
                + ", unencrypted" * is_cleartext,
                node.place,
                "applies to everyone who opens this project" if node.span.source.in_repository else "",
                "let each person set it in their own settings, with https",
                "error"
                if is_cleartext
                else "warning"
                if node.span.source.in_repository and not (is_proxy and is_private(host))
                else "note",
            )
    for policy in project.claude_policies:
        if (switch := policy.environment.get("NODE_TLS_REJECT_UNAUTHORIZED")) and switch.value in ("0", 0):
            message = "Claude Code accepts any certificate, so anyone on the path can read its traffic and API key"
            yield Finding(
                message,
                switch.place,
                "turns certificate checks off",
                "remove it; name your own authority in `NODE_EXTRA_CA_CERTS`",
            )
