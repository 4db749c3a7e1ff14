from itertools import product

import numpy as np
import pytest

from grader import solve
from problems.drawing.variant import draw
from problems.errors import InputError
from problems.topics.kernels.candidates import Candidate
from problems.topics.kernels.kernel_valid import FORMS
from tests.topics.kernels.oracle import PROBES, agrees, is_kernel, matrix_of
from tests.topics.pca.test_pca import mistakes
from tests.topics.promises import check_key, recipe, stored


@pytest.mark.parametrize("form", FORMS)
def test_each_rule_agrees_with_mercers_condition(form):
    for a, b, p in product((-2, -1, 0, 1, 2), (-2, -1, 0, 1, 3), (1, 2, 3)):
        k = Candidate(form, a, b, p)
        assert k.valid == is_kernel(form=form, a=a, b=b, p=p), k
        assert np.isclose(k(PROBES[3], PROBES[30]), matrix_of(form, a, b, p)[3, 30])
        assert not (k.valid and k.witness), k
        if k.valid and k.features:
            phi = np.array([c**0.5 * PROBES[:, 0] ** i * PROBES[:, 1] ** j for c, i, j in k.features])
            assert np.allclose(phi.T @ phi, matrix_of(form, a, b, p))


@pytest.mark.parametrize(
    ("kind", "ask", "given", "expected"),
    [
        ("kernel", "value", {"points": [[1, 2], [1, 1]], "degree": 2}, {"one-dropped": "9", "one-outside": "10"}),
        ("kernel", "value", {"points": [[1, 2], [1, 0]], "sigma2": 1}, {"two-dropped": "exp(-4)"}),
        ("kernel-pca", "coefficients", {"eigenvalue": 9, "eigenvector": [1, -1, 1, -1]},
         {"root-forgotten": ["1/18", "-1/18"] * 2, "left-at-unit-length": ["1/2", "-1/2"] * 2,
          "variance-for-eigenvalue": ["1/3", "-1/3"] * 2, "not-normalised": ["1/3", "-1/3"] * 2,
          "n-counted-twice": ["1/12", "-1/12"] * 2}),
        ("kernel-pca", "variance", {"eigenvalue": 12, "n": 4},
         {"n-lost": "12", "multiplied-by-n": "48", "divided-by-n-minus-one": "4"}),
    ],
)  # fmt: skip
def test_each_mistakes_value(kind, ask, given, expected):
    assert mistakes(kind, ask, given) == expected


@pytest.mark.parametrize(
    "given",
    [
        {"points": [[1, 0], [0, 2], [-1, 1]], "degree": 2, "component": 2},
        {"points": [[0.5, 1], [2, 0], [1, 1]]},
        {"points": [[-1], [0], [1]], "sigma2": 1},
        {"eigenvalue": "2 + sqrt(2)", "eigenvector": ["1/sqrt(2)", 0, "-1/sqrt(2)"]},
    ],
)
def test_anybodys_data(given):
    solution = solve("kernel-pca", given)
    assert len(solution) >= 3 and "Answers" in solution.page()
    assert all(agrees("kernel-pca", ask, given, stored(answer)) for ask, answer in solution.items())


def test_an_eigenvalue_of_zero_has_no_component():
    solution = solve("kernel-pca", points=[[1], [2]], degree=2, component=2)
    assert solution["variance"] == "0" and set(solution.undefined) == {"coefficients", "scores"}


@pytest.mark.parametrize(
    ("kind", "asks", "settings"),
    [
        ("kernel", ["value", "matrix", "centred", "features"], {}),
        ("kernel", ["value", "matrix", "centred"], {"family": "gaussian"}),
        ("kernel", ["value", "centred"], {"family": "linear"}),
        ("kernel-pca", ["eigenvalues", "variance", "coefficients", "scores"], {}),
        ("kernel-pca", ["eigenvalues", "variance"], {"family": "gaussian"}),
        ("kernel-pca", ["eigenvalues"], {"family": "linear"}),
        ("kernel-pca", ["eigenvalues"], {"source": "variances"}),
        ("kernel-valid", ["matching"], {"maps": True}),
    ],
)
def test_asks_and_settings_work_together(kind, asks, settings):
    for seed in range(2):
        check_key(draw(recipe(kind, asks, **settings), seed).question)


def test_an_ask_that_gives_another_away_is_refused():
    with pytest.raises(InputError, match="would print the answer"):
        recipe("kernel", ["degree", "value"])


def test_a_centred_matrix_as_one_number_differs_between_students():
    made = recipe("kernel", ["centred"], "number")
    assert len({draw(made, seed).question.parts["q"].answer for seed in range(5)}) == 5


def test_a_gaussian_kernel_too_small_to_write_says_why():
    solution = solve("kernel", points=[0, 100, 200], sigma2=1)
    assert solution["value"] == "exp(-5000)"
    assert "so far apart for this sigma2" in solution.undefined["matrix"]
