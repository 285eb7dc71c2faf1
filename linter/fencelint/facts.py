"""What fencelint knows about hosts, paths, commands, servers and text. Part of the public API, for rules."""

from fencelint.commands.docker import mount_source
from fencelint.commands.environment import redirects_traffic, steering
from fencelint.commands.witnesses import witnesses
from fencelint.hooks.scripts import scripts_in
from fencelint.mcp.servers import harm_of_tool, is_a_workbench, only_looks_up
from fencelint.model.agents import unmodelled
from fencelint.patterns.addresses import (
    METADATA_ADDRESS,
    UNLISTED_HOST,
    host_of,
    is_loopback,
    is_metadata,
    is_private,
    stranger_under,
)
from fencelint.patterns.sets import sample_path
from fencelint.prose.hidden import hidden_text
from fencelint.secrets.detect import find_secrets
from fencelint.workspace.host_paths import exposure_of, is_agent_folder, private_file_in
from fencelint.workspace.manifests import package_json

__all__ = [
    "METADATA_ADDRESS",
    "UNLISTED_HOST",
    "exposure_of",
    "find_secrets",
    "harm_of_tool",
    "hidden_text",
    "host_of",
    "is_a_workbench",
    "is_agent_folder",
    "is_loopback",
    "is_metadata",
    "is_private",
    "mount_source",
    "only_looks_up",
    "package_json",
    "private_file_in",
    "redirects_traffic",
    "sample_path",
    "scripts_in",
    "steering",
    "stranger_under",
    "unmodelled",
    "witnesses",
]
