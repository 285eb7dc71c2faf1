"""What a server's command line really starts, read with each launcher's own grammar."""

import re
from collections.abc import Iterator

from fencelint.commands.docker import DockerRun, read_docker_run
from fencelint.commands.table import base_name
from fencelint.mcp.packages import Package, image, module, npm_package, python_package
from fencelint.source.late_dataclasses import dataclass, field
from fencelint.syntax.nodes import Node
from fencelint.syntax.shell import parse_shell

_MAX_WRAPPERS = 6
_SHELL_FLAGS = {"-c", "-lc", "-ic", "-lic", "/c", "/k", "-command"}
_NPM_VALUED = {
    "--registry",
    "--cache",
    "--prefix",
    "--userconfig",
    "--loglevel",
    "--node-options",
    "-w",
    "--workspace",
    "--dir",
    "-C",
}
_UV_VALUED = {
    *("-p", "--python", "-c", "--constraints", "--with-editable", "--with-requirements", "--index", "--default-index"),
    *("-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--env-file", "--directory", "--project"),
    *("--exclude-newer", "--prerelease", "--cache-dir", "--config-file", "--allow-insecure-host", "--pip-args"),
    *("--refresh-package", "--reinstall-package", "--index-strategy", "--python-preference", "--overrides"),
}
_NPM_RUNNERS = {
    "npx": [""],
    "pnpx": [""],
    "bunx": [""],
    "npm": ["exec", "x"],
    "bun": ["x"],
    "pnpm": ["dlx"],
    "yarn": ["dlx"],
}
_PYTHON_RUNNERS = {"uvx": [""], "uv": ["tool run", "run"], "pipx": ["run"]}


@dataclass(frozen=False)
class Launch:
    packages: list[Package] = field(default_factory=list)
    """The one that provides the server comes first."""
    arguments: list[Node] = field(default_factory=list)
    """What the server itself is given."""
    commands: list[list[Node]] = field(default_factory=list)
    """The command lines, with shells and wrappers taken off."""
    shell_text: list[Node] = field(default_factory=list)
    container: DockerRun | None = None

    @property
    def name(self) -> str:
        return self.packages[0].name if self.packages else base_name(self.commands[-1][0].text) if self.commands else ""

    @property
    def urls(self) -> list[Node]:
        """Where a bridge such as mcp-remote connects to."""
        is_bridge = self.name in ("mcp-remote", "mcp-proxy", "supergateway")
        return [node for node in self.arguments if re.match(r"(?:https?|wss?)://", node.text)][:1] if is_bridge else []


def read_launch(words: list[Node]) -> Launch:
    launch = Launch()
    first = words[0].text if words else ""
    # Some hosts take the whole command line in `command`; a path with spaces is no such line.
    is_line = " " in first and not re.match(r"\w:[\\/]|/(?:Applications|Users|Library)/", first)
    lines = _split(words[0], launch) if is_line else [words[:1]]
    for line in [*lines[:-1], lines[-1] + words[1:]] if lines else ():
        for command in _unwrap(line, launch, 0):
            launch.commands.append(command)
            _read_command(command, launch)
    return launch


def _split(node: Node, launch: Launch) -> list[list[Node]]:
    launch.shell_text.append(node)
    return [[node.part(word.value) for word in command.words] for command in parse_shell(node.text).commands]


def _unwrap(words: list[Node], launch: Launch, depth: int) -> Iterator[list[Node]]:
    if not words or depth > _MAX_WRAPPERS:
        return
    name, texts = base_name(words[0].text), [word.text.lower() for word in words]
    flag = next((index for index, text in enumerate(texts) if text in _SHELL_FLAGS), None)
    if name in ("cmd", "sh", "bash", "zsh", "powershell", "pwsh") and flag and words[flag + 1 :]:
        rest = words[flag + 1 :]
        lines = _split(rest[0], launch) if " " in rest[0].text or name.endswith("sh") else [rest]
    elif name in ("env", "wsl", "exec", "sudo", "cross-env", "dotenv", "op", "doppler", "mise", "infisical"):
        operands = (
            i for i in range(1, len(words)) if not re.match(r"-|\w+=", texts[i]) and texts[i - 1] not in ("-d", "-u")
        )
        lines = [words[texts.index("--") + 1 if "--" in texts else next(operands, len(words)) :]]
    else:
        yield words
        return
    for line in lines:
        yield from _unwrap(line, launch, depth + 1)


def _options(words: list[Node], valued: set[str]) -> tuple[list[tuple[str, Node]], list[Node]]:
    """The options before the first operand, and the words from there on."""
    options, index = [], 0
    while index < len(words) and words[index].text.startswith("-"):
        name, equals, value = words[index].text.partition("=")
        takes_next = not equals and name in valued and index + 1 < len(words)
        options.append((name, words[index + 1] if takes_next else words[index].part(value)))
        index += 1 + takes_next
    return options, words[index:]


def _after(words: list[Node], subcommand: str, valued: set[str]) -> list[Node] | None:
    """The words less a subcommand, which options may precede; None if it is not there."""
    rest, names = _options(words, valued)[1], subcommand.split()
    if [word.text for word in rest[: len(names)]] != names:
        return None
    return words[: len(words) - len(rest)] + rest[len(names) :]


def _read_command(words: list[Node], launch: Launch) -> None:
    name = base_name(words[0].text)
    launch.arguments = launch.arguments if launch.packages else words[1:]
    if name in ("docker", "podman") and (run := read_docker_run(words[1:])):
        launch.container, launch.arguments = run, run.arguments
        launch.packages += [image(run.image)] if run.image else []
    if name in ("deno", "go") and (rest := _after(words[1:], "run", set())):
        launch.packages += [package for node in _options(rest, set())[1][:1] if (package := module(node))]
    for subcommand in _NPM_RUNNERS.get(name, ()):
        if (rest := _after(words[1:], subcommand, _NPM_VALUED | {"--package"})) is not None:
            options, operands = _options(rest, _NPM_VALUED | {"-p", "--package", "-c", "--call"})
            named = [value for option, value in options if option in ("-p", "--package")] or operands[:1]
            is_offline = any(option in ("--no", "--no-install", "--offline") for option, _ in options)
            launch.packages += [package for node in named if not is_offline and (package := npm_package(node))]
            launch.arguments = operands[1:]
    for subcommand in _PYTHON_RUNNERS.get(name, ()):
        valued = _UV_VALUED | {"--from", "--spec", "--with", "-w"}
        if (rest := _after(words[1:], subcommand, valued)) is not None:
            options, operands = _options(rest, valued)
            is_local = (name, subcommand) == ("uv", "run") or any(option == "--path" for option, _ in options)
            named = [value for option, value in options if option in ("--from", "--spec")] or operands[: not is_local]
            named += [value for option, value in options if option in ("--with", "-w")]
            launch.packages += [package for node in named if (package := python_package(node))]
            launch.arguments = operands[1:]
