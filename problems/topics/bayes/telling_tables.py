"""Tables of binary features, built from their counts so that careless smoothing predicts the other class."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from problems.drawing.sieve import Array
from problems.topics.bayes.counting import ADDED, NaiveBayes, Smoothing

BATCH_SIZE = 1024
PATIENCE = 12  # batches, after which the table is taken to be too small for every mistake to show at once


def _leads(sizes: Array, ones: Array, point: Array, smoothing: Smoothing, prior: Smoothing, skips: bool) -> Array:
    """Return whole numbers with the sign of class 1's joint probability less class 0's, one for each table.

    `sizes` has each class's number of points, and `ones` has how many of those have each feature. The prior may be
    smoothed in another way than the estimates. A student who `skips` has no factor for a feature that is 0.
    """
    totals = sizes[..., None] + len(ADDED[smoothing])
    present = ones + sum(ADDED[smoothing])
    factors = np.where(point[:, None], present, totals if skips else totals - present)
    tops = factors.prod(axis=2) * (sizes + len(ADDED[prior]))
    bottoms = totals[..., 0] ** point.shape[1]
    return np.asarray(tops[:, 1] * bottoms[:, 0] - tops[:, 0] * bottoms[:, 1])


def _table(rng: Generator, sizes: Array, ones: Array, point: Array, smoothing: Smoothing) -> NaiveBayes:
    """Return a table that has these counts, with its rows in a random order."""
    by_class = [rng.permuted(np.arange(size)[:, None] < counts, axis=0) for size, counts in zip(sizes, ones)]
    order = rng.permutation(sizes.sum())
    points, y = np.concatenate(by_class).astype(int)[order], np.repeat((0, 1), sizes)[order]
    rows = tuple(map(tuple, points.tolist()))
    return NaiveBayes(rows, tuple(y.tolist()), point=tuple(point.tolist()), smoothing=smoothing)


def telling_tables(rng: Generator, n: int, features: int, smoothing: Smoothing, zero: bool) -> Iterator[NaiveBayes]:
    """Yield tables and new points, whose label changes if absent features are skipped or the smoothing is wrong.

    The label is the smaller class for half of the students. For them it also changes if the prior is not smoothed,
    which can only ever favour the larger class. With `zero`, just one class gives the point a factor of 0.
    """
    # These are fixed first, or one label, or the larger class, would be worth guessing.
    label, is_smaller = rng.integers(2, size=2).tolist()
    sign = 2 * label - 1
    for batch in range(100 * PATIENCE):
        smaller = rng.integers(2, (n + 1) // 2, BATCH_SIZE)
        sizes = np.column_stack([smaller, n - smaller] if label != is_smaller else [n - smaller, smaller])
        ones = rng.integers(0, sizes[..., None] + 1, (BATCH_SIZE, 2, features))
        point = rng.integers(0, 2, (BATCH_SIZE, features))

        is_usable = (sign * _leads(sizes, ones, point, smoothing, smoothing, False) > 0) & (np.ptp(point, axis=1) > 0)
        wrong_ways: list[tuple[Smoothing, Smoothing, bool]] = [(smoothing, smoothing, True)]
        if smoothing == "none":
            has_zero = (ones == np.where(point[:, None], 0, sizes[..., None])).any(axis=2)
            is_usable &= has_zero.sum(axis=1) == zero
        else:
            wrong_ways += [(other, other, False) for other in ADDED if other != smoothing]
            wrong_ways += [(smoothing, "none", False)] * is_smaller
        shown = sum(sign * _leads(sizes, ones, point, *way) < 0 for way in wrong_ways) * is_usable
        enough = len(wrong_ways) if batch < PATIENCE else np.max(shown)
        for place in np.flatnonzero(is_usable & (shown == enough)):
            yield _table(rng, sizes[place], ones[place], point[place], smoothing)
