from collections.abc import Iterator

from fencelint import Action, Finding, Label, Project, rule
from fencelint.facts import witnesses


@rule(
    "sandbox/excluded-command",
    "A command that can run anything is exempt from the sandbox",
    cwe=(653, 693),
    heading="{count} commands that can run or send anything are exempt from the sandbox",
)
def excluded_command(project: Project) -> Iterator[Finding]:
    for policy in project.claude_policies:
        for entry in policy.sandbox.exclusions if policy.sandbox.enabled else ():
            for command, use, _ in witnesses(entry.pattern):
                if use.kind not in ("code", "wrap", "network") or use.minor or not entry.matches_command(command):
                    continue
                verdict = policy.decide(Action("run", command))
                if verdict.decision != "deny":
                    yield Finding(
                        f"`{entry.specifier}` runs outside the sandbox and can {use.says}, "
                        f"{'unprompted' if verdict.allowed else 'after a prompt'}",
                        entry.span,
                        f"exempts `{command}`",
                        "exclude only the exact commands that cannot work inside",
                        "error" if verdict.allowed else "note" if verdict.basis == "rule" else "warning",
                        tuple(Label(span, "approves it") for span in verdict.because if verdict.allowed),
                        Action("run", command),
                    )
                    break
