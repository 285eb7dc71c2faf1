"""Faults in how a guard is attached: its matcher, its condition, and the path of its script."""

import posixpath
import re
from collections.abc import Iterator

from fencelint.hooks.reading import Reading
from fencelint.model.agents import variables
from fencelint.model.hooks import Fault, Hook, ScriptUse
from fencelint.model.place import is_template
from fencelint.patterns.ignore import ignored_by
from fencelint.source.deferred import deferred
from fencelint.source.submodules import is_in_a_submodule
from fencelint.source.text import Span
from fencelint.source.tree import Kind

_NO_GUARD = deferred(
    r"(?<![a-z])(?:log|notif|format|lint|track|sound|inject|context|remind|suggest|metric|telemetry|status|event)", re.I
)
_IN_A_HOME = deferred(r"(?:~|\$\{?HOME\}?|/(?:home|Users)/[^/]+|\w:/Users/[^/]+)/(?!\.)[^/]+/(.+)")


def matcher_fault(hook: Hook) -> Fault | None:
    tools = hook.dialect.tools
    matcher, span = hook.matcher.text, hook.matcher.span
    if any(map(hook.fires_for, tools)):
        return None
    if hook.dialect.matching == "subject":
        return Fault(span, "this event's matcher is tried on the command, and not on the tool's name", "remove it")
    if re.search(r"(?:^|[|(])\*", matcher):
        corrected = re.sub(r"(?<!\.)\*", ".*", matcher)
        why = "a matcher is a regular expression and not a glob, so this one is invalid"
        return Fault(span, why, f'set the matcher to "{corrected}"')
    if rule := re.fullmatch(r"((?!MCP:)[A-Z]\w+|bash)[(:].*", matcher):
        remedy = f'set the matcher to "{rule[1]}"'
        if hook.dialect.has_conditions:
            remedy += f' and put "{matcher}" in the handler\'s `if`'
        return Fault(span, "a matcher is tried against the tool's name alone, so this one never matches", remedy)
    shell = hook.dialect.shell_tool
    by_lower_case = {"shell": shell, "bash": shell} | {tool.lower(): tool for tool in tools}
    by_lower_case |= {name.lower(): own[0] for name, own in hook.dialect.own_names.items()}
    names = [name.strip() for name in re.split("[|,]", matcher)]
    if all(name.lower() in by_lower_case for name in names):
        corrected = "|".join(by_lower_case[name.lower()] for name in names)
        return Fault(span, "its matcher names no tool", f'set the matcher to "{corrected}"')
    if re.fullmatch(r"mcp__[\w-]*", matcher) and not re.search(r"__.+__.", matcher):
        corrected = matcher if matcher.endswith("__") else f"{matcher}__"
        return Fault(span, "a plain matcher must be a whole tool name", f'set the matcher to "{corrected}.*"')
    return None


def condition_fault(hook: Hook) -> Fault | None:
    text, span = hook.condition.text, hook.condition.span
    if not text or not hook.dialect.has_conditions:
        return None
    if re.search(r"\) *(?:\|+|,|&&|or\b| ) *[A-Z]\w+\(", text):
        return Fault(span, "its `if` joins several rules, and so matches no call", "write one handler for each rule")
    if not re.fullmatch(r"(?s)(?:[A-Z*][\w*]*|mcp__[\w*-]+)(?:\(.+\))?", text):
        return Fault(span, "its `if` is no permission rule, and so matches no call", f'write "Bash({text})"')
    return None


def _place_of(hook: Hook, path: str) -> Span:
    return hook.command.span.narrowed(path.removeprefix(hook.invocation.folder).lstrip("/")).first_line()


def _surely_run(hook: Hook) -> list[ScriptUse]:
    """The scripts that its command runs without looking for them first."""
    to_project = rf'"?\$\{{?(?:{"|".join(variables("project"))})\}}?"? '
    is_careful = re.search(rf"\[ +!? *-[efx] |\btest -[efx] |\bcd +(?!{to_project})", hook.command.text)
    return [] if is_careful else hook.scripts


def _locks_out(hook: Hook, use: ScriptUse, reading: Reading) -> bool:
    """Python, and dash as `sh`, exit with status 2 when their script is missing, and bash with 127."""
    program = next((argv[0] for argv in reading.commands if use.written in argv), "")
    is_last = use.written in reading.commands[-1] and not re.search(r"[|&]", hook.command.text.replace("&&", ""))
    fails_closed = hook.fails_closed or re.search(r"\|\| *exit 2$", hook.command.text)
    refusing = rf"python[\d.]*|sh|bash|{re.escape(use.written)}" if hook.dialect.blocks_above_2 else r"python[\d.]*|sh"
    return hook.event != "PermissionRequest" and bool(fails_closed or (is_last and re.fullmatch(refusing, program)))


def script_faults(hook: Hook, reading: Reading) -> Iterator[Fault]:
    files = reading.files
    for use in _surely_run(hook):
        is_guard = not _NO_GUARD.search(use.written.rpartition("/")[2])
        locks_out = _locks_out(hook, use, reading)
        if use.path is None:
            if (own := _own_copy(hook, use, reading)) and (is_guard or locks_out):
                variable = hook.dialect.project_variable
                remedy = f'write "${variable}"/{own}' if variable else f"name `{own}` from the project's folder"
                why = "it names its script by one person's checkout, which nobody else has"
                if use.written.startswith("/home/user/"):
                    why = "it names its script by a path that cloud sessions have, and their own machines do not"
                yield Fault(
                    hook.command.span.narrowed(use.written).first_line(), why, remedy, locks_out, is_elsewhere=True
                )
        elif files.kind(use.path) is None:
            is_built = ignored_by(files, use.path) or re.search(r"(^|/)(node_modules|dist|build|target)/", use.path)
            in_submodule = is_in_a_submodule(files, use.path)
            if (is_guard or locks_out) and not (is_built or in_submodule or is_template(hook.invocation.folder)):
                why = f"its script `{use.path}` does not exist"
                yield Fault(_place_of(hook, use.path), why, "add the script, or correct the path", locks_out)
        elif hook.refuses and _needs_run_bit(use, reading) and not files.is_executable(use.path):
            remedy = f"run `chmod +x {use.path}`, and commit that"
            yield Fault(_place_of(hook, use.path), f"its script `{use.path}` is not executable", remedy, locks_out)


def _needs_run_bit(use: ScriptUse, reading: Reading) -> bool:
    programs = [argv[0] for argv in reading.commands]
    return use.written in programs and "chmod" not in programs


def _own_copy(hook: Hook, use: ScriptUse, reading: Reading) -> str | None:
    """The repository's file that a path through someone's home folder ends in."""
    match = _IN_A_HOME.fullmatch(use.written.replace("\\", "/"))
    if match is None or not hook.span.source.in_repository or ".local." in hook.span.path:
        return None
    names = match[1].split("/")[-20:]
    tails = ("/".join(names[at:]) for at in range(len(names) - 1))
    return next((tail for tail in tails if reading.files.kind(posixpath.join(reading.folder, tail)) is Kind.FILE), None)
