# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def data_matrix(points, intercept):
    """A column for each point."""
    return np.vstack([np.ones(len(points)), points.T]) if intercept else points.T


def least_squares(points, y, intercept):
    """Return the weights that minimise the sum of squared errors, as an array with one for each feature.

    `points` has a row for each point, and `y` has their labels. If `intercept` is true, put a constant 1 in front of
    each point as its first feature.
    """
    X = data_matrix(points, intercept)
    return np.linalg.pinv(X @ X.T) @ X @ y


def gradient(points, y, intercept, w, halved, batch):
    """Return the gradient at `w` of the sum of squared errors, or of half that sum if `halved` is true, as an array.

    `points` has a row for each point, and `y` has their labels. If `intercept` is true, put a constant 1 in front of
    each point as its first feature. Use only the first `batch` points, or all of them if `batch` is None.
    """
    X = data_matrix(points[:batch], intercept)
    return (1 if halved else 2) * X @ (X.T @ w - y[:batch])


def coefficients(points, y, degree):
    """Return the coefficients of kernel regression with no regularisation, as an array with one for each point.

    `points` has a row for each point, and `y` has their labels. The kernel is `(1 + x @ z) ** degree`.
    """
    return np.linalg.pinv((1 + points @ points.T) ** degree) @ y


# What the hidden data of each model vary, beside the difficulty.
VARIED = {
    least_squares: {"intercept": (True, False)},
    gradient: {"intercept": (True, False), "halved": (True, False), "batch": (0, 1, 2)},
    coefficients: {"twist": (False,)},
}
