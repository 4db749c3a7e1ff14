import numpy as np
import pytest

from grader import solve
from problems.drawing.variant import draw
from problems.errors import InputError
from problems.topics.concept import facts_of
from tests.topics.promises import check_variant, recipe
from tests.topics.regularisation.oracle import agrees, lasso, ridge_fit
from tests.topics.worked import check_solved, mistaken

LINE = {"points": [1, 2], "y": [3, 4], "lam": 2}
SQUARE = {"points": [[1, 0], [1, 1]], "y": [1, 2], "lam": 1}
APART = {"points": [[1, 0], [0, 2]], "y": [1, -3], "lam": 2}
BUDGET = {"candidates": [[1, 0], [2, -1], [3, 1], [4, 4]], "errors": [9, 6, 3, 1], "budget": 5}
FIVE = {"points": [1, 2, 4, -1, 0], "y": [2, 2, 7, -3, 0.5]}
THREE = {"points": [1, 2, 3], "y": [1, 2, 6]}


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("ridge", {"points": [[1, 2], [2, 4]], "y": [1, 3], "lam": 0, "point": [1, 1]}),
        ("ridge", {**SQUARE, "intercept": True, "halved": False, "w": [0.5, -1, 2]}),
        ("ridge", {"xxt": [[2, 1], [1, 3]], "xy": [1, 4], "lam": 0.5}),
        ("ridge", {"xxt": 20, "xy": 30, "lam": 5}),
        ("lasso", {"points": [[1, 0], [2, 0]], "y": [1, 3], "lam": 1, "halved": False}),
        ("cross-validation", {**FIVE, "folds": 2, "intercept": True}),
        ("cross-validation", {**FIVE, "lams": [9, 0, 0.5]}),
        ("cross-validation", {**FIVE, "left_out": 5, "lams": [1, 4], "intercept": True}),
    ],
)
def test_awkward_data(kind, given):
    check_solved(agrees, kind, given)


def test_the_lasso_on_features_that_are_not_perpendicular():
    rng = np.random.default_rng(1)
    for lam in (0, 1, 4, 9, 20, 500):
        check_solved(agrees, "lasso", {"points": rng.integers(-3, 4, (6, 3)), "y": rng.integers(-6, 7, 6), "lam": lam})


@pytest.mark.parametrize(
    ("kind", "ask", "given", "expected"),
    [
        ("ridge", "weights", LINE, {"": ["11/7"], "penalty-dropped": ["11/5"], "lambda-times-n": ["11/9"]}),
        ("ridge", "weights", SQUARE, {"": ["4/5", "3/5"], "added-everywhere": ["1", "0"]}),
        ("ridge", "weights", SQUARE, {"transposed-data": ["0", "1"]}),
        ("ridge", "eigenvalues", {"xxt": [[2, 1, 1], [1, 2, 1], [1, 1, 2]], "lam": 1}, {"": ["5", "2", "2"]}),
        ("ridge", "ratio", LINE, {"": "5/7", "ratio-inverted": "7/5"}),
        ("ridge", "loss", {**LINE, "w": [1]}, {"": "5", "half-dropped": "10", "sse-alone": "4"}),
        ("lasso", "weights", APART, {"": ["0", "-1"], "past-zero": ["-1", "-1"], "half-dropped": ["0", "-5/4"]}),
        ("lasso", "weights", {**LINE, "halved": False}, {"": ["2"], "half-added": ["9/5"], "ridge-penalty": ["11/7"]}),
        ("lasso", "loss", {**APART, "w": [1, -2]}, {"": "13/2", "signs-kept": "-3/2", "weights-squared": "21/2"}),
        ("constrained", "best", BUDGET, {"": 2, "budget-ignored": 4, "other-penalty": 3, "least-cost": 1}),
        ("cross-validation", "error", {**THREE, "left_out": 3}, {"": "9", "errors-unsquared": "3"}),
        ("cross-validation", "weights", {**THREE, "left_out": 3}, {"": ["1"], "held-out-used": ["23/14"]}),
        ("cross-validation", "best", {"table": [[1, 9], [4, 4]], "lams": [1, 2]}, {"": "2", "best-single-fold": "1"}),
        ("cross-validation", "best", {"table": [[3, 5], [4, 4]], "lams": [7, 2]}, {"": "2"}),
        ("cross-validation", "training", {"n": 100, "folds": 4}, {"": 75, "held-out-counted": 25}),
    ],
)
def test_the_key_and_the_mistakes_as_worked_by_hand(kind, ask, given, expected):
    assert expected.items() <= mistaken(kind, ask, given).items()


@pytest.mark.parametrize(
    ("kind", "asks", "settings"),
    [
        ("ridge", ["unpenalised", "weights", "ratio"], {"sums": True}),
        ("ridge", ["eigenvalues", "loss"], {"intercept": True, "halved": False}),
        ("lasso", ["weights", "loss"], {"intercept": True, "halved": False}),
        ("constrained", ["best"], {"penalty": "lasso"}),
        ("contours", ["penalty", "weights", "dropped"], {}),
        ("cross-validation", ["error", "training"], {"folds": 3, "n": 6}),
        ("cross-validation", ["best", "error", "models", "training"], {}),
        ("cross-validation", ["best", "weights"], {}),
    ],
)
def test_settings(kind, asks, settings):
    check_variant(recipe(kind, asks, **settings), 0)


@pytest.mark.parametrize(
    ("kind", "given", "cause"),
    [
        ("ridge", {**LINE, "lam": -1}, "negative"),
        ("ridge", {"lam": 1}, "points"),
        ("ridge", {"xxt": [[1, 2], [2, 1]], "lam": 1}, "no negative eigenvalue"),
        ("cross-validation", {**THREE, "left_out": 0}, "numbered from 1 to 3"),
        ("cross-validation", {**THREE, "folds": 4}, "one for each fold"),
        ("cross-validation", {**THREE, "folds": 3, "left_out": 1}, "cannot go with"),
        ("cross-validation", {"table": [[1, 2]], "lams": [1, 2]}, "table has 1"),
    ],
)
def test_bad_data(kind, given, cause):
    with pytest.raises(InputError, match=cause):
        solve(kind, given)


@pytest.mark.parametrize("ask", ["weights", "dropped"])
def test_the_figure_does_not_single_out_the_solution(ask):
    for seed in range(10):
        variant = draw(recipe("contours", [ask]), seed)
        assert len(set(variant.working.marked) - {variant.given.centre, variant.working.weights}) == 3


def test_the_statements_that_a_computation_settles():
    x, y = np.array([[1, 0], [1, 1]]), np.ones(2)
    lams = 10.0 ** np.arange(-6, 7)
    path = np.array([ridge_fit(x, y, lam) for lam in lams])
    inverses = [np.linalg.inv(x.T @ x + lam * np.eye(2)) for lam in lams]
    # The expected squared distance to a true w of (3, 3), with noise of variance 1: variance plus squared bias.
    risks = np.array([np.sum((a @ x.T) ** 2) + np.sum((lam * a @ [3, 3]) ** 2) for lam, a in zip(lams, inverses)])
    plain = np.trace(np.linalg.inv(x.T @ x))
    found = {
        "ridge-norm-falls": all(np.diff(np.linalg.norm(path, axis=1)) <= 0),
        "ridge-every-weight-falls": (np.diff(abs(path), axis=0) <= 0).all(),
        "ridge-training-error-rises": all(np.diff(((path @ x.T - y) ** 2).sum(axis=1)) >= 0),
        "ridge-trace-grows": all(np.diff([np.trace(a) for a in inverses]) > 0),
        "ridge-reaches-zero": not path[-1].any(),
        "lasso-reaches-zero": not lasso(
            "weights", {"points": x.tolist(), "y": [1, 1], "lam": 4, "halved": False}
        ).any(),
        "lasso-always-drops": not lasso("weights", {"points": [[1]], "y": [2], "lam": 2, "halved": False}).all(),
        "ridge-can-beat-least-squares": any(risks < plain),
        "ridge-always-beats-least-squares": all(risks < plain),
    }
    assert found == {name: facts_of(6)[name].true for name in found}
