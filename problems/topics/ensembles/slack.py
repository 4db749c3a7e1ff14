"""A soft-margin SVM's givens, and all that follows from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from sympy import Expr, Rational

from problems.drawing.two_classes import OnMargin, check_labelled
from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.linear import ZERO, apply, combination, gram
from problems.maths.points import Point, Points, places_of, squared_norm, total
from problems.maths.separators import Optimum, hinges, optimum, over_length, signed, times_signs
from problems.questions.given import check_length, check_points, needed, on_a_line


class Soft(Given, frozen=True):
    y: tuple[int, ...]
    scores: Annotated[Point | None, about("each point's wᵀx, before it is multiplied by the label")] = None
    points: Points | None = None
    w: Annotated[Point | None, about("the weights; the optimum unless they or `scores` are stated")] = None
    C: Annotated[Rational | None, about("the price of a unit of slack")] = None
    on_margin: OnMargin = False

    def __post_init__(self) -> None:
        check_labelled(self.points, self.y, w=self.w)
        check_length("scores", self.scores, len(self.y), "labels")
        check_points(scores=on_a_line(self.scores))
        if not self.scores and not (self.points and (self.w or self.C is not None)):
            raise InputError('give "scores", or "points" with "w" or "C"')
        if self.scores and self.points and self.w and apply(self.points, self.w) != self.scores:
            raise InputError('"scores" are not those that "w" gives to "points". Leave them out')
        if self.C is not None and self.C < 0:
            raise InputError("C cannot be below 0")

    @property
    def price(self) -> Rational:
        return needed(self.C, '"C"')


@dataclass(frozen=True)
class Slack:
    g: Soft

    @cached_property
    def rows(self) -> Points:
        return signed(needed(self.g.points, '"points"'), self.g.y)

    @cached_property
    def best(self) -> Optimum:
        return optimum(self.rows, self.g.price)

    @cached_property
    def w(self) -> Point:
        return self.g.w or (combination(self.alpha, self.rows) if self.g.scores else self.best.w)

    @property
    def weights(self) -> Point:
        if self.g.w:
            raise Undefined("they are given")
        return self.w

    @cached_property
    def scores(self) -> Point:
        """Return each point's signed score, yᵢwᵀxᵢ."""
        if self.g.scores:
            return times_signs(self.g.scores, self.g.y)
        return apply(self.rows, self.w)

    @cached_property
    def slacks(self) -> Point:
        return hinges(self.scores)

    @property
    def pictured(self) -> Point:
        if not self.g.points or len(self.g.w or ()) != 2 or not any(self.w):
            raise Undefined('a figure needs "points" in the plane, and a "w" that is not 0')
        return self.slacks

    def objective(self, slacks: Point) -> Rational:
        return squared_norm(self.w) / 2 + self.g.price * total(slacks)

    @property
    def width(self) -> Expr:
        return over_length(2, self.w)

    @property
    def violators(self) -> list[int]:
        return places_of(self.slacks)

    @property
    def touching(self) -> list[int]:
        return places_of(score == 1 for score in self.scores)

    @property
    def prices(self) -> Point:
        """Return C for each point with slack, and 0 for the others."""
        return tuple([self.g.price if slack else ZERO for slack in self.slacks])

    @property
    def from_violators(self) -> Point:
        """Return what the points with slack add to w."""
        return combination(self.prices, self.rows)

    @property
    def margin_equations(self) -> list[tuple[Rational, Point]]:
        """Return each signed score on the margin, as a constant and a factor for each unknown multiplier."""
        rows = [self.rows[number - 1] for number in self.touching]
        return list(zip(apply(rows, self.from_violators), gram(rows)))

    @property
    def is_optimal(self) -> bool:
        """Return whether the data are known to have their optimum at these scores."""
        if not self.g.points or self.g.C is None:
            return False
        w = self.best.w if self.touching else combination(self.alpha, self.rows)
        return apply(self.rows, w) == self.scores and self.g.w in (None, w)

    @property
    def _settled(self) -> Optimum:
        if not self.is_optimal:
            raise Undefined(f"point {self.touching[0]} is on the margin, where α can be anywhere from 0 to C")
        return self.best

    @property
    def alpha(self) -> Point:
        return self._settled.only_alpha if self.touching else self.prices

    @property
    def support(self) -> list[int]:
        if self.g.on_margin:
            return sorted(self.violators + self.touching)
        return self._settled.support if self.touching else [] if self.g.C == 0 else self.violators
