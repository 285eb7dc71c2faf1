import posixpath
from collections.abc import Iterator

from fencelint import Finding, Label, Project, Span, rule


def _holds_the_script(definition: Span, script: Span) -> bool:
    """A script in a dev container's own folder is meant to run inside it, unless the host may start it."""
    if "initializeCommand" in definition.source.text and posixpath.basename(script.path) in definition.source.text:
        return False
    folder = posixpath.dirname(definition.path)
    return ".devcontainer" in folder.split("/") and script.path.startswith(f"{folder}/")


@rule(
    "launch/unconfined",
    "An agent is started with its checks off and nothing around it",
    cwe=(250, 653),
    heading="{count} commands start an agent with its checks off and nothing around it",
)
def unconfined(project: Project) -> Iterator[Finding]:
    sound = [each for each in project.launchers.boundaries if not each.holes]
    isolated = [each for each in sound if each.egress_filter]
    for session in project.sessions:
        policy, start = session.policy, session.start
        span = policy.unconfined
        if start is None or span is None or span == project.policy(policy.agent).unconfined or start.isolation:
            continue
        wording = policy.declaration.wording
        checks = wording.get("checks", "its checks")
        own = [each for each in sound if _holds_the_script(each.span, span)]
        around = own if start.is_in_ci else isolated or own
        container = tuple(Label(each.span, f"safe only inside this {each.kind}") for each in around[:1])
        if start.image:
            container += (Label(start.image.span, "safe only inside this image"),)
        yield Finding(
            f"{policy.title} is started with {checks} off, and no container or egress filter is visible around it",
            span,
            "anything that it is told to do, it can do",
            f"use {wording.get('safer', 'its defaults')}, or run it in a container with an egress filter",
            "note" if container or start.is_for_members_only or session.is_dormant else None,
            container,
        )
