"""The next k-means++ pick, from a table of distances or of scores in place of the points."""

from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number
from problems.drawing.sieve import exact_points
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import ONE
from problems.maths.points import Point, Points, total
from problems.questions.given import check_numbers, check_points, needed

Squared = Annotated[bool, about("the table holds squared distances")]


class Table(Given, frozen=True):
    distances: Annotated[Points, about("a row for each point that is not yet picked, and a column for each pick")]
    target: Annotated[int, about("the row of the point that is asked about")]
    other: Annotated[int | None, about("the row of a point to compare it with")] = None
    squared: Squared = False

    def __post_init__(self) -> None:
        check_points(distances=self.distances)
        check_numbers("target", [self.target], len(self.distances), "the rows")
        check_numbers("other", [self.other], len(self.distances), "the rows")
        if min(map(min, self.distances)) < 0:
            raise InputError("a distance cannot be negative")

    def scores(self, choose: Callable[[Point], Rational] = min) -> Point:
        return tuple([choose(row) ** (1 if self.squared else 2) for row in self.distances])

    @property
    def has_several_picks(self) -> bool:
        return len(self.distances[0]) > 1


def score_over(g: Table, scores: Point, divisor: Rational) -> Rational:
    if not divisor:
        raise Undefined("it would divide by a score of 0")
    return scores[g.target - 1] / divisor


class Tabling(Settings, frozen=True):
    picked: Annotated[int, about("how many picks have been made: 1, or 2 when hard", 1, 2)] = 0
    squared: Annotated[bool | None, about("the table holds squared distances, as it does when easy")] = None


def propose(rng: Generator, s: Tabling) -> Iterator[Table]:
    squared = s.difficulty == "easy" if s.squared is None else s.squared
    while True:
        distances = rng.integers(1, 10, (5, s.picked))
        # By the triangle inequality, the two picks' own distance lies between every row's difference and its sum.
        if np.ptp(distances, axis=1).max() <= distances.sum(axis=1).min():
            target, other = (rng.choice(5, 2, replace=False) + 1).tolist()
            yield Table(exact_points(distances ** (1 + squared)), target, other if "ratio" in s.asks else None, squared)


SLIPS = ("unsquared-scores", "squared-again", "farthest-pick", "last-pick-only", "uniform-pick")
# The working is each point's score.
KIND: Kind[Table, Point] = Kind(
    name="kpp-table",
    about="The next k-means++ pick, from a table of distances or of scores.",
    given=Table,
    work=lambda g: g.scores(),
    asks={
        "probability": Ask(
            about="that `target` is next",
            type=lambda g: Number(),
            answer=lambda g, scores: score_over(g, scores, total(scores)),
            catches=SLIPS,
        ),
        "ratio": Ask(
            about="how many times as likely `target` is as `other`",
            type=lambda g: Number(),
            answer=lambda g, scores: score_over(g, scores, scores[needed(g.other, '"other"') - 1]),
            catches=SLIPS,
        ),
    },
    mistakes=[
        ("unsquared-scores", lambda g, scores: None if g.squared else tuple(map(min, g.distances))),
        ("squared-again", lambda g, scores: tuple([score**2 for score in scores]) if g.squared else None),
        ("farthest-pick", lambda g, scores: g.scores(max) if g.has_several_picks else None),
        ("last-pick-only", lambda g, scores: g.scores(lambda row: row[-1]) if g.has_several_picks else None),
        ("uniform-pick", lambda g, scores: (ONE,) * len(scores)),
    ],
    idle=("uniform-pick",),
    settings=Tabling,
    settle=lambda s: s.unless_stated(picked=s.level(1, 1, 2)),
    propose=propose,
)
