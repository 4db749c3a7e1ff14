"""Helpers with which a kind of question proposes random data.

A kind draws small whole numbers with NumPy, which is quick. The `exact_` functions turn those into the SymPy numbers
that a question holds. variant.py then goes through the proposals, and keeps the first that makes a good question.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, repeat
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from problems.maths.points import Labelling, Point, Points, ratio

Array: TypeAlias = NDArray[Any]
T = TypeVar("T")


def exact_point(numbers: ArrayLike, denominator: int = 1) -> Point:
    return tuple([ratio(number, denominator) for number in np.asarray(numbers).tolist()])


def exact_points(points: ArrayLike, denominator: int = 1) -> Points:
    return tuple([tuple(map(ratio, point, repeat(denominator))) for point in np.asarray(points).tolist()])


def exact_labels(labels: Array) -> Labelling:
    """Return NumPy's labels, which count from 0, as a tuple of labels that count from 1."""
    return tuple((labels + 1).tolist())


def grid_points(rng: Generator, count: int, dimensions: int, low: int, high: int) -> Array:
    """Return different points, a row each, with whole coordinates from `low` to `high`."""
    side = high - low + 1
    cells = rng.choice(side**dimensions, count, replace=False)
    return np.stack(np.unravel_index(cells, (side,) * dimensions), axis=1) + low


def nonzero(rng: Generator, reach: int, shape: Any) -> Array:
    """Return an array of this shape, of random whole numbers from -reach to reach that are never 0."""
    return np.asarray(rng.integers(1, reach + 1, shape) * (2 * rng.integers(0, 2, shape) - 1))


def shares_of(rng: Generator, whole: int, count: int) -> Array:
    """Return `count` random positive whole numbers that add up to `whole`."""
    return np.diff([0, *np.sort(rng.choice(whole - 1, count - 1, replace=False) + 1), whole])


def preferring(proposals: Iterable[T], is_preferred: Callable[[T], object], patience: int) -> Iterator[T]:
    """Yield the preferred ones among the first `patience` proposals, and then all the rest.

    An instructor's own settings may leave no preferred data, and the question must be set all the same.
    """
    remaining = iter(proposals)
    yield from filter(is_preferred, islice(remaining, patience))
    yield from remaining
