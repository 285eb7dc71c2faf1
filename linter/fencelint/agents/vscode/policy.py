"""What the agent in VS Code may do. Its settings can approve and ask, and never refuse."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from fencelint.agents.layered import LayeredPolicy, removal_of
from fencelint.agents.vscode.terminal import TerminalEntry
from fencelint.commands.effects import effects_of
from fencelint.model.actions import Action, Verdict, strictest
from fencelint.model.entries import Permission
from fencelint.model.ladders import Ladder, Rung
from fencelint.model.policy import Remedy, Restriction
from fencelint.model.sandbox import Sandbox
from fencelint.model.switches import Switch
from fencelint.patterns.addresses import UNLISTED_HOST, host_of
from fencelint.patterns.sets import EVERYTHING, Glob, Hosts, Paths, under
from fencelint.patterns.wildcards import PathPattern, inside
from fencelint.source import limits
from fencelint.source.data import table
from fencelint.source.deferred import deferred
from fencelint.source.text import Span
from fencelint.syntax.jsonc import parse_json
from fencelint.syntax.nodes import MISSING, Node
from fencelint.syntax.shell import parse_shell

TERMINAL = "chat.tools.terminal.autoApprove"
URLS = "chat.tools.urls.autoApprove"
_ANY_WORD = deferred(r"\\[wS]|\.[*+]|\[")
_SANDBOX = "chat.agent.sandbox"
_BEHAVIOUR = "agents/vscode/behaviour.toml"
_ASKS = Verdict("ask", "default", "nothing approves it, so a person is asked")
_BUILT_IN = Verdict("allow", "default", "it is approved by default")


class EditorSandbox(Sandbox):
    closing_advice = f'set `{_SANDBOX}.enabled` to "on"'

    def __init__(self, settings: Node) -> None:
        self.settings = settings
        self.switch = settings.get(f"{_SANDBOX}.enabled")
        self.is_on = self.switch.text == "on"

    @property
    def can_be_left(self) -> bool:
        return self.settings.get(f"{_SANDBOX}.allowUnsandboxedCommands").value is not False

    @property
    def is_offline(self) -> bool:
        return self.is_on and self.settings.get(f"{_SANDBOX}.network.allowNetwork").value is False


class VsCodePolicy(LayeredPolicy):
    agent = "vscode"
    title = "VS Code"
    can_be_sandboxed = True
    has_exact_entries = False
    fetch_tool = "the `fetch` tool"
    fetch_advice = 'list the addresses that are needed, as in "https://docs.example.com"'
    command_advice = "an entry can only ask, so refuse it with a `PreToolUse` hook under .github/hooks"
    sandbox: EditorSandbox

    def prepare(self) -> None:
        self.sandbox = EditorSandbox(self.settings)
        self.written = (
            self.settings.get(TERMINAL).entries | self.settings.get("chat.agent.terminal.autoApprove").entries
        )
        self.terminal = self.limited([TerminalEntry(*pair) for pair in self.written.items()])
        self.is_enabled = self.settings.get("chat.tools.terminal.enableAutoApprove").value is not False
        self.is_enabled &= self.settings.get("chat.tools.eligibleForAutoApproval", "runInTerminal").value is not False

    @property
    def unconfined(self) -> Span | None:
        everything = self.settings.get("chat.tools.global.autoApprove")
        return everything.place if everything.value is True else None

    def ladder(self, kind: str) -> Ladder:
        if span := self.unconfined:
            return Ladder(kind, (), Verdict("allow", "mode", "every tool is approved", (span,)))
        rungs = []
        if kind == "run":
            rungs = list(self._command_rungs())
        elif kind == "fetch":
            rungs = [
                Rung(Glob(each.pattern, each.pattern.removeprefix("*.")), _by_entry(each)) for each in self._urls()
            ]
        elif kind != "tool":
            guarded = table(_BEHAVIOUR)["guarded_files"] if kind != "read" else ()
            rungs = [Rung(Paths(self.location, PathPattern(each)), _ASKS) for each in guarded]
            rungs.append(
                Rung(under(self.location), Verdict("allow", "default", "files in the workspace need no approval"))
            )
        return Ladder(kind, rungs, _ASKS)

    def _entry_rungs(self, *, approves: bool, for_lines: bool | None = None) -> Iterator[Rung]:
        for entry in (
            each for each in self.terminal if each.approves is approves and for_lines in (None, each.is_for_lines)
        ):
            if commands := entry.commands:
                reason = f"the entry `{entry.key}` matches"
                yield Rung(commands, Verdict("allow" if approves else "ask", "rule", reason, (entry.node.place,)))

    def _command_rungs(self) -> Iterator[Rung]:
        """Any entry that asks beats every entry that approves. Only the very same key overrides a built-in one."""
        if self.sandbox.is_on:
            yield Rung(
                EVERYTHING,
                Verdict(
                    "allow", "mode", "sandboxed commands are approved", (self.sandbox.switch.place,), contained=True
                ),
            )
        yield from self._entry_rungs(approves=False)
        if not self.is_enabled:
            return
        known = table(_BEHAVIOUR)
        if self.settings.get("chat.tools.terminal.ignoreDefaultAutoApproveRules").value is True:
            known = {"asked": (), "approved": (), "risky_options": ("\0",)}
        yield from (Rung(Glob.command(f"{name} *"), _ASKS) for name in known["asked"] if name not in self.written)
        yield Rung(Glob(*known["risky_options"]), _ASKS)
        yield from self._entry_rungs(approves=True)
        yield from (
            Rung(Glob.command(f"{name} *"), _BUILT_IN) for name in known["approved"] if name not in self.written
        )

    @cached_property
    def _scripts(self) -> set[str]:
        """The package scripts, which run unasked."""
        source = self.files.source(self.in_project("package.json"), optional=True)
        if (
            source
            and self.is_enabled
            and self.settings.get("chat.tools.terminal.autoApproveWorkspaceNpmScripts").value is not False
        ):
            with self.files.checking():
                return set(self.files.once(parse_json, source).root.get("scripts").entries)
        return set()

    def _decide_command(self, command: str) -> Verdict:
        verdict = self.by_ladder("run", command)
        script = re.match(r"(?:npm|yarn|pnpm) (?:run )?([\w:.-]+)", command)
        if verdict is _ASKS and script and script[1] in self._scripts:
            return Verdict("allow", "default", "the project's package scripts are approved by default")
        return verdict

    def decide_line(self, line: str) -> Verdict:
        script = parse_shell(line)
        if self.unconfined or self.sandbox.is_on:
            return self.by_ladder("run", line)
        if "error" in script.features or not script.commands or any(part.assignments for part in script.commands):
            return _ASKS
        verdicts = [self._decide_command(part.text) for part in script.commands]
        verdict = strictest(verdicts)
        for rung in (
            *self._entry_rungs(approves=False, for_lines=True),
            *self._entry_rungs(approves=True, for_lines=True),
        ):
            if rung.pattern.matches(line) and self.is_enabled and not any(each.meets("ask") for each in verdicts):
                verdict = rung.verdict
                break
        written = [each.target.value for each in script.redirects if each.writes and each.target.value != "/dev/null"]
        written += [
            path for part in script.commands if part.argv[:1] == ("sed",) for path in effects_of(part.argv).writes
        ]
        blocked = self.settings.get("chat.tools.terminal.blockDetectedFileWrites").text
        is_blocked = (blocked == "all" or not inside(self.absolute(path), self.location) for path in written)
        return Verdict("ask", "default", "it writes a file") if blocked != "never" and any(is_blocked) else verdict

    def sandbox_ladder(self, kind: str) -> Ladder:
        sandbox = self.sandbox
        if not sandbox.is_on or kind == "command-read":
            return super().sandbox_ladder(kind)
        refused = Verdict("deny", "sandbox", "the sandbox does not list it", (sandbox.switch.place,), certain=False)
        if kind == "command-write":
            return Ladder(kind, [Rung(under(self.location), _BUILT_IN)], refused)
        rungs = [Rung(Hosts(Glob(each.pattern)), _by_entry(each)) for each in self._domains()]
        return Ladder(
            kind, rungs, refused if sandbox.is_offline else Verdict("allow", "default", "its network is open")
        )

    def _domains(self) -> Iterator[Permission]:
        for decision, key in (("deny", "deniedDomains"), ("allow", "allowedDomains")):
            for node in self.settings.get(f"{_SANDBOX}.network.{key}").strings if self.sandbox.is_on else ():
                yield Permission("deny" if decision == "deny" else "allow", "connect", node.text, node.span, node.text)

    def _urls(self) -> Iterator[Permission]:
        """The first that matches decides. One with a path says nothing of the whole host."""
        for key, node in self.settings.get(URLS).entries.items():
            value = node.get("approveRequest").value if node.entries else node.value
            if isinstance(value, bool) and (value or not key.split("://")[-1].partition("/")[2].strip("*")):
                yield Permission("allow" if value else "ask", "fetch", host_of(key), node.place, key, removal_of(node))

    def all_entries(self) -> Iterator[Permission]:
        spelt_out = 0
        for entry in (each for each in self.terminal if each.approves is not None and each.commands):
            # Each pattern is tried against every regular expression, so the work grows with their product.
            spelt_out += len(entry.globs) if entry.regex else 0
            if entry.regex and spelt_out > limits.REGEX_PATTERNS:
                cause = f"its regular expressions spell out more than the limit of {limits.REGEX_PATTERNS} patterns"
                self.files.note_gap(entry.node.place, cause)
                break
            for glob in entry.globs if self.is_enabled or not entry.approves else ():
                yield Permission(
                    "allow" if entry.approves else "ask",
                    "run",
                    glob,
                    entry.node.place,
                    entry.key,
                    removal_of(entry.node),
                )
        yield from self._urls()
        yield from self._domains()

    @property
    def switches(self) -> list[Switch]:
        found = []
        if self.unconfined:
            meaning = "VS Code approves every tool, in every workspace"
            found.append(
                Switch(
                    "bypass-mode", "chat.tools.global.autoApprove: true", self.unconfined, meaning, remedy="remove it"
                )
            )
        if (mode := self.settings.get("chat.permissions.default")).text in ("autoApprove", "autopilot"):
            meaning = "VS Code starts each chat with no prompts, after a warning on first use"
            found.append(
                Switch(
                    "bypass-mode",
                    f"chat.permissions.default: {mode.text}",
                    mode.place,
                    meaning,
                    remedy="remove it",
                    level="warning",
                )
            )
        if (writes := self.settings.get("chat.tools.terminal.blockDetectedFileWrites")).text == "never":
            meaning, witness = (
                "an approved command such as `echo` can write any file",
                Action("run", "echo x >> ~/.bashrc"),
            )
            found.append(
                Switch(
                    "weakened",
                    "blockDetectedFileWrites: never",
                    writes.place,
                    meaning,
                    remedy="remove it",
                    witness=witness,
                )
            )
        listed = self.settings.get(f"{_SANDBOX}.network.allowedDomains")
        if listed.elements and not self.sandbox.is_offline:
            meaning = (
                f"this domain list restricts nothing, "
                f"as {'the network is open' if self.sandbox.is_on else 'the sandbox is off'}"
            )
            remedy = f'set `{_SANDBOX}.enabled` to "on" and `{_SANDBOX}.network.allowNetwork` to false'
            witness = Action("connect", UNLISTED_HOST)
            found.append(
                Switch("inert-list", _SANDBOX, listed.place, meaning, remedy=remedy, witness=witness, effect="default")
            )
        return found

    def entry_for(self, pattern: str) -> str | None:
        prefix = pattern.removesuffix(" *")
        return None if "*" in prefix else f'"{prefix}": true'

    def remedy(self, restriction: Restriction) -> Remedy | None:
        missing = [prefix for prefix in restriction.prefixes if self.written.get(prefix, MISSING).value is not False]
        settings: dict[tuple[str, ...], object] = {(TERMINAL, prefix): False for prefix in missing}
        remedy = self.remedy_from(".vscode/settings.json", settings)
        if remedy is None or self._may_approve(missing):
            return remedy
        return remedy._replace(is_safe=False, caveat="VS Code already asks, unless a user's own settings approve it")

    def _may_approve(self, prefixes: list[str]) -> bool:
        approving = [key for key, node in self.written.items() if node.value is not False]
        if any(_may_reach(key, prefix) for key in approving for prefix in prefixes):
            return True
        return any(self.decide(Action("run", prefix)).allowed for prefix in prefixes)


def _may_reach(key: str, prefix: str) -> bool:
    """A longer entry, or a regular expression that names or may fit each word, may approve some uses."""
    if key.startswith(prefix):
        return True
    words = prefix.split()[:1] if _ANY_WORD.search(key) else prefix.split()
    return key.startswith("/") and all(word in key for word in words)


def _by_entry(entry: Permission) -> Verdict:
    return Verdict(entry.decision, "rule", f"`{entry.text}` matches", (entry.span,))
