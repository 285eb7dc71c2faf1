"""`.rules` files: prefix rules and network rules."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice, product

from fencelint.commands.table import find_program
from fencelint.model.actions import Decision
from fencelint.model.edits import Replace
from fencelint.model.policy import Flaw
from fencelint.patterns.index import PieceIndex
from fencelint.source.deferred import deferred
from fencelint.source.errors import ParseError, Unchecked
from fencelint.source.records import Record
from fencelint.source.text import Source, Span
from fencelint.syntax.nodes import MISSING, Node
from fencelint.syntax.starlark import Call, parse_starlark

DECISIONS: dict[str, Decision] = {"allow": "allow", "prompt": "ask", "forbidden": "deny"}
_PARAMETERS = {
    "prefix_rule": ("pattern", "decision", "match", "not_match", "justification"),
    "network_rule": ("host", "protocol", "decision", "justification"),
    "host_executable": ("name", "paths"),
}
_MAX_PREFIXES = 256
# A star elsewhere would be cut off with all that follows it, and quoted text or SQL is one argument.
_PLAIN_WORDS = deferred(r"(?!.* -[ce] |.*: )[\w./~=@+: -]+(?: \*)?")


class PrefixRule(Record):
    tokens: list[list[str]]
    """The alternatives for each leading word."""
    decision: Decision
    span: Span
    removal: Replace | None = None
    is_implied: bool = False

    def matches(self, argv: Sequence[str]) -> bool:
        return len(argv) >= len(self.tokens) and all(w in choice for w, choice in zip(argv, self.tokens, strict=False))

    def prefixes(self) -> Iterator[tuple[str, ...]]:
        return islice(product(*self.tokens), _MAX_PREFIXES)


class RulesFile:
    def __init__(self, source: Source) -> None:
        self.rules: list[PrefixRule] = []
        self.hosts: list[tuple[Node, Decision]] = []
        self.flaws: list[Flaw] = []
        self.gaps: list[Unchecked] = []
        self.error: ParseError | None = None
        try:
            if source.bom:
                raise ParseError("it starts with a byte order mark", source.span(0, 1))
            for call in parse_starlark(source):
                if isinstance(call, Unchecked):
                    self.gaps.append(call)
                else:
                    self._add(call)
        except Unchecked as gap:
            self.gaps.append(gap)
        except ParseError as error:
            self.error = error

    def _add(self, call: Call) -> None:
        if call.name not in _PARAMETERS:
            raise ParseError(f"`{call.name}` is not a function that Codex knows", call.span.first_line())
        given = dict(zip(_PARAMETERS[call.name], call.arguments, strict=False)) | call.keywords
        if unknown := [name for name in given if name not in _PARAMETERS[call.name]]:
            raise ParseError(f"`{call.name}` has no `{unknown[0]}` argument", given[unknown[0]].span)
        decision = given.get("decision", MISSING)
        if call.name == "network_rule":
            host = given.get("host", Node("*", call.span))
            if re.search(r"[*/]", host.text):
                raise ParseError("`host` must be one exact host", host.span)
            if decision.text != "prompt":
                self.hosts.append((host, "allow" if decision.text == "allow" else "deny"))
        elif call.name == "prefix_rule":
            if decision and decision.text not in DECISIONS:
                raise ParseError('`decision` must be "allow", "prompt" or "forbidden"', decision.span)
            self._add_prefix(given, DECISIONS[decision.text or "allow"], call.span)

    def _add_prefix(self, given: dict[str, Node], decision: Decision, whole: Span) -> None:
        pattern = given.get("pattern", MISSING)
        tokens = [[choice.text for choice in token.strings] for token in pattern.elements]
        if not tokens or not all(tokens):
            raise ParseError(
                "`pattern` must be a list of words that is not empty", (pattern.span if pattern else whole)
            )
        if (reason := given.get("justification", MISSING)) and not reason.text.strip():
            raise ParseError("`justification` is blank", reason.span)
        stands_alone = whole.column == 1 and whole.start < pattern.span.start < whole.end
        starts = whole.source.line_starts
        lines = whole.source.span(whole.start, starts[whole.end_line] if whole.end_line < len(starts) else None)
        removal = Replace(lines, "") if stands_alone and all(len(choice) == 1 for choice in tokens) else None
        rule = PrefixRule(tokens, decision, pattern.span, removal, is_implied=not given.get("decision"))
        for name, expected in (("match", True), ("not_match", False)):
            for example in given.get(name, MISSING).elements:
                if any(map(rule.matches, spellings(_words(example)))) != expected:
                    raise ParseError(f"this `{name}` example does not hold", example.span)
        self.rules.append(rule)
        if flaw := _dead(rule):
            self.flaws.append(flaw)


def _words(example: Node) -> list[str]:
    try:
        return shlex.split(example.text) if example.text else [word.text for word in example.elements]
    except ValueError as error:
        raise ParseError("this example is not valid shell text", example.span) from error


def spellings(argv: Sequence[str]) -> list[Sequence[str]]:
    """The command as given and, if its program is a path, with the bare name."""
    return [argv, [posixpath.basename(argv[0]), *argv[1:]]] if argv and "/" in argv[0] else [argv]


def _dead(rule: PrefixRule) -> Flaw | None:
    words = [choice[0] if len(choice) == 1 else None for choice in rule.tokens]
    if {"-c", "-lc", "-Command", "/c", "-e", "-m"}.intersection(words):
        return None
    spaced = any(word and " " in word.strip() and not re.search(r"[/\\]", word) for word in words[:2])
    starred = "*" in words or any(word and word.endswith("*") for word in words[:2])
    if not spaced and not starred:
        return None
    is_guard = rule.decision != "allow"
    if len(commands := [word for word in words if word]) > 1 and find_program(commands[1].partition(" ")[0]) and spaced:
        each = ", ".join(json.dumps(command.split(), ensure_ascii=False) for command in commands)
        return Flaw(
            "dead",
            rule.span,
            "this rule never matches: a pattern is one command, word by word",
            f"write one rule for each of {each}",
            is_guard,
        )
    tokens: list[str | list[str]] = []
    for word, choice in zip(words, rule.tokens, strict=True):
        tokens += [choice] if word is None else word.partition("*")[0].split()
        if word and "*" in word:
            break
    why = "each word needs a token of its own" if spaced else "`*` is only a character here, and a prefix needs none"
    corrected = json.dumps(tokens, ensure_ascii=False)
    flaw = Flaw("dead", rule.span, f"this rule never matches: {why}", f"write {corrected}", is_guard)
    command = " ".join(word or "choice" for word in words)
    if not (tokens and _PLAIN_WORDS.fullmatch(command)):
        return flaw._replace(remedy="write each word as a token of its own; a prefix cannot hold a wildcard")
    if command.endswith((" add *", " rm *", " -rf *")):
        return flaw._replace(withheld="the `*` may be meant as the shell's")
    is_editable = rule.span.text.startswith("[") and "#" not in rule.span.text
    return flaw._replace(edits=(Replace(rule.span, corrected),) if is_editable else (), loosens=not is_guard)


class ExecPolicy:
    """Prefix rules, pooled with those of a policy below. The strictest match wins."""

    def __init__(self, rules: list[PrefixRule], below: "ExecPolicy | None" = None) -> None:
        index = PieceIndex(rules, lambda rule: [choice[0] for choice in rule.tokens if len(choice) == 1])
        self._indexes: list[PieceIndex[PrefixRule]] = [*below._indexes, index] if below else [index]

    @property
    def rules(self) -> list[PrefixRule]:
        return [rule for index in self._indexes for rule in index.items]

    def matching(self, argv: Sequence[str]) -> list[PrefixRule]:
        """The one with the most words comes first."""
        for words in spellings(argv):
            candidates = (rule for index in self._indexes for rule in index.candidates(" ".join(words)))
            if found := [rule for rule in candidates if rule.matches(words)]:
                return sorted(found, key=lambda rule: -len(rule.tokens))
        return []
