from collections.abc import Iterator

from fencelint import Action, ClaudePolicy, CodexPolicy, Finding, Label, Node, Policy, Project, rule
from fencelint.facts import UNLISTED_HOST

_FILES = ("~/.ssh/id_ed25519", "~/.aws/credentials", "~/.npmrc", ".env")


def _inherits(policy: Policy) -> tuple[bool, Node | None]:
    """Whether commands get the secrets in the agent's environment, and the setting that says so."""
    if isinstance(policy, CodexPolicy):
        settings = policy.config.get("shell_environment_policy")
        inherit, unfiltered = settings.get("inherit"), settings.get("ignore_default_excludes")
        is_filtered = (
            inherit.text in ("core", "none")
            or unfiltered.value is False
            or any(map(settings.get, ("exclude", "include_only", "filters")))
        )
        return not is_filtered, inherit or unfiltered or None
    is_filtered = "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB" in policy.environment
    return not is_filtered and isinstance(policy, ClaudePolicy) and not policy.sandbox.get(
        "credentials", "envVars"
    ), None


def _reads(policy: Policy, path: str) -> bool:
    if isinstance(policy, ClaudePolicy):
        return policy.sandbox.read(policy.absolute(path)).allowed
    return policy.decide(Action("read", path)).allowed


@rule("sandbox/exposed-secrets", "Sandboxed commands have both secrets and a way out", level="note", cwe=(200, 522))
def exposed_secrets(project: Project) -> Iterator[Finding]:
    witness = Action("connect", UNLISTED_HOST)
    for policy in project.policies:
        egress = policy.decide(witness)
        if not (egress.allowed and egress.basis == "sandbox" and egress.certain):
            continue
        inherits, setting = _inherits(policy)
        secrets = [f"read `{path}`" for path in _FILES if _reads(policy, path)][:1] + [
            "see the tokens in the environment"
        ] * inherits
        if secrets:
            is_written = inherits and setting is not None
            filtering = (
                'set `inherit = "core"` under [shell_environment_policy]'
                if policy.agent == "codex"
                else "list them under `sandbox.credentials`"
            )
            yield Finding(
                f"{policy.title}'s sandboxed commands can {' and '.join(secrets)}, and send them to any host",
                setting.place if is_written and setting else egress.because[0],
                "passes every variable on" if is_written else "the way out",
                f"limit the hosts, or hide the secrets: {filtering}",
                "warning" if is_written else "note",
                (Label(egress.because[0], "the way out"),),
                witness,
            )
