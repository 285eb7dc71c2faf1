"""Frames: patterns over token types that say how a language words a prohibition."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from fencelint.prose.reader.tokens import Tokens, Types, types
from fencelint.source.records import Record

_SLOTS = ("{order}", "{verb}", "{phrase}", "{object}")
# What may stand just before the start of a statement.
_BOUNDARY = "JOIN MARK THEN"


class Step(Record):
    """One element of a pattern: a slot, an anchor, or token types."""

    name: str
    types: Types = frozenset()
    is_optional: bool = False
    repeats: bool = False

    @classmethod
    def parse(cls, text: str) -> "Step":
        if text in ("^", "$"):
            return cls(text)
        if text in (*_SLOTS, "..."):
            return cls(text, is_optional=True, repeats=True)
        return cls("", types(text.rstrip("?*")), is_optional=text.endswith(("?", "*")), repeats=text.endswith("*"))


class Match(NamedTuple):
    start: int
    slots: dict[str, Tokens]


class Frame:
    def __init__(
        self,
        name: str,
        pattern: str,
        examples: Sequence[str],
        *,
        kind: str = "never",
        verb: str = "",
        needs: str = "",
        unless: str = "",
        topics: str = "",
        sure: bool = True,
    ) -> None:
        self.name = name
        self.pattern = pattern
        self.examples = examples
        self.kind = kind
        self.verb = verb
        self.needs = types(needs)
        self.unless = types(unless)
        self.topics = topics.split()
        self.is_sure = sure
        self.required = [types(each) for each in pattern.split() if each[-1].isalpha()]
        self.cue = self.required[0]
        """The types of the first token that the pattern cannot do without."""

    @cached_property
    def _steps(self) -> list[Step]:
        return [Step.parse(text) for text in self.pattern.split()]

    def may_fit(self, present: Types) -> bool:
        if any(map(present.isdisjoint, self.required)):
            return False
        return self.unless.isdisjoint(present) and not (self.needs and self.needs.isdisjoint(present))

    def matches(self, clause: Tokens) -> Iterator[Match]:
        """A slot at either end of the pattern reaches to that end of the clause."""
        matcher = _Matcher(self._steps, clause)
        # No match can start after the last token that the pattern cannot do without.
        last_cue = max(at for at, token in enumerate(clause) if not self.cue.isdisjoint(token.types))
        for start in range(1 if self._steps[0].name in _SLOTS else last_cue + 1):
            if (ends := matcher.ends(0, start)) is not None:
                slots: dict[str, Tokens] = {}
                for step, begin, end in zip(self._steps, (start, *ends), ends, strict=False):
                    if step.name in _SLOTS:
                        slots[step.name[1:-1]] = slots.get(step.name[1:-1], ()) + clause[begin:end]
                yield Match(start, slots)


class _Matcher:
    """Backtracks, and remembers where it failed, so that its work is at most steps times tokens."""

    def __init__(self, steps: list[Step], tokens: Tokens) -> None:
        self.steps = steps
        self.tokens = tokens
        self.failed: set[tuple[int, int]] = set()

    def ends(self, index: int, at: int) -> tuple[int, ...] | None:
        """Where each of the remaining steps ends."""
        if index == len(self.steps):
            return ()
        if (index, at) in self.failed:
            return None
        found = self._try(self.steps[index], index, at)
        if found is None:
            self.failed.add((index, at))
        return found

    def _try(self, step: Step, index: int, at: int) -> tuple[int, ...] | None:
        tokens = self.tokens
        if step.name == "^":
            return self._then(index, at) if at == 0 or tokens[at - 1].is_a(_BOUNDARY) else None
        if step.name == "$":
            return (
                self._then(index, at)
                if at == len(tokens) or tokens[at].is_a("JOIN MARK STOP") or tokens[at - 1].is_a("STOP")
                else None
            )
        if step.name in _SLOTS and index == len(self.steps) - 1:
            return (len(tokens),)
        if step.name:
            return self._then(index, at) or (self.ends(index, at + 1) if at < len(tokens) else None)
        found = None
        if at < len(tokens) and not tokens[at].types.isdisjoint(step.types):
            found = self.ends(index, at + 1) if step.repeats else self._then(index, at + 1)
        return found or (self._then(index, at) if step.is_optional else None)

    def _then(self, index: int, end: int) -> tuple[int, ...] | None:
        rest = self.ends(index + 1, end)
        return None if rest is None else (end, *rest)
