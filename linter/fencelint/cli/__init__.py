"""The command line. It reads options and calls the library."""

from fencelint.cli.program import main

__all__ = ["main"]
