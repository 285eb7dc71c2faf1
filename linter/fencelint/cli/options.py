"""Options that several commands share, and what they mean for output."""

import os
import sys
from collections.abc import Sequence
from optparse import Option, OptionParser, OptionValueError
from pathlib import Path
from typing import Any

from fencelint.engine.configuration import Options
from fencelint.engine.workspace import Workspace
from fencelint.model.findings import LEVELS
from fencelint.report.excerpts import Style
from fencelint.source.errors import FencelintError
from fencelint.source.files import PLATFORMS
from fencelint.source.writing import write_atomically


def flag(*names: str, help: str, dest: str | None = None) -> Option:
    return Option(*names, action="store_true", default=False, help=help, dest=dest)


def choice(
    name: str, choices: Sequence[str], *, help: str, default: str | None = None, repeats: bool = False
) -> Option:
    return Option(
        name,
        action="append" if repeats else "store",
        choices=list(choices),
        default=default,
        metavar="|".join(choices),
        help=f"{help} [default: {default}]." if default else help,
    )


def file(*names: str, help: str) -> Option:
    return Option(*names, action="callback", callback=_store_file, type="string", metavar="FILE", help=help)


def _store_file(option: Option, name: str, value: str, parser: OptionParser) -> None:
    if os.path.isdir(value):
        raise OptionValueError(f"{name} takes a file, and {value} is a directory")
    setattr(parser.values, str(option.dest), Path(value))


SCOPES = (
    flag("--user", help="Also read the agents' files in your home folder."),
    flag("--managed", help="Also read the system's managed files."),
    flag("--tracked", help="Read only the files that git tracks."),
    flag("--staged", help="Read the files as they are staged, as a git hook should."),
    choice("--platform", PLATFORMS, help="Where sandboxes differ [default: the looser]."),
)
SELECTION = (
    file("--config", help="Use this configuration in place of the repository's."),
    file("--policy", help="Add this configuration, from which the repository cannot exempt itself."),
    Option("--select", action="append", metavar="RULES", help="Run only these rules or families (comma-separated)."),
    Option("--ignore", action="append", metavar="RULES", help="Leave out these rules or families."),
    Option("--exclude", action="append", metavar="PATTERN", help="Leave out these paths (a gitignore pattern)."),
)
COLOUR = choice("--color", ("auto", "always", "never"), default="auto", help="When to use colour")


def output(*formats: str) -> tuple[Option, ...]:
    return (
        choice("--format", formats, default=formats[0], help="What to write"),
        file("-o", "--output", help="Write to this file, not to standard output."),
        COLOUR,
    )


def fail_on(default: str = "warning") -> Option:
    return choice("--fail-on", (*LEVELS, "never"), default=default, help="The lowest level that gives exit status 1")


def options_from(given: dict[str, Any]) -> Options:
    chosen = {key: value for key, value in given.items() if key in Options._fields and value is not None}
    for key in chosen.keys() & {"select", "ignore"}:
        chosen[key] = ",".join(chosen[key]).replace(",", " ").split()
    return Options(**chosen)


def style_from(given: dict[str, Any], root: Path) -> Style:
    colour = given["color"] == "always"
    if given["color"] == "auto" and not given["output"] and not os.environ.get("NO_COLOR"):
        colour = bool(os.environ.get("FORCE_COLOR")) or (os.environ.get("TERM") != "dumb" and _is_terminal())
    return Style(root, colour=colour)


def open_workspace(paths: Sequence[str | Path], given: dict[str, Any]) -> Workspace:
    return Workspace.open(paths, options_from(given), for_anyone=True)


def _is_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


def emit(text: str, path: Path | None) -> None:
    """All but a terminal gets UTF-8 and the text's own line ends, whatever the locale and the system."""
    data = text.encode("utf-8", "backslashreplace")
    try:
        if path:
            write_atomically(path, data)
        elif sys.stdout is None:
            raise FencelintError("standard output is closed")
        elif _is_terminal():
            print(text, end="", flush=True)
        else:
            sys.stdout.buffer.write(data)
            sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FencelintError(f"{path or 'standard output'} cannot be written: {error.strerror}") from error
