"""Trying fixes in memory: the files must be ours to write, must load, and must loosen nothing."""

from collections.abc import Sequence

from fencelint.engine.run import Report
from fencelint.engine.workspace import Workspace
from fencelint.exposures.shifts import Shift, loosenings
from fencelint.fix.rewrite import rewritten
from fencelint.mcp.find import declared_servers
from fencelint.model.edits import Edit, path_of
from fencelint.model.findings import Finding
from fencelint.source.errors import ParseError
from fencelint.source.late_dataclasses import replace
from fencelint.source.memory import MemoryTree
from fencelint.source.text import Source
from fencelint.workspace.upkeep import doubt_of_editing

_EDITABLE = (".json", ".jsonc", ".toml", ".rules", "ignore")
_REPAIRED = ("config/dead-rule", "config/ignore-file")
_MOST_TRIED_ALONE = 30
Changes = dict[str, tuple[Source, str]]
"""For each path, the file as it is and its new text."""


class Withheld(Exception):
    """The message says why a fix is not applied."""


def encoded(source: Source, text: str) -> bytes:
    return text.encode("utf-8-sig" if source.bom else "utf-8", "replace")


def check_paths(workspace: Workspace, edits: Sequence[Edit]) -> None:
    """A write must land in the repository, on the very file that was read or on none."""
    for path in dict.fromkeys(map(path_of, edits)):
        written = workspace.root / path
        real = written.resolve()
        if path.startswith(("~/", "/")) or not real.is_relative_to(workspace.root):
            raise Withheld(f"{path} lies outside the repository")
        if not path.endswith(_EDITABLE) or not real.name.endswith(_EDITABLE):
            raise Withheld(f"{path} is no JSON, TOML, rules or ignore file")
        if workspace.files.source(path, optional=True) is None and (real.exists() or written.is_symlink()):
            raise Withheld(f"{path} exists, but was not read")


def applied(before: Workspace, edits: Sequence[Edit]) -> tuple[Changes, Workspace]:
    """The files and the workspace as some edits would leave them. Raises `Withheld`."""
    check_paths(before, edits)
    try:
        changes = rewritten(before.files, edits)
    except ParseError as error:
        raise Withheld(f"{error.span.path} cannot take the edit: {error}") from error
    if all(source.text == text for source, text in changes.values()):
        raise Withheld("the file already has it")
    texts = {path: encoded(source, text) for path, (source, text) in changes.items()}
    after = before.over(MemoryTree(before.files.tree.location, texts, before.files.tree))
    flaws = [flaw for project in after.projects for policy in project.policies for flaw in policy.flaws]
    flaws += [flaw for project in after.projects for flaw in declared_servers(project).flaws]
    rejected = {flaw.span.path for flaw in flaws if flaw.kind == "rejected"}
    for path in (rejected | {path for path, _ in after.files.gaps}) & set(changes):
        raise Withheld(f"{path} would not load; mend it first")
    return changes, after


def tried(before: Workspace, findings: list[Finding]) -> tuple[Changes, Workspace]:
    """As `applied`, for the fixes of findings, which must also loosen nothing."""
    fixes = [finding.fix for finding in findings if finding.fix]
    changes, after = applied(before, [edit for fix in fixes for edit in fix.edits])
    # An unsafe fix may bring allow entries to life on purpose; that is the only loosening that passes.
    revives = all(not fix.is_safe for fix in fixes) and all(each.rule.startswith("config/") for each in findings)
    if not revives and (shift := _first_loosening(before, after)):
        raise Withheld(f"it {'would' if shift.is_confirmed else 'might'} loosen `{shift.action}`")
    return changes, after


def _first_loosening(before: Workspace, after: Workspace) -> Shift | None:
    """A skill or launcher only adds to the settings, so it cannot become looser unless they do."""
    for project in after.projects:
        former = before.project_at(project.folder)
        for policy in project.policies:
            old = former.policy(policy.agent)
            if shift := next(loosenings(old, policy), None):
                return shift
            old.forget_ladders()
            policy.forget_ladders()
    return None


def with_doubts(report: Report) -> Report:
    """A repair that would refuse the project's work is withheld, and no fix is safe in a file kept up elsewhere."""
    report = withholding(report, _refusals(report))

    def doubted(finding: Finding) -> Finding:
        fix = finding.fix
        if fix and fix.is_safe and (doubt := doubt_of_editing(report.workspace.files, fix.edits)):
            return replace(finding, fix=fix._replace(is_safe=False), withheld=report.masker.text(doubt))
        return finding

    return replace(report, findings=list(map(doubted, report.findings)))


def _refusals(report: Report) -> dict[str, str]:
    """By fingerprint, why a dead entry must not come to life. A written rule's entries were checked when chosen."""
    repairs = {
        each.fingerprint: each.fix.edits
        for each in report.findings
        if each.rule in _REPAIRED and each.fix and each.fix.is_safe
    }

    def refusal(edits: Sequence[Edit]) -> str:
        from fencelint.fix.spared import refused_work

        try:
            return refused_work(report.workspace, applied(report.workspace, edits)[1], edits)
        except Withheld as reason:
            return str(reason)

    if not repairs or not (reason := refusal([edit for edits in repairs.values() for edit in edits])):
        return {}
    if len(repairs) > _MOST_TRIED_ALONE:
        return dict.fromkeys(repairs, f"with the other repairs, {reason}")
    return {fingerprint: own for fingerprint, edits in repairs.items() if (own := refusal(edits))}


def with_checked_fixes(report: Report) -> Report:
    """The report with only the fixes that `--fix` would apply, and the reason for each of the others."""
    report, reasons = with_doubts(report), dict[str, str]()

    def sift(findings: list[Finding]) -> None:
        try:
            tried(report.workspace, findings)
        except Withheld as reason:
            if len(findings) == 1:
                reasons[findings[0].fingerprint] = str(reason)
            else:
                sift(findings[: len(findings) // 2])
                sift(findings[len(findings) // 2 :])

    for finding in report.findings:
        try:
            if finding.fix:
                check_paths(report.workspace, finding.fix.edits)
        except Withheld as reason:
            reasons[finding.fingerprint] = str(reason)
    if safe := [each for each in report.findings if each.fix and each.fix.is_safe and each.fingerprint not in reasons]:
        sift(safe)
    return withholding(report, reasons)


def withholding(report: Report, reasons: dict[str, str]) -> Report:
    findings = [
        replace(each, fix=None, withheld=report.masker.text(reasons[each.fingerprint]))
        if each.fingerprint in reasons
        else each
        for each in report.findings
    ]
    return replace(report, findings=findings)
