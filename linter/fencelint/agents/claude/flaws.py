"""Rules and keys that Claude Code loads, or skips, to no effect."""

import re
from collections.abc import Iterator

from fencelint.agents.claude.policy import ClaudePolicy
from fencelint.agents.claude.repairs import dead_rules
from fencelint.agents.claude.settings import BEHAVIOUR, Layer, honours
from fencelint.agents.claude.unbound import sandbox_flaws
from fencelint.agents.keys import stray_keys
from fencelint.model.actions import Action
from fencelint.model.policy import Flaw
from fencelint.source.data import table


def flaws_of(policy: ClaudePolicy) -> Iterator[Flaw]:
    yield from policy.flaws
    yield from sandbox_flaws(policy)
    for layer in policy.own_layers:
        yield from _ignored_keys(layer)
        yield from _short_of_home(policy, layer)
        yield from dead_rules(policy, layer)


def _ignored_keys(layer: Layer) -> Iterator[Flaw]:
    known = table(BEHAVIOUR)
    yield from stray_keys(layer.root, "Claude Code", "claude-settings", known["look_alikes"])
    if (servers := layer.root.get("mcpServers")).entries and layer.scope != "flag":
        remedy = "move them to .mcp.json, or add them with `claude mcp add`"
        yield Flaw(
            "ignored", servers.place, "Claude Code starts no server from a settings file", remedy, is_guard=False
        )
    for name in (name for names in known["scopes"].values() for name in names):
        keys = tuple(name.split("."))
        if (node := layer.root.get(*keys)) and node.value is not False and not honours(layer.scope, keys):
            where = "managed settings" if name in known["scopes"]["managed"] else "user or managed settings"
            loosens = keys[-1] == "disabled" or (keys[-1].startswith("allow") and "Managed" not in name)
            message = f"Claude Code ignores `{name}` in {layer.scope} settings"
            yield Flaw("ignored", node.place, message, f"move it to {where}, or remove it", is_guard=not loosens)


def _short_of_home(policy: ClaudePolicy, layer: Layer) -> Iterator[Flaw]:
    """A relative rule starts at the project, even in the user's own file."""
    for rule in layer.rules["deny"].specific("Read"):
        store = re.fullmatch(r"(?:\*\*/|\./)?(\.(?:ssh|aws|gnupg|kube|azure))/\*+", rule.specifier or "")
        if store and policy.decide(Action("read", f"~/{store[1]}/example")).decision != "deny":
            message = f"`{rule.text}` holds only inside the project, and so not for ~/{store[1]}"
            yield Flaw("dead", rule.span, message, f'add "Read(~/{store[1]}/**)"', is_guard=False)
