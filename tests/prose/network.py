"""Fitting the reader's scorer and sieve by gradient descent."""

from itertools import chain, product

import numpy as np
from scipy import sparse

from fencelint.prose.reader import scorer, sieve
from fencelint.prose.reader.stems import slot_of, stems
from fencelint.source.data import table, tables_in

ORIGINS = ("file", "sentence", "section")
ORIGIN_WEIGHT = 3
BATCH = 256
PASSES = 6
RATE = 0.025
DROPPED = 0.45
"""The share of features that each step leaves out, so that no single word decides."""
TOPIC_WEIGHT = 0.3

SIEVE_PASSES = 4
SIEVE_RATE = 0.15
SIEVE_DROPPED = 0.25
SIEVE_RULE_WEIGHT = 12
SIEVE_BIAS = -5
SIEVE_STEP = 1 / 40
"""The log-odds that a weight of 1 stands for."""


def matrix(rows, width):
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter((column for row in rows for column in row), np.int32, starts[-1])
    return sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))


def scorer_inputs(examples):
    """The columns past the slots take up each origin's own share of rules, and are not kept."""
    rows = []
    for each in examples:
        marks = [scorer.SLOTS + ORIGINS.index(each.origin)] * (0 if each.origin == "file" else ORIGIN_WEIGHT)
        rows.append(sorted(slot_of(feature, scorer.SLOTS) for feature in each.features) + marks)
    return matrix(rows, scorer.SLOTS + len(ORIGINS))


def sieve_inputs(examples):
    return matrix([sorted(slot_of(word, sieve.SLOTS) for word in each.words) for each in examples], sieve.SLOTS)


def batches(inputs, weights, passes, dropped, random):
    """The rows of each batch, the columns that they use, and their inputs in those columns."""
    for _ in range(passes):
        order = random.permutation(np.flatnonzero(weights))
        for rows in np.array_split(order, len(order) // BATCH + 1):
            part = inputs[rows]
            is_used = np.bincount(part.indices, minlength=inputs.shape[1]) > 0
            columns, places = np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[part.indices]
            kept = (random.random(part.nnz) > dropped) / np.float32(1 - dropped)
            yield rows, columns, sparse.csr_matrix((kept, places, part.indptr), (len(rows), len(columns)), np.float32)


def chance(log_odds):
    return (1 + np.tanh(log_odds / 2)) / 2


def fit_scorer(inputs, topics, weights, fits=1):
    """`topics` are places in `scorer.TOPICS`, or -1. Gives the weights into the hidden units, and those out of them."""
    # Fits from one start end near each other, and their mean depends far less on the order of the examples.
    inward, outward = zip(*(_descend(inputs, topics, weights, seed) for seed in range(fits)), strict=True)
    return np.mean(inward, axis=0), np.mean(outward, axis=0)


def _descend(inputs, topics, weights, seed):
    random = np.random.default_rng(0)
    inward = np.zeros((inputs.shape[1], scorer.UNITS), np.float32)
    inward[slot_of("bias", scorer.SLOTS)] = random.normal(0.2, 0.1, scorer.UNITS)
    outward = random.normal(0, 0.3, (1 + len(scorer.TOPICS), scorer.UNITS)).astype(np.float32)
    outward[0] = np.resize([0.5, -0.5], scorer.UNITS)
    effort = np.ones(len(inward), np.float32)
    for rows, columns, part in batches(inputs, weights, PASSES, DROPPED, np.random.default_rng(seed)):
        hidden = np.maximum(part @ inward[columns], 0)
        outputs, is_rule = hidden @ outward.T, topics[rows] >= 0
        shares = np.exp(outputs[:, 1:] - outputs[:, 1:].max(axis=1, keepdims=True))
        topic_errors = shares / shares.sum(axis=1, keepdims=True) - np.eye(len(scorer.TOPICS))[topics[rows]]
        errors = np.c_[chance(outputs[:, 0]) - is_rule, TOPIC_WEIGHT * topic_errors * is_rule[:, None]]
        errors = (errors * weights[rows, None]).astype(np.float32)
        slopes = part.T @ (errors @ outward * (hidden > 0))
        effort[columns] += (slopes**2).mean(axis=1)
        inward[columns] -= RATE * slopes / np.sqrt(effort[columns])[:, None]
        outward[1:] -= errors[:, 1:].T @ hidden / BATCH
    return inward[: scorer.SLOTS], outward


def type_columns():
    """For each slot, the types of the listed words that it stands for. Rare words thus learn from their like."""
    pairs, columns = set(), {}
    for path in tables_in("prose/reader/languages"):
        for key, listed in (*table(path)["grammar"].items(), *table(path)["words"].items()):
            words = (stems(phrase) for phrase in listed.split("|") if len(phrase.split()) == 1)
            for stem, name, prefix in product(chain.from_iterable(words), key.split(), ("", "title ")):
                pairs.add((slot_of(prefix + stem, sieve.SLOTS), columns.setdefault(prefix + name, len(columns))))
    return sparse.csr_matrix((np.ones(len(pairs), np.float32), np.array(sorted(pairs)).T), (sieve.SLOTS, len(columns)))


def fit_sieve(inputs, is_wanted, weights):
    of_types = type_columns()
    found, effort = np.zeros(sum(of_types.shape)), np.ones(sum(of_types.shape))
    weights = weights * np.where(is_wanted, SIEVE_RULE_WEIGHT, 1)
    for rows, columns, part in batches(inputs, weights, SIEVE_PASSES, SIEVE_DROPPED, np.random.default_rng(0)):
        typed = of_types[columns]
        log_odds = part @ (found[columns] + typed @ found[sieve.SLOTS :]) + SIEVE_BIAS
        slopes = part.T @ ((chance(log_odds) - is_wanted[rows]) * weights[rows])
        columns, slopes = np.r_[columns, sieve.SLOTS : len(found)], np.r_[slopes, typed.T @ slopes]
        effort[columns] += slopes**2
        found[columns] -= SIEVE_RATE * slopes / np.sqrt(effort[columns])
    return (found[: sieve.SLOTS] + of_types @ found[sieve.SLOTS :]) / SIEVE_STEP


def as_bytes(weights):
    return np.clip(np.rint(weights), -127, 127).astype(np.int8).tobytes()
