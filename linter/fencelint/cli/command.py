"""A subcommand: a function whose operands and options are read from the command line.

optparse lets options stand between operands, which argparse does not, and loads in a quarter of click's time.
"""

import os
import sys
from collections.abc import Callable, Sequence
from optparse import Option, OptionParser
from textwrap import dedent
from typing import NoReturn


class UsageError(Exception):
    """The command line makes no sense."""


class _Parser(OptionParser):
    def error(self, msg: str) -> NoReturn:
        raise UsageError(msg)

    def print_help(self, file: object = None) -> None:
        print(self.format_help(), end="")

    def refuse_abbreviations(self, arguments: list[str]) -> None:
        """optparse would take `--unsafe` for `--unsafe-fixes`, and a later option could change what that means."""
        words = iter(arguments)
        for word in words:
            if word == "--" or not (word.startswith("-") or self.allow_interspersed_args):
                return
            name, equals, _ = word.partition("=")
            option = self.get_option(name)
            if option is None and word.startswith("--"):
                self.error(f"no such option: {name}")
            if option and option.takes_value() and not equals:
                next(words, None)


class Command:
    def __init__(self, run: Callable[..., int], operands: str, options: Sequence[Option], options_first: bool) -> None:
        self.name = run.__name__
        self.summary, _, details = (run.__doc__ or "").partition("\n")
        self.details = dedent(details).strip()
        self.usage = f"fencelint {self.name} [OPTIONS] {operands}".rstrip()
        self._run = run
        self._operands = operands.split()
        self._options = options
        self._options_first = options_first

    def __call__(self, arguments: list[str]) -> int:
        """The exit status."""
        usage = "\n\n".join(filter(None, (self.usage, self.summary, self.details)))
        parser = _Parser(usage, self._options)
        if self._options_first:
            parser.disable_interspersed_args()
        parser.refuse_abbreviations(arguments)
        given, words = parser.parse_args(arguments)
        if os.name == "nt" and not self._options_first:
            words = _expanded(words)
        required = [each for each in self._operands if not each.startswith("[")]
        if len(words) < len(required):
            raise UsageError(f"{required[len(words)]} is missing")
        if len(words) > len(self._operands) and not self.usage.endswith("..."):
            raise UsageError(f"unexpected argument: {words[len(self._operands)]}")
        return int(self._run(*words, **vars(given)))


def _expanded(words: list[str]) -> list[str]:
    """On Windows, no shell has expanded `~` and wildcards."""
    from glob import glob

    return [path for word in words for path in glob(os.path.expanduser(word), recursive=True) or [word]]


def command(operands: str, *options: Option, options_first: bool = False) -> Callable[[Callable[..., int]], Command]:
    """`operands` is written as in a usage line: `REF [PATHS]...`."""
    return lambda run: Command(run, operands, options, options_first)


def tell(message: str, end: str = "\n") -> None:
    """Write to standard error, unless it is closed."""
    if sys.stderr:
        print(message, end=end, file=sys.stderr, flush=True)
