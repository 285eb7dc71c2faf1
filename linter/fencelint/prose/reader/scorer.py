"""How likely a sentence is to be a rule, and on which topic: a network with one hidden layer over its features."""

import math
from array import array
from functools import cache, lru_cache
from operator import mul

from fencelint.prose.reader.candidates import Candidate
from fencelint.prose.reader.features import features_of
from fencelint.prose.reader.stems import slot_of
from fencelint.source.data import bytes_in

SCORER = "prose/reader/scorer.bin"
"""Signed bytes, in rows of `UNITS`: one for each slot, one for being a rule, and one for each topic."""
SLOTS = 65_536
UNITS = 16
INPUT_STEP = 1 / 160
OUTPUT_STEP = 1 / 32
TOPICS = (
    *("secret-read", "secret-commit", "force-push", "push", "commit", "git-discard", "skip-checks", "delete-files"),
    *("production", "database", "publish", "outreach", "network", "install", "privilege", "protected-path", "harness"),
)
_REMEMBERED_FEATURES = 20_000


class Score:
    def __init__(self, candidate: Candidate) -> None:
        rows = array("b", b"".join(map(_row, features_of(candidate))))
        self._hidden = [max(0, sum(rows[unit::UNITS])) for unit in range(UNITS)]

    @property
    def log_odds(self) -> float:
        return self._output(0) * INPUT_STEP * OUTPUT_STEP

    @property
    def chance(self) -> float:
        return (1 + math.tanh(self.log_odds / 2)) / 2

    @property
    def topic(self) -> str:
        return max(TOPICS, key=lambda topic: self._output(1 + TOPICS.index(topic)))

    def _output(self, row: int) -> int:
        start = (SLOTS + row) * UNITS
        return sum(map(mul, self._hidden, array("b", _weights()[start : start + UNITS])))


@lru_cache(_REMEMBERED_FEATURES)
def _row(feature: str) -> bytes:
    start = slot_of(feature, SLOTS) * UNITS
    return _weights()[start : start + UNITS]


@cache
def _weights() -> bytes:
    return bytes_in(SCORER)
