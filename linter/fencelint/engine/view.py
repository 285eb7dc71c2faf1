"""A project as rules see it. Each attribute forwards to an analysis, which is imported and run on first use."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from fencelint.engine.released import ReleasedAliases
from fencelint.engine.scan import Scan
from fencelint.engine.suppressions import Suppression
from fencelint.exposures.agents import agents_in_use
from fencelint.exposures.autoruns import autoruns_of, harms_of
from fencelint.exposures.entries import Exposure, code_entry, exposures_of, way_out
from fencelint.exposures.sessions import hooks_of, project_flaws, sessions_of
from fencelint.hooks.flows.values import Sight
from fencelint.launchers.find import Launchers, launchers_of
from fencelint.mcp.find import servers_of
from fencelint.mcp.servers import Server
from fencelint.model.actions import Action
from fencelint.model.agents import all_agents
from fencelint.model.autoruns import Autorun
from fencelint.model.changes import Change
from fencelint.model.hooks import Hook
from fencelint.model.launches import Evidence
from fencelint.model.policy import Flaw, Policy
from fencelint.model.requirements import Shortfall
from fencelint.model.sessions import Session
from fencelint.patterns.ignore import ignored_by
from fencelint.secrets.detect import Secret, find_secrets
from fencelint.source.files import Gap
from fencelint.source.text import Source, Span
from fencelint.syntax.nodes import Node
from fencelint.workspace.manifests import package_json
from fencelint.workspace.project import Project
from fencelint.workspace.strays import IgnoreList, unread_ignore_files

if TYPE_CHECKING:
    from fencelint.exposures.scripts import UnaskedScript
    from fencelint.exposures.steps import Step
    from fencelint.prose.assertions import AssertionResult
    from fencelint.prose.ledger import WrittenRule


class ProjectView(ReleasedAliases):
    def __init__(self, workspace: Scan, folder: str, parent: Project | None) -> None:
        super().__init__(workspace.files, folder, parent)
        self.workspace = workspace

    @cached_property
    def required_actions(self) -> list[Action]:
        return [each.action for each in self.workspace.configuration.assertions if each.decision == "allow"]

    @property
    def only_counts_notes(self) -> bool:
        """A configuration may give a note another level."""
        return self.workspace.options.only_counts_notes and not self.workspace.configuration.root.get("levels")

    @property
    def launchers(self) -> Launchers:
        return launchers_of(self)

    @property
    def sessions(self) -> list[Session]:
        return sessions_of(self)

    @property
    def exposures(self) -> list[Exposure]:
        return exposures_of(self)

    @property
    def hooks(self) -> list[Hook]:
        return hooks_of(self)

    @property
    def servers(self) -> list[Server]:
        return servers_of(self)

    @property
    def flaws(self) -> list[Flaw]:
        return project_flaws(self)

    @property
    def unread_ignore_files(self) -> Iterable[IgnoreList]:
        return unread_ignore_files(self)

    @property
    def unasked_scripts(self) -> Iterable[UnaskedScript]:
        from fencelint.exposures.scripts import unasked_scripts

        return unasked_scripts(self)

    @property
    def autoruns(self) -> list[Autorun]:
        return autoruns_of(self)

    @property
    def harms(self) -> list[tuple[Autorun, Sight]]:
        """The harmful things that the code of the `autoruns` is seen to do."""
        return harms_of(self)

    @property
    def harmful_steps(self) -> list[Step]:
        if not self.pages:
            return []
        from fencelint.exposures.steps import harmful_steps

        return harmful_steps(self)

    @property
    def ledger(self) -> list[WrittenRule]:
        from fencelint.prose.ledger import ledger_of

        return ledger_of(self)

    @cached_property
    def assertions(self) -> list[AssertionResult]:
        """The team's assertions, judged for each agent that is in use here, or else for the default one."""
        assertions = self.workspace.configuration.assertions
        if not assertions:
            return []
        from fencelint.prose.assertions import judge

        policies = list(map(self.policy, self.agents_in_use))
        if not policies and self.workspace.project_count == 1:
            policies = [self.policy(agent.id) for agent in all_agents().values() if agent.is_default]
        return [judge(each, policy, self) for each in assertions for policy in policies]

    @property
    def agents_in_use(self) -> dict[str, Span]:
        """Each with a place that shows it."""
        return agents_in_use(self)

    @cached_property
    def shortfalls(self) -> list[Shortfall]:
        """Where it does not meet the requirements under `[policy]`."""
        if not (requirements := self.workspace.configuration.requirements):
            return []
        from fencelint.exposures.requirements import shortfalls

        return [each for requirement in requirements for each in shortfalls(self, requirement)]

    @property
    def gaps(self) -> list[Gap]:
        """What could not be checked. This and the next two are about the whole scan, so only the root has any."""
        return [] if self.parent else list(self.files.gaps.values())

    @property
    def stale_suppressions(self) -> list[Suppression]:
        return [] if self.parent else self.workspace.stale_suppressions

    @property
    def changes(self) -> list[Change]:
        return [] if self.parent else self.workspace.changes

    def way_out(self, session: Session) -> Evidence | None:
        return way_out(self, session)

    def code_entry(self, policy: Policy) -> Span | None:
        return code_entry(self, policy)

    def exists(self, path: str) -> bool:
        """Paths here start at the repository root."""
        return self.files.kind(path) is not None

    def is_ignored(self, path: str) -> bool:
        return ignored_by(self.files, path) is not None

    def top_of(self, path: str) -> Span | None:
        """The first line of a file, for a finding about all of it."""
        source = self.files.source(path, optional=True)
        return source.line_span(1) if source else None

    def manifest(self, folder: str) -> Node:
        return package_json(self.files, folder)

    def secrets_in(self, source: Source) -> list[Secret]:
        return self.files.once(find_secrets, source)
