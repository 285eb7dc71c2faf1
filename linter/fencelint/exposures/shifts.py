"""The exact comparison of two policies: an action for each entry under which the answer changed."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby

from fencelint.commands.witnesses import witnesses
from fencelint.model.actions import FREEDOM_IN_WORDS, Action, Verdict
from fencelint.model.ladders import FORMS, Ladder, Rung
from fencelint.model.policy import Policy
from fencelint.patterns.addresses import UNLISTED_HOST
from fencelint.patterns.automata import Budget, TooComplex
from fencelint.patterns.sets import EVERYTHING, EXAMPLE, Glob
from fencelint.source.records import Record

# These show a change of mode, or of the sandbox as a whole.
_ANYTHING = {
    "command": ("./example.sh",),
    "path": ("example.txt", "~/example.txt", "/example.txt"),
    "host": (UNLISTED_HOST,),
    "address": (f"{UNLISTED_HOST}:443",),
    "name": ("mcp__example__example",),
}


class Shift(Record):
    action: Action
    before: Verdict
    after: Verdict
    is_confirmed: bool = True
    """False where a loosening could be neither shown nor ruled out."""

    @property
    def loosens(self) -> bool:
        return not self.is_confirmed or self.after.freedom > self.before.freedom


def loosenings(before: Policy, after: Policy, kinds: Iterable[str] = FORMS) -> Iterator[Shift]:
    """If there is none, no action became looser."""
    for kind in kinds:
        for old, new in zip(before.ladders(kind), after.ladders(kind), strict=True):
            yield from _Comparison(before, after, old, new).loosenings()


def tightenings(before: Policy, after: Policy) -> Iterator[Shift]:
    return (Shift(each.action, each.after, each.before) for each in loosenings(after, before) if each.is_confirmed)


def _identity(rung: Rung) -> Hashable:
    return rung.extent, rung.verdict.freedom


def _order(rungs: Iterable[Rung]) -> list[set[Hashable]]:
    """Among neighbours that give the same answer, the order does not matter."""
    firsts = {_identity(rung): rung for rung in rungs}.values()  # A repeat keeps the place of its first.
    return [set(map(_identity, run)) for _, run in groupby(firsts, key=lambda rung: rung.verdict.freedom)]


class _Comparison:
    """If a subject's answer changed, a rung that only one ladder has decides it there, or the common ones moved."""

    def __init__(self, before: Policy, after: Policy, old: Ladder, new: Ladder) -> None:
        self.before = before
        self.after = after
        self.old = old
        self.new = new
        self.common = set(map(_identity, old.rungs)) & set(map(_identity, new.rungs))
        old_order, new_order = (_order(r for r in each.rungs if _identity(r) in self.common) for each in (old, new))
        if old_order != new_order:
            self.common = set()

    def loosenings(self) -> Iterator[Shift]:
        for ladder in (self.new, self.old):
            for position, rung in enumerate(ladder.rungs):
                if _identity(rung) not in self.common and (shift := self._of_rung(ladder, position)):
                    yield shift

    def _shift(self, subject: str) -> Shift:
        action = self.after.action_on(self.new.kind, subject)
        return Shift(action, self.before.decide(action), self.after.decide(action))

    def _of_rung(self, own: Ladder, position: int) -> Shift | None:
        rung = own.rungs[position]
        if rung.verdict.freedom == (0 if own is self.new else len(FREEDOM_IN_WORDS) - 1):
            return None
        # These come first as they read best, and as a whole shell line can be looser than its ladder shows.
        for sample in self._telling_subjects(rung):
            shift = self._shift(sample)
            causes = (shift.after if own is self.new else shift.before).because
            if shift.loosens and (own.first(sample) == position or set(causes) & set(rung.verdict.because)):
                return shift
        try:
            subject: str | None = self._search(own, position)
        except TooComplex:
            subject = rung.pattern.sample
        if subject is None:
            return None
        shift = self._shift(subject)
        if shift.loosens:
            return shift
        if own is self.new:
            return Shift(shift.action, self.old.decide(subject), rung.verdict, is_confirmed=False)
        return Shift(shift.action, rung.verdict, self.new.decide(subject), is_confirmed=False)

    def _telling_subjects(self, rung: Rung) -> list[str]:
        pattern, kind = rung.pattern, self.new.kind
        if pattern is EVERYTHING:
            return [self.after.absolute(each) if FORMS[kind] == "path" else each for each in _ANYTHING[FORMS[kind]]]
        if kind != "run":
            return [pattern.sample]
        text = "*".join(pattern.forms[0]) if isinstance(pattern, Glob) else f"{pattern.sample} *"
        return [*(witness.command for witness in witnesses(text)[:2]), text.removesuffix(" *").replace("*", EXAMPLE)]

    def _search(self, own: Ladder, position: int) -> str | None:
        """A subject that this rung decides in its own ladder, and whose answer is looser in the new one."""
        rung, other = own.rungs[position], self.old if own is self.new else self.new

        def is_across(verdict: Verdict) -> bool:
            freedom = rung.verdict.freedom
            return verdict.freedom < freedom if own is self.new else verdict.freedom > freedom

        # A stricter old rung matters to a new one only if it was kept and now ranks lower. A lost one is searched too.
        kept = own.wanted_between(position, len(own.rungs) - 1, is_across) if own is self.new else []
        outranked = {_identity(each) for each in kept} & self.common
        pending, budget = [rung.region], Budget()
        while pending:
            region = pending.pop()
            if (subject := region.example(FORMS[own.kind], budget)) is None:
                continue
            if (first := own.first(subject)) != position:
                pending += own.without(region, first)
                continue
            first = other.first(subject)
            if is_across(other.rungs[first].verdict):
                return subject
            earlier = other.wanted_between(0, first, is_across) if outranked or own is self.old else []
            pending += other.without(
                region, first, (each for each in earlier if own is self.old or _identity(each) in outranked)
            )
        return None
