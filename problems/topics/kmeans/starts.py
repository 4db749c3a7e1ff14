"""Data sets on which a pass, or a whole run, of Lloyd's algorithm teaches something."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from problems.drawing import sieve
from problems.drawing.sieve import Array
from problems.kind import Settings
from problems.maths.points import Labelling, Points


class Start(NamedTuple):
    points: Points
    centroids: Points | None
    labels: Labelling | None


def sized(settings: Settings, n: tuple[int, int, int], k: tuple[int, int, int]) -> Settings:
    """Fill in n, k and dimensions for a kind that has clusters of points."""
    s = settings.unless_stated(k=max(settings.level(*k), 3 * settings.empty), dimensions=2)
    s = s.unless_stated(n=max(s.level(*n), 2 * s.k + 2))
    s.require(s.k >= 2, "k", "there must be at least 2 clusters")
    s.require(s.k >= 3 or not s.empty, "empty", "a cluster can only be lost with k = 3 or more")
    s.require(s.n >= s.k + 2, "n", f"{s.k} clusters need at least {s.k + 2} points")
    return s


def shuffled(rng: Generator, s: Settings, points: Array, centres: Array | None, labels: Array | None) -> Start:
    order = rng.permutation(s.n)
    origin = sieve.origin(s, points, points if centres is None else centres)
    return Start(
        sieve.exact_points(points[order] - origin),
        None if centres is None else sieve.exact_points(centres - origin),
        None if labels is None else sieve.exact_labels(labels[order]),
    )


def least_ties(s: Settings) -> int:
    # A set with one member is guessed, or copied, too easily.
    return 2 if "tied" in s.asks else int(not s.empty)


def _loses_as_set(s: Settings, sizes: Array) -> Array:
    return np.asarray((sizes == 0).sum(0) == s.empty)


def for_a_pass(rng: Generator, s: Settings) -> Iterator[Start]:
    return _from_labels(rng, s) if s.start == "labels" else _from_centroids(rng, s)


def _from_labels(rng: Generator, s: Settings) -> Iterator[Start]:
    for size in sieve.batches(s, s.level(128, 128, 512)):
        labels = sieve.balanced(rng, s)
        points = sieve.planted(rng, s, labels, size)
        totals, sizes = sieve.sums(points, labels, s.k)
        centres = totals // sizes
        near = sieve.nearest(sieve.distances(points, centres))
        stays, tied = sieve.own(near, labels) > 0, near.sum(1) > 1
        moves = (~stays).sum(0)
        wanted = (moves >= 1 + ("moved" in s.asks)) & (moves <= max(3, s.n // 3)) & (tied.sum(0) >= least_ties(s))
        wanted &= _loses_as_set(s, sieve.sizes_of(sieve.reassigned(near, labels), s.k))
        if not s.empty:
            wanted &= (stays & (sieve.first(near) != labels)).any(0)
            if s.difficulty == "hard":
                wanted &= (tied & ~stays).any(0)
        for at in sieve.survivors(wanted, points, centres):
            yield shuffled(rng, s, points[..., at], centres[..., at], labels[:, 0])


def _from_centroids(rng: Generator, s: Settings) -> Iterator[Start]:
    for size in sieve.batches(s):
        points, centres = sieve.scattered(rng, s, s.n, size), sieve.scattered(rng, s, s.k, size)
        near = sieve.nearest(sieve.distances(points, centres))
        sizes = sieve.sizes_of(sieve.first(near), s.k)
        ties = max(least_ties(s), 2 * (s.difficulty == "hard" and not s.empty))
        wanted = ((near.sum(1) > 1).sum(0) >= ties) & _loses_as_set(s, sizes)
        wanted &= sizes.max(0) <= -(-s.n // (s.k - s.empty)) + (s.k > 3)
        for at in sieve.survivors(wanted, points, centres):
            yield shuffled(rng, s, points[..., at], centres[..., at], None)


def passes_of(s: Settings) -> int:
    return s.level(3, 3, 4)


def _divisible(totals: Array, sizes: Array, largest: int) -> Array:
    """Do all the means have denominators up to `largest`?"""
    sizes = np.maximum(sizes, 1)
    return np.asarray((sizes // np.gcd(totals, sizes) <= largest).all((0, 1)))


def for_a_run(rng: Generator, s: Settings) -> Iterator[Start]:
    """Runs of exactly `passes_of` passes, through means with small denominators to whole ones."""
    passes = passes_of(s)
    plain = s.k * s.dimensions <= 6 and s.n <= 9 and not s.empty
    largest = s.level(2, 3, 4) if plain else max(5, s.n // 2)
    for size in sieve.batches(s, 512):
        ending = sieve.balanced(rng, s)
        points = sieve.planted(rng, s, ending, size)
        start, centres, labels = _opening(rng, s, points, ending)
        alive, now = np.arange(size), points
        for made in range(passes - (s.start == "centroids")):
            last = made == passes - 1 - (s.start == "centroids")
            totals, sizes = sieve.sums(now, labels, s.k)
            lost = (sizes == 0).sum((0, 1))
            may_lose = s.empty and (made > 0 or s.start == "centroids")
            keep = (lost == s.empty) if last else (lost <= may_lose)
            keep &= _divisible(totals, sizes, 1 if last and plain else largest)
            alive, now, labels, totals, sizes = (a[..., keep] for a in (alive, now, labels, totals, sizes))
            new = sieve.reassigned(sieve.nearest(sieve.distances(now, totals, sizes)), labels)
            keep = (new == labels).all(0) == last
            alive, now, labels = alive[keep], now[..., keep], new[..., keep]
        for at in sieve.survivors(np.isin(np.arange(size), alive), points, centres):
            given = (None if a is None else a[..., at] for a in (centres, start))
            yield shuffled(rng, s, points[..., at], *given)


def _opening(rng: Generator, s: Settings, points: Array, ending: Array) -> tuple[Array | None, Array | None, Array]:
    """The given labels or the given centroids, and the first labels to take means of."""
    size = points.shape[-1]
    if s.start == "labels":
        labels = rng.permuted(np.repeat(ending, size, axis=1), axis=0)
        return labels, None, labels
    # As in the course's exams, the run starts from data points; those can never lose a cluster at once.
    picks = rng.permutation(s.n)[: s.k]
    centres = sieve.scattered(rng, s, s.k, size) if s.empty else points[picks]
    return None, centres, sieve.first(sieve.nearest(sieve.distances(points, centres)))
