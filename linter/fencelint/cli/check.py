"""The commands that run rules."""

import importlib
from optparse import Option
from typing import Any

from fencelint.cli import options
from fencelint.cli.command import UsageError, command, tell
from fencelint.engine.baseline import BASELINE_FILE, baseline_text
from fencelint.engine.run import Report, run
from fencelint.engine.workspace import Workspace
from fencelint.report import text
from fencelint.source.errors import FencelintError
from fencelint.source.wording import counted

_FORMATS = ("text", "json", "sarif", "github", "gitlab", "markdown")
_REPORTING = (
    *options.output(*_FORMATS),
    options.file("--sarif-file", help="Also write SARIF to this file."),
    options.fail_on(),
    *options.SCOPES,
    *options.SELECTION,
    Option(
        "--no-exemptions",
        dest="exemptions",
        action="store_false",
        default=True,
        help="Disregard the repository's own configuration, suppressions and baseline.",
    ),
)


def _rendered(report: Report, name: str) -> str:
    rendered: str = importlib.import_module(f"fencelint.report.{name}").render(report)
    return rendered


def _finish(report: Report, given: dict[str, Any], *, show_notes: bool) -> bool:
    if given["sarif_file"]:
        options.emit(_rendered(report, "sarif"), given["sarif_file"])
    if given["format"] == "text":
        options.emit(
            text.render(report, options.style_from(given, report.workspace.root), show_notes=show_notes),
            given["output"],
        )
    else:
        options.emit(_rendered(report, given["format"]), given["output"])
    return report.fails(given["fail_on"])


@command(
    "[PATHS]...",
    *_REPORTING,
    options.flag("--show-notes", help="Show the notes in text output, not only their number."),
    options.file("--baseline", help=f"Leave out the findings in this file [default: {BASELINE_FILE}]."),
    options.flag("--fix", help="Apply the fixes that only tighten."),
    options.flag("--unsafe-fixes", help="With --fix or --diff: also remove allow entries and the like."),
    options.flag("--diff", help="Show what --fix would change, and write nothing."),
)
def check(*paths: str, **given: Any) -> int:
    """Report what is open in the agent configuration under PATHS."""
    if given["unsafe_fixes"] and not (given["fix"] or given["diff"]):
        raise UsageError("--unsafe-fixes needs --fix or --diff")
    is_only_shown = given["format"] == "text" and not (given["sarif_file"] or given["fix"] or given["diff"])
    report = run(options.open_workspace(paths, given), is_stored=not is_only_shown)
    if given["fix"] or given["diff"]:
        from fencelint.fix.plan import plan_fixes
        from fencelint.fix.write import write_plan
        from fencelint.report.patch import as_patch

        plan = plan_fixes(report, unsafe=given["unsafe_fixes"])
        outcome = f"{counted(plan.fixed, 'finding')} in {counted(len(plan.changes), 'file')}."
        if given["diff"]:
            options.emit(as_patch(plan), given["output"])
            tell(f"Would fix {outcome}")
            return bool(plan.changes) and given["fail_on"] != "never"
        write_plan(plan)
        tell(f"Fixed {outcome}")
        report = plan.report
    elif given["format"] in ("text", "json", "sarif") and any(finding.fix for finding in report.findings):
        from fencelint.fix.checks import with_checked_fixes

        report = with_checked_fixes(report)
    return _finish(report, given, show_notes=given["show_notes"] or given["fail_on"] == "note")


@command("REF [PATHS]...", *_REPORTING)
def diff(ref: str, *paths: str, **given: Any) -> int:
    """Report what the agents can do now that they could not at the git revision REF."""
    from fencelint.drift.compare import run_diff

    workspace = options.open_workspace(paths, given)
    workspace.compare_with(ref)
    return _finish(run_diff(workspace), given, show_notes=True)


@command(
    "[PATH]",
    options.file("-o", "--output", help=f"Write to this file [default: {BASELINE_FILE} at the repository root]."),
    *options.SCOPES,
    *options.SELECTION,
)
def baseline(path: str = ".", **given: Any) -> int:
    """Record today's findings, so that only new ones are reported."""
    root = Workspace.open([path]).root
    workspace = options.open_workspace([root], given | {"policy": None})
    target = given["output"] or root / BASELINE_FILE
    if not given["output"] and target.is_symlink():
        raise FencelintError(f"{BASELINE_FILE} is a symbolic link; remove it, or name a file with --output")
    report = run(workspace, use_baseline=False)
    findings = report.findings
    options.emit(baseline_text(findings, report.masker), target)
    print(f"Recorded {counted(len(findings), 'finding')} in {given['output'] or BASELINE_FILE}.")
    return 0
