"""How many support vectors a soft-margin SVM has at the two ends of C."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Vector
from problems.drawing.sieve import Array, exact_points, nonzero
from problems.drawing.twists import Twist, with_twist
from problems.drawing.two_classes import check_labelled
from problems.kind import Ask, Given, Kind, Settings
from problems.maths.linear import ZERO
from problems.maths.points import Point, Points, places_of, total
from problems.maths.separators import optimum, signed


class Labelled(Given, frozen=True):
    points: Points
    y: tuple[int, ...]

    def __post_init__(self) -> None:
        check_labelled(self.points, self.y)


class Counting(Settings, frozen=True):
    twist: Twist = None


@dataclass(frozen=True)
class Limit:
    """The SVM as C grows without limit. Points in more than one dimension must be separable."""

    g: Labelled

    @property
    def is_on_a_line(self) -> bool:
        return len(self.g.points[0]) == 1

    @cached_property
    def direction(self) -> int:
        """Return the sign of w for points on a line, which is that of the sum of all yx."""
        return -1 if total(row[0] for row in signed(self.g.points, self.g.y)) < 0 else 1

    @cached_property
    def distances(self) -> list[Rational]:
        """Return each point's distance from 0 on the line, with a minus sign if it is on the wrong side."""
        return [self.direction * row[0] for row in signed(self.g.points, self.g.y)]

    @property
    def strays(self) -> list[int]:
        """Return the numbers of the points on a line that keep their slack, because they are not on the right side."""
        return places_of(distance.p <= 0 for distance in self.distances) if self.is_on_a_line else []

    @cached_property
    def reach(self) -> Rational | None:
        """Return the margin's distance from 0 on the line, or None if w is 0.

        Each point inside the margin adds C times its signed distance to w, which stays finite. So the margin reaches
        just far enough for the points on the right side to outweigh the strays.
        """
        balance = ZERO
        for distance in sorted(self.distances):
            balance += distance
            if balance.p > 0:
                return distance
        return None

    @cached_property
    def w(self) -> Point:
        if not self.is_on_a_line:
            return optimum(signed(self.g.points, self.g.y)).w
        return (self.direction / self.reach if self.reach else ZERO,)

    @cached_property
    def support(self) -> list[int]:
        """Return the numbers of the points whose multiplier is above 0 in some optimum."""
        if not self.is_on_a_line:
            return optimum(signed(self.g.points, self.g.y)).support
        return places_of(self.reach is None or distance <= self.reach for distance in self.distances)


def _with_a_stray(rng: Generator, distances: Array, outweighing: int) -> Array:
    """Return the rising distances, and one on the wrong side that just so many of the nearest points outweigh."""
    sums = np.cumsum(distances)
    return np.append(distances, -rng.integers(sums[outweighing - 2] + 1, sums[outweighing - 1]))


def propose(rng: Generator, s: Counting) -> Iterator[Labelled]:
    """Yield points on a line. The two classes never come equally near to 0, where a fitted bias would do no harm.

    The twist has one point on the wrong side. Otherwise, above easy, half of the students have three points that
    share the nearest place.
    """
    # The number of points varies, or copying would pay.
    n = int(rng.integers(7, 12) if s.twist else rng.integers(*s.level((4, 16), (6, 14), (8, 16))))
    is_shared, outweighing = bool(rng.integers(2)), int(rng.integers(2, 5))
    while True:
        distances = np.sort(rng.choice(16, n, replace=False) + 1)
        sides = nonzero(rng, 1, n)
        if s.twist:
            distances = _with_a_stray(rng, distances[:-1], outweighing)
        elif s.difficulty != "easy" and is_shared:
            distances[:3], sides[:3] = distances[0], sides[0]
        x, y = distances * sides, sides * s.level(1, nonzero(rng, 1, ()), nonzero(rng, 1, ()))
        is_stray_apart = x[-1] not in x[:-1] and abs(x[-1]) <= 18
        if is_stray_apart and abs(sides[:-1].sum()) < n - 1:
            order = x.argsort()
            yield Labelled(exact_points(x[order, None]), tuple(y[order].tolist()))


def counts(g: Labelled, at_the_limit: int) -> tuple[int, int, int]:
    """Return the three counts, of which only the last depends on where the points are."""
    return 0, len(g.y), at_the_limit


def bias_fitted(g: Labelled, made: Limit) -> tuple[int, int, int] | None:
    """Return the counts of a student who takes the nearest points of each class as the support vectors."""
    if not made.is_on_a_line or made.strays:
        return None
    by_class = [[far for far, own in zip(made.distances, g.y) if own == label] for label in set(g.y)]
    return counts(g, sum(distances.count(min(distances)) for distances in by_class))


def with_strays(g: Labelled, made: Limit, are_counted: bool) -> tuple[int, int, int] | None:
    """Return the counts of a student who leaves the margin where it would be without the strays."""
    others = [distance for distance in made.distances if distance.p > 0] if made.strays else []
    return counts(g, others.count(min(others)) + are_counted * len(made.strays)) if others else None


KIND: Kind[Labelled, Limit] = Kind(
    name="svm-extremes",
    about="Count a soft-margin SVM's support vectors at the two ends of C.",
    given=Labelled,
    work=Limit,
    asks={
        "counts": Ask(
            about="how many there are at C = 0, for a tiny C above 0, and as C grows without limit",
            type=lambda g: Vector((3,), listed=True),
            answer=lambda g, made: counts(g, len(made.support)),
            mistakes=[
                ("zero-as-tiny", lambda g, made: (len(g.y), len(g.y), len(made.support))),
                ("ends-swapped", lambda g, made: (0, len(made.support), len(g.y))),
                ("bias-fitted", bias_fitted),
                ("stray-ignored", lambda g, made: with_strays(g, made, are_counted=False)),
                ("stray-unbalanced", lambda g, made: with_strays(g, made, are_counted=True)),
            ],
            catches=("bias-fitted", "stray-ignored", "stray-unbalanced"),
        ),
    },
    settings=Counting,
    settle=with_twist,
    propose=propose,
)
