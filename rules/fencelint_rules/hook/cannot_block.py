from collections.abc import Iterator

from fencelint import Finding, Label, Project, rule


@rule("hook/cannot-block", "A guard hook can never block", level="error", cwe=(693, 636))
def cannot_block(project: Project) -> Iterator[Finding]:
    for hook in project.hooks:
        if fault := hook.fault:
            yield Finding(
                f"this guard never blocks: {fault.why}",
                fault.span,
                "",
                fault.remedy,
                related=(Label(hook.span, "the hook"),),
            )
