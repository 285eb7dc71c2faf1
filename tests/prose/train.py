"""Rebuild the reader's learned tables from the labels and from folders of checkouts that are named `owner+name`."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

import fencelint
from fencelint.prose.reader import scorer, sieve
from tests.prose.examples import all_examples
from tests.prose.network import as_bytes, fit_scorer, fit_sieve, scorer_inputs, sieve_inputs

FITS = 4
# The written sections word their rules more oddly than real files, and would widen the sieve for little.
SECTION_WEIGHT = 0.4


def rule_weights(examples, scores):
    """Of the sentences at a labelled place, the rules are those that a frame reads, and the best by `scores`."""
    places = defaultdict(list)
    for at, each in enumerate(examples):
        if each.topic:
            places[each.place].append(at)
    weights = np.array([each.weight for each in examples], np.float32)
    for shared in (each for each in places.values() if len(each) > 1):
        best = None if scores is None else max(shared, key=scores.__getitem__)
        weights[[at for at in shared if at != best and not examples[at].is_read]] = 0
    return weights


def scorer_table(examples):
    """Also gives each example's log-odds. A first fit only tells which sentence of a labelled line is the rule."""
    inputs, scores = scorer_inputs(examples), None
    topics = np.array([scorer.TOPICS.index(each.topic) if each.topic in scorer.TOPICS else -1 for each in examples])
    is_scored = np.array([bool(each.features) and each.topic in ("", *scorer.TOPICS) for each in examples])
    for fits in (1, FITS):
        inward, outward = fit_scorer(inputs, topics, rule_weights(examples, scores) * is_scored, fits)
        scores = np.maximum(inputs[:, : scorer.SLOTS] @ inward, 0) @ outward[0]
    return as_bytes(inward / scorer.INPUT_STEP) + as_bytes(outward / scorer.OUTPUT_STEP), scores


def sieve_table(examples, scores):
    """It has to pass what the frames read surely, and the other rules that the scorer knows for such."""
    is_rule = np.array([each.topic in scorer.TOPICS for each in examples])
    is_sure = np.array([each.is_sure for each in examples])
    is_wanted = (is_rule & (is_sure | (scores > 0))) | np.array([each.bans_a_command for each in examples])
    weights = rule_weights(examples, scores) * (is_wanted | ~is_rule)
    weights *= [SECTION_WEIGHT if each.origin == "section" and not each.is_sure else 1 for each in examples]
    return as_bytes(fit_sieve(sieve_inputs(examples), is_wanted, weights))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path, nargs="+")
    examples = all_examples(parser.parse_args().checkouts)
    package = Path(fencelint.__file__).parent
    table, scores = scorer_table(examples)
    (package / scorer.SCORER).write_bytes(table)
    (package / sieve.SIEVE).write_bytes(sieve_table(examples, scores))
    print(f"learned from {len(examples)} sentences")


if __name__ == "__main__":
    main()
