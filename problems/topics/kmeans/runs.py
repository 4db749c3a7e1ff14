"""Data sets on which a whole run of Lloyd's algorithm can be worked by hand, and only by the right rules.

Later passes mostly repair one wrong move. So a run ends with a point that absolute differences would put in another
cluster, and a student who uses them cannot stop at the right answer. A run also meets no tie, since a wrong tie rule
would earn its marks; `assign` and `step` ask about ties.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np
from numpy.random import Generator

from problems.drawing.sieve import Array
from problems.topics.kmeans import batch
from problems.topics.kmeans.settings import Running
from problems.topics.kmeans.starts import Start, shuffled

STRICT_BATCHES = 10  # after these, any run of the right length will do, so that unusual settings still draw


def passes_of(s: Running) -> tuple[int, ...]:
    """Return how many passes a run may take.

    Runs are equally long, so that the work is equal, unless their length is what is asked.
    """
    return (3, 4, 5) if "iterations" in s.asks else (s.level(3, 3, 4),)


def _divisible(totals: Array, sizes: Array, largest: int) -> Array:
    """Return, for each candidate, whether all the means have denominators up to `largest`."""
    sizes = np.maximum(sizes, 1)
    return np.asarray((sizes // np.gcd(totals, sizes) <= largest).all((0, 1)))


@cache
def _disputed_steps(dimensions: int) -> tuple[Array, Array]:
    """Return pairs of steps, a column each. The first is the shorter, but has the larger sum of absolute values."""
    reach = 5 if dimensions == 2 else 3
    steps = np.indices((2 * reach + 1,) * dimensions, dtype=np.int32).reshape(dimensions, -1) - reach
    squared, absolute = np.square(steps).sum(0), abs(steps).sum(0)
    is_disputed = (squared[:, None] < squared) & (absolute[:, None] > absolute) & (squared[:, None] <= 18)
    shorter, longer = np.nonzero(is_disputed)
    return steps[:, shorter], steps[:, longer]


def _with_a_disputed_point(rng: Generator, s: Running, ending: Array, size: int) -> Array:
    """Return points that gather by label round whole means. The two distances disagree about the first point."""
    points = batch.planted(rng, s, ending, size)
    own, rival = points[0 :: s.k], points[1 :: s.k]  # views of the clusters of the first two points
    shorter, longer = _disputed_steps(s.dimensions)
    chosen = rng.integers(shorter.shape[1], size=size)
    own_sum = own.sum(0, dtype=np.int32)
    points[0] = own_sum // len(own) + shorter.take(chosen, axis=1)
    # The others of its cluster make up for the move, so that their mean stays where it was.
    others = own[1:]
    others -= (own.sum(0) - own_sum + np.arange(len(others))[:, None, None]) // len(others)
    rival += points[0] + longer.take(chosen, axis=1) - rival.sum(0, dtype=np.int32) // len(rival)
    return points


def _settled(rng: Generator, s: Running, ending: Array, size: int) -> Array:
    """Return a batch of point sets at which a strict run can end. Each set comes several times, for several starts."""
    plant = _with_a_disputed_point if s.dimensions > 1 else batch.planted  # on a line the two distances agree
    points = plant(rng, s, ending, size // 2)
    nearest = batch.nearest(batch.distances(points, *batch.sums(points, ending, s.k)))
    places = np.flatnonzero(batch.own(nearest, ending).all(0) & _has_no_tie(nearest))
    return points.take(places[np.arange(size) % len(places)], axis=-1) if len(places) else np.tile(points, 2)


def _opening(
    rng: Generator, s: Running, points: Array, ending: Array, is_slow: bool
) -> tuple[Array | None, Array | None]:
    """Return the given centroids and the given labels, of which one is None.

    A slow start has its first two centroids in one final cluster, from which they take more passes to move apart.
    """
    size = points.shape[-1]
    if s.start == "labels":
        return None, rng.permuted(np.repeat(ending, size, axis=1), axis=0)
    # As in the course's exams, the run starts from data points; those can never lose a cluster at once.
    if s.empty:
        return batch.scattered(rng, s, s.k, size), None
    order = rng.random((s.n, 1, size), dtype=np.float32)
    if is_slow:
        is_outside = ending != rng.integers(s.k, size=size)
        first_two_inside = (order + is_outside[:, None]).argsort(0, kind="stable")[:2]
        np.put_along_axis(order, first_two_inside, -1, 0)
    picks = order.argsort(0, kind="stable")[: s.k]
    return np.take_along_axis(points, picks, 0), None


def _has_no_tie(nearest: Array) -> Array:
    return np.asarray(nearest.sum((0, 1), dtype=np.int32) == len(nearest))


def _manhattan_moves_on(points: Array, labels: Array, totals: Array, sizes: Array) -> Array:
    """Return for which candidates absolute differences would take some point out of its cluster."""
    scaled = abs(points[:, None] * sizes - totals).sum(2)
    distances = np.where(sizes[:, 0] > 0, scaled / np.maximum(sizes[:, 0], 1), np.inf)
    return np.asarray(~batch.own(batch.nearest(distances), labels).all(0))


def _runs(rng: Generator, s: Running, passes: int, size: int, is_strict: bool) -> Iterator[Start]:
    """Yield those starts of one batch whose runs take so many passes.

    A strict run meets no tie, and ends with a disputed point.
    """
    is_small = s.k * s.dimensions <= 6 and s.n <= 9 and not s.empty and passes < 5
    largest = max(s.level(2, 3, 4), 2 * (passes - 2)) if is_small else max(5, s.n // 2)
    ending = batch.balanced(rng, s)
    points = (_settled if is_strict else batch.planted)(rng, s, ending, size)
    centres, given_labels = _opening(rng, s, points, ending, is_slow=is_strict and passes > 3)

    alive, now, labels = np.arange(size), points, given_labels
    if centres is not None:
        nearest = batch.nearest(batch.distances(points, centres))
        keep = _has_no_tie(nearest) | (not is_strict)
        alive, now, labels = batch.kept(keep, alive, now, batch.first(nearest))
    assert labels is not None
    from_means = passes - (centres is not None)
    for made in range(from_means):
        is_last = made == from_means - 1
        totals, sizes = batch.sums(now, labels, s.k)
        lost = (sizes == 0).sum((0, 1))
        may_lose = s.empty and (made > 0 or centres is not None)
        keep = (lost == s.empty) if is_last else (lost <= may_lose)
        keep &= _divisible(totals, sizes, 1 if is_last and is_small else largest)
        alive, now, labels, totals, sizes = batch.kept(keep, alive, now, labels, totals, sizes)
        nearest = batch.nearest(batch.distances(now, totals, sizes))
        new_labels = batch.reassigned(nearest, labels)
        keep = ((new_labels == labels).all(0) == is_last) & (_has_no_tie(nearest) | (not is_strict))
        if is_last and is_strict and s.dimensions > 1:
            keep &= _manhattan_moves_on(now, labels, totals, sizes)
        alive, now, labels = batch.kept(keep, alive, now, new_labels)
    for place in batch.survivors(np.bincount(alive, minlength=size), points, centres):
        given = (None if array is None else array[..., place] for array in (centres, given_labels))
        yield shuffled(rng, s, points[..., place], *given)


def for_a_run(rng: Generator, s: Running) -> Iterator[Start]:
    """Yield starts whose runs have a length in `passes_of`, and go through means with small denominators."""
    passes = int(rng.choice(passes_of(s)))
    for size in islice(batch.batches(s, 256 if passes == 3 else 512), 0 if s.ties else STRICT_BATCHES):
        yield from _runs(rng, s, passes, size, is_strict=True)
    for size in batch.batches(s, 512):
        yield from _runs(rng, s, passes, size, is_strict=False)
