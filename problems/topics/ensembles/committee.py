"""The givens of several rounds of AdaBoost, and the vote of their weak learners."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Annotated

from sympy import Expr, Rational, log

from problems.errors import InputError
from problems.kind import Given, about
from problems.maths.points import Point, Points
from problems.maths.separators import classes_of, signs
from problems.questions.given import alone, check_points, needed
from problems.topics.ensembles.boosting import Boost, Round

MAX_ROUNDS = 5  # the weights' fractions double in length with each round


class Boosted(Given, frozen=True):
    """Labelled points, with each round's predictions or else the values to choose stumps on."""

    y: tuple[int, ...]
    values: Annotated[Points | None, about("each point's feature or features, to choose stumps on")] = None
    predicted: Annotated[tuple[tuple[int, ...], ...] | None, about("a row of labels for each round's learner")] = None
    rounds: Annotated[int, about("how many stumps to choose; 2 unless stated", 1, MAX_ROUNDS)] = 2
    point: Annotated[Point | None, about("a new point for the stumps to vote on")] = None

    def __post_init__(self) -> None:
        if bool(self.values) == bool(self.predicted) or len(self.learners) > MAX_ROUNDS:
            raise InputError(f'give either "values", or "predicted" with a row for each of up to {MAX_ROUNDS} rounds')
        check_points(values=self.values, point=alone(self.point))
        for labels in self.learners:
            Boost(self.y, labels, self.values)  # which checks the labels

    @property
    def learners(self) -> Sequence[tuple[int, ...] | None]:
        """Return each round's labels, or None where it chooses a stump."""
        return self.predicted or [None] * self.rounds


@dataclass(frozen=True)
class Committee:
    """The rounds of AdaBoost, and the vote of their learners."""

    g: Boosted

    @cached_property
    def rounds(self) -> list[Round]:
        rounds: list[Round] = []
        for labels in self.g.learners:
            rounds.append(Round(Boost(self.g.y, labels, self.g.values, rounds[-1].after if rounds else None)))
        return rounds

    @property
    def errors(self) -> list[Rational]:
        return [turn.error for turn in self.rounds]

    @property
    def alphas(self) -> list[Expr]:
        return [turn.alpha for turn in self.rounds]

    @cached_property
    def opinions(self) -> list[tuple[int, ...]]:
        """Return, for each training point, the sign that each round's learner gives it."""
        by_round = [
            [-sign if missed else sign for sign, missed in zip(signs(self.g.y), turn.missed)] for turn in self.rounds
        ]
        return list(zip(*by_round))

    @property
    def new_opinions(self) -> tuple[int, ...]:
        """Return the sign that each round's stump gives the new point."""
        return tuple(turn.stump.predict((needed(self.g.point, '"point"'),))[0] for turn in self.rounds)

    def odds_of(self, opinions: Sequence[int]) -> Rational:
        """Return e to the power of twice the score, which is rational and so settles a tie exactly."""
        return prod(turn.odds**sign for turn, sign in zip(self.rounds, opinions))

    def score(self, opinions: Sequence[int]) -> Expr:
        """Return the weighted vote on a point that the learners give these signs."""
        return log(self.odds_of(opinions)) / 2

    def label(self, opinions: Sequence[int]) -> int:
        return classes_of(self.g.y)[bool(self.odds_of(opinions) >= 1)]

    @cached_property
    def labels(self) -> list[int]:
        return list(map(self.label, self.opinions))
