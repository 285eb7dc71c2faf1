"""What changed between two revisions. Whatever cannot be shown to be harmless is reported."""

from dataclasses import replace

from fencelint.drift.exemptions import exemption_changes
from fencelint.drift.findings import new_findings
from fencelint.drift.hooks import hook_changes
from fencelint.drift.moves import with_new_names
from fencelint.drift.programs import autorun_changes, server_changes, submodule_changes
from fencelint.drift.sessions import failing, session_changes
from fencelint.drift.written import git_hook_changes, rule_changes
from fencelint.engine.baseline import read_baseline
from fencelint.engine.configuration import Configuration
from fencelint.engine.run import Report, masked, run
from fencelint.engine.workspace import Workspace
from fencelint.model.findings import Finding
from fencelint.source.errors import FencelintError
from fencelint.syntax.nodes import MISSING


def run_diff(workspace: Workspace) -> Report:
    """Report what changed since `workspace.before`."""
    alone = workspace.over(workspace.files.tree)
    before, broken_text = _readable(workspace.before or alone)
    if (renamed := with_new_names(before, alone)) is not before:
        renamed.configuration, before = before.configuration, renamed
    workspace.before = before
    changes = workspace.changes
    for project in workspace.projects:
        # A project that went with its whole folder leaves nothing to guard.
        if workspace.files.kind(project.folder) is not None:
            former = before.project_at(project.folder)
            for compare in (session_changes, hook_changes, server_changes, autorun_changes, submodule_changes):
                changes += compare(former, project)
    if before.file_count or workspace.file_count:
        changes += git_hook_changes(before.project_at(""), workspace.project_at(""))
    changes += rule_changes(before, workspace, has_other_cause=bool(failing(changes)))
    changes += exemption_changes(before, workspace, broken_text)
    report, checked = run(workspace), run(alone)
    formerly = before.over(before.files.tree)
    formerly.configuration = alone.configuration if broken_text else before.configuration
    _add(report, checked, new_findings(run(formerly, use_baseline=_has_usable_baseline(before)), checked))
    return report


def _readable(before: Workspace) -> tuple[Workspace, str]:
    """A configuration that was broken exempted nothing, and must not keep its own repair from passing."""
    try:
        _ = before.configuration
    except FencelintError:
        if before.options.config:
            raise
        before.configuration = Configuration(MISSING, before.options)
        source = before.files.source("fencelint.toml") or before.files.source("pyproject.toml")
        return before, source.text if source else ""
    return before, ""


def _has_usable_baseline(workspace: Workspace) -> bool:
    try:
        return bool(read_baseline(workspace.files, workspace.options))
    except FencelintError:
        return False


def _add(report: Report, checked: Report, findings: list[Finding]) -> None:
    """A finding on the line of a change has the same cause, so it only raises that change's level."""
    by_line = {(each.span.path, each.span.line): at for at, each in enumerate(report.findings) if each.level != "note"}
    for finding in findings:
        at = by_line.get((finding.span.path, finding.span.line))
        if at is None or finding.rule.startswith("secret/"):
            report.findings.append(replace(masked(finding, report.masker), fix=None, withheld=""))
        elif finding.rank < report.findings[at].rank:
            report.findings[at] = replace(report.findings[at], level=finding.level)
    report.rules |= checked.rules
    report.findings.sort(key=lambda finding: finding.rank)
