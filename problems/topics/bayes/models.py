# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def class_rows(points, y, label, smoothing):
    """A class's points, with those that smoothing adds."""
    added = {"none": [], "ones": [1], "both": [1, 0]}[smoothing]
    return np.vstack([points[y == label], np.outer(added, np.ones(points.shape[1]))])


def estimates(points, y, smoothing):
    """Return naive Bayes's estimates of P(feature = 1 | class), with a row for class 0 and then one for class 1.

    `points` has a row of 0s and 1s for each point, and `y` has their labels, 0 or 1. `smoothing` is "none", or "ones"
    to add a point of all ones to each class, or "both" to add a point of all zeros to each class as well.
    """
    return np.array([class_rows(points, y, label, smoothing).mean(axis=0) for label in (0, 1)])


def posterior(points, y, point, smoothing):
    """Return naive Bayes's probability that `point` is in class 1.

    `points` has a row of whole numbers for each training point, and `y` has their labels, 0 or 1. Estimate every
    probability by counting. `smoothing` is "none", or "ones" to add a point of all ones to each class, or "both" to
    add a point of all zeros to each class as well. The added points count in the prior too.
    """
    classes = [class_rows(points, y, label, smoothing) for label in (0, 1)]
    scores = [len(rows) * (rows == point).mean(axis=0).prod() for rows in classes]
    return scores[1] / sum(scores)


def means(points, y):
    """Return the two classes' means, with a row for class 0 and then one for class 1.

    `points` has a row for each point, and `y` has their labels, 0 or 1.
    """
    return np.array([points[y == label].mean(axis=0) for label in (0, 1)])


# What the hidden data of each model vary, beside the difficulty.
SMOOTHINGS = {"smoothing": ("none", "ones", "both")}
VARIED = {estimates: SMOOTHINGS, posterior: SMOOTHINGS}
