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

ALLOWED_POINTS = 4  # that are marked, the solution among them
SIZES = {"lasso": (4, 5, 6), "ridge": (10, 13, 25)}  # the penalty's value on edges that have many whole points
CLEARLY_WORSE = 1.1  # the least ratio of a wrong point's excess error to the solution's
WIDEST = 20  # of a figure whose grid has a line at every whole number
BATCHES = {"lasso": 4096, "ridge": 512}


class Nearer(NamedTuple):
    """How many marked points of the region are nearer to the centre than the solution is."""

    on_the_edge: int
    inside: int = 0


class Layout(NamedTuple):
    centre: Array
    xxt: Array
    lam: Rational
    allowed_points: Array


def _penalty_of(points: Array, penalty: Penalty) -> Array:
    return np.asarray((abs(points) if penalty == "lasso" else points**2).sum(axis=-1))


@cache
def _whole_points(penalty: Penalty, least: int, most: int) -> Array:
    """Return the whole points at which the penalty has a value in this range, with the largest values first."""
    grid = np.mgrid[-8:9, -8:9].reshape(2, -1).T
    grid = grid[np.argsort(-_penalty_of(grid, penalty), kind="stable")]
    values = _penalty_of(grid, penalty)
    return np.asarray(grid[(least <= values) & (values <= most)])


def _shapes(rng: Generator, penalty: Penalty, weights: Array, tilted: bool) -> tuple[Array, Array]:
    """Return matrices of stretched contours, each with a step from the solution to the centre."""
    batch = BATCHES[penalty]
    a, d = rng.integers(1, 10, (2, batch))
    b = rng.integers(1, 6, batch) * rng.choice((-1, 1), batch) * tilted
    if penalty == "ridge":  # only a step along the inverse matrix times the weights has its solution there
        along = np.array([d * weights[0] - b * weights[1], a * weights[1] - b * weights[0]])
        gaps = (along // np.maximum(np.gcd(*along), 1) * rng.integers(1, 4, batch)).T
    else:
        gaps = rng.integers(-7, 8, (batch, 2))
    fits = (a * d > b * b) & (np.gcd.reduce([a, b, d]) == 1)
    fits &= ((gaps**2).sum(axis=1) >= 9) & (abs(gaps).max(axis=1) <= 9)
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


def _decoys(points: Array, weights: Array, centre: Array, xxt: Array) -> tuple[Array, Array]:
    """Return those points that are clearly worse than the solution: the ones nearer to the centre, and the farther."""
    steps, own_step = points - centre, weights - centre
    is_worse = ((steps @ xxt) * steps).sum(axis=1) >= CLEARLY_WORSE * (own_step @ xxt @ own_step)
    distances, own_distance = (steps**2).sum(axis=1), own_step @ own_step
    return points[is_worse & (distances < own_distance)], points[is_worse & (distances > own_distance)]


def _marked(
    rng: Generator, penalty: Penalty, weights: Array, centre: Array, xxt: Array, nearer: Nearer
) -> Array | None:
    """Return the solution, the points that are nearer to the centre, and the next farther ones, if all exist."""
    size = int(_penalty_of(weights, penalty))
    edge = _whole_points(penalty, size, size)
    edge = edge[np.argsort(((edge - centre) ** 2).sum(axis=1), kind="stable")]
    near, far = _decoys(edge, weights, centre, xxt)
    if len(near) < nearer.on_the_edge or (near[0] != edge[0]).any():
        return None
    inside, _ = _decoys(_whole_points(penalty, 1, size - 1), weights, centre, xxt)
    chosen = [weights, near[0], *rng.permutation(near[1:])[: nearer.on_the_edge - 1], *inside[: nearer.inside]]
    chosen += list(far[: ALLOWED_POINTS - 1 - sum(nearer)])
    return np.array(chosen) if len(chosen) == ALLOWED_POINTS else None


def layouts(rng: Generator, penalty: Penalty, dropped: int | None, nearer: Nearer, tilted: bool) -> Iterator[Layout]:
    """Yield layouts whose solution has a 0 at the place `dropped`, or none."""
    while True:
        size = int(rng.choice(SIZES[penalty]))
        edge = _whole_points(penalty, size, size)
        weights = rng.choice(edge[edge.all(axis=1) if dropped is None else edge[:, dropped] == 0])
        matrices, gaps = _shapes(rng, penalty, weights, tilted)
        pulls, centres = np.einsum("nij,nj->ni", matrices, gaps), weights + gaps
        wanted = _is_solution(weights, pulls, penalty)
        # A centre on an axis would suggest the answer, and one near the region would crowd the figure.
        wanted &= centres.all(axis=1) & (_penalty_of(centres, penalty) >= 1.4 * size)
        is_nearer = ((edge[:, None] - centres) ** 2).sum(axis=2) < (gaps**2).sum(axis=1)
        for place in np.flatnonzero(wanted & (is_nearer.sum(axis=0) >= nearer.on_the_edge)):
            centre, xxt = centres[place], matrices[place]
            marked = _marked(rng, penalty, weights, centre, xxt, nearer)
            if marked is not None and _fits_the_grid(edge, weights, centre, xxt):
                lam = ratio(int(abs(pulls[place]).max()), 1 if penalty == "lasso" else int(abs(weights).max()))
                yield Layout(centre, xxt, lam, marked)
                break
