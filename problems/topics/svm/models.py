# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def dual_weights(points, y, alpha):
    """Return the weights of an SVM with no bias, as an array.

    `points` has a row for each point, `y` has their labels, -1 or 1, and `alpha` has their multipliers in the dual.
    """
    return np.sum((alpha * y)[:, None] * points, axis=0)


def dual_score(points, y, alpha, point, degree):
    """Return the score that a kernel SVM with no bias gives to `point`, as a number whose sign is the label.

    `points` has a row for each point, `y` has their labels, -1 or 1, and `alpha` has their multipliers in the dual.
    The kernel is `(1 + x @ z) ** degree`, or just `x @ z` if `degree` is None.
    """
    products = points @ point
    return (alpha * y) @ (products if degree is None else (1 + products) ** degree)


# What the hidden data of each model vary, beside the difficulty.
VARIED = {dual_score: {"degree": (0, 2, 3)}}
