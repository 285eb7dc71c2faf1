"""Running the rules over a workspace, and settling which findings stand."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from fencelint.engine.baseline import puts_off, read_baseline
from fencelint.engine.catalogue import Rule, all_rules, rules_for
from fencelint.engine.configuration import UNCHECKED, Options
from fencelint.engine.suppressions import Suppression, configured_suppressions, inline_suppressions
from fencelint.engine.workspace import Workspace
from fencelint.model.actions import Action
from fencelint.model.edits import RemoveItem, Replace
from fencelint.model.findings import LEVELS, Finding, Label
from fencelint.secrets.masking import Masker
from fencelint.source.errors import FencelintError
from fencelint.source.late_dataclasses import dataclass, field, replace
from fencelint.syntax.nodes import Node

_STALE = "config/stale-suppression"
_LONG_QUOTE = re.compile(r"`([^`]*)`|“([^”]*)”")
_QUOTE_LENGTH = 110


@dataclass(frozen=False)
class Report:
    """Findings in order of level and place. Their text and spans hold no credential."""

    workspace: Workspace
    findings: list[Finding] = field(default_factory=list)
    suppressed: int = 0
    baselined: int = 0
    masker: Masker = field(default_factory=Masker)
    rules: dict[str, Rule] = field(default_factory=dict)
    """Those that apply to this repository, by id."""

    def fails(self, level: str) -> bool:
        return level in LEVELS and any(finding.rank <= LEVELS.index(level) for finding in self.findings)


def _run(rule: Rule, workspace: Workspace) -> Iterator[Finding]:
    seen = set()
    for project in workspace.projects:
        try:
            findings = list(rule.check(project))
            places = [(finding.span, finding.identity) for finding in findings]
        except FencelintError:
            raise
        except Exception as error:
            raise FencelintError(f"the rule `{rule.id}` ({rule.check.__module__}) failed: {error!r}") from error
        # Projects and sessions share files, and so may find the same thing.
        for finding, place in zip(findings, places, strict=True):
            if place not in seen:
                seen.add(place)
                yield finding


def run(workspace: Workspace, *, use_baseline: bool = True, is_stored: bool = True) -> Report:
    """Run the rules. With `workspace.before` set, only those that compare, under that revision's configuration.

    In a report that is not stored, fingerprints are mere numbers, which spares loading a hash library.
    """
    configuration = (workspace.before or workspace).configuration
    report = Report(workspace, masker=workspace.masker, rules=rules_for(workspace.projects))
    if workspace.before:
        rules = [rule for rule in report.rules.values() if rule.family == "drift" or rule.id == UNCHECKED]
        rules = [rule for rule in rules if not rule.is_named_by(configuration.ignore)]
    else:
        rules = [rule for rule in report.rules.values() if rule.family != "drift" and configuration.runs(rule)]
    # These two report on the scan itself, so they run after every rule that reads files or may be suppressed.
    found = [(rule, each) for rule in rules if rule.id not in (UNCHECKED, _STALE) for each in _run(rule, workspace)]
    workspace.read_everything()
    found += [(rule, each) for rule in rules if rule.id == UNCHECKED for each in _run(rule, workspace)]
    suppressions = list(configured_suppressions(configuration.root))
    if workspace.options.exemptions and not workspace.before:
        suppressions += inline_suppressions({source: None for source in workspace.files.sources.values() if source})
    kept, used = _suppress(found, suppressions)
    workspace.stale_suppressions = [
        each for each in suppressions if each not in used and _could_have_matched(each, workspace)
    ]
    stale = [(rule, finding) for rule in rules if rule.id == _STALE for finding in _run(rule, workspace)]
    report.suppressed = len(found) - len(kept)
    baseline = read_baseline(workspace.files, workspace.options) if use_baseline and not workspace.before else {}
    is_matched = bool(is_stored or baseline or workspace.options.policy)
    _settle(report, _located(kept + stale, workspace), baseline, _fingerprints if is_matched else _numbers)
    if workspace.options.policy and not workspace.before:
        _impose(report)
    return report


def _impose(report: Report) -> None:
    """The policy file gets a run of its own, in which nothing that the repository says can hide a finding."""
    from fencelint.engine.exceptions import Exceptions

    imposed = report.workspace.under_policy()
    exceptions = Exceptions(imposed.configuration.root.get("exception").elements, imposed.root)
    second, findings = run(imposed), {each.fingerprint: each for each in report.findings}
    for finding in second.findings:
        if (standing := exceptions.applied(finding)) is None:
            report.suppressed += 1
        elif finding.fingerprint not in findings or standing.rank <= findings[finding.fingerprint].rank:
            findings[finding.fingerprint] = standing
    report.rules |= second.rules
    report.findings = sorted(findings.values(), key=lambda finding: finding.rank)


def _settle(
    report: Report, located: list[Finding], baseline: dict[str, Node], name: Callable[[list[Finding]], Iterable[str]]
) -> None:
    masker = report.masker
    for finding in located:
        masker.learn(finding.span.source)
    safe = [masked(finding, masker) for finding in located]
    # An earlier release may not have masked a value that this one does, and so have stored the plain text's digest.
    for finding, own, plain in zip(safe, name(safe), name(located), strict=True):
        entry = baseline.get(own) or baseline.get(plain)
        if entry and puts_off(entry, finding, masker):
            report.baselined += 1
        else:
            report.findings.append(replace(finding, fingerprint=own))
    report.findings.sort(key=lambda finding: finding.rank)


def _suppress(
    found: list[tuple[Rule, Finding]], suppressions: list[Suppression]
) -> tuple[list[tuple[Rule, Finding]], set[Suppression]]:
    by_place: dict[tuple[str, int] | None, list[Suppression]] = {}
    for each in suppressions:
        by_place.setdefault((each.path, each.line) if each.line else None, []).append(each)
    kept, used = [], set()
    for rule, finding in found:
        span = finding.span
        places = [None, *((span.path, line) for line in range(span.line, span.end_line + 1))] if suppressions else []
        covering = [each for place in places for each in by_place.get(place, ()) if each.covers(rule, finding)]
        used.update(covering)
        if not covering:
            kept.append((rule, finding))
    return kept, used


def _could_have_matched(suppression: Suppression, workspace: Workspace) -> bool:
    """A run that left out its rule or its file cannot tell that a suppression is stale."""
    named = [rule for rule in all_rules().values() if rule.is_named_by([suppression.rule])]
    is_local = (workspace.options.tracked or workspace.options.staged) and suppression.path.endswith(".local.json")
    is_shared = suppression.line is None and (
        workspace.options.config or "" not in workspace.targets or suppression.path.startswith("~")
    )
    was_run = all(workspace.configuration.runs(rule) and rule.family != "drift" for rule in named)
    return was_run and not is_local and not is_shared


def _located(found: list[tuple[Rule, Finding]], workspace: Workspace) -> list[Finding]:
    """The findings in the files that were asked about, in order of place."""
    configuration = (workspace.before or workspace).configuration
    kept = [
        replace(finding, rule=rule.id, level=configuration.level_of(rule) or finding.level or rule.level)
        for rule, finding in found
        if not configuration.ignores(rule, finding.span.path)
        and any(workspace.is_target(span.path) for span in (finding.span, *dict(finding.related)) if span.path)
    ]
    return sorted(kept, key=lambda finding: (finding.span.path, finding.span.start, finding.rule))


def masked(finding: Finding, masker: Masker) -> Finding:
    def clean(text: str) -> str:
        # Cut only after masking: half a credential would no longer be recognised.
        return _LONG_QUOTE.sub(_shortened, masker.text(text))

    related = ((span, text) for span, text in dict(finding.related).items() if span.path and span != finding.span)
    return replace(
        finding,
        span=masker.span(finding.span),
        related=tuple(Label(masker.span(span), clean(text)) for span, text in related),
        message=clean(finding.message),
        label=clean(finding.label),
        remedy=masker.text(finding.remedy),
        withheld=clean(finding.withheld),
        fix=None if _only_removes_a_note(finding) else finding.fix,
        witness=finding.witness and Action(finding.witness.kind, masker.text(finding.witness.subject)),
        identity=masker.text(finding.identity),
    )


def _shortened(quote: re.Match[str]) -> str:
    return quote[0] if len(quote[0]) < _QUOTE_LENGTH else f"{quote[0][: _QUOTE_LENGTH - 10]}…{quote[0][-1]}"


def _only_removes_a_note(finding: Finding) -> bool:
    """A note is about something that teams often accept, so no fix takes that away."""
    edits = finding.fix.edits if finding.fix and finding.level == "note" else ()
    return any(isinstance(edit, RemoveItem) or (isinstance(edit, Replace) and not edit.text) for edit in edits)


def content_of(finding: Finding) -> str:
    return re.sub(r"""[\s"',]""", "", finding.identity or finding.span.text)


def _numbers(findings: list[Finding]) -> Iterable[str]:
    return map(str, range(len(findings)))


def _fingerprints(findings: Iterable[Finding]) -> Iterator[str]:
    """Baselines store these, so the recipe must not change: rule, path, text without layout, and a count of repeats."""
    counts: Counter[str] = Counter()
    for finding in findings:
        from hashlib import sha256

        key = f"{finding.rule}\0{finding.span.path}\0{content_of(finding)}"
        counts[key] += 1
        yield sha256(f"{key}\0{counts[key]}".encode(errors="replace")).hexdigest()[:32]


def check(
    paths: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = ".", options: Options | None = None
) -> Report:
    """Lint files or folders, as `fencelint check` does."""
    return run(Workspace.open([paths] if isinstance(paths, str | os.PathLike) else paths, options, for_anyone=True))
