"""Regularisation as a constraint: the best of a few weight vectors within a budget."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number
from problems.drawing.sieve import exact_point, exact_points, nonzero
from problems.errors import Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import Point, Points, least, squared_norm
from problems.questions.given import check_length, check_points
from problems.topics.regularisation.penalties import Penalty, absolute_sum

CANDIDATES = 6
Bounded = Annotated[Penalty, about("ridge bounds the sum of the squared weights, and lasso that of their sizes")]


class Constrained(Given, frozen=True):
    candidates: Annotated[Points, about("the weight vectors")]
    errors: Annotated[Point, about("the training error of each")]
    budget: Rational
    penalty: Bounded = "ridge"

    def __post_init__(self) -> None:
        check_points(candidates=self.candidates)
        check_length("errors", self.errors, len(self.candidates), "candidates")

    def best(self, costs: Point) -> int:
        found = least([error if cost <= self.budget else None for error, cost in zip(self.errors, costs)])
        if len(found) != 1:
            raise Undefined("several candidates tie" if found else "no candidate is within the budget")
        return found[0]


class Budgeting(Settings, frozen=True):
    penalty: Bounded = "ridge"


def costs_of(candidates: Points, ridge: bool) -> Point:
    return tuple(map(squared_norm if ridge else absolute_sum, candidates))


def propose(rng: Generator, s: Budgeting) -> Iterator[Constrained]:
    """Yield candidates, of which those over the budget have the least errors.

    How many are over it is drawn, so that the best may have any rank.
    """
    over = int(rng.integers(1, CANDIDATES - 1))
    allowed = CANDIDATES - over
    while True:
        candidates = exact_points(nonzero(rng, 4, (CANDIDATES, s.level(2, 3, 4))))
        by_cost = sorted(zip(costs_of(candidates, s.penalty == "ridge"), candidates))
        dearest_allowed, cheapest_over = by_cost[allowed - 1][0], by_cost[allowed][0]
        if dearest_allowed + 1 < cheapest_over:  # no candidate is on the budget
            errors = np.sort(rng.choice(29, CANDIDATES, replace=False) + 1)
            errors = np.concatenate([rng.permutation(errors[over:]), rng.permutation(errors[:over])])
            order = rng.permutation(CANDIDATES)
            shuffled = tuple([by_cost[place][1] for place in order])
            yield Constrained(shuffled, exact_point(errors[order]), (dearest_allowed + cheapest_over) // 2, s.penalty)


KIND: Kind[Constrained, Point] = Kind(
    name="constrained",
    about="Choose the best of a few weight vectors under ridge's or lasso's constraint.",
    given=Constrained,
    work=lambda g: costs_of(g.candidates, g.penalty == "ridge"),
    asks={
        "best": Ask(
            about="the candidate with the least error among those within the budget",
            type=lambda g: Number(whole=True, most=len(g.candidates)),
            answer=Constrained.best,
            catches=("budget-ignored",),
            mistakes=[("least-cost", lambda g, costs: least(costs)[0])],
        )
    },
    mistakes=[
        ("budget-ignored", lambda g, costs: (g.budget,) * len(costs)),
        ("other-penalty", lambda g, costs: costs_of(g.candidates, g.penalty != "ridge")),
    ],
    settings=Budgeting,
    propose=propose,
)
