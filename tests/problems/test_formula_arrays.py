"""An author's vectors and matrices, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import special, stats

from problems.answers import exact
from problems.parsing.arrays import UnbrokenTie
from problems.parsing.formula import calculate, holds
from problems.parsing.values import Refused, Unreadable

SAME_IN_NUMPY = [
    "np.linalg.inv(X.T @ X + 2*np.eye(3)) @ X.T @ y",
    "np.linalg.solve(A, v)",
    "np.linalg.pinv(X.T) @ v",
    "np.linalg.pinv(np.outer(v, y))",
    "np.linalg.det(A) + np.trace(A) + np.linalg.det(A[:2, :2])",
    "np.linalg.matrix_rank(np.outer(v, v) + np.outer(X[0], X[0]))",
    "np.linalg.norm(X - v, axis=1)",
    "np.linalg.norm(v, 1) + np.linalg.norm(A)",
    "(X - X.mean(axis=0)) / 2 * v + 1",
    "X.var(axis=1, ddof=1) + np.std(y) + np.median(y) + np.prod(v)",
    "np.dot(v, v) + X.max() + X.min(axis=0) + X.shape[0]",
    "np.where(X @ v >= 0, 1, -1) * np.maximum(0, 1 - y) ** 2",
    "np.sum(y != X[:, 1]) + np.sum((y > 0) & (X[:, 0] < 1))",
    "X[y >= y[0]].sum(axis=0) + X[-1, ::-1]",
    "np.column_stack([np.ones(4), X]) @ np.concatenate([[1], v])",
    "np.diag(np.diag(A)) + np.abs(A) % 3",
    "np.cumsum(np.unique(X)) + np.sum(np.mean(X, 1))",
    "[a * b for a, b in zip(y, X[:, 0]) if a != 99]",
    "np.exp(-np.sum(X**2, axis=1) / 8)",
]
OTHERWISE = {
    "sigmoid(X @ v)": "special.expit(X @ v)",
    "softmax(v)": "special.softmax(v)",
    "entropy(abs(y) + [1, 0, 0, 0])": "stats.entropy(abs(y) + [1, 0, 0, 0], base=2)",
    "cov(X)": "np.cov(X.T, bias=True)",
    "eigvals(S)": "np.linalg.eigvalsh(S)[::-1]",
    "eigvals(outer(v, v) + eye(3))": "np.linalg.eigvalsh(np.outer(v, v) + np.eye(3))[::-1]",
    "outer(eigvec(S, 1), eigvec(S, 1))": "np.outer(*[np.linalg.eigh(S)[1][:, 0]] * 2)",
    "argmin(y + [0.1, 0.2, 0.3, 0.4]) + argsort(v + [0.1, 0.2, 0.3])": "np.argmin(y) + np.argsort(v, stable=True)",
}


@pytest.mark.parametrize("formula", [*SAME_IN_NUMPY, *OTHERWISE])
def test_against_numpy(formula):
    rng = np.random.default_rng(0)
    for _ in range(4):
        names = {"X": rng.integers(-3, 4, (4, 3)), "y": rng.integers(-5, 6, 4), "v": rng.integers(-3, 4, 3)}
        names["A"] = rng.integers(-3, 4, (3, 3)) + np.diag([0, 10, -10])
        names["S"] = names["X"][:2] @ names["X"][:2].T
        ours = calculate(formula, {name: value.tolist() for name, value in names.items()})
        theirs = eval(OTHERWISE.get(formula, formula), {"np": np, "special": special, "stats": stats, **names})
        np.testing.assert_allclose(exact.map_numbers(float, ours), theirs, atol=1e-9)


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        ("u != v", True),
        ("u == v", False),
        ("u > 0", True),
        ("v > 1", False),
        ("any(v > 1)", True),
        ("not u == v", True),
    ],
)
def test_lists_as_conditions(condition, truth):
    assert holds(calculate(condition, {"u": (1, 2), "v": (1, 3)})) is truth


@pytest.mark.parametrize(
    ("formula", "fault", "message"),
    [
        ("inv([[1, 2], [2, 4]])", Refused, "singular"),
        ("eigvals([[0, -1], [1, 0]])", Refused, "not real"),
        ("eigvals([[1, 1, 0], [1, 2, 1], [0, 1, 4]])", Refused, "cubic"),
        ("argmin([1, 2, 1])", UnbrokenTie, "tie"),
        ("eigvec(eye(2))", UnbrokenTie, "repeated"),
        ("eye(2) @ [1, 2, 3]", Unreadable, "a 2 × 2 matrix by a list of 3"),
        ("[1, 2] * [1, 2, 3]", Unreadable, "a matrix product is @"),
        ("eye(2)^-1", Unreadable, "write inv"),
        ("max(eye(2), 0)", Unreadable, "axis=0"),
        ("invv(eye(2))", Unreadable, "the nearest is inv"),
        ("eye(10^6)", Unreadable, "too large"),
        ("ones([10^9, 10^9])", Unreadable, "too large"),
        ("sum(range(10^30))", Unreadable, "too large"),
        ("inv(eye(60) + 1)", Unreadable, "too large"),
        ("[[[1 for a in range(99)] for b in range(99)] for c in range(99)]", Unreadable, "too large"),
        ("[[[v] * 1 for a in v] for v in [range(150)]]", Unreadable, "too large"),
        ("eye(2).__class__", Unreadable, "not arithmetic"),
        ("'a' * 9", Unreadable, "a word"),
    ],
)
def test_a_refusal_names_its_cause(formula, fault, message):
    with pytest.raises(fault, match=message) as raised:
        calculate(formula, {})
    assert raised.type is fault
