"""The exact linear algebra and kernels, against NumPy."""

import numpy as np
import pytest
from sympy import Rational

from problems.drawing.sieve import exact_point, exact_points
from problems.errors import InputError, Undefined
from problems.maths import linear
from problems.maths.fits import Equations
from problems.maths.kernels import Kernel


def same(ours, theirs):
    return np.shape(ours) == np.shape(theirs) and np.allclose(np.array(ours, float), theirs, atol=1e-8)


def matrices(count=60):
    """Sixths of every small shape and rank, 0 too, each with a vector as long as a column."""
    rng = np.random.default_rng(5)
    for _ in range(count):
        rows, columns = rng.integers(1, 6, 2)
        inner = rng.integers(0, min(rows, columns) + 2)
        a, b = rng.integers(-2, 3, (rows, inner)) @ rng.integers(-2, 3, (inner, columns)), rng.integers(-9, 10, rows)
        yield exact_points(a, 6), exact_point(b, 4), a / 6, b / 4


def test_products_and_sums():
    for rows, vector, a, b in matrices():
        assert same(linear.gram(rows), a @ a.T) and same(linear.scatter(rows), a.T @ a)
        assert same(linear.product(linear.gram(rows), rows), a @ a.T @ a)
        assert same(linear.combination(vector, rows), b @ a) and same(linear.apply(rows, rows[0]), a @ a[0])
        assert same(linear.plus(rows[0], rows[-1]), a[0] + a[-1]) and same(
            linear.minus(rows[0], rows[-1]), a[0] - a[-1]
        )
        assert same(linear.with_constant(rows), np.c_[np.ones(len(a)), a])


def test_rank_and_inverse():
    singular = set()
    for rows, vector, a, b in matrices(120):
        rank = np.linalg.matrix_rank(a)
        assert linear.rank(rows) == rank
        if len(a) == len(a.T):
            singular.add(rank < len(a))
            if rank == len(a):
                assert same(linear.solve(rows, vector), np.linalg.solve(a, b))
                assert same(linear.inverse(rows), np.linalg.inv(a))
            else:
                with pytest.raises(Undefined):
                    linear.solve(rows, vector)
                with pytest.raises(Undefined):
                    linear.inverse(rows)
    assert singular == {True, False}


def test_the_shortest_solution_is_the_pseudo_inverses_even_with_no_exact_one():
    for rows, vector, a, b in matrices():
        assert same(linear.shortest_solution(linear.gram(rows), vector), np.linalg.pinv(a @ a.T, 1e-11) @ b)
        assert same(linear.least_squares(rows, vector), np.linalg.pinv(a, 1e-11) @ b)
        ridge = np.linalg.solve(a.T @ a + np.eye(len(a.T)) / 2, a.T @ b)
        assert same(linear.least_squares(rows, vector, Rational(1, 2)), ridge)


def test_symmetric_matrices_with_negative_eigenvalues():
    rng = np.random.default_rng(6)
    for _ in range(100):
        half, b = rng.integers(-1, 2, (3, 2)), rng.integers(-5, 6, 3)
        a = half * rng.choice([-1, 1], 2) @ half.T
        assert same(linear.shortest_solution(exact_points(a), exact_point(b)), np.linalg.pinv(a, 1e-11) @ b)
        assert Equations(exact_points(a), exact_point(b)).possible == (np.linalg.eigvalsh(a).min() > -1e-9)


def test_a_whole_multiple_keeps_its_sign():
    assert linear.whole_multiple(exact_point([-4, 0, 6], 9)) == (-2, 0, 3)
    assert linear.whole_multiple(exact_point([0, 0])) == (0, 0)


def test_kernels():
    for rows, _, a, _ in matrices(12):
        assert same(Kernel().matrix(rows), a @ a.T) and same(Kernel(3).matrix(rows), (1 + a @ a.T) ** 3)
        assert same(Kernel(2, constant=0).against(rows, rows[0]), (a @ a[0]) ** 2)
        assert same(Kernel(sigma2=Rational(3, 2)).matrix(rows), np.exp(-((a[:, None] - a) ** 2).sum(axis=2) / 3))


@pytest.mark.parametrize("bad", [{"degree": 0}, {"degree": 21}, {"sigma2": 0}, {"degree": 2, "sigma2": 1}])
def test_a_bad_kernel_is_refused(bad):
    with pytest.raises(InputError):
        Kernel(**bad)
