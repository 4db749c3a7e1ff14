"""The statements of weeks 5 and 6 that a computation can bear out. Here each point is a row."""

import numpy as np
from numpy.linalg import eigvalsh, inv, lstsq, matrix_rank, norm
from scipy import stats
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import KFold, LeaveOneOut

from tests.topics.statements.keyed import assert_keyed, best_on, normal, same

POINTS, LABELS = normal(8, 2), normal(8, seed=1)


def fit(points, labels=LABELS):
    return lstsq(points, labels)[0]


def errors(points, labels=LABELS):
    return points @ fit(points, labels) - labels


def loss(w):
    return norm(POINTS @ w - LABELS) ** 2


def slope(function, w):
    return np.array([(function(w + step) - function(w - step)) / 2e-4 for step in 1e-4 * np.eye(len(w))])


def ridge(lam, points=POINTS, labels=LABELS):
    return Ridge(lam, fit_intercept=False).fit(points, labels).coef_


def lasso(lam, points=POINTS, labels=LABELS):
    return Lasso(lam / (2 * len(labels)), fit_intercept=False).fit(points, labels).coef_


def test_regression():
    best, start, ones = fit(POINTS), np.ones(2), np.ones(8)
    x, line = np.arange(4.0), POINTS[:, 0]
    skewed, places = np.array([0, 0, 3]), np.arange(4)
    overshoot = slope(lambda w: (w @ POINTS[0] - (start @ POINTS[0] - 1)) ** 2, start)
    found = {
        "that is 1 at every point can change": not same(errors(np.c_[ones, POINTS]), errors(POINTS)),
        "that is 0 at every point can change": not same(errors(np.c_[0 * ones, POINTS]), errors(POINTS)),
        "The line can ... higher": norm(errors(np.vander(line, 2))) > norm(errors(np.vander(line, 3))),
        "has an intercept, ... must add": same(errors(np.c_[ones, POINTS]).sum(), 0),
        "lacks an intercept, ... must add": same(errors(POINTS).sum(), 0),
        "every label of every point doubles": same(fit(POINTS, 2 * LABELS), 2 * best),
        "every feature of every point halves": same(fit(2 * POINTS), best / 2),
        "large enough step size raises": loss(start - 9 * slope(loss, start)) > loss(start),
        "small enough step size raises": loss(start - slope(loss, start) / 99) > loss(start),
        "its gradient is ... divided": same(slope(lambda w: loss(w) / 8, start), slope(loss, start) / 8),
        "its minimiser is ... the same": same(slope(lambda w: loss(w) / 8, best), 0),
        "Gaussian noise ... squared": best_on(places, lambda w: stats.norm.pdf(skewed - w).prod()) == skewed.mean(),
        "Laplace noise ... absolute": best_on(places, lambda w: stats.laplace.pdf(skewed - w).prod()) == 0,
        "too high there, ... positive": (overshoot / POINTS[0] > 0).all(),
        "Gaussian kernel is sure": same(errors(np.exp(-((x[:, None] - x) ** 2)), np.eye(4)[3]), 0),
        "quadratic kernel is sure": same(errors((1 + np.outer(x, x)) ** 2, np.eye(4)[3]), 0),
        "shortest least-squares ... columns": same(errors(POINTS, fit(POINTS.T, start)), 0),
        "is sure to be perpendicular ... predictions": same(errors(POINTS) @ POINTS @ best, 0),
        "is sure to be perpendicular ... labels": same(errors(POINTS) @ LABELS, 0),
        "one training point, ... can move": not same(slope(lambda w: (w @ POINTS[0] - LABELS[0]) ** 2, best), 0),
        "all training points, ... can move": not same(slope(loss, best), 0),
        "fewer points ... can be invertible": matrix_rank(POINTS @ POINTS.T) == 8,
        "more points ... can be invertible": matrix_rank(POINTS.T @ POINTS) == 2,
    }
    assert_keyed(5, found)


def test_regularisation():
    gram, true_w = POINTS.T @ POINTS, np.array([3, -2])
    noise = normal(8, 20_000, seed=2)

    def estimates(lam, points=POINTS, noise_size=1):
        return ridge(lam, points, (points @ true_w)[:, None] + noise_size * noise)

    def mean_error(lam, **changes):
        return ((estimates(lam, **changes) - true_w) ** 2).sum(1).mean()

    def is_map(w, noise_variance, prior_variance):
        noise, prior = stats.norm(0, noise_variance**0.5), stats.norm(0, prior_variance**0.5)
        return same(slope(lambda w: noise.logpdf(POINTS @ w - LABELS).sum() + prior.logpdf(w).sum(), w), 0)

    pair, folds = ([[1, 0], [1, 1]], [1, 1]), list(KFold(5).split(range(20)))
    found = {
        r"Raising $\lambda$ can make ... shorter": norm(ridge(2)) < norm(ridge(1)),
        "tends to zero, ... to 1": same(norm(ridge(1e-9)) / norm(fit(POINTS)), 1),
        "tends to infinity, ... to 0": same(norm(ridge(1e9)) / norm(fit(POINTS)), 0),
        "for training exactly four": sum(0 in training for training, _ in folds) == 4,
        "for validation exactly four": sum(0 in held_out for _, held_out in folds) == 4,
        "The ridge fit ... higher": loss(ridge(1)) > loss(fit(POINTS)),
        "leave-one-out ... on 19": len(next(LeaveOneOut().split(range(20)))[0]) == 19,
        "10-fold ... on 18": len(next(KFold(10).split(range(20)))[0]) == 18,
        "can make all the lasso": not lasso(99).any(),
        "can make all the ridge": not ridge(1e9).any(),
        "least-squares weights are an unbiased": norm(estimates(0).mean(0) - true_w) < 0.03,
        "ridge weights are an unbiased": norm(estimates(5).mean(0) - true_w) < 0.03,
        "more of the ... bias": norm(estimates(5).mean(0) - true_w) > norm(estimates(1).mean(0) - true_w),
        "more of the ... variance": estimates(5).var(0).sum() > estimates(1).var(0).sum(),
        "ridge gives the weights $(2, 0.5)$": same(ridge(1, np.eye(2), [4, 1]), [2, 0.5]),
        "lasso gives the weights $(3, 0)$": same(lasso(2, np.eye(2), [4, 1]), [3, 0]),
        r"of $(XX^T + ... $1/(\mu": same(inv(gram + 3 * np.eye(2)).trace(), (1 / (eigvalsh(gram) + 3)).sum()),
        r"of $(XX^T)^{-1} + ... $1/\mu": same((inv(gram) + 3 * np.eye(2)).trace(), (1 / eigvalsh(gram) + 3).sum()),
        "two features, ... can raise": abs(ridge(1, *pair)[1]) > abs(ridge(0.01, *pair)[1]),
        "one feature, ... can raise": abs(ridge(1, POINTS[:, :1])[0]) > abs(ridge(0.01, POINTS[:, :1])[0]),
        "the noise then doubles": is_map(ridge(1), 1, 1) and is_map(ridge(2), 2, 1),
        "the prior then halves": is_map(ridge(1), 1, 1) and is_map(ridge(1 / 2), 1, 2),
        "variance of the noise ... fall": mean_error(0, noise_size=1 / 2) < mean_error(0),
        "least eigenvalue ... fall": mean_error(0, points=POINTS * (1, 0.1)) < mean_error(0),
        "is guaranteed that some": mean_error(0.1) < mean_error(0),
        "is guaranteed that every": mean_error(99) < mean_error(0),
        r"\rVert^2$ has ... = 6": same(slope(lambda w: loss(w) / 2 + 3 * w @ w, ridge(6)), 0),
        r"\rVert^2/2$ has ... = 3": same(slope(lambda w: loss(w) / 2 + 3 * w @ w / 2, ridge(3)), 0),
    }
    assert_keyed(6, found)
