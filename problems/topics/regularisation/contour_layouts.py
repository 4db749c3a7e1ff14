"""Random figures for `contours`, in which the solution is never the point of the edge that is nearest to the centre."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.drawing.sieve import Array
from problems.maths.points import ratio
from problems.topics.regularisation.penalties import Penalty

EDGE_POINTS = 4  # that are marked, the solution among them
SIZES = {"lasso": (4, 5, 6), "ridge": (25, 50)}  # the penalty's value on edges that have many whole points
CLEARLY_WORSE = 1.1  # the least ratio of a wrong point's excess error to the solution's
WIDEST = 20  # of a figure whose grid has a line at every whole number
BATCH = 4096


class Layout(NamedTuple):
    centre: Array
    xxt: Array
    lam: Rational
    edge_points: Array


def _penalty_of(points: Array, penalty: Penalty) -> Array:
    return np.asarray((abs(points) if penalty == "lasso" else points**2).sum(axis=-1))


@cache
def _edge(penalty: Penalty, size: int) -> Array:
    """Return the whole points at which the penalty has this value."""
    grid = np.mgrid[-8:9, -8:9].reshape(2, -1).T
    return np.asarray(grid[_penalty_of(grid, penalty) == size])


def _shapes(rng: Generator, tilted: bool) -> tuple[Array, Array]:
    """Return matrices of stretched contours, each with a step from the solution to the centre."""
    a, d = rng.integers(1, 10, (2, BATCH))
    b = rng.integers(1, 6, BATCH) * rng.choice((-1, 1), BATCH) * tilted
    gaps = rng.integers(-7, 8, (BATCH, 2))
    fits = (a * d > b * b) & (np.gcd.reduce([a, b, d]) == 1) & ((gaps**2).sum(axis=1) >= 9)
    return np.array([[a, b], [b, d]]).transpose(2, 0, 1)[fits], gaps[fits]


def _is_solution(weights: Array, pulls: Array, penalty: Penalty) -> Array:
    """Return which pulls, XXᵀ(centre − w), point straight out of the region at these weights."""
    if penalty == "ridge":
        return np.asarray((pulls[:, 0] * weights[1] == pulls[:, 1] * weights[0]) & (pulls @ weights > 0))
    outward = pulls * np.sign(weights)
    if weights.all():
        return np.asarray((outward[:, 0] == outward[:, 1]) & (outward[:, 0] > 0))
    # At a corner, any pull between the normals of the two sides will do.
    return np.asarray(outward.max(axis=1) > abs(pulls[:, weights == 0][:, 0]))


def _fits_the_grid(edge: Array, weights: Array, centre: Array, xxt: Array) -> bool:
    """Return whether the region and the outer contour, which has a third of the solution's excess, fit a figure."""
    excess = (weights - centre) @ xxt @ (weights - centre)
    reach, radius = np.sqrt(excess / 3 * np.linalg.inv(xxt).diagonal()), np.linalg.norm(edge, axis=1).max()
    return bool((np.maximum(centre + reach, radius) - np.minimum(centre - reach, -radius)).max() <= WIDEST)


def _marked(rng: Generator, edge: Array, weights: Array, centre: Array, xxt: Array, nearer: int) -> Array | None:
    """Return the solution, `nearer` points that are nearer to the centre, and the next farther ones, if all exist."""
    distances, own_distance = ((edge - centre) ** 2).sum(axis=1), ((weights - centre) ** 2).sum()
    excess = (((edge - centre) @ xxt) * (edge - centre)).sum(axis=1)
    order = np.argsort(distances, kind="stable")
    order = order[excess[order] >= CLEARLY_WORSE * excess.min()]
    near, far = order[distances[order] < own_distance], order[distances[order] > own_distance]
    if len(near) < nearer or distances[near[0]] > distances.min():
        return None
    chosen = [near[0], *rng.permutation(near[1:])[: nearer - 1], *far[: EDGE_POINTS - 1 - nearer]]
    return np.vstack([weights, edge[chosen]]) if len(chosen) == EDGE_POINTS - 1 else None


def layouts(rng: Generator, penalty: Penalty, dropped: int | None, nearer: int, tilted: bool) -> Iterator[Layout]:
    """Yield layouts whose solution has a 0 at the place `dropped`, or none.

    So many marked points of the edge as `nearer` says are nearer to the centre. A disc has room for only one.
    """
    while True:
        size = int(rng.choice(SIZES[penalty]))
        edge = _edge(penalty, size)
        weights = rng.choice(edge[edge.all(axis=1) if dropped is None else edge[:, dropped] == 0])
        matrices, gaps = _shapes(rng, tilted)
        pulls = np.einsum("nij,nj->ni", matrices, gaps)
        for at in np.flatnonzero(_is_solution(weights, pulls, penalty)):
            centre, strongest = weights + gaps[at], int(abs(pulls[at]).max())
            # A centre on an axis would suggest the answer, and one near the region would crowd the figure.
            if not centre.all() or _penalty_of(centre, penalty) < 1.4 * size:
                continue
            if not _fits_the_grid(edge, weights, centre, matrices[at]):
                continue
            if (marked := _marked(rng, edge, weights, centre, matrices[at], nearer)) is not None:
                lam = ratio(strongest, 1 if penalty == "lasso" else int(abs(weights).max()))
                yield Layout(centre, matrices[at], lam, marked)
                break
