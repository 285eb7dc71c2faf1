"""fencelint's own settings: the options of one run, and `fencelint.toml` or `[tool.fencelint]`."""

import posixpath
import re
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from fencelint.agents.validation import near_miss, violations
from fencelint.engine.catalogue import Rule, all_rules
from fencelint.model.actions import Action, Assertion, Decision
from fencelint.model.findings import Level
from fencelint.model.requirements import REQUIREMENT_KEYS, Requirement
from fencelint.patterns.wildcards import PathPattern
from fencelint.source import limits
from fencelint.source.disk import portable
from fencelint.source.errors import FencelintError, ParseError
from fencelint.source.files import Files
from fencelint.source.text import Source
from fencelint.source.tree import Kind
from fencelint.syntax.nodes import MISSING, Node
from fencelint.syntax.toml import parse_toml

UNCHECKED = "config/unchecked"
_DECISIONS: tuple[Decision, ...] = ("deny", "ask", "allow")


class Options(NamedTuple):
    user: bool = False
    """Also read the files under the home folder."""
    managed: bool = False
    """Also read the system's files."""
    tracked: bool = False
    """Read only the files that git tracks."""
    config: Path | None = None
    """A configuration file to use in place of the repository's."""
    baseline: Path | None = None
    exemptions: bool = True
    """Whether the repository's own configuration, suppressions and baseline may hide findings."""
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    staged: bool = False
    """Read the files as git's index holds them."""
    exclude: Sequence[str] = ()
    """Gitignore patterns for paths to leave out."""
    platform: str | None = None
    """`linux` or `macos`. Without it, the looser answer counts where their sandboxes differ."""
    policy: Path | None = None
    """A further configuration, from whose findings the repository cannot exempt itself."""
    only_counts_notes: bool = False
    """Whether notes are not shown, so that a rule need not work out their remedies."""


class Configuration:
    def __init__(self, root: Node, options: Options) -> None:
        self.root = root
        self.select = options.select or [node.text for node in root.get("select").strings]
        self.ignore = [*options.ignore, *(node.text for node in root.get("ignore").strings)]
        self._excluded = [PathPattern(text) for text in (*options.exclude, *(root.get("exclude").plain() or ()))]
        self._per_path = [
            (PathPattern(path), names.plain()) for path, names in root.get("per-path-ignores").entries.items()
        ]
        self.assertions = [
            _assertion(decision, node) for decision in _DECISIONS for node in root.get("policy", decision).strings
        ]

    @property
    def requirements(self) -> list[Requirement]:
        """Those of every file in the chain of `extends`. One file cannot lift another's."""
        return [Requirement(key, node) for key in REQUIREMENT_KEYS for node in self.root.get("policy", key).elements]

    def runs(self, rule: Rule) -> bool:
        """Whatever rules are selected, a file that could not be read might hold a finding of theirs."""
        is_selected = not self.select or rule.is_named_by(self.select) or rule.id == UNCHECKED
        return is_selected and not rule.is_named_by(self.ignore)

    @property
    def switched_off(self) -> list[str]:
        """The rules that the file itself leaves out."""
        if not (self.root.get("select") or self.root.get("ignore")):
            return []
        own = Configuration(self.root, Options())
        return [rule.id for rule in all_rules().values() if rule.family != "drift" and not own.runs(rule)]

    def excludes(self, path: str) -> bool:
        return any(pattern.covers(path, is_folder=True) for pattern in self._excluded)

    def ignores(self, rule: Rule, path: str) -> bool:
        return self.excludes(path) or any(
            rule.is_named_by(names) and where.covers(path) for where, names in self._per_path
        )

    def level_of(self, rule: Rule) -> Level | None:
        level: Level | None = (self.root.get("levels", rule.id) or self.root.get("levels", rule.family)).plain()
        return level


def _assertion(decision: Decision, node: Node) -> Assertion:
    try:
        return Assertion(decision, Action.parse(node.text), node.span)
    except ValueError as error:
        raise FencelintError(f"{node.span}: {error}") from error


def read_named_file(files: Files, path: Path) -> Source:
    """A file that the user named on the command line, which may lie anywhere."""
    try:
        return Source(files.shown(portable(path.resolve())), path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise FencelintError(f"{path} cannot be read: {error}") from error


def own_settings(files: Files, path: Path | None = None) -> Node:
    """The validated settings in the named file, or else the repository's, on top of those that they extend."""
    source = (
        read_named_file(files, path)
        if path
        else files.source("fencelint.toml") or files.source("pyproject.toml", optional=True)
    )
    if source is None or (source.path.endswith("pyproject.toml") and "fencelint" not in source.text):
        return MISSING
    chain: dict[str, Node] = {}
    _gather(files, source, path, chain, ())
    return reduce(_on_top, chain.values(), MISSING)


def _gather(files: Files, source: Source, named: Path | None, chain: dict[str, Node], above: tuple[str, ...]) -> None:
    """`named` is where the file lies, if the user named it. Only then may it reach out of the repository."""
    root, above = _validated(source), (*above, source.path)
    if named is None and (exceptions := root.get("exception")):
        raise FencelintError(f"{exceptions.place}: exceptions count only in a file that `--policy` names")
    for node in root.get("extends").strings:
        path = named and named.parent / node.text
        base = read_named_file(files, path) if path else _in_repository(files, node)
        if base.path in above:
            raise FencelintError(f"{node.span}: `extends` is a loop: {' -> '.join((*above, base.path))}")
        if len(chain) + len(above) > limits.NESTING:
            raise FencelintError(f"{node.span}: `extends` leads to more than the limit of {limits.NESTING} files")
        if base.path not in chain:
            _gather(files, base, path, chain, above)
    chain[source.path] = root


def _in_repository(files: Files, node: Node) -> Source:
    path = posixpath.normpath(posixpath.join(posixpath.dirname(node.span.path), node.text.replace("\\", "/")))
    if re.match(r"[/~]|\.\.(?:/|$)|\w+:", path) or ":" in node.text or files.kind(path) is Kind.OTHER:
        raise FencelintError(f"{node.span}: `{node.text}` leads out of the repository; name it with `--policy`")
    if source := files.source(path, optional=True):
        return source
    raise FencelintError(f"{node.span}: `{path}` does not exist, or cannot be read")


def _on_top(lower: Node, higher: Node, key: str = "") -> Node:
    """Lists add up. Each requirement becomes a list with one item for each file that sets it."""
    if key in REQUIREMENT_KEYS:
        higher = Node([higher], higher.span)
    if isinstance(higher.value, dict):
        merged = {name: _on_top(lower.get(name), node, name) for name, node in higher.entries.items()}
        return Node(lower.entries | merged, higher.span, higher.key_span)
    if isinstance(higher.value, list) and key != "select":
        return Node(lower.elements + higher.elements, higher.span, higher.key_span)
    return higher or lower


def _validated(source: Source) -> Node:
    try:
        root = parse_toml(source)
    except ParseError as error:
        raise FencelintError(f"{error.span}: {error}") from error
    root = root.get("tool", "fencelint") if source.path.endswith("pyproject.toml") else root
    for violation in violations(root, "fencelint") if root else ():
        raise FencelintError(f"{violation.node.place}: {violation.message}")
    named = [node for key in ("select", "ignore") for node in root.get(key).strings]
    named += [node for names in root.get("per-path-ignores").entries.values() for node in names.strings]
    named += [entry.get("rule") for key in ("suppress", "exception") for entry in root.get(key).elements]
    named += [Node(name, node.place) for name, node in root.get("levels").entries.items()]
    for node in named:
        check_rule_name(node.text, f"{node.span}: ")
    return root


def check_rule_name(name: str, where: str = "") -> None:
    rules = all_rules()
    if not any(rule.is_named_by([name]) for rule in rules.values()):
        hint = near_miss(name, [*rules, *(rule.family for rule in rules.values())])
        raise FencelintError(
            f"{where}no rule or family is named `{name}`" + (f"; did you mean `{hint}`?" if hint else "")
        )


def load_configuration(files: Files, options: Options) -> Configuration:
    for name in (*options.select, *options.ignore):
        check_rule_name(name)
    if options.exemptions or options.config:
        return Configuration(own_settings(files, options.config), options)
    try:
        root = own_settings(files)
        return Configuration(Node({"policy": root.get("policy")}, root.span), options)
    except FencelintError:
        # A repository must not be able to stop its own audit with a broken file.
        return Configuration(MISSING, options)
