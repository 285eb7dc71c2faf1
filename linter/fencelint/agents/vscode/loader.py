"""VS Code's settings, as policies."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from fencelint.agents.hook_files import borrowed_hooks, shared_hook_files
from fencelint.agents.layered import read_json
from fencelint.agents.vscode.policy import URLS, VsCodePolicy
from fencelint.agents.wanted import missing_settings
from fencelint.hooks.read import read_hooks
from fencelint.model.actions import Action
from fencelint.model.fences import Fence, Hardening
from fencelint.model.hooks import Dialect
from fencelint.model.loaders import Loader
from fencelint.model.policy import Flaw, Policy
from fencelint.model.sessions import Session
from fencelint.patterns.addresses import host_of
from fencelint.source.files import Files
from fencelint.syntax.nodes import Node

_DIALECT = Dialect(
    agent="vscode",
    title="VS Code",
    tools=("Bash", "Read", "Write", "Edit", "WebFetch"),
    aliases={},
    gate_events=("PreToolUse", "preToolUse"),
    needs_groups=False,
    command_keys=("command", "bash", "linux", "osx"),
    can_approve=False,
    refusals=("deny", "ask"),
)
_USER_ONLY = ("chat.tools.global.autoApprove", "chat.tools.autoApprove", "chat.tools.edits.autoApprove")


class VsCodeLoader(Loader):
    def policy(self, files: Files, folder: str) -> VsCodePolicy:
        flaws: list[Flaw] = []
        patterns = [
            *self.agent.outer_settings,
            *(posixpath.join(folder, each) for each in reversed(self.agent.settings)),
        ]
        sources = filter(None, (files.source(path) for pattern in patterns for path in files.matching(pattern)))
        paths = [source.path for source in sources if re.search(self.agent.needs_text, source.text)]
        roots = (read_json(files, path, flaws, "VS Code may read only a part of this file") for path in paths)
        policy = VsCodePolicy(files, folder, [self._agent_keys(root.get("settings") or root, flaws) for root in roots])
        policy.flaws = flaws
        if policy.settings.get("chat.useHooks").value is not False:
            hook_files = shared_hook_files(files, folder, [], policy.title)
            policy.borrowed_hooks = [
                hook for root in hook_files for hook in read_hooks(root.get("hooks"), _DIALECT, policy)
            ]
            if any(
                re.fullmatch(r"chat\.use\w+Hooks", key) and node.value for key, node in policy.settings.entries.items()
            ):
                policy.borrowed_hooks += borrowed_hooks(policy, _DIALECT)
        return policy

    def hardening(self, policy: Policy, fence: Fence) -> Hardening:
        wanted: dict[tuple[str, ...], object] = {
            ("chat.agent.sandbox.enabled",): "on",
            ("chat.agent.sandbox.allowUnsandboxedCommands",): False,
            ("chat.agent.sandbox.network.allowNetwork",): False,
            ("chat.agent.sandbox.network.allowedDomains",): list(fence.hosts),
            ("chat.agent.sandbox.fileSystem.userConfiguredPaths", "readwritePaths"): list(fence.caches),
        }
        left_open = (
            "Inside its sandbox VS Code asks before no command, and no setting hides a file from its own tools. "
            "Refuse such calls with a `PreToolUse` hook under .github/hooks."
        )
        return Hardening(missing_settings(policy, self.agent.settings[0], wanted), [left_open])

    def _agent_keys(self, root: Node, flaws: list[Flaw]) -> Node:
        kept = {}
        for key, node in root.entries.items():
            if key in _USER_ONLY and root.span.source.in_repository:
                if node.value:
                    flaws.append(
                        Flaw(
                            "dead",
                            node.place,
                            f"VS Code takes `{key}` only from the user's own settings",
                            "remove it",
                            is_guard=False,
                        )
                    )
            elif key.endswith("terminal.denyList") and node.value:
                remedy = "set each command to false under `chat.tools.terminal.autoApprove`"
                flaws.append(Flaw("ignored", node.place, f"VS Code no longer reads `{key}`", remedy, is_guard=False))
            elif re.match(self.agent.needs_text, f'"{key}'):
                kept[key] = node
        return Node(kept, root.span) if root else root

    def flaws(self, session: Session) -> Iterable[Flaw]:
        assert isinstance(session.policy, VsCodePolicy)
        return [*session.policy.flaws, *_dead_entries(session.policy)]


def _dead_entries(policy: VsCodePolicy) -> Iterator[Flaw]:
    for entry in (each for each in policy.terminal if each.approves is not None):
        if entry.regex and entry.commands is None:
            why, remedy = (
                "an expression that is invalid, or that fits the empty text, never matches",
                "correct the expression",
            )
        elif not entry.regex and "*" in entry.key:
            why, remedy = "`*` is no wildcard here", f'write "{entry.key.partition("*")[0].strip(" :") or "/.*/"}"'
        else:
            continue
        yield Flaw("dead", entry.node.place, f"`{entry.key}` never matches: {why}", remedy, is_guard=not entry.approves)
    for key, node in policy.settings.get(URLS).entries.items():
        address = f"https://{host_of(key).replace('*', 'example')}/"
        if (
            node.value is False
            and key.rstrip("/*").endswith(host_of(key))
            and policy.decide(Action("fetch", address)).allowed
        ):
            yield Flaw("dead", node.place, f"`{key}` never decides: a wider entry comes first", "move it to the top")


LOADER = VsCodeLoader
