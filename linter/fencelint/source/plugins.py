"""Entry points, by which installed packages add rules and agents."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, reduce

from fencelint.source.errors import FencelintError
from fencelint.source.records import Record


class Plugin(Record):
    name: str
    target: str
    """`package.module`, or `package.module:attribute`."""

    def load(self) -> object:
        module, _, attribute = self.target.partition("[")[0].strip().partition(":")
        try:
            return reduce(getattr, attribute.replace(".", " ").split(), importlib.import_module(module.strip()))
        except Exception as error:
            raise self.failure(f"failed to load: {error!r}") from error

    def failure(self, what: str) -> FencelintError:
        return FencelintError(f"the plugin `{self.name}` ({self.target}) {what}")


@cache
def _declarations() -> list[str]:
    """Importing importlib.metadata would take a tenth of a scan, so the installers' own files are read here."""
    by_package: dict[str, str] = {}
    for folder in filter(os.path.isdir, sys.path):
        for name in sorted(name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info"))):
            with suppress(OSError), open(os.path.join(folder, name, "entry_points.txt"), encoding="utf-8") as file:
                by_package.setdefault(name.rpartition(".")[0].partition("-")[0], file.read())
    return list(by_package.values())


def plugins(group: str) -> Iterator[Plugin]:
    for text in _declarations():
        section = text.partition(f"[{group}]")[2].partition("\n[")[0]
        for line in section.splitlines():
            name, equals, target = line.partition("=")
            if equals:
                yield Plugin(name.strip(), target.strip())
