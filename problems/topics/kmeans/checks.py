"""What the K-means kinds require of their given data."""

from collections.abc import Sequence

from msgspec.structs import force_setattr

from problems.errors import InputError
from problems.kind import Given
from problems.maths.points import Labelling, Point
from problems.questions.given import check_length, check_numbers, check_points

MAX_CLUSTERS = 50


def check_centroids(centroids: Sequence[Point | None] | None, points: Sequence[Point] | None = None) -> None:
    if centroids is not None and len(centroids) > MAX_CLUSTERS:
        raise InputError(f"centroids must hold 1 to {MAX_CLUSTERS} points")
    check_points(points=points, centroids=centroids)


def from_one(labels: Labelling, n: int, k: int = MAX_CLUSTERS, name: str = "labels") -> Labelling:
    """Return the labels, checked and counted from 1. Labels that hold a 0 are scikit-learn's, which count from 0."""
    check_length(name, labels, n)
    labels = tuple(label + 1 for label in labels) if min(labels) == 0 else labels
    check_numbers(name, labels, k, "clusters")
    return labels


def check_labels(given: Given, labels: Labelling | None, n: int, k: int = MAX_CLUSTERS) -> None:
    if labels is not None:
        force_setattr(given, "labels", from_one(labels, n, k))
