"""Components from the eigenpairs of a centred kernel matrix."""

from collections.abc import Iterator
from itertools import count
from math import isqrt
from typing import Annotated, Any, Literal

import numpy as np
from numpy.random import Generator
from sympy import Expr

from problems.answers import Direction, Number, Vector
from problems.drawing.sieve import Array, exact_point, exact_points
from problems.kind import Ask, Kind, about
from problems.maths.eigen import Entries, exactly, square_root
from problems.maths.kernels import Kernel
from problems.maths.points import ratio
from problems.topics.kernels.component import Component, Data
from problems.topics.kernels.gram import Choice, Gram

LARGEST_ENTRY = 60  # of a centred matrix whose eigenvalues are found by hand
PICKY_BATCHES = 30  # after these, any rational eigenvalues will do


def coefficients(g: Data, w: Component) -> Entries:
    return w.sized(1 / w.root)


def mistaken(g: Data, w: Component, name: str) -> Component | None:
    return Component(g, wrong) if g.points and (wrong := w.gram.mistaken(name)) else None


class Sizes(Choice, frozen=True):
    source: Annotated[
        Literal["eigenpair", "points", "variances"] | None, about("what is given: an eigenpair, if that is enough")
    ] = None
    n: Annotated[int, about("how many points: 4, 5 or 6 for an eigenpair, and otherwise 2, 3 or 3", 2, 8)] = 0


def settle(settings: Sizes) -> Sizes:
    has_kernel = settings.degree or settings.family != "polynomial"
    s = settings.unless_stated(source="points" if "eigenvalues" in settings.asks or has_kernel else "eigenpair")
    s.check()
    s.require(s.source == "points" or not has_kernel, "source", "a kernel is used only on points")
    s.require(s.source != "eigenpair" or "eigenvalues" not in s.asks, "source", "one eigenpair does not give them all")
    s.require(s.source != "variances" or s.asks == ("eigenvalues",), "source", 'it serves the ask "eigenvalues" alone')
    if s.source != "points":
        s.require(s.n == 0 or s.n >= 4, "n", "with fewer than 4 points, students' answers are too alike")
        return s
    s = s.unless_stated(n=2 if s.family == "gaussian" else s.level(2, 3, 3))
    s.require(s.n <= (2 if s.family == "gaussian" else 3), "n", "the eigenvalues could not be found by hand")
    return s.unless_stated(degree=2) if s.family == "polynomial" else s


def _eigenpairs(rng: Generator, s: Sizes) -> Iterator[Data]:
    """Yield an eigenvalue, with its eigenvector if an ask needs one.

    A centred matrix sends (1, …, 1) to zero, so the entries of any other eigenvector add up to 0.
    """
    while s.asks == ("variance",):
        yield Data(eigenvalue=ratio(int(rng.integers(12, 400))), n=s.n or int(rng.integers(4, s.level(9, 13, 21))))
    while True:
        vectors = rng.integers(-5, 6, (256, s.n or s.level(4, 5, 6)))
        vectors[:, -1] -= vectors.sum(1)
        lengths = np.sqrt((vectors**2).sum(1))
        for vector in vectors[(np.gcd.reduce(vectors, axis=1) == 1) & (lengths <= 10) & (lengths % 1 == 0)]:
            unit = exact_point(vector, isqrt(vector @ vector) if s.difficulty == "easy" else 1)
            yield Data(eigenvalue=ratio(int(rng.integers(2, 16)) ** 2), eigenvector=unit)


def _three_by_hand(sets: Array, degree: int, picky: bool) -> Array:
    """Return which sets of three points have rational eigenvalues, which they do if a discriminant is a square.

    If `picky`, the centred matrix must also be made of whole numbers, and small ones.
    """
    products = sets @ sets.transpose(0, 2, 1)
    matrix = (1 + products) ** degree if degree else products
    a, b, c = (matrix[:, i, i] + matrix[:, j, j] - 2 * matrix[:, i, j] for i, j in ((0, 1), (1, 2), (0, 2)))
    gap = np.sqrt(a * a + b * b + c * c - a * b - b * c - a * c)
    fits = (gap % 1 == 0) & (gap > 0)
    if picky:
        # The squared distances a, b and c fix the centred matrix: these are nine times its diagonal.
        diagonal = 2 * (a + b + c) - 3 * np.array([a, b, c])
        fits &= (diagonal % 9 == 0).all(0) & ((a - diagonal[1] // 9 - diagonal[2] // 9) % 2 == 0)
        fits &= diagonal.max(0) <= 9 * LARGEST_ENTRY
    return np.asarray(fits)


def _points(rng: Generator, s: Sizes) -> Iterator[Data]:
    # In the plane, too few sets of three have a centred matrix of small whole numbers.
    reach, dimensions = (3, 2) if s.degree < 3 and s.n == 2 else (2, 3)
    for batch_number in count():
        sets = rng.integers(-reach, reach + 1, (256 if s.n == 2 else 2048, s.n, dimensions))
        sets = sets[(sets**2).sum(2).max(1) <= (13 if s.degree < 3 else 6)]
        if s.n == 3:
            sets = sets[_three_by_hand(sets, s.degree, picky=batch_number < PICKY_BATCHES)]
        for points in map(exact_points, sets):
            if len(set(points)) == s.n:
                yield Data(points, **s.drawn(rng), hinted=s.n == 3 and s.difficulty != "hard")


def propose(rng: Generator, s: Sizes) -> Iterator[Data]:
    while s.source == "variances":
        variances = rng.choice(np.arange(1, 25), s.level(2, 3, 3), replace=False)
        yield Data(variances=exact_point(variances, s.level(1, 2, 4)), n=s.n or int(rng.integers(5, 21)))
    yield from (_points if s.source == "points" else _eigenpairs)(rng, s)


def listed(g: Data) -> Direction:
    return Direction(g.count, sign_only=True)


def unscaled(g: Data, w: Component, factor: Expr) -> Any:
    return [factor * x for x in w.vector] if g.eigenvector and w.length != 1 else None


KIND: Kind[Data, Component] = Kind(
    name="kernel-pca",
    about="Components from the eigenpairs of a centred kernel matrix.",
    given=Data,
    work=lambda g: Component(g, Gram(Kernel(g.degree, g.sigma2), g.points)),
    asks={
        "eigenvalues": Ask(
            about="those of the centred K, largest first; from `variances`, those that are not 0",
            type=lambda g: Vector((len(g.points or list(filter(None, g.variances or ()))),), listed=True),
            answer=lambda g, w: exactly(w.values),
            mistakes=[("divided-by-n", lambda g, w: [x / g.count for x in w.values])],
            catches=("not-centred", "one-dropped", "two-dropped", "divided-by-n"),
        ),
        "variance": Ask(
            about="the variance along the component: μ/n",
            type=lambda g: Number(),
            answer=lambda g, w: exactly(w.value / g.count),
            mistakes=[
                ("n-lost", lambda g, w: w.value),
                ("multiplied-by-n", lambda g, w: w.value * g.count),
                ("divided-by-n-minus-one", lambda g, w: w.value / (g.count - 1)),
            ],
            catches=("not-centred", "n-lost", "divided-by-n-minus-one"),
        ),
        "coefficients": Ask(
            about="α = v/√μ for a unit eigenvector v, up to sign",
            type=listed,
            answer=coefficients,
            mistakes=[
                ("root-forgotten", lambda g, w: w.sized(1 / w.value)),
                ("left-at-unit-length", lambda g, w: w.sized(1)),
                ("variance-for-eigenvalue", lambda g, w: w.sized(square_root(g.count) / w.root)),
                ("n-counted-twice", lambda g, w: w.sized(1 / square_root(g.count * w.value))),
                ("not-normalised", lambda g, w: unscaled(g, w, 1 / w.root)),
            ],
            catches=(
                "root-forgotten",
                "left-at-unit-length",
                "variance-for-eigenvalue",
                "n-counted-twice",
                "not-normalised",
            ),
        ),
        "scores": Ask(
            about="each point's coordinate along the component, up to sign",
            type=listed,
            answer=lambda g, w: w.sized(w.root),
            mistakes=[
                ("coefficients-for-scores", coefficients),
                ("left-at-unit-length", lambda g, w: w.sized(1)),
                ("root-forgotten", lambda g, w: w.sized(w.value)),
                ("n-counted-twice", lambda g, w: w.sized(w.root / square_root(g.count))),
                ("not-normalised", lambda g, w: unscaled(g, w, w.root)),
            ],
            catches=("coefficients-for-scores", "left-at-unit-length", "not-normalised"),
            follows={"coefficients": lambda g, own: None if g.points else [g.eigenvalue * x for x in own]},
        ),
    },
    mistakes=[
        ("not-centred", lambda g, w: Component(g, w.gram, centring=False) if g.points and not g.sigma2 else None),
        ("one-dropped", lambda g, w: mistaken(g, w, "one-dropped")),
        ("two-dropped", lambda g, w: mistaken(g, w, "two-dropped")),
    ],
    settings=Sizes,
    settle=settle,
    propose=propose,
)
