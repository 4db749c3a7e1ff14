# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def soft_objective(points, y, w, C):
    """Return the soft-margin SVM's objective at `w`: half its squared length, plus `C` times the sum of the slacks.

    `points` has a row for each point, and `y` has their labels, -1 or 1. There is no bias. A point's slack is the
    amount by which its label times its score falls short of 1, or 0 if it does not.
    """
    return w @ w / 2 + C * np.maximum(0, 1 - y * (points @ w)).sum()


def boosted_weights(y, predicted, weights):
    """Return the points' weights after one round of AdaBoost, as an array that adds up to 1.

    `y` has the true labels and `predicted` the weak learner's, each -1 or 1. `weights` has the weights before the
    round, which add up to 1; if it is None, they are equal. With weighted error e, the weak learner's vote is
    `np.log((1 - e) / e) / 2`.
    """
    weights = np.full(len(y), 1 / len(y)) if weights is None else weights
    error = weights[y != predicted].sum()
    alpha = np.log((1 - error) / error) / 2
    scaled = weights * np.exp(-alpha * y * predicted)
    return scaled / scaled.sum()


# What the hidden data of each model vary, beside the difficulty.
VARIED = {boosted_weights: {"first_round": (True, False)}}
