"""The options of `docker run`."""

import re

from fencelint.source.records import Record
from fencelint.syntax.nodes import MISSING, Node

_SWITCHES = {
    *(
        "--interactive",
        "--tty",
        "--detach",
        "--publish-all",
        "--quiet",
        "--rm",
        "--init",
        "--privileged",
        "--read-only",
    ),
    *("--no-healthcheck", "--oom-kill-disable", "--sig-proxy", "--disable-content-trust", "--use-api-socket"),
}


class DockerRun(Record):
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
        takes_next = (
            not equals and name not in _SWITCHES and not re.fullmatch(r"-[itdPq]+", name) and index + 1 < len(words)
        )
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


def is_read_only(mount: Node) -> bool:
    if mount.entries:
        return mount.get("read_only").value is True or mount.get("readonly").value is True
    return re.search(r"[:,](?:ro|readonly)(?:=true|=1)?(?:,|$)", mount.text) is not None
