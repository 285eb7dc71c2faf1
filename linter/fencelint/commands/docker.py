"""`docker run` options, and which host paths are worth protecting."""

import re
from typing import NamedTuple

from fencelint.syntax.nodes import MISSING, Node

_SWITCHES = {
    *("--interactive", "--tty", "--detach", "--publish-all", "--quiet", "--rm", "--init", "--privileged", "--read-only"),
    *("--no-healthcheck", "--oom-kill-disable", "--sig-proxy", "--disable-content-trust", "--use-api-socket"),
}
_HOME = re.compile(
    r"(?:~|\$HOME|%USERPROFILE%|(?:\$\{(?:(?:localEnv|env):)?(?:HOME|USERPROFILE|userHome)\})+"
    r"|/(?:home|Users)/[^/]+|/root|\w:/Users/[^/]+)(?=/|$)"
)
_CREDENTIALS = (".ssh", ".aws", ".kube", ".gnupg", ".azure", ".config/gcloud", ".config/gh", ".docker", ".netrc", ".npmrc", ".git-credentials")
_AGENT_FOLDERS = (".claude", ".claude.json", ".codex", ".cursor", ".gemini")


class DockerRun(NamedTuple):
    options: list[tuple[str, Node]]
    image: Node
    arguments: list[Node]

    @property
    def mounts(self) -> list[Node]:
        return [value for name, value in self.options if name in ("-v", "--volume", "--mount")]


def read_options(words: list[Node]) -> DockerRun:
    options, index = [], 0
    while index < len(words) and (text := words[index].text).startswith("-"):
        name, equals, value = text.replace(" ", "=", text.partition(" ")[0].count("=") == 0).partition("=")
        takes_next = not equals and name not in _SWITCHES and not re.fullmatch(r"-[itdPq]+", name) and index + 1 < len(words)
        options.append((name, words[index + 1] if takes_next else Node(value, words[index].span)))
        index += 1 + takes_next
    return DockerRun(options, words[index] if index < len(words) else MISSING, words[index + 1 :])


def read_docker_run(words: list[Node]) -> DockerRun | None:
    start = next((index for index, word in enumerate(words[:4]) if word.text == "run"), None)
    return None if start is None or words[0].text == "compose" else read_options(words[start + 1 :])


def mount_source(mount: Node) -> str:
    """The host side of a mount, in the `-v`, `--mount` or object form."""
    if mount.entries:
        return mount.get("source").text
    if named := re.search(r"(?:^|,)(?:source|src)=([^,]*)", mount.text):
        return named[1]
    match = re.match(r"((?:\w:[\\/])?(?:\$\{[^}]*\}|[^:])*):", mount.text[:500])
    return match[1] if match else ""


def exposure_of(path: str) -> str | None:
    """What a host path gives away, if it is more than a project or a cache."""
    path = path.replace("\\", "/")
    if path.endswith(("docker.sock", "podman.sock", "containerd.sock")):
        return "the container engine's socket, which amounts to root on the host"
    if re.fullmatch(r"/+|\w:/*|/(?:home|Users|etc|var/run)/?", path):
        return "the whole disk" if len(path) < 4 else f"the host's {path}"
    home = _HOME.match(path)
    rest = path[home.end() :].strip("/") if home else None
    if rest is None or rest.endswith((".pub", "known_hosts")):
        return None
    if rest in ("", ".config"):
        return f"the {'home' if not rest else '~/.config'} folder, with its keys and tokens"
    if any(f"{rest}/".startswith(f"{name}/") for name in _CREDENTIALS):
        return f"the credentials in ~/{rest}"
    return f"the agent's own configuration and login in ~/{rest}" if rest in _AGENT_FOLDERS else None
