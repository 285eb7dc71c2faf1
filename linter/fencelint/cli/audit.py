"""The `audit` command."""

import sys
from contextlib import closing
from optparse import Option
from pathlib import Path
from typing import Any

from fencelint.cli import options
from fencelint.cli.command import UsageError, command, tell
from fencelint.model.findings import LEVELS


@command(
    "[PATHS]...",
    *options.output("text", "json", "markdown", "html"),
    options.fail_on("never"),
    Option("-j", "--jobs", metavar="N", help="Processes to use [default: one for each core]."),
    options.flag(
        "--keep-exemptions",
        dest="exemptions",
        help="Honour each repository's own configuration, suppressions and baseline.",
    ),
    options.file("--since", help="Also show what opened and closed since this audit (JSON)."),
    *options.SCOPES,
    *options.SELECTION,
)
def audit(*paths: str, **given: Any) -> int:
    """Show the layers of isolation of one repository, several, or a folder of checkouts."""
    from fencelint.audit.many import audit_all, repositories_in, summarise
    from fencelint.audit.since import changes_since, read_audit
    from fencelint.report import audit as report

    jobs = given["jobs"]
    if jobs is not None and not (jobs.isdecimal() and int(jobs)):
        raise UsageError("--jobs takes a number from 1")
    earlier = read_audit(given["since"]) if given["since"] else None
    folders = repositories_in([Path(path) for path in paths or (".",)])
    chosen = options.options_from(given)._replace(only_counts_notes=given["format"] in ("text", "markdown"))
    shows_progress = len(folders) > 1 and sys.stderr and sys.stderr.isatty()
    done = []
    with closing(audit_all(folders, chosen, int(jobs or 0))) as results:
        for result in results:
            done.append(result)
            if shows_progress:
                tell(f"\rAuditing: {len(done)} of {len(folders)}", end="\n" if len(done) == len(folders) else "")
    summary = summarise(done, paths or (".",), chosen)
    if earlier:
        summary["since"] = changes_since(earlier, summary)
    options.emit(report.render(summary, given["format"], options.style_from(given, Path.cwd())), given["output"])
    failing = LEVELS[: LEVELS.index(given["fail_on"]) + 1] if given["fail_on"] in LEVELS else ()
    fails = any(each["counts"][level] for each in summary["repositories"] for level in failing)
    return 2 if summary["failed"] else fails
