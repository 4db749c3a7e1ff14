import numpy as np
import pytest

from grader import solve
from problems.errors import InputError
from templates.media.terminal import terminal
from tests.topics.promises import check_variant, recipe
from tests.topics.svm.oracle import agrees, optima, rows_of
from tests.topics.worked import check_solved, mistaken

IDLE = {"points": [[1, 0], [-1, -1]], "y": [1, -1]}
LINE = {"points": [1, -2], "y": [1, -1]}
DUAL = {**IDLE, "alpha": [2, 1], "point": [1, 2]}


def test_crowded_grids_against_brute_force():
    """Small grids are full of repeated points, ties and data that cannot be separated."""
    rng, seen = np.random.default_rng(0), set()
    for trial in range(150):
        points = rng.integers(-2, 3, (rng.integers(1, 8), rng.integers(1, 5)))
        y = np.where(points @ rng.normal(size=points.shape[1]) + rng.normal() * (trial % 4 == 0) > 0, 1, -1)
        given = {"points": points.tolist(), "y": y.tolist()}
        solution, corners = solve("svm", given), list(optima(rows_of(given)))
        assert ("weights" in solution) == bool(corners)
        assert ("alpha" in solution) == (bool(corners) and np.allclose(corners, corners[0]))
        assert all(agrees("svm", ask, given, answer) for ask, answer in solution.items()), given
        seen.add(("weights" in solution, "alpha" in solution))
    assert len(seen) == 3


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("svm", {"points": [1, -1, 2.5], "y": [1, 0, 1], "point": [-0.5]}),
        ("svm", {**IDLE, "w": [1, 0], "on_margin": True}),
        ("svm", {**IDLE, "w": [3, 4], "point": [0, 0]}),
        ("svm", {"points": [[1, 2, 0, 1], [0, 1, 1, 3]], "y": [1, 1]}),
        ("svm-dual", {**DUAL, "sigma2": 0.5}),
        ("svm-dual", {**DUAL, "alpha": [0, 0], "degree": 3}),
    ],
)
def test_awkward_data(kind, given):
    check_solved(agrees, kind, given)


@pytest.mark.parametrize(
    ("kind", "ask", "given", "expected"),
    [
        ("svm", "weights", LINE, {"": ["1"], "bias-fitted": ["2/3"], "classes-swapped": ["-1"]}),
        ("svm", "alpha", LINE, {"": ["1", "0"]}),
        ("svm", "width", {"w": [3, 4]}, {"margin-for-width": "1/5", "root-dropped": "2/25"}),
        ("svm", "support", IDLE, {"": [1], "every-margin-point": [1, 2]}),
        ("svm", "support", {**IDLE, "on_margin": True}, {"": [1, 2], "positive-alpha-only": [1]}),
        ("svm-dual", "weights", DUAL, {"": ["3", "1"], "labels-dropped": ["1", "-1"]}),
        ("svm-dual", "score", {**DUAL, "degree": 2}, {"": "4", "labels-dropped": "12", "constant-dropped": "-7"}),
    ],
)
def test_mistakes(kind, ask, given, expected):
    assert expected.items() <= mistaken(kind, ask, given).items()


@pytest.mark.parametrize(
    ("kind", "asks", "settings"),
    [
        ("svm", ["weights", "width", "support", "boundary", "distance", "alpha", "label"], {"on_margin": True}),
        ("svm", ["pictured", "alpha", "margin"], {"n": 8}),
        ("svm-dual", ["score", "label"], {"degree": 3, "difficulty": "hard", "n": 4}),
    ],
)
def test_settings(kind, asks, settings):
    check_variant(recipe(kind, asks, **settings), 0)


def test_refusals():
    assert "origin" in solve("svm", points=[1, 2], y=[1, -1]).undefined["weights"]
    assert "at most" in solve("svm", points=[[1, 2]] * 501, y=[1] * 501).undefined["weights"]
    with pytest.raises(InputError, match="prints the weights"):
        recipe("svm", ["pictured", "weights"])
    with pytest.raises(InputError, match="below 0"):
        solve("svm-dual", {**DUAL, "alpha": [1, -1]})


def test_the_dual_objective_takes_the_kernel():
    # The kernel's values are 4 and 9 on the diagonal and 0 off it, so the double sum is 4 · 4 + 9.
    assert solve("svm-dual", {**DUAL, "degree": 2})["objective"] == "-19/2"
    check_solved(agrees, "svm-dual", {**DUAL, "sigma2": 2})


@pytest.mark.parametrize(
    ("asks", "settings"),
    [(["weights", "width"], {"n": 2}), (["weights", "alpha"], {"line": True}), (["support"], {"line": True})],
)
def test_two_points_or_points_on_a_line(asks, settings):
    for seed in range(4):
        check_variant(recipe("svm", asks, **settings), seed)


def test_the_solution_shows_how_the_support_vectors_are_found():
    shown = terminal(solve("svm", points=[[2, 1], [-1, -2], [3, 3]], y=[1, -1, 1]).wording.solution())
    shown = " ".join(shown.split())
    assert "z2 scores 4/5" in shown and "2w1 + w2 = 1, w1 + 2w2 = 1" in shown
