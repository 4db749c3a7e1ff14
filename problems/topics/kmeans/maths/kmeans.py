"""Lloyd's algorithm under the course's tie rule."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import ne
from typing import TypeAlias

from sympy import Rational

from problems.errors import Undefined
from problems.maths.points import Labelling, Point, Points, least, mean, places_of, squared_distance, total

MAX_PASSES = 200
Centroids: TypeAlias = tuple[Point | None, ...]  # None is a dropped cluster


def means(points: Points, labels: Labelling, k: int) -> Centroids:
    clusters: list[list[Point]] = [[] for _ in range(k)]
    for point, label in zip(points, labels):
        clusters[label - 1].append(point)
    return tuple([mean(cluster) if cluster else None for cluster in clusters])


def costs(points: Points, labels: Labelling, centroids: Centroids) -> list[Rational]:
    """Return each point's squared distance to its own cluster's centroid."""
    own = [centroids[label - 1] for label in labels]
    if None in own:
        raise Undefined("a point belongs to a cluster that has no centroid")
    return [squared_distance(point, centroid) for point, centroid in zip(points, own) if centroid]


def tie_rule(nearest: tuple[int, ...], current: int | None) -> int:
    """Return the current cluster if it is among the nearest, and otherwise the nearest with the smallest number."""
    return current if current is not None and current in nearest else nearest[0]


@dataclass(frozen=True)
class Clustering:
    """A labelling of points, with the means of its clusters."""

    points: Points
    labels: Labelling
    k: int

    @cached_property
    def centroids(self) -> Centroids:
        return means(self.points, self.labels, self.k)

    @cached_property
    def costs(self) -> list[Rational]:
        return costs(self.points, self.labels, self.centroids)

    @cached_property
    def objective(self) -> Rational:
        return total(self.costs)


@dataclass(frozen=True)
class Pass:
    """One reassignment of every point."""

    centroids: Centroids
    before: Labelling | None
    distances: tuple[tuple[Rational | None, ...], ...]
    nearest: tuple[tuple[int, ...], ...]
    after: Clustering

    @property
    def labels(self) -> Labelling:
        return self.after.labels

    @property
    def moved(self) -> tuple[int, ...]:
        return tuple(places_of(map(ne, self.before or (), self.labels)))

    @property
    def tied(self) -> tuple[int, ...]:
        return tuple(number for number, nearest in enumerate(self.nearest, 1) if len(nearest) > 1)


@dataclass(frozen=True)
class Rules:
    """The rules by which a pass is made. The defaults are right; a named mistake changes one of them."""

    distance: Callable[[Point, Point], Rational] = squared_distance
    choose: Callable[[tuple[int, ...], int | None], int] = tie_rule


COURSE_RULES = Rules()


def reassign(points: Points, centroids: Centroids, labels: Labelling | None, rules: Rules = COURSE_RULES) -> Pass:
    distance = rules.distance
    distances = tuple([tuple([c and distance(point, c) for c in centroids]) for point in points])
    nearest = tuple(map(least, distances))
    new = tuple(map(rules.choose, nearest, labels or (None,) * len(points)))
    return Pass(centroids, labels, distances, nearest, Clustering(points, new, len(centroids)))


def lloyd(
    points: Points, centroids: Centroids, labels: Labelling | None, rules: Rules = COURSE_RULES
) -> tuple[Pass, ...]:
    """Return every pass, including the last, which changes nothing."""
    passes = [reassign(points, centroids, labels, rules)]
    while passes[-1].labels != passes[-1].before:
        if any(passes[-1].labels == earlier.labels for earlier in passes[:-1]):  # only wrong rules can do this
            raise Undefined("the run goes round in a circle")
        if len(passes) == MAX_PASSES:
            raise Undefined(f"the run takes more than {MAX_PASSES} passes, which is the limit")
        passes.append(reassign(points, passes[-1].after.centroids, passes[-1].labels, rules))
    return tuple(passes)
