# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def e_step(values, weights, means, variances, component):
    """Return one component's responsibility for each of the `values`, as an array.

    `weights`, `means` and `variances` have an entry for each component of a Gaussian mixture on a line.
    `component` counts from 1.
    """
    densities = np.exp(-((values[:, None] - means) ** 2) / (2 * variances)) / np.sqrt(2 * np.pi * variances)
    joint = weights * densities
    return joint[:, component - 1] / joint.sum(axis=1)


def new_mean(values, lambdas):
    """Return a component's mean after the M step of EM.

    `lambdas` has its responsibility for each of the `values`.
    """
    return lambdas @ values / lambdas.sum()


def new_variance(values, lambdas):
    """Return a component's variance after the M step of EM, which is taken about its new mean.

    `lambdas` has its responsibility for each of the `values`.
    """
    return lambdas @ (values - new_mean(values, lambdas)) ** 2 / lambdas.sum()
