"""What a command does, and what more it could do if words were added to its end."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from fencelint.commands.table import Program, Use, base_name, find_program
from fencelint.patterns.wildcards import star_match

_MAX_WRAPPERS = 8
# Scripts cannot be looked up, but their names follow conventions.
_TASKS = (
    (r"(\w+[:-])?deploy([:_-](prod|production|all))?", Use("production", "run the project's deployment")),
    (r"publish", Use("publish", "run the project's publishing script")),
    (r"(db|database)[:_-](reset|drop|wipe)|(reset|drop)[:_-]db", Use("database", "reset the project's database")),
)


class Finish(NamedTuple):
    """A use, and the text to add to a command to get it. The text is empty if the command already does it."""

    use: Use
    tail: str
    program: Program | None


def uses_of(argv: Sequence[str], *, open_ended: bool = False, depth: int = 0) -> Iterator[Finish]:
    if not argv or depth > _MAX_WRAPPERS:
        return
    program = find_program(argv[0])
    if program is None:
        if "/" in argv[0]:
            yield from _task(base_name(argv[0]).partition(".")[0], None)
        return
    operands = list(program.operands(argv))
    words = [argv[index] for index in operands]
    options = {word.partition("=")[0] for word in argv[1:] if word.startswith("-")}
    if options & program.exits or (program.scripts and options & program.ends and not words):
        return
    if program.scripts is True and words and "--dry-run" not in options:
        script = words[0].partition(" ")[0] if inline_code(argv) else words[0]
        yield from _task(base_name(script).partition(".")[0], program)
    for use in program.uses:
        if any(_fits(use.unless, option) for option in options) or not all(map(_fits, use.subcommand, words)):
            continue
        if use.kind == "wrap" and (inner := _wrapped(program, use, argv, operands)):
            yield from uses_of(inner, open_ended=open_ended, depth=depth + 1)
            continue
        tail = _tail(program, use, argv, operands, options)
        if tail is None or (tail and not open_ended):
            continue
        if use.kind == "project" and len(words) > len(use.subcommand) and "--dry-run" not in options:
            yield from _task(words[len(use.subcommand)], program)
        yield Finish(use, tail, program)


def _task(name: str, program: Program | None) -> Iterator[Finish]:
    return (Finish(use, "", program) for pattern, use in _TASKS if re.fullmatch(pattern, name[:80]))


def _fits(alternatives: Iterable[str], word: str) -> bool:
    return any(star_match(alternative, word) for alternative in alternatives)


def _tail(program: Program, use: Use, argv: Sequence[str], operands: list[int], options: set[str]) -> str | None:
    """What the command lacks for a use; None if nothing added to it would do."""
    extra_operands = len(operands) - len(use.subcommand)
    lacking = [group[0] for group in use.options if not any(_fits(group, option) for option in options)]
    if use.first:
        has_value = use.options and not lacking and not _fits(use.options[-1], argv[-1])
        if extra_operands > 0 or has_value or options & program.ends:
            return None
    tail = [group[0] for group in use.subcommand[len(operands) :]] + lacking
    if argv[-1] in program.valued and not any(_fits(group, argv[-1]) for group in use.options):
        tail.insert(0, "9" if re.search("time|retry", argv[-1]) else ".")
    if use.kind == "wrap":
        tail += [*use.then.split()[max(0, extra_operands) :], use.inner]
    elif (lacking and (use.kind != "publish" or extra_operands < 2)) or extra_operands <= 0 or use.kind == "code":
        remote, _, rest = use.then.partition(" ")
        tail.append(rest if rest and extra_operands == 1 and argv[operands[-1]] == remote else use.then)
    return " ".join(filter(None, tail))


def _wrapped(program: Program, use: Use, argv: Sequence[str], operands: list[int]) -> Sequence[str]:
    if len(operands) < len(use.subcommand):
        return ()
    start = operands[len(use.subcommand) - 1] + 1 if use.subcommand else 1
    if use.options:
        last = operands[len(use.subcommand)] if len(operands) > len(use.subcommand) else len(argv)
        return next((argv[at + 1 :] for at in range(start, last) if _fits(use.options[0], argv[at])), ())
    if use.inner.startswith("--") and "--" in argv:
        return argv[argv.index("--") + 1 :]
    commands = (index for index in program.operands(argv, start) if "=" not in argv[index])
    index = next(islice(commands, len(use.then.split()), None), None)
    return () if index is None else argv[index:]


def ends_in_a_subcommand(argv: Sequence[str]) -> bool:
    """Whether the table knows all the words after the program as a subcommand, as in `gh pr merge`."""
    return any(len(found.use.subcommand) == len(argv) - 1 for found in uses_of(argv, open_ended=True))


def unwrapped(argv: Sequence[str]) -> Iterator[Sequence[str]]:
    """The command, then each command that it hands on to: `sudo env A=1 make`, `env A=1 make`, `make`."""
    for _ in range(_MAX_WRAPPERS):
        if not argv:
            return
        yield argv
        program = find_program(argv[0])
        if program is None:
            return
        operands = list(program.operands(argv))
        words = [argv[index] for index in operands]
        wraps = (use for use in program.uses if use.kind == "wrap" and all(map(_fits, use.subcommand, words)))
        argv = next(filter(None, [_wrapped(program, use, argv, operands) for use in wraps]), ())


def inline_code(argv: Sequence[str]) -> tuple[str, str] | None:
    """The interpreter and the code, for a command such as `bash -c CODE`."""
    program = find_program(argv[0]) if argv else None
    if program is None or not program.scripts:
        return None
    flags = {flag for use in program.uses if use.kind == "code" for group in use.options for flag in group}
    index = next(program.operands(argv), 0)
    return (program.name, argv[index]) if index and argv[index - 1] in flags else None


def script_of(argv: Sequence[str]) -> str | None:
    """The file that a command runs, if it names one."""
    for inner in unwrapped(argv):
        program = find_program(inner[0])
        if program is None:
            is_path = "/" in inner[0].replace("\\", "/") and not inner[0].startswith("@")
            return inner[0] if is_path or (inner is not argv and re.search(r"\.(py|[cm]?[jt]s)$", inner[0])) else None
        if program.scripts and not inline_code(inner) and "-m" not in inner[:3]:
            words = [inner[index] for index in islice(program.operands(inner), 2)]
            words = words[1:] if words[:1] == [program.scripts] else words
            if words and ("/" in words[0] or "." in words[0]):
                return words[0]
    return None


def needs_network(argv: Sequence[str]) -> bool:
    for inner in unwrapped(argv):
        if program := find_program(inner[0]):
            first = next((inner[index] for index in program.operands(inner)), None)
            if program.online is True or first in (program.online or ()):
                return not {"--help", "--version"}.intersection(inner)
    return any(finish.use.kind in ("publish", "production", "message", "spend") for finish in uses_of(argv))
