from collections.abc import Iterator

from fencelint import Finding, Project, rule
from fencelint_rules.standings import evidence_of


@rule("prose/skippable-hook", "A written rule rests on a git hook that the agent may skip", level="note", cwe=(693,))
def skippable_hook(project: Project) -> Iterator[Finding]:
    firsts = {
        each: entry
        for entry in reversed(project.ledger)
        for standings in entry.standings.values()
        for each in standings
    }
    for standing, entry in firsts.items():
        if standing.status == "guarded" and standing.witness and not entry.rule.waiver:
            yield Finding(
                f"“{entry.rule.text}” rests on a git hook, which {standing.policy.title} can skip unprompted",
                entry.rule.span,
                "the rule",
                "deny `--no-verify`, or run the same check in CI",
                related=evidence_of([standing]),
                witness=standing.witness,
                identity=f"{standing.policy.agent} {entry.rule.text}",
            )
