import posixpath
from collections.abc import Iterator

from fencelint import Action, Finding, Fix, Label, Policy, Project, Remedy, Restriction, rule


def _edit(policy: Policy, path: str) -> Action:
    """With the edit tool or, where only the sandbox would stand in the way, with a command."""
    by_tool, by_command = Action("edit", path), Action("command-write", path)
    if policy.sandbox.is_on and not policy.sandbox.is_on_by_default and not policy.decide(by_tool).allowed:
        runs_unasked = policy.decide(Action("run", "sh -c id")).allowed
        if runs_unasked and policy.decide(by_command).allowed:
            return by_command
    return by_tool


def _advice(policy: Policy, remedy: Remedy | None) -> str:
    home = posixpath.dirname(policy.declaration.settings[0])
    ways = [remedy.advice] if remedy else []
    if not policy.decide(Action("write", posixpath.join(home, "example.sh"))).allowed:
        ways.insert(0, f"move it under {home}/, which {policy.title} protects")
    return ", or ".join(ways) or "have a person approve edits, or keep the script outside the project"


@rule(
    "writable/script",
    "An agent can edit a script that runs unprompted, outside any sandbox",
    cwe=(732, 829),
    heading="the agent can edit {count} scripts that then run unprompted",
)
def script(project: Project) -> Iterator[Finding]:
    editors, reported = [policy for policy in project.policies if not policy.unconfined], set()
    for use in project.unasked_scripts if editors else ():
        for policy in sorted(editors, key=lambda policy: policy.agent != use.agent):
            relative = posixpath.relpath(f"/{use.path}", f"/{policy.folder}")
            witness = _edit(policy, relative)
            verdict = policy.decide(witness)
            if not verdict.allowed or verdict.guard or verdict.basis == "hook" or use.path in reported:
                continue
            reported.add(use.path)
            remedy = policy.remedy(Restriction("ask" if witness.kind == "edit" else "deny", writes=(f"/{relative}",)))
            # Build output and installed packages are rewritten all the time, and any code is already a finding.
            is_routine = project.is_ignored(use.path) or "node_modules/" in use.path or project.code_entry(policy)
            by_default = not verdict.because and (policy.agent != use.agent or not policy.sandbox.is_on)
            yield Finding(
                f"{policy.title} can edit `{relative}` unprompted, and {use.runner} runs it outside any sandbox",
                use.span,
                f"runs `{relative}`",
                _advice(policy, remedy),
                "note" if is_routine or by_default or use.runs_project_code else "error" if use.is_guard else "warning",
                tuple(Label(span, "allows the edit") for span in verdict.because[:1]),
                witness,
                Fix(remedy.edits) if remedy else None,
                identity=use.path,
            )
