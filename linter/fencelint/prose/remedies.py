"""Choosing the entries that enforce a ban, and saying why they are not safe where they are not."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from fencelint.model.actions import STRICTNESS, Action, Decision
from fencelint.model.policy import Policy, Remedy, Restriction
from fencelint.patterns.sets import Glob
from fencelint.prose.doubts import Doubts
from fencelint.prose.prescribed import Prescribed
from fencelint.prose.probes import Probes
from fencelint.source.deferred import deferred
from fencelint.source.records import Record
from fencelint.workspace.upkeep import doubt_of_editing

_RESTORES = deferred(r"\binstall (?:-r|-e|--requirement|--frozen-lockfile)\b")


class Proposal(Record):
    remedy: Remedy | None = None
    missed: Sequence[Action] = ()
    """The spellings that it still leaves to a prompt, or allows."""
    objection: str = ""
    """Why the remedy is not safe to apply unread, or why there is none."""
    stops_own_work: bool = False
    """Whether it refuses a command that the project's instructions tell the agent to run."""


class Needs:
    """What a project needs to keep working."""

    def __init__(
        self,
        required: Sequence[Action] = (),
        prescribed: Callable[[], Iterable[Prescribed]] = tuple,
        doubts: Doubts | None = None,
    ) -> None:
        self.required = required
        """The team's `allow` assertions."""
        self.doubts = doubts
        self._prescribed = prescribed

    @cached_property
    def _by_word(self) -> dict[str, dict[str, Prescribed]]:
        found: dict[str, dict[str, Prescribed]] = {}
        for each in self._prescribed():
            for word in ["--"] if each.command.startswith("--") else each.command.split():
                found.setdefault(word, {}).setdefault(each.command, each)
        return found

    def commands_near(self, probes: Probes) -> Iterator[Prescribed]:
        """Those that share the rarest of the leading words of an entry, or the path of a probe."""
        stems = [tuple(pattern.partition("*")[0].split()[:2]) for pattern in probes.restriction.patterns]
        for words in dict.fromkeys(stems or [(probe.subject,) for probe in probes.plain]):
            known = [self._by_word.get(word, {}) for word in words if not word.startswith("-")]
            for each in min(known, key=len, default={}).values():
                yield each
                # A prefix stops an option only where it comes first, but the agent is told to use it anywhere.
                if stems and each.command.split()[:2] == list(words):
                    options = (word for word in each.command.split()[3:] if word.startswith("--force"))
                    yield from (each._replace(command=" ".join((*words, option))) for option in options)
            for option in self._by_word.get("--", {}).values() if stems else ():
                yield option._replace(command=" ".join((*words, option.command)))


def propose(policy: Policy, probes: Probes, decision: Decision, open_: Sequence[Action], needs: Needs) -> Proposal:
    """The first restriction that helps and harms nothing; failing that, the first that helps, with its harm."""
    first = None
    for restriction in (probes.restriction, *probes.fallbacks):
        remedy = _with_rare_spellings(policy, restriction._replace(decision=decision), probes)
        if remedy is None or not _helps(decision, open_, policy, remedy.policy):
            continue
        if fault := _fault(policy, remedy.policy, restriction, probes):
            first = first or Proposal(objection=fault)
            continue
        verdicts = (
            (action, remedy.policy.decide(action)) for action in dict.fromkeys((*probes.plain, *probes.other, *open_))
        )
        missed = [action for action, verdict in verdicts if verdict.allowed or verdict.basis == "default"]
        # A prompt before such a command is what an "ask first" rule is for.
        refused = "" if probes.is_inferred or decision == "ask" else _refused_work(policy, remedy.policy, probes, needs)
        objection = refused or _conflict(policy, remedy.policy, decision, probes, needs)
        objection = objection or doubt_of_editing(policy.files, remedy.edits)
        objection = objection or _stalled_work(policy, remedy.policy, probes, needs)
        if not objection:
            return Proposal(remedy, missed, remedy.caveat)
        if first is None or first.remedy is None:
            first = Proposal(remedy._replace(is_safe=False), missed, objection, bool(refused))
    return first or Proposal()


def _helps(decision: Decision, open_: Sequence[Action], before: Policy, after: Policy) -> bool:
    """An entry that asks in place of the default prompt helps a rule that asks, and not one that forbids."""
    if decision == "deny":
        return any(_is_hindered(each, before, after) for each in open_)
    return any(after.decide(each)[:2] != before.decide(each)[:2] for each in open_)


def _with_rare_spellings(policy: Policy, restriction: Restriction, probes: Probes) -> Remedy | None:
    """A rare spelling gets an entry only if it would run unprompted, which keeps the usual fix short."""
    remedy = policy.remedy(restriction)
    after = remedy.policy if remedy else policy
    samples = {pattern: Action("run", Glob(pattern).sample) for pattern in probes.further}
    needed = [pattern for pattern, action in samples.items() if after.decide(action).allowed]
    return policy.remedy(restriction._replace(patterns=[*restriction.patterns, *needed])) if needed else remedy


def _is_hindered(action: Action, before: Policy, after: Policy) -> bool:
    old, new = before.decide(action), after.decide(action)
    return STRICTNESS[new.decision] > STRICTNESS[old.decision]


def _comes_to_ask(action: Action, before: Policy, after: Policy) -> bool:
    return after.decide(action)[:2] == ("ask", "rule") != before.decide(action)[:2]


def _fault(before: Policy, after: Policy, restriction: Restriction, probes: Probes) -> str:
    """What rules a restriction out altogether."""
    for action in probes.ordinary:
        if _is_hindered(action, before, after) and after.decide(action).basis == "rule":
            return f"an entry would also stop `{action.subject}`"
    if any(path.startswith("!") for path in restriction.reads):
        from fencelint.exposures.shifts import loosenings

        if shift := next(loosenings(before, after, kinds=["read"]), None):
            return f"its exception would reopen `{shift.action.subject}`"
    return ""


def _conflict(before: Policy, after: Policy, decision: Decision, probes: Probes, needs: Needs) -> str:
    if probes.is_inferred:
        return f"the rule does not name `{probes.plain[0].subject}`, which is only inferred from it"
    if probes.caveat:
        return probes.caveat
    for action in needs.required:
        if _is_hindered(action, before, after):
            return f"it would also stop `{action.subject}`, which the policy allows"
    for action in probes.plain if not probes.is_asserted else ():
        old = before.decide(action)
        if (old.decision, old.basis) == ("ask", "rule") and after.decide(action).decision == "deny":
            return f"it would override the entry that asks before `{action.subject}`"
        if (old.decision, old.basis) == ("deny", "rule") and decision == "ask":
            return f"an entry denies `{action.subject}`, so its other spellings may be meant to be denied too"
    for action in probes.dry_runs:
        if _is_hindered(action, before, after):
            return f"it would also stop `{action.subject}`"
    installs = any(" install" in pattern for pattern in probes.restriction.patterns)
    for command, _ in needs.commands_near(probes) if installs else ():
        action = Action("run", command)
        if _RESTORES.search(command) and _comes_to_ask(action, before, after):
            return f"it would also ask before `{command}`, which installs nothing new"
    return ""


def _stalled_work(before: Policy, after: Policy, probes: Probes, needs: Needs) -> str:
    """People who ask to be asked before a force push mostly count one with a lease as routine."""
    for command, span in needs.commands_near(probes) if probes.fallbacks else ():
        if "-with-lease" in command and _comes_to_ask(Action("run", command), before, after):
            return f"it would also ask before `{command}`, which {span.path}:{span.line} tells the agent to run"
    return ""


def _refused_work(before: Policy, after: Policy, probes: Probes, needs: Needs) -> str:
    for command, span in needs.commands_near(probes):
        action = Action("run", command)
        if after.decide(action).decision == "deny" and _is_hindered(action, before, after):
            return f"it would also refuse `{command}`, which {span.path}:{span.line} tells the agent to run"
    return ""
