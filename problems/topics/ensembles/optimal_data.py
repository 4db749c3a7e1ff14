"""Data whose soft-margin optimum has a multiplier strictly between 0 and C, in numbers that suit hand work."""

import numpy as np
from numpy.random import Generator

from problems.drawing.sieve import Array, grid_points

UNIT = 100  # C, the multipliers and the weights are all whole hundredths
TRIES = 3000


def rows_with_free_multiplier(rng: Generator, n: int, touching: int, idle: bool) -> tuple[Array, Array, int] | None:
    """Return the rows yᵢxᵢ, and w and C in hundredths, or None if these tries found none.

    One or two rows are `touching` the margin, and with `idle` the second of those has α = 0. One or two have slack.
    """
    price, violators = int(rng.choice((10, 20, 25, 40, 50, 100))), int(rng.integers(1, min(3, n - touching)))
    rows = rng.integers(-3, 4, (TRIES, touching + violators, 2))
    alpha = np.full((TRIES, touching + violators), price)
    alpha[:, :touching] = rng.choice(
        np.arange(5, price, 5) if price > 20 else np.arange(2, price, 2), (TRIES, touching)
    )
    alpha[:, 1] *= not idle
    w = (alpha[..., None] * rows).sum(axis=1)
    scores = (rows * w[:, None]).sum(axis=2)
    fine = (scores[:, 0] == UNIT) & (scores[:, touching:] < UNIT).all(axis=1) & (abs(rows).sum(axis=2) > 0).all(axis=1)
    if touching == 2:
        fine &= (scores[:, 1] == UNIT) & (rows[:, 0] != rows[:, 1]).any(axis=1)
    if not fine.any():
        return None
    found, others = fine.argmax(), grid_points(rng, 81, 2, -4, 4)
    chosen = np.vstack([rows[found], others[others @ w[found] > UNIT]])[:n]
    return (chosen, w[found], price) if len(chosen) == n else None
