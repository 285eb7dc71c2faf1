import re
from collections.abc import Iterator

from fencelint import Finding, Fix, Project, Replace, Span, rule

_RELATIVE_PATH = re.compile(r"(?<![^\s=>])(?:\.[\w./-]+|\w[\w.-]{0,100}/[\w./-]*)")
_SOURCES_BY_FOLDER = re.compile(r"(?m)^[ \t]{0,20}(?:source|\.) [\"']?[\w.-]{1,40}/")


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
            if not (use.is_relative and use.path) or is_blocked:
                continue
            span, path, fix = hook.span.narrowed(use.written), use.written.removeprefix("./"), None
            scripts = {each.written for each in hook.scripts if each.is_relative}
            if not hook.shell:
                remedy = f"write ${{{variable}}}/{path}"
            elif hook.shell == "powershell":
                remedy = f'write "$env:{variable}/{path}"'
            elif _has_other_relative_paths(hook.command.text, scripts, hook.texts):
                remedy = f'start the command with `cd "${variable}" &&`, since more paths than this one are relative'
            else:
                anchored = f'"${variable}"/{path}'
                remedy, fix = f"write {anchored}", _fix(span, hook.command.text, use.written, anchored)
            message = f"after a `cd`, `{use.written}` is not found, and the call that it guards goes ahead"
            yield Finding(message, span, "found from the current folder", remedy, fix=fix)


def _has_other_relative_paths(command: str, scripts: set[str], texts: list[str]) -> bool:
    return not scripts.issuperset(_RELATIVE_PATH.findall(command)) or any(map(_SOURCES_BY_FOLDER.search, texts))


def _fix(span: Span, command: str, script: str, anchored: str) -> Fix | None:
    is_bare_word = span.text == script and f" {script} " in f" {command} "
    if is_bare_word and command.count(script.removeprefix("./")) == 1 and span.path.endswith(".json"):
        return Fix((Replace(span, anchored.replace('"', '\\"')),), is_safe=True)
    return None
