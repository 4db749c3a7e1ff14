"""Decision stumps, and their weighted errors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sympy import Rational

from problems.maths.points import Point, Points, total


@dataclass(frozen=True)
class Stump:
    feature: int  # from 1
    threshold: Rational
    above: int  # the sign that it predicts above the threshold
    error: Rational

    def predict(self, values: Points) -> tuple[int, ...]:
        return tuple([self.above if point[self.feature - 1] > self.threshold else -self.above for point in values])


def stumps(values: Points, signs: Sequence[int], weights: Point) -> Iterator[Stump]:
    """Yield a stump at each midpoint, facing its better way, in the order that settles ties.

    The weights must add up to 1.
    """
    for feature, axis in enumerate(zip(*values), 1):
        ordered = sorted(zip(axis, signs, weights), key=lambda row: row[0])
        error = total([weight for sign, weight in zip(signs, weights) if sign < 0])  # of predicting +1 everywhere
        for (value, sign, weight), (following, *_) in pairwise(ordered):
            error += sign * weight
            if value != following:
                above = 1 if 2 * error.p <= error.q else -1
                yield Stump(feature, total((value, following), 2), above, error if above > 0 else 1 - error)
