"""What OpenCode may do in one folder. It has no sandbox, and allows nearly everything by default."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from fencelint.agents.layered import LayeredPolicy, removal_of
from fencelint.agents.opencode.config import NAMES, own_folders
from fencelint.agents.opencode.paths import file_ladder, outside_rungs
from fencelint.agents.opencode.rules import Rule, rules_of, wildcard
from fencelint.model.actions import Action, Verdict, strictest
from fencelint.model.entries import FolderGrant, Permission
from fencelint.model.ladders import Ladder, Rung
from fencelint.model.policy import Remedy, Restriction
from fencelint.patterns.sets import EVERYTHING, Glob
from fencelint.patterns.wildcards import inside
from fencelint.source.text import Span
from fencelint.syntax.nodes import Node
from fencelint.syntax.shell import parse_shell, past_limits, shell_tree

NAME_OF = {"run": "bash", "read": "read", "write": "edit", "edit": "edit", "fetch": "webfetch"}
APPROVES_ALL = "approves every prompt"
"""The key under which a launcher's layer holds the flag that does so."""
_MOVES = ("cd", "pushd", "popd")
_TAKES_PATHS = (*_MOVES, "rm", "cp", "mv", "mkdir", "touch", "chmod", "chown", "cat")


def _command_texts(line: str) -> Iterator[str]:
    """Each command as it is typed. A redirection belongs to it only where it stands alone."""
    if not re.search(r"[^\w ./=:@-]", line):
        yield from (
            part.text for part in parse_shell(line).commands if part.words and part.argv[0] not in (*_MOVES, "export")
        )
        return
    pending = [] if past_limits(line) else [shell_tree(line)]
    for node in pending:
        pending += node.children
        name = node.child_by_field_name("name") if node.type == "command" else None
        if name and line[name.start_byte : name.end_byte] not in _MOVES:
            whole = node.parent if node.parent and node.parent.type == "redirected_statement" else node
            yield line[whole.start_byte : whole.end_byte]


def _plain_name(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)


class OpenCodePolicy(LayeredPolicy):
    agent = "opencode"
    title = "OpenCode"
    fetch_tool = "`webfetch`"
    fetch_advice = 'set it to "ask"; OpenCode has no list of hosts'

    def prepare(self) -> None:
        self.persona = self.settings.get("default_agent").text or "build"
        self.occasion = f"as the agent `{self.persona}`"
        self.rules = self.limited(rules_of(self.settings, self.persona, self.files.home_location))

    def rules_for(self, name: str) -> list[Rule]:
        return [rule for rule in self.rules if wildcard(rule.name).matches(name)]

    def ladder(self, kind: str) -> Ladder:
        if kind == "tool":
            return self._approving(Ladder(kind, self._tool_rungs(), self.rules[0].verdict))
        rules = self.rules_for(NAME_OF[kind])
        if kind in ("read", "write", "edit"):
            outside = self.rules_for("external_directory")
            return self._approving(file_ladder(kind, rules, outside, self.files.tree.location))
        rungs = [
            Rung(wildcard(rule.pattern), rule.verdict)
            for rule in reversed(rules)
            if kind == "run" or rule.pattern == "*"
        ]
        return self._approving(Ladder(kind, rungs, rules[0].verdict))

    def _approving(self, ladder: Ladder) -> Ladder:
        if not self.unconfined:
            return ladder
        approved = Verdict("allow", "mode", "this flag approves every prompt", (self.unconfined,))
        rungs = [rung._replace(verdict=approved) if rung.verdict.decision == "ask" else rung for rung in ladder.rungs]
        return Ladder(ladder.kind, rungs, rungs[-1].verdict)

    @property
    def unconfined(self) -> Span | None:
        flag = self.settings.get(APPROVES_ALL)
        return flag.span if flag else None

    def _tool_rungs(self) -> Iterator[Rung]:
        for name, server in self.settings.get("mcp").entries.items():
            if server.get("enabled").value is False:
                yield Rung(Glob(f"{_plain_name(name)}_*"), Verdict("deny", "default", "its server is switched off"))
        for name in (posixpath.basename(path).rpartition(".")[0] for path in self.code_files("tool")):
            if self.rules_for(name)[-1].decision == "ask":
                yield Rung(Glob.literal(name), Verdict("allow", "default", "a custom tool never prompts"))
        for rule in reversed(self.rules):
            if rule.name not in (*NAME_OF.values(), "external_directory"):
                calls = rule.name if rule.pattern == "*" else f"{rule.name}({rule.pattern})"
                yield Rung(wildcard(calls), rule.verdict)
                if rule.name in ("task", "skill") and rule.pattern == "*":
                    yield Rung(Glob(f"{rule.name}(*)"), rule.verdict)

    def code_files(self, kind: str) -> list[str]:
        """The files of its `plugin` or `tool` folders."""
        patterns = [
            f"{at}/{kind}{end}" for at in own_folders(self.folder) for end in ("/*.js", "/*.ts", "s/*.js", "s/*.ts")
        ]
        return [path for pattern in patterns for path in self.files.matching(pattern)]

    def tool_name(self, name: str) -> str:
        return _plain_name(name[5:].replace("__", "_", 1)) if name.startswith("mcp__") else name

    @cached_property
    def _outside(self) -> Ladder:
        rungs = outside_rungs(self.rules_for("external_directory"), self.files.tree.location)
        return self._approving(Ladder("read", rungs, self.rules[0].verdict))

    def decide_line(self, line: str) -> Verdict:
        last = self.ladders("run")[0].rungs[0]
        if last.pattern is EVERYTHING and last.verdict.decision == "deny":
            return last.verdict
        verdicts = [self.by_ladder("run", text.replace("\\", "/")) for text in _command_texts(line)]
        for part in (each for each in parse_shell(line).commands if each.words and each.argv[0] in _TAKES_PATHS):
            for word in (each for each in part.words[1:] if each.value[:1] not in "-+" and not each.is_expanded):
                path = self.absolute(word.value) + ("/-" if part.argv[0] in _MOVES else "")
                if not inside(path, self.files.tree.location):
                    verdicts.append(self._outside.decide(path))
        return strictest(verdicts or [Verdict("allow", "default", "no rule is asked about such a line")])

    def decide(self, action: Action) -> Verdict:
        verdict = super().decide(action)
        return verdict._replace(certain=False) if self._has_plugins else verdict

    @cached_property
    def _has_plugins(self) -> bool:
        """A plugin can rewrite the rules, and refuse a call."""
        return bool(self.code_files("plugin") or self.joined("plugin"))

    def all_entries(self) -> Iterator[Permission]:
        for rule in (each for each in self.rules if each.node):
            removal = removal_of(rule.node) if rule.pattern != "*" and rule.decision == "allow" else None
            subjects = [
                (kind, rule.pattern)
                for kind in ("run", "read", "write", "fetch")
                if wildcard(rule.name).matches(NAME_OF[kind])
            ]
            servers = (name for name in self.settings.get("mcp").entries if rule.name.startswith(_plain_name(name)))
            for name in servers:
                tool = rule.name.removeprefix(_plain_name(name)).removeprefix("_")
                subjects.append(("tool", f"mcp__{name}__{tool}"))
            for kind, pattern in subjects:
                if rule.decision != "allow" or self._widens(kind):
                    yield Permission(rule.decision, kind, pattern, rule.node.place, rule.text, removal)

    def _widens(self, kind: str) -> bool:
        """Another agent's allow says something only where the project's own rules hold back."""
        return self.below is None or any(each.kind == kind and each.decision != "allow" for each in self.below.entries)

    @property
    def folder_grants(self) -> list[FolderGrant]:
        return [
            FolderGrant(
                "write", self.shown(rule.pattern.rstrip("/*") or "/"), rule.node.place, rule.text, removal_of(rule.node)
            )
            for rule in self.rules_for("external_directory")
            if rule.node and rule.decision == "allow"
        ]

    @property
    def own_environment(self) -> dict[str, Node]:
        urls = ((name, each.get("options", "baseURL")) for name, each in self.settings.get("provider").entries.items())
        # A provider that the file itself defines has no other address.
        return {
            f"provider.{name}.baseURL": url
            for name, url in urls
            if url.text and "{" not in url.text and not self.settings.get("provider", name, "npm")
        }

    @cached_property
    def catch_all_advice(self) -> str:
        catch_all = [rule for rule in self.rules_for("bash") if rule.pattern == "*"][-1]
        return "" if catch_all.node else 'put `"*": "ask"` first under `bash`, as unlisted commands run unprompted too'

    @property
    def confining_files(self) -> Sequence[str]:
        return list(dict.fromkeys((self.main_file, *super().confining_files)))

    def entry_for(self, pattern: str) -> str:
        return f'"{pattern}": "allow"'

    def remedy(self, restriction: Restriction) -> Remedy | None:
        wanted = {
            "bash": list(restriction.patterns),
            "read": self._relative(restriction.reads),
            "edit": self._relative(restriction.writes),
        }
        tables = {
            name: {each.removeprefix("!"): "allow" if each[0] == "!" else restriction.decision for each in patterns}
            for name, patterns in wanted.items()
            if patterns
        }
        effects = {self.tool_name(tool): restriction.decision for tool in restriction.tools}
        return self.remedy_from(self.main_file, self.as_settings(tables, effects))

    @property
    def main_file(self) -> str:
        names = (*NAMES, *(f".opencode/{name}" for name in NAMES))
        return next((name for name in names if self.files.kind(self.in_project(name))), NAMES[0])

    def as_settings(
        self, tables: Mapping[str, Mapping[str, str]], effects: Mapping[str, str] | None = None
    ) -> dict[tuple[str, ...], object]:
        """The keys to set in the project's file, so that these rules come last. A bare effect becomes a table."""
        own = next((each for each in self.layers if each.span.path == self.in_project(self.main_file)), None)
        written = own.get("permission") if own else None
        if written and written.span.text.startswith('"'):
            return {("permission",): {"*": written.get("*").text, **tables, **(effects or {})}}
        settings: dict[tuple[str, ...], object] = {("permission", name): each for name, each in (effects or {}).items()}
        for name, table in tables.items():
            present = self.settings.get("permission", name)
            if present.text:
                settings["permission", name] = {"*": present.text, **table}
            else:
                settings |= {
                    ("permission", name, key): each for key, each in table.items() if present.get(key).text != each
                }
        return settings

    def _relative(self, patterns: Sequence[str]) -> list[str]:
        """Gitignore patterns as OpenCode's, in which a star also stands for slashes."""
        found = []
        for pattern in patterns:
            mark, path = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
            path = re.sub(r"\*+", "*", path.removeprefix("**/"))
            if path.startswith(("~/", "//")):
                found.append(f"{mark}*/{path[2:]}")
            else:
                is_anchored = "/" in path.rstrip("/") and "**/" not in pattern
                forms = [self.in_project(path.lstrip("/"))] if is_anchored else [path, f"*/{path}"]
                found += [mark + form for form in forms[: 1 if path.startswith("*") else 2]]
        return found
