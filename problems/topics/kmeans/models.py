# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def squared_distances(points, centroids):
    """A row for each point and a column for each centroid. A dropped centroid is infinitely far."""
    table = ((points[:, None, :] - centroids[None, :, :]) ** 2).sum(axis=2)
    return np.where(np.isnan(table), np.inf, table)


def assign(points, centroids, labels):
    """Return each point's cluster after one pass. Clusters are numbered from 1.

    `points` and `centroids` have a row for each, and `labels` has the current clusters, or is None on a first pass.
    A point stays if its own centroid is among the nearest. Otherwise it goes to the nearest with the smallest number.
    """
    table = squared_distances(points, centroids)
    nearest = table.argmin(axis=1) + 1  # argmin takes the first of equals
    if labels is None:
        return nearest
    stays = table[np.arange(len(points)), labels - 1] == table.min(axis=1)
    return np.where(stays, labels, nearest)


def means(points, labels, k):
    """The mean of an empty cluster is a row of nan."""
    found = np.full((k, points.shape[1]), np.nan)
    for cluster in np.unique(labels):
        found[cluster - 1] = points[labels == cluster].mean(axis=0)
    return found


def centroids(points, labels):
    """Return the centroids, with a row for each cluster in order.

    `points` has a row for each point, and `labels` has their clusters, numbered from 1.
    """
    return means(points, labels, labels.max())


def objective(points, labels):
    """Return the sum of the squared distances from each point to the mean of its own cluster.

    `points` has a row for each point, and `labels` has their clusters, numbered from 1.
    """
    return ((points - means(points, labels, labels.max())[labels - 1]) ** 2).sum()


def lloyd(points, centroids, labels):
    """Run Lloyd's algorithm until a pass changes no label, and return the labels. Clusters are numbered from 1.

    `points` has a row for each point. Start from `centroids` or from `labels`: the other is None.
    A point stays if its own centroid is among the nearest. Otherwise it goes to the nearest with the smallest number.
    A cluster that is left with no points is dropped, and the others keep their numbers.
    """
    if centroids is None:
        centroids = means(points, labels, labels.max())
    while True:
        new = assign(points, centroids, labels)
        if np.array_equal(new, labels):
            return new
        labels = new
        centroids = means(points, labels, len(centroids))


def next_pick(points, chosen):
    """Return each point's probability of being the next k-means++ pick.

    `points` has a row for each point, and `chosen` has the numbers, from 1, of the points already picked.
    """
    scores = squared_distances(points, points[chosen - 1]).min(axis=1)
    return scores / scores.sum()


# What the hidden data of each model vary, beside the difficulty.
VARIED = {
    assign: {"start": ("labels", "centroids")},
    lloyd: {"ties": (True,), "start": ("labels", "centroids"), "empty": (False, False, True)},
}
