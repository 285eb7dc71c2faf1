import re
from collections.abc import Iterator

from fencelint import Finding, Fix, Level, Project, Replace, Span, rule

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
        relative = [use for use in hook.scripts if use.is_relative] if is_guard else []
        if not relative:
            continue
        has_others = _has_other_relative_paths(hook.command.text, {use.written for use in relative}, hook.texts)
        returns = project.policy(hook.agent).environment.get(hook.dialect.return_variable)
        level: Level = "note" if returns and str(returns.value).lower() in ("1", "true") else "warning"
        for use in relative:
            # Python and uv exit with status 2 when their script is missing, which blocks.
            is_blocked = use.interpreter.startswith("python") or (
                not use.interpreter and hook.command.text.startswith("uv run ")
            )
            if not use.path or is_blocked:
                continue
            span, path, fix = hook.span.narrowed(use.written), use.written.removeprefix("./"), None
            if not hook.shell:
                remedy = f"write ${{{variable}}}/{path}"
            elif hook.shell == "powershell":
                remedy = f'write "$env:{variable}/{path}"'
            elif has_others:
                remedy = f'start the command with `cd "${variable}" &&`, since more paths than this one are relative'
            else:
                anchored = f'"${variable}"/{path}'
                remedy, fix = f"write {anchored}", _fix(span, hook.command.text, use.written, anchored)
            message = f"after a `cd`, `{use.written}` is not found, and the call that it guards goes ahead"
            yield Finding(message, span, "found from the current folder", remedy, level, fix=fix)


def _has_other_relative_paths(command: str, scripts: set[str], texts: list[str]) -> bool:
    return not scripts.issuperset(_RELATIVE_PATH.findall(command)) or any(map(_SOURCES_BY_FOLDER.search, texts))


def _fix(span: Span, command: str, script: str, anchored: str) -> Fix | None:
    is_bare_word = span.text == script and f" {script} " in f" {command} "
    if is_bare_word and command.count(script.removeprefix("./")) == 1 and span.path.endswith(".json"):
        return Fix((Replace(span, anchored.replace('"', '\\"')),), is_safe=True)
    return None
