"""A hard-margin SVM's givens, and all that follows from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

from sympy import Expr, Rational

from problems.drawing.two_classes import OnMargin, check_labelled
from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.linear import apply, dot, minus, times
from problems.maths.points import Point, Points, least, places_of, ratio, squared_norm
from problems.maths.separators import Optimum, classes_of, optimum, over_length, signed
from problems.questions.given import needed

MAX_PAIRS = 100


class Hard(Given, frozen=True):
    points: Points | None = None
    y: tuple[int, ...] | None = None
    w: Annotated[Point | None, about("the SVM's weights, in place of finding them")] = None
    point: Annotated[Point | None, about("a new point to measure or label")] = None
    on_margin: OnMargin = False

    def __post_init__(self) -> None:
        check_labelled(self.points, self.y, w=self.w, point=self.point)
        if not self.points and not self.w:
            raise InputError('give "points" and "y", or "w"')
        if self.w and not any(self.w):
            raise InputError("w is 0, which has no boundary")

    @property
    def size(self) -> int:
        return len(self.points[0] if self.points else self.w or ())

    def score(self, w: Point) -> Rational:
        return dot(w, needed(self.point, '"point"'))

    def distance(self, w: Point) -> Expr:
        return over_length(abs(self.score(w)), w)


class Guess(NamedTuple):
    """A guess at the weights that puts one point on the margin, with the point that does worst under it."""

    number: int
    w: Point
    worst: int
    worst_score: Rational


@dataclass(frozen=True)
class Separator:
    g: Hard

    @cached_property
    def rows(self) -> Points:
        return signed(needed(self.g.points, '"points" and "y"'), self.g.y or ())

    @cached_property
    def best(self) -> Optimum:
        best = optimum(self.rows)
        if self.g.w and self.g.w != best.w:
            raise Undefined("w is not the hard-margin solution for these points")
        return best

    @property
    def w(self) -> Point:
        return self.g.w or self.best.w

    @property
    def weights(self) -> Point:
        if self.g.w:
            raise Undefined("they are given")
        return self.w

    @cached_property
    def scores(self) -> Point:
        return apply(self.rows, self.w)

    @property
    def touching(self) -> list[int]:
        if min(self.scores) != 1:
            raise Undefined("the least signed score under w is not 1")
        return places_of(score == 1 for score in self.scores)

    @cached_property
    def first_guess(self) -> "Guess":
        """Return the first weights to try, which put the shortest row alone on the margin."""
        number = least([squared_norm(row) for row in self.rows])[0]
        w = times(1 / squared_norm(self.rows[number - 1]), self.rows[number - 1])
        scores = apply(self.rows, w)
        return Guess(number, w, least(scores)[0], min(scores))

    @property
    def support(self) -> list[int]:
        return self.touching if self.g.on_margin else self.best.support

    @property
    def pictured(self) -> list[int]:
        if not self.g.w or self.g.size > 2:
            raise Undefined('its figure needs "w", in one or two dimensions')
        return self.support

    @property
    def margin(self) -> Expr:
        return over_length(1, self.w)

    @property
    def boundary(self) -> Point:
        if self.g.size > 3:
            raise Undefined("an equation is written in at most three dimensions")
        return (*self.w, ratio(0))

    @property
    def label(self) -> int:
        return classes_of(self.g.y)[self.g.score(self.w).p >= 0]

    @cached_property
    def biased(self) -> Point:
        """Return the weights of an SVM with a bias. They put each positive score at least 2 above each negative one."""
        pairs = list(zip(self.g.points or (), self.g.y or ()))
        ups, downs = [x for x, y in pairs if y == 1], [x for x, y in pairs if y != 1]
        if self.g.w or not 0 < len(ups) * len(downs) <= MAX_PAIRS:
            raise Undefined("there is no bias to fit")
        return times(ratio(2), optimum(tuple([minus(up, down) for up in ups for down in downs])).w)
