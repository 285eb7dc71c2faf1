from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint.facts import host_of, is_loopback, is_metadata, is_private


@rule("mcp/cleartext", "A remote server is reached without encryption", cwe=(319,))
def cleartext(project: Project) -> Iterator[Finding]:
    for server in project.servers:
        for url in server.urls:
            host = host_of(url.text)
            is_known = host and not any(mark in host for mark in "${%<")
            if (
                url.text.lower().startswith(("http://", "ws://"))
                and is_known
                and not is_loopback(host)
                and not is_metadata(host)
            ):
                yield Finding(
                    f"{server.name_and_host} is reached unencrypted, "
                    "so anyone on the path can read or rewrite its tools",
                    url.span,
                    "no TLS",
                    "use https",
                    "note" if is_private(host) and not server.headers else None,
                )
