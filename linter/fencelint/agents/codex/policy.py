"""What Codex may do in one folder."""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from functools import cached_property, reduce

from fencelint.agents.codex.config import SYSTEM_FOLDERS, Config, Layer, config_folders, load_layers
from fencelint.agents.codex.execpolicy import DECISIONS, ExecPolicy, PrefixRule, RulesFile
from fencelint.agents.codex.network import Network
from fencelint.agents.codex.remedies import (
    host_keys,
    key_edits,
    missing_path,
    missing_rules,
    profile_keys,
    rule_edits,
    tool_keys,
)
from fencelint.agents.codex.sandbox import CodexSandbox
from fencelint.agents.codex.shell import decide_command
from fencelint.agents.codex.switches import switches_of
from fencelint.hooks.read import read_hooks
from fencelint.model.actions import Action, Decision, Verdict
from fencelint.model.autoruns import Autorun, Invocation
from fencelint.model.entries import Grant, Permission
from fencelint.model.gates import Gate
from fencelint.model.hooks import Dialect, Hook
from fencelint.model.ladders import Ladder
from fencelint.model.policy import Flaw, Policy, Remedy, Restriction
from fencelint.model.switches import Switch
from fencelint.patterns.addresses import host_of
from fencelint.patterns.ignore import ignored_by
from fencelint.source.files import Files
from fencelint.source.text import NOWHERE, Span
from fencelint.syntax.jsonc import parse_json
from fencelint.syntax.nodes import MISSING, Node, build, merge, nested
from fencelint.syntax.toml import parse_toml

DIALECT = Dialect(
    agent="codex",
    title="Codex",
    tools=("Bash", "apply_patch", "spawn_agent"),
    aliases={"apply_patch": ("Edit", "Write"), "spawn_agent": ("Agent",)},
    skipped_types=("prompt", "agent"),
    needs_reason=True,
    caveat="once each user has trusted the hook",
)


class CodexPolicy(Policy):
    agent = "codex"
    title = "Codex"
    can_be_sandboxed = True
    protects_missing_paths = False
    has_exact_entries = False
    sandbox: CodexSandbox

    def __init__(
        self,
        files: Files,
        folder: str,
        layers: list[Layer],
        rules: ExecPolicy,
        host_rules: list[tuple[Node, Decision]],
        requirements: Node,
    ) -> None:
        super().__init__(files, folder)
        self.merged = Config(files, folder, layers, requirements)
        self.layers = self.merged.layers
        self.config = self.merged.root
        self.exec_policy = rules
        self.host_rules = host_rules
        self.requirements = requirements
        self.sandbox = CodexSandbox(self.merged)
        self.network = Network(self.merged, self.sandbox, host_rules)
        self.sandbox.open_sockets = self.network.sockets

    @classmethod
    def load(cls, files: Files, folder: str) -> CodexPolicy:
        flaws: list[Flaw] = []
        layers = load_layers(files, folder, flaws)
        folders = [at for _, at in config_folders(files, folder)]
        loaded = _load_rules(files, folders, flaws)
        requirements = MISSING
        for source in filter(None, (files.source(f"{at}/requirements.toml") for at in SYSTEM_FOLDERS)):
            with files.checking():
                requirements = parse_toml(source)
        rules = [rule for file in loaded for rule in file.rules] + _required_rules(requirements)
        policy = cls(
            files, folder, layers, ExecPolicy(rules), [host for file in loaded for host in file.hosts], requirements
        )
        policy.flaws = flaws + policy.sandbox.flaws + policy.network.flaws
        policy.grants = [
            Grant(
                f"{shlex.join(prefix)} *",
                rule.span,
                json.dumps(prefix, ensure_ascii=False),
                removal=rule.removal,
                is_implied=rule.is_implied,
            )
            for rule in rules
            if rule.decision == "allow"
            for prefix in rule.prefixes()
        ]
        policy._load_hooks(folders)
        return policy

    def _load_hooks(self, folders: list[str]) -> None:
        is_managed_only = self.requirements.get("allow_managed_hooks_only").value is True
        layers = [layer for layer in self.layers if layer.scope in ("system", "managed") or not is_managed_only]
        folders = [at for at in folders if at in SYSTEM_FOLDERS or not is_managed_only]
        tables = [self.requirements.get("hooks"), *(layer.root.get("hooks") for layer in layers)]
        for source in filter(None, (self.files.source(f"{at}/hooks.json") for at in folders)):
            with self.files.checking():
                root = self.files.once(parse_json, source).root
                extra = next((key for key in root.entries if key not in ("hooks", "description")), None)
                if extra is None:
                    tables.append(root.get("hooks"))
                else:
                    message = f"Codex discards this file and all its hooks, as it has the top-level key `{extra}`"
                    self.flaws.append(
                        Flaw("rejected", root.get(extra).place, message, "keep only `hooks` and `description`")
                    )
        if all(self.config.get("features", name).value is not False for name in ("hooks", "codex_hooks")):
            self.hooks = [hook for events in tables for hook in read_hooks(events, DIALECT, self)]
        if self.files.home:
            self._drop_untrusted_hooks()

    def _drop_untrusted_hooks(self) -> None:
        """A user's or a project's hook runs only once the user has trusted it, which shows in the user's own file."""
        states = [
            pair
            for layer in self.layers
            if layer.scope == "user"
            for pair in layer.root.get("hooks", "state").entries.items()
        ]
        trusted = [
            key for key, state in states if state.get("trusted_hash") and state.get("enabled").value is not False
        ]

        def runs(hook: Hook) -> bool:
            event = re.sub(r"(?<!^)(?=[A-Z])", "_", hook.event).lower()
            start = f"{self.files.absolute(hook.span.path)}:{event}:"
            return hook.span.path.startswith("/") or any(key.startswith(start) for key in trusted)

        for hook in (each for each in self.hooks if each.can_block and each.refuses and not runs(each)):
            message = "Codex does not run this guard, as your configuration has not trusted it"
            self.flaws.append(Flaw("ignored", hook.span, message, "review and trust it under `/hooks`", is_guard=False))
        self._gates = {tool: Gate(list(filter(runs, self.hooks)), tool) for tool in DIALECT.tools}

    def with_layer(self, root: Node, rules: list[PrefixRule] | None = None) -> CodexPolicy:
        """This policy with a launcher's flags, or further rules, on top."""
        layers, pooled = [*self.layers, Layer("flag", root)], ExecPolicy(rules or [], self.exec_policy)
        policy = CodexPolicy(self.files, self.folder, layers, pooled, self.host_rules, self.requirements)
        policy.take_hooks(self)
        return policy

    def decide(self, action: Action) -> Verdict:
        if action.kind == "run":
            verdict = decide_command(self.exec_policy, self.network, action.subject)
        elif action.kind == "tool":
            verdict = self._tool(action.subject)
        elif self.unconfined:
            verdict = self.sandbox.full_access()
        elif action.kind in ("connect", "fetch"):
            verdict = self.network.connect(host_of(action.subject))
        else:
            verdict = self.sandbox.file_access(action.subject, writes=not action.kind.endswith("read"))
        if any(flaw.kind == "rejected" for flaw in self.flaws):
            verdict = verdict._replace(
                reason=f"{verdict.reason} (leaving out a file that Codex rejects)", certain=False
            )
        tool = {"write": "apply_patch", "edit": "apply_patch", "tool": action.subject}.get(action.kind, "Bash")
        return verdict if action.kind.startswith("command-") else self.gate(tool).watched(verdict, action.subject)

    def _build_ladders(self, kind: str) -> list[Ladder]:
        from fencelint.agents.codex import ladders

        if kind == "run":
            return [ladders.command_ladder(self.exec_policy, self.sandbox, {flaw.span for flaw in self.flaws})]
        if kind == "tool":
            return [ladders.tool_ladder(self.servers, self._tool)]
        if self.unconfined:
            return [Ladder(kind, (), self.sandbox.full_access())]
        if kind in ("connect", "fetch"):
            return [ladders.host_ladder(self.network, kind)]
        return [ladders.file_ladder(self.sandbox, kind)]

    def _tool(self, name: str) -> Verdict:
        server_name, _, tool = name.removeprefix("mcp__").partition("__")
        server = self.config.get("mcp_servers", server_name)
        offered = server.get("enabled_tools")
        hidden = tool in (server.get("disabled_tools").plain() or ()) or (
            offered and tool not in (offered.plain() or ())
        )
        if not server or server.get("enabled").value is False or hidden:
            return Verdict("deny", "default", "no enabled server offers this tool")
        mode = server.get("tools", tool, "approval_mode") or server.get("default_tools_approval_mode")
        if mode.text == "approve":
            return Verdict("allow", "rule", "its approval mode is `approve`", (mode.place,))
        return self.merged.prompt("the server decides what needs approval", "mcp_elicitations", "default")._replace(
            certain=False
        )

    @cached_property
    def guards(self) -> list[Span]:
        dead = {flaw.span for flaw in self.flaws}
        rules = [rule.span for rule in self.exec_policy.rules if rule.decision != "allow" and rule.span not in dead]
        selector = self.sandbox.selector
        return [*rules, selector.place] if selector and self.sandbox.is_on else rules

    @property
    def unconfined(self) -> Span | None:
        return None if self.sandbox.is_on else self.sandbox.selector.place

    @cached_property
    def switches(self) -> list[Switch]:
        return list(switches_of(self.merged, self.sandbox, self.network))

    @cached_property
    def entries(self) -> list[Permission]:
        entries = [
            Permission(rule.decision, "run", f"{shlex.join(prefix)} *", rule.span, rule.span.text, rule.removal)
            for rule in self.exec_policy.rules
            for prefix in rule.prefixes()
        ]
        for pattern, allowed, span in self.network.domains if self.network.is_proxied else ():
            entries.append(Permission("allow" if allowed else "deny", "connect", pattern, span, pattern))
        for access in self.sandbox.entries:
            if access.span:
                path = access.path if "*" in access.path else posixpath.join(access.path, "*")
                writing: Decision = "allow" if access.mode == "write" else "deny"
                reading: Decision = "deny" if access.mode == "deny" else "allow"
                entries.append(Permission(writing, "write", path, access.span, access.span.text))
                entries.append(Permission(reading, "read", path, access.span, access.span.text))
        return entries

    @property
    def servers(self) -> dict[str, Node]:
        return self.config.get("mcp_servers").entries

    @property
    def autoruns(self) -> Iterator[Autorun]:
        if words := self.config.get("notify").strings:
            invocation = Invocation(words[0], self.folder, Node(words[1:], words[0].span))
            yield Autorun(self.agent, "on each prompt", "helper", "`notify`", words[0].span, invocation)
        for name, node in self.config.get("marketplaces").entries.items():
            source, pin = node.get("source").text, node.get("ref").text
            is_unpinned = node.get("source_type").text != "local" and not re.fullmatch(r"[0-9a-f]{40}", pin)
            detail = f"comes from `{source}`" + (f" at `{pin}`" if pin else "")
            title = f"the marketplace `{name}`"
            yield Autorun(
                self.agent,
                "on open",
                "marketplace",
                title,
                node.place,
                detail=detail,
                is_unpinned=is_unpinned,
                origin=source,
            )
        for name, node in self.config.get("plugins").entries.items():
            if node.get("enabled").value is not False:
                detail = "may bring hooks, servers and skills"
                yield Autorun(
                    self.agent, "on open", "plugin", f"the plugin `{name}`", node.place, detail=detail, is_unseen=True
                )

    @property
    def own_environment(self) -> dict[str, Node]:
        return {key: node for key, node in self.config.entries.items() if key == "openai_base_url"}

    @property
    def documents(self) -> list[Node]:
        return [layer.root for layer in self.layers]

    @property
    def environment(self) -> dict[str, Node]:
        return self.config.get("shell_environment_policy", "set").entries

    def entry_for(self, pattern: str) -> str | None:
        prefix = pattern.removesuffix(" *")
        return None if "*" in prefix else json.dumps(prefix.split())

    def _rules_file(self) -> str:
        """A team that keeps its rules in one file of its own name wants new ones there."""
        folder = self.in_project(".codex/rules/")
        own = {rule.span.source for rule in self.exec_policy.rules if rule.span.path.startswith(folder)}
        only = own.pop() if len(own) == 1 else None
        if only and "generated" not in only.line_span(1).text.lower() and not ignored_by(self.files, only.path):
            return only.path
        return self.in_project(".codex/rules/default.rules")

    def remedy(self, restriction: Restriction) -> Remedy | None:
        rules, settings = missing_rules(restriction, self.exec_policy), profile_keys(self.sandbox, restriction)
        other_keys = tool_keys(self.servers, restriction) | host_keys(self.network, restriction)
        steps = []
        if rules:
            steps.append(rule_edits(rules, self._rules_file()))
        if keys := settings | other_keys:
            steps.append(key_edits(keys, self.in_project(".codex/config.toml")))
        if not steps:
            return None
        layer = reduce(merge, (nested(route, build(value, NOWHERE)) for route, value in keys.items()), MISSING)
        # The first deny entry also stops approved commands, such as `git commit`, from leaving the sandbox.
        locks_in = restriction.reads and not self.sandbox.is_inescapable
        has_mode_options = self.config.get("sandbox_workspace_write") or self.unconfined
        replaces_mode = settings and not self.sandbox.uses_profiles and has_mode_options
        caveat = "a profile would replace the sandbox mode and its options" if replaces_mode else ""
        if restriction.writes and settings and not caveat:
            caveat = "a read-only entry also stops the commands that generate or update the path"
        if missing := missing_path(self.sandbox, restriction):
            caveat = f"`{missing}` does not exist, and with an entry for such a path Codex sometimes fails to start"
        if locks_in:
            caveat = "with a deny entry, approved commands can no longer leave the sandbox"
        return Remedy(
            advice="; ".join(advice for advice, _ in steps),
            edits=tuple(edit for _, edits in steps for edit in edits),
            policy=self.with_layer(layer, rules),
            is_safe=not caveat,
            caveat=caveat,
        )


def _load_rules(files: Files, folders: list[str], flaws: list[Flaw]) -> list[RulesFile]:
    paths = [path for at in folders for path in files.walk(f"{at}/rules", ".rules", deep=False)]
    sources = (files.source(path) for path in paths)
    loaded = [files.once(RulesFile, source) for source in sources if source]
    for gap in (gap for file in loaded for gap in file.gaps):
        files.note_gap(gap.span, str(gap))
    errors = [file.error for file in loaded if file.error]
    lost = tuple(rule.span for file in loaded for rule in file.rules if rule.decision != "allow")
    for error in errors:
        message = f"Codex discards every rules file, forbidden rules included, because of this one: {error}"
        flaws.append(Flaw("rejected", error.span.first_line(), message, "correct it", lost=lost[:3]))
    if errors:
        return []
    flaws += [flaw for file in loaded for flaw in file.flaws]
    return loaded


def _required_rules(requirements: Node) -> list[PrefixRule]:
    return [
        PrefixRule(tokens, DECISIONS[rule.get("decision").text], rule.get("pattern").span)
        for rule in requirements.get("rules", "prefix_rules").elements
        if rule.get("decision").text in ("prompt", "forbidden")
        and (
            tokens := [
                [w.text for w in (t.get("token") or t.get("any_of")).strings] for t in rule.get("pattern").elements
            ]
        )
    ]
