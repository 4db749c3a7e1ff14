"""The means of given clusters, and their objective."""

from collections.abc import Iterator
from typing import Any

from numpy.random import Generator
from sympy import Rational

from problems.answers import Number, Vector
from problems.kind import Ask, Given, Kind
from problems.maths.points import Labelling, Points, total
from problems.questions.given import check_points
from problems.topics.kmeans import batch, mistakes, models, starts
from problems.topics.kmeans.checks import check_labels
from problems.topics.kmeans.maths.kmeans import Centroids, Clustering, costs
from problems.topics.kmeans.settings import Sizes


class Centroid(Given, frozen=True):
    points: Points
    labels: Labelling

    def __post_init__(self) -> None:
        check_points(points=self.points)
        check_labels(self, self.labels, len(self.points))

    @property
    def k(self) -> int:
        return max(self.labels)


def means_type(given: Any) -> Vector:
    return Vector((given.k, len(given.points[0])), noun="centroid")


def fractions_of(s: Sizes) -> int:
    """Return how many of the means' coordinates are not whole.

    It is the same for everyone, so that the work is equal.
    """
    coordinates = min(s.k, s.n - s.k) * s.dimensions
    return s.level(0, max(coordinates // 3, 1), max(2 * coordinates // 3, 1))


def propose(rng: Generator, s: Sizes) -> Iterator[Centroid]:
    for size in batch.batches(s, 32):
        labels = batch.balanced(rng, s)
        points = batch.planted(rng, s, labels, size, whole=not fractions_of(s))
        totals, sizes = batch.sums(points, labels, s.k)
        for at in batch.survivors((totals % sizes > 0).sum((0, 1)) == fractions_of(s), points):
            start = starts.shuffled(rng, s, points[..., at], None, labels[:, 0])
            yield Centroid(start.points, start.labels or ())


def objective_with(given: Centroid, centroids: Centroids) -> Rational:
    return total(costs(given.points, given.labels, centroids))


KIND: Kind[Centroid, Clustering] = Kind(
    name="centroid",
    about="The means of given clusters.",
    given=Centroid,
    work=lambda g: Clustering(g.points, g.labels, g.k),
    asks={
        "centroids": Ask(
            about="each cluster's mean",
            type=means_type,
            answer=lambda g, clusters: clusters.centroids,
            code=models.centroids,
            mistakes=mistakes.about(lambda clusters: clusters, mistakes.OF_MEANS),
            catches=("divided-by-n", "sum-for-mean", "clusters-swapped"),
        ),
        "objective": Ask(
            about="the sum of the squared distances to the means",
            type=lambda g: Number(),
            answer=lambda g, clusters: clusters.objective,
            code=models.objective,
            mistakes=mistakes.about(lambda clusters: clusters, mistakes.OF_OBJECTIVE),
            catches=("mean-objective", "unsquared-objective"),
            follows={"centroids": objective_with},
        ),
    },
    settings=Sizes,
    settle=lambda s: starts.sized(s, n=(6, 8, 9), k=(2, 3, 3)),
    propose=propose,
    suits=lambda g, clusters, s: len(set(clusters.centroids)) == s.k,
)
