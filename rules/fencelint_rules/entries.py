"""Findings about one allow entry, which read alike in every family."""

from fencelint import Exposure, Finding, Fix, Label, Level, Policy, Project, RemoveItem, Replace, Session

_REINSTALLS = {f"{name} install *" for name in ("npm", "pnpm", "yarn", "bun", "bundle", "composer")}


def removing(removal: RemoveItem | Replace | None) -> Fix | None:
    return Fix((removal,)) if removal else None


def lowered(level: Level, session: Session) -> Level:
    """A grant for one task or one job weighs less than one that holds all the time."""
    start = session.start
    is_limited = start and (start.isolation or start.is_for_members_only)
    if session.origin == "manual skill" or is_limited or session.is_dormant:
        return "note"
    return level if session.origin == "settings" else "warning" if level == "error" else "note"


def reported_code(project: Project) -> dict[Policy, list[Exposure]]:
    """By policy, the entries that are reported for running any code. What such code can do too is no second warning."""
    found: dict[Policy, list[Exposure]] = {}
    for each in project.exposures:
        if each.is_open_code and not (each.verdict.guard or each.is_redundant):
            found.setdefault(each.session.policy, []).append(each)
    return found


def entry_finding(exposure: Exposure, level: Level) -> Finding:
    session, grant, witness, verdict, is_redundant = exposure
    policy, program = session.policy, witness.program
    safer = [
        pattern
        for pattern in (program.instead if program else ())
        if pattern.startswith(grant.pattern.partition("*")[0])
    ]
    if exposure.kind == "install" and grant.pattern in _REINSTALLS:
        safer = [grant.pattern.removesuffix(" *")] if policy.has_exact_entries else []
    narrower = [entry for pattern in safer if pattern != grant.pattern and (entry := policy.entry_for(pattern))]
    remedy = "remove it, or list the exact commands that are needed"
    if narrower and grant.tool == "Bash":
        remedy = f"replace it with the commands that are needed, such as {' or '.join(narrower[:2])}"
    if policy.catch_all_advice:
        remedy = f"{policy.catch_all_advice}; then, for this entry: {remedy}"
    if grant.is_implied:
        remedy = 'a rule with no `decision` allows; add `decision="prompt"` or `decision="forbidden"`'
    where = " outside the sandbox" if policy.sandbox.allow_entries_leave else ""
    if verdict.contained:
        where = " inside the sandbox"
    when = f" {policy.occasion}" if session.is_skill else ""
    remark = f" ({exposure.remark})" if exposure.remark else ""
    return Finding(
        f"`{grant.text}` lets {policy.title} {witness.use.says}{where}, unprompted{when}",
        grant.span,
        label=f"allows `{witness.command}`{remark}",
        remedy=remedy,
        level="note" if witness.is_minor or verdict.guard or is_redundant else level,
        related=(Label(verdict.guard, "this hook may block it"),) if verdict.guard else (),
        witness=exposure.action,
        fix=removing(grant.removal),
        identity=grant.text,
    )
