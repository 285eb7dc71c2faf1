"""Rules, and how they are found: every installed package that names the `fencelint.rules` entry point."""

from __future__ import annotations

import importlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib.machinery import all_suffixes
from types import ModuleType
from typing import Any, NamedTuple

from fencelint.model.findings import Finding, Level
from fencelint.source.errors import FencelintError
from fencelint.source.plugins import Plugin, plugins

Check = Callable[[Any], Iterable[Finding]]
"""It takes a `fencelint.Project`."""


class Rule(NamedTuple):
    id: str
    summary: str
    level: Level
    cwe: tuple[int, ...]
    check: Check
    heading: str = ""
    """If set, text output shows several findings in one file as one block under it; `{count}` is their number."""

    @property
    def family(self) -> str:
        return self.id.partition("/")[0]

    @property
    def page(self) -> str:
        """The Markdown file beside the rule's module, or else the function's docstring."""
        path = os.path.splitext(sys.modules[self.check.__module__].__file__ or "")[0] + ".md"
        if not os.path.exists(path):
            return self.check.__doc__ or self.summary
        with open(path, encoding="utf-8") as file:
            return file.read()

    def is_named_by(self, names: Iterable[str]) -> bool:
        return any(name.rstrip("/*") in (self.id, self.family) for name in names)


def rule(
    rule_id: str, summary: str, *, level: Level = "warning", cwe: Iterable[int] = (), heading: str = ""
) -> Callable[[Check], Rule]:
    """Make a rule of a function that takes a `Project` and yields findings."""
    if not re.fullmatch(r"[a-z][a-z0-9-]*/[a-z][a-z0-9-]*", rule_id):
        raise ValueError(f"a rule id has the form family/name, not {rule_id!r}")
    return lambda check: Rule(rule_id, summary, level, tuple(cwe), check, heading)


def _rules_in(loaded: object, projects: Sequence[object] | None) -> Iterator[Rule]:
    if isinstance(loaded, Rule):
        yield loaded
    elif isinstance(loaded, ModuleType):
        applies_to = getattr(loaded, "applies_to", None)
        if projects is not None and applies_to and not any(map(applies_to, projects)):
            return
        yield from (value for value in vars(loaded).values() if isinstance(value, Rule))
        for name in _modules_of(loaded):
            yield from _rules_in(importlib.import_module(name), projects)


@cache
def _modules_of(package: ModuleType) -> list[str]:
    """pkgutil would take five times as long over this."""
    names = set()
    for entry in (entry for folder in getattr(package, "__path__", ()) for entry in os.scandir(folder)):
        is_package = entry.is_dir() and os.path.exists(os.path.join(entry, "__init__.py"))
        if is_package or entry.name.endswith(tuple(all_suffixes())):
            names.add(entry.name.partition(".")[0])
    return [f"{package.__name__}.{name}" for name in sorted(names - {"", "__init__"})]


@cache
def _plugins() -> list[tuple[Plugin, object]]:
    return [(plugin, plugin.load()) for plugin in plugins("fencelint.rules")]


def rules_for(projects: Sequence[object] | None) -> dict[str, Rule]:
    """A package of rules is imported only if its function `applies_to`, where it has one, holds for a project."""
    rules: dict[str, Rule] = {}
    for plugin, loaded in _plugins():
        try:
            found = list(_rules_in(loaded, projects))
        except FencelintError:
            raise
        except Exception as error:
            raise plugin.failure(f"failed to load: {error!r}") from error
        if not found and not (projects and list(_rules_in(loaded, None))):
            raise plugin.failure("holds no rule")
        for each in found:
            if rules.setdefault(each.id, each) is not each:
                raise plugin.failure(f"defines `{each.id}`, which already exists")
    return dict(sorted(rules.items()))


@cache
def all_rules() -> dict[str, Rule]:
    return rules_for(None)
