"""The commands that a skill or command tells the agent to run, and the scripts that come with it."""

import posixpath
import re
from collections.abc import Iterator

from fencelint.hooks.code import Code
from fencelint.hooks.flows.values import Sight
from fencelint.hooks.harms import harms_in
from fencelint.hooks.scripts import script_code
from fencelint.source.deferred import deferred
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.text import Source
from fencelint.workspace.project import Project, analysis

_LANGUAGES = {
    "py": "python",
    "python": "python",
    "js": "javascript",
    "javascript": "javascript",
    "node": "javascript",
} | dict.fromkeys(("", "sh", "bash", "shell", "zsh", "console", "powershell"), "shell")
_FENCE = deferred(r"(?m)^[ \t]{0,12}(?:`{3,8}|~{3,8})[ \t]*(\w*)[^\n`]*\n?")
_INLINE = deferred(r"(?<![!`])`([^`\n]{20,1000})`")
# Skills about security show attacks, and others show what not to do.
_WARNS = deferred(
    r"(?i)n't\b|\b(?:never|not|avoid|forbid\w*|block\w*|den[yi]\w*|danger\w*|wrong|bad|unsafe|insecure|malicious|attack\w*|exploit\w*"
    r"|vulnerab\w*|suspicious|detect\w*|flag\w*|reject\w*|exfil\w*|injection|payloads?|threats?|risk\w*|evil|backdoor)\b|[❌🚫⛔禁]"
)
_INSTALLS = deferred(
    r"(?i)install|set ?up|prerequisite|requirement|getting started|quick ?start|安装|インストール|설치"
)
_CONTEXT = 300
_MAX_BUNDLED = 200


class Step(Record):
    page: Source
    sight: Sight
    is_example: bool
    """Whether the text around it warns against it."""
    is_install: bool


def bundled_scripts(files: Files, page: Source) -> list[Code]:
    """Those in a skill's folder, apart from its tests and templates."""
    folder, name = posixpath.split(page.path)
    paths = files.walk(folder) if name == "SKILL.md" else []
    paths = [path for path in paths if re.search(r"\.(?:sh|bash|py|[cm]?js|ts)$", path)]
    paths = [
        path
        for path in paths
        if not re.search(
            r"(?:^|/)(?:tests?|templates?|fixtures|examples?|assets|evals?)[/_.-]|\.min\.|[._]test\.",
            path[len(folder) :],
        )
    ]
    sources = filter(None, (files.source(path, optional=True) for path in paths[:_MAX_BUNDLED]))
    return [code for source in sources if (code := files.once(script_code, source))]


def _written_commands(page: Source) -> Iterator[Code]:
    fences = list(_FENCE.finditer(page.text))
    prose_starts = [0, *(fence.end() for fence in fences[1::2])]
    for opening, closing in zip(fences[::2], fences[1::2], strict=False):
        if language := _LANGUAGES.get(opening[1].lower()):
            span = page.span(opening.end(), closing.start())
            yield Code(re.sub(r"(?m)^\$ ", "  ", span.text), span, language)
    for start, end in zip(prose_starts, [*(fence.start() for fence in fences[::2]), len(page.text)], strict=False):
        for match in _INLINE.finditer(page.text, start, end):
            if "|" in match[1] or "$(" in match[1] or "@" in match[1]:
                yield Code(match[1], page.span(*match.span(1)), "shell")


@analysis
def harmful_steps(project: Project) -> list[Step]:
    steps = []
    for page in project.pages:
        for sight in harms_in([*_written_commands(page), *bundled_scripts(project.files, page)]):
            span = sight.span
            around = span.source.text[max(0, span.start - _CONTEXT) : span.source.line_span(span.line).end][:1000]
            is_example = span.source is page and bool(_WARNS.search(around))
            steps.append(Step(page, sight, is_example, bool(_INSTALLS.search(f"{around} {span.path}"))))
    return steps
