from collections.abc import Iterator

from fencelint import Action, Finding, Level, Project, rule
from fencelint.facts import exposure_of, private_file_in
from fencelint_rules.entries import removing, reported_code


@rule(
    "allow/wide-path",
    "An entry opens the home folder, credentials or the whole disk",
    cwe=(732, 250),
    heading="{count} entries reach far outside the project",
)
def wide_path(project: Project) -> Iterator[Finding]:
    code = reported_code(project)
    for policy in project.policies:
        runs_anything = any(each.grant.pattern == "*" for each in code.get(policy, ()))
        for grant in policy.folder_grants:
            exposed, witness = exposure_of(grant.folder), Action(grant.kind, private_file_in(grant.folder))
            if not exposed or not (verdict := policy.decide(witness)).allowed or grant.span not in verdict.because:
                continue
            level: Level = "warning"
            if not grant.text:
                message = f"this working folder of {policy.title} is {exposed}"
                remedy = "name the folders that are needed"
            else:
                message = f"`{grant.text}` lets {policy.title} {grant.kind} {exposed}, unprompted"
                remedy = "name the folders that are needed"
                if grant.text.startswith(("Edit", "Write")) and policy.declaration.is_default:
                    remedy += ', such as "Edit(/src/**)"'
                if grant.kind == "read":
                    remedy = "remove it; reading the project needs no entry"
                    level = "note" if grant.is_blanket or "own configuration" in exposed else "warning"
            yield Finding(
                message,
                grant.span,
                label=f"allows `{witness}`",
                remedy=remedy,
                level="note" if runs_anything and grant.is_blanket else level,
                witness=witness,
                fix=removing(grant.removal),
            )
