"""Each method in floating point, from its printed task alone.

A function takes the task's numbers in the order in which they are printed, and returns the values of each step.
The wrong step is the first whose printed values are not those.
"""

import re

import numpy as np
from scipy import special, stats

from grader import solve
from tests.topics.floats import close

NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
# What is printed with digits, but is no number of the data.
NAMES = r"_[0-9]|\^[0-9]|\\frac\{1\}\{2\}|(?:[Cc]lass|[Ff]eature|cluster|label) \$?[-+]?[012]|y = 1 "


def variance_along(*numbers):
    points, w = np.reshape(numbers[:6], (3, 2)), np.array(numbers[6:])
    cov = np.cov(points.T, bias=True)
    return points.mean(axis=0), np.diag(cov), cov[0, 1], w @ cov @ w, np.var(points @ w / np.linalg.norm(w))


def residue(a, b, u, v):
    [c], [error], *_ = np.linalg.lstsq([[u], [v]], [a, b], rcond=None)
    return a * u + b * v, c, [a - c * u, b - c * v], error


def kernel_score(a, b, c, d, *_):
    features = np.array([np.outer(x, x).ravel() for x in ([1, a, b], [1, c, d])])
    centred = features - features.mean(axis=0)
    gram, mu = features @ features.T, np.linalg.eigvalsh(centred @ centred.T)[-1]
    alpha = np.array([1, -1]) / np.linalg.norm(centred[0] - centred[1])
    return gram[np.triu_indices(2)], centred @ centred[0], mu, alpha, np.linalg.norm(centred[0])


def lloyd_pass(*points):
    x = np.array(points)
    old = np.array([x[:3].mean(), x[3:].mean()])
    labels = abs(x[:, None] - old).argmin(axis=1)
    clusters = [x[labels == label] for label in (0, 1)]
    before, after = (sum(cluster.var() * len(cluster) for cluster in pair) for pair in ((x[:3], x[3:]), clusters))
    return old, before, list(map(np.mean, clusters)), after, before - after


def em_mean(p, q, m, first, n, second, a, b, r2):
    def joints(x):
        return stats.norm.pdf(x, [m, n], np.sqrt([first, second])) * [p, q]

    assert abs(joints(b)[0] / joints(b).sum() - r2) <= 0.005
    r1, densities = joints(a)[0] / joints(a).sum(), joints(a) / [p, q] * np.sqrt(2 * np.pi)
    return (a - np.array([m, n])) / np.sqrt([first, second]), densities, r1, np.average([a, b], weights=[r1, r2])


def beta_update(a, b, n, h):
    [mode] = np.roots([-(a + b + n - 2), a + h - 1])  # where the log-posterior's derivative is 0
    return h / n, [a + h, b + n - h], mode, mode - h / n


def descent_step(w, a, s, b, t, eta):
    x, y = np.array([a, b]), np.array([s, t])
    slope = (np.sum(((w + 1) * x - y) ** 2) - np.sum(((w - 1) * x - y) ** 2)) / 2  # exact for a parabola
    errors = (w - eta * slope) * x - y
    return w * x - y, slope, w - eta * slope, errors @ errors, np.sqrt(np.mean(errors**2))


def held_out_ridge(lam, a, s, b, t, c, u):
    [w], *_ = np.linalg.lstsq([[a], [b], [np.sqrt(lam)]], [s, t, 0], rcond=None)
    return [a * a + b * b, a * s + b * t], w, w * c, (w * c - u) ** 2


def information_gain(*counts):
    children = np.reshape(counts, (2, 2))
    parent, entropies = children.sum(axis=0), stats.entropy(children, base=2, axis=1)
    before, after = stats.entropy(parent, base=2), np.average(entropies, weights=children.sum(axis=1))
    return parent[0] / parent.sum(), before, entropies, after, before - after


def posterior(m, n, a, c, b, d):
    estimates = np.array([[a, b], [c, d]]) / [[m], [n]]
    likelihoods = stats.bernoulli.pmf([1, 0], estimates).prod(axis=1)
    joints = likelihoods * [m, n] / (m + n)
    return estimates.ravel(), likelihoods, joints, joints[0] / joints.sum()


def logistic_step(w, a, b, eta):
    def likelihood(w):
        return special.log_expit(w * a) + special.log_expit(-w * b)

    p, slope = special.expit([w * a, w * b]), (likelihood(w + 1e-5) - likelihood(w - 1e-5)) / 2e-5
    return p, [1, 0] - p, slope, w + eta * slope


def mistake_bound(*numbers):
    points, v = np.reshape(numbers[:4], (2, 2)), np.array(numbers[4:])
    radius, margin = np.linalg.norm(points, axis=1).max(), abs(points @ v).min() / np.linalg.norm(v)
    return radius, abs(points @ v), margin, (radius / margin) ** 2


def dual_distance(a, b, c, d, p, q, *z):
    w = np.array([p, -q]) @ [[a, b], [c, d]]
    return w, w @ z, np.hypot(*w), np.linalg.norm(np.outer(w, w) @ z / (w @ w))


def soft_objective(price, a, b, c, d, *w):
    scores = np.array([[a, b], [-c, -d]]) @ w
    slacks = (1 - scores).clip(0)
    return scores, slacks, price * slacks.sum(), np.dot(w, w) / 2 + price * slacks.sum()


def boosting_round(a, b, *_):
    error = a + b
    factor = np.sqrt((1 - error) / error)
    return error, np.log(factor), [factor, 1 / factor], 2 * np.sqrt(error * (1 - error)), a / (2 * error)


def backpropagation(a, b, p, q, r, s, u, v, y, eta):
    sums = np.array([[p, q], [r, s]]) @ [a, b]
    hidden = sums.clip(0)
    slope = ((hidden @ [u + 1, v] - y) ** 2 - (hidden @ [u - 1, v] - y) ** 2) / 2  # exact for a parabola
    return sums, [*hidden, hidden @ [u, v]], 2 * (hidden @ [u, v] - y), slope, u - eta * slope


def agrees(kind, ask, given, answer):
    task, _, steps = solve(kind, given | {"shown": "values"}).wording.situation()
    numbers = map(float, re.findall(NUMBER, re.sub(NAMES, "", task)))
    right = globals()[given["method"].replace("-", "_")](*numbers)
    if ask == "result":
        return close(right[-1], answer)
    printed = [re.findall(rf"(?:=|\\approx) ({NUMBER})\$", line.split("**")[-1]) for line in steps.splitlines()]
    alike = [np.allclose(np.array(theirs, float), ours, atol=6e-5) for theirs, ours in zip(printed, right, strict=True)]
    return alike.index(False) + 1 == answer
