"""The statements of weeks 1 to 4 that a computation can bear out."""

from itertools import pairwise

import numpy as np
from numpy.linalg import eigh, eigvalsh, matrix_rank, norm
from scipy import stats

from tests.topics.kmeans import oracle
from tests.topics.statements.keyed import assert_keyed, best_on, normal, same

CROSS = np.array([[2, 0], [-2, 0], [0, 1], [0, -1]])


def covariance(points):
    return np.cov(np.transpose(points), bias=True)


def centred(points):
    return points - points.mean(0)


def polynomial(points, degree):
    return (1 + points @ points.T) ** degree


def centred_matrix(matrix):
    return centred(centred(matrix).T)


def test_pca():
    points = centred(normal(30, 3) @ normal(3, 3, seed=1))
    matrix = covariance(points)
    values, vectors = eigh(matrix)
    top, x, w = vectors[:, 1:], points[0], normal(3, seed=2)
    projection = np.linalg.lstsq(w[:, None], x)[0] * w
    unit, residues = w / norm(w), points - np.outer(points @ vectors[:, 2], vectors[:, 2])
    spread = np.sqrt(3) * np.vstack([np.diag(np.sqrt([5, 3, 1])), -np.diag(np.sqrt([5, 3, 1]))])
    rotation = np.linalg.qr(normal(3, 3, seed=3)).Q
    found = {
        "Its residue ... perpendicular": same((x - projection) @ w, 0),
        "$p$ is at the smaller": norm(x - projection) < norm(x - projection - w),
        "can have a negative entry": covariance([[1, -1], [-1, 1]]).min() < 0,
        "can have a negative eigenvalue": values.min() < 0,
        "the first ... most variance": (points @ vectors[:, 2]).var() > (points @ unit).var(),
        "the last ... most variance": (points @ vectors[:, 0]).var() > (points @ unit).var(),
        r"the projection of $x$ ... is $\frac": same(projection, x @ w / (w @ w) * w),
        "the rows of ... is $A^T A": same(matrix, points.T @ points / 30),
        "top one of ... is 4": same((spread[:, 1:] ** 2).sum(1).mean(), 4),
        "top two of ... is 1": same((spread[:, 2:] ** 2).sum(1).mean(), 1),
        "are sure to have mean zero": same(residues.mean(0), 0),
        "are sure to have variance zero": same(residues.var(0), 0),
        "one feature by 10 can turn": CROSS.var(0).argmax() != (CROSS * (1, 10)).var(0).argmax(),
        "each feature by 10 can turn": not same(abs(eigh(covariance(10 * points))[1]), abs(vectors)),
        "residue of $x$ has squared length $x^T x": same(norm(x - top @ top.T @ x) ** 2, x @ x - norm(x @ top) ** 2),
        "quantity $w^T C w$ ... projections": same(((points @ unit) ** 2).mean(), unit @ matrix @ unit),
        "five centred ... is 4": matrix_rank(centred(normal(5, 10))) == 4,
        "six centred ... is 4": matrix_rank(centred(normal(6, 10))) == 4,
        "largest eigenvalue ... above": values[-1] > points.var(0).max(),
        "largest eigenvalue ... below": values[-1] < points.var(0).min(),
        "Rotating ... by 1.": same(eigvalsh(covariance(points @ rotation)), values),
        "Doubling ... by 4.": same(eigvalsh(covariance(2 * points)), 4 * values),
        "storing 4 ... fewer": np.empty((4, 10)).size + np.empty((10, 4)).size < 100,
        "storing 6 ... fewer": np.empty((6, 10)).size + np.empty((10, 6)).size < 100,
        "different components. ... are sure": same(covariance(points @ top)[0, 1], 0),
        "different features. ... are sure": same(matrix[0, 1], 0),
    }
    assert_keyed(1, found)


def test_kernels():
    points = centred(normal(14, 2))
    gram, quadratic = points @ points.T, polynomial(points, 2)
    gaussian = np.exp(-(norm(points[:, None] - points, axis=2) ** 2) / 2)
    variances = eigvalsh(covariance(points))
    angles, steps = np.linspace(0, 3, 14), np.linspace(-2, 1.5, 14)
    circle, cubic = 2 * np.c_[np.cos(angles), np.sin(angles)], np.c_[steps, np.sqrt(4 - steps**3)]
    features = np.diag([2, 1])  # their kernel matrix has the eigenvalue 4, with the eigenvector (1, 0)
    found = {
        "can have a negative entry off": gram.min() < 0,
        "can have a negative entry on": gram.diagonal().min() < 0,
        "kernel $x^T y$, kernel PCA is sure": same(eigvalsh(gram)[-2:] / 14, variances),
        "^2$, kernel PCA is sure": same(eigvalsh(centred_matrix(quadratic))[-2:] / 14, variances),
        "are sure to have the same non-zero": same(eigvalsh(gram)[-2:], eigvalsh(points.T @ points)),
        "centred kernel matrix in ... $n$ times": same(eigvalsh(gram)[-1], 14 * variances[-1]),
        "sum of two kernels is sure": eigvalsh(gram + gaussian)[0] > 0,
        "difference of two kernels is sure": eigvalsh(gram - gaussian)[0] > 0,
        "product of two ... is sure": eigvalsh((1 + quadratic) * gaussian)[0] > 0,
        "ratio of two ... is sure": eigvalsh(1 / gaussian[:2, :2])[0] > 0,
        "Centring after ... is sure": same(centred_matrix(quadratic).sum(), 0),
        "Centring before ... is sure": same(quadratic.sum(), 0),
        "can find more than $d$": matrix_rank(centred_matrix(quadratic), 1e-9) > 2,
        "can find more than $n$": matrix_rank(centred_matrix(gaussian), 1e-9) > 14,
        "$p = 2$ needs exactly 6": matrix_rank(quadratic) == 6,
        "$p = 3$ needs exactly 10": matrix_rank(polynomial(points, 3)) == 10,
        "before it is centred, has rank 3": matrix_rank(gaussian[:3, :3], 1e-9) == 3,
        "after it is centred, has rank 2": matrix_rank(centred_matrix(gaussian[:3, :3]), 1e-9) == 2,
        "curve $x_1^2 ... is two": matrix_rank(polynomial(circle, 2)) < 6,
        "curve $x_1^3 ... is two": matrix_rank(polynomial(cubic, 2)) < 6,
        "v/2$, ... length one": same(norm(features @ [1 / 2, 0]), 1),
        "v/4$, ... length a half": same(norm(features @ [1 / 4, 0]), 1 / 2),
    }
    assert_keyed(2, found)


def line(*values):
    return oracle.exact([[value] for value in values])


def test_kmeans():
    samples = [oracle.exact((9 * normal(8, 2, seed=seed)).round().tolist()) for seed in range(20)]
    runs = [(points, oracle.history(points, points[:3], None)) for points in samples]
    rectangle = oracle.exact([[0, 0], [4, 0], [0, 2], [4, 2]])
    long_sides, short_sides = (oracle.history(rectangle, start, None)[-1] for start in (rectangle[::2], rectangle[:2]))
    five, start = line(0, 1, 2, 3, 8), [1, 2, 2, 1, 2]
    spread, corner = line(0, 1, 2, 20, 30), oracle.exact([[0, 0], [6, 0], [0, 6]])
    wasteful = oracle.history(spread, spread[:4], None)[-1]
    values, places = np.array([0, 1, 8]), np.arange(9)
    found = {
        "objective after that pass is the lower": all(
            oracle.objective(points, later) < oracle.objective(points, earlier)
            for points, passes in runs
            for earlier, later in pairwise(passes[:-1])
        ),
        "is sure to reach ... lowest": oracle.objective(rectangle, long_sides)
        <= oracle.objective(rectangle, short_sides),
        "initial centroids in K-means can change": long_sides != short_sides,
        "training points in K-means can change": any(
            oracle.history(points[::-1], points[:3], None)[-1][::-1] != passes[-1] for points, passes in runs
        ),
        "in cluster 2, ... is 2": oracle.assign(line(0), line(-1, 1, 9), [2]) == [2],
        "in cluster 3, ... is 1": oracle.assign(line(0), line(-1, 1, 9), [3]) == [1],
        "one point's label ... it can change": [
            labels[3] for labels in oracle.history(five, oracle.means(five, start, 2), start)
        ][:2]
        == [2, start[3]],
        "whole labelling ... it can change": any(len(set(map(tuple, passes))) < len(passes) - 1 for _, passes in runs),
        "can become smaller": len(set(oracle.assign(line(0, 1, 5, 6), line(0, 3, 6), [1, 2, 2, 3]))) < 3,
        "whose distance ... 16 times": np.divide(*oracle.chances(line(0, 4, 1), [1])[1:]) == 16,
        "whose squared distance ... is 4 times as": np.divide(*oracle.chances(line(0, 2, 1), [1])[1:]) == 4,
        "can be a point that lies very": oracle.chances(line(0, 1, 99), [1])[1] > 0,
        "can be a point that lies directly": oracle.chances(line(0, 0, 99), [1])[1] > 0,
        "The mean of ... squared": best_on(places, lambda place: -((values - place) ** 2).sum()) == values.mean(),
        "The mean of ... plain": best_on(places, lambda place: -abs(values - place).sum()) == values.mean(),
        "a K-means result ... is sure": oracle.objective(spread, wasteful) <= oracle.objective(spread, [1, 1, 1, 2, 3]),
        "Multiplying the first ... can change": oracle.assign([[0, 0]], [[1, 0], [0, 2]], None)
        != oracle.assign([[0, 0]], [[10, 0], [0, 2]], None),
        "probability in k-means++ can rise": oracle.chances(line(0, 1, 10), [1, 3])[1]
        > oracle.chances(line(0, 1, 10), [1])[1],
        "is sure to be the mean of": len({oracle.d2([2, 2], centroid) for centroid in corner}) == 1,
    }
    assert_keyed(3, found)


def responsibilities(values, weights, means):
    joints = np.array(weights) * stats.norm.pdf(np.array(values)[:, None], means)
    return joints / joints.sum(1, keepdims=True)


def test_estimation():
    chances, rates = np.linspace(0, 1, 1201), np.arange(1, 41) / 8
    sample, many_samples = np.array([1, 3, 8]), normal(40_000, 3)
    shares, twins = responsibilities(sample, [0.3, 0.7], [2, 5]), responsibilities(sample, [0.3, 0.7], [2, 2])

    def posterior(a, b, ones, zeros):
        density = stats.beta.pdf(chances, a, b) * chances**ones * (1 - chances) ** zeros
        return density / density.sum()

    def log_likelihood_gain(variance):
        return (stats.norm.logpdf(sample, 4, variance**0.5) - stats.norm.logpdf(sample, 0, variance**0.5)).sum()

    def with_spike(width):
        return np.prod(stats.norm.pdf(sample, 1, width) + stats.norm.pdf(sample, 4, 3))

    fall_in_squares = (sample**2 - (sample - 4) ** 2).sum()
    found = {
        "Observing a one ... (a + 1, b)": same(posterior(2, 3, 1, 0), posterior(3, 3, 0, 0)),
        "Observing a zero ... (a + 1, b)": same(posterior(2, 3, 0, 1), posterior(3, 3, 0, 0)),
        "are sure to add up ... components $k$": same(shares.sum(1), 1),
        "are sure to add up ... values $i$": same(shares.sum(0), 1),
        "MLE of the mean is correct": abs(many_samples.mean()) < 0.02,
        "MLE of the variance is too low": many_samples.var(1).mean() < 0.98,
        "continuous distribution can be": stats.uniform.pdf(0.2, 0, 0.5) > 1,
        "a Poisson ... is $4$": best_on(rates, lambda rate: stats.poisson.pmf(sample, rate).prod()) == 4,
        "exponential ... is $1/4$": best_on(rates, lambda rate: stats.expon.pdf(sample, 0, 1 / rate).prod()) == 1 / 4,
        "variance $1$ ... ^2/2$": same(log_likelihood_gain(1), fall_in_squares / 2),
        "variance $2$ ... ^2/4$": same(log_likelihood_gain(2), fall_in_squares / 4),
        "The mean of the ... $2/5$": same(stats.beta.mean(2, 3), 2 / 5),
        "The mode of the ... $1/3$": same(chances[posterior(2, 3, 0, 0).argmax()], 1 / 3),
        "$[0, 1]$, ... is sure": same(chances[posterior(1, 1, 3, 1).argmax()], 3 / 4),
        "$[0, 1/2]$, ... is sure": same(chances[(posterior(1, 1, 3, 1) * (chances <= 1 / 2)).argmax()], 3 / 4),
        "(2, 2)$ ... to the MLE than": posterior(2, 2, 9, 3) @ chances > 5 / 8,
        "(9, 9)$ ... to the MLE than": posterior(9, 9, 9, 3) @ chances > 5 / 8,
        "and equal weights ... is sure": responsibilities([0], [0.5, 0.5], [0, 1]).argmax() == 0,
        "unequal weights ... is sure": responsibilities([0], [0.1, 0.9], [0, 1]).argmax() == 0,
        "two mixed Gaussians ... has no": with_spike(1e-9) > 1e5 * with_spike(1e-3),
        "strictly concave ... above": np.log(sample[:2].mean()) > np.log(sample[:2]).mean(),
        "two means after ... are sure": same(*(sample @ twins / twins.sum(0))),
        "two weights after ... are sure": same(*twins.mean(0)),
    }
    assert_keyed(4, found)
