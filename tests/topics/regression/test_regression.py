import numpy as np
import pytest

from grader import solve
from problems.errors import InputError
from problems.topics.concept import facts_of
from tests.topics.promises import check_variant, recipe
from tests.topics.regression.oracle import agrees
from tests.topics.worked import check_solved, mistaken

PLANE = {"points": [[1, 0], [1, 1], [0, 2]], "y": [3, 1, -1]}
LINE = {"points": [1, 2], "y": [3, 4]}
KERNEL = {"points": [1, 2], "y": [13, 34], "degree": 2, "point": [-1]}
STEP = {**LINE, "w": [1], "step": "1/10"}


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("least-squares", {"points": [[1, 2], [2, 4], [-1, -2]], "y": [1, 3, 0.5], "point": [1, 0]}),
        ("least-squares", {"points": [[1, 2, 3]], "y": [2], "intercept": True}),
        ("least-squares", {**PLANE, "w": [0.5, 2], "point": [3, 3], "halved": True}),
        ("gradient", {**PLANE, "step": 0.1, "batch": 2, "averaged": True, "intercept": True, "point": [1, 2]}),
        ("gradient", {**PLANE, "arrows": [[1, 0], [-9, 0], [0, 30]]}),
        ("kernel-regression", {"points": [0, 1, 2, 3], "y": [0, 0, 0, 1], "degree": 2, "point": [5]}),
        ("kernel-regression", {"points": [0, 1, 1, 3], "y": [2, 1, 4, 1], "sigma2": 2, "point": [2]}),
        ("kernel-regression", {"points": [0, 1], "alpha": [2, None], "sigma2": 0.5, "point": [2], "target": 1}),
    ],
)
def test_awkward_data(kind, given):
    check_solved(agrees, kind, given)


@pytest.mark.parametrize(
    ("kind", "ask", "given", "expected"),
    [
        ("least-squares", "weights", LINE, {"": ["11/5"], "ratio-of-sums": ["7/3"], "unasked-intercept": ["1"]}),
        ("least-squares", "weights", PLANE, {"fitted-apart": ["2", "-1/5"], "determinant-dropped": ["21", "-6"]}),
        ("least-squares", "weights", {**LINE, "intercept": True}, {"": ["2", "1"], "intercept-last": ["1", "2"]}),
        ("least-squares", "sse", {**LINE, "w": [1]}, {"": "8", "half-added": "4", "errors-unsquared": "4"}),
        ("least-squares", "mse", {**LINE, "w": [1], "halved": True}, {"": "2", "half-dropped": "4"}),
        ("least-squares", "rmse", {**LINE, "w": [1]}, {"": "2", "root-dropped": "4", "sum-for-mean": "2*sqrt(2)"}),
        ("gradient", "weights", STEP, {"": ["11/5"], "factor-2-dropped": ["8/5"], "uphill": ["-1/5"]}),
        ("gradient", "gradient", {**STEP, "halved": True}, {"factor-2-added": ["-12"], "mean-for-sum": ["-3"]}),
        ("gradient", "weights", {**STEP, "batch": 1}, {"": ["47/25"], "iterates-averaged": ["41/25"]}),
        ("kernel-regression", "alpha", KERNEL, {"": ["1", "1"], "power-dropped": ["-37", "29"]}),
        ("kernel-regression", "prediction", KERNEL, {"": "1", "labels-for-alpha": "34"}),
    ],
)
def test_the_key_and_the_mistakes_as_worked_by_hand(kind, ask, given, expected):
    assert expected.items() <= mistaken(kind, ask, given).items()


@pytest.mark.parametrize(
    ("kind", "asks", "settings"),
    [
        ("least-squares", ["weights", "prediction", "mse"], {"intercept": True, "dimensions": 2, "halved": True}),
        ("least-squares", ["sse", "prediction"], {"supplied": True}),
        ("gradient", ["gradient", "direction", "weights"], {"batch": 2, "averaged": True, "halved": True}),
        ("gradient", ["weights"], {"intercept": True, "form": "number"}),
        ("kernel-regression", ["prediction"], {"kernel": "gaussian"}),
        ("kernel-regression", ["missing"], {"kernel": "gaussian"}),
    ],
)
def test_settings(kind, asks, settings):
    check_variant(recipe(kind, asks, **settings), 0)


@pytest.mark.parametrize(
    ("kind", "given", "cause"),
    [
        ("least-squares", {**LINE, "y": [1]}, "y has 1 entries"),
        ("least-squares", {**LINE, "w": [1], "intercept": True}, "with the constant 1"),
        ("gradient", {**LINE, "step": 0}, "above 0"),
        ("gradient", {"points": [1] * 26, "y": [1] * 26, "batch": 1}, "at most 25 steps"),
        ("kernel-regression", {"points": [1, 2]}, "labels"),
        ("kernel-regression", {"points": [1, 2], "alpha": [1, None]}, "target"),
    ],
)
def test_bad_data(kind, given, cause):
    with pytest.raises(InputError, match=cause):
        solve(kind, given)


def test_the_statements_that_a_computation_settles():
    def fit(x, y):
        return np.linalg.lstsq(x, y, rcond=None)[0]

    def errors(x, y):
        return x @ fit(x, y) - y

    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(6, 2)), rng.normal(size=6)
    ones, wide = np.c_[np.ones(6), x], rng.normal(size=(2, 4))
    found = {
        "fit-errors-sum-to-zero": np.isclose(errors(ones, y).sum(), 0),
        "fit-errors-always-cancel": np.isclose(errors(x, y).sum(), 0),
        "fit-errors-perpendicular": np.allclose(x.T @ errors(x, y), 0),
        "fit-doubled-labels": np.allclose(fit(x, 2 * y), 2 * fit(x, y)),
        "fit-doubled-features": np.allclose(fit(2 * x, y), 2 * fit(x, y)),
        "fit-extra-feature": np.linalg.norm(errors(ones, y)) <= np.linalg.norm(errors(x, y)),
        "fit-in-span-of-points": np.allclose(errors(wide.T, fit(wide, y[:2])), 0),
        "kernel-fit-always-exact": np.allclose(errors((1 + np.outer(range(4), range(4))) ** 2, np.eye(4)[3]), 0),
    }
    assert found == {name: facts_of(5)[name].true for name in found}


@pytest.mark.parametrize("points", [[0, 1, 3, 4, 7], [0, 1, 1, 3, 4, 7]])
def test_a_gaussian_kernel_on_many_points_is_rounded_and_never_a_key(points):
    given = {"points": [[x] for x in points], "y": [2, -1, 0, 5, 3, 1][: len(points)], "sigma2": 2, "point": [2]}
    solution = solve("kernel-regression", given)
    assert set(solution.rounded) == {"alpha", "prediction"} and "rounded" in solution.page()
    assert all(agrees("kernel-regression", ask, given, answer) for ask, answer in solution.items())
    assert not solution.wording.question.parts


def test_a_gaussian_fit_passes_through_close_points():
    fit = {"points": [at / 10 for at in range(12)], "y": [at % 3 for at in range(12)], "point": [0.5]}
    assert solve("kernel-regression", fit, sigma2=1)["prediction"] == pytest.approx(2)
    assert "singular" in solve("kernel-regression", fit, sigma2=10**9).undefined["alpha"]
