from collections.abc import Iterator

from fencelint import Finding, Project, rule


@rule("launch/shared-kernel", "An Agent Sandbox shares the node's kernel", cwe=(653,))
def shared_kernel(project: Project) -> Iterator[Finding]:
    for boundary in project.launchers.boundaries:
        if boundary.kind == "Agent Sandbox" and not boundary.runtime:
            message = "this Agent Sandbox is an ordinary pod on the node's kernel, as it names no isolating runtime"
            yield Finding(
                message,
                boundary.span,
                "supplies no isolation by itself",
                "set `runtimeClassName` to your gVisor, Kata or Firecracker class",
            )
