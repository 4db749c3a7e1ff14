# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def kernel_matrix(points, degree, sigma2):
    """Return the n by n matrix of k(x, y) over the rows of `points`.

    If `degree` is not None, k(x, y) = (1 + x.y)^degree.
    If `sigma2` is not None, k(x, y) = exp(-|x - y|^2 / (2 sigma2)). If both are None, k(x, y) = x.y.
    """
    if sigma2 is not None:
        return np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / (2 * sigma2))
    return points @ points.T if degree is None else (1 + points @ points.T) ** degree


def centred_matrix(points, degree, sigma2):
    """Return K - JK - KJ + JKJ, where K holds k(x, y) over the n rows of `points`, and every entry of J is 1/n.

    If `degree` is not None, k(x, y) = (1 + x.y)^degree.
    If `sigma2` is not None, k(x, y) = exp(-|x - y|^2 / (2 sigma2)). If both are None, k(x, y) = x.y.
    """
    matrix = kernel_matrix(points, degree, sigma2)
    return matrix - matrix.mean(axis=0) - matrix.mean(axis=1, keepdims=True) + matrix.mean()


# What the hidden data of each model vary, beside the difficulty.
KERNELS = {"family": ("polynomial", "gaussian", "linear")}
VARIED = {kernel_matrix: KERNELS, centred_matrix: KERNELS}
