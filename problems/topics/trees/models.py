# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def nearest(points, point, k):
    """The rows of the k nearest points."""
    return np.argsort(((points - point) ** 2).sum(axis=1), kind="stable")[:k]


def vote(labels):
    """The commonest label."""
    values, counts = np.unique(labels, return_counts=True)
    return int(values[counts.argmax()])


def knn_label(points, y, k, point):
    """Return the commonest label among the `k` training points nearest to `point`, by Euclidean distance.

    `points` has a row for each training point, and `y` has their labels. Of two equally near points the earlier is
    nearer, and a tied vote goes to the smaller label.
    """
    return vote(y[nearest(points, point, k)])


def knn_mean(points, y, k, point):
    """Return the mean label of the `k` training points nearest to `point`, by Euclidean distance.

    `points` has a row for each training point, and `y` has their labels. Of two equally near points the earlier is
    nearer.
    """
    return y[nearest(points, point, k)].mean()


def leave_one_out(points, y, k):
    """Return the share of the points whose label is not the commonest among the `k` nearest other points.

    `points` has a row for each point, and `y` has their labels. Distance is Euclidean. Of two equally near points the
    earlier is nearer, and a tied vote goes to the smaller label.
    """
    votes = [vote(np.delete(y, i)[nearest(np.delete(points, i, axis=0), x, k)]) for i, x in enumerate(points)]
    return np.mean(votes != y)


# What the hidden data of each model vary, beside the difficulty.
# A kind draws no ties, but another k brings them.
NEIGHBOURS = {"dimensions": (..., ..., 3), "given.k": (..., 1, 2, 3, 4, 5)}
VARIED = {knn_label: NEIGHBOURS, knn_mean: NEIGHBOURS, leave_one_out: NEIGHBOURS}
