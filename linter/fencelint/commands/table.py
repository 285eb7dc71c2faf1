"""The table of programs. `programs/README.md` describes its format."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from fencelint.source.data import Sections, tables_in
from fencelint.source.records import Record


class Use(Record):
    """One thing that a program can do."""

    kind: str
    says: str
    subcommand: tuple[list[str], ...] = ()
    options: tuple[list[str], ...] = ()
    then: str = ""
    first: bool = False
    minor: bool = False
    unless: Sequence[str] = ()
    inner: str = "id"


class Program:
    def __init__(self, name: str, row: dict[str, Any]) -> None:
        self.name = name
        self.valued = frozenset(row.get("valued", ()))
        self.ends = frozenset(("--version", "--help", *row.get("ends", ())))
        self.exits = frozenset(("--version", "--help", *row.get("exits", ())))
        self.online: bool | list[str] = row.get("online", False)
        self.scripts: bool | str = row.get("scripts", False)
        self.instead: list[str] = row.get("instead", [])
        self.piped: str = row.get("piped", "")
        self.file: str = row.get("file", "")
        self.uses = [_use(entry) for entry in row.get("can", ())]

    def operands(self, argv: Sequence[str], start: int = 1) -> Iterator[int]:
        """The positions of the words that are neither options nor the values of options."""
        index = start
        while index < len(argv):
            if not argv[index].startswith("-"):
                yield index
            index += 2 if argv[index] in self.valued else 1


def _use(entry: dict[str, Any]) -> Use:
    words = [word.split("|") for word in entry.get("when", "").split()]
    details = {key: value for key, value in entry.items() if key not in ("do", "when")}
    subcommand = tuple(word for word in words if not word[0].startswith("-"))
    options = tuple(word for word in words if word[0].startswith("-"))
    return Use(entry["do"], subcommand=subcommand, options=options, **details)


@cache
def _sections() -> Sections:
    return Sections(tables_in("commands/programs"))


@cache
def program_names() -> dict[str, str]:
    """Every name and alias, with the program's main name."""
    names: dict[str, str] = {}
    for name, text in _sections().texts.items():
        aliases = text.partition("also = [")[2].partition("]")[0].split('"')[1::2]
        names |= dict.fromkeys((name, *aliases), name)
    return names


def base_name(word: str) -> str:
    """`C:\\Tools\\NPX.cmd` and `/usr/bin/npx` are both `npx`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    return name.removesuffix(".exe").removesuffix(".cmd").removesuffix(".bat")


@lru_cache(maxsize=1024)
def find_program(word: str) -> Program | None:
    name = base_name(word).partition("@")[0]
    found = program_names().get(name) or program_names().get(re.sub(r"[\d.]{1,8}$", "", name))
    return Program(found, _sections().table(found)) if found else None
