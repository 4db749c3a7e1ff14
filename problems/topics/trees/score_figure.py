"""Reading a figure: a linear classifier's labels and scores, from its weight vector as an arrow."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Classes, Labels
from problems.drawing.sieve import exact_point, exact_points, grid_points, nonzero
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import apply
from problems.maths.points import Point, Points, squared_norm
from problems.questions.given import check_points
from problems.topics.trees.numbered import numbered

MAX_POINTS = 9
CLEARANCE = 1.0  # between two points' distances along w, which the eye can tell


class Drawn(Given, frozen=True):
    points: Points
    w: Point
    boundary: Annotated[bool, about("the figure draws the boundary too; true unless stated")] = True

    def __post_init__(self) -> None:
        check_points(points=self.points, w=[self.w])
        if len(self.w) != 2 or not any(self.w) or len(self.points) > MAX_POINTS:
            raise InputError(f"a figure needs a w that is not 0, and up to {MAX_POINTS} points, all in the plane")


def rising(numbers: Sequence[Rational]) -> list[int]:
    """Return the points' numbers, from the one with the least of these numbers to the one with the greatest."""
    if len(set(numbers)) < len(numbers):
        raise Undefined("two points tie")
    return [number for _, number in sorted(zip(numbers, range(1, len(numbers) + 1)))]


def propose(rng: Generator, s: Settings) -> Iterator[Drawn]:
    """Yield points that are well apart along w. One is on the boundary, unless that is not drawn."""
    n, has_boundary = s.level(4, 5, 5), s.difficulty != "hard"
    while True:
        w, grid = nonzero(rng, 3, 2), grid_points(rng, 40, 2, -5, 5)
        grid = grid[(abs(grid).sum(axis=1) > 2) & (abs(grid - w).sum(axis=1) > 1)]
        along = grid @ w / np.hypot(*w)
        chosen = list(np.flatnonzero(along == 0)[: int(has_boundary)])
        for at, distance in enumerate(along):
            if len(chosen) < n and min(abs(np.append(along[chosen], 0) - distance)) >= CLEARANCE:
                chosen.append(at)
        sides = set(np.sign(along[chosen]))
        if len(chosen) == n and sides == ({-1, 0, 1} if has_boundary else {-1, 1}):
            yield Drawn(exact_points(rng.permutation(grid[chosen])), exact_point(w), has_boundary)


def above_the_arrow(g: Drawn, scores: Point) -> list[int] | None:
    """Return the labels of someone who takes the line along w for the boundary, and the side above it as positive."""
    return [1 if y >= x * g.w[1] / g.w[0] else -1 for x, y in g.points] if g.w[0] else None


KIND: Kind[Drawn, Point] = Kind(
    name="score-figure",
    about="Read a linear classifier's labels, or the order of its scores, from a figure of its weight vector.",
    given=Drawn,
    work=lambda g: apply(g.points, g.w),
    asks={
        "labels": Ask(
            about="the predicted label of each point",
            type=lambda g: Classes(len(g.points)),
            answer=lambda g, scores: [1 if score >= 0 else -1 for score in scores],
            mistakes=[
                ("sides-swapped", lambda g, scores: [1 if score <= 0 else -1 for score in scores]),
                ("other-zero-rule", lambda g, scores: [1 if score > 0 else -1 for score in scores]),
                ("arrow-as-boundary", above_the_arrow),
            ],
            catches=("arrow-as-boundary",),
            pictured=True,
        ),
        "order": Ask(
            about="the points' numbers, from the least score to the greatest",
            type=lambda g: Labels(len(g.points), len(g.points), names=numbered("x", len(g.points))),
            answer=lambda g, scores: rising(scores),
            mistakes=[
                ("sides-swapped", lambda g, scores: rising(scores)[::-1]),
                ("signs-dropped", lambda g, scores: rising(list(map(abs, scores)))),
                ("lengths-compared", lambda g, _: rising(list(map(squared_norm, g.points)))),
            ],
            catches=("signs-dropped", "lengths-compared"),
            pictured=True,
        ),
    },
    propose=propose,
    tabular=False,
)
