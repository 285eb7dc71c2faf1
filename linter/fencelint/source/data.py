"""fencelint's own tables, which are TOML files inside the package."""

import os
from functools import cache
from typing import Any

import tomli

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


@cache
def table(path: str) -> dict[str, Any]:
    """A path starts at the package, unless it is absolute."""
    with open(os.path.join(_PACKAGE, path), "rb") as file:
        return tomli.load(file)


def bytes_in(path: str) -> bytes:
    with open(os.path.join(_PACKAGE, path), "rb") as file:
        return file.read()


@cache
def tables_in(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in sorted(os.listdir(os.path.join(_PACKAGE, folder))) if name.endswith(".toml")]


class Sections:
    """The top-level tables of some files, each parsed when it is asked for."""

    def __init__(self, paths: list[str]) -> None:
        self.texts: dict[str, str] = {}
        for path in paths:
            with open(os.path.join(_PACKAGE, path), encoding="utf-8") as file:
                for section in f"\n{file.read()}".split("\n[")[1:]:
                    name, _, body = section.partition("]\n")
                    self.texts[name.strip('"')] = body

    def table(self, name: str) -> dict[str, Any]:
        return tomli.loads(self.texts[name])
