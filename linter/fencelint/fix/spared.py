"""What an entry that comes to life must leave to the agent."""

from fencelint.engine.workspace import Workspace
from fencelint.model.actions import Action
from fencelint.patterns.sets import Glob
from fencelint.prose.ledger import ledger_of
from fencelint.prose.prescribed import prescribed_by
from fencelint.prose.reader.extract import Statement
from fencelint.source.text import Source
from fencelint.workspace.project import Project, analysis


def refused_work(before: Workspace, after: Workspace) -> str:
    """The first action that is newly denied although the project needs it, as a reason."""
    for project in after.projects:
        former = before.project_at(project.folder)
        for action, need in _needs(former).items():
            for policy in project.policies:
                if policy.decide(action).decision == "deny" != former.policy(policy.agent).decide(action).decision:
                    return f"it would also refuse `{action.subject}`, which {need}"
    return ""


@analysis
def _needs(project: Project) -> dict[Action, str]:
    statements: dict[Source, list[Statement]] = {}
    for entry in ledger_of(project):
        statements.setdefault(entry.rule.span.source, []).append(entry.rule)
    needs = dict.fromkeys(project.required_actions, "the policy allows")
    for grant in (grant for policy in project.policies for grant in policy.grants if grant.pattern.strip("* ")):
        needs.setdefault(Action("run", Glob.command(grant.pattern).sample), f"`{grant.text}` allows")
    for entry in (each for each in ledger_of(project) if each.rule.is_sure):
        asked = (each for standings in entry.standings.values() for each in standings if each.wanted == "ask")
        for action in (action for each in asked if not each.probes.is_inferred for action in each.probes.plain):
            needs.setdefault(action, f"{entry.rule.span.path}:{entry.rule.span.line} allows with approval")
    for command, span in prescribed_by(project, statements):
        needs.setdefault(Action("run", command), f"{span.path}:{span.line} tells the agent to run")
    return needs
