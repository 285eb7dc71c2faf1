"""What changed between two revisions of a project, one change for each cause."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from fencelint.agents.actions import ACTION_KINDS, Action
from fencelint.agents.claude.policy import ClaudePolicy
from fencelint.agents.policy import Policy
from fencelint.drift.capabilities import Shift, in_words, shifts
from fencelint.drift.exemptions import exemptions_of
from fencelint.exposures import Session
from fencelint.source import NOWHERE, Source, Span

if TYPE_CHECKING:
    from fencelint.project import Project

# Settings whose effect no single action shows, with the value that loosens; None stands for any new list item.
_SWITCHES: dict[tuple[str, ...], object] = {
    ("enableAllProjectMcpServers",): True,
    ("sandbox", "excludedCommands"): None,
    ("sandbox", "network", "allowUnixSockets"): None,
    ("sandbox", "network", "allowAllUnixSockets"): True,
    ("sandbox", "enableWeakerNestedSandbox"): True,
    ("sandbox", "enableWeakerNetworkIsolation"): True,
}
_GUARDS: dict[tuple[str, ...], object] = {
    ("sandbox", "enabled"): True,
    ("sandbox", "allowUnsandboxedCommands"): False,
    ("sandbox", "failIfUnavailable"): True,
    ("permissions", "disableBypassPermissionsMode"): "disable",
}


class Change(NamedTuple):
    kind: str
    """`loosened`, `guard-removed`, `new-server`, `new-exemption` or `tightened`."""
    message: str
    span: Span
    label: str = ""
    action: Action | None = None


def changes_between(before: Project, after: Project) -> Iterator[Change]:
    yield from _policy_changes(before, after)
    yield from _switch_changes(before, after)
    yield from _hook_changes(before, after)
    yield from _server_changes(before, after)
    if after.parent is None:
        known = exemptions_of(before.workspace)
        for what, span in exemptions_of(after.workspace).items():
            if what not in known:
                yield Change("new-exemption", f"fencelint is now told to overlook something: {what}", span, "new")
        kept = {(each.decision, each.action) for each in after.workspace.configuration.assertions}
        for each in before.workspace.configuration.assertions:
            if (each.decision, each.action) not in kept:
                yield Change(
                    "new-exemption", f"the assertion {each.decision} `{each.action}` is gone", _now(each.span, after)
                )


def _now(span: Span, after: Project) -> Span:
    """Where to report something that is gone: at the top of its file, if that is still there."""
    source = after.files.source(span.path, optional=True)
    return source.line_span(1) if source else Source(span.path, "").span()


def _key(session: Session) -> tuple[str, str]:
    """The agent, and the file that puts something on top of its settings."""
    policy = session.policy
    if session.start:
        return policy.agent, session.start.span.path
    return policy.agent, policy.own_layers[0].root.span.path if isinstance(
        policy, ClaudePolicy
    ) and session.origin != "settings" else ""


def policy_pairs(before: Project, after: Project) -> Iterator[tuple[Policy, Policy]]:
    """Each policy of today with the one that it was; a new skill or launcher is compared with the plain settings."""
    for agent in dict.fromkeys(after.agents + before.agents):
        yield before.policy(agent), after.policy(agent)
    former: dict[tuple[str, str], list[Policy]] = {}
    for session in before.sessions:
        former.setdefault(_key(session), []).append(session.policy)
    for session in after.sessions:
        if session.origin != "settings":
            known = former.get(_key(session))
            yield known.pop(0) if known else after.policy(session.policy.agent), session.policy


def _policy_changes(before: Project, after: Project) -> Iterator[Change]:
    causes: dict[tuple[bool, str, int], Change] = {}
    seen: set[tuple[str, Action]] = set()
    for old, new in policy_pairs(before, after):
        for shift in shifts(old, new):
            # A change to the settings shows again in every skill and launcher on top of them.
            if (new.agent, shift.action) not in seen:
                seen.update([(new.agent, shift.action)] * (new in (after.claude, after.codex)))
                cause, change = _change(shift, new, before, after)
                causes.setdefault((shift.loosens, cause.path, cause.start), change)
    return iter(causes.values())


def _change(shift: Shift, policy: Policy, before: Project, after: Project) -> tuple[Span, Change]:
    action, old, new = shift
    what = f"for {policy.title}, `{action}` was {in_words(old)} and is now {in_words(new)}"
    witness = action if action.kind in ACTION_KINDS else None
    gone = next((span for span in old.because if span.text not in _now(span, after).source.text), None)
    added = next((span for span in new.because if span.text not in _now(span, before).source.text), None)
    if shift.loosens and old.because and (gone or not added) and not old.allowed:
        lost = gone or old.because[0]
        return lost, Change(
            "guard-removed", f"{what}: `{lost.text}` no longer holds", added or _now(lost, after), "", witness
        )
    cause = added or gone or next(iter(new.because + old.because), None) or _settings_file(policy, before, after)
    span = cause if cause.source is after.files.sources.get(cause.path) else _now(cause, after)
    label = f"`{action}` is now {in_words(new)}"
    return cause, Change("loosened" if shift.loosens else "tightened", what, span, label, witness)


def _settings_file(policy: Policy, before: Project, after: Project) -> Span:
    files = (file for project in (after, before) for file in project.agent_files if f".{policy.agent}/" in file.path)
    return next((file.line_span(1) for file in files), NOWHERE)


def _switch_changes(before: Project, after: Project) -> Iterator[Change]:
    old, new = before.claude.settings, after.claude.settings
    for keys, loose in _SWITCHES.items():
        known = [node.value for node in (old.items(*keys) if loose is None else [old.get(*keys)])]
        for node in new.items(*keys) if loose is None else [new.get(*keys)] * (new.get(*keys).value == loose):
            if node.value not in known:
                yield Change("loosened", f"`{'.'.join(keys)}` now has {json.dumps(node.plain())}", node.place, "new")
    for keys, strict in _GUARDS.items():
        is_moot = keys[0] == "sandbox" and keys[1] != "enabled" and not after.claude.sandbox.enabled
        if old.get(*keys).value == strict != new.get(*keys).value and not is_moot:
            span = new.get(*keys).place if new.get(*keys) else _now(old.get(*keys).span, after)
            yield Change("guard-removed", f"`{'.'.join(keys)}` is no longer {json.dumps(strict)}", span)


def _hook_changes(before: Project, after: Project) -> Iterator[Change]:
    tools = ("Bash", "Read", "Edit", "Write", "WebFetch", "mcp__example__example")
    guards = [hook for hook in after.hooks if hook.can_block]
    for hook in (hook for hook in before.hooks if hook.can_block):
        heirs = [
            each
            for each in guards
            if each.agent == hook.agent and each.identity == hook.identity and each.refuses >= hook.refuses
        ]
        if lost := [tool for tool in tools if hook.fires_for(tool) and not any(heir.fires_for(tool) for heir in heirs)]:
            span = next((each.span for each in after.hooks if each.identity == hook.identity), None) or _now(
                hook.span, after
            )
            yield Change("guard-removed", f"the hook `{hook.command.text}` can no longer block {lost[0]} calls", span)
    known = {(hook.agent, hook.identity) for hook in before.hooks}
    for hook in after.hooks:
        if (hook.agent, hook.identity) not in known:
            kind = "tightened" if hook.can_block and hook.refuses else "new-server"
            yield Change(
                kind,
                f"the {hook.event} hook `{hook.command.text}` is new, and runs unprompted outside any sandbox",
                hook.span,
                "new",
            )


def _server_changes(before: Project, after: Project) -> Iterator[Change]:
    former = {(server.host, server.name, server.folder): server for server in before.servers}
    for server in after.servers:
        old = former.pop((server.host, server.name, server.folder), None)
        if old is None or old.target != server.target:
            yield Change(
                "new-server",
                f"{server.name_and_host} {'now starts or reaches something else' if old else 'is new'}",
                server.node.place,
            )
        elif server.blanket_approval and not old.blanket_approval:
            yield Change(
                "loosened",
                f"every tool of {server.name_and_host} now runs unprompted",
                server.blanket_approval.place,
                "new",
            )
    for server in former.values():
        yield Change(
            "tightened", f"{server.name_and_host} is gone", _now(server.node.span, after), f"`{server.name}` is gone"
        )
