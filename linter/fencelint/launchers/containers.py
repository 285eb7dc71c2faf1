"""Dev containers and Compose services, where an agent runs in them."""

import posixpath
import re
from collections.abc import Iterator

from fencelint.commands.docker import is_read_only, mount_source, read_options
from fencelint.model.agents import all_agents
from fencelint.model.launches import Boundary, Evidence
from fencelint.source.files import Files
from fencelint.source.text import Source, Span
from fencelint.syntax.jsonc import parse_json
from fencelint.syntax.nodes import MISSING, Node, merge
from fencelint.syntax.yaml import parse_yaml
from fencelint.workspace.host_paths import exposure_of, is_agent_folder

_INSTALLER = "|".join(re.escape(text) for agent in all_agents().values() for text in agent.installers)
_PROGRAM = "|".join(re.escape(name) for agent in all_agents().values() for name in agent.programs)
_AGENT = re.compile(
    rf"{_INSTALLER}|(?:^|[\s&;])(?:{_PROGRAM})(?: +(?:-|exec)|$)|/(?:{_PROGRAM})(?:-cli)?(?::|$)", re.IGNORECASE
)
_FIREWALL = re.compile(r"firewall|iptables|nftables")
_OWN_KERNEL = re.compile(r"runsc|gvisor|kata|firecracker")


def _runs_agent(files: Files, settings: list[Node], dockerfile: str) -> Span | None:
    for _, node in (pair for setting in settings for pair in setting.walk()):
        if _AGENT.search(node.text):
            return node.span.first_line()
        if name := next((name for name in node.entries if _AGENT.search(name)), None):
            return node.get(name).place
    source = files.source(dockerfile, optional=True) if dockerfile and not dockerfile.startswith(("/", "~")) else None
    return settings[0].span.first_line() if source and re.search(_INSTALLER, source.text) else None


def _note_option(boundary: Boundary, name: str, value: Node) -> None:
    """`name` is a `docker run` option; the other formats are translated to these."""
    text, hole = value.text, None
    if name == "privileged" and value.value not in (False, "false"):
        hole = "it is privileged, so it can take over the host"
    elif name in ("network", "net", "pid") and text == "host":
        hole = f"it shares the host's {'processes' if name == 'pid' else 'network'}"
    elif name == "cap-add" and text.upper().removeprefix("CAP_") in ("SYS_ADMIN", "ALL"):
        hole = f"it has the {text} capability"
    elif name == "use-api-socket" and value.value is not False:
        hole = f"it mounts {exposure_of('docker.sock')}"
    elif name in ("v", "volume", "mount") and (exposed := exposure_of(mount_source(value))):
        hole = f"it mounts {exposed}"
        if is_agent_folder(mount_source(value)) and not is_read_only(value):
            folder = posixpath.basename(mount_source(value).rstrip("/"))
            hole = f"it can write the host's {folder}, whose hooks run on the host"
    elif name in ("network", "net") and text == "none":
        boundary.egress_filter = Evidence(value.place, "it has no network")
    elif name == "runtime" and _OWN_KERNEL.search(text):
        boundary.runtime = Evidence(value.place, f"it runs under {text}")
    if hole:
        boundary.holes.append(Evidence((value.get("source") or value).place, hole))


def _note_settings(boundary: Boundary, settings: Node, keys: dict[str, str]) -> None:
    for key, option in keys.items():
        if node := settings.get(key):
            for value in node.elements if isinstance(node.value, list) else [node]:
                _note_option(boundary, option, value)
    for found, node in settings.walk():
        if found and re.search(r"Command$|^command$|^entrypoint$", found[0]) and _FIREWALL.search(node.text):
            boundary.egress_filter = Evidence(node.span.first_line(), "it sets up a firewall")


def _note_service(boundary: Boundary, compose: Node, service: Node) -> None:
    keys = {
        "privileged": "privileged",
        "network_mode": "network",
        "pid": "pid",
        "cap_add": "cap-add",
        "volumes": "volume",
    }
    _note_settings(boundary, service, keys | {"use_api_socket": "use-api-socket", "runtime": "runtime"})
    boundary.documents["compose"] = merge(boundary.documents.get("compose", MISSING), service)
    networks = [node.text for node in service.get("networks").strings] or list(service.get("networks").entries)
    if networks and all(compose.get("networks", name, "internal").value is True for name in networks):
        boundary.egress_filter = Evidence(service.get("networks").place, "its networks are internal")


def _compose(source: Source) -> Node:
    return next(iter(parse_yaml(source.span())), MISSING)


def _dockerfile(source: Source, service: Node) -> str:
    build = service.get("build")
    context, name = build.text or build.get("context").text, build.get("dockerfile").text or "Dockerfile"
    return posixpath.join(posixpath.dirname(source.path), context, name) if build else ""


def dev_container(files: Files, source: Source) -> Iterator[Boundary]:
    root, folder = files.once(parse_json, source).root, posixpath.dirname(source.path)
    dockerfile = root.get("build", "dockerfile") or root.get("dockerFile")
    commands = [node for key, node in root.entries.items() if key.endswith("Command") and key != "initializeCommand"]
    settings = [
        dockerfile or root,
        root.get("image"),
        root.get("features"),
        *(editor.get("extensions") for editor in root.get("customizations").entries.values()),
        *commands,
    ]
    settings[0] = Node(None, settings[0].span)
    paths = (
        posixpath.join(folder, node.text)
        for node in root.get("dockerComposeFile").strings
        if not node.text.startswith(("/", "~"))
    )
    composed = [
        (each, files.once(_compose, each)) for each in (files.source(path, optional=True) for path in paths) if each
    ]
    services = [(each, compose, compose.get("services", root.get("service").text)) for each, compose in composed]
    dockerfiles = [
        posixpath.join(folder, dockerfile.text) if dockerfile else "",
        *(_dockerfile(each, s) for each, _, s in services),
    ]
    span = next(filter(None, (_runs_agent(files, settings, path) for path in dockerfiles)), None)
    if span is None:
        return
    boundary = Boundary("dev container", span, documents={"devcontainer": root})
    _note_settings(
        boundary, root, {"privileged": "privileged", "capAdd": "cap-add", "mounts": "mount", "workspaceMount": "mount"}
    )
    for name, value in read_options(root.get("runArgs").strings).options:
        _note_option(boundary, name.lstrip("-"), value)
    for name, node in root.get("features").entries.items():
        if "docker-outside-of-docker" in name:
            boundary.holes.append(Evidence(node.place, f"this feature mounts {exposure_of('docker.sock')}"))
        elif _FIREWALL.search(name):
            boundary.egress_filter = Evidence(node.place, "it sets up a firewall")
    for _, compose, service in services:
        _note_service(boundary, compose, service)
    yield boundary


def compose_services(files: Files, source: Source) -> Iterator[Boundary]:
    if not re.search(f"(?i){_PROGRAM}|build:", source.text):
        return
    compose = files.once(_compose, source)
    for service in compose.get("services").entries.values():
        settings = [Node(None, service.place), *(service.get(key) for key in ("image", "command", "entrypoint"))]
        if span := _runs_agent(files, settings, _dockerfile(source, service)):
            boundary = Boundary("Compose service", span)
            _note_service(boundary, compose, service)
            yield boundary


def image_holding(files: Files, script: str) -> Evidence | None:
    """The line of a Dockerfile, beside a script or at the root, that copies the script into an image."""
    if not script.endswith(".sh"):
        return None
    folder, name = posixpath.split(script)
    copying = re.compile(rf"(?m)^(?:COPY|ADD) [^\n]{{0,300}}(?<![\w.-]){re.escape(name)}\s")
    for path in dict.fromkeys((posixpath.join(folder, "Dockerfile"), "Dockerfile")):
        source = files.source(path, optional=True)
        if source and (match := copying.search(source.text)):
            return Evidence(source.span(*match.span()).first_line(), "it is copied into a container image")
    return None
