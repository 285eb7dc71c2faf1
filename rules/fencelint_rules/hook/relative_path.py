from collections.abc import Iterator

from fencelint import Finding, Fix, Project, Replace, rule


@rule(
    "hook/relative-path",
    "A guard stops working once the agent changes folder",
    cwe=(636, 426),
    heading="{count} guards stop working once the agent changes folder",
)
def relative_path(project: Project) -> Iterator[Finding]:
    for hook in project.hooks:
        variable = hook.dialect.project_variable
        is_guard = variable and hook.can_block and hook.refuses and not hook.fails_closed
        for use in hook.scripts if is_guard else ():
            # Python and uv exit with status 2 when their script is missing, which blocks.
            is_blocked = use.interpreter.startswith("python") or (
                not use.interpreter and hook.command.text.startswith("uv run ")
            )
            if use.is_relative and use.path and not is_blocked:
                span, anchored = (
                    hook.span.narrowed(use.written),
                    f'"${variable}"/{use.written.removeprefix("./")}',
                )
                is_bare_word = span.text == use.written and f" {use.written} " in f" {hook.command.text} "
                is_alone = hook.command.text.count(use.written.removeprefix("./")) == 1
                yield Finding(
                    f"after a `cd`, `{use.written}` is not found, and the call that it guards goes ahead",
                    span,
                    "found from the current folder",
                    f"write {anchored}",
                    fix=Fix((Replace(span, anchored.replace('"', '\\"')),), is_safe=True)
                    if is_bare_word and is_alone and span.path.endswith(".json")
                    else None,
                )
