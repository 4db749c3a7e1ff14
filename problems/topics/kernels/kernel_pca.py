"""Components from the eigenpairs of a centred kernel matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import Annotated, Any, Literal

import numpy as np
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Direction, Number, Vector
from problems.drawing.sieve import exact_point, exact_points
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, about
from problems.maths.eigen import Entries, Spectrum, exactly, length, square_root, with_length
from problems.maths.kernels import Kernel
from problems.maths.points import Point, Points, ratio
from problems.questions.given import check_length, check_numbers, check_points, needed
from problems.topics.kernels.gram import Choice, Gram


class Data(Given, frozen=True):
    points: Points | None = None
    degree: Annotated[int, about("p, for the kernel (1 + xᵀy)ᵖ")] | None = None
    sigma2: Annotated[Rational | None, about("σ², for the Gaussian kernel; with neither, the kernel is xᵀy")] = None
    eigenvalue: Annotated[Expr | None, about("of the centred K, in place of points")] = None
    eigenvector: Annotated[Entries, about("its eigenvector, of any length")] | None = None
    variances: Annotated[Point, about("the covariance matrix's eigenvalues, in place of points")] | None = None
    n: Annotated[int, about("how many points, where nothing else shows it", 1)] | None = None
    component: Annotated[int, about("which one, from 1", 1)] = 1

    def __post_init__(self) -> None:
        if [self.points, self.eigenvalue, self.variances].count(None) != 2:
            raise InputError('give exactly one of "points", "eigenvalue" and "variances"')
        check_points(points=self.points)
        Kernel(self.degree, self.sigma2)
        if self.eigenvector is not None and (self.eigenvalue is None or not any(self.eigenvector)):
            raise InputError('an eigenvector needs its "eigenvalue", and cannot be zero')
        if min([self.eigenvalue or 0, *(self.variances or ())]) < 0:
            raise InputError("neither a kernel matrix nor a covariance matrix has a negative eigenvalue")
        if self.n:
            check_length("points" if self.points else "eigenvector", self.points or self.eigenvector, self.n)
        if self.variances is not None and not 0 < sum(map(bool, self.variances)) <= (self.n or 0):
            raise InputError('"variances" needs "n", and from 1 to n of them must be above 0')
        if self.eigenvalue is None:
            check_numbers("component", [self.component], len(self.points or self.variances or ()), "the components")

    @property
    def count(self) -> int:
        return len(self.points or self.eigenvector or ()) or needed(self.n, '"n" or "eigenvector"')


@dataclass(frozen=True)
class Component:
    given: Data
    gram: Gram
    centring: bool = True

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum(self.gram.centred if self.centring else self.gram.matrix)

    @property
    def values(self) -> Entries:
        if variances := self.given.variances:
            return tuple(sorted([self.given.count * x for x in variances if x], reverse=True))
        return self.spectrum.values

    @property
    def value(self) -> Expr:
        g = self.given
        return (*self.values, *[ratio(0)] * g.component)[g.component - 1] if g.eigenvalue is None else g.eigenvalue

    @cached_property
    def vector(self) -> Entries:
        g = self.given
        if self.value.is_zero:
            raise Undefined("the eigenvalue is 0, so there is no such component")
        return self.spectrum.vector(g.component) if g.points else needed(g.eigenvector, '"points" or "eigenvector"')

    @property
    def root(self) -> Expr:
        return square_root(self.value)

    @property
    def length(self) -> Expr:
        return length(self.vector)

    def sized(self, size: Expr | int) -> Entries:
        return exactly(with_length(size, self.vector))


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
    return s.unless_stated(degree=s.level(2, 2, 3)) if s.family == "polynomial" else s


def _eigenpairs(rng: Generator, s: Sizes) -> Iterator[Data]:
    """A centred matrix sends (1, …, 1) to zero, so the entries of any other eigenvector add up to 0."""
    while s.asks == ("variance",):
        yield Data(eigenvalue=ratio(int(rng.integers(12, 400))), n=s.n or int(rng.integers(4, s.level(9, 13, 21))))
    while True:
        vectors = rng.integers(-5, 6, (256, s.n or s.level(4, 5, 6)))
        vectors[:, -1] -= vectors.sum(1)
        lengths = np.sqrt((vectors**2).sum(1))
        for vector in vectors[(np.gcd.reduce(vectors, axis=1) == 1) & (lengths <= 10) & (lengths % 1 == 0)]:
            unit = exact_point(vector, isqrt(vector @ vector) if s.difficulty == "easy" else 1)
            yield Data(eigenvalue=ratio(int(rng.integers(2, 16)) ** 2), eigenvector=unit)


def _points(rng: Generator, s: Sizes) -> Iterator[Data]:
    """Three points have rational eigenvalues if the discriminant below is a square."""
    while True:
        sets = rng.integers(-3, 4, (256, s.n, 2)) if s.degree < 3 else rng.integers(-2, 3, (256, s.n, 3))
        products = sets @ sets.transpose(0, 2, 1)
        fits = products.max((1, 2)) <= (13 if s.degree < 3 else 6)
        if s.n == 3:
            k = (1 + products) ** s.degree if s.degree else products
            a, b, c = (k[:, i, i] + k[:, j, j] - 2 * k[:, i, j] for i, j in ((0, 1), (1, 2), (0, 2)))
            gap = np.sqrt(a * a + b * b + c * c - a * b - b * c - a * c)
            fits &= (gap % 1 == 0) & (gap > 0)
        for points in map(exact_points, sets[fits]):
            if len(set(points)) == s.n:
                yield Data(points, **s.drawn(rng))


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
                ("not-normalised", lambda g, w: unscaled(g, w, 1 / w.root)),
            ],
            catches=("root-forgotten", "left-at-unit-length", "variance-for-eigenvalue", "not-normalised"),
        ),
        "scores": Ask(
            about="each point's coordinate along the component, up to sign",
            type=listed,
            answer=lambda g, w: w.sized(w.root),
            mistakes=[
                ("coefficients-for-scores", coefficients),
                ("left-at-unit-length", lambda g, w: w.sized(1)),
                ("root-forgotten", lambda g, w: w.sized(w.value)),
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
