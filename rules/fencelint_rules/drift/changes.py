"""Findings for what the comparison of two revisions found."""

from collections.abc import Iterator

from fencelint import Finding, Project


def change_findings(project: Project, kind: str, remedy: str = "") -> Iterator[Finding]:
    for change in project.changes:
        if change.kind == kind:
            yield Finding(
                change.message, change.span, change.label, remedy, witness=change.action, identity=change.message
            )
