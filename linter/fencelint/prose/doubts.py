"""What else in a repository speaks against writing a rule's entries unread."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, islice

from fencelint.exposures.sessions import project_flaws
from fencelint.launchers.find import launchers_of
from fencelint.model.actions import Decision
from fencelint.model.policy import Policy
from fencelint.prose.leeway import Leeway, action_of
from fencelint.prose.lines import LineReader, lines_matching
from fencelint.prose.machinery import hook_in_charge, step_running
from fencelint.prose.paths import handwritten
from fencelint.prose.probes import Probes
from fencelint.prose.reader.bans import Ban
from fencelint.prose.reader.extract import Statement
from fencelint.prose.reader.misreadings import is_everyday
from fencelint.prose.reader.tokens import CUES, GIVES_AN_ORDER, holds
from fencelint.source.deferred import deferred
from fencelint.source.text import Source, Span
from fencelint.workspace.project import Project

_OF_A_HOME = frozenset((".zshrc", ".zshenv", ".bashrc", ".bash_profile", ".vimrc", ".tmux.conf", "dot_zshrc"))
_GENERATED = deferred(r"(?i)\s*<!--[^>]{0,80}\bgenerated (?:from|by)\b")
_PATH = deferred(r"`(?:\./)?([\w.-][^`\s]{0,200})`")
_UNATTENDED = deferred(
    r"(?i)/autopilot|\bauto-?confirm|\b(?:autopilot|autonomous|unattended|yolo) (?:mode|run|loop)"
    r"|\bskips? (?:\w+ )?confirmation"
)
_OF_A_HOST = deferred(r"(?<![a-z])(?:prs?|gh)(?![a-z])|pull|プルリク")
_ROUTINE = ("commit", "push", "publish", "outreach")
_MOST_MENTIONS = 20


class Doubts:
    def __init__(self, project: Project, statements: Mapping[Source, Sequence[Statement]]) -> None:
        """`statements` must be complete by the time that the first doubt is asked for."""
        self._project = project
        self._statements = statements
        self._reader = LineReader(project.files)
        self._leeway = Leeway(project, statements, self._reader)
        self._grants_of = cache(self._grants)
        self._missing_folder_named = cache(self._mention_if_missing)

    @cached_property
    def is_a_home(self) -> bool:
        """Whether the repository holds someone's dotfiles."""
        project = self._project
        return "dotfiles" in project.folder.split("/") or not _OF_A_HOME.isdisjoint(project.files.names_in(""))

    def about(self, ban: Ban, probes: Probes, policy: Policy, decision: Decision) -> str:
        if self.is_a_home:
            return "these are dotfiles, whose settings may become those of every project"
        if generated := next(
            (path for path in self._generated if path.split("/")[0] in policy.declaration.folders), ""
        ):
            return f"{generated} is generated, and the settings beside it may be too"
        if span := next(filter(None, map(self._missing_folder_named, policy.declaration.folders)), None):
            return f"{span.path}:{span.line} names a file of the agent, whose folder seems to be kept out of git"
        if span := next(filter(None, map(self._misplaced.get, policy.declaration.folders)), None):
            return f"the entries at {span.path}:{span.line} are in the wrong place, and may say the same"
        of_the_decision = self._of_denying if decision == "deny" else self._of_asking
        if doubt := of_the_decision(ban, probes, policy):
            return doubt
        if span := hook_in_charge(policy, probes.plain, decision):
            return f"the hook at {span.path}:{span.line} has its own way of dealing with it"
        if any(action.kind == "run" for action in probes.plain) and (hook := policy.gate("Bash").unreadable):
            return f"the hook at {hook.span.path}:{hook.span.line} was not read, and may already deal with it"
        if (ban.form, ban.command) == ("merge", "") and not _OF_A_HOST.search(ban.sentence) and self._merges_with_git:
            return "the rule may be about `git merge`, and not about pull requests"
        # What may not be read cannot be edited either.
        locked = (*probes.restriction.writes, *(probes.restriction.reads if decision == "deny" else ()))
        told = (span for path in locked for span in self._told_to_write(path))
        return next((f"{span.path}:{span.line} may tell the agent to write there" for span in told), "")

    def _of_denying(self, ban: Ban, probes: Probes, policy: Policy) -> str:
        if span := self._left_to_approval(ban):
            return f"{span.path}:{span.line} allows it with approval"
        if span := self._leeway.exception_to(ban):
            return f"{span.path}:{span.line} may make an exception"
        if span := self._leeway.routine_against(ban):
            return f"{span.path}:{span.line} may have the agent do just that"
        if path := handwritten(probes.restriction.writes, policy):
            return f"if people write `{path}`, the rule may be for one role or task"
        return ""

    def _of_asking(self, ban: Ban, probes: Probes, policy: Policy) -> str:
        if ban.topic in (*_ROUTINE, "protected-path") and policy.agent in self._agents_in_ci:
            return "a job in CI starts the agent, and nobody can answer a prompt there"
        if ban.topic in _ROUTINE and (span := self._unattended_starts.get(policy.agent)):
            return f"{span.path}:{span.line} starts the agent where nobody can answer a prompt"
        if ban.topic in (*_ROUTINE, "git-discard") and (span := self._unattended):
            return f"{span.path}:{span.line} speaks of working unattended, and an entry would still prompt"
        if ban.topic in (*_ROUTINE, "install") and (grant := self._own_grant(probes, policy)):
            return f"it would override `{grant}`, which allows just this"
        leeway = self._leeway
        if span := leeway.exception_to_asking(ban) or (leeway.grant_beside(ban) if ban.topic in _ROUTINE else None):
            return f"{span.path}:{span.line} may allow some of it unasked"
        commands = probes.restriction.prefixes if is_everyday(ban) else ()
        if span := next(filter(None, (step_running(each, self._project) for each in commands)), None):
            return f"{span.path}:{span.line} has the agent run it, and would now be interrupted"
        is_one_kind_of_push = ban.topic == "force-push" or (ban.topic == "push" and bool(ban.branches))
        if is_one_kind_of_push and (span := self._asks_before_every_push):
            return f"{span.path}:{span.line} asks before every push, which takes one wider entry"
        return ""

    @cached_property
    def _generated(self) -> list[str]:
        sources = (file.source for file in self._project.instructions)
        return [
            posixpath.relpath(each.path, self._project.folder or ".") for each in sources if _GENERATED.match(each.text)
        ]

    def _mention_if_missing(self, folder: str) -> Span | None:
        """A line that names a page in an agent's folder, where the project has no such folder."""
        if self._project.files.kind(posixpath.join(self._project.folder, folder)):
            return None
        page = re.compile(rf"(?<![\w/~\\]){re.escape(folder)}/[\w/-]{{1,200}}\.md")
        return next(lines_matching(page, (file.source for file in self._project.instructions)), None)

    @cached_property
    def _misplaced(self) -> dict[str, Span]:
        """By the folder of an agent's settings, a list of guards that it does not look at."""
        ignored = (flaw.span for flaw in project_flaws(self._project) if flaw.kind == "ignored")
        lists = (span for span in ignored if span.text in ('"deny"', '"ask"'))
        return {posixpath.basename(posixpath.dirname(span.path)): span for span in lists}

    @cached_property
    def _agents_in_ci(self) -> set[str]:
        return {start.agent for start in launchers_of(self._project).starts if start.is_in_ci}

    @cached_property
    def _unattended_starts(self) -> dict[str, Span]:
        return {start.agent: start.span for start in launchers_of(self._project).starts if start.is_unattended}

    @cached_property
    def _unattended(self) -> Span | None:
        """Where the instructions offer a mode that a prompt would stall."""
        sources = (file.source for file in self._project.instructions)
        for line in islice(lines_matching(_UNATTENDED, sources), _MOST_MENTIONS):
            if not holds(self._reader.tokens_of(line), f"{GIVES_AN_ORDER} AVOID"):
                return line
        return None

    def _grants(self, policy: Policy) -> dict[str, str]:
        """By their commands: those of the settings, and of the agent's skills, which an ask entry outranks too."""
        skills = (each.policy for each in self._project.own_sessions if each.is_skill)
        policies = (*(each for each in skills if each.agent == policy.agent), policy)
        return {grant.pattern.rstrip(" *"): grant.text for each in policies for grant in each.grants}

    def _own_grant(self, probes: Probes, policy: Policy) -> str:
        """An allow entry for the very commands that the entries would ask about."""
        grants = self._grants_of(policy)
        return next(filter(None, (grants.get(each.rstrip(" *")) for each in probes.restriction.patterns)), "")

    @cached_property
    def _asked(self) -> dict[tuple[object, ...], Span]:
        rules = (rule for rule in chain(*self._statements.values()) if rule.kind == "ask")
        return {
            (*action_of(ban), branch): rule.span
            for rule in rules
            for ban in rule.bans
            for branch in {"", *ban.branches}
        }

    @cached_property
    def _asks_before_every_push(self) -> Span | None:
        rules = (rule for rule in chain(*self._statements.values()) if rule.kind == "ask" or rule.is_conditional)
        pushes = (rule for rule in rules for ban in rule.bans if ban.topic == "push" and is_everyday(ban))
        return next((rule.span for rule in pushes), None)

    @cached_property
    def _merges_with_git(self) -> bool:
        return any("git merge" in file.source.text for file in self._project.instructions)

    def _left_to_approval(self, ban: Ban) -> Span | None:
        """Another rule that asks first for some of what this one forbids. A ban on one branch outranks a wider rule."""
        places = (self._asked.get((*action_of(ban), branch)) for branch in ban.branches or ("",))
        return next(filter(None, places), None)

    @cached_property
    def _mentions(self) -> dict[str, list[Span]]:
        """The lines that name a path in code marks and hold no rule: by the path, its name and its folders."""
        found: dict[str, list[Span]] = {}
        for source in (each for each in self._project.agent_files if each.path.endswith(".md")):
            ruled = {rule.span.line for rule in self._statements.get(source, ())}
            for match in _PATH.finditer(source.text):
                line, names = source.line_span(source.span(*match.span()).line), match[1].split("/")
                above = ("/".join(names[: depth + 1]) for depth in range(len(names)))
                for name in {*above, names[-1]} if line.line not in ruled else ():
                    found.setdefault(name, []).append(line)
        return found

    def _told_to_write(self, pattern: str) -> Iterator[Span]:
        path = re.sub(r"^/|/\*\*$", "", pattern)
        for line in self._mentions.get(path, ())[:_MOST_MENTIONS]:
            tokens = self._reader.tokens_of(line)
            orders = (token for token in tokens if not token.is_a("TELLS DONE"))
            if holds(orders, "WRITE ADD CREATE EDIT") and not holds(tokens, f"{CUES} GENERATED"):
                yield line
