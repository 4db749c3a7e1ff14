# mypy: ignore-errors
"""Model solutions for the code form, as a student would write them. Each docstring is the task as it is set."""

import numpy as np


def perceptron(points, y, w, updates, zero):
    """Run the perceptron with no bias, and return its final weights as an array.

    `points` has a row for each point, and `y` has their labels, -1 or 1. Start at `w`, or at zero if it is None.
    Visit the points in order, round and round. A mistake adds the label times the point to the weights, and the run
    goes on with the next point. A score of 0 predicts 1 if `zero` is "positive", predicts -1 if it is "negative", and
    is always a mistake if it is "mistake". Stop when every point is right, or after `updates` updates unless that is
    None.
    """
    w = np.zeros(points.shape[1]) if w is None else w
    right_at_zero = {"positive": 1, "negative": -1, "mistake": 0}[zero]
    at = right = made = 0
    while right < len(y) and made != updates:
        if (np.sign(w @ points[at]) or right_at_zero) == y[at]:
            right += 1
        else:
            w, right, made = w + y[at] * points[at], 0, made + 1
        at = (at + 1) % len(y)
    return w


def logistic_step(points, y, w, step, intercept):
    """Return the weights after one step of gradient ascent on logistic regression's log-likelihood, as an array.

    `points` has a row for each point, and `y` has their labels, 0 or 1. The log-likelihood is a sum over the points,
    in natural logarithms, and `step` is the step size. Start at `w`, or at zero if it is None. If `intercept` is true,
    put a constant 1 in front of each point as its first feature.
    """
    X = np.column_stack([np.ones(len(y)), points]) if intercept else points
    w = np.zeros(X.shape[1]) if w is None else w
    return w + step * (y - 1 / (1 + np.exp(-X @ w))) @ X


# What the hidden data of each model vary, beside the difficulty.
VARIED = {
    perceptron: {
        "zero": ("positive", "negative", "mistake"),
        "updates": (0, 0, 1, 2, 3),
        "given.w": (..., [1, -2], [-1, 0]),
    },
    logistic_step: {"intercept": (True, False)},
}
