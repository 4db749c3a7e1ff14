"""The bias and the variance of k-NN regression at one point, as k grows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Annotated

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number, Vector
from problems.drawing.sieve import Array, exact_point, exact_points, nonzero
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import Point, Points, least, ratio
from problems.questions.given import check_length, check_points, on_a_line
from problems.topics.trees.neighbours import Knn, Search

MAX_COMPARED = 10
BATCH_SIZE = 128


class Noisy(Given, frozen=True):
    """Fixed training points whose labels are a true function plus noise."""

    points: Points
    truths: Annotated[Point, about("the true function's value at each point, before the noise")]
    point: Annotated[Point, about("where to predict")]
    truth: Annotated[Rational, about("the true function's value there")]
    noise: Annotated[Rational, about("the variance σ² of each label's noise")]
    ks: Annotated[tuple[int, ...], about("the numbers of neighbours to compare")]
    copied: Annotated[bool, about("points at one place are copies of one measurement, so they share its noise")] = False

    def __post_init__(self) -> None:
        check_points(points=self.points, point=[self.point])
        check_points(truths=on_a_line(self.truths))
        check_length("truths", self.truths, len(self.points))
        if not 0 < len(self.ks) <= MAX_COMPARED or not all(1 <= k <= len(self.points) for k in self.ks):
            raise InputError(f"ks must hold 1 to {MAX_COMPARED} numbers, each from 1 to the number of points")
        if self.noise < 0:
            raise InputError("noise is a variance, so it cannot be below 0")
        if self.copied and len({*zip(self.points, self.truths)}) != len({*self.points}):
            raise InputError("copies of one measurement must have the same true value")

    @property
    def copies(self) -> list[list[int]]:
        """Return the numbers of each measurement's points, for the measurements that were entered more than once."""
        numbers_at: dict[Point, list[int]] = {}
        for number, point in enumerate(self.points if self.copied else (), 1):
            numbers_at.setdefault(point, []).append(number)
        return [numbers for numbers in numbers_at.values() if len(numbers) > 1]


class Comparing(Settings, frozen=True):
    twist: Twist = None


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

    @cached_property
    def multiples(self) -> list[list[int]]:
        """Return, for each k, how many times each independent noise is in the sum of the neighbours' labels."""
        if not self.g.copied:
            return [[1] * k for k in self.g.ks]
        places = ([self.g.points[number - 1] for number in search.neighbours] for search in self.searches)
        return [list(Counter(own).values()) for own in places]

    @cached_property
    def variances(self) -> list[Rational]:
        return [self.g.noise * ratio(sum(times**2 for times in own), sum(own) ** 2) for own in self.multiples]

    @property
    def errors(self) -> list[Rational]:
        return errors_from(self.g, self.biases, self.variances)

    def best_by(self, costs: list[Rational]) -> int:
        """Return the k that has the least of these costs."""
        return self.g.ks[least(costs)[0] - 1]


def errors_from(g: Noisy, biases: list[Rational], variances: list[Rational]) -> list[Rational]:
    """Return the mean squared errors that follow from these biases and variances."""
    return [bias**2 + variance for bias, variance in zip(biases, variances)]


def _best_ks(drifts: Array, noises: Array, has_copy: Array | bool = False) -> Array:
    """Return the best k for each row of drifts, which are the true values less f(z), from the nearest point."""
    ks = np.arange(1, drifts.shape[1] + 1)
    errors = (drifts.cumsum(axis=1) / ks) ** 2 + noises[:, None] * (ks + 2 * has_copy) / ks**2
    return np.asarray(ks[errors.argmin(axis=1)])


def _placed(rng: Generator, drifts: Array, noise: int, ks: tuple[int, ...], copied_rank: int | None) -> Noisy:
    """Return points on a line that have these drifts, from the nearest. One may be followed by its own copy."""
    offsets = np.sort(rng.choice(9, len(drifts), replace=False) + 1) * nonzero(rng, 1, len(drifts))
    if copied_rank:
        offsets[copied_rank] = offsets[copied_rank - 1]
    place, truth, order = rng.integers(10, 20), int(rng.integers(10, 20)), offsets.argsort()
    points, truths = exact_points(place + offsets[order, None]), exact_point(truth + drifts[order])
    return Noisy(points, truths, exact_point([place]), ratio(truth), ratio(noise), ks, copied=bool(copied_rank))


def propose(rng: Generator, s: Comparing) -> Iterator[Noisy]:
    """Yield points on a line whose true values drift away with the distance, so that the bias grows with k.

    The twist has one measurement twice, which changes the best k, and true values that drift either way.
    """
    n = 6 if s.twist else s.level(4, 5, 6)
    ks = tuple(range(1, n))
    best = rng.choice(ks)  # fixed first, or the middle would be worth guessing
    for _ in range(2000):
        noises = rng.integers(1, 21, BATCH_SIZE) * 3
        drifts = np.sort(rng.integers(0, 2 * n, (BATCH_SIZE, n))) * nonzero(rng, 1, ())
        if not s.twist:
            copied_rank, is_kept = None, _best_ks(drifts[:, :-1], noises) == best
        else:
            copied_rank = int(rng.integers(2, 4))
            drifts = drifts * nonzero(rng, 1, drifts.shape)
            drifts[:, copied_rank] = drifts[:, copied_rank - 1]
            is_kept = _best_ks(drifts[:, :-1], noises, np.array(ks) > copied_rank) == best
            is_kept &= _best_ks(drifts[:, :-1], noises) != best
        for place in np.flatnonzero(is_kept):
            yield _placed(rng, drifts[place], int(noises[place]), ks, copied_rank)


def copies_independent(g: Noisy, made: Tradeoff) -> Tradeoff | None:
    """Return the working of a student who gives each copy of a measurement a noise of its own."""
    return Tradeoff(replace(g, copied=False)) if g.copies else None


def copies_dropped(g: Noisy, made: Tradeoff) -> Tradeoff | None:
    """Return the working of a student who keeps one point of each measurement, if that leaves enough for every k."""
    truth_at = dict(zip(g.points, g.truths))
    if not g.copies or len(truth_at) < max(g.ks):
        return None
    return Tradeoff(replace(g, points=tuple(truth_at), truths=tuple(truth_at.values()), copied=False))


def each_k(g: Noisy) -> Vector:
    """Return the type of an answer that has a number for each k."""
    return Vector((len(g.ks),), listed=True)


COPY_MISTAKES = ("copies-independent", "copy-dropped")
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
            catches=("bias-unsquared", "variance-unshrunk", "new-noise-added", *COPY_MISTAKES),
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
            catches=("order-reversed", "truth-kept", "copy-dropped"),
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
            catches=COPY_MISTAKES,
        ),
    },
    mistakes=[("copies-independent", copies_independent), ("copy-dropped", copies_dropped)],
    settings=Comparing,
    settle=with_twist,
    propose=propose,
    suits=lambda g, made, s: all(abs(a - b) > ratio(1, 10) for a, b in combinations(made.errors, 2)),
)
