from collections.abc import Iterator

from fencelint import Action, Finding, Label, Project, rule
from fencelint.facts import UNLISTED_HOST


@rule("sandbox/full-access", "Codex runs with no sandbox", level="error", cwe=(250, 653))
def full_access(project: Project) -> Iterator[Finding]:
    if "codex" in project.agents and (span := project.codex.unconfined):
        policy, witness = project.codex, Action("connect", UNLISTED_HOST)
        proxy = policy.network.proxy_switch
        yield Finding(
            "Codex runs with no sandbox: it can write any file, its own configuration too, and reach any host",
            span,
            f"allows `{witness}`",
            'use ":workspace"'
            if policy.sandbox.uses_profiles
            else 'use "workspace-write", and add the roots and hosts that are needed',
            related=(Label(proxy.place, "the proxy is not attached without a sandbox"),) if proxy.value is True else (),
            witness=witness,
        )
