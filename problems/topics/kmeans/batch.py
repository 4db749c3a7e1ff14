"""Whole batches of candidate data sets at once.

The batch is the last axis of every array, because NumPy sums over leading axes much faster:
points are (n, dimensions, batch), labels (n, batch), distances (n, k, batch).
Each distance is one division of two whole numbers, so equal distances are equal floats.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np
from numpy.random import Generator

from problems.drawing.sieve import Array
from problems.topics.kmeans.settings import Layout, Sizes

MAX_WORK = 10**8  # coordinates compared before a search gives up: a second or two
MOST_FROM_A_BATCH = 16  # candidates
PICKY_BATCHES = 60  # after these, data will do on which absolute differences give the right answer too


@cache
def _counting(count: int, axes_after: int) -> Array:
    """Return 0, 1, 2, … along the first axis, to be compared with an array that has so many more axes."""
    return np.arange(count, dtype=np.int16).reshape(count, *[1] * axes_after)


def batches(settings: Layout, first: int = 128) -> Iterator[int]:
    """Yield growing batch sizes, so that common data are found at once and rare data at all."""
    cost = max(settings.count, 4) * max(settings.centres, 2) * max(settings.dimensions, 2)
    size, spent = first, 0
    while spent < MAX_WORK:
        yield size
        spent += size * cost
        size = min(2 * size, 1024)


def span(settings: Layout) -> int:
    """Return how far from 0 coordinates go: small, but with room for distinct points."""
    count = max(settings.count, 2 * settings.k)
    return (count + 4, 5 + count // 10, 3 + count // 12)[settings.dimensions - 1]


def scattered(rng: Generator, settings: Layout, count: int, size: int) -> Array:
    reach = span(settings)
    return rng.integers(-reach, reach + 1, (count, settings.dimensions, size), dtype=np.int32)


def balanced(rng: Generator, settings: Sizes) -> Array:
    """Return labels of shape (n, 1), with cluster sizes as equal as they can be. Every kth label is the same."""
    return rng.permutation(settings.k).astype(np.int16)[np.arange(settings.n) % settings.k, None]


def planted(rng: Generator, settings: Sizes, labels: Array, size: int, whole: bool = True) -> Array:
    """Return points that gather by their `balanced` labels. With `whole`, each cluster's mean has whole coordinates."""
    n, k, dimensions = settings.n, settings.k, settings.dimensions
    apart, within = ((3 * k, 3 + n // k), (k + 1, 3), (k // 2 + 1, 2))[dimensions - 1]
    centres = rng.integers(-apart, apart + 1, (k, dimensions, size), dtype=np.int32)
    points = rng.integers(-within, within + 1, (n, dimensions, size), dtype=np.int32)
    points += centres.take(labels[:, 0], axis=0)
    for first_member in range(k if whole else 0):
        members = points[first_member::k]
        totals, count = members.sum(0, dtype=np.int32), len(members)
        remainders = totals - totals // count * count  # NumPy's % takes five times as long
        members -= _counting(count, axes_after=2) < remainders
    return points


def planted_means(points: Array, labels: Array, k: int) -> Array:
    """Return the whole means (k, dimensions, batch) of `planted` points."""
    clusters = (points[first_member::k] for first_member in labels[:k, 0].argsort().tolist())
    return np.array([members.sum(0, dtype=np.int32) // len(members) for members in clusters])


def sums(points: Array, labels: Array, k: int) -> tuple[Array, Array]:
    """Return each cluster's sum (k, dimensions, batch) and size (k, 1, batch)."""
    member = (labels == _counting(k, axes_after=2))[:, :, None].astype(np.int32)
    return (member * points).sum(1, dtype=np.int32), member.sum(1, dtype=np.int32)


def distances(points: Array, centres: Array, sizes: Array | None = None) -> Array:
    """Return the squared distances to the centres, or to the means of clusters with these sums and sizes.

    An empty cluster is infinitely far.
    """
    if sizes is None:
        return np.asarray(np.square(points[:, None] - centres).sum(2, dtype=np.int32))
    scaled = np.square(points[:, None] * sizes - centres).sum(2, dtype=np.int32)
    return np.where(sizes[:, 0] > 0, scaled / np.maximum(sizes[:, 0], 1) ** 2, np.inf)


def manhattan(points: Array, centres: Array) -> Array:
    return np.asarray(np.abs(points[:, None] - centres).sum(2, dtype=np.int32))


def nearest(table: Array) -> Array:
    return np.asarray(table == table.min(1, keepdims=True))


def is_picky(settings: Layout, batch_number: int) -> bool:
    """Return whether this batch must punish the use of absolute differences, which on a line are no mistake."""
    return settings.dimensions > 1 and batch_number < PICKY_BATCHES


def tied(near: Array) -> Array:
    """Return which points have several nearest centres."""
    return np.asarray(near.sum(1, dtype=np.int16) > 1)


def own(table: Array, labels: Array) -> Array:
    """Return each point's entry for its own cluster."""
    is_own = labels[:, None] == _counting(table.shape[1], axes_after=1)
    return np.asarray((table * is_own).sum(1, dtype=table.dtype))


def first(near: Array) -> Array:
    """Return the smallest number among each point's nearest centres."""
    k = near.shape[1]
    return np.asarray(k - (near * (k - _counting(k, axes_after=1))).max(1))


def reassigned(near: Array, labels: Array | None) -> Array:
    return first(near) if labels is None else np.where(own(near, labels), labels, first(near))


def sizes_of(labels: Array, k: int) -> Array:
    return np.asarray((labels == _counting(k, axes_after=2)).sum(1, dtype=np.int16))


def kept(wanted: Array, *arrays: Array) -> list[Array]:
    """Return each array with only the wanted candidates.

    Indexing by the mask would put the batch first in memory, which makes all later sums ten times as slow.
    """
    return [array.compress(wanted, axis=-1) for array in arrays]


def are_distinct(points: Array) -> bool:
    """Return whether one candidate's points, of shape (n, dimensions), all differ."""
    return len(set(map(tuple, points.tolist()))) == len(points)


def survivors(wanted: Array, *groups: Array | None) -> Iterator[int]:
    """Yield the places of the first few wanted candidates that repeat no point within any group."""
    given = [points for points in groups if points is not None]
    places = (at for at in wanted.nonzero()[0].tolist() if all(are_distinct(points[..., at]) for points in given))
    return islice(places, MOST_FROM_A_BATCH)


def origin(settings: Layout, *groups: Array) -> Array | int:
    """Return the origin to count from, so that easy questions have no negative coordinates."""
    return np.asarray(np.concatenate(groups).min(0)) if settings.difficulty == "easy" else 0
