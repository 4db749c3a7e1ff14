"""Least squares and ridge regression in exact numbers, for the topics that fit a linear model.

`Equations` finds the weights, and `Fit` says how well some weights predict. As in the course, X has the points as its
columns, y holds their targets, and λ (`lam`) is the ridge penalty, which is 0 for plain least squares.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from sympy import Expr, Rational, sqrt

from problems.errors import Undefined
from problems.maths import linear
from problems.maths.points import Point, Points, squared_norm, total

MAX_ROOT_DIGITS = 100


def square_root(square: Rational) -> Expr:
    """Return the exact root, or raise `Undefined` for a number so long that SymPy would be slow to simplify it."""
    if square.p * square.q >= 10**MAX_ROOT_DIGITS:  # its numerator times its denominator
        raise Undefined(f"it is the root of a number of more than {MAX_ROOT_DIGITS} digits")
    return sqrt(square)


@dataclass(frozen=True)
class Equations:
    """The normal equations, (XXᵀ + λI)w = Xy."""

    xxt: Points
    xy: Point
    lam: Rational = linear.ZERO

    @classmethod
    def of(cls, features: Sequence[Point], y: Sequence[Rational], lam: Rational = linear.ZERO) -> Self:
        """Return the normal equations of these points and their targets."""
        return cls(linear.scatter(features), linear.combination(y, features), lam)

    @cached_property
    def matrix(self) -> Points:
        """Return XXᵀ + λI."""
        return linear.plus_diagonal(self.xxt, self.lam)

    @cached_property
    def weights(self) -> Point:
        """Return the w that solves the equations, or the shortest one if there are many."""
        return linear.shortest_solution(self.matrix, self.xy)

    @property
    def singular(self) -> bool:
        return linear.rank(self.matrix) < len(self.xy)

    @property
    def possible(self) -> bool:
        """Return whether any points could give this XXᵀ: it is symmetric, and elimination meets no negative pivot."""
        rows = self.xxt
        if rows != linear.transpose(rows):
            return False
        while rows:
            (pivot, *top), *rest = rows
            if pivot < 0 or (pivot == 0 and any(top)):
                return False
            # Eliminate the first column, and go on with the smaller matrix that is left.
            rows = tuple([linear.minus(row[1:], linear.times(row[0] / (pivot or 1), tuple(top))) for row in rest])
        return True

    @property
    def diagonal(self) -> Point:
        return tuple([row[index] for index, row in enumerate(self.matrix)])

    @property
    def perpendicular(self) -> bool:
        """Return whether the features are perpendicular, in which case each weight has an equation of its own."""
        return not any(any(row[:index]) for index, row in enumerate(self.xxt))


@dataclass(frozen=True)
class Fit:
    """The predictions and errors of some weights on labelled points."""

    features: Points
    y: Point
    weights: Point

    @cached_property
    def predictions(self) -> Point:
        return linear.apply(self.features, self.weights)

    @cached_property
    def errors(self) -> Point:
        return linear.minus(self.predictions, self.y)

    @property
    def sse(self) -> Rational:
        """Return the sum of the squared errors. `mse` is their mean, and `rmse` is its root."""
        return squared_norm(self.errors)

    @property
    def mse(self) -> Rational:
        return total([self.sse], len(self.y))  # sse divided by the number of points

    @property
    def rmse(self) -> Expr:
        return square_root(self.mse)
