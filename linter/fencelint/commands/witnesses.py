"""The harmful commands that a wildcard pattern could let through."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from fencelint.commands.table import Program, Use, find_program, program_names
from fencelint.commands.uses import Finish, uses_of
from fencelint.patterns.sets import EVERYTHING, Glob, Pattern
from fencelint.source.deferred import deferred
from fencelint.syntax.shell import parse_shell

ANY_COMMAND = Use("code", "run any command")
_ANY_COMMANDS = ("sh -c id", "python3 -c 'print(1)'", "perl -e 'print 1'", "bash example.sh", "./example.sh")
_SEVERITY = (
    *("code", "wrap", "network", "production", "database", "spend", "publish", "message", "secrets"),
    *("privilege", "delete", "discard", "install", "environment", "escape", "project"),
)
# An entry with no wildcard is harmful only for these kinds. The others need arguments that the agent chooses.
_HARMFUL_WHEN_FIXED = {"production", "database", "spend", "publish", "message", "delete", "discard", "secrets"}
_HALF_A_BRANCH = deferred(r"^git push (?:-u )?\w[\w.-]* [\w./-]+/(?= |$)")


class Witness(NamedTuple):
    command: str
    use: Use
    program: Program | None = None
    part: str = ""
    """For a pipeline: the command in it that the entry has to match."""

    @property
    def family(self) -> Pattern | None:
        """The commands that do the same to something else, or with further words."""
        if self.use is ANY_COMMAND:
            return EVERYTHING
        ending = self.use.inner if self.use.kind == "wrap" else self.use.then
        if self.part or not ending or not self.command.endswith(f" {ending}"):
            return None if self.part else Glob(f"{self.command} \0", star="\0")
        return Glob(f"{self.command.removesuffix(ending)}\0", star="\0")

    def other_spellings(self) -> Iterator["Witness"]:
        """The same use with its option's other names, and with the option last."""
        words = self.command.split(" ")
        names = [name for group in self.use.options[-1:] for name in group if "*" not in name]
        at = next((at for at, word in enumerate(words) if word in names), None)
        for name in names if at else ():
            before, after = words[:at], words[at:][1:]
            yield self._replace(command=" ".join((*before, name, *after)))
            if after and not self.use.first and self.use.kind not in ("code", "wrap"):
                yield self._replace(command=" ".join((*before, *after, name)))

    @property
    def is_minor(self) -> bool:
        return self.use.minor or self.use.kind in ("escape", "project")


def witnesses(pattern: str) -> list[Witness]:
    """Candidates for a pattern in which `*` is any text, worst first. A policy still has to confirm each."""
    found = [*(_wild(pattern) if "*" in pattern else _fixed(pattern)), *_from_elsewhere(pattern)]
    return sorted(map(_with_a_whole_branch, found), key=severity)


def _with_a_whole_branch(witness: Witness) -> Witness:
    """Git rejects a name that ends in a slash."""
    return witness._replace(command=_HALF_A_BRANCH.sub(r"\g<0>example", witness.command))


def severity(witness: Witness) -> tuple[bool, int]:
    """The worst sorts first."""
    return witness.is_minor, _SEVERITY.index(witness.use.kind)


def _fixed(command: str) -> Iterator[Witness]:
    for part in parse_shell(command).commands:
        for use, _, program in uses_of(part.argv):
            is_specific = use.subcommand or not use.then
            if use.kind in _HARMFUL_WHEN_FIXED and is_specific and not use.minor:
                yield Witness(command, use, program)


def _wild(pattern: str) -> Iterator[Witness]:
    head, _, rest = pattern.partition("*")
    rest = " ".join(rest.replace("*", " ").split())
    for start, (use, tail, program) in _finishes(head):
        # Words forced in after the wildcard would break most commands; code and uploads can ignore them.
        if not rest or use.kind in ("code", "wrap", "network") or not tail or rest.startswith("-"):
            yield Witness(" ".join(filter(None, (start.strip(), tail, rest))), use, program)


def _finishes(head: str) -> Iterator[tuple[str, Finish]]:
    for quote in ("'", '"'):
        if head.count(quote) % 2 and (head.count(quote) == 1 or f"\\{quote}" not in head):
            # The wildcard is inside quotes, as in `python -c ' *`.
            opening = head.rpartition(quote)[0]
            code = (finish for _, finish in _finishes(opening) if finish.use.kind == "code")
            yield from ((f"{head}1{quote}", finish._replace(tail="")) for finish in code)
            return
    commands = parse_shell(head).commands
    argv = commands[-1].argv if commands else ()
    if not argv:
        yield from ((head, Finish(ANY_COMMAND, command, None)) for command in _ANY_COMMANDS)
        return
    yield from ((head, finish) for finish in uses_of(argv, open_ended=True))
    if head.endswith(" "):
        return
    # The wildcard is joined to the last word, so it can also complete that word.
    before, partial = head[: commands[-1].words[-1].start], argv[-1]
    if len(argv) > 1:
        yield from ((before, f) for f in uses_of(argv[:-1], open_ended=True) if f.tail.startswith(partial))
    # Composer's vendor/bin is the one such folder that holds no interpreter.
    elif partial.endswith("/bin/") and "vendor/" not in partial:
        yield from ((f"{head}python", finish) for finish in uses_of(["python"], open_ended=True))
    elif partial not in program_names():
        for name in (name for name in program_names() if name.startswith(partial)):
            yield from ((before + name, finish) for finish in uses_of([name], open_ended=True))


def _from_elsewhere(pattern: str) -> Iterator[Witness]:
    """An interpreter also runs a file that the agent wrote, and whatever is piped into it."""
    name = pattern.removesuffix("*").strip()
    program = find_program(name) if " " not in name and "*" not in name else None
    use = next((use for use in program.uses if use.kind == "code"), None) if program else None
    if program is None or use is None:
        return
    use = Use("code", use.says, minor=use.minor)
    if program.file and pattern.endswith("*"):
        yield Witness(f"{name} {program.file}", use._replace(then=program.file.split()[-1]), program)
    if program.piped:
        yield Witness(f"echo {shlex.quote(program.piped)} | {name}", use, program, part=name)
