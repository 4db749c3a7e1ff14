# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def ridge(points, y, intercept, lam):
    """Return the weights that minimise the sum of squared errors plus `lam` times the sum of the squared weights.

    `points` has a row for each point, and `y` has their labels. If `intercept` is true, put a constant 1 in front of
    each point as its first feature, and penalise its weight too. Return an array with one weight for each feature.
    """
    X = np.vstack([np.ones(len(points)), points.T]) if intercept else points.T
    return np.linalg.solve(X @ X.T + lam * np.eye(len(X)), X @ y)


# What the hidden data of each model vary, beside the difficulty.
VARIED = {ridge: {"intercept": (True, False)}}
