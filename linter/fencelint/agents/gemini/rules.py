"""Gemini CLI's one list of rules, from its settings and its policy files. The highest score decides."""

import re
from collections.abc import Iterator

from fencelint.agents.validation import near_miss
from fencelint.model.actions import Basis, Decision, Verdict
from fencelint.model.policy import Flaw
from fencelint.source.data import table
from fencelint.source.errors import ParseError, Unchecked
from fencelint.source.records import Record
from fencelint.source.text import Source
from fencelint.syntax.nodes import MISSING, Node
from fencelint.syntax.regex import searcher
from fencelint.syntax.toml import parse_toml

BEHAVIOUR = "agents/gemini/behaviour.toml"
SHELL = "run_shell_command"
_DECISIONS: dict[str, Decision] = {"allow": "allow", "ask_user": "ask", "deny": "deny"}
_MODES = ("default", "autoEdit", "plan", "yolo")


class Rule(Record):
    score: float
    tool: str
    """A name, `*`, or the start of an MCP tool's name and `*`."""
    decision: Decision
    node: Node = MISSING
    prefix: str | None = None
    expression: str = ""
    """Searched for in the call's arguments, as JSON."""
    options: Node = MISSING
    """The table of a rule in a policy file."""
    basis: Basis = "rule"

    @property
    def is_narrow(self) -> bool:
        return self.prefix is not None or bool(self.expression)

    @property
    def text(self) -> str:
        if self.node.text and not self.options:
            return self.node.text
        return f"{self.tool}({self.prefix or self.expression})" if self.is_narrow else self.tool

    @property
    def verdict(self) -> Verdict:
        if not self.node:
            return Verdict(self.decision, "default", "no rule of the project covers it")
        cause = (
            f"`{self.text}` is the highest match"
            if self.basis == "rule"
            else "this setting decides what no entry names"
        )
        return Verdict(self.decision, self.basis, cause, (self.node.place,))

    def covers(self, tool: str) -> bool:
        return self.tool == tool or (self.tool.endswith("*") and tool.startswith(self.tool[:-1]))


def split_entry(text: str) -> tuple[str, str | None]:
    name, parenthesis, rest = text.partition("(")
    return SHELL if name == "ShellTool" else name, rest.removesuffix(")") if parenthesis else None


def _approvals(entries: Node, score: float) -> Iterator[Rule]:
    """For any tool but the shell, what stands in parentheses is thrown away."""
    for node in entries.elements:
        name, argument = split_entry(node.text)
        yield Rule(score, name, "allow", node, prefix=argument if name == SHELL else None)


def settings_rules(settings: Node, excluded: list[Node]) -> Iterator[Rule]:
    tools, classes = settings.get("tools"), table(BEHAVIOUR)["classes"]
    # An excluded tool is not offered at all, so no rule can bring it back.
    yield from (Rule(9, classes.get(node.text, node.text), "deny", node) for node in excluded)
    yield from (
        Rule(4.35, split_entry(node.text)[0] if "(" not in node.text else node.text, "ask", node)
        for node in tools.get("confirmationRequired").elements
    )
    allowed = list(_approvals(tools.get("allowed"), 4.3))
    yield from allowed
    if any(rule.is_narrow for rule in allowed):
        yield Rule(4.29, SHELL, "deny", tools.get("allowed"), basis="mode")
    if isinstance((core := tools.get("core")).value, list):
        yield from _approvals(core, 4.25)
        yield Rule(4.24, "*", "deny", core, basis="mode")
        offered = {classes.get(name, name) for name in (node.text.partition("(")[0] for node in core.elements)}
        yield from (Rule(9, name, "deny", core, basis="mode") for name in classes.values() if name not in offered)


def server_rules(settings: Node, excluded: list[Node]) -> Iterator[Rule]:
    listed = settings.get("mcp", "allowed")
    yield from (Rule(9, f"mcp_{node.text}_*", "deny", node) for node in excluded)
    yield from (Rule(4.1, f"mcp_{node.text}_*", "allow", node) for node in listed.elements)
    for name, server in settings.get("mcpServers").entries.items():
        yield from (Rule(9, f"mcp_{name}_{node.text}", "deny", node) for node in server.get("excludeTools").elements)
        if listed.elements and name not in listed.plain():
            yield Rule(9, f"mcp_{name}_*", "deny", listed, basis="mode")
        if is_trusted(server):
            yield Rule(4.2, f"mcp_{name}_*", "allow", server.get("trust"), basis="mode")


def is_trusted(server: Node) -> bool:
    return server.get("trust").value in (True, "true")


def mode_rules(mode: Node) -> Iterator[Rule]:
    if mode.text == "yolo":
        yield Rule(1.998, "*", "allow", mode, basis="mode")
    yield Rule(1.05, "read_file", "allow")
    if mode.text == "plan":
        yield Rule(9, "mcp_*", "deny", mode, basis="mode")
        yield Rule(1.05, "web_fetch", "ask")
        yield Rule(1.04, "*", "deny", mode, basis="mode")
    if mode.text == "auto_edit":
        yield from (Rule(1.015, name, "allow", mode, basis="mode") for name in ("write_file", "replace", "web_fetch"))
    yield Rule(0, "*", "ask")


class PolicyFile:
    """Its rules score from 0 to 0.999; the file's tier is added."""

    def __init__(self, source: Source) -> None:
        self.path = source.path
        self.rules: list[Rule] = []
        self.flaws: list[Flaw] = []
        try:
            root = parse_toml(source)
            for rule in root.get("rule").elements:
                self._add(rule)
        except Unchecked:
            raise
        except ParseError as error:
            self.rules = []
            self.flaws = [
                Flaw("rejected", error.span, f"Gemini CLI drops every rule in this file: {error}", "correct it")
            ]
            return
        if plural := root.get("rules"):
            self.flaws.append(Flaw("ignored", plural.place, "Gemini CLI never reads `[[rules]]`", "write `[[rule]]`"))

    def _add(self, rule: Node) -> None:
        priority, written = rule.get("priority"), rule.get("decision")
        if written.text not in _DECISIONS:
            raise ParseError('`decision` must be "allow", "deny" or "ask_user"', (written or rule).place)
        if type(priority.value) is not int or not 0 <= priority.value <= 999:
            raise ParseError("`priority` must be a whole number from 0 to 999", (priority or rule).place)
        if not rule.get("toolName").strings:
            raise ParseError("a rule lacks `toolName`", rule.place)
        for mode in (each for each in rule.get("modes").elements if each.text not in _MODES):
            raise ParseError(f"a mode must be one of {', '.join(_MODES)}", mode.span)
        decision, regex = _DECISIONS[written.text], rule.get("commandRegex") or rule.get("argsPattern")
        self._note_unknown_keys(rule, decision)
        if regex.text and not self._is_usable(regex, decision):
            return
        expression = f'"command":"{regex.text}' if rule.get("commandRegex") else regex.text
        prefixes: list[tuple[Node, str | None]] = [(node, node.text) for node in rule.get("commandPrefix").strings]
        for name in rule.get("toolName").strings:
            server = rule.get("mcpName").text
            tool = (
                name.text
                if not server or name.text.startswith("mcp_")
                else f"mcp_{server}_{name.text}".replace("*_*", "*")
            )
            if not re.fullmatch(r"\*|mcp_(?:[^*]+_)?\*|[a-z][\w.-]*", tool) or "__" in tool:
                self._note_dead(
                    name, decision, f"no tool is named `{name.text}`", "name each tool as Gemini CLI calls it"
                )
                continue
            for node, prefix in prefixes or [(regex or name, None)]:
                self.rules.append(Rule(priority.value / 1000, tool, decision, node, prefix, expression, rule))
                if prefix and (prefix.endswith(" ") or "*" in prefix):
                    corrected = prefix.partition("*")[0].strip()
                    self._note_dead(
                        node, decision, "a prefix is literal, and a space must follow it", f'write "{corrected}"'
                    )

    def _is_usable(self, regex: Node, decision: Decision) -> bool:
        if re.search(r"\(\?<?[=!]|\([^()]*[*+?][^()]*\)[*+]", regex.text.replace("(?:", "(")[:3000]) or not searcher(
            regex.text
        ):
            why = "Gemini CLI rejects a look-around, a repeat inside a repeat, and what RE2 cannot read"
            self._note_dead(regex, decision, why, "simplify the expression")
            return False
        if "|" not in regex.text and re.search(r"^\^|(?<!\\)\$$", regex.text):
            why = "the expression is tried inside the call's JSON, where `^` and `$` never fit"
            self._note_dead(regex, decision, why, 'leave `^` out, and write `"` for the end')
        return True

    def _note_dead(self, node: Node, decision: Decision, why: str, remedy: str) -> None:
        self.flaws.append(Flaw("dead", node.place, f"this rule never matches: {why}", remedy, decision != "allow"))

    def _note_unknown_keys(self, rule: Node, decision: Decision) -> None:
        known = table(BEHAVIOUR)["rule_keys"]
        for key in (each for each in rule.entries if each not in known):
            meant = near_miss(key, known)
            message = f"Gemini CLI never reads `{key}`, so this rule covers more than it seems to"
            remedy = f"write `{meant}`" if meant else "use `commandPrefix` or `argsPattern`"
            self.flaws.append(Flaw("ignored", rule.get(key).place, message, remedy, decision == "allow"))
