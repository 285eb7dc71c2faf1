"""The `fencelint` command: its subcommands, and how failures become exit status 2."""

import gc
import importlib
import io
import os
import sys
from contextlib import suppress

from fencelint.cli.command import Command, UsageError, tell
from fencelint.source.errors import FencelintError
from fencelint.version import __version__

# The module of each command, which is imported when the command is used.
_COMMANDS = {
    "audit": "audit",
    "baseline": "check",
    "can": "ask",
    "check": "check",
    "diff": "check",
    "explain": "rules",
    "harden": "harden",
    "lsp": "lsp",
    "prose": "ask",
    "rules": "rules",
    "vet": "vet",
}
_HELP = """Usage: fencelint [OPTIONS] COMMAND [ARGS]...

Work out what coding agents can really do in a repository.

With no command, `check` runs. Exit status: 0 clean, 1 findings, 2 fencelint failed.

Options:
  --version   Show the version and exit.
  -h, --help  Show this message and exit.

Commands:"""


def _command(name: str) -> Command:
    command: Command = getattr(importlib.import_module(f"fencelint.cli.{_COMMANDS[name]}"), name)
    return command


def _run(arguments: list[str]) -> int:
    first = arguments[0] if arguments else ""
    if "_FENCELINT_COMPLETE" in os.environ:
        # A shell profile evaluates what this prints, and a report quotes the repository's text.
        raise FencelintError("there is no shell completion; remove the line that sets _FENCELINT_COMPLETE")
    if first == "--version":
        print(f"fencelint, version {__version__}")
        return 0
    if first in ("-h", "--help"):
        print(_HELP, *(f"  {name:<9} {_command(name).summary}" for name in _COMMANDS), sep="\n")
        return 0
    name, *rest = arguments if first in _COMMANDS else ["check", *arguments]
    command = _command(name)
    try:
        return command(rest)
    except UsageError as error:
        tell(f"Usage: {command.usage}\nTry 'fencelint {name} --help' for help.\n\nError: {_printable(str(error))}")
        return 2


def _printable(text: str) -> str:
    from fencelint.report.escaping import visible
    from fencelint.secrets.masking import Masker

    return visible(Masker().text(text))


def _status(arguments: list[str]) -> int:
    try:
        try:
            return _run(arguments)
        finally:
            if sys.stdout and not sys.stdout.closed:
                sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Whoever read the output has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if os.environ.get("FENCELINT_DEBUG"):
            raise
        is_expected = isinstance(error, FencelintError | OSError)
        cause = str(error) if is_expected else f"internal error: {error!r}; set FENCELINT_DEBUG=1 for details"
        with suppress(OSError):
            tell(f"fencelint: {_printable(cause)}")
    return 2


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Nearly everything made lives until the end, so frequent collections only cost time.
    gc.set_threshold(200_000, 5, 5)
    sys.exit(_status(sys.argv[1:]))


def script() -> None:
    """`main` as a whole process. Taking the interpreter apart at the end would add a tenth to a scan."""
    try:
        main()
    except SystemExit as ending:
        os._exit(int(ending.code or 0))
