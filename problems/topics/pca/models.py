# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def covariance_of(points):
    """Return the covariance matrix of `points`, which has a row for each point.

    Centre the points first, and divide by n, not n - 1.
    """
    centred = points - points.mean(axis=0)
    return centred.T @ centred / len(points)


def first_component(points, covariance):
    """Return the first principal component, as a vector of any length but zero.

    `points` has a row for each point, and is not yet centred. If it is None, use the matrix `covariance` instead.
    """
    matrix = covariance if points is None else covariance_of(points)
    return np.linalg.eigh(matrix)[1][:, -1]  # eigh puts the largest eigenvalue last


def projection(point, directions):
    """Return the projection of `point` on the span of `directions`, which has a row for each.

    The directions are perpendicular, but need not have length 1.
    """
    return (directions @ point / (directions**2).sum(axis=1)) @ directions


# What the hidden data of each model vary, beside the difficulty.
VARIED = {first_component: {"source": ("points", "covariance")}}
