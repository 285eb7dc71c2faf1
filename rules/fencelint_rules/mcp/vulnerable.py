from collections.abc import Iterator

from fencelint import Finding, Project, rule


@rule("mcp/vulnerable", "A server's release is known to be vulnerable or malicious", level="error", cwe=(1395,))
def vulnerable(project: Project) -> Iterator[Finding]:
    for server in project.servers:
        for package in server.launch.packages:
            if advisories := package.advisories:
                first, fixed = advisories[0], advisories[-1].get("fixed")
                message = (
                    f"{server.name_and_host} runs an unsafe release of `{package.name}`: "
                    f"{first['says']} ({first['id']})"
                )
                yield Finding(
                    message,
                    package.node.span,
                    "affected",
                    f"use {fixed} or later" if fixed else "remove it, and replace any credential that it had",
                )
