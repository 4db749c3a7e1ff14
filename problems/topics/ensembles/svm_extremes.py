"""How many support vectors a soft-margin SVM has at the two ends of C."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from problems.answers import Vector
from problems.drawing.sieve import exact_points, nonzero
from problems.drawing.two_classes import check_labelled
from problems.kind import Ask, Given, Kind, Settings
from problems.maths.points import Points
from problems.maths.separators import Optimum, optimum, signed


class Separable(Given, frozen=True):
    points: Points
    y: tuple[int, ...]

    def __post_init__(self) -> None:
        check_labelled(self.points, self.y)

    @property
    def hard(self) -> Optimum:
        return optimum(signed(self.points, self.y))


def propose(rng: Generator, s: Settings) -> Iterator[Separable]:
    """Yield separable points on a line.

    For half the students the nearest points of the two classes are equally far from 0.
    """
    n, mirrored = s.level(4, 5, 6) + int(rng.integers(8)), rng.integers(2)
    while True:
        x = rng.choice([*range(-12, 0), *range(1, 13)], n, replace=False)
        if x.min() < 0 < x.max() and (abs(x) == abs(x).min()).sum() == 1 + mirrored:
            x = s.level(np.sort(x), np.sort(x), x)
            y = np.sign(x) * s.level(1, nonzero(rng, 1, ()), nonzero(rng, 1, ()))
            yield Separable(exact_points(x[:, None]), tuple(y.tolist()))


KIND: Kind[Separable, None] = Kind(
    name="svm-extremes",
    about="Count a soft-margin SVM's support vectors on separable data, at the two ends of C.",
    given=Separable,
    work=lambda g: None,
    asks={
        "counts": Ask(
            about="how many there are at C = 0, for a tiny C above 0, and as C grows without limit",
            type=lambda g: Vector((3,), listed=True),
            answer=lambda g, _: (0, len(g.y), len(g.hard.support)),
            mistakes=[
                ("zero-as-tiny", lambda g, _: (len(g.y), len(g.y), len(g.hard.support))),
                ("ends-swapped", lambda g, _: (0, len(g.hard.support), len(g.y))),
                ("bias-fitted", lambda g, _: (0, len(g.y), 2) if len(g.points[0]) == 1 else None),
            ],
        ),
    },
    propose=propose,
)
