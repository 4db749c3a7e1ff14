"""Data sets on which a pass, or a whole run, of Lloyd's algorithm teaches something."""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from problems.drawing.sieve import Array, exact_labels, exact_points
from problems.maths.points import Labelling, Points
from problems.topics.kmeans import batch
from problems.topics.kmeans.settings import Passes, Sizes

S = TypeVar("S", bound=Sizes)


class Start(NamedTuple):
    points: Points
    centroids: Points | None
    labels: Labelling | None


def sized(settings: S, n: tuple[int, int, int], k: tuple[int, int, int]) -> S:
    """Fill in n, k and dimensions for a kind that has clusters of points."""
    empty = isinstance(settings, Passes) and settings.empty
    s = settings.unless_stated(k=max(settings.level(*k), 3 * empty), dimensions=2)
    s = s.unless_stated(n=max(s.level(*n), 2 * s.k + 2))
    s.require(s.k >= 2, "k", "there must be at least 2 clusters")
    s.require(s.k >= 3 or not empty, "empty", "a cluster can only be lost with k = 3 or more")
    s.require(s.n >= s.k + 2, "n", f"{s.k} clusters need at least {s.k + 2} points")
    return s


def shuffled(rng: Generator, s: Sizes, points: Array, centres: Array | None, labels: Array | None) -> Start:
    order = rng.permutation(s.n)
    origin = batch.origin(s, points, points if centres is None else centres)
    return Start(
        exact_points(points[order] - origin),
        None if centres is None else exact_points(centres - origin),
        None if labels is None else exact_labels(labels[order]),
    )


def least_ties(s: Passes) -> int:
    # A set with one member is guessed, or copied, too easily.
    return 2 if "tied" in s.asks else int(not s.empty)


def _loses_as_set(s: Passes, sizes: Array) -> Array:
    return np.asarray((sizes == 0).sum(0) == s.empty)


def for_a_pass(rng: Generator, s: Passes) -> Iterator[Start]:
    return _from_labels(rng, s) if s.start == "labels" else _from_centroids(rng, s)


def _punishes_manhattan(s: Passes, near: Array, points: Array, centres: Array, labels: Array | None) -> Array:
    """Return which candidates have another answer to each ask when absolute differences are used for the distance."""
    mistaken = batch.nearest(batch.manhattan(points, centres))
    differs = (batch.reassigned(mistaken, labels) != batch.reassigned(near, labels)).any(0)
    if "moved" in s.asks and labels is not None:
        differs &= (batch.own(mistaken, labels) != batch.own(near, labels)).any(0)
    if "tied" in s.asks:
        differs &= ((mistaken.sum(1) > 1) != (near.sum(1) > 1)).any(0)
    return np.asarray(differs)


def _from_labels(rng: Generator, s: Passes) -> Iterator[Start]:
    for batch_number, size in enumerate(batch.batches(s, s.level(256, 256, 1024))):
        labels = batch.balanced(rng, s)
        points = batch.planted(rng, s, labels, size)
        totals, sizes = batch.sums(points, labels, s.k)
        centres = totals // sizes
        near = batch.nearest(batch.distances(points, centres))
        stays, tied = batch.own(near, labels) > 0, near.sum(1) > 1
        moves = (~stays).sum(0)
        wanted = (moves >= 1 + ("moved" in s.asks)) & (moves <= max(3, s.n // 3)) & (tied.sum(0) >= least_ties(s))
        wanted &= _loses_as_set(s, batch.sizes_of(batch.reassigned(near, labels), s.k))
        if not s.empty:
            wanted &= (stays & (batch.first(near) != labels)).any(0)
            if s.difficulty == "hard":
                wanted &= (tied & ~stays).any(0)
        if batch.is_picky(s, batch_number):
            near, points, centres = batch.kept(wanted, near, points, centres)
            wanted = _punishes_manhattan(s, near, points, centres, labels)
        for at in batch.survivors(wanted, points, centres):
            yield shuffled(rng, s, points[..., at], centres[..., at], labels[:, 0])


def _from_centroids(rng: Generator, s: Passes) -> Iterator[Start]:
    for batch_number, size in enumerate(batch.batches(s)):
        points, centres = batch.scattered(rng, s, s.n, size), batch.scattered(rng, s, s.k, size)
        near = batch.nearest(batch.distances(points, centres))
        sizes = batch.sizes_of(batch.first(near), s.k)
        ties = max(least_ties(s), 2 * (s.difficulty == "hard" and not s.empty))
        wanted = ((near.sum(1) > 1).sum(0) >= ties) & _loses_as_set(s, sizes)
        wanted &= sizes.max(0) <= -(-s.n // (s.k - s.empty)) + (s.k > 3)
        if batch.is_picky(s, batch_number):
            wanted &= _punishes_manhattan(s, near, points, centres, None)
        for at in batch.survivors(wanted, points, centres):
            yield shuffled(rng, s, points[..., at], centres[..., at], None)


def passes_of(s: Passes) -> tuple[int, ...]:
    """Return how many passes a run may take.

    Runs are equally long, so that the work is equal, unless their length is what is asked.
    """
    return (3, 4, 5) if "iterations" in s.asks else (s.level(3, 3, 4),)


def _divisible(totals: Array, sizes: Array, largest: int) -> Array:
    """Return, for each candidate, whether all the means have denominators up to `largest`."""
    sizes = np.maximum(sizes, 1)
    return np.asarray((sizes // np.gcd(totals, sizes) <= largest).all((0, 1)))


def for_a_run(rng: Generator, s: Passes) -> Iterator[Start]:
    """Yield starts whose runs have a length in `passes_of`.

    Each run goes through means with small denominators, and ends at whole ones.
    """
    lengths = passes_of(s)
    passes = int(rng.choice(lengths)) if lengths[1:] else lengths[0]
    plain = s.k * s.dimensions <= 6 and s.n <= 9 and not s.empty and passes < 5
    largest = s.level(2, 3, 4) if plain else max(5, s.n // 2)
    for size in batch.batches(s, 512):
        ending = batch.balanced(rng, s)
        points = batch.planted(rng, s, ending, size)
        start, centres, labels = _opening(rng, s, points, ending)
        alive, now = np.arange(size), points
        for made in range(passes - (s.start == "centroids")):
            last = made == passes - 1 - (s.start == "centroids")
            totals, sizes = batch.sums(now, labels, s.k)
            lost = (sizes == 0).sum((0, 1))
            may_lose = s.empty and (made > 0 or s.start == "centroids")
            keep = (lost == s.empty) if last else (lost <= may_lose)
            keep &= _divisible(totals, sizes, 1 if last and plain else largest)
            alive, now, labels, totals, sizes = batch.kept(keep, alive, now, labels, totals, sizes)
            new = batch.reassigned(batch.nearest(batch.distances(now, totals, sizes)), labels)
            keep = (new == labels).all(0) == last
            alive, now, labels = batch.kept(keep, alive, now, new)
        for at in batch.survivors(np.bincount(alive, minlength=size), points, centres):
            given = (None if a is None else a[..., at] for a in (centres, start))
            yield shuffled(rng, s, points[..., at], *given)


def _opening(rng: Generator, s: Passes, points: Array, ending: Array) -> tuple[Array | None, Array | None, Array]:
    """Return the given labels or the given centroids, and the first labels to take means of."""
    size = points.shape[-1]
    if s.start == "labels":
        labels = rng.permuted(np.repeat(ending, size, axis=1), axis=0)
        return labels, None, labels
    # As in the course's exams, the run starts from data points; those can never lose a cluster at once.
    picks = rng.permutation(s.n)[: s.k]
    centres = batch.scattered(rng, s, s.k, size) if s.empty else points[picks]
    return None, centres, batch.first(batch.nearest(batch.distances(points, centres)))
