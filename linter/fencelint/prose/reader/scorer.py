"""How likely a sentence is to be a rule at all: a logistic regression over its words, types and surroundings."""

import math
from collections.abc import Iterator
from functools import cache

from fencelint.prose.reader.candidates import Candidate
from fencelint.prose.reader.tokens import Tokens, holds, types_in, unknown_words
from fencelint.source.data import lines_in

WEIGHTS = "prose/reader/weights.tsv"
BIAS = "bias"
_FORBIDS = "NEVER MUST_NOT FORBIDDEN APPROVAL ASK"
_STEM_LETTERS = 6


def likelihood(candidate: Candidate) -> float:
    weights = _weights()
    return 1 / (1 + math.exp(-math.fsum(weights.get(each, 0) for each in features_of(candidate))))


@cache
def _weights() -> dict[str, float]:
    return {feature: float(weight) for feature, weight in map(str.split, lines_in(WEIGHTS))}


def features_of(candidate: Candidate) -> set[str]:
    lead, sentence = candidate.lead, candidate.sentence
    features = {
        BIAS,
        f"language={sentence.language.name}",
        f"block={candidate.block.kind}",
        f"sentence={min(candidate.place, 2)}",
        f"length={min(len(sentence.tokens) // 5, 6)}",
        *(f"title:{each}" for each in (*types_in(candidate.titles), *_stems(candidate.titles))),
    }
    if lead:
        features.add(f"lead={lead.kind}{'' if lead.is_sure else '?'}")
    for clause in sentence.clauses:
        present = types_in(clause)
        features.update(present, _pairs(clause))
        if lead or holds(clause, _FORBIDS):
            features.update(f"ruled:{each}" for each in (*present, *_stems(clause)))
            features.add(f"unknown={min(unknown_words(clause), 6)}")
        else:
            features.update(_stems(clause))
    return features


def _stems(tokens: Tokens) -> Iterator[str]:
    words = (token.text.strip().lower() for token in tokens)
    return (word[:_STEM_LETTERS] for word in words if word.isalpha())


def _pairs(clause: Tokens) -> Iterator[str]:
    """The types of neighbouring tokens."""
    before = frozenset("^")
    for token in clause:
        if not token.is_a("FILLER MARK"):
            yield from (f"{first}>{second}" for first in before for second in token.types)
            before = token.types
