from collections.abc import Iterator

from fencelint import Finding, Label, Project, rule

_SWITCHES = {
    ("enableWeakerNestedSandbox",): "leaves the host's processes visible to sandboxed commands",
    ("enableWeakerNetworkIsolation",): "opens a system service through which data can leave",
    ("allowAppleEvents",): "lets sandboxed commands drive other applications, which ends the isolation",
    ("allowNestedUserNamespaces",): "lets sandboxed commands undo their confinement",
    ("filesystem", "disabled"): "switches all file isolation off",
    ("filesystem", "allowGitConfig"): "lets sandboxed commands set git options that later run outside",
}


@rule("sandbox/weakened", "A switch weakens the sandbox or overrides it", cwe=(653, 693))
def weakened(project: Project) -> Iterator[Finding]:
    remedy = "remove it, unless a container or virtual machine supplies the isolation"
    for policy in project.claude_policies:
        sandbox = policy.sandbox
        for keys, effect in _SWITCHES.items() if sandbox.enabled else ():
            for _, node in sandbox.openings(*keys)[:1]:
                if node.value is True:
                    yield Finding(f"`{keys[-1]}` {effect}", node.place, "weakens the sandbox", remedy)
        if sandbox.enabled and (preset := sandbox.get("credentials", "preset")).text == "none":
            yield Finding(
                "sandboxed commands can read SSH and cloud credentials",
                preset.place,
                "turns their protection off",
                "remove it",
            )
        overridden = [node for _, node in policy.settings.each("sandbox", "enabled") if node.value is True]
        if overridden and not sandbox.enabled:
            related = (Label(overridden[0].place, "turned on here"),)
            yield Finding(
                "this file switches off a sandbox that another file turns on",
                sandbox.switch.place,
                "wins",
                "remove it",
                related=related,
            )
    for codex in project.codex_policies:
        if (
            codex.network.is_proxied
            and (node := codex.network.options.get("dangerously_allow_non_loopback_proxy")).value is True
        ):
            yield Finding("Codex's proxy may listen for other machines", node.place, "weakens the sandbox", "remove it")
