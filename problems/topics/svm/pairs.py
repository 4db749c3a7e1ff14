"""Data built from the answer backwards: two rows yᵢxᵢ on the margin, and the others well beyond it."""

from functools import cache

import numpy as np
from numpy.random import Generator

from problems.drawing.sieve import Array, grid_points

REACH = 4
CLEARANCE = 0.7  # a distance from the margin that a figure shows plainly


@cache
def _pairs(denominator: int, longest: int, idle: bool) -> list[Array]:
    """Return pairs of whole rows with a simple w, grouped by its length.

    With `idle`, the first row's multiplier is 0.
    """
    grid = np.indices((2 * REACH + 1,) * 2).reshape(2, -1).T - REACH
    a, b = np.repeat(grid, len(grid), axis=0), np.tile(grid, (len(grid), 1))
    determinant = a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
    # Up to positive factors, these are the two multipliers.
    first, second = (b * (b - a)).sum(axis=1), (a * (a - b)).sum(axis=1)
    fine = (determinant > 0) & (second > 0) & (first == 0 if idle else first > 0)
    a, b, determinant = a[fine], b[fine], determinant[fine]
    lengths = ((a - b) ** 2).sum(axis=1) / determinant**2
    simple = determinant // np.gcd(np.gcd.reduce(a - b, axis=1), determinant) <= denominator
    pairs = np.stack([a, b], axis=1)
    return [pairs[simple & (lengths == length)] for length in np.unique(lengths[simple & (lengths <= longest)])]


def rows_with_margin(rng: Generator, count: int, denominator: int, longest: int, idle: bool) -> Array | None:
    """Return signed rows, of which two fix the margin and the rest are beyond it, or None.

    Every length of w is as likely as any other, so that few students share a width.
    """
    groups = _pairs(denominator, longest, idle)
    pair = rng.choice(groups[rng.integers(len(groups))])
    w = np.linalg.solve(pair, np.ones(2))
    others = grid_points(rng, 80, 2, -REACH - 2, REACH + 2)
    beyond = others[others @ w > 1 + CLEARANCE * np.hypot(*w)][: count - 2]
    return np.vstack([pair, beyond]) if len(beyond) == count - 2 else None


def rows_on_a_line(rng: Generator, count: int, mirrored: bool) -> Array:
    """Return rows of one coordinate and one sign. If `mirrored`, two of them are equally near to the origin."""
    distances = rng.integers(1, 13) + np.cumsum([0, *rng.integers(1, 4, count - 1)])
    if mirrored:
        distances[1] = distances[0]
    return np.asarray(distances[:, None] * rng.choice((-1, 1)))
