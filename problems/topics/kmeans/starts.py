"""Data sets on which one pass of Lloyd's algorithm teaches something."""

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
        differs &= (batch.tied(mistaken) != batch.tied(near)).any(0)
    return np.asarray(differs)


def _from_labels(rng: Generator, s: Passes) -> Iterator[Start]:
    for batch_number, size in enumerate(batch.batches(s, s.level(256, 256, 1024))):
        labels = batch.balanced(rng, s)
        points = batch.planted(rng, s, labels, size)
        centres = batch.planted_means(points, labels, s.k)
        near = batch.nearest(batch.distances(points, centres))
        # Few candidates have ties, so the other tests are made on those alone.
        near, points, centres = batch.kept(batch.tied(near).sum(0) >= least_ties(s), near, points, centres)
        stays, first_nearest = batch.own(near, labels), batch.first(near)
        moves = (~stays).sum(0)
        wanted = (moves >= 1 + ("moved" in s.asks)) & (moves <= max(3, s.n // 3))
        wanted &= _loses_as_set(s, batch.sizes_of(np.where(stays, labels, first_nearest), s.k))
        if not s.empty:
            wanted &= (stays & (first_nearest != labels)).any(0)
            if s.difficulty == "hard":
                wanted &= (batch.tied(near) & ~stays).any(0)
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
        wanted = (batch.tied(near).sum(0) >= ties) & _loses_as_set(s, sizes)
        wanted &= sizes.max(0) <= -(-s.n // (s.k - s.empty)) + (s.k > 3)
        if batch.is_picky(s, batch_number):
            wanted &= _punishes_manhattan(s, near, points, centres, None)
        for at in batch.survivors(wanted, points, centres):
            yield shuffled(rng, s, points[..., at], centres[..., at], None)
