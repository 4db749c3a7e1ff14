"""Data for `pca` whose eigenvalues are rational. The top component is drawn first, so that none is commoner."""

from collections.abc import Iterator
from math import gcd
from typing import Annotated, Any, Literal

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.drawing.sieve import Array, exact_point, exact_points
from problems.kind import Settings, about
from problems.maths.points import ratio
from problems.topics.pca.analysis import Data

Source = Literal["points", "covariance", "eigenvalues"]
Along = Literal["direction", "axis", "components"]
SHARES = tuple(ratio(percent, 100) for percent in (50, 60, 70, 75, 80, 85, 90, 95))
FROM_EIGENVALUES = {"explained", "percentage", "needed", "error"}


class Choices(Settings, frozen=True):
    source: Annotated[Source | None, about("what is given: points, unless eigenvalues are enough")] = None
    along: Annotated[Along | None, about("what `variance` and `error` are measured against")] = None
    dimensions: Annotated[int, about("2 or 3, or up to 9 where eigenvalues are given", 2, 9)] = 0
    k: Annotated[int, about("how many components are kept", 1, 8)] = 0
    share: Annotated[Rational | None, about("what `needed` must reach, such as 0.95; drawn unless stated")] = None
    unit: Annotated[bool, about("the component must have length 1; otherwise any multiple is right")] = False
    collinear: Annotated[bool, about("the points lie on one line in the plane, so one component holds them")] = False


def settle(settings: Choices) -> Choices:
    asks = set(settings.asks)
    s = settings.unless_stated(along="direction" if "variance" in asks else "components")
    enough = asks <= FROM_EIGENVALUES | {"variance"} and s.along == "components"
    s = s.unless_stated(source="eigenvalues" if enough and "variance" not in asks else "points")
    listed = s.source == "eigenvalues"
    usual = s.level(5, 6, 7) if listed else 3 if "needed" in asks else s.level(2, 2, 3)
    s = s.unless_stated(dimensions=2 if "arrow" in asks or s.collinear else max(usual, s.k + 1))
    s.require("arrow" not in asks or len(asks) == 1, "ask", 'the figure of "arrow" would give other answers away')
    s.require("arrow" not in asks or s.dimensions == 2, "dimensions", "the figure has 2")
    s.require(enough or not listed, "source", "eigenvalues alone do not answer these asks, or give the answer away")
    s.require(s.source == "points" or not asks & {"covariance", "scores", "arrow"}, "source", "these asks need points")
    s.require(s.k < s.dimensions and (listed or s.k < 3), "k", "at least one component must be dropped")
    s.require(listed or s.dimensions <= 3, "dimensions", "a matrix to be worked by hand has at most 3 rows")
    s.require(s.dimensions > 2 or "needed" not in asks, "dimensions", '"needed" is a coin toss with 2')
    s.require(s.share is None or 0 < s.share < 1, "share", "it must lie between 0 and 1, such as 0.95")
    on_a_line = s.source == "points" and s.dimensions == 2 and not asks & {"arrow", *FROM_EIGENVALUES}
    s.require(on_a_line or not s.collinear, "collinear", "it needs points in the plane, and no share, error or arrow")
    return s


def _slant(rng: Generator, reach: int) -> Array:
    slants = [(x, y) for x in range(1, reach + 1) for y in range(-reach, reach + 1) if y and gcd(x, y) == 1]
    return np.array(slants[rng.integers(len(slants))])


def _centred_points(rng: Generator, u: Array, n: int, reach: int) -> Array:
    """Return different points in the plane, whose scores along u and across it are uncorrelated."""
    while True:
        sets = rng.integers(-reach, reach + 1, (n, 2, 1024))
        sets[-1] -= sets.sum(0)
        along, across = u[0] * sets[:, 0] + u[1] * sets[:, 1], u[0] * sets[:, 1] - u[1] * sets[:, 0]
        fits = ((along * across).sum(0) == 0) & ((along**2).sum(0) > 1.3 * (across**2).sum(0)) & across.any(0)
        for at in np.flatnonzero(fits & (abs(sets[-1]).max(0) <= reach)):
            if len(set(map(tuple, sets[..., at].tolist()))) == n:
                return sets[..., at]


def _on_a_line(rng: Generator, u: Array, n: int) -> Array:
    while (steps := rng.choice(9, n, replace=False) - 4).sum():
        pass
    return np.outer(steps, u)


def _source(rng: Generator, s: Choices, u: Array) -> tuple[dict[str, Any], Array]:
    """Return the givens, and their eigenvalues.

    A third feature is uncorrelated with the others, so there is no cubic.
    """
    d, order = s.dimensions, rng.permutation(s.dimensions)
    if s.source == "eigenvalues":
        steps = rng.integers(1, 5, d) * rng.uniform(1, 2.2) ** np.arange(d)
        values = np.cumsum(np.ceil(steps * min(1, 60 / steps.sum()))).astype(int)[::-1]
        return {"eigenvalues": exact_point(values if s.difficulty == "easy" else values[order])}, values
    if s.source == "covariance":
        matrix = np.diag(rng.integers(1, 13, d))
        matrix[:2, :2] = matrix[0, 0] * np.eye(2, dtype=int) + rng.integers(1, 3) * np.outer(u, u)
        order = order if d == 3 else np.arange(d)
        return {"covariance": exact_points(matrix[order][:, order])}, np.linalg.eigvalsh(matrix)[::-1]
    n = 4 if d == 3 else s.level(4, 5, 5)
    points = _on_a_line(rng, u, n) if s.collinear else _centred_points(rng, u, n, s.level(7, 6, 5))
    if d == 3:
        height = rng.integers(1, 6)
        points = np.vstack([np.pad(points, ((0, 0), (0, 1))), height * np.array([[0, 0, 1], [0, 0, -1]])])[:, order]
    shift = rng.choice((-3, -2, -1, 1, 2, 3), d) * s.level(0, 1, 1)
    return {"points": exact_points(rng.permutation(points) + shift)}, np.linalg.eigvalsh(points.T @ points)[::-1]


def _figure(rng: Generator) -> Data:
    """Return a long cloud, and four arrows 45° apart, of which one lies along it."""
    x, y = u = _slant(rng, 3)
    spread = np.outer(np.linspace(-8, 8, 10), u) + np.outer(rng.uniform(-3, 3, 10), (-y, x))
    points = np.rint(spread / np.hypot(x, y)).astype(int) + rng.integers(-4, 5, 2)
    arrows = np.array([u, (-y, x), (x - y, x + y), (x + y, y - x)]) * rng.choice((-1, 1), (4, 1))
    arrows //= np.gcd.reduce(arrows, axis=1)[:, None]
    return Data(exact_points(rng.permutation(points)), arrows=exact_points(rng.permutation(arrows)))


def _direction(rng: Generator, s: Choices) -> Array:
    if s.along == "axis":
        return rng.permutation(np.eye(s.dimensions, dtype=int)[0])
    return rng.permutation(np.append(_slant(rng, 3), rng.integers(-2, 3, s.dimensions - 2)))


def propose(rng: Generator, s: Choices) -> Iterator[Data]:
    asks, d = set(s.asks), s.dimensions
    while "arrow" in asks:
        yield _figure(rng)
    u = _slant(rng, s.level(4, 4, 3))
    counts = rng.permutation(range(1, d + 1) if d < 5 else range(2, d))
    # Each student keeps one count for many tries, so that the counts that are easy to hit are no commoner.
    for count in np.repeat(counts, 200):
        given, values = _source(rng, s, u)
        if "needed" in asks:
            held = np.cumsum(values) / values.sum()
            shares = [share for share in ([s.share] if s.share else SHARES) if abs(held - float(share)).min() > 0.004]
            if not (shares := [share for share in shares if (held < float(share)).sum() + 1 == count]):
                continue
            given["share"] = shares[rng.integers(len(shares))]
        if s.along != "components" and asks & {"variance", "error"}:
            given["direction"] = exact_point(_direction(rng, s))
        if asks & {"explained", "percentage"} or ("error" in asks and s.along == "components"):
            given["k"] = s.k or (int(rng.integers(2, d - 1)) if d > 3 else d - 1)
        yield Data(**given, unit=s.unit and "component" in asks)
