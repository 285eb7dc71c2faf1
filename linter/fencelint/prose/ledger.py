"""Every written rule of a project, with its standing for each agent that it is judged for."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from fencelint.exposures.entries import code_entry
from fencelint.model.agents import Agent, all_agents
from fencelint.model.place import is_template
from fencelint.model.policy import Policy
from fencelint.patterns.ignore import ignored_by
from fencelint.patterns.wildcards import inside
from fencelint.prose.doubts import Doubts
from fencelint.prose.outside import outside_controls
from fencelint.prose.prescribed import prescribed_by
from fencelint.prose.probes import probes_for
from fencelint.prose.protection import speaks_of_branch_protection
from fencelint.prose.reader.bans import Ban
from fencelint.prose.reader.denials import ALWAYS_MEANT
from fencelint.prose.reader.extract import Extractor, Statement
from fencelint.prose.remedies import Needs
from fencelint.prose.status import STATUSES, Enforcement, Reason
from fencelint.prose.toolchain import Toolchain
from fencelint.source.deferred import deferred
from fencelint.source.text import Source
from fencelint.workspace.instructions import Instructions, blocks_of
from fencelint.workspace.project import Project, analysis

# An installer or a generator restores the first kinds, and no file tool is used on the last.
_NO_SOURCE = deferred(
    r"(?:^|/)(?:node_modules|vendor|\.venv|venv|__pycache__|_*generated_*)/|\.gen(?:erated)?\.(?:[jt]sx?|go|cs|dart)$"
    r"|\.(?:db|sqlite3?|npy|pkl)$"
)


class WrittenRule(NamedTuple):
    rule: Statement
    standings: dict[str, list[Enforcement]]
    """For each agent, one standing for each of the rule's bans."""

    def status_for(self, agent: str) -> str:
        worst = min((standing.status for standing in self.standings[agent]), key=STATUSES.index)
        return "guarded" if self.rule.waiver and worst != "enforced" else worst

    def evidence_for(self, agent: str) -> list[Reason]:
        if self.rule.waiver:
            return [Reason(f"declared enforced elsewhere: {self.rule.waiver[1]}", self.rule.waiver[0])]
        return min(self.standings[agent], key=lambda standing: STATUSES.index(standing.status)).evidence

    @property
    def status(self) -> str:
        return min(map(self.status_for, self.standings), key=STATUSES.index)


class Ledger:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.files = project.files
        self.outside = outside_controls(project)
        self.toolchain = cache(lambda policy: Toolchain(policy, [file.source for file in project.instructions]))
        self.statements: dict[Source, list[Statement]] = {}
        self.doubts = Doubts(project, self.statements)
        self.needs = Needs(project.required_actions, lambda: prescribed_by(project, self.statements), self.doubts)
        self._standings: dict[object, Enforcement] = {}

    def entries(self, file: Instructions, policies: list[Policy]) -> Iterator[WrittenRule]:
        def exists(name: str) -> bool:
            return not name.startswith(("/", "~")) and self.files.kind(posixpath.join(file.folder, name)) is not None

        extractor = Extractor(
            file.source, exists, sees_comments=any(policy.declaration.reads_comments for policy in policies)
        )
        for rule in extractor.rules(blocks_of(self.files, file.source)):
            self.statements.setdefault(file.source, []).append(rule)
            yield WrittenRule(rule, {policy.agent: self._judge(rule, policy, file) for policy in policies})

    def _is_assumed(self, agent: Agent) -> bool:
        """Whether its name is in no folder or instruction file here. AGENTS.md is read by many agents."""
        project = self.project
        if agent.is_default or project.is_configured(agent.id):
            return False
        has_folder = any(self.files.kind(posixpath.join(project.folder, name)) for name in agent.folders)
        return not (has_folder or any(agent.id in file.source.path.lower() for file in project.instructions))

    def _judge(self, rule: Statement, policy: Policy, file: Instructions) -> list[Enforcement]:
        """Bans that come to the same probes share one standing, and so one finding."""
        standings, folder = [], file.folder
        for ban in rule.bans:
            if ban.branches == ("main",) and "main" not in f"{ban.sentence} {ban.words}":
                ban = ban._replace(branches=(self.toolchain(policy).default_branch,))
            kind = "ask" if rule.is_conditional or ban.asks else rule.kind
            probes = probes_for(ban, self.toolchain(policy), folder)
            # An entry holds everywhere and always, so it fits a rule for one folder, role or occasion only loosely.
            own = policy.files.absolute(folder)
            reaches_out = folder != policy.folder and not all(
                each.kind != "run" and inside(policy.absolute(each.subject), own) for each in probes.plain
            )
            if not ban.is_sure or rule.is_qualified or reaches_out or is_template(folder.removeprefix(policy.folder)):
                probes = probes._replace(is_minor=True)
            key = (
                (policy, kind, probes.plain, probes.is_minor, probes.is_inferred, probes.is_from_toolchain)
                if probes.plain
                else (policy, ban.topic, probes.local, probes.needs, ban.paths)
            )
            if key not in self._standings:
                is_assumed = self._is_assumed(policy.declaration)
                unused = f"nothing here shows that {policy.title} is used" if is_assumed else ""
                probes = probes._replace(caveat=probes.caveat or unused or self._doubt_of_source(file, ban))
                self._standings[key] = Enforcement(
                    ban, kind, probes, policy, self.outside, code_entry(self.project, policy), self.needs
                )
                self._standings[key].is_agent_assumed = is_assumed
            standing = self._standings[key]
            if standing.status == "unenforced" and (rule.names_a_control or self._is_seen_to(standing)):
                standing.gains_little = True
            standings.append(standing)
        return standings

    def _doubt_of_source(self, file: Instructions, ban: Ban) -> str:
        path = file.source.path
        if path.endswith(".local.md") or (file.source.in_repository and ignored_by(self.files, path)):
            return f"{path} may be one person's, and the settings are everyone's"
        return _doubt_of_importing(file, ban)

    def _is_seen_to(self, standing: Enforcement) -> bool:
        """Whether something else than a new entry is what the rule needs, or already has."""
        if self.doubts.is_a_home:
            return True
        if standing.ban.branches:
            return speaks_of_branch_protection(self.project)
        edited = [each.subject for each in standing.probes.plain if each.kind == "edit"]
        return bool(edited) and all(map(_NO_SOURCE.search, edited))


def _doubt_of_importing(file: Instructions, ban: Ban) -> str:
    is_anyones = ban.topic in ALWAYS_MEANT or ban.branches
    if file.is_imported and not is_anyones and not _is_for_agents(file.source.path):
        return f"{file.source.path} is only imported, and may be written for one task or for people"
    return ""


def _is_for_agents(path: str) -> bool:
    *folders, name = path.split("/")
    return any(name in each.instructions or not set(each.folders).isdisjoint(folders) for each in all_agents().values())


@analysis
def ledger_of(project: Project) -> list[WrittenRule]:
    """The written rules, each judged for the configured agents that read it, or else for its file's own agent."""
    ledger, rules = Ledger(project), list[WrittenRule]()
    for file in project.instructions:
        agents = [agent for agent in file.readers if project.is_configured(agent)] or [file.readers[0]]
        rules += ledger.entries(file, [project.policy(agent) for agent in agents])
    return rules
