"""Fixed points, and the best of all labellings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated

import numpy as np
from msgspec.structs import force_setattr, replace
from numpy.random import Generator

from problems.answers import Number, Set
from problems.drawing.sieve import Array, exact_labels, exact_points
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, about
from problems.maths.points import Labelling, Points, places_of
from problems.questions.given import check_points
from problems.topics.kmeans import batch, mistakes, starts
from problems.topics.kmeans.checks import MAX_CLUSTERS, from_one
from problems.topics.kmeans.maths.kmeans import Clustering, Pass, reassign
from problems.topics.kmeans.maths.optimum import MAX_POINTS, best_clustering
from problems.topics.kmeans.settings import Sizes

MAX_CANDIDATES, MAX_LABELLINGS = 20, 20_000


class Optimum(Given, frozen=True):
    points: Points
    candidates: tuple[Labelling, ...] = ()
    k: Annotated[int | None, about("the highest label of the candidates, unless stated")] = None

    def __post_init__(self) -> None:
        check_points(points=self.points)
        if len(self.candidates) > MAX_CANDIDATES or not (self.candidates or self.k):
            raise InputError(f'give 1 to {MAX_CANDIDATES} "candidates", or the number of clusters "k"')
        if self.k is not None and not 1 <= self.k <= MAX_CLUSTERS:
            raise InputError(f"k must be from 1 to {MAX_CLUSTERS}")
        n, k = len(self.points), self.k or MAX_CLUSTERS
        numbered = [from_one(labels, n, k, f"candidate {at}") for at, labels in enumerate(self.candidates, 1)]
        force_setattr(self, "candidates", tuple(numbered))

    @property
    def clusters(self) -> int:
        return self.k or max(map(max, self.candidates))


@dataclass(frozen=True)
class Comparison:
    given: Optimum
    candidates: tuple[Clustering, ...]
    passes: tuple[Pass, ...]

    @property
    def converged(self) -> list[int]:
        if not self.passes:
            raise Undefined("there are no candidates to test")
        return places_of(not made.moved for made in self.passes)

    @cached_property
    def best(self) -> Clustering:
        return best_clustering(self.given.points, self.given.clusters)

    @cached_property
    def winners(self) -> list[int]:
        return [number for number, c in enumerate(self.candidates, 1) if c.objective == self.best.objective]

    @cached_property
    def stuck(self) -> list[int]:
        """Return the fixed points that are not the best."""
        return [number for number, made in enumerate(self.passes, 1) if not (made.moved or number in self.winners)]


def compare(given: Optimum) -> Comparison:
    candidates = tuple(Clustering(given.points, labels, given.clusters) for labels in given.candidates)
    return Comparison(given, candidates, tuple(reassign(c.points, c.centroids, c.labels) for c in candidates))


def sized(settings: Sizes) -> Sizes:
    s = settings.unless_stated(k=settings.level(2, 2, 3))
    s = starts.sized(s.unless_stated(n=max(s.level(5, 6, 7), s.k + 3)), n=(5, 6, 7), k=(2, 2, 3))
    s.require(s.n <= MAX_POINTS, "n", f"every labelling is tried, so the limit is {MAX_POINTS} points")
    s.require(s.k**s.n <= MAX_LABELLINGS * np.prod(range(1, s.k + 1)), "n", f"k = {s.k} gives too many labellings")
    return s


def sizes_of(s: Sizes) -> list[Sizes]:
    """Return the sizes to draw from.

    With one size for everyone, `count` would have one answer, so whichever of n and k is unstated varies.
    """
    usual = sized(s)
    if "count" not in s.asks:
        return [usual]
    larger = [replace(usual, k=usual.k + more) if s.n else replace(usual, n=usual.n + more) for more in (1, 2)]
    sizes = [usual]
    for size in () if s.n and s.k else larger:
        with suppress(InputError):
            sizes.append(sized(size))
    return sizes


def settle(settings: Sizes) -> Sizes:
    return sizes[0] if len(sizes := sizes_of(settings)) == 1 else settings


@cache
def partitions(n: int, k: int) -> Array:
    """Return every way to split n points into exactly k clusters, once each: (n, count)."""
    rows = [[0]]
    for _ in range(n - 1):
        rows = [[*row, label] for row in rows for label in range(min(max(row) + 2, k))]
    return np.array([row for row in rows if max(row) == k - 1]).T


def propose(rng: Generator, settings: Sizes) -> Iterator[Optimum]:
    """Yield one data set at a time. Here the batch is all of that set's labellings."""
    sizes = sizes_of(settings)
    s = sizes[rng.integers(len(sizes))] if sizes[1:] else sizes[0]
    labels, count = partitions(s.n, s.k), 5
    for _ in range(300):
        points = batch.scattered(rng, s, s.n, 1)
        if not batch.are_distinct(points[..., 0]):
            continue
        table = batch.distances(points, *batch.sums(points, labels, s.k))
        by_objective = np.argsort(batch.own(table, labels).sum(0), kind="stable")
        is_fixed = (batch.own(batch.nearest(table), labels).sum(0) == s.n)[by_objective]
        fixed, loose = by_objective[is_fixed], by_objective[~is_fixed]
        if len(fixed) < 2:
            continue
        # The others are the most plausible ones, so they cannot be dismissed at a glance.
        chosen = [
            fixed[0],
            *rng.permutation(fixed[1:])[: rng.integers(1, 3)],
            *rng.permutation(loose[: count + 1]),
        ]
        candidates = [rng.permutation(s.k)[labels[:, at]] for at in rng.permutation(chosen[:count])]
        shown = points[..., 0] - batch.origin(s, points[..., 0])
        yield Optimum(exact_points(shown), tuple(map(exact_labels, candidates)))


KIND: Kind[Optimum, Comparison] = Kind(
    name="optimum",
    about="Candidate labellings, among them the best and a fixed point that is not.",
    given=Optimum,
    work=compare,
    asks={
        "converged": Ask(
            about="the candidates that are fixed points",
            type=lambda g: Set(len(g.candidates), "candidate"),
            answer=lambda g, w: w.converged,
            mistakes=[("only-the-best-converges", lambda g, w: w.winners)],
            catches=("only-the-best-converges",),
        ),
        "best": Ask(
            about="the least objective of all labellings",
            type=lambda g: Number(),
            answer=lambda g, w: w.best.objective,
            mistakes=[
                ("local-optimum", lambda g, w: w.candidates[w.stuck[0] - 1].objective if w.stuck else None),
                (
                    "local-optimum",
                    lambda g, w: w.candidates[w.stuck[1] - 1].objective if w.stuck[1:] else None,
                ),
                *mistakes.about(lambda w: w.best, mistakes.OF_OBJECTIVE),
            ],
            catches=("local-optimum", "mean-objective"),
        ),
        "count": Ask(
            about="how many labellings there are",
            type=lambda g: Number(whole=True),
            answer=lambda g, w: g.clusters ** len(g.points),
            mistakes=[
                ("n-to-the-k", lambda g, w: len(g.points) ** g.clusters),
                ("n-times-k", lambda g, w: len(g.points) * g.clusters),
            ],
        ),
    },
    settings=Sizes,
    settle=settle,
    propose=propose,
    suits=lambda g, w, s: w.winners and w.stuck and all(len(set(c.centroids)) == g.clusters for c in w.candidates),
)
