"""The statements of weeks 1 and 2 that a computation can bear out, on random data or on their own counter-example."""

import numpy as np
import pytest
from numpy.linalg import eigh, eigvalsh, matrix_rank

from problems.topics.concept import facts_of

RANDOM = np.random.default_rng(0).normal(size=(5, 10))
X = RANDOM - RANDOM.mean(0)
CROSS = np.array([[2, 0], [-2, 0], [0, 1], [0, -1]])
J = np.full((5, 5), 1 / 5)
K = (1 + RANDOM[:, :2] @ RANDOM[:, :2].T) ** 2
CENTRED = K - J @ K - K @ J + J @ K @ J
GAUSSIAN = np.exp(-((RANDOM[:, None, :2] - RANDOM[:, :2]) ** 2).sum(2) / 2)


def covariance(points):
    return np.cov(points.T, bias=True)


VALUES, VECTORS = eigh(covariance(X))
TOP = VECTORS[:, -2:]
RESIDUES = X - X @ TOP @ TOP.T
LINE = np.linspace(-2, 2, 9)
HOLDS = {
    "error-is-dropped-sum": np.isclose((RESIDUES**2).sum(1).mean(), VALUES[:-2].sum()),
    "point-error-by-coordinates": np.allclose((RESIDUES**2).sum(1), (X**2).sum(1) - ((X @ TOP) ** 2).sum(1)),
    "residues-stay-centred": np.allclose(RESIDUES.mean(0), 0),
    "eigenvalues-sum-to-variances": np.isclose(VALUES.sum(), X.var(0).sum()),
    "top-eigenvalue-below-feature": VALUES[-1] < X.var(0).max(),
    "n-nonzero-eigenvalues": matrix_rank(X) == 5,
    "scores-uncorrelated": np.isclose(covariance(X @ TOP)[0, 1], 0),
    "rotation-keeps-eigenvalues": np.allclose(eigvalsh(covariance(X @ VECTORS)), VALUES),
    "doubling-doubles-eigenvalues": np.allclose(eigvalsh(covariance(2 * X)), 2 * VALUES),
    "feature-units-irrelevant": CROSS.var(0).argmax() == (CROSS * (1, 10)).var(0).argmax(),
    "gram-shares-eigenvalues": np.allclose(eigvalsh(X @ X.T)[-4:], eigvalsh(X.T @ X)[-4:]),
    "gram-eigenvalue-is-variance": np.isclose(eigvalsh(X @ X.T)[-1], VALUES[-1]),
    "kernels-multiply": eigvalsh(K * GAUSSIAN)[0] > 0,
    "kernels-subtract": eigvalsh(GAUSSIAN - K)[0] > 0,
    "centred-rows-sum-to-zero": np.allclose(CENTRED.sum(1), 0),
    "centred-matrix-invertible": matrix_rank(CENTRED, 1e-9) == 5,
    "more-components-than-features": matrix_rank(CENTRED, 1e-9) > 2,
    "quadratic-has-six-features": matrix_rank((1 + RANDOM.T[:, :2] @ RANDOM.T[:, :2].T) ** 2) == 6,
    "cubic-flat-under-quadratic": matrix_rank(LINE[:, None] ** np.array([0, 1, 3, 2, 4, 6])) < 6,
}


@pytest.mark.parametrize("name", HOLDS)
def test_the_bank_agrees_with_the_computation(name):
    assert facts_of("1-2")[name].true == HOLDS[name]
