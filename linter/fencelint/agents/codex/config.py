"""config.toml: which layers load, and how they merge."""

import posixpath
from collections.abc import Iterator
from functools import reduce

from fencelint.agents.keys import stray_keys
from fencelint.agents.validation import violations
from fencelint.model.actions import Basis, Verdict
from fencelint.model.place import Place
from fencelint.model.policy import Flaw
from fencelint.patterns.addresses import host_of
from fencelint.source.errors import ParseError, Unchecked
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.text import Source, Span
from fencelint.syntax.nodes import MISSING, Node, merge
from fencelint.syntax.toml import parse_toml

IGNORED_IN_PROJECT = (
    "openai_base_url",
    "chatgpt_base_url",
    "model_provider",
    "model_providers",
    "notify",
    "otel",
    "profile",
    "profiles",
    "experimental_realtime_ws_base_url",
    "experimental_realtime_webrtc_call_base_url",
    "apps_mcp_product_sku",
    "responses_api_metadata",
)
SYSTEM_FOLDERS = ("/etc/codex", "/ProgramData/OpenAI/Codex")
_LOOK_ALIKES = {
    "ask_for_approval": "approval_policy",
    "approval_mode": "approval_policy",
    "sandbox": "sandbox_mode",
    "network": "features.network_proxy",
    "experimental_network": "features.network_proxy",
    "sandbox_workspace_write.allowed_domains": "features.network_proxy.domains",
}
_HOME_FILES = frozenset((".bashrc", ".bash_profile", ".zshrc", ".zshenv", ".zprofile", ".gitconfig", ".tmux.conf"))
_BOUNDARY_KEYS = ("sandbox_mode", "approval_policy", "default_permissions", "sandbox_workspace_write")


class Layer(Record):
    scope: str
    """`system`, `user`, `project`, `flag` or `managed`, from the lowest rank up."""
    root: Node


class Config(Place):
    """All layers as one, with the administrator's requirements."""

    def __init__(self, files: Files, folder: str, layers: list[Layer], requirements: Node) -> None:
        super().__init__(files, folder)
        self.layers = sorted(layers, key=lambda layer: layer.scope == "managed")
        self.requirements = requirements
        profiles = {
            name: node
            for name, node in requirements.get("permissions").entries.items()
            if name not in ("filesystem", "network")
        }
        required = {
            "permissions": Node(profiles, requirements.span) if profiles else MISSING,
            "features": requirements.get("features"),
        }
        required_root = (
            Node({key: node for key, node in required.items() if node}, requirements.span)
            if any(required.values())
            else MISSING
        )
        self.root = reduce(merge_layers, (*(layer.root for layer in self.layers), required_root), MISSING)

    def prompt(self, why: str, topic: str, basis: Basis, because: tuple[Span, ...] = ()) -> Verdict:
        approvals = self.root.get("approval_policy")
        if approvals.text == "never" or approvals.get("granular", topic).value is False:
            basis = "mode" if basis == "default" else basis
            return Verdict("deny", basis, f"{why}, and the approval policy refuses to ask", (*because, approvals.place))
        by_model = self.root.get("approvals_reviewer").text in ("auto_review", "guardian_subagent")
        return Verdict("ask", basis, f"{why}, so {'a model decides' if by_model else 'a person is asked'}", because)


def config_folders(files: Files, folder: str) -> list[tuple[str, str]]:
    """The scope and folder of each layer. Every `.codex` from the repository root down to the project counts."""
    names = folder.split("/") if folder else []
    projects = [("project", posixpath.join(*names[:depth], ".codex")) for depth in range(len(names) + 1)]
    return [*(("system", at) for at in SYSTEM_FOLDERS), ("user", "~/.codex"), *projects]


def load_layers(files: Files, folder: str, flaws: list[Flaw]) -> list[Layer]:
    places = [(scope, f"{at}/config.toml") for scope, at in config_folders(files, folder)]
    layers = []
    for scope, path in [*places, ("managed", "/etc/codex/managed_config.toml")]:
        if source := files.source(path):
            with files.checking():
                root, found, user_only = files.once(_read, source)
                flaws += found
                if user_only and not _mirrors_home(files, path):
                    flaws += user_only
                layers.append(Layer(scope, root))
    flaws += _displaced_profile(layers)
    return layers


def _displaced_profile(layers: list[Layer]) -> Iterator[Flaw]:
    """Modes and profiles never combine, so a project's mode drops the denies of a profile below it."""
    choosing = [each for each in layers if each.root.get("default_permissions") or each.root.get("sandbox_mode")]
    if len(choosing) < 2 or choosing[-1].scope != "project" or choosing[-1].root.get("default_permissions"):
        return
    name = choosing[-2].root.get("default_permissions").text
    tables = (layer.root.get("permissions", name, "filesystem") for layer in layers)
    if denies := tuple(node.place for each in tables for _, node in each.walk() if node.text in ("deny", "none")):
        message = f"this `sandbox_mode` displaces the profile `{name}`, and with it the paths that it denies"
        yield Flaw("ignored", choosing[-1].root.get("sandbox_mode").place, message, "remove it", lost=denies[:3])


def rejection(span: Span, cause: str, remedy: str = "") -> Flaw:
    message = f"Codex refuses to start with this file, so none of its settings apply: {cause}"
    return Flaw("rejected", span, message, remedy or "correct the value")


def _read(source: Source) -> tuple[Node, list[Flaw], list[Flaw]]:
    """The settings that apply, the file's flaws, and the keys that only the user's own file may set."""
    try:
        root = parse_toml(source)
    except Unchecked:
        raise
    except ParseError as error:
        return MISSING, [rejection(error.span, str(error), "correct the TOML")], []
    flaws = [rejection(violation.node.place, violation.message) for violation in violations(root, "codex-config")]
    if not source.in_repository:
        flaws += [rejection(each.node.place, each.message) for each in violations(root, "codex-user-config")]
    if root.get("profile") and not source.in_repository:
        flaws.append(rejection(root.get("profile").place, "`profile` was removed", "use `--profile NAME`"))
    flaws += _contradictions(root)
    if flaws:
        return MISSING, flaws[:1], []
    user_only: list[Flaw] = []
    if source.in_repository:
        user_only += _ignored_in_project(root)
        root = Node({key: node for key, node in root.entries.items() if key not in IGNORED_IN_PROJECT}, root.span)
    flaws = [
        *stray_keys(root, "Codex", "codex-config", _LOOK_ALIKES),
        *_under_another_table(root),
        *_dead_domains(root),
    ]
    return root, flaws, user_only


def _mirrors_home(files: Files, config: str) -> bool:
    """Dotfiles are linked into a home folder, where every key is read. Any project may have a top `.config`."""
    folder = posixpath.dirname(posixpath.dirname(config))
    names = files.names_in(folder)
    return not _HOME_FILES.isdisjoint(names) or (bool(folder) and ".config" in names)


def _proxy_tables(root: Node) -> list[Node]:
    profiles = root.get("permissions").entries.values()
    return [root.get("features", "network_proxy"), *(profile.get("network") for profile in profiles)]


def _contradictions(root: Node) -> Iterator[Flaw]:
    """What Codex refuses although each value has the right type."""
    for name, server in root.get("mcp_servers").entries.items():
        if server.get("command") and server.get("url"):
            yield rejection(server.get("url").place, f"`{name}` has both `command` and `url`", "keep one of them")


def _dead_domains(root: Node) -> Iterator[Flaw]:
    for options in _proxy_tables(root):
        for key in ("allowed_domains", "denied_domains"):
            if node := options.get(key):
                remedy = 'list the hosts under `domains`, each as "allow" or "deny"'
                yield Flaw("ignored", node.place, f"Codex reads `{key}` only in requirements.toml", remedy)
        for pattern, node in options.get("domains").entries.items():
            if "://" in pattern:
                message = f"`{pattern}` never matches: a domain entry takes a host, not a URL"
                yield Flaw("dead", node.place, message, f'write "{host_of(pattern)}"', node.text == "deny")


def _ignored_in_project(root: Node) -> Iterator[Flaw]:
    selected = root.get("profiles", root.get("profile").text)
    for key in IGNORED_IN_PROJECT:
        node = root.get(key)
        holds_default = key == "model_provider" and node.text == "openai"
        if node and not holds_default and not (key == "profile" and selected):
            is_guard = key == "profiles" and selected.get("sandbox_mode").text == "read-only"
            remedy = "move it to the user's own configuration, or remove it"
            yield Flaw("ignored", node.place, f"Codex ignores `{key}` in a project's configuration", remedy, is_guard)


def _under_another_table(root: Node) -> Iterator[Flaw]:
    """A top-level key written below a `[table]` header belongs to that table."""
    checked_elsewhere = ("profiles", "agents", "features", "sandbox_workspace_write", "shell_environment_policy")
    for keys, node in root.walk():
        if len(keys) > 1 and keys[-1] in _BOUNDARY_KEYS and keys[0] not in checked_elsewhere and node.text:
            message = f"Codex never reads `{keys[-1]}` here: it stands under `[{'.'.join(keys[:-1])}]`"
            is_guard = node.text in ("read-only", ":read-only")
            yield Flaw("ignored", node.place, message, "move it above the first table header", is_guard)


def merge_layers(lower: Node, higher: Node) -> Node:
    """`network_proxy = true` is short for a table, so it leaves the other options of a lower layer as they are."""
    proxy = higher.get("features", "network_proxy")
    if isinstance(proxy.value, bool):
        as_table = Node({"enabled": proxy}, proxy.span, proxy.key_span)
        features = higher.get("features")
        features = Node({**features.entries, "network_proxy": as_table}, features.span, features.key_span)
        higher = Node({**higher.entries, "features": features}, higher.span)
    return merge(lower, higher)
