"""Tables on which greedy splitting asks a chosen chain of questions, found many at a time in floats.

Each question of a chain has a leaf on one side, and the next question on the other. No key uses these floats.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from problems.drawing.sieve import Array

CLEAR_LEAD = 0.04  # in bits, so that two decimal places settle each choice
BATCH_SIZE, MOST_BATCHES = 1024, 2000
PATIENCE = 60  # batches, after which the table is taken to be too small for the chain that was chosen


def _random_chain(rng: Generator, features: Array, length: int) -> Array:
    """Return the places of so many of the questions, including both of those about the feature that has two."""
    is_single = np.bincount(features)[features] == 1
    return rng.permutation(np.lexsort((rng.random(len(features)), is_single))[:length])


def _gains(members: Array, says_yes: Array, y: Array, entropies: Array) -> tuple[Array, Array]:
    """Return each question's gain at the node with these members, and the same if its children were not weighted.

    `entropies` is a table by a node's size and its number of ones. A question that parts nothing has the gain −1.
    """
    size, ones = members.sum(axis=1, keepdims=True), (members & y).sum(axis=1, keepdims=True)
    yes_size, yes_ones = (np.einsum("bn,bnq->bq", own, says_yes, dtype=int) for own in (members, members & y))
    yes, no = entropies[yes_size, yes_ones], entropies[size - yes_size, ones - yes_ones]
    weighted = (yes_size * yes + (size - yes_size) * no) / np.maximum(size, 1)
    parts = (yes_size > 0) & (yes_size < size)
    return np.where(parts, entropies[size, ones] - weighted, -1), np.where(
        parts, entropies[size, ones] - (yes + no) / 2, -1
    )


def _entropy_table(n: int) -> Array:
    """Return the entropy in bits of a node, by its size and by how many of its points have the label 1."""
    counts = np.arange(n + 1)
    terms = counts * np.log2(np.maximum(counts, 1))
    return np.asarray((terms[:, None] - terms - terms[abs(counts[:, None] - counts)]) / np.maximum(counts, 1)[:, None])


def chained_ranks(
    rng: Generator, n: int, sizes: tuple[int, ...], length: int, shows_mistakes: bool
) -> Iterator[tuple[Array, Array]]:
    """Yield each point's rank in each feature, and labels whose tree is a chain that asks about one feature twice.

    `sizes` has each feature's number of values, of which one is 3 and the others 2. If the table `shows_mistakes`,
    leaving the children unweighted picks another feature at some node, and so does reusing the root's gains.
    """
    features, cuts = np.transpose([(feature, cut) for feature, size in enumerate(sizes) for cut in range(1, size)])
    entropies = _entropy_table(n)
    for batch in range(MOST_BATCHES):
        if batch % PATIENCE == 0:  # the chain is fixed first, or the commonest order would be worth guessing
            chain = _random_chain(rng, features, length)
        ranks = rng.integers(sizes, size=(BATCH_SIZE, n, len(sizes)))
        says_yes = ranks[..., features] < cuts
        goes_on = says_yes[..., chain] ^ (rng.random((BATCH_SIZE, 1, length)) < 0.5)
        depths = goes_on.cumprod(axis=2).sum(axis=2)  # how many of the questions each point gets past
        leaf_labels = rng.random((BATCH_SIZE, length + 1)) < 0.5
        leaf_labels[:, -1] = ~leaf_labels[:, -2]
        y = np.take_along_axis(leaf_labels, depths, axis=1)

        has_every_leaf = np.all([(depths == depth).any(axis=1) for depth in range(length + 1)], axis=0)
        ranks, says_yes = ranks[has_every_leaf], says_yes[has_every_leaf]
        depths, y = depths[has_every_leaf], y[has_every_leaf]
        by_node = [_gains(depths >= depth, says_yes, y, entropies) for depth in range(length)]
        root_gains = np.where(features[:, None] == features, by_node[0][0][:, None], -1).max(axis=2)
        is_clear, unweighted_errs, reuse_errs = np.ones(len(y), bool), np.zeros(len(y), bool), np.zeros(len(y), bool)
        for question, (gains, unweighted) in zip(chain, by_node):
            is_clear &= gains[:, question] - np.delete(gains, question, axis=1).max(axis=1, initial=0) >= CLEAR_LEAD
            unweighted_errs |= features[unweighted.argmax(axis=1)] != features[question]
            reuse_errs |= features[np.where(gains > -1, root_gains, -1).argmax(axis=1)] != features[question]
        is_kept = is_clear & unweighted_errs & reuse_errs if shows_mistakes else is_clear
        yield from zip(ranks[is_kept], y[is_kept].astype(int))
