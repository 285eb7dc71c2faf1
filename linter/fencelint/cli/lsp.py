"""The `lsp` command."""

import importlib.util
from optparse import SUPPRESS_HELP

from fencelint.cli import options
from fencelint.cli.command import command
from fencelint.source.errors import FencelintError


# Some editors always pass `--stdio`.
@command("", options.flag("--stdio", help=SUPPRESS_HELP))
def lsp(**_given: bool) -> int:
    """Serve diagnostics, fixes and hovers to an editor, on standard input and output."""
    if importlib.util.find_spec("pygls") is None:
        raise FencelintError("the language server needs pygls; install fencelint with its `lsp` extra")
    from fencelint.lsp.server import server

    server.start_io()
    return 0
