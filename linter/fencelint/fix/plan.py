"""Choosing the fixes that pass their checks. Nothing is written here."""

from dataclasses import dataclass, field

from fencelint.engine.run import Report, run
from fencelint.fix.checks import Changes, Withheld, tried, with_doubts, withholding

_ROUNDS = 5


@dataclass
class Plan:
    report: Report
    """The findings that would remain."""
    changes: Changes = field(default_factory=dict)
    fixed: int = 0

    def add(self, changes: Changes) -> None:
        for path, (source, text) in changes.items():
            original = self.changes[path][0] if path in self.changes else source
            self.changes[path] = original, text


def plan_fixes(report: Report, *, unsafe: bool) -> Plan:
    plan, reasons = Plan(with_doubts(report)), dict[str, str]()
    # Removing a wide entry turns the narrower ones for the same harm from notes into warnings. Those stay.
    fixed_rules = {each.rule for each in report.findings if each.fix}
    spared = {
        each.fingerprint
        for each in report.findings
        if not each.fix and each.level == "note" and each.rule in fixed_rules
    }
    # One fix can uncover another, as when a dropped file comes back with a dead rule in it.
    for _ in range(_ROUNDS):
        reasons.clear()
        offered = [each for each in plan.report.findings if each.fix and (each.fix.is_safe or unsafe)]
        offered = [each for each in offered if each.fingerprint not in spared]
        # An entry that comes to life may be all that a written rule needs.
        repairs = [each.fingerprint for each in offered if each.rule == "config/dead-rule"]
        others = [each.fingerprint for each in offered if each.rule != "config/dead-rule"]
        if not (_apply(plan, repairs, reasons) or _apply(plan, others, reasons)):
            break
    plan.report = withholding(plan.report, reasons)
    return plan


def _apply(plan: Plan, fingerprints: list[str], reasons: dict[str, str]) -> bool:
    """Try these fixes together, and by halves if the checks fail."""
    chosen = set(fingerprints)
    findings = [each for each in plan.report.findings if each.fingerprint in chosen and each.fix]
    if not findings:
        return False
    try:
        changes, after = tried(plan.report.workspace, findings)
    except Withheld as reason:
        if len(findings) == 1:
            reasons[findings[0].fingerprint] = str(reason)
            return False
        half = len(fingerprints) // 2
        return any([_apply(plan, fingerprints[:half], reasons), _apply(plan, fingerprints[half:], reasons)])
    plan.add(changes)
    plan.report, plan.fixed = with_doubts(run(after)), plan.fixed + len(findings)
    return True
