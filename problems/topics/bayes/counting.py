"""Naive Bayes on whole-numbered features: the data, and the probabilities that counting gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Annotated, Any, Literal, TypeAlias

from sympy import Rational

from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.linear import ONE
from problems.maths.points import Point, Points, ratio, total
from problems.maths.separators import classes_of
from problems.questions.given import alone, check_numbers, check_points, needed
from problems.topics.bayes.classes import by_class, check_source

Smoothing: TypeAlias = Literal["none", "both", "ones"]
Row: TypeAlias = tuple[int, ...]
# Every feature's value in each point that a class gains.
ADDED: dict[Smoothing, Row] = {"none": (), "ones": (1,), "both": (1, 0)}


class NaiveBayes(Given, frozen=True):
    """A naive Bayes model, given by its training points or by its estimates."""

    points: Annotated[tuple[Row, ...] | None, about("of 0s and 1s, or of whole numbers that name categories")] = None
    y: tuple[int, ...] | None = None
    prior: Annotated[Rational | None, about("P(y = 1); it is counted from `y` unless stated")] = None
    estimates: Annotated[tuple[Point, Point] | None, about("in place of points: a row for class 0, then 1")] = None
    point: Annotated[Row | None, about("the new point")] = None
    smoothing: Smoothing = "none"
    entries: Annotated[tuple[tuple[int, int], ...] | None, about("a class and a feature for each term of `sum`")] = None
    absent: Annotated[bool, about("each term of `sum` is the probability that its feature is 0")] = False

    def __post_init__(self) -> None:
        check_source(self.points, self.y, self.prior, estimates=self.estimates)
        check_points(points=self.points, estimates=self.estimates, point=alone(self.point))
        if not all(0 <= p.p <= p.q for row in self.estimates or () for p in row):
            raise InputError("estimates must be from 0 to 1")
        if self.smoothing != "none" and not (self.points and self.binary):
            raise InputError("smoothing needs points, with features that are 0 or 1")
        if self.estimates and not self.binary:
            raise InputError("with estimates, the point's features must be 0 or 1")
        if self.y and len(set(self.y)) < 2 and self.smoothing == "none":
            raise InputError("y needs a point of each class")
        check_numbers("entries", [feature for _, feature in self.entries or ()], self.features, "features")
        if not {label for label, _ in self.entries or ()} <= {*self.classes}:
            raise InputError(f"each of the entries starts with its class, {self.classes[0]} or 1")

    @staticmethod
    def givens_with_names(stated: Mapping[str, Any]) -> tuple[str, ...]:
        """Return the givens in which a student may type names in place of numbers."""
        return "points", "point"

    @property
    def binary(self) -> bool:
        """Return whether every feature is 0 or 1."""
        return {x for row in (*(self.points or ()), self.point or ()) for x in row} <= {0, 1}

    @property
    def features(self) -> int:
        return len((self.points or self.estimates or ())[0])

    @property
    def classes(self) -> tuple[int, int]:
        return classes_of(self.y, negative=0)


@dataclass(frozen=True)
class Model:
    """A model's probabilities, with class 0 first in every pair. Only mistakes set the last three fields."""

    g: NaiveBayes
    smoothing: Smoothing
    own_estimates: Points | None = None
    own_prior: Rational | None = None
    absent_count: bool = True

    @cached_property
    def rows(self) -> list[Points]:
        """Return each class's points, with the added ones."""
        added = tuple([(value,) * self.g.features for value in ADDED[self.smoothing]])
        return [rows + added for rows in by_class(self.g.points or (), self.g.y or ())]

    def shares(self, point: Row) -> Points:
        """Return, for each class and feature, how often the feature has the value that it has in this point."""
        if not all(self.rows):
            raise Undefined("a class has no points")
        return tuple(
            tuple([ratio(column.count(x), len(rows)) for column, x in zip(zip(*rows), point)]) for rows in self.rows
        )

    @cached_property
    def estimates(self) -> Points:
        """Return, for each class and feature, the probability that the feature is 1."""
        if not self.g.binary:
            raise Undefined("the features are not all 0 or 1")
        return self.own_estimates or self.g.estimates or self.shares((1,) * self.g.features)

    @cached_property
    def priors(self) -> Point:
        counted = ratio(len(self.rows[1]), sum(map(len, self.rows))) if self.g.points else None
        p = needed(next((p for p in (self.own_prior, self.g.prior) if p is not None), counted), '"prior"')
        return 1 - p, p

    @cached_property
    def factors(self) -> Points:
        """Return, for each class and feature, the probability of the new point's own value."""
        point = needed(self.g.point, '"point"')
        if not self.g.binary:
            return self.shares(point)
        return tuple(
            tuple([p if x else ratio(p.q - p.p, p.q) if self.absent_count else ONE for p, x in zip(row, point)])
            for row in self.estimates
        )

    @cached_property
    def likelihoods(self) -> Point:
        return tuple([ratio(prod(p.p for p in row), prod(p.q for p in row)) for row in self.factors])

    @cached_property
    def joints(self) -> Point:
        return tuple([a * b for a, b in zip(self.likelihoods, self.priors)])

    @property
    def posterior(self) -> Rational:
        return normalised(self.joints)

    @property
    def label(self) -> int:
        return self.g.classes[(self.joints[1] - self.joints[0]).p >= 0]

    @property
    def terms(self) -> Point:
        """Return the estimates that the ask `sum` adds up."""
        entries = needed(self.g.entries or None, '"entries"')
        present = [self.estimates[label == 1][feature - 1] for label, feature in entries]
        return tuple([1 - p if self.g.absent else p for p in present])


def normalised(joints: Point) -> Rational:
    """Return class 1's share of the two joint probabilities, which is its posterior."""
    if not total(joints):
        raise Undefined("both classes give the point probability 0")
    return joints[1] / total(joints)
