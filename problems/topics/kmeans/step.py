"""One whole step: means and then labels, or labels and then means."""

from collections.abc import Iterator

from numpy.random import Generator
from sympy import Rational

from problems.answers import Labels, Number
from problems.errors import InputError
from problems.kind import Ask, Given, Kind
from problems.maths.points import Labelling, Points, total
from problems.topics.kmeans import assign, mistakes, starts
from problems.topics.kmeans.centroid import means_type
from problems.topics.kmeans.checks import check_centroids, check_labels
from problems.topics.kmeans.maths.kmeans import Centroids, Clustering, Pass, costs, means, reassign
from problems.topics.kmeans.settings import Passes


class Outset(Given, frozen=True):
    """The givens that Lloyd's algorithm starts from: points, with labels or with centroids."""

    points: Points
    labels: Labelling | None = None
    centroids: Centroids | None = None

    def __post_init__(self) -> None:
        if (self.labels is None) == (self.centroids is None):
            raise InputError('give either "labels" or "centroids" to start from')
        check_centroids(self.centroids, self.points)
        check_labels(self, self.labels, len(self.points))

    @property
    def k(self) -> int:
        return max(self.labels) if self.labels else len(self.centroids or ())

    @property
    def first_centroids(self) -> Centroids:
        return self.centroids or means(self.points, self.labels or (), self.k)

    def clustered(self, labels: Labelling) -> Clustering:
        return Clustering(self.points, labels, self.k)


def labels_type(given: Outset) -> Labels:
    return Labels(len(given.points), given.k, given.labels or ())


def averaged(made: Pass) -> Clustering:
    """Return the labels whose means the step takes."""
    return Clustering(made.after.points, made.before, made.after.k) if made.before else made.after


def labels_from(given: Outset, centroids: Centroids) -> Labelling | None:
    usable = given.labels and any(centroids) and len(set(centroids)) == len(centroids)
    return reassign(given.points, centroids, given.labels).labels if usable else None


def objective_from(given: Outset, centroids: Centroids) -> Rational | None:
    if given.labels:
        return None
    return total(costs(given.points, reassign(given.points, given.first_centroids, None).labels, centroids))


def propose(rng: Generator, settings: Passes) -> Iterator[Outset]:
    for points, centroids, labels in starts.for_a_pass(rng, settings):
        yield Outset(points, labels, None if labels else centroids)


KIND: Kind[Outset, Pass] = Kind(
    name="step",
    about="Means and then labels or, from centroids, labels and then means.",
    given=Outset,
    work=lambda g: reassign(g.points, g.first_centroids, g.labels),
    asks={
        "labels": Ask(
            about="the labels after the step",
            type=labels_type,
            answer=lambda g, made: made.labels,
            mistakes=[("labels-unchanged", lambda g, made: g.labels)],
            catches=(*assign.TIES, "labels-unchanged"),
            follows={"centroids": labels_from},
        ),
        "centroids": Ask(
            about="the means that the step computes",
            type=means_type,
            answer=lambda g, made: averaged(made).centroids,
            mistakes=[
                *mistakes.about(averaged, mistakes.OF_MEANS),
                ("stale-centroids", lambda g, made: g.centroids),
                ("means-of-new-labels", lambda g, made: made.after.centroids if g.labels else None),
            ],
            catches=("divided-by-n", "sum-for-mean", "stale-centroids"),
            follows={"labels": lambda g, labels: None if g.labels else g.clustered(labels).centroids},
        ),
        "objective": Ask(
            about="the objective of the new labels with their own means",
            type=lambda g: Number(),
            answer=lambda g, made: made.after.objective,
            mistakes=[
                *mistakes.about(lambda made: made.after, mistakes.OF_OBJECTIVE),
                ("stale-centroids", lambda g, made: mistakes.stale_objective(made)),
            ],
            catches=("mean-objective", "unsquared-objective", "stale-centroids"),
            follows={"labels": lambda g, labels: g.clustered(labels).objective, "centroids": objective_from},
        ),
    },
    mistakes=mistakes.IN_A_PASS,
    idle=mistakes.IDLE,
    settings=Passes,
    settle=assign.settle,
    propose=propose,
    suits=assign.suits,
)
