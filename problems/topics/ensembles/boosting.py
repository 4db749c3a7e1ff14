"""The givens of a round of AdaBoost, and all that follows from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from sympy import Expr, Rational, log

from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.fits import square_root
from problems.maths.linear import ONE, times
from problems.maths.points import Point, Points, least, places_of, total
from problems.maths.separators import check_classes, signs
from problems.questions.given import check_length, check_points, needed, on_a_line
from problems.topics.ensembles.stumps import Stump, stumps


class Boost(Given, frozen=True):
    y: tuple[int, ...]
    predicted: Annotated[tuple[int, ...] | None, about("the weak learner's label for each point")] = None
    values: Annotated[Points | None, about("each point's feature or features, to choose a stump on")] = None
    weights: Annotated[Point | None, about("the weights before the round; 1/n unless stated")] = None
    rival: Annotated[tuple[int, ...] | None, about("a second classifier's labels; the better of the two is used")] = (
        None
    )

    def __post_init__(self) -> None:
        check_classes("y", self.y)
        check_classes("predicted, like y,", self.y + (self.predicted or ()) + (self.rival or ()))
        check_points(values=self.values)
        for name in ("predicted", "values", "weights", "rival"):
            check_length(name, getattr(self, name), len(self.y), "labels")
        if not self.predicted and not self.values:
            raise InputError('give "predicted", or "values" to choose a stump on')
        if self.rival and not self.predicted:
            raise InputError('"rival" is compared with "predicted", which is missing')
        check_points(weights=on_a_line(self.weights))
        if self.weights and (min(self.weights) < 0 or not any(self.weights)):
            raise InputError("weights cannot be below 0, or all 0")


def vote_of(error: Rational) -> Expr:
    if not 0 < error < 1:
        raise Undefined(f"the weighted error is {error}, so α is infinite")
    return log((1 - error) / error) / 2


def normalised(weights: Point) -> Point:
    return times(1 / total(weights), weights)


@dataclass(frozen=True)
class Round:
    g: Boost

    @cached_property
    def before(self) -> Point:
        return normalised(self.g.weights or (ONE,) * len(self.g.y))

    @cached_property
    def stumps(self) -> list[Stump]:
        if self.g.predicted:
            raise Undefined('"predicted" fixes the weak learner')
        return list(stumps(self.g.values or (), signs(self.g.y), self.before))

    @cached_property
    def stump(self) -> Stump:
        return min(needed(self.stumps or None, "two different values"), key=lambda stump: stump.error)

    def wrong_under(self, stump: Stump) -> list[int]:
        return places_of(guess != sign for guess, sign in zip(stump.predict(self.g.values or ()), signs(self.g.y)))

    @cached_property
    def rivals(self) -> list["Round"]:
        both = self.g.predicted, needed(self.g.rival, '"rival"')
        return [Round(Boost(self.g.y, predictions, weights=self.g.weights)) for predictions in both]

    @property
    def better(self) -> int:
        return least([rival.error for rival in self.rivals])[0]

    @cached_property
    def missed(self) -> list[bool]:
        if self.g.rival:
            return self.rivals[self.better - 1].missed
        predicted = signs(self.g.predicted) if self.g.predicted else self.stump.predict(self.g.values or ())
        return [guess != sign for guess, sign in zip(predicted, signs(self.g.y))]

    @property
    def wrong(self) -> list[int]:
        return places_of(self.missed)

    @cached_property
    def error(self) -> Rational:
        return total([self.before[number - 1] for number in self.wrong])

    @cached_property
    def odds(self) -> Rational:
        """Return the odds that the learner is right, which are e to the power 2α."""
        if self.error in (0, 1):
            raise Undefined(f"the weighted error is {self.error}, so α is infinite")
        return (1 - self.error) / self.error

    @cached_property
    def alpha(self) -> Expr:
        return vote_of(self.error)

    def scaled(self, wrong: Expr, right: Expr = ONE) -> Point:
        return tuple([weight * (wrong if missed else right) for weight, missed in zip(self.before, self.missed)])

    @property
    def unnormalised(self) -> Point:
        return self.scaled(square_root(self.odds), square_root(1 / self.odds))

    @cached_property
    def after(self) -> Point:
        return normalised(self.scaled(self.odds))

    @property
    def lightest(self) -> tuple[int, ...]:
        return least(self.after)
