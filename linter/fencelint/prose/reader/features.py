"""What the scorer is shown of a sentence: its words, their types, its titles, and what the frames read in it."""

from collections.abc import Iterator
from itertools import pairwise

from fencelint.prose.reader.candidates import Candidate
from fencelint.prose.reader.stems import stems
from fencelint.prose.reader.tokens import CUES, Tokens, Types, holds, spelt, types, types_in, unknown_words

_EMPTY = types("FILLER MARK")


def features_of(candidate: Candidate) -> set[str]:
    lead, sentence, words = candidate.lead, candidate.sentence, stems(candidate.text)
    features = {
        "bias",
        f"language {sentence.language.name}",
        f"block {candidate.block.kind}",
        f"place {min(candidate.place, 2)}",
        f"length {min(len(sentence.tokens) // 5, 6)}",
        f"lead {lead and (lead.kind, lead.is_sure, bool(lead.verbs))}",
        f"opens {candidate.opens_a_list}",
        *words,
        *[f"pair {first} {second}" for first, second in pairwise(["^", *words, "$"])],
        *[f"title {each}" for each in (*types_in(candidate.titles), *stems(spelt(candidate.titles)))],
        *_of_readings(candidate),
    }
    for clause in sentence.clauses:
        present = types_in(clause)
        features.update(present, _neighbours(clause))
        if lead or holds(clause, CUES):
            features.update([f"ruled {each}" for each in (*present, *stems(spelt(clause)))])
            features.add(f"unknown {min(unknown_words(clause), 6)}")
    return features


def _of_readings(candidate: Candidate) -> Iterator[str]:
    for scope, bans in candidate.readings:
        for ban in (each for each in bans if each.topic != "command"):
            yield from ("read", f"read {ban.is_sure}", f"read {scope.kind}")
            yield f"read {candidate.sentence.language.name} {scope.frame.name}"
            yield f"read {ban.topic} {ban.form}"
            yield f"read {ban.topic} {ban.is_sure}"


def _neighbours(clause: Tokens) -> list[str]:
    telling: list[Types] = [types("^"), *(token.types for token in clause if _EMPTY.isdisjoint(token.types))]
    return [f"next {first} {second}" for before, after in pairwise(telling) for first in before for second in after]
