"""What an entry that comes to life must leave to the agent."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product

from fencelint.engine.workspace import Workspace
from fencelint.model.actions import Action
from fencelint.model.edits import Edit, entries_in, path_of
from fencelint.model.policy import Policy
from fencelint.patterns.sets import Glob
from fencelint.prose.ledger import ledger_of
from fencelint.prose.machinery import hook_in_charge
from fencelint.prose.paths import code_under, env_files
from fencelint.prose.prescribed import prescribed_by
from fencelint.prose.reader.extract import Statement
from fencelint.source.text import Source
from fencelint.workspace.project import Project, analysis

_MOST_FILES = 50


def refused_work(before: Workspace, after: Workspace, edits: Sequence[Edit]) -> str:
    """The first action that is newly denied although the project needs it, as a reason."""
    by_folder: dict[str, list[Edit]] = {}
    for edit in edits:
        by_folder.setdefault(posixpath.dirname(posixpath.dirname(path_of(edit))), []).append(edit)
    for project in after.projects:
        former = before.project_at(project.folder)
        in_use = _files_in_use(former, project.policies, by_folder.get(project.folder, ()))
        for action, need in chain(_needs(former).items(), in_use):
            for policy in project.policies:
                if policy.decide(action).decision == "deny" != former.policy(policy.agent).decide(action).decision:
                    return f"it would also refuse `{action.subject}`, which {need}"
    return ""


def _files_in_use(former: Project, policies: list[Policy], edits: Sequence[Edit]) -> Iterator[tuple[Action, str]]:
    """Those that a hook asks about, and code: an entry for a folder's name holds at any depth."""
    texts = (text for edit in edits for text in entries_in(edit))
    paths = dict.fromkeys(path for text in texts for path in re.findall(r"(?:Read|Edit)\(([^()]+)", text))
    for policy, path in product(policies, paths):
        # No edit changes the code, so its index is kept from before, and serves every trial.
        code = islice(code_under(path, former.policy(policy.agent)), _MOST_FILES)
        yield from ((Action("edit", each), "is source code") for each in code)
        action = Action("edit", path.strip("*/"))
        if action.subject and (span := hook_in_charge(policy, [action], "deny")):
            yield action, f"the hook at {span.path}:{span.line} may leave to approval"


@analysis
def _needs(project: Project) -> dict[Action, str]:
    statements: dict[Source, list[Statement]] = {}
    for entry in ledger_of(project):
        statements.setdefault(entry.rule.span.source, []).append(entry.rule)
    needs = dict.fromkeys(project.required_actions, "the policy allows")
    for grant in (grant for policy in project.policies for grant in policy.grants if grant.pattern.strip("* ")):
        needs.setdefault(Action("run", Glob.command(grant.pattern).sample), f"`{grant.text}` allows")
    # One of the usual name may be written later.
    samples = [name for policy in project.policies[:1] for name in env_files(policy).examples]
    needs |= {Action("edit", name): "is a sample" for name in (*samples, ".env.example")}
    for entry in (each for each in ledger_of(project) if each.rule.is_sure):
        asked = (each for standings in entry.standings.values() for each in standings if each.wanted == "ask")
        for action in (action for each in asked if not each.probes.is_inferred for action in each.probes.plain):
            needs.setdefault(action, f"{entry.rule.span.path}:{entry.rule.span.line} allows with approval")
    for command, span in prescribed_by(project, statements):
        needs.setdefault(Action("run", command), f"{span.path}:{span.line} tells the agent to run")
    return needs
