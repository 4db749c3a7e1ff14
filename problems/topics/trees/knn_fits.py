"""Reading a figure: k-NN regression's fits to the same points, with several values of k."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Labels, Number
from problems.drawing.sieve import exact_point
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import Point, total
from problems.questions.given import check_length, check_points, on_a_line
from problems.topics.trees.numbered import numbered

MAX_FITS, MAX_POINTS = 6, 100


class Fits(Given, frozen=True):
    values: Annotated[Point, about("each point's one feature")]
    y: Point
    ks: Annotated[tuple[int, ...], about("the k of each fit, in the order of their numbers")]

    def __post_init__(self) -> None:
        check_points(values=on_a_line(self.values), y=on_a_line(self.y))
        check_length("y", self.y, len(self.values), "values")
        if not len(set(self.values)) == len(self.values) <= MAX_POINTS:
            raise InputError(f"values must hold up to {MAX_POINTS} different numbers")
        if not 2 <= len({k for k in self.ks if 1 <= k <= len(self.y)}) == len(self.ks) <= MAX_FITS:
            raise InputError(f"ks must hold 2 to {MAX_FITS} different numbers, each from 1 to the number of points")

    def staircase(self, k: int) -> list[tuple[Rational, Rational]]:
        """Return the corners of one fit. Its neighbours are a run of k points, which moves on at a midpoint."""
        values, labels = zip(*sorted(zip(self.values, self.y)))
        moves = [total(pair, 2) for pair in zip(values, values[k:])]
        levels = [total(labels[start : start + k], k) for start in range(len(moves) + 1)]
        ends = zip([values[0], *moves], [*moves, values[-1]])
        return [(x, level) for pair, level in zip(ends, levels) for x in pair]


def propose(rng: Generator, s: Settings) -> Iterator[Fits]:
    """Yield a noisy wave. Only an easy question has a k of 1, whose fit is told by passing through every point."""
    ks = s.level((1, 6, 17), (2, 7, 17), (2, 6, 11))
    while True:
        values = np.arange(1, 21)
        wave = 4 * np.sin(values / rng.uniform(2.2, 3.2) + rng.uniform(0, 6))
        labels = (10 * (6 + wave + rng.normal(0, 1.1, len(values)))).round().astype(int)
        yield Fits(exact_point(values), exact_point(labels, 10), tuple(rng.permutation(ks).tolist()))


def one_fit(g: Fits) -> Number:
    return Number(whole=True, most=len(g.ks), names=numbered("fit ", len(g.ks)))


KIND: Kind[Fits, list[int]] = Kind(
    name="knn-fits",
    about="Tell from a figure of k-NN regression which fit has which k, the most variance or the most bias.",
    given=Fits,
    work=lambda g: [g.ks.index(k) + 1 for k in sorted(g.ks)],  # the fits' numbers, from the least k
    asks={
        "order": Ask(
            about="the fits' numbers, from the least k to the greatest",
            type=lambda g: Labels(len(g.ks), len(g.ks), names=numbered("fit ", len(g.ks))),
            answer=lambda g, order: order,
            pictured=True,
        ),
        "variance": Ask(
            about="the fit with the greatest variance",
            type=one_fit,
            answer=lambda g, order: order[0],
            pictured=True,
        ),
        "bias": Ask(
            about="the fit with the greatest bias",
            type=one_fit,
            answer=lambda g, order: order[-1],
            pictured=True,
        ),
    },
    mistakes=[("trend-reversed", lambda g, order: order[::-1])],
    propose=propose,
    tabular=False,
)
