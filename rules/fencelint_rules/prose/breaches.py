"""Written rules that do not hold: one finding for each sentence, and none for a repeat."""

import re
from collections.abc import Iterator

from fencelint import Action, Enforcement, Finding, Fix, Label, Level, Project, Span, WrittenRule
from fencelint_rules.standings import Advice, advice_for, evidence_of

_LEVELS: dict[str, Level] = {"contradicted": "error", "unenforced": "warning", "partial": "note"}


class _Breach:
    def __init__(self, entry: WrittenRule) -> None:
        self.entry = entry
        self.standings: list[Enforcement] = []
        self.repeats: list[WrittenRule] = []


def _level(standing: Enforcement) -> Level:
    if standing.probes.is_minor or standing.gains_little or not standing.probes.plain:
        return "note"
    if standing.status == "contradicted" and standing.may_be_no_ban:
        return "note"
    # With nothing but a prompt in question, a guess at the command or at the agent is too little to act on.
    is_guessed = standing.probes.is_inferred or standing.is_agent_assumed
    is_idle = standing.status == "unenforced" and (is_guessed or standing.may_be_misread or standing.is_hard_to_mend)
    return "note" if is_idle else _LEVELS[standing.status]


def _is_left_to_items(entry: WrittenRule, standing: Enforcement, shown: set[Action | None]) -> bool:
    return entry.rule.opens_a_list and (_level(standing) == "note" or standing.witness in shown)


def _breaches(project: Project) -> Iterator[_Breach]:
    waived = {
        each
        for entry in project.ledger
        if entry.rule.waiver
        for standings in entry.standings.values()
        for each in standings
    }
    owners: dict[Enforcement, _Breach] = {}
    shown: set[Action | None] = set()
    # An item says more exactly what is meant than the sentence over its list.
    for entry in sorted(project.ledger, key=lambda each: each.rule.opens_a_list):
        for standings in entry.standings.values():
            breach = _Breach(entry)
            for standing in dict.fromkeys(standings):
                if standing in owners:
                    first = owners[standing].entry.rule.span
                    is_same_line = (first.source, first.line) == (entry.rule.span.source, entry.rule.span.line)
                    if not is_same_line:
                        owners[standing].repeats.append(entry)
                elif (
                    standing.status in _LEVELS
                    and standing not in waived
                    and not _is_left_to_items(entry, standing, shown)
                ):
                    owners[standing] = breach
                    breach.standings.append(standing)
            # A lead-in has the same witness for each of its agents, and is no repeat of itself.
            if not entry.rule.opens_a_list:
                shown.update(each.witness for each in breach.standings if _level(each) != "note")
            breach.standings.sort(
                key=lambda each: (
                    list(_LEVELS.values()).index(_level(each)),
                    each.probes.is_minor,
                    list(_LEVELS).index(each.status),
                )
            )
            if breach.standings:
                yield breach


def breach_findings(project: Project, status: str, outcome: str) -> Iterator[Finding]:
    """`outcome` completes "... is written down, but"; `{agent}` names the agents, and `{is}` agrees with them."""
    alike: dict[tuple[Span, str, Level], list[_Breach]] = {}
    for breach in list(_breaches(project)):
        worst, written = breach.standings[0], breach.entry.rule
        if worst.status == status:
            alike.setdefault((written.span, written.text, _level(worst)), []).append(breach)
    return (_finding(breaches, outcome, project) for breaches in alike.values())


def _is_alike(standing: Enforcement, worst: Enforcement) -> bool:
    """A fix never takes in a ban that was read unsurely, or that no entry fits."""
    if _is_listed_with(standing, worst):
        return True
    if standing.probes.is_minor != worst.probes.is_minor:
        return False
    return _level(worst) == "note" or _level(standing) != "note" or all(map(_has_a_safe_remedy, (worst, standing)))


def _is_listed_with(standing: Enforcement, worst: Enforcement) -> bool:
    """In "ask before `git push` or `git merge`", the harmless command is meant as much as the other."""
    ban = standing.ban
    is_a_sibling = ban.topic == "command" and ban.is_sure and ban.command.split()[:1] == worst.ban.command.split()[:1]
    if not (is_a_sibling and standing.wanted == worst.wanted == "ask" and _has_a_safe_remedy(worst)):
        return False
    return bool(standing.probes.plain and (remedy := standing.remedy[0]) and remedy.is_safe)


def _has_a_safe_remedy(standing: Enforcement) -> bool:
    remedy = standing.remedy[0] if standing.probes.plain and not standing.probes.is_minor else None
    return remedy is not None and remedy.is_safe


def _as_baselined(text: str) -> str:
    """Stored fingerprints hold a star only where it stands in code marks."""
    return re.sub(r"(`[^`]*`)|_?\*", lambda match: match[1] or "", text)


def _unless_a_scrap(advice: Advice, breaches: list[_Breach]) -> Advice:
    """Entries for only some of the commands in a sentence look like a mistake, and give false comfort."""
    if advice.fix is None or not advice.fix.is_safe:
        return advice
    standings = [each for breach in breaches for each in breach.standings if each.probes.plain]
    # A ban that was read unsurely is part of the rule, and gets no entry.
    worst = breaches[0].standings[0]
    unfixed = (each for each in standings if not (_has_a_safe_remedy(each) or _is_listed_with(each, worst)))
    left = [each for each in unfixed if each.status != "partial"]
    if 2 * len(left) > len(standings):
        reason = "it would enforce less than half of the rule"
    elif named := next((each.ban.command for each in left if each.ban.command), ""):
        reason = f"it would leave out `{named}`, which the rule names too"
    else:
        return advice
    return advice._replace(fix=Fix(advice.fix.edits, is_safe=False), withheld=reason)


def _finding(breaches: list[_Breach], outcome: str, project: Project) -> Finding:
    worst, written = breaches[0].standings[0], breaches[0].entry.rule
    standings = [each for breach in breaches for each in breach.standings if _is_alike(each, worst)]
    is_shown = _level(worst) != "note" or not project.only_counts_notes
    advice = _unless_a_scrap(advice_for(standings), breaches) if is_shown else Advice("", None, "")
    is_fixable = bool(worst.probes.plain) and not worst.probes.is_minor
    repeats = tuple(Label(entry.rule.span, "stated again") for entry in breaches[0].repeats[:3])
    *others, last = (breach.standings[0].policy.title for breach in breaches)
    words = {"agent": f"{', '.join(others)} and {last}" if others else last, "is": "are" if others else "is"}
    return Finding(
        f"“{written.text}” is written down, but {outcome.format_map(words)}",
        written.span,
        label="the rule" if worst.evidence[0].span else worst.evidence[0].text,
        remedy=advice.remedy,
        level=_level(worst),
        related=evidence_of(standings) + repeats,
        witness=worst.witness,
        fix=advice.fix if is_fixable else None,
        identity=f"{worst.policy.agent} {_as_baselined(written.text)}",
        withheld=advice.withheld if is_fixable else "",
    )
