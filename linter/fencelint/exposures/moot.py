"""Uses that an entry allows, and that the project or the entry's own words rule out."""

import re

from fencelint.commands.witnesses import Witness
from fencelint.model.entries import Grant
from fencelint.model.policy import Policy
from fencelint.source.deferred import deferred
from fencelint.workspace.manifests import is_private, lacks_entity_framework

_CMDLET = deferred(r"(?:invoke|remove|set|start|stop)-\w+")
# A port on this machine may be a tunnel, so there the database's name has to show it too.
_SCRATCH_DATABASE = deferred(
    r"""["']?(?:file:|sqlite:|[\w+]+://(?:[^\s/@]*@)?(?:localhost|127\.0\.0\.1)(?::\d+)?/(?:\w*_)?(?:test|dev)\b)"""
)


def is_moot(witness: Witness, grant: Grant, policy: Policy) -> bool:
    """It could still be done after an edit to the project, so this only ranks it below the entry's other uses."""
    words = witness.command.split()
    if witness.use.kind == "publish" and ("publish" in witness.command or words[0] == "cargo"):
        return is_private(policy, words[0])
    if words[:2] == ["dotnet", "ef"]:
        return policy.files.kept(lacks_entity_framework)
    if witness.use.kind == "database" and "prisma" in words:
        return _fixes_a_scratch_database(grant.pattern)
    is_a_cmdlet = witness.program is not None and _CMDLET.fullmatch(words[0].lower()) is not None
    return is_a_cmdlet and grant.tool == "Bash" and "PowerShell" in policy.other_shells


def _fixes_a_scratch_database(pattern: str) -> bool:
    fixed, is_prisma, _ = pattern.partition("*")[0].partition(" prisma ")
    values = re.split(r"(?:^| )DATABASE_URL=", fixed)[1:]
    return bool(is_prisma and values) and all(map(_SCRATCH_DATABASE.match, values))
