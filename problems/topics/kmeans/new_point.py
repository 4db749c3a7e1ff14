"""A new point joins finished clusters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from problems.answers import Number
from problems.drawing import sieve
from problems.kind import Ask, Kind, Settings
from problems.maths.points import Centroids, Point, mean
from problems.questions.given import check_points
from problems.topics.kmeans import mistakes, starts
from problems.topics.kmeans.centroid import Centroid, means_type
from problems.topics.kmeans.maths.kmeans import COURSE_RULES, Clustering, Pass, Rules, reassign


class NewPoint(Centroid, frozen=True):
    point: Point

    def __post_init__(self) -> None:
        super().__post_init__()
        check_points(points=self.points, point=[self.point])

    def joining(self, label: int) -> Clustering:
        return Clustering((*self.points, self.point), (*self.labels, int(label)), self.k)


@dataclass(frozen=True)
class Arrival:
    before: Clustering
    placing: Pass
    label: int
    after: Clustering


def arrive(given: NewPoint, rules: Rules = COURSE_RULES) -> Arrival:
    before = Clustering(given.points, given.labels, given.k)
    placing = reassign((given.point,), before.centroids, None, rules)
    return Arrival(before, placing, placing.labels[0], given.joining(placing.labels[0]))


def nearest_neighbour(given: NewPoint, right: Arrival) -> Arrival:
    label = given.labels[reassign((given.point,), given.points, None).labels[0] - 1]
    return Arrival(right.before, right.placing, label, given.joining(label))


def halfway(given: NewPoint, right: Arrival) -> Centroids:
    old = enumerate(right.before.centroids, 1)
    return tuple(mean([centroid, given.point]) if centroid and k == right.label else centroid for k, centroid in old)


def propose(rng: Generator, s: Settings) -> Iterator[NewPoint]:
    for size in sieve.batches(s):
        labels = sieve.balanced(rng, s)
        points, new = sieve.planted(rng, s, labels, size), sieve.scattered(rng, s, 1, size)
        totals, sizes = sieve.sums(points, labels, s.k)
        centres = totals // sizes
        near = sieve.nearest(sieve.distances(new, centres))
        # Harder questions punish the short cut of looking for the nearest data point.
        neighbours = sieve.nearest(sieve.distances(new, points))[0]
        wanted = (neighbours & (labels == sieve.first(near))).any(0) == (s.difficulty == "easy")
        wanted &= near.sum(1)[0] == s.level(1, 1, 2)
        wanted &= sieve.own(sieve.nearest(sieve.distances(points, centres)), labels).all(0)
        everything = np.concatenate([points, new])
        for at in sieve.survivors(wanted, everything, centres):
            start = starts.shuffled(rng, s, points[..., at], new[..., at], labels[:, 0])
            yield NewPoint(start.points, start.labels or (), (start.centroids or ())[0])


KIND: Kind[NewPoint, Arrival] = Kind(
    name="new-point",
    given=NewPoint,
    work=arrive,
    asks={
        "label": Ask(type=lambda g: Number(whole=True, most=g.k), answer=lambda g, w: w.label),
        "centroids": Ask(
            type=means_type,
            answer=lambda g, w: w.after.centroids,
            mistakes=[
                ("stale-centroids", lambda g, w: w.before.centroids),
                ("halfway-update", halfway),
                *mistakes.about(lambda w: w.after, mistakes.OF_MEANS),
            ],
            catches=("stale-centroids", "halfway-update"),
            follows={"label": lambda g, label: g.joining(label).centroids},
        ),
    },
    mistakes=[
        ("nearest-data-point", nearest_neighbour),
        ("manhattan", lambda g, w: arrive(g, mistakes.MANHATTAN)),
        ("tie-to-largest", lambda g, w: arrive(g, mistakes.TIE_RULES["tie-to-largest"])),
    ],
    takes=("n", "k", "dimensions"),
    settle=lambda s: starts.sized(s, n=(6, 8, 9), k=(2, 3, 3)),
    propose=propose,
    suits=lambda g, w, s: len(w.placing.nearest[0]) == s.level(1, 1, 2),
)
