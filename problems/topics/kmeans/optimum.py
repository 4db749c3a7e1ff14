"""Fixed points, and the best of all labellings."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.random import Generator

from problems.answers import Number, Set
from problems.drawing import sieve
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings
from problems.maths.points import Labelling, Points
from problems.questions.given import MAX_CLUSTERS, check_labels, check_points
from problems.topics.kmeans import mistakes, starts
from problems.topics.kmeans.maths.kmeans import Clustering, Pass, reassign
from problems.topics.kmeans.maths.optimum import MAX_POINTS, best_clustering

MAX_CANDIDATES, MAX_LABELLINGS = 20, 20_000


class Optimum(Given, frozen=True):
    points: Points
    candidates: tuple[Labelling, ...] = ()
    k: int | None = None  # the highest label of the candidates, unless stated

    def __post_init__(self) -> None:
        check_points(points=self.points)
        if len(self.candidates) > MAX_CANDIDATES or not (self.candidates or self.k):
            raise InputError(f'give 1 to {MAX_CANDIDATES} "candidates", or the number of clusters "k"')
        if self.k is not None and not 1 <= self.k <= MAX_CLUSTERS:
            raise InputError(f"k must be from 1 to {MAX_CLUSTERS}")
        for number, labels in enumerate(self.candidates, 1):
            check_labels(labels, len(self.points), self.k or MAX_CLUSTERS, f"candidate {number}")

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
        return [number for number, made in enumerate(self.passes, 1) if not made.moved]

    @cached_property
    def best(self) -> Clustering:
        return best_clustering(self.given.points, self.given.clusters)

    @property
    def winners(self) -> list[int]:
        return [number for number, c in enumerate(self.candidates, 1) if c.objective == self.best.objective]

    @property
    def stuck(self) -> list[int]:
        """The fixed points that are not the best."""
        return [number for number, made in enumerate(self.passes, 1) if not (made.moved or number in self.winners)]


def compare(given: Optimum) -> Comparison:
    candidates = tuple(Clustering(given.points, labels, given.clusters) for labels in given.candidates)
    return Comparison(given, candidates, tuple(reassign(c.points, c.centroids, c.labels) for c in candidates))


def settle(settings: Settings) -> Settings:
    s = settings.unless_stated(k=settings.level(2, 2, 3))
    s = starts.sized(s.unless_stated(n=max(s.level(5, 6, 7), s.k + 3)), n=(5, 6, 7), k=(2, 2, 3))
    s.require(s.n <= MAX_POINTS, "n", f"every labelling is tried, so the limit is {MAX_POINTS} points")
    s.require(s.k**s.n <= MAX_LABELLINGS * np.prod(range(1, s.k + 1)), "n", f"k = {s.k} gives too many labellings")
    return s


@cache
def partitions(n: int, k: int) -> sieve.Array:
    """Every way to split n points into exactly k clusters, once each: (n, count)."""
    rows = [[0]]
    for _ in range(n - 1):
        rows = [[*row, label] for row in rows for label in range(min(max(row) + 2, k))]
    return np.array([row for row in rows if max(row) == k - 1]).T


def propose(rng: Generator, s: Settings) -> Iterator[Optimum]:
    """One data set at a time: here the batch is all of its labellings."""
    labels, count = partitions(s.n, s.k), 5
    for _ in range(300):
        points = sieve.scattered(rng, s, s.n, 1)
        if not sieve.distinct(points)[0]:
            continue
        table = sieve.distances(points, *sieve.sums(points, labels, s.k))
        by_objective = np.argsort(sieve.own(table, labels).sum(0), kind="stable")
        is_fixed = (sieve.own(sieve.nearest(table), labels).sum(0) == s.n)[by_objective]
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
        shown = points[..., 0] - sieve.origin(s, points[..., 0])
        yield Optimum(sieve.exact_points(shown), tuple(map(sieve.exact_labels, candidates)))


KIND: Kind[Optimum, Comparison] = Kind(
    name="optimum",
    given=Optimum,
    work=compare,
    asks={
        "converged": Ask(
            type=lambda g: Set(len(g.candidates), "candidate"),
            answer=lambda g, w: w.converged,
            mistakes=[("only-the-best-converges", lambda g, w: w.winners)],
            catches=("only-the-best-converges",),
        ),
        "best": Ask(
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
            type=lambda g: Number(whole=True),
            answer=lambda g, w: g.clusters ** len(g.points),
            mistakes=[
                ("n-to-the-k", lambda g, w: len(g.points) ** g.clusters),
                ("n-times-k", lambda g, w: len(g.points) * g.clusters),
            ],
        ),
    },
    takes=("n", "k", "dimensions"),
    settle=settle,
    propose=propose,
    suits=lambda g, w, s: w.winners and w.stuck and all(len(set(c.centroids)) == s.k for c in w.candidates),
)
