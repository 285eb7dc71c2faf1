"""The commands that a project's own instructions tell the agent to run, which a safe fix must spare."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from fencelint.commands.table import find_program
from fencelint.prose.reader.extract import Statement
from fencelint.source import limits
from fencelint.source.deferred import deferred
from fencelint.source.text import Source, Span
from fencelint.syntax.markdown import CODE_SPAN
from fencelint.workspace.project import Project

_WARNS = deferred(
    r"(?i)n't\b|\b(?:never|not|no|avoid|forbid\w*|prohibit\w*|ban\w*|block\w*|den[yi]\w*|danger\w*|destructive|wrong|bad"
    r"|nunca|jamais|nie)\b|[❌🚫⛔禁금]|ない|不要|нельзя"
)
_PLACEHOLDER = deferred(r"<[^<>]{1,80}>|\{[^{}]{1,80}\}|\[[^\[\]]{1,80}\]|\$\w+|\.\.\.|…")
_INCLUDING = deferred(r"(?i)\b(?:incl(?:uding|\.)|even|nor)\b[^.;]{0,40}$")
_VARIABLES = deferred(r"^(?:[A-Z_]{2,40}=\w{1,40} ){1,4}")
_LONGEST = 300


class Prescribed(NamedTuple):
    command: str
    """A command, or an option that a rule offers in place of the banned one."""
    span: Span


def prescribed_by(project: Project, statements: Mapping[Source, Iterable[Statement]]) -> Iterator[Prescribed]:
    for source in project.agent_files:
        if source.path.endswith(".md"):
            yield from prescribed_in(source, statements.get(source, ()))


def prescribed_in(source: Source, statements: Iterable[Statement]) -> Iterator[Prescribed]:
    banned: dict[int, str] = {}
    named = set()
    # "Run it without asking" may be taken, unsurely, for a rule that asks.
    for statement in (each for each in statements if each.kind != "ask" or _asks_for_safety(each)):
        named |= {ban.command for ban in statement.bans}
        for number in range(statement.span.line, statement.span.end_line + 1):
            banned[number] = " ".join((banned.get(number, ""), *(ban.words for ban in statement.bans)))
    in_fence = is_warned = False
    for number, (start, end) in enumerate(pairwise([*source.line_starts, len(source.text)]), 1):
        text = source.text[start : min(end, start + limits.SENTENCE_CHARACTERS)].rstrip("\r\n")
        commands: list[str] = []
        if text.lstrip(" \t>").startswith(("```", "~~~")):
            in_fence, is_warned = not in_fence, False
        elif in_fence and text.lstrip().startswith("#"):
            # In a listing, a comment such as "# never:" speaks for the lines up to the next comment.
            is_warned = bool(_WARNS.search(text))
        elif in_fence and not is_warned:
            code, _, comment = text.partition(" #")
            commands = [each for each in _as_command(code) if not _WARNS.search(comment)]
        elif not in_fence and "`" in text:
            commands = _in_line(text, banned.get(number), named)
        for command in commands:
            yield Prescribed(command, source.line_span(number))


def _asks_for_safety(statement: Statement) -> bool:
    return statement.is_sure and statement.topics != ["command"]


def _in_line(text: str, banned_words: str | None, banned_commands: set[str]) -> list[str]:
    """`banned_words` is what the rules on this line forbid, if it has any."""
    commands = []
    for code in (each.strip("` ") for each in CODE_SPAN.findall(text)):
        if code in banned_commands or f"`{code.lower()}`" in (banned_words or ""):
            continue
        if code.startswith("--") and banned_words is not None:
            commands += [] if _INCLUDING.search(text.partition(f"`{code}`")[0]) else [code]
        elif " " in code:
            commands += _as_command(code)
    warnings = set(_WARNS.findall(CODE_SPAN.sub("", text))) if commands and banned_words is None else set()
    # A lease is mostly named as the safe way, and a "no" beside it is about something else.
    if warnings == {"no"}:
        return [each for each in commands if "--force-with-lease" in each]
    return [] if warnings else commands


def _as_command(text: str) -> list[str]:
    """The command with its placeholders filled in, if it is one."""
    command = _VARIABLES.sub("", text.strip().removeprefix("$ "))
    program = command.partition(" ")[0]
    if not (program.startswith(("./", "bin/")) or (program.islower() and find_program(program))):
        return []
    command = _PLACEHOLDER.sub("example", command)
    return [command] if len(command) <= _LONGEST else []
