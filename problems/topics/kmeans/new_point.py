"""A new point joins finished clusters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number
from problems.kind import Ask, Kind
from problems.maths.points import Point, mean, total
from problems.questions.given import check_points
from problems.topics.kmeans import batch, mistakes, starts
from problems.topics.kmeans.centroid import Centroid, means_type
from problems.topics.kmeans.maths.kmeans import COURSE_RULES, Centroids, Clustering, Pass, Rules, reassign
from problems.topics.kmeans.settings import Sizes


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


def x_sum(centroids: Centroids) -> Rational:
    return total([centroid[0] for centroid in centroids if centroid])


def propose(rng: Generator, s: Sizes) -> Iterator[NewPoint]:
    # A tie goes to the smaller number, so left to chance the answer would mostly be 1. The last cluster wins no tie.
    joins = int(rng.integers(s.k)) if s.difficulty == "hard" and "label" in s.asks else None
    nearest = 1 if joins == s.k - 1 else s.level(1, 1, 2)
    for batch_number, size in enumerate(batch.batches(s, 256)):
        labels = batch.balanced(rng, s)
        points, new = batch.planted(rng, s, labels, size), batch.scattered(rng, s, 1, size)
        centres = batch.planted_means(points, labels, s.k)
        near = batch.nearest(batch.distances(new, centres))
        joined = batch.first(near)
        wanted = (near.sum(1)[0] == nearest) & (joins is None or joined[0] == joins)
        # The data punish two short cuts: adding absolute differences, and looking for the nearest data point.
        if batch.is_picky(s, batch_number):
            wanted &= (batch.first(batch.nearest(batch.manhattan(new, centres))) != joined)[0]
        points, new, centres, joined = batch.kept(wanted, points, new, centres, joined)
        neighbours = batch.nearest(batch.distances(new, points))[0]
        wanted = ~(neighbours & (labels == joined)).any(0)
        wanted &= batch.own(batch.nearest(batch.distances(points, centres)), labels).all(0)
        everything = np.concatenate([points, new])
        for at in batch.survivors(wanted, everything, centres):
            start = starts.shuffled(rng, s, points[..., at], new[..., at], labels[:, 0])
            yield NewPoint(start.points, start.labels or (), (start.centroids or ())[0])


KIND: Kind[NewPoint, Arrival] = Kind(
    name="new-point",
    about="A new point joins finished clusters.",
    given=NewPoint,
    work=arrive,
    asks={
        "label": Ask(
            about="the cluster that it joins", type=lambda g: Number(whole=True, most=g.k), answer=lambda g, w: w.label
        ),
        "centroids": Ask(
            about="the centroids once it has joined",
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
        "x_sum": Ask(
            about="the sum of those centroids' first coordinates",
            type=lambda g: Number(),
            answer=lambda g, w: x_sum(w.after.centroids),
            mistakes=[
                ("stale-centroids", lambda g, w: x_sum(w.before.centroids)),
                ("halfway-update", lambda g, w: x_sum(halfway(g, w))),
            ],
            catches=("stale-centroids", "halfway-update"),
            follows={"label": lambda g, label: x_sum(g.joining(label).centroids)},
        ),
    },
    mistakes=[
        ("nearest-data-point", nearest_neighbour),
        ("manhattan", lambda g, w: arrive(g, mistakes.MANHATTAN)),
        ("tie-to-largest", lambda g, w: arrive(g, mistakes.TIE_RULES["tie-to-largest"])),
    ],
    settings=Sizes,
    settle=lambda s: starts.sized(s, n=(6, 8, 9), k=(2, 3, 3)),
    propose=propose,
)
