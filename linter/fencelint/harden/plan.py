"""The steps of `harden`. Each is tried in memory, and kept only if the files load and no written guard is lost."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from fencelint.engine.run import run
from fencelint.engine.view import ProjectView
from fencelint.engine.workspace import Workspace
from fencelint.exposures.shifts import loosenings
from fencelint.fix.checks import Withheld, applied
from fencelint.fix.plan import Plan
from fencelint.harden.removals import removing
from fencelint.harden.survey import Survey
from fencelint.model.actions import Action, Decision
from fencelint.model.agents import agent_named, all_agents
from fencelint.model.edits import Edit, RemoveItem, Replace, path_of
from fencelint.model.fences import Fence
from fencelint.model.findings import Finding
from fencelint.model.loaders import loader_of
from fencelint.model.policy import Policy, Restriction
from fencelint.patterns.sets import Glob, sample_path
from fencelint.patterns.wildcards import inside, star_match
from fencelint.workspace.host_paths import is_agent_folder

_OPENING = ("allow/", "network/", "sandbox/", "writable/", "policy/")
_LOOKING = ("git status", "git diff", "git log", "ls")
_ROUNDS = 6


@dataclass
class Target:
    """One agent in one project."""

    folder: str
    agent: str
    survey: Survey
    fence: Fence
    obstacles: list[str] = field(default_factory=list)


class Hardener:
    def __init__(self, workspace: Workspace, agents: Sequence[str], domains: Sequence[str]) -> None:
        self.start = self.workspace = workspace
        self.plan = Plan(run(workspace, use_baseline=False))
        requirements = list(workspace.configuration.requirements)
        if workspace.options.policy:
            requirements += workspace.under_policy().configuration.requirements
        self.limits = [each.allowed for each in requirements if each.key == "allowed-domains"]
        self.targets = [
            self._target(project, agent, domains)
            for project in workspace.projects
            for agent in self._agents(project, agents)
            if workspace.is_target(project.folder) or project is workspace.project_at(workspace.targets[0])
        ]

    def _agents(self, project: ProjectView, named: Sequence[str]) -> list[str]:
        if project.parent:
            return [agent for agent in project.agents if agent in named or not named]
        in_use = project.agents or list(project.agents_in_use)
        is_bare = not in_use and len(self.start.projects) == 1
        return list(named) or ([each.id for each in all_agents().values() if each.is_default] if is_bare else in_use)

    def permits(self, host: str) -> bool:
        return all(any(star_match(pattern, host) for pattern in allowed) for allowed in self.limits)

    def _target(self, project: ProjectView, agent: str, domains: Sequence[str]) -> Target:
        survey = Survey(project)
        named = [host for hosts in survey.registries.values() for host in hosts if not survey.takes_uploads(host)]
        hosts = list(filter(self.permits, dict.fromkeys((*named, *domains))))
        return Target(project.folder, agent, survey, Fence(hosts, survey.caches, survey.commands))

    def policy_of(self, target: Target) -> Policy:
        return self.workspace.project_at(target.folder).policy(target.agent)

    def harden(self) -> Plan:
        self._mend(lambda finding: finding.rule.startswith("config/"))
        self._replace_wide_entries()
        for _ in range(_ROUNDS):
            before = self.workspace
            for target in self.targets:
                self._fence_in(target)
            self._mend(lambda finding: True)
            self._replace_wide_entries()
            if self.workspace is before:
                break
        self.plan.changes = {path: pair for path, pair in self.plan.changes.items() if pair[0].text != pair[1]}
        return self.plan

    def _apply(self, edits: Sequence[Edit]) -> str:
        """Why they were left out, if they were."""
        try:
            changes, after = applied(self.workspace, edits)
        except Withheld as reason:
            return str(reason)
        folders = {after.project_at(path).folder for path in changes}
        touched = (
            each for each in self.targets if any(not folder or inside(each.folder, folder) for folder in folders)
        )
        if lifted := next((action for target in touched for action in self._lifted_guards(target, after)), None):
            return f"it would lift the guard on `{lifted}`"
        self.plan.add(changes)
        self.workspace = after
        return ""

    def _lifted_guards(self, target: Target, after: Workspace) -> Iterator[Action]:
        """The actions that an entry stopped from the start, and that would now run."""
        first, new = (each.project_at(target.folder).policy(target.agent) for each in (self.start, after))
        for action, old, verdict, _ in loosenings(self.policy_of(target), new):
            was_guarded = old.basis in ("rule", "sandbox") and old.because and not old.allowed
            if was_guarded and verdict.allowed and not first.decide(action).allowed and not _is_wanted(action, target):
                yield action

    def _apply_each(self, groups: list[Sequence[Edit]]) -> None:
        """Together if they pass, or else one by one. An edit at a fixed place is void once its file has changed."""
        groups = [each for each in groups if each]
        if groups and self._apply([edit for each in groups for edit in each]) and len(groups) > 1:
            start = self.workspace.files
            for each in groups:
                paths = (path_of(edit) for edit in each if isinstance(edit, Replace | RemoveItem))
                if all(self.workspace.files.source(path) is start.source(path) for path in paths):
                    self._apply(each)

    def _findings(self) -> list[Finding]:
        if self.plan.report.workspace is not self.workspace:
            self.plan.report = run(self.workspace, use_baseline=False)
        return self.plan.report.findings

    def _is_ours(self, edits: Sequence[Edit]) -> bool:
        """Whether they leave alone the agents that were not chosen."""
        chosen = {target.agent for target in self.targets}
        others = [
            path.partition("*")[0]
            for agent in all_agents().values()
            if agent.id not in chosen
            for path in agent.settings
        ]
        return not any(other and f"/{other}" in f"/{path_of(edit)}" for edit in edits for other in others)

    def _mend(self, is_chosen: Callable[[Finding], bool]) -> None:
        """The safe fixes, the repair of a file that does not load, and what a policy asks for."""
        fixes = (
            each.fix.edits
            for each in self._findings()
            if each.fix
            and is_chosen(each)
            and (each.fix.is_safe or each.rule in ("config/rejected-file", "policy/assertion"))
        )
        self._apply_each([[edit for edit in edits if self._is_ours([edit])] for edits in fixes])

    def _replace_wide_entries(self) -> None:
        """Only the files' own entries go. A setting that the boundary replaces is left to `_fence_in`."""
        groups: list[Sequence[Edit]] = []
        for finding in (each for each in self._findings() if each.level != "note" and each.rule.startswith(_OPENING)):
            project = self.workspace.project_at(finding.span.path)
            if finding.rule not in ("network/no-proxy", "policy/assertion"):
                groups.append(finding.fix.edits if finding.fix else removing(finding, project))
        formers = [self.policy_of(target) for target in self.targets]
        self._apply_each([each for each in groups if self._is_ours(each)])
        for target, former in zip(self.targets, formers, strict=True):
            self._keep_work_going(target, former)

    def _keep_work_going(self, target: Target, former: Policy) -> None:
        """The everyday commands that have just lost their approval get exact entries."""
        policy, work = self.policy_of(target), (*_LOOKING, *target.survey.commands, *target.survey.shown_commands)
        actions = (Action("run", command) for command in dict.fromkeys(work))
        if lost := [
            each.subject for each in actions if former.decide(each).allowed and not policy.decide(each).allowed
        ]:
            self._apply_each([loader_of(policy.declaration).allowing(policy, lost)])

    def _fence_in(self, target: Target) -> None:
        loader, former = loader_of(agent_named(target.agent)), self.policy_of(target)
        target.obstacles = [
            f"{flaw.span}: {flaw.message}" for flaw in self.policy_of(target).flaws if flaw.kind == "rejected"
        ]
        for _ in range(_ROUNDS):
            if target.obstacles or not (edits := loader.hardening(self.policy_of(target), target.fence).edits):
                break
            target.obstacles += filter(None, [self._apply(edits)])
        self._keep_work_going(target, former)
        for restriction in () if target.obstacles else self._restrictions(target):
            if remedy := self.policy_of(target).remedy(restriction):
                self._apply(remedy.edits)

    def _restrictions(self, target: Target) -> Iterator[Restriction]:
        """Each is worked out after the one before has been applied."""

        def open_to(kinds: Sequence[str], subject: str, wanted: Decision) -> bool:
            policy = self.policy_of(target)
            kinds = kinds if policy.sandbox.is_on else kinds[:1]
            verdicts = (policy.decide(Action(kind, subject)) for kind in kinds)
            return any(each.allowed or (wanted == "deny" and each.decision == "ask") for each in verdicts)

        secrets = target.survey.secrets
        if reads := [each for each in secrets if open_to(("read", "command-read"), _sample(each), "deny")]:
            yield Restriction("deny", reads=reads)
        policy = self.policy_of(target)
        verdicts = {each: policy.decide(Action("run", each)) for each in target.survey.hard_to_undo(policy)}
        if gated := [each for each, verdict in verdicts.items() if verdict.allowed or verdict.basis != "rule"]:
            yield Restriction("ask", [f"{each} *" for each in gated], gated)
        if writes := [path for path in self._guard_files(target) if open_to(("edit", "command-write"), path, "ask")]:
            yield Restriction("deny", writes=[f"/{path}" for path in writes])
        yield from self._for_written_rules(target)

    def _guard_files(self, target: Target) -> list[str]:
        """The files that confine any agent here, and the scripts that hooks run."""
        project = self.workspace.project_at(target.folder)
        agents = dict.fromkeys(
            (*project.agents, *(each.agent for each in self.targets if each.folder == target.folder))
        )
        paths = [path for agent in agents for path in agent_named(agent).confined_by if path[0] not in "~/"]
        paths = [posixpath.dirname(path) + "/**" if "example" in path else path for path in paths]
        hooks = (
            use.path
            for use in project.unasked_scripts
            if use.runner.endswith("hook") and not project.is_ignored(use.path)
        )
        paths += [posixpath.relpath(f"/{path}", f"/{target.folder}") for path in hooks]
        paths = [path for path in paths if not path.startswith(("..", "~"))]
        if not project.policy(target.agent).protects_missing_paths:
            paths = [kept for path in paths if (kept := _in_every_checkout(project, path))]
        return list(dict.fromkeys(paths))

    def _for_written_rules(self, target: Target) -> Iterator[Restriction]:
        """Where the sandbox now approves what a rule forbids and no safe fix stops it, the prompt comes back."""
        former = self.start.project_at(target.folder).policy(target.agent)
        for entry in self.workspace.project_at(target.folder).ledger:
            for standing in entry.standings.get(target.agent, ()):
                probes, witness = standing.probes, standing.witness
                if standing.status != "contradicted" or standing.via_code or probes.is_minor or witness is None:
                    continue
                if not standing.policy.decide(witness).allowed or former.decide(witness).allowed:
                    continue
                remedy = standing.proposal.remedy
                rare = [*probes.further, *probes.unanchored]
                asked = Restriction("ask", rare) if remedy and remedy.is_safe else probes.restriction
                patterns = [
                    each for each in dict.fromkeys((*asked.patterns, *rare)) if _is_allowed(standing.policy, each)
                ]
                if not any(
                    Glob.command(each).matches(command) for each in patterns for command in target.fence.commands
                ):
                    yield asked._replace(decision="ask", patterns=patterns)


def _is_allowed(policy: Policy, pattern: str) -> bool:
    return policy.decide(Action("run", Glob.command(pattern).sample)).allowed


def _sample(pattern: str) -> str:
    return pattern.replace("**", "example") if pattern.startswith("~") else f"example/{sample_path(pattern)}"


def _is_wanted(action: Action, target: Target) -> bool:
    """Whether it is a listed host or a cache, which a former sandbox may have kept closed."""
    if action.kind in ("connect", "fetch"):
        return any(host.lstrip("*.") in action.subject for host in target.fence.hosts)
    return action.kind.endswith(("write", "edit")) and action.subject.startswith((*target.fence.caches, ".git"))


def _in_every_checkout(project: ProjectView, path: str) -> str:
    """A path that exists for everyone, or else the agent's folder that would hold it, or else nothing."""
    folder = path.partition("/")[0]
    for each in (path, f"{folder}/**") if is_agent_folder(folder) else (path,):
        full = posixpath.join(project.folder, each.removesuffix("/**"))
        if project.exists(full) and not project.is_ignored(full):
            return each
    return ""
