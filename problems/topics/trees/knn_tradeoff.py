"""The bias and the variance of k-NN regression at one point, as k grows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number, Vector
from problems.drawing.sieve import exact_point, exact_points, nonzero
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import Point, Points, least, ratio
from problems.questions.given import check_length, check_points, on_a_line
from problems.topics.trees.neighbours import Knn, Search

MAX_COMPARED = 10


class Noisy(Given, frozen=True):
    points: Points
    truths: Annotated[Point, about("the true function's value at each point, before the noise")]
    point: Annotated[Point, about("where to predict")]
    truth: Annotated[Rational, about("the true function's value there")]
    noise: Annotated[Rational, about("the variance σ² of each label's noise")]
    ks: Annotated[tuple[int, ...], about("the numbers of neighbours to compare")]

    def __post_init__(self) -> None:
        check_points(points=self.points, point=[self.point])
        check_points(truths=on_a_line(self.truths))
        check_length("truths", self.truths, len(self.points))
        if not 0 < len(self.ks) <= MAX_COMPARED or not all(1 <= k <= len(self.points) for k in self.ks):
            raise InputError(f"ks must hold 1 to {MAX_COMPARED} numbers, each from 1 to the number of points")
        if self.noise < 0:
            raise InputError("noise is a variance, so it cannot be below 0")


@dataclass(frozen=True)
class Tradeoff:
    """The working for several values of k. Each list has an entry for each k."""

    g: Noisy

    @cached_property
    def searches(self) -> list[Search]:
        return [Search(Knn(self.g.points, self.g.truths, k, self.g.point)) for k in self.g.ks]

    @cached_property
    def biases(self) -> list[Rational]:
        return [search.mean - self.g.truth for search in self.searches]

    @property
    def variances(self) -> list[Rational]:
        return [self.g.noise / k for k in self.g.ks]

    @property
    def errors(self) -> list[Rational]:
        return errors_from(self.g, self.biases, self.variances)

    def best_by(self, costs: list[Rational]) -> int:
        return self.g.ks[least(costs)[0] - 1]


def errors_from(g: Noisy, biases: list[Rational], variances: list[Rational]) -> list[Rational]:
    return [bias**2 + variance for bias, variance in zip(biases, variances)]


def propose(rng: Generator, s: Settings) -> Iterator[Noisy]:
    """Yield points on a line whose true values drift away with the distance, so that the bias grows with k."""
    n = s.level(4, 5, 6)
    ks = tuple(range(1, n))
    best = rng.choice(ks)  # fixed first, or the middle would be worth guessing
    for _ in range(20_000):
        gaps = np.sort(rng.choice(9, n, replace=False) + 1)
        drift = np.sort(rng.integers(0, 2 * n, n)) * nonzero(rng, 1, ())
        noise = int(rng.integers(1, 21)) * 3
        errors = [drift[:k].mean() ** 2 + noise / k for k in ks]
        if ks[np.argmin(errors)] == best:
            place, truth = rng.integers(10, 20), int(rng.integers(10, 20))
            values = place + gaps * nonzero(rng, 1, n)
            order = values.argsort()
            points, truths = exact_points(values[order, None]), exact_point(truth + drift[order])
            yield Noisy(points, truths, exact_point([place]), ratio(truth), ratio(noise), ks)


def each_k(g: Noisy) -> Vector:
    return Vector((len(g.ks),), listed=True)


KIND: Kind[Noisy, Tradeoff] = Kind(
    name="knn-tradeoff",
    about="Work out how the bias and the variance of k-NN regression change with k, and which k is best.",
    given=Noisy,
    work=Tradeoff,
    asks={
        "errors": Ask(
            about="the mean squared error against the true value, for each k",
            type=each_k,
            answer=lambda g, made: made.errors,
            mistakes=[
                ("bias-unsquared", lambda g, made: [abs(b) + v for b, v in zip(made.biases, made.variances)]),
                ("variance-unshrunk", lambda g, made: [bias**2 + g.noise for bias in made.biases]),
                ("new-noise-added", lambda g, made: [error + g.noise for error in made.errors]),
            ],
            catches=("bias-unsquared", "variance-unshrunk", "new-noise-added"),
            follows={("biases", "variances"): errors_from},
        ),
        "biases": Ask(
            about="the expected prediction less the true value, for each k",
            type=each_k,
            answer=lambda g, made: made.biases,
            mistakes=[
                ("order-reversed", lambda g, made: [-bias for bias in made.biases]),
                ("truth-kept", lambda g, made: [search.mean for search in made.searches]),
            ],
            catches=("order-reversed", "truth-kept"),
        ),
        "variances": Ask(
            about="the prediction's variance, for each k",
            type=each_k,
            answer=lambda g, made: made.variances,
            mistakes=[
                ("variance-unshrunk", lambda g, made: [g.noise] * len(g.ks)),
                ("variance-of-sum", lambda g, made: [g.noise * k for k in g.ks]),
                ("divided-twice", lambda g, made: [g.noise / k**2 for k in g.ks]),
            ],
        ),
        "best": Ask(
            about="the k with the least mean squared error; of equals, the first",
            type=lambda g: Number(whole=True, most=max(g.ks)),
            answer=lambda g, made: made.best_by(made.errors),
            mistakes=[
                ("bias-alone", lambda g, made: made.best_by([bias**2 for bias in made.biases])),
                ("variance-alone", lambda g, made: made.best_by(made.variances)),
            ],
        ),
    },
    propose=propose,
    suits=lambda g, made, s: all(abs(a - b) > ratio(1, 10) for a, b in combinations(made.errors, 2)),
)
