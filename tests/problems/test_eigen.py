import numpy as np
import pytest
from sympy import Rational, sqrt

from problems.drawing.sieve import exact_points
from problems.errors import Undefined
from problems.maths.eigen import Spectrum, exactly
from problems.maths.kernels import Kernel


def check_against_numpy(rows):
    spectrum, matrix = Spectrum(rows), np.array(rows, float)
    expected = np.linalg.eigvalsh(matrix)[::-1]
    assert np.allclose(np.array(spectrum.values, float), expected)
    for place, value in enumerate(expected, 1):
        if np.isclose(expected, value).sum() > 1:
            with pytest.raises(Undefined, match="repeated"):
                spectrum.vector(place)
        else:
            vector = np.array(spectrum.vector(place), float)
            vector /= np.linalg.norm(vector)
            assert np.allclose(matrix @ vector, value * vector) and vector[abs(vector) > 1e-9][0] > 0
    return spectrum


def test_random_matrices_agree_with_numpy():
    rng, exact = np.random.default_rng(0), set()
    for size in [1, 2, 2, 3, 3, 4, 5] * 12:
        half = rng.integers(-2, 3, (size, size)) * (rng.random((size, size)) < 0.4)
        exact.add(check_against_numpy(exact_points(half + half.T, int(rng.integers(1, 4)))).is_exact)
    assert exact == {True, False}


def test_a_quartic_is_split_into_quadratics():
    path = exact_points(np.eye(4, k=1, dtype=int) + np.eye(4, k=-1, dtype=int))
    assert check_against_numpy(path).values[0] == Rational(1, 2) + sqrt(5) / 2


def test_a_root_too_large_for_floats_is_still_found():
    rows = exact_points([[10**20 + 1, 0, 0], [0, 2, 1], [0, 1, 1]])
    assert Spectrum(rows).values == (10**20 + 1, (3 + sqrt(5)) / 2, (3 - sqrt(5)) / 2)


def test_a_gaussian_matrix_has_closed_forms():
    assert check_against_numpy(Kernel(sigma2=Rational(1)).matrix(exact_points([[-1], [0], [1]]))).is_exact


def test_a_cubic_is_rounded_and_kept_out_of_keys():
    spectrum = check_against_numpy(exact_points([[1, 1, 0], [1, 0, 1], [0, 1, 0]]))
    with pytest.raises(Undefined, match=r"1\.80194, 0\.445042, -1\.24698"):  # 2cos(π/7), 2cos(3π/7), 2cos(5π/7)
        exactly(spectrum.values)
