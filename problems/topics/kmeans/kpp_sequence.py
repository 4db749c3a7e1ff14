"""The probability of several k-means++ picks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from math import factorial, perm

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number
from problems.drawing.sieve import exact_labels, exact_points
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind
from problems.maths.points import Points, ratio
from problems.questions.given import check_numbers, check_points
from problems.topics.kmeans import batch, mistakes
from problems.topics.kmeans.checks import MAX_CLUSTERS
from problems.topics.kmeans.maths import seeding
from problems.topics.kmeans.settings import Seeding


class Picks(Given, frozen=True):
    points: Points
    sequence: tuple[int, ...]

    def __post_init__(self) -> None:
        check_points(points=self.points)
        check_numbers("sequence", self.sequence, len(self.points), "the points")
        if not 0 < len(self.sequence) <= min(MAX_CLUSTERS, len(self.points)):
            raise InputError(f"sequence must list 1 to {min(MAX_CLUSTERS, len(self.points))} picks")


@dataclass(frozen=True)
class Chain:
    points: Points
    sequence: tuple[int, ...]
    score: seeding.Score = seeding.nearest_pick

    @cached_property
    def draws(self) -> list[seeding.Draw]:
        return seeding.draws(self.points, self.sequence, self.score)

    @cached_property
    def conditional(self) -> Rational:
        return seeding.conditional(self.draws, self.sequence)

    @property
    def ordered(self) -> Rational:
        return self.conditional / len(self.points)

    @cached_property
    def unordered(self) -> Rational:
        return seeding.unordered(self.points, self.sequence, self.score)

    @property
    def orders(self) -> list["Chain"]:
        return [replace(self, sequence=order) for order in permutations(self.sequence)]


def uniform(given: Picks) -> Rational:
    return ratio(1, perm(len(given.points), len(given.sequence)))


def chance(number: Rational) -> Rational:
    """Return a student's own number for follow-through, if it could be the probability of such picks."""
    if not 0 < number < 1:
        raise Undefined("it is no probability")
    return number


def settle(settings: Seeding) -> Seeding:
    s = settings.unless_stated(k=settings.picked or settings.level(2, 2, 3), dimensions=2)
    s = s.unless_stated(n=max(s.level(5, 6, 6), s.k + 2))
    s.require(s.picked in (0, s.k), "picked", "here it is another name for k, the number of picks")
    s.require(s.k >= 2, "picked" if s.picked else "k", "a sequence has at least 2 picks")
    s.require(s.n > s.k, "n", f"{s.k} picks need at least {s.k + 1} points")
    s.require(
        s.k <= 4 or "unordered" not in s.asks,
        "k",
        'the ask "unordered" sums over all orders, so the limit is 4',
    )
    return s


def propose(rng: Generator, s: Seeding) -> Iterator[Picks]:
    for size in batch.batches(s, 4):
        points = batch.scattered(rng, s, s.n, size)
        # Smaller coordinates than elsewhere, because here the totals are multiplied together.
        points = points * 2 // 3 if s.dimensions == 2 else points
        for at in batch.survivors(np.ones(size, bool), points):
            shown = points[..., at] - batch.origin(s, points[..., at])
            yield Picks(exact_points(shown), exact_labels(rng.permutation(s.n)[: s.k]))


CATCHES = (*mistakes.SCORES, "uniform-pick")
KIND: Kind[Picks, Chain] = Kind(
    name="kpp-sequence",
    about="Several k-means++ picks in a row.",
    given=Picks,
    work=lambda g: Chain(g.points, g.sequence),
    asks={
        "probability": Ask(
            about="of those picks in that order, with the first one's 1/n",
            type=lambda g: Number(),
            answer=lambda g, chain: chain.ordered,
            mistakes=[
                ("one-over-n-left-out", lambda g, chain: chain.conditional),
                ("uniform-pick", lambda g, chain: uniform(g)),
                ("unordered-for-ordered", lambda g, chain: chain.unordered if len(g.sequence) <= 3 else None),
            ],
            catches=(*CATCHES, "one-over-n-left-out"),
            follows={"conditional": lambda g, conditional: chance(conditional) / len(g.points)},
        ),
        "conditional": Ask(
            about="the same, given the first pick",
            type=lambda g: Number(),
            answer=lambda g, chain: chain.conditional,
            mistakes=[
                ("one-over-n-put-in", lambda g, chain: chain.ordered),
                ("uniform-pick", lambda g, chain: uniform(g) * len(g.points)),
            ],
            catches=(*CATCHES, "one-over-n-put-in"),
            follows={"probability": lambda g, ordered: chance(ordered * len(g.points))},
        ),
        "unordered": Ask(
            about="of those picks in any order",
            type=lambda g: Number(),
            answer=lambda g, chain: chain.unordered,
            mistakes=[
                ("ordered-for-unordered", lambda g, chain: chain.ordered),
                ("orders-equally-likely", lambda g, chain: chain.ordered * factorial(len(g.sequence))),
                ("one-over-n-left-out", lambda g, chain: chain.unordered * len(g.points)),
                ("uniform-pick", lambda g, chain: uniform(g) * factorial(len(g.sequence))),
            ],
            catches=("unsquared-scores", "uniform-pick", "ordered-for-unordered", "orders-equally-likely"),
            follows={
                "probability": lambda g, ordered: chance((w := KIND.work(g)).unordered - w.ordered + chance(ordered))
            },
        ),
    },
    mistakes=mistakes.in_the_scores(lambda g: len(g.sequence) - 1),
    idle=mistakes.IDLE,
    settings=Seeding,
    settle=settle,
    propose=propose,
)
