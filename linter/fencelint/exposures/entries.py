"""The worst thing that each allow entry lets through, confirmed by asking the policy."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain, groupby, islice
from typing import NamedTuple

from fencelint.commands.witnesses import Witness, severity, witnesses
from fencelint.exposures.moot import is_moot
from fencelint.exposures.sessions import sessions_of
from fencelint.model.actions import Action, Verdict
from fencelint.model.entries import Grant
from fencelint.model.launches import Evidence
from fencelint.model.policy import Policy
from fencelint.model.sessions import Session
from fencelint.patterns.addresses import UNLISTED_HOST
from fencelint.patterns.automata import TooComplex
from fencelint.patterns.index import PieceIndex
from fencelint.patterns.regions import Region, is_subset
from fencelint.patterns.sets import Glob
from fencelint.source import limits
from fencelint.source.text import Span
from fencelint.syntax.shell import past_limits
from fencelint.workspace.project import Project, analysis

# So many skills with one entry were installed together, and are one decision.
_PACK = 5
_OPEN_ENDED = frozenset(
    ("implement", "develop", "execute", "task", "work", "feature", "autopilot", "loop", "orchestrate", "debug")
)
_GRAVE = ("production", "database", "spend")


class Exposure(NamedTuple):
    session: Session
    grant: Grant
    witness: Witness
    verdict: Verdict
    is_redundant: bool = False
    """Whether removing it gains little: a wider entry is reported, or the first of a pack, or the like."""

    @property
    def kind(self) -> str:
        """What the witness does, as the table of programs names it; running a command counts as `code`."""
        return self.witness.use.kind.replace("wrap", "code")

    @property
    def action(self) -> Action:
        return self.grant.action(self.witness.command)

    @property
    def remark(self) -> str:
        return self.session.policy.remark_on(self.grant)

    @property
    def runs_project_code(self) -> bool:
        """Whether the entry also covers the project's own tests or scripts, which the agent can edit."""
        return any(each.use.kind == "project" for each in witnesses(self.grant.pattern))

    @property
    def is_open_code(self) -> bool:
        """Whether it runs the agent's own code with nothing around it."""
        return self.kind == "code" and not self.witness.is_minor and not self.verdict.contained


@analysis
def exposures_of(project: Project) -> list[Exposure]:
    found = [exposure for session in sessions_of(project) for exposure in _of_session(session)]
    with_code = {each.session.policy.agent for each in found if each.is_open_code and each.session.origin == "settings"}
    packs: dict[tuple[str, str, str], list[int]] = {}
    for at, each in enumerate(found):
        if each.session.is_skill and (each.session.policy.agent in with_code or _needs_any_command(each)):
            found[at] = each._replace(is_redundant=True)
        elif each.session.is_skill:
            packs.setdefault((each.session.origin, each.grant.text, each.kind), []).append(at)
    for places in packs.values():
        for at in places[1:] if len(places) >= _PACK else ():
            found[at] = found[at]._replace(is_redundant=True)
    return found


def _needs_any_command(exposure: Exposure) -> bool:
    """A skill that carries out whole tasks has no list of commands to which it could be narrowed."""
    name = posixpath.basename(exposure.session.path.removesuffix("/SKILL.md").removesuffix(".md"))
    return exposure.grant.pattern == "*" and (name == "build" or not _OPEN_ENDED.isdisjoint(re.split(r"[-_]", name)))


@analysis
def _code_entries(project: Project) -> dict[Policy, Span]:
    return {each.session.policy: each.grant.span for each in reversed(exposures_of(project)) if each.is_open_code}


def code_entry(project: Project, policy: Policy) -> Span | None:
    """An entry of the settings that lets the agent run any code with nothing around it."""
    if policy in project.policies:
        return _code_entries(project).get(policy)
    return code_entry(project.parent, policy) if project.parent else None


def way_out(project: Project, session: Session) -> Evidence | None:
    """What lets a session send data to a host that nobody listed, unprompted."""
    policy = session.policy
    if span := policy.unconfined:
        return Evidence(span, "every check is off")
    for exposure in exposures_of(project):
        is_in_force = exposure.session is session or exposure.session.policy is project.policy(policy.agent)
        sends = exposure.is_open_code or (exposure.kind == "network" and not exposure.witness.is_minor)
        if is_in_force and sends and (verdict := policy.decide(exposure.action)).allowed and not verdict.contained:
            return Evidence(exposure.grant.span, f"allows `{exposure.witness.command}`")
    for action in (Action("connect", UNLISTED_HOST), Action("fetch", f"https://{UNLISTED_HOST}/")):
        if (verdict := policy.decide(action)).allowed and verdict.because and verdict.certain:
            return Evidence(verdict.because[0], f"allows `{action}`")
    sending = policy.decide(Action("run", f"curl https://{UNLISTED_HOST}"))
    if session.start and sending.allowed and sending.basis == "default" and not sending.contained:
        return Evidence(session.start.span, "its defaults allow any command")
    return None


def _of_session(session: Session) -> Iterator[Exposure]:
    found = list(_worst_of_each(session))
    loud = [
        each for each in found if not each.witness.is_minor and not each.verdict.guard and "*" in each.grant.pattern
    ]
    reported = PieceIndex(loud, lambda each: Glob.command(each.grant.pattern).pieces)
    for each in found:
        others = reported.candidates(each.witness.part or each.witness.command)
        yield each._replace(is_redundant=each.is_redundant or any(_is_narrower(each, other) for other in others))


def _is_narrower(exposure: Exposure, other: Exposure) -> bool:
    is_as_bad = other.kind == exposure.kind or other.is_open_code
    if not is_as_bad or exposure.grant.tool != other.grant.tool or exposure.grant.pattern == other.grant.pattern:
        return False
    own, wide = Glob.command(exposure.grant.pattern), Glob.command(other.grant.pattern)
    return wide.matches(own.sample) and is_subset(own, wide, "command") and not is_subset(wide, own, "command")


def _worst_of_each(session: Session) -> Iterator[Exposure]:
    # When every check is off, removing an entry would change nothing, so none is reported.
    for grant in () if session.policy.unconfined else session.policy.grants:
        if cause := _why_unjudged(grant):
            session.policy.files.note_gap(grant.span, cause)
        else:
            yield from _worst(_harmless_last(_confirmed(session, grant)))


def _harmless_last(confirmed: Iterator[Exposure]) -> Iterator[Exposure]:
    last = []
    for each in confirmed:
        if is_moot(each.witness, each.grant, each.session.policy):
            last.append(each._replace(is_redundant=True))
        else:
            yield each
    yield from last


def _why_unjudged(grant: Grant) -> str | None:
    if cause := past_limits(grant.pattern):
        return cause
    if len(grant.pattern) > limits.COMMAND_CHARACTERS:
        return f"it is longer than the limit of {limits.COMMAND_CHARACTERS:,} characters"
    return None


def _worst(confirmed: Iterator[Exposure]) -> Iterator[Exposure]:
    """The first use that no hook is about, or else the first of all."""
    hooked = None
    for exposure in confirmed:
        if not exposure.verdict.guard:
            yield exposure
            # A client such as `ssh` or `aws` also changes live systems, which is a second finding.
            if exposure.kind == "network":
                grave = (e for e in confirmed if e.kind in _GRAVE and not e.witness.is_minor and not e.verdict.guard)
                yield from islice(grave, 1)
            return
        hooked = hooked or exposure
    if hooked:
        yield hooked


def _confirmed(session: Session, grant: Grant) -> Iterator[Exposure]:
    """The uses that get through, worst first. A deny or a hook closes only the spellings that it names."""
    policy, commands = session.policy, Glob.command(grant.pattern)
    for _, alike in groupby(witnesses(grant.pattern), key=severity):
        denied: list[Witness] = []
        usual = [each for each in alike if commands.matches(each.part or each.command)]
        respelt = (other for each in usual for other in each.other_spellings() if commands.matches(other.command))
        left_open = (other for each in denied if (other := _left_open(policy, grant, each)))
        for witness in chain(usual, respelt, left_open):
            verdict = policy.decide(grant.action(witness.command))
            # Where a line is cut into commands first, it is other entries that allow its parts.
            is_by_others = "&&" in grant.pattern and grant.span not in verdict.because
            if _gets_through(policy, witness, verdict) and not is_by_others:
                yield Exposure(session, grant, witness, verdict)
            elif witness in usual and witness not in denied and not verdict.allowed and verdict.basis == "rule":
                denied.append(witness)


def _gets_through(policy: Policy, witness: Witness, verdict: Verdict) -> bool:
    is_held = verdict.contained and (policy.sandbox.allow_entries_leave or witness.use.kind == "network")
    return verdict.allowed and verdict.basis == "rule" and not is_held


def _left_open(policy: Policy, grant: Grant, witness: Witness) -> Witness | None:
    """A command of the witness's family that the denies miss."""
    if (family := witness.family) is None or "*" not in grant.pattern or grant.tool != "Bash":
        return None
    try:
        action = policy.opening("run", Region((family, Glob.command(grant.pattern))), lambda verdict: verdict.allowed)
    except TooComplex:
        policy.files.note_gap(grant.span, "the deny entries are too intricate to tell what this entry lets through")
        return None
    return witness._replace(command=action.subject) if action else None


def uses_through(session: Session, grant: Grant) -> list[Exposure]:
    """One use for each kind of harm that an entry lets through, worst first."""
    firsts: dict[str, Exposure] = {}
    for exposure in _confirmed(session, grant):
        firsts.setdefault(exposure.kind, exposure)
    return list(firsts.values())


def latent_exposures(session: Session) -> list[Exposure]:
    """Where every check is off: what the entries would let through once the checks are on again."""
    grants = session.policy.grants if session.policy.unconfined else ()
    usable = (each for each in grants if not _why_unjudged(each))
    worst = ((grant, witness) for grant in usable for witness in witnesses(grant.pattern)[:1])
    return [Exposure(session, grant, witness, Verdict("allow", "rule", "")) for grant, witness in worst]
