"""The repository's scripts that a command runs."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from fencelint.commands.table import find_program
from fencelint.commands.uses import inline_code, script_of, unwrapped
from fencelint.hooks.code import Code, language_of
from fencelint.model.agents import variables
from fencelint.model.hooks import ScriptUse
from fencelint.source.deferred import deferred
from fencelint.source.files import Files
from fencelint.source.text import Source
from fencelint.source.tree import Kind
from fencelint.syntax.shell import parse_shell

_FOLDER_VARIABLES = "|".join((*variables("project"), *variables("plugin")))
_PROJECT = deferred(rf"^(\$\{{?({_FOLDER_VARIABLES})(:-[^}}]*)?\}}?|\$\{{workspaceFolder\}})/")
_GIT_ROOT = deferred(r"^\$\(git rev-parse --show-toplevel[^)]*\)/")
_MAX_INCLUDES = 20
_INCLUDES = {
    "shell": r"""(?:\bsource|(?<!\S)\.) +(?:"?\$\([^\n]{0,100}\)|"?\$\{?\w+\}?"?)?/?([\w./-]+)""",
    "python": r"(?m)^[ \t]*(?:from|import) +\.?([\w.]+)",
    "javascript": r"""(?:from|require\(|import\(?) *['"](\.[^'"\n]+)['"]""",
}


def scripts_of(argv: Sequence[str], files: Files, folder: str, depth: int = 0) -> Iterator[ScriptUse]:
    *_, inner = [argv, *unwrapped(argv)]
    if (code := inline_code(inner)) and code[0] == "bash" and depth < 2:
        commands = [each.argv for each in parse_shell(code[1]).commands]
        yield from after_any_cd(scripts_along(commands, files, folder, depth + 1), commands[:1])
    elif written := script_of(argv):
        path = written.replace("\\", "/")
        is_relative = not re.match(r"[$~/%]|\w:", path)
        if _GIT_ROOT.match(path):
            path, folder = _GIT_ROOT.sub("", path), ""
        path = _PROJECT.sub("", re.sub(r"^\$(?:HOME|\{HOME\})/", "~/", path))
        # Resolving `$SOMEWHERE/..` would drop the variable.
        has_variable = re.search(r"[$%]", path)
        path = files.shown(files.absolute(path if path.startswith("~/") else posixpath.join(folder, path)))
        at_home = files.home is not None and path.startswith("~/")
        is_known = not (has_variable or re.search(r"[*:]|^/", path)) and (
            at_home or not re.search(r"~/|\$\{?HOME", f"{written} {path}")
        )
        program = find_program(inner[0])
        yield ScriptUse(
            written, path if is_known else None, is_relative, program.name if program else "", inner[-1] != written
        )


def scripts_along(commands: Iterable[Sequence[str]], files: Files, folder: str, depth: int = 0) -> Iterator[ScriptUse]:
    """A script that the project folder lacks is looked for where a `cd` leads. That `cd` may be a subshell's."""
    current = folder
    for argv in commands:
        if len(argv) == 2 and argv[0] == "cd":
            current = _entered(argv[1], files, folder, current)
        yield from (or_found_in(use, current, files) for use in scripts_of(argv, files, folder, depth))


def or_found_in(use: ScriptUse, other: str, files: Files) -> ScriptUse:
    """A script that is missing at its relative path, as found from another folder if it is there."""
    if not (use.is_relative and use.path) or files.kind(use.path):
        return use
    path = posixpath.normpath(posixpath.join(other, use.written))
    return use._replace(path=path) if files.kind(path) is Kind.FILE else use


def _entered(target: str, files: Files, folder: str, current: str) -> str:
    """The project's own folder stands in for one that is not known."""
    target = f"{target}/"
    start = "" if _GIT_ROOT.match(target) else folder if _PROJECT.match(target) else current
    path = posixpath.normpath(posixpath.join(start, _PROJECT.sub("", _GIT_ROOT.sub("", target))))
    return path if not path.startswith(("/", "~", "..")) and files.kind(path) is Kind.FOLDER else folder


def after_any_cd(uses: Iterable[ScriptUse], commands: Sequence[Sequence[str]]) -> list[ScriptUse]:
    """After a `cd`, most often to the project, a relative path no longer depends on where the agent is."""
    moves = any("cd" in argv[:1] for argv in commands)
    return [use._replace(is_relative=False) if moves else use for use in uses]


def scripts_in(command: str, files: Files, folder: str) -> list[str]:
    """The repository paths of the scripts that a command line runs."""
    commands = (part.argv for part in parse_shell(command).commands if part.words)
    return [use.path for use in scripts_along(commands, files, folder) if use.path]


def read_script(files: Files, path: str) -> tuple[list[Code], bool]:
    """A script with the local files that it includes, and whether that is all of its code."""
    codes: list[Code] = []
    paths, complete = [path], True
    for each in paths:
        source = files.source(each, optional=True)
        code = files.once(script_code, source) if source else None
        if code is None or len(codes) == _MAX_INCLUDES:
            return codes, False
        codes.append(code)
        for name in dict.fromkeys(re.findall(_INCLUDES[code.language], code.text)):
            included = _included(files, posixpath.dirname(each), name, code.language)
            if included and included not in paths:
                paths.append(included)
            complete = complete and (included is not None or (code.language == "python" and _is_library(name)))
    return codes, complete


def script_code(source: Source) -> Code | None:
    language = language_of(source.path, source.text)
    return Code(source.text, source.span(), language) if language else None


def _is_library(module: str) -> bool:
    import sys

    return module.partition(".")[0] in sys.stdlib_module_names


def _included(files: Files, folder: str, name: str, language: str) -> str | None:
    # TypeScript names a module by the file that it compiles to.
    modules = [name, f"{name}.js", f"{name.removesuffix('.js')}.ts"]
    names = [f"{name.replace('.', '/')}.py"] if language == "python" else modules
    candidates = (posixpath.normpath(posixpath.join(base, each)) for base in (folder, "") for each in names)
    return next((path for path in candidates if files.kind(path) is Kind.FILE), None)
