"""Uses that an entry allows, and that the project or the entry's own words rule out."""

from fencelint.commands.witnesses import Witness
from fencelint.model.entries import Grant
from fencelint.model.policy import Policy
from fencelint.source.deferred import deferred
from fencelint.workspace.manifests import has_only_private_crates, is_private, lacks_entity_framework

_CMDLET = deferred(r"(?:invoke|remove|set|start|stop)-\w+")
# A server on this machine may be a tunnel, and other variables may name a second one. A file is only itself.
_MIGRATES_A_FILE = deferred(
    r"""(?:cross-env )?(?:NODE_ENV=\w+ )?DATABASE_URL=["']?file:[^\s*]+ (?:[a-z]+ ){0,2}prisma migrate [a-z]"""
)


def is_moot(witness: Witness, grant: Grant, policy: Policy) -> bool:
    """It could still be done after an edit to the project, so this only ranks it below the entry's other uses."""
    kind, program = witness.use.kind, witness.command.partition(" ")[0]
    # An entry that names the subcommand shows that it is used.
    is_unnamed = grant.pattern.rstrip(" *") == program
    if (kind, program) == ("publish", "cargo"):
        return is_unnamed and policy.files.kept(has_only_private_crates)
    if (kind, program) == ("database", "dotnet"):
        return is_unnamed and policy.files.kept(lacks_entity_framework)
    if kind == "database" and _MIGRATES_A_FILE.match(grant.pattern):
        return True
    if kind == "publish" and "publish" in witness.command:
        return is_private(policy, program)
    return bool(_CMDLET.fullmatch(program.lower())) and grant.tool == "Bash" and "PowerShell" in policy.other_shells
