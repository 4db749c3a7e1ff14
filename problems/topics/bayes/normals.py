"""Two Gaussian classes: their parameters, and the log-odds of class 1."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from sympy import Expr, Rational, log, sqrt

from problems.answers.exact import as_fraction
from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.linear import HALF, ONE, combination, dot, minus, scatter, solve, times
from problems.maths.points import Point, Points, mean, ratio
from problems.maths.separators import classes_of
from problems.questions.given import alone, check_length, check_points, needed
from problems.topics.bayes.classes import by_class, check_source

MAX_FEATURES = 8


def determinant(symmetric: Points) -> Rational:
    """Return the determinant, by elimination, or 0 for any matrix that is not positive definite."""
    if not symmetric:
        return ONE
    (pivot, *first), *rest = symmetric
    if pivot.p <= 0:
        return ratio(0)
    return pivot * determinant(tuple([minus(row[1:], times(row[0] / pivot, tuple(first))) for row in rest]))


def roots_of(a: Rational, b: Rational, c: Expr) -> list[Expr]:
    """Return the two roots of ax² + bx + c, the lesser first."""
    if not a or as_fraction(b * b - 4 * a * c) <= 0:
        raise Undefined("the posteriors are not equal at two places")
    return [-b / (2 * a) + sign * sqrt(b * b - 4 * a * c) / (2 * abs(a)) for sign in (-1, 1)]


class Gaussians(Given, frozen=True):
    """Two Gaussian classes, given by their training points or by their parameters."""

    points: Points | None = None
    y: tuple[int, ...] | None = None
    point: Annotated[Point | None, about("the new point")] = None
    shared: Annotated[bool, about("one covariance is fitted for both classes; true unless stated")] = True
    means: Annotated[tuple[Point, Point] | None, about("in place of points: class 0's, then class 1's")] = None
    covariances: Annotated[tuple[Points, Points] | None, about("with `means`: one for each class")] = None
    prior: Annotated[Rational | None, about("P(y = 1); it is counted from `y` unless stated")] = None

    def __post_init__(self) -> None:
        check_source(self.points, self.y, self.prior, means=self.means, covariances=self.covariances)
        check_points(points=self.points, means=self.means, point=alone(self.point))
        if self.y and len(set(self.y)) < 2:
            raise InputError("y needs a point of each class")
        if self.features > MAX_FEATURES:
            raise InputError(f"a Gaussian model may have at most {MAX_FEATURES} features")
        for rows in self.covariances or ():
            check_length("a covariance", rows, self.features, "features")
            check_points(covariances=rows)
            if rows != tuple(zip(*rows)) or not determinant(rows):
                raise InputError("a covariance must be square and symmetric, with every eigenvalue above 0")

    @property
    def features(self) -> int:
        return len((self.points or self.means or ())[0])

    @property
    def classes(self) -> tuple[int, int]:
        return classes_of(self.y, negative=0)


@dataclass(frozen=True)
class Fit:
    """A model's parameters, with class 0 first in every pair. Only mistakes set the last two fields."""

    g: Gaussians
    shared: bool
    means: Points
    lost: int = 0  # from each class's size, where it divides
    odds_power: int = 1

    @cached_property
    def groups(self) -> list[Points]:
        return by_class(self.g.points or (), self.g.y or ())

    @cached_property
    def scatters(self) -> list[Points]:
        """Return each class's sum of the outer products of its offsets from its mean."""
        return [scatter([minus(x, centre) for x in group]) for group, centre in zip(self.groups, self.means)]

    @property
    def offsets(self) -> list[Point]:
        """Return each point less the mean of its own class."""
        return [minus(x, self.means[label == 1]) for x, label in zip(self.g.points or (), self.g.y or ())]

    @staticmethod
    def outer(offset: Point) -> Points:
        return scatter([offset])

    def _divided(self, rows: Points, size: int) -> Points:
        if not size:
            raise Undefined("there are too few points")
        return tuple([times(ratio(1, size), row) for row in rows])

    @cached_property
    def covariances(self) -> tuple[Points, ...]:
        if self.g.covariances:
            return self.g.covariances
        return tuple([self._divided(rows, len(group) - self.lost) for rows, group in zip(self.scatters, self.groups)])

    @cached_property
    def pooled(self) -> Points:
        """Return the covariance that both classes share."""
        if self.g.covariances:
            return needed(self.covariances[0] if len(set(self.covariances)) == 1 else None, "equal covariances")
        summed = tuple([combination((1, 1), pair) for pair in zip(*self.scatters)])
        return self._divided(summed, sum(map(len, self.groups)) - 2 * self.lost)

    @cached_property
    def used(self) -> tuple[Points, ...]:
        """Return the covariances of the model."""
        pair = (self.pooled,) * 2 if self.shared and self.g.points else self.covariances
        if not all(map(determinant, pair)):
            raise Undefined("a covariance is singular")
        return pair

    @property
    def prior(self) -> Rational:
        counted = ratio(len(self.groups[1]), len(self.g.y)) if self.g.y else None
        return needed(self.g.prior or counted, '"prior"')

    @property
    def odds(self) -> Rational:
        """Return the prior odds of class 1."""
        return (self.prior / (1 - self.prior)) ** self.odds_power

    @property
    def determinants(self) -> Point:
        return tuple(map(determinant, self.used))

    def distances(self, point: Point | None = None) -> Point:
        """Return (x − μ)ᵀΣ⁻¹(x − μ) for each class, where x is the point, or else the origin."""
        gaps = [minus(point, centre) if point else centre for centre in self.means]
        return tuple([dot(gap, solve(rows, gap)) for gap, rows in zip(gaps, self.used)])

    def score(self, point: Point | None = None) -> Expr:
        """Return the log-odds, ln P(x, y = 1) − ln P(x, y = 0)."""
        (first, second), (a, b) = self.distances(point), self.determinants
        return (first - second) * HALF + log(self.odds) + log(a / b) * HALF

    @cached_property
    def w(self) -> Point:
        """Return the weights of the straight boundary."""
        if self.used[0] != self.used[1]:
            raise Undefined("the classes' covariances differ, so the boundary is not straight")
        return solve(self.used[0], self.gap)

    @property
    def gap(self) -> Point:
        """Return class 1's mean less class 0's."""
        return minus(self.means[1], self.means[0])

    @property
    def midpoint(self) -> Point:
        return mean(self.means)

    @property
    def boundary(self) -> tuple[Expr, ...]:
        """Return the straight boundary's weights, followed by the constant on the other side of its equation."""
        if not any(self.w) or self.g.features > 3:
            raise Undefined("an equation needs two different means, in at most three dimensions")
        return *self.w, -self.score()

    @property
    def quadratic(self) -> tuple[Expr, ...]:
        """Return a, b and c of the log-odds ax² + bx + c."""
        if self.g.features > 1:
            raise Undefined("it is for one feature")
        (m0, m1), (v0, v1) = [m for (m,) in self.means], self.determinants
        return (1 / v0 - 1 / v1) * HALF, m1 / v1 - m0 / v0, self.score()

    @property
    def crossings(self) -> list[Expr]:
        """Return the two places on the line at which the posteriors are equal, the lesser first."""
        return roots_of(*self.quadratic)

    @property
    def label(self) -> int:
        return self.g.classes[as_fraction(self.score(needed(self.g.point, '"point"'))) >= 0]


def fit(g: Gaussians) -> Fit:
    return Fit(g, g.shared, g.means or tuple(map(mean, by_class(g.points or (), g.y or ()))))
