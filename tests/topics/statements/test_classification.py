"""The statements of weeks 7 to 12 that a computation can bear out."""

from itertools import product

import numpy as np
from numpy.linalg import norm
from scipy import stats
from scipy.optimize import linprog, minimize
from scipy.special import expit, softmax
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from tests.topics.statements.keyed import assert_keyed, best_on, normal, same

SQUARE = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
EXCLUSIVE_OR, INCLUSIVE_OR, AND = [0, 1, 1, 0], [0, 1, 1, 1], [0, 0, 0, 1]
TURN = np.array([[1, 1], [-1, 1]]) / np.sqrt(2)
SIGNED = normal(8, 2) + np.array([4, 1])  # points times their labels, which a line through the origin separates


def entropy(*counts):
    return stats.entropy(counts, base=2)


def best_gain(points, labels):
    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(points, labels).tree_
    return stump.impurity[0] - np.average(stump.impurity[1:], weights=stump.n_node_samples[1:])


def predicted(k, points, labels, new_points):
    return KNeighborsClassifier(k).fit(points, labels).predict(new_points).tolist()


def is_separable(points, labels):
    signed = np.c_[points, np.ones(len(points))] * (2 * np.array(labels) - 1)[:, None]
    return linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(points)), bounds=(None, None)).success


def test_trees():
    row, pair, origin = [[0], [1], [2]], np.array([[1, 0], [0, 2]]), [[0, 0]]
    points = normal(30, 2)
    labels, nearest = points[:, 0] > 0, predicted(1, pair, [0, 1], origin)
    found = {
        "$k = 3$ as its setting can make": predicted(3, row, [0, 1, 0], row) != [0, 1, 0],
        "$k = 1$ as its setting can make": predicted(1, row, [0, 1, 0], row) != [0, 1, 0],
        "all in one class has entropy 0": same(entropy(4, 0), 0),
        "half in each class has entropy 1": same(entropy(2, 2), 1),
        "with 70% ... the same entropy": same(entropy(7, 3), entropy(3, 7)),
        "with 50% ... more entropy": entropy(5, 5) > entropy(3, 7),
        "each class's count of points keeps": same(entropy(6, 2), entropy(3, 1)),
        "larger count of points lowers": entropy(6, 1) < entropy(3, 1),
        "one feature by 10, ... can change": predicted(1, pair * (10, 1), [0, 1], origin) != nearest,
        "each feature by 10, ... can change": predicted(1, pair * 10, [0, 1], origin) != nearest,
        "decision tree that ... is sure": DecisionTreeClassifier().fit(SQUARE, EXCLUSIVE_OR).score(SQUARE, EXCLUSIVE_OR)
        == 1,
        "straight line that ... is sure": is_separable(SQUARE, EXCLUSIVE_OR),
        "larger of two ... can be above": entropy(1, 1) > entropy(3, 1),
        "weighted mean of two ... can be above": (entropy(1, 1) + entropy(2, 0)) / 2 > entropy(3, 1),
        "$(4, 4)$ ... exactly": same(best_gain(np.c_[range(8)], [0] * 4 + [1] * 4), 1),
        "$(6, 2)$ ... exactly": same(best_gain(np.c_[range(8)], [0] * 6 + [1] * 2), 1),
        "exclusive or ... zero gain": same(best_gain(SQUARE, EXCLUSIVE_OR), 0),
        "logical and ... zero gain": same(best_gain(SQUARE, AND), 0),
        "Rotating the ... can change": not same(best_gain(points @ TURN, labels), best_gain(points, labels)),
        "Doubling one ... can change": not same(best_gain(points * (2, 1), labels), best_gain(points, labels)),
    }
    assert_keyed(7, found)


def test_bayes():
    points = np.array([[1, 0], [0, 1], [1, 1], [1, 0], [0, 1], [0, 0], [0, 0]])
    labels, new = [1, 1, 1, 1, 0, 0, 0], np.array([[1, 1]])
    chances = BernoulliNB().fit(points, labels).predict_proba(SQUARE)[:, 1]
    copied = BernoulliNB().fit(points[:, [0, 1, 0]], labels).predict_proba(new[:, [0, 1, 0]])[0, 1]
    grid = np.linspace(-4, 4, 81)

    def is_linear(values):
        return same(values[0] + values[3], values[1] + values[2])

    def log_odds(mean=(1, 2), variances=(1, 1), prior=0.5):
        one, zero = stats.multivariate_normal(mean, variances), stats.multivariate_normal((0, 0))
        return one.logpdf(SQUARE) - zero.logpdf(SQUARE) + np.log(prior / (1 - prior))

    def direction(odds):
        return (odds[1] - odds[0]) / (odds[2] - odds[0])

    def region(prior):
        return (prior * stats.norm.pdf(grid, 1) > (1 - prior) * stats.norm.pdf(grid, -1)).sum()

    def smoothed(ones):
        return np.mean([1] * ones + [0] * (10 - ones) + [1, 0])

    found = {
        "and equal covariances are sure": is_linear(log_odds()),
        "unequal covariances are sure": is_linear(log_odds(variances=[[2, 1], [1, 2]])),
        "Raising the prior ... grow": region(0.8) > region(0.5),
        "$0.2$ to a higher": smoothed(2) > 0.2,
        "$0.8$ to a higher": smoothed(8) > 0.8,
        "copies another one ... can change": not same(copied, chances[3]),
        "the mean of one class can turn": not same(direction(log_odds(mean=(2, 1))), direction(log_odds())),
        "the prior of one class can turn": not same(direction(log_odds(prior=0.9)), direction(log_odds())),
        "wider class is predicted far": stats.norm.pdf(9, 0, 2) > stats.norm.pdf(9),
        "wider class is predicted close": stats.norm.pdf(0, 0, 2) > stats.norm.pdf(0),
        "log-odds of ... is sure": is_linear(np.log(chances / (1 - chances))),
        "posterior of class 1 ... is sure": is_linear(chances),
    }
    assert_keyed(8, found)


def perceptron_trace(points, labels):
    trace = [np.zeros(points.shape[1])]
    for point, label in list(zip(points, labels)) * 200:
        if (1 if trace[-1] @ point >= 0 else -1) != label:
            trace.append(trace[-1] + label * point)
    return np.array(trace)


def test_perceptron():
    points = normal(30, 2, seed=3)
    labels, scores = np.sign(points @ (1, 2)), np.linspace(-5, 5, 11)
    trace, doubled = perceptron_trace(points, labels), perceptron_trace(2 * points, labels)
    corners, weights = 2 * SQUARE - 1, normal(50, 2)
    short_run = perceptron_trace(np.array([[1, 0], [0, 1], [0.6, 0.8]]), [-1, -1, 1])  # every point has length 1
    changes = np.diff(norm(short_run, axis=1) ** 2)
    grid = np.linspace(-9, 9, 181)
    found = {
        "label $-1$ has ... updates": len(perceptron_trace(np.ones((1, 1)), [-1])) > 1,
        "label $+1$ has ... updates": len(perceptron_trace(np.ones((1, 1)), [1])) > 1,
        "is sure to have zero training": (np.sign(points @ trace[-1]) == labels).all(),
        "can learn the inclusive": is_separable(SQUARE, INCLUSIVE_OR),
        "can learn the exclusive": is_separable(SQUARE, EXCLUSIVE_OR),
        r"+ \sigma(-z)$ is equal": same(expit(scores) + expit(-scores), 1),
        r"\cdot \sigma(-z)$ is less": (expit(scores) * expit(-scores) < 1).all(),
        "is sure to be a vector with whole": same(trace, trace.round()),
        "towards 0, ... grows": (np.diff(expit(scores[:6]), 2) > 0).all(),
        "final $w$ of ... by 2": same(doubled[-1], 2 * trace[-1]),
        "number of mistakes of ... by 1": len(doubled) == len(trace),
        "update can make ... fall": changes.min() < -1.001,
        "update can make ... rise": changes.max() > 1.001,
        "exactly 14 are separable": sum(is_separable(SQUARE, labels) for labels in product((0, 1), repeat=4)) == 14,
        "is possible ... $(-2, -4)$": ((weights @ (1, 2) >= 0) != (weights @ (-2, -4) >= 0)).any(),
        "is possible ... $(2, 4)$": ((weights @ (1, 2) >= 0) != (weights @ (2, 4) >= 0)).any(),
        "$x_1 + 2x_2$, ... are sure": is_separable(points, labels > 0),
        "$x_1 x_2$, ... are sure": is_separable(corners, corners.prod(1) > 0),
        "the same label. ... has a max": abs(best_on(grid, lambda w: expit(w) * expit(2 * w))) < 9,
        "different labels. ... has a max": abs(best_on(grid, lambda w: expit(w) * expit(-2 * w))) < 9,
        r"of 0.8 ... = \ln 4": same(expit(np.log(4)), 0.8),
        r"of 0.2 ... = -\ln 4": same(expit(-np.log(4)), 0.2),
    }
    assert_keyed(9, found)


def svm(signed, price=None):
    """Return the weights and multipliers for points that have been multiplied by their labels."""
    signed = np.array(signed, float)

    def negated_dual(alpha):
        return norm(alpha @ signed) ** 2 / 2 - alpha.sum(), signed @ (alpha @ signed) - 1

    bounds = [(0, price)] * len(signed)
    alpha = minimize(negated_dual, np.zeros(len(signed)), jac=True, bounds=bounds, method="SLSQP", tol=1e-14).x
    return alpha @ signed, alpha


def test_svm():
    w, alpha = svm(SIGNED)
    is_support, scores = alpha > 1e-6, SIGNED @ w
    without_support = svm(SIGNED[~is_support])[0]
    errors = sum(svm(np.delete(SIGNED, place, 0))[0] @ SIGNED[place] <= 0 for place in range(8))
    lopsided_w, lopsided_alpha = svm([[1], [2]])  # x = -1 with label -1, and x = 2 with label +1
    trial = abs(normal(8))
    found = {
        "A training point can lie": (abs(scores) < 0.999).any(),
        r"$\alpha_i > 0$ from ... can change": not same(without_support, w),
        r"$\alpha_i = 0$ from ... can change": not same(svm(SIGNED[is_support])[0], w),
        "Deleting a training ... wider": norm(without_support) < norm(w),
        "can have exactly five": (svm(np.eye(5))[1] > 0.5).all(),
        "can have exactly zero": not is_support.any(),
        "halves the ... weight vector": same(svm(2 * SIGNED)[0], w / 2),
        ", every point that is a support": same(scores[is_support], 1),
        ", every point that is on": (svm([[1, 0], [1, 1]])[1] > 1e-6).all(),
        r"are sure to satisfy $\sum \alpha_i =": same(alpha.sum(), w @ w),
        r"are sure to satisfy $\sum \alpha_i y_i": same(lopsided_alpha @ (-1, 1), 0),
        "shift to ... can change": not same(norm(svm([[2], [2]])[0]), norm(svm([[1], [3]])[0])),
        "turn round ... can change": not same(norm(svm(SIGNED @ TURN)[0]), norm(w)),
        "can be below its": errors < is_support.sum(),
        "can be above its": errors > is_support.sum(),
        "training set of ... is sure": same(scores.min(), 1),
        "positive class of ... is sure": same(2 * lopsided_w, 1),
        "dual objective ... at most": trial.sum() - norm(trial @ SIGNED) ** 2 / 2 <= w @ w / 2,
    }
    assert_keyed(10, found)


def test_ensembles():
    mixed = normal(12, 2) + np.array([1, 0])
    (w, alpha), dearer_w = svm(mixed, 1), svm(mixed, 5)[0]
    scores, is_full, is_zero = mixed @ w, alpha > 1 - 1e-6, alpha < 1e-6
    is_wrong = np.arange(10) < 2
    reweighted = softmax(np.where(is_wrong, 1, -1) * np.log(0.8 / 0.2) / 2)
    bags = np.random.default_rng(0).integers(200, size=(4000, 200))

    def total_slack(w):
        return np.maximum(0, 1 - mixed @ w).sum()

    def variance_of_average(correlation):
        return (correlation + (1 - correlation) * np.eye(500)).mean()

    found = {
        "AdaBoost raises ... wrong": reweighted[0] > 0.1,
        "AdaBoost raises ... right": reweighted[-1] > 0.1,
        "is in about 63%": abs((bags == 0).any(1).mean() - 0.63) < 0.03,
        "equals $C$ ... can be mis": (scores[is_full] < 0).any(),
        "is zero ... can be mis": (scores[is_zero] < 0).any(),
        "very large, ... to the hard": same(svm(SIGNED, 1e4)[0], svm(SIGNED)[0]),
        "very small, ... to the zero": same(svm(SIGNED, 1e-9)[0], 0),
        "< 1$ from ... can change": not same(svm(mixed[scores > 0.999], 1)[0], w),
        "> 1$ from ... can change": not same(svm(mixed[scores < 1.001], 1)[0], w),
        "< C$ in ... is sure": same(scores[~is_full & ~is_zero], 1),
        "= C$ in ... is sure": same(scores[is_full], 1),
        "can raise the optimum's length": norm(dearer_w) > norm(w),
        "can raise the optimum's total": total_slack(dearer_w) > total_slack(w) + 1e-6,
        "correlation 0. As ... to zero": variance_of_average(0) < 0.01,
        "correlation 0.5. ... to a half": abs(variance_of_average(0.5) - 0.5) < 0.01,
        "the new weights, ... 0.5 in all": same(reweighted[is_wrong].sum(), 0.5),
        "gets both ... is 1 times": same(reweighted[0], reweighted[1]),
        "gets just one ... is 4 times": same(reweighted[0], 4 * reweighted[-1]),
    }
    assert_keyed(11, found)


def test_networks():
    u = np.linspace(-4, 4, 33)
    hinge, perceptron, zero_one = np.maximum(0, 1 - u), np.maximum(0, -u), 1.0 * (u < 0)
    logistic, squared, scores = np.log1p(np.exp(-u)), (u - 1) ** 2, normal(10)
    incoming, outgoing = np.array([1, 2]), np.array([3, 5])

    def is_convex(values):
        return (np.diff(values, 2) > -1e-9).all()

    def output(incoming, outgoing):
        return np.maximum(0, incoming) @ outgoing

    found = {
        "hinge loss is a convex": is_convex(hinge),
        "zero-one loss is a convex": is_convex(zero_one),
        "can have a positive hinge": hinge[u >= 0].any(),
        "can have a positive perceptron": perceptron[u >= 0].any(),
        "hinge loss is equal to 0": hinge[-1] == 0,
        "logistic loss is equal to 0": logistic[-1] == 0,
        "sigmoid unit can give": expit(u).max() >= 3,
        "one softmax. ... must": same(softmax(scores).sum(), 1),
        "ten sigmoids. ... must": same(expit(scores).sum(), 1),
        "perceptron loss can be below": (perceptron < zero_one).any(),
        "hinge loss can be below": (hinge < zero_one).any(),
        "squared loss goes up": (np.diff(squared[u > 1]) > 0).all(),
        "logistic loss goes up": (np.diff(logistic[u > 1]) > 0).all(),
        "are sure to minimise the summed perceptron": perceptron[u == 0].item() == perceptron.min(),
        "are sure to minimise the summed hinge": hinge[u == 0].item() == hinge.min(),
        "Multiplying every ... can change": not same(softmax(2 * scores), softmax(scores)),
        "Increasing every ... can change": not same(softmax(scores + 2), softmax(scores)),
        "the first is ... (a - b)": same(softmax(scores[:2])[0], expit(scores[0] - scores[1])),
        "and keep their ... can change": output(incoming[::-1], outgoing) != output(incoming, outgoing),
        "and swap their ... can change": output(incoming[::-1], outgoing[::-1]) != output(incoming, outgoing),
        "has a hidden layer, ... is sure": is_convex((u * u - 1) ** 2),
    }
    assert_keyed(12, found)
