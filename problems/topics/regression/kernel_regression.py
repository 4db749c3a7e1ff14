"""Kernel regression: α = K⁺y, and the prediction Σαᵢk(xᵢ, x)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb
from typing import Annotated, Any, Literal

from msgspec.structs import replace as changed
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number, Vector, is_exact
from problems.drawing.numbered import shuffled
from problems.drawing.sieve import exact_point, exact_points, grid_points, nonzero
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, T, about
from problems.maths.eigen import exactly
from problems.maths.kernels import Kernel
from problems.maths.linear import apply, dot, minus, rank, shortest_solution, times, weighted
from problems.maths.points import Point, Points, ratio, squared_distance, total
from problems.questions.given import alone, check_length, check_points, needed
from problems.topics.regression import models
from problems.topics.regression.gaussian import DIGITS, gaussian_coefficients

MAX_SOLVED = 20


class KernelRegression(Given, frozen=True):
    points: Points
    y: Point | None = None
    alpha: Annotated[tuple[Rational | None, ...] | None, about("in place of `y`; one may be null, to be found")] = None
    degree: Annotated[int | None, about("of a polynomial kernel")] = None
    sigma2: Annotated[Rational | None, about("of a Gaussian kernel; with neither, the kernel is linear")] = None
    point: Annotated[Point | None, about("where to predict")] = None
    target: Annotated[Rational | None, about("the prediction at `point`, where a coefficient is missing")] = None

    def __post_init__(self) -> None:
        check_points(points=self.points, point=alone(self.point))
        if self.y is None and self.alpha is None:
            raise InputError('give the labels as "y", or the coefficients as "alpha"')
        check_length("y", self.y, len(self.points))
        check_length("alpha", self.alpha, len(self.points))
        if (self.alpha or ()).count(None) != (self.target is not None):
            raise InputError('"target" goes with an "alpha" of which just one entry is null')
        if self.gap and self.point is None:
            raise InputError('"target" is the prediction at "point", which is missing')
        Kernel(self.degree, self.sigma2)  # it checks them

    @property
    def gap(self) -> int:
        """Return the number of the missing coefficient, or 0."""
        return self.alpha.index(None) + 1 if self.alpha and None in self.alpha else 0


class Kernels(Settings, frozen=True):
    n: Annotated[int, about("how many points", 2, 4)] = 0
    dimensions: Annotated[int, about("how many coordinates each point has", 1, 3)] = 2
    kernel: Annotated[Literal["polynomial", "gaussian"], about("a Gaussian's coefficients are given")] = "polynomial"
    degree: Annotated[int, about("of the polynomial kernel", 1, 3)] = 0
    supplied: Annotated[bool, about("the question gives the coefficients, not the labels")] = False
    twist: Twist = None


def writable(value: T) -> T:
    if not is_exact(value):
        raise Undefined("its exact value is too long or too small to write")
    return value


@dataclass(frozen=True)
class Working:
    g: KernelRegression
    kernel: Kernel

    @cached_property
    def matrix(self) -> Points:
        return self.kernel.matrix(self.g.points)

    @cached_property
    def values(self) -> tuple[Expr, ...]:
        return writable(self.kernel.against(self.g.points, needed(self.g.point, '"point"')))

    @property
    def singular(self) -> bool:
        points = self.g.points
        return len(set(points) if self.kernel.sigma2 else range(rank(self.matrix))) < len(points)

    @property
    def eliminations(self) -> list[Points]:
        """Return what is left of Kα = y as each unknown in turn is removed. A row ends with its right side."""
        rows = tuple([(*row, label) for row, label in zip(self.matrix, self.g.y or ())])
        stages = []
        while len(rows) > 1:
            (pivot, *top), *others = rows
            rows = tuple([minus(row[1:], times(row[0] / pivot, tuple(top))) for row in others])
            stages.append(rows)
        return stages

    @cached_property
    def merged(self) -> "Working | None":
        """Return the working in which each repeated point comes once, with its mean label, if that is invertible."""
        g = self.g
        points = tuple(dict.fromkeys(g.points))
        if g.alpha or g.sigma2 or len(points) == len(g.points):
            return None
        labels = [[label for other, label in zip(g.points, g.y or ()) if other == point] for point in points]
        once = Working(changed(g, points=points, y=tuple([total(own, len(own)) for own in labels])), self.kernel)
        return None if once.singular else once

    @property
    def inputs(self) -> list[Rational]:
        """Return the kernel's input, a squared distance or a dot product, for each point with the new one."""
        return [(squared_distance if self.kernel.sigma2 else dot)(x, self.g.point or ()) for x in self.g.points]

    @property
    def known(self) -> Expr:
        return weighted(self.g.alpha or (), self.values)

    @property
    def missing(self) -> Expr:
        g = self.g
        target = needed(g.target, '"target", and one null in "alpha"')
        if self.values[g.gap - 1] == 0:
            raise Undefined("the missing coefficient has no effect on this prediction")
        return writable(((target - self.known) / self.values[g.gap - 1]).expand())

    @cached_property
    def alpha(self) -> tuple[Expr, ...]:
        g = self.g
        if g.alpha:
            return tuple([self.missing if coefficient is None else coefficient for coefficient in g.alpha])
        if len(g.points) > MAX_SOLVED:
            raise Undefined(f"the coefficients are found for at most {MAX_SOLVED} points")
        if self.kernel.sigma2:
            return gaussian_coefficients(self.kernel, g.points, g.y or ())
        return shortest_solution(self.matrix, g.y or ())

    @property
    def prediction(self) -> Expr:
        value: Expr = self.g.target if self.g.gap else weighted(self.alpha, self.values)
        return exactly(value.evalf(DIGITS)) if self.kernel.sigma2 and not is_exact(value) else writable(value)


def work(g: KernelRegression) -> Working:
    return Working(g, Kernel(g.degree, g.sigma2))


def settle(s: Kernels) -> Kernels:
    gaussian = s.kernel == "gaussian"
    s.require("missing" not in s.asks or len(s.asks) == 1, "ask", '"missing" prints the answers to the other asks')
    s.require(not gaussian or not s.degree, "degree", "a Gaussian kernel has none")
    s.require(not gaussian or "alpha" not in s.asks, "kernel", 'a Gaussian\'s "alpha" is too long to find by hand')
    s.require(not s.supplied or "alpha" not in s.asks, "supplied", 'it would print the answer to "alpha"')
    s = s.unless_stated(supplied=gaussian or "missing" in s.asks)
    s = with_twist(s, not s.supplied and s.n != 2, "labels to fit, and at least 3 points")
    s = s.unless_stated(degree=0 if gaussian else s.level(2, 2, 2 if s.twist else 3))
    most = 4 if s.supplied else comb(s.degree + s.dimensions, s.degree) + bool(s.twist)
    s = s.unless_stated(n=min(most, s.level(3, 3, 4) if s.supplied else 3 if s.twist else s.level(2, 3, 3)))
    s.require(s.n <= most, "n", f"this kernel's matrix is singular for more than {most} points")
    return s


def with_a_repeat(rng: Generator, kernel: Kernel, points: list[Point], alpha: Point) -> tuple[Points, Point]:
    """Return the points, of which the first now comes twice, and labels. Its two lie on both sides of the fit."""
    points, alpha = [points[0], *points], (alpha[0], *alpha)
    gap = int(rng.integers(1, 7))
    first, second, *others = apply(kernel.matrix(points), alpha)
    points_in_order, labels = zip(*shuffled(rng, list(zip(points, (first - gap, second + gap, *others)))))
    return points_in_order, labels


def propose(rng: Generator, s: Kernels) -> Iterator[KernelRegression]:
    count = s.n - bool(s.twist)  # of different points
    reach = 2 if s.dimensions == 1 or count == 2 else 1
    while True:
        *points, point = exact_points(grid_points(rng, count + 1, s.dimensions, -reach, reach))
        kernel = Kernel(s.degree or None, None if s.degree else ratio(2 ** int(rng.integers(3)), 2))
        alpha = exact_point(nonzero(rng, 9 if "missing" in s.asks else 4, count))
        given: dict[str, Any] = {"points": tuple(points)}
        if s.twist:
            given["points"], given["y"] = with_a_repeat(rng, kernel, points, alpha)
        else:
            given |= {"alpha": alpha} if s.supplied else {"y": apply(kernel.matrix(points), alpha)}
        if s.asks != ("alpha",):
            given["point"] = point
        if "missing" in s.asks:
            gap = rng.integers(s.n)
            given["alpha"] = (*alpha[:gap], None, *alpha[gap + 1 :])
            given["target"] = weighted(alpha, kernel.against(points, point)) if s.degree else ratio(0)
        yield KernelRegression(degree=kernel.degree, sigma2=kernel.sigma2, **given)


def suits(g: KernelRegression, made: Working, s: Kernels) -> bool:
    if g.point and made.values.count(0) > 1:  # too little work would be left
        return False
    if s.twist and g.point and len(set(made.values)) == 1:  # the prediction would be the same for many students
        return False
    return s.supplied or (max(map(abs, g.y or ())) <= 99 and not (made.merged or made).singular)


def with_kernel(made: Working, **changes: Any) -> Working:
    return Working(made.g, replace(made.kernel, **changes))


def first_label_alone(g: KernelRegression, made: Working) -> Working | None:
    """Return the working of a student who gives every copy of a repeated point the label of its first."""
    if not g.y or not made.merged:
        return None
    return work(changed(g, y=tuple([g.y[g.points.index(point)] for point in g.points])))


def not_shared(g: KernelRegression, made: Working) -> Working | None:
    """Return the working of a student who gives every copy of a repeated point the whole of its coefficient."""
    if not made.merged:
        return None
    whole = dict(zip(made.merged.g.points, made.merged.alpha))
    return work(changed(g, alpha=tuple([whole[point] for point in g.points])))


CATCHES = ("constant-dropped", "power-dropped", "two-dropped", "labels-for-alpha", "first-label-alone", "not-shared")
KIND: Kind[KernelRegression, Working] = Kind(
    name="kernel-regression",
    about="The coefficients of kernel regression, and a prediction from them.",
    given=KernelRegression,
    work=work,
    asks={
        "alpha": Ask(
            about="the coefficients, K⁺y",
            type=lambda g: Vector((len(g.points),), listed=True),
            answer=lambda g, made: exactly(made.alpha),
            mistakes=[("labels-for-alpha", lambda g, made: g.y)],
            catches=CATCHES,
            code=models.coefficients,
        ),
        "prediction": Ask(
            about="the prediction at `point`",
            type=lambda g: Number(),
            answer=lambda g, made: made.prediction,
            mistakes=[("labels-for-alpha", lambda g, made: g.y and weighted(g.y, made.values))],
            catches=CATCHES,
            follows={"alpha": lambda g, alpha: weighted(alpha, work(g).values)},
        ),
        "missing": Ask(
            about="the one coefficient that is not given, from the prediction at `point`",
            type=lambda g: Number(),
            answer=lambda g, made: made.missing,
            mistakes=[("sign-flipped", lambda g, made: -made.missing)],
            catches=(*CATCHES, "sign-flipped"),
        ),
    },
    mistakes=[
        ("constant-dropped", lambda g, made: with_kernel(made, constant=0) if g.degree else None),
        ("power-dropped", lambda g, made: with_kernel(made, degree=1) if (g.degree or 0) > 1 else None),
        ("two-dropped", lambda g, made: with_kernel(made, sigma2=g.sigma2 / 2) if g.sigma2 else None),
        ("first-label-alone", first_label_alone),
        ("not-shared", not_shared),
    ],
    idle=("labels-for-alpha",),
    settings=Kernels,
    settle=settle,
    propose=propose,
    suits=suits,
)
