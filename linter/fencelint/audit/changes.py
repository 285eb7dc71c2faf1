"""The three changes that would help a repository most."""

from collections.abc import Iterator
from dataclasses import replace

from fencelint.audit.causes import Cause
from fencelint.engine.records import Row, as_data
from fencelint.engine.run import Report
from fencelint.model.findings import Finding
from fencelint.source.text import NOWHERE, Span
from fencelint.source.wording import listed

_CHANGES = 3
# What to mend first: a boundary that is off, then entries that open it, then guards that are dead.
_URGENCY = ("secret", "sandbox", "launch", "allow", "network", "config", "hook", "writable", "prose", "mcp")
_NO_BOUNDARY = "sandbox/no-boundary"


def best_changes(open_layers: dict[str, list[Cause]], report: Report) -> list[Row]:
    """First what closes layers, each change counting on those before it; then the worst of the other findings."""
    closing = list(_closing(open_layers))
    named = {_place(cause.span) for _, causes in closing for cause in causes if cause.span}
    others = _groups([each for each in report.findings if each.level != "note" and _place(each.span) not in named])
    # A credential in a file is no layer, and cannot wait for them.
    urgent = [_of_group(group) for group in others if group[0].rule.startswith("secret/")]
    rest = [_of_group(group) for group in others if not group[0].rule.startswith("secret/")]
    return [*urgent, *(_of_causes(layers, causes, report) for layers, causes in closing), *rest][:_CHANGES]


def _place(span: Span) -> tuple[str, int]:
    return span.path, span.start


def _closing(open_layers: dict[str, list[Cause]]) -> Iterator[tuple[list[str], list[Cause]]]:
    """Again and again, the layer that takes the least to close. Removing entries comes before a new boundary."""
    left = dict(open_layers)
    while left:
        causes = min(left.values(), key=lambda each: (any(cause.span is None for cause in each), len(each)))
        gone = set(causes)
        left = {layer: [cause for cause in each if cause not in gone] for layer, each in left.items()}
        yield [layer for layer, each in left.items() if not each], causes
        left = {layer: each for layer, each in left.items() if each}


def _of_causes(layers: list[str], causes: list[Cause], report: Report) -> Row:
    entries = [_entry(cause, report) for cause in causes]
    written = [cause.span for cause in causes if cause.span]
    places = set(map(_place, written))
    fallback = Finding("", written[0] if written else NOWHERE, level="note", rule=_NO_BOUNDARY)
    finding = next((each for each in report.findings if _place(each.span) in places), None)
    if finding is None and not written:
        finding = next((each for each in report.findings if each.rule == _NO_BOUNDARY), None)
    steps = ["remove or narrow each entry"] if written else []
    if len(written) < len(causes):
        steps.append("run `fencelint harden`")
    message = f"close {listed(layers)}, which {'is' if len(layers) == 1 else 'are'} open"
    change = replace(finding or fallback, message=message, remedy=", and ".join(steps))
    return {**as_data(change), "count": len(entries), "closes": layers, "entries": entries}


def _entry(cause: Cause, report: Report) -> Row:
    if cause.span is None:
        return {"text": cause.text, "path": None, "line": None}
    span = report.masker.span(cause.span)
    return {"text": f"`{report.masker.text(cause.text) or span.text}`", "path": span.path, "line": span.line}


def _groups(findings: list[Finding]) -> list[list[Finding]]:
    """The findings of one rule make one change."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.rule, []).append(finding)

    def order(group: list[Finding]) -> tuple[int, int, int]:
        family = group[0].rule.partition("/")[0]
        return group[0].rank, _URGENCY.index(family) if family in _URGENCY else len(_URGENCY), -len(group)

    return sorted(groups.values(), key=order)


def _of_group(group: list[Finding]) -> Row:
    entries = [{"text": each.message, "path": each.span.path, "line": each.span.line} for each in group]
    return {**as_data(group[0]), "count": len(group), "closes": [], "entries": entries}
