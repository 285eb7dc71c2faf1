"""What Claude Code may do in one folder."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property, reduce

from fencelint.agents.claude.permissions import Permissions, dropped_in_auto_mode
from fencelint.agents.claude.plugins import Plugin, enabled_plugins, plugin_sources
from fencelint.agents.claude.rules import SHELL_TOOLS, PermissionRule, Roots
from fencelint.agents.claude.sandbox import ClaudeSandbox
from fencelint.agents.claude.settings import BEHAVIOUR, Layer, Settings, load_layers
from fencelint.agents.claude.shell import ShellCall, restricted_spellings
from fencelint.agents.claude.switches import switches_of
from fencelint.agents.claude.tools import decide_fetch, decide_file, decide_tool
from fencelint.hooks.read import read_hooks
from fencelint.model.actions import STRICTNESS, Action, Decision, Verdict
from fencelint.model.autoruns import Autorun, Invocation
from fencelint.model.edits import AddItems
from fencelint.model.entries import FolderGrant, Grant, Permission
from fencelint.model.hooks import Dialect, Hook
from fencelint.model.ladders import Ladder
from fencelint.model.place import Place
from fencelint.model.policy import Flaw, Policy, Remedy, Restriction
from fencelint.model.switches import Switch
from fencelint.patterns.addresses import host_of
from fencelint.patterns.regions import Region
from fencelint.patterns.wildcards import star_match
from fencelint.source.data import table
from fencelint.source.files import Files
from fencelint.source.text import NOWHERE, Span
from fencelint.syntax.nodes import Node, build, merge, nested

_TOOLS = {"run": "Bash", "read": "Read", "write": "Write", "edit": "Edit", "fetch": "WebFetch"}
DIALECT = Dialect(
    agent="claude",
    title="Claude Code",
    tools=table(BEHAVIOUR)["tools"],
    aliases={"Agent": ("Task",)},
    refusals=("deny", "ask"),
    can_stop=True,
    has_conditions=True,
    project_variable="CLAUDE_PROJECT_DIR",
    return_variable="CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR",
)


def hooks_of_plugin(plugin: Plugin) -> list[Hook]:
    place, tables = Place(plugin.files, plugin.folder), plugin.tables("hooks", "hooks/hooks.json")
    return [hook for events in tables for hook in read_hooks(events, DIALECT, place, in_plugin=True)]


class ClaudePolicy(Policy):
    agent = "claude"
    title = "Claude Code"
    can_be_sandboxed = True
    sandbox: ClaudeSandbox

    def __init__(self, files: Files, folder: str, layers: list[Layer], own: list[Layer] | None = None) -> None:
        super().__init__(files, folder)
        self.settings = Settings(layers)
        self.own_layers = layers if own is None else own
        """The layers that this policy adds: all of them, unless it came from `with_layer`."""
        self._roots = Roots(self.location, files.home_location, self.location)
        self.permissions = Permissions(files, folder, self.settings)
        self.sandbox = ClaudeSandbox(self.permissions)
        self.grants = [
            Grant(rule.pattern, rule.span, rule.text, rule.tool, rule.removal)
            for rule in self.own_rules("allow")
            if rule.tool in SHELL_TOOLS
        ]

    @classmethod
    def load(cls, files: Files, folder: str) -> ClaudePolicy:
        flaws: list[Flaw] = []
        policy = cls(files, folder, load_layers(files, folder, flaws))
        policy.flaws = flaws
        policy.hooks = policy.hooks_of(policy.settings.layers)
        if policy.runs_own_hooks:
            policy.hooks += [hook for plugin in policy.plugins for hook in hooks_of_plugin(plugin)]
        return policy

    def with_layer(self, root: Node, scope: str = "flag") -> ClaudePolicy:
        """This policy with a skill's grants or a launcher's flags on top."""
        layer = Layer(scope, root, self._roots)
        policy = ClaudePolicy(self.files, self.folder, [*self.settings.layers, layer], [layer])
        policy.take_hooks(self, policy.hooks_of([layer]))
        return policy

    @property
    def runs_own_hooks(self) -> bool:
        """Whether any but the administrator's run."""
        return self.settings.get("disableAllHooks").value is not True and not self.settings.any_true(
            "allowManagedHooksOnly"
        )

    @cached_property
    def plugins(self) -> list[Plugin]:
        """The enabled ones whose content is at hand."""
        return [plugin for _, plugin in enabled_plugins(self.files, self.settings, self.folder).values() if plugin]

    def hooks_of(self, layers: list[Layer]) -> list[Hook]:
        running = [layer for layer in layers if layer.scope == "managed" or self.runs_own_hooks]
        return [hook for layer in running for hook in read_hooks(layer.root.get("hooks"), DIALECT, self)]

    @property
    def documents(self) -> list[Node]:
        return [layer.root for layer in self.settings.layers]

    @property
    def autoruns(self) -> Iterator[Autorun]:
        for name, when in table(BEHAVIOUR)["command_keys"].items():
            if (node := self.settings.get(*name.split("."))).text:
                yield Autorun(self.agent, when, "helper", f"`{name}`", node.place, Invocation(node, self.folder))
        yield from plugin_sources(self.files, self.settings, self.folder)

    @property
    def own_layer(self) -> Node:
        return self.own_layers[0].root

    def own_rules(self, decision: Decision) -> list[PermissionRule]:
        layers = (layer for layer in self.own_layers if layer in self.permissions.ruling)
        return [rule for layer in layers for rule in layer.rules[decision].loaded]

    @cached_property
    def entries(self) -> list[Permission]:
        rules = (rule for decision in STRICTNESS for rule in self.own_rules(decision))
        return [*(rule.as_entry() for rule in rules), *self.sandbox.entries(self.own_layers)]

    @cached_property
    def switches(self) -> list[Switch]:
        return list(switches_of(self.permissions, self.sandbox))

    @property
    def folder_grants(self) -> list[FolderGrant]:
        grants = []
        for rule in self.own_rules("allow"):
            folder = (rule.specifier or "//").removesuffix("/*").removesuffix("**")
            if rule.tool in ("Read", "Edit", "Write") and folder[:2] in ("//", "~/", "~", "/"):
                folder = folder[1:] if folder.startswith("//") else folder
                grants.append(
                    FolderGrant(rule.tool.lower(), folder, rule.span, rule.text, rule.removal, rule.is_blanket)
                )
        added = self.settings.items("permissions", "additionalDirectories")
        return grants + [FolderGrant("read", node.text, node.span) for node in added]

    @property
    def disabled_servers(self) -> set[str]:
        denied = {item.get("serverName").text for item in self.settings.items("deniedMcpServers")}
        return denied | {node.text for node in self.settings.items("disabledMcpjsonServers")}

    @property
    def own_environment(self) -> dict[str, Node]:
        return self.environment

    def remark_on(self, grant: Grant) -> str:
        return "dropped in auto mode" if dropped_in_auto_mode(grant.pattern) else ""

    def decide(self, action: Action) -> Verdict:
        if action.kind == "connect":
            return self.sandbox.connect(action.subject)
        if action.kind in ("command-read", "command-write"):
            path = self.absolute(action.subject)
            return self.sandbox.read(path) if action.kind == "command-read" else self.sandbox.write(path)
        if action.kind == "run":
            verdict = ShellCall(self.permissions, self.sandbox, action.subject).decide()
        elif action.kind == "fetch":
            verdict = decide_fetch(self.permissions, host_of(action.subject))
        elif action.kind == "tool":
            verdict = decide_tool(self.permissions, action.subject)
        else:
            verdict = decide_file(self.permissions, _TOOLS[action.kind], self.absolute(action.subject))
        return verdict if verdict.decision == "deny" or not self.hooks else self._with_hooks(action, verdict)

    def _build_ladders(self, kind: str) -> list[Ladder]:
        from fencelint.agents.claude import ladders

        if kind in ("connect", "command-read", "command-write"):
            return self.sandbox.ladders(kind)
        if kind == "run":
            return [ladders.command_ladder(self.permissions, self.sandbox)]
        if kind == "fetch":
            return [ladders.fetch_ladder(self.permissions)]
        return [
            ladders.tool_ladder(self.permissions) if kind == "tool" else ladders.file_ladder(self.permissions, kind)
        ]

    @cached_property
    def other_shells(self) -> list[str]:
        has_rule = any(
            rule.tool == "PowerShell" for decision in STRICTNESS for rule in self.permissions.rules(decision)
        )
        return ["PowerShell"] if has_rule or "CLAUDE_CODE_USE_POWERSHELL_TOOL" in self.environment else []

    def _with_hooks(self, action: Action, verdict: Verdict) -> Verdict:
        tool = _TOOLS.get(action.kind) or action.subject.partition("(")[0]
        gate = self.gate(tool)
        if approver := next((hook for hook in gate.approvers if self._meets(hook, tool, action)), None):
            is_protected = tool in ("Write", "Edit") and self.permissions.is_protected(self.absolute(action.subject))
            is_overridable = verdict.basis == "default" and not is_protected
            if verdict.decision == "ask" and (is_overridable or approver.event == "PermissionRequest"):
                verdict = Verdict("allow", "hook", "a hook approves every call", (approver.span,))
        return gate.watched(verdict, action.subject, lambda hook: self._meets(hook, tool, action))

    def _meets(self, hook: Hook, tool: str, action: Action) -> bool:
        if not hook.condition:
            return True
        rule = PermissionRule(hook.condition, "deny", self._roots)
        if rule.is_blanket or not star_match(rule.tool.replace("Write", "Edit"), tool.replace("Write", "Edit")):
            return rule.names(tool)
        if tool == "Bash":
            return any(map(rule.matches_command, restricted_spellings(action.subject)))
        return rule.paths.matches(self.absolute(action.subject))

    @cached_property
    def guards(self) -> list[Span]:
        denies = [rule.span for decision in ("deny", "ask") for rule in self.permissions.rules(decision)]
        hooks = [hook.span for hook in self.hooks if hook.is_gate and hook.can_block]
        return denies + hooks + ([self.sandbox.switch.place] if self.sandbox.is_on else [])

    @property
    def gated_commands(self) -> list[str]:
        rules = (
            rule for decision in ("deny", "ask") for rule in self.permissions.rules(decision) if rule.tool == "Bash"
        )
        return [command for rule in rules if "*" not in (command := rule.pattern.rstrip(" *")) and command]

    @property
    def unconfined(self) -> Span | None:
        return self.permissions.mode_node.place if self.permissions.mode == "bypassPermissions" else None

    @property
    def environment(self) -> dict[str, Node]:
        return {name: node for layer in self.settings.layers for name, node in layer.root.get("env").entries.items()}

    def entry_for(self, pattern: str) -> str:
        return f'"Bash({pattern})"'

    def remedy(self, restriction: Restriction) -> Remedy | None:
        decision = restriction.decision
        entries = [f"{tool}({pattern})" for tool in ("Bash", *self.other_shells) for pattern in restriction.patterns]
        # The sandbox lets a bare name stand only for the file at the top.
        binds_commands = self.sandbox.is_on and decision == "deny"
        reads = [
            f"**/{path}" if binds_commands and re.fullmatch(r"[^/!~]+", path) else path for path in restriction.reads
        ]
        entries += [f"Read({path})" for path in reads] + [f"Edit({path})" for path in restriction.writes]
        entries += [*restriction.tools, *(f"WebFetch(domain:{host})" for host in restriction.fetches)]
        lists: dict[tuple[str, ...], list[str]] = {
            ("permissions", decision): [each for each in dict.fromkeys(entries) if not self._has(each, decision)]
        }
        if binds_commands and (spared := [path[1:] for path in reads if path.startswith("!")]):
            lists["sandbox", "filesystem", "allowRead"] = spared
        if all(entry.endswith(")") and "(!" in entry for entry in lists["permissions", decision]):
            lists = {}
        if decision == "deny" and self.sandbox.is_on and restriction.connects:
            lists["sandbox", "network", "deniedDomains"] = list(restriction.connects)
        if not lists:
            return None
        path = self.in_project(".claude/settings.json")
        advice = (
            f"add {json.dumps(items, ensure_ascii=False)[1:-1]} to {'.'.join(keys)} in {path}"
            for keys, items in lists.items()
        )
        return Remedy(
            advice="; ".join(advice),
            edits=tuple(AddItems(path, keys, tuple(items)) for keys, items in lists.items()),
            policy=self._with_added(
                reduce(merge, (nested(keys, build(items, NOWHERE)) for keys, items in lists.items())), path
            ),
        )

    def _has(self, entry: str, decision: Decision) -> bool:
        """Whether the rules already do all that an entry would."""
        rule = PermissionRule(Node(entry, NOWHERE), decision, self._roots)
        if any(entry in rules.texts for rules in self.permissions.rule_lists(decision)):
            return True
        if rule.tool not in ("Bash", "Read", "Edit") or rule.is_exception:
            return False
        kind, pattern = ("run", rule.commands) if rule.tool == "Bash" else (rule.tool.lower(), rule.paths)
        is_stopped = self.decide(self.action_on(kind, pattern.sample)).meets(decision)
        if kind != "run" and decision == "deny" and self.sandbox.is_on:
            by_commands = "command-read" if kind == "read" else "command-write"
            is_stopped = is_stopped and self.never(by_commands, Region((pattern,)), lambda verdict: verdict.allowed)
        return is_stopped and self.never(kind, Region((pattern,)), lambda verdict: not verdict.meets(decision))

    def _with_added(self, added: Node, path: str) -> ClaudePolicy:
        """An exception takes back rules of its own list only, so it has to be tried at the end of that very list."""
        own = next((layer for layer in self.settings.layers if layer.root.span.path == path), None)
        lists = added.get("permissions").entries
        if own is None or not any("(!" in node.text for each in lists.values() for node in each.elements):
            return self.with_layer(added, "project")
        joined = {name: own.root.get("permissions", name).elements + each.elements for name, each in lists.items()}
        edited = Layer(own.scope, merge(own.root, build({"permissions": joined}, own.root.span)), own.roots)
        policy = ClaudePolicy(
            self.files, self.folder, [edited if layer is own else layer for layer in self.settings.layers]
        )
        policy.take_hooks(self)
        return policy
