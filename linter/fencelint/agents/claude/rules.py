"""Permission rules: `Tool` and `Tool(specifier)`, and what each matches."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from fencelint.model.actions import Decision
from fencelint.model.edits import RemoveItem
from fencelint.model.entries import Permission
from fencelint.patterns.addresses import host_of, port_of
from fencelint.patterns.index import PieceIndex
from fencelint.patterns.sets import Glob, Paths
from fencelint.patterns.wildcards import PathPattern, star_match
from fencelint.source.records import Record
from fencelint.syntax.nodes import Node

SHELL_TOOLS = ("Bash", "PowerShell")
PATH_TOOLS = ("Read", "Edit", "Write", "MultiEdit", "NotebookEdit", "Glob", "Grep")


class Roots(Record):
    """Where the paths in a file's rules start from."""

    project: str
    home: str
    anchor: str
    """For a path with one leading slash."""


class PermissionRule:
    def __init__(self, node: Node, decision: Decision, roots: Roots | None = None) -> None:
        self.node = node
        self.span = node.span
        self.text = node.text
        self.decision = decision
        self.roots = roots or Roots("/", "/", "/")
        tool, parenthesis, rest = self.text.partition("(")
        self.tool = "Agent" if tool == "Task" else tool
        self.specifier = rest[:-1].replace("\\(", "(").replace("\\)", ")") if parenthesis else None
        self.is_well_formed = (not parenthesis or (len(rest) > 1 and rest.endswith(")"))) and self._loads()

    def _loads(self) -> bool:
        if self.tool.startswith("mcp__"):
            return self.specifier is None
        if not self.tool or self.tool[0].islower():
            return False
        if self.specifier is None:
            return True
        if self.tool == "WebFetch":
            return self.specifier == "*" or (self.specifier.startswith("domain:") and "://" not in self.specifier)
        return self.specifier != ":*" and not (self.tool in PATH_TOOLS and self.specifier.endswith(":*"))

    @property
    def is_blanket(self) -> bool:
        return self.specifier is None or (self.specifier == "*" and self.tool not in PATH_TOOLS)

    @property
    def removal(self) -> RemoveItem | None:
        is_item = self.span.path.endswith(".json") and self.span.text.startswith('"')
        return RemoveItem(self.span) if is_item else None

    def names(self, tool: str) -> bool:
        if "*" in self.tool:
            has_server = re.match(r"mcp__[^*]+?__", self.tool)
            return (self.decision != "allow" or bool(has_server)) and star_match(self.tool, tool)
        return tool == self.tool or (self.tool.startswith("mcp__") and tool.startswith(f"{self.tool}__"))

    @cached_property
    def pattern(self) -> str:
        """A command specifier with `:*` written as ` *`."""
        specifier = (self.specifier or "*").strip()
        return f"{specifier[:-2]} *" if specifier.endswith(":*") else specifier

    def matches_command(self, command: str) -> bool:
        pattern = self.pattern
        if self.tool == "PowerShell":
            pattern, command = pattern.lower(), command.lower()
        if "*" not in pattern:
            return command == pattern
        if (self.specifier or "").endswith(" :*"):
            return False
        command, pattern = " ".join(command.split()), " ".join(pattern.split())
        if (self.specifier or "").endswith(":*") and "*" in pattern[:-2]:
            # Before a final `:*`, another `*` is only a character.
            return command == pattern[:-2] or command.startswith(pattern[:-1])
        if pattern.endswith(" *") and pattern.count("*") == 1 and command == pattern[:-2]:
            return True
        return star_match(pattern, command)

    @cached_property
    def commands(self) -> Glob:
        """The set that `matches_command` accepts, of commands with single spaces."""
        pattern = self.pattern.lower() if self.tool == "PowerShell" else self.pattern
        if "*" not in pattern or (self.specifier or "").endswith(" :*"):
            return Glob.literal(pattern)
        pattern = " ".join(pattern.split())
        if (self.specifier or "").endswith(":*") and "*" in pattern[:-2]:
            return Glob(f"{pattern[:-1]}\0", pattern[:-2], star="\0")
        return Glob.command(pattern)

    @property
    def is_exception(self) -> bool:
        return (self.specifier or "").startswith("!")

    @property
    def is_relative(self) -> bool:
        return not (self.specifier or "").startswith(("/", "~/"))

    @cached_property
    def paths(self) -> Paths:
        path = (self.specifier or "").removeprefix("!")
        if path.startswith("~/"):
            return Paths(self.roots.home, PathPattern(path[1:], anchored=True))
        if path.startswith("/"):
            return Paths("/" if path.startswith("//") else self.roots.anchor, PathPattern(path, anchored=True))
        path = path.removeprefix("./")
        floats = self.decision != "allow" and path.endswith("/**") and path.count("/") == 1
        return Paths(self.roots.project, PathPattern(path, anchored=False if floats else None))

    @cached_property
    def hosts(self) -> Glob:
        """A star stands for one label, but for any number of them in `*` and `*.example.com`."""
        pattern = self.domain or ""
        pattern = pattern.lower() if port_of(pattern) else host_of(pattern)
        is_deep = pattern == "*" or (pattern.startswith("*.") and "*" not in pattern[1:])
        return Glob(pattern, stop="" if is_deep or "*" not in pattern else ".")

    def as_entry(self) -> Permission:
        if self.tool == "Bash":
            kind, pattern = "run", self.pattern
        elif self.tool in ("Read", "Edit", "Write"):
            kind, pattern = self.tool.lower(), self.paths.base + "/".join(self.paths.pattern.segments)
        elif self.tool == "WebFetch":
            kind, pattern = "fetch", self.domain or "*"
        elif self.tool.startswith("mcp__") and self.tool.count("__") == 1:
            kind, pattern = "tool", f"{self.tool}__*"
        else:
            kind, pattern = "tool", f"{self.tool}({self.pattern})" if self.specifier else self.tool
        return Permission(self.decision, kind, pattern, self.span, self.text, self.removal)

    @property
    def domain(self) -> str | None:
        is_domain = self.tool == "WebFetch" and (self.specifier or "").startswith("domain:")
        return (self.specifier or "").removeprefix("domain:") if is_domain else None


class RuleList:
    """The allow, ask or deny rules of one file."""

    def __init__(self, rules: list[PermissionRule]) -> None:
        self.written = rules
        self.texts = {rule.text for rule in rules}
        self.loaded = [rule for rule in rules if rule.is_well_formed]
        self._blanket: dict[str, list[PermissionRule]] = {}
        self._specific: dict[str, list[PermissionRule]] = {}

        for rule in self.loaded:
            if rule.is_blanket:
                self._blanket.setdefault("*" if "*" in rule.tool else rule.tool, []).append(rule)

            else:
                self._specific.setdefault(rule.tool, []).append(rule)

        self._indexes: dict[str, PieceIndex[PermissionRule]] = {}

    def _candidates(self, tool: str, subject: str) -> list[PermissionRule]:
        if tool not in self._indexes:
            self._indexes[tool] = PieceIndex(self.specific(tool), _pieces)
        return self._indexes[tool].candidates(subject)

    def blanket(self, tool: str) -> Iterator[PermissionRule]:
        keys = dict.fromkeys((tool, "__".join(tool.split("__")[:2]), "*"))
        return (rule for key in keys for rule in self._blanket.get(key, ()) if rule.names(tool))

    def specific(self, tool: str) -> list[PermissionRule]:
        return self._specific.get(tool, [])

    def for_command(self, command: str) -> list[PermissionRule]:
        """The one with the most fixed words comes first."""
        found = (rule for rule in self._candidates("Bash", " ".join(command.split())) if rule.matches_command(command))
        return sorted(found, key=_fixed_words, reverse=True)

    def for_path(self, tool: str, path: str) -> PermissionRule | None:
        """The last rule that holds. A `!` rule takes back the relative rules above it."""
        found: list[PermissionRule] = []
        for rule in self._candidates(tool, path):
            if rule.paths.matches(path):
                found = [each for each in found if not each.is_relative] if rule.is_exception else [*found, rule]
        return found[-1] if found else None


def _pieces(rule: PermissionRule) -> Sequence[str]:
    return [" ".join(piece.split()) for piece in rule.commands.pieces] if rule.tool == "Bash" else rule.paths.pieces


def _fixed_words(rule: PermissionRule) -> int:
    head, star, _ = rule.pattern.partition("*")
    return len(head.split()) - (1 if star and head[-1:].strip() else 0)


def split_rules(node: Node) -> list[Node]:
    """The rules in a list, or in a string that separates them with commas or spaces outside parentheses."""
    rules = []
    for item in node.strings:
        depth, start, remaining = 0, 0, item.span
        for index, character in enumerate(item.text + " "):
            depth = max(0, depth + (character == "(") - (character == ")"))
            if index == len(item.text) or (depth == 0 and (character == "," or character.isspace())):
                if text := item.text[start:index]:
                    span = remaining.narrowed(text)
                    rules.append(Node(text, span))
                    remaining = remaining if span is remaining else remaining._replace(start=span.end)
                start = index + 1
    return rules
