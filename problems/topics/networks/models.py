# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def hinge(points, y, w, intercept, averaged):
    """Return the sum of the points' hinge losses `max(0, 1 - y * score)`, or their mean if `averaged` is true.

    `points` has a row for each point, and `y` has their labels. A label is +1, or else it is -1 or 0, and a 0 must be
    taken as -1. A point's score is its dot product with `w`. If `intercept` is true, put a constant 1 in front of each
    point as its first feature.
    """
    scores = w[0] + points @ w[1:] if intercept else points @ w
    losses = np.maximum(0, 1 - np.where(y == 1, scores, -scores))
    return losses.mean() if averaged else losses.sum()


def activate(sums, name):
    if name == "sigmoid":
        return 1 / (1 + np.exp(-sums))
    return np.maximum(sums, 0) if name == "relu" else sums


def forward(point, layers, biases, activation, last):
    """Return the output of a network with one output unit, for the input `point`.

    `layers` has a weight matrix for each layer after the input, with a row for each unit. `biases` has an array for
    each of those layers, or is None if there are no biases. The hidden units apply `activation`, which is "relu" or
    "sigmoid". The output applies `last`, which is "linear" or "sigmoid".
    """
    values = point
    for at, weights in enumerate(layers):
        sums = weights @ values + (0 if biases is None else biases[at])
        values = activate(sums, last if at == len(layers) - 1 else activation)
    return values[0]


# What the hidden data of each model vary, beside the difficulty.
VARIED = {
    hinge: {"intercept": (True, False), "averaged": (True, False)},
    forward: {"biases": (True, False), "activation": ("relu", "sigmoid"), "last": ("linear", "sigmoid")},
}
