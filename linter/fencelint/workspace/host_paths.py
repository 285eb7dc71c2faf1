"""Which paths on a developer's machine are worth protecting."""

import re

from fencelint.model.agents import all_agents, unmodelled
from fencelint.source.deferred import deferred

_HOME = deferred(
    r"(?:~|\$HOME|%USERPROFILE%|(?:\$\{(?:(?:localEnv|env):)?(?:HOME|USERPROFILE|userHome)\})+"
    r"|/(?:home|Users)/[^/]+|/root|\w:/Users/[^/]+)(?=/|$)"
)
_CREDENTIALS = (
    ".ssh",
    ".aws",
    ".kube",
    ".gnupg",
    ".azure",
    ".config/gcloud",
    ".config/gh",
    ".docker",
    ".netrc",
    ".npmrc",
    ".git-credentials",
)
_AGENT_FOLDERS = (*(name for agent in all_agents().values() for name in agent.home_files), *unmodelled("home_files"))


def exposure_of(path: str) -> str | None:
    """What a host path gives away, if it is more than a project or a cache."""
    path = path.replace("\\", "/")
    if path.endswith(("docker.sock", "podman.sock", "containerd.sock")):
        return "the container engine's socket, which amounts to root on the host"
    if re.fullmatch(r"/+|\w:/*|/(?:home|Users|etc|var/run)/?", path):
        return "the whole disk" if len(path) < 4 else f"the host's {path}"
    home = _HOME.match(path)
    rest = path[home.end() :].strip("/") if home else None
    if rest is None or rest.endswith((".pub", "known_hosts", "allowed_signers")):
        return None
    if rest in ("", ".config"):
        return f"the {'home' if not rest else '~/.config'} folder, with its keys and tokens"
    if any(f"{rest}/".startswith(f"{name}/") for name in _CREDENTIALS):
        return f"the credentials in ~/{rest}"
    return f"the agent's own configuration and login in ~/{rest}" if rest in _AGENT_FOLDERS else None


def private_file_in(folder: str) -> str:
    """A file that shows what is at stake in a folder that `exposure_of` names."""
    folder = folder.rstrip("/")
    if _HOME.fullmatch(folder) or not folder:
        return f"{folder or '~'}/.ssh/config"
    return f"{folder}/someone/.ssh/config" if folder in ("/home", "/Users") else f"{folder}/example"


def is_agent_folder(path: str) -> bool:
    """Whether a path ends in the folder that holds an agent's settings."""
    return path.rstrip("/").endswith(tuple(agent.folders[0] for agent in all_agents().values() if agent.folders))
