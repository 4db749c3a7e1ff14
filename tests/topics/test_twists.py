"""The further ideas of hard questions in weeks 2 to 6, on data that were worked by hand."""

import pytest

from grader import solve
from grader.issuing.quiz_file import read_quiz
from problems.drawing.variant import draw
from problems.errors import InputError
from tests.topics.promises import check_variant, recipe
from tests.topics.worked import mistaken

UNSEEN = {"points": [[1, 2], [3, -1]], "degree": 2, "indirect": True}
NO_ONE = {"d": 3, "degree": 2, "homogeneous": True}
MORE_ONES = {"estimate": 0.5, "added": 10, "later": 0.75}
TWO_LEFT = {"components": 3, "responsibilities": [0.4], "weights": [0.2, 0.1], "densities": [0.1, 0.4]}
RISES = {"weights": [0.6, 0.4], "means": [0, 10], "deviations": [1, 1], "cumulative": True}
UNDONE = {"prior": [2, 4], "ones": 5, "zeros": 1, "curves": [[2, 4], [7, 5], [4, 2], [12, 6]], "backwards": True}
LOST = {"values": [0, 2], "responsibilities": [0.75, 0.5], "variance": 1, "lost": 2}
ON_FIT = {"points": [1, 2, 3], "y": [1, 3, 4.2], "on_fit": 3}
LANDING = {"points": [[1, 0], [1, 1]], "y": [1, 3], "lands_on": 2}
REPEATED = {"points": [0, 1, 1], "y": [1, 2, 6], "degree": 1}
FIRST_ZERO = {"points": [[1, 0], [0, 2]], "y": [3, 4], "lam": 3, "first_zero": True}
TESTED = {"knob": "degree", "values": [1, 2, 3], "training": [5, 2, 1], "validation": [6, 3, 4], "test": [6, 4, 3]}

# For each kind, a given that only its twist has.
SIGNS = {
    "kernel": "indirect",
    "mle-counts": "added",
    "mixture": "dimensions",
    "histogram": "cumulative",
    "beta-density": "backwards",
    "em-rounds": "lost",
    "least-squares": "on_fit",
    "gradient": "lands_on",
    "lasso": "first_zero",
    "model-choice": "test",
}


@pytest.mark.parametrize(
    ("kind", "ask", "given", "expected"),
    [
        ("kernel", "value", UNSEEN, {"": "4", "printed-number-used": "196", "cross-term-halved": "9"}),
        ("kernel", "features", NO_ONE, {"": 6, "lower-degrees-counted": 10, "orders-counted": 9}),
        ("kernel", "degree", NO_ONE | {"degree": None, "features": 10}, {"": 3}),
        ("mle-counts", "ones", MORE_ONES, {"": 5, "size-unchanged": 20, "later-ones-counted": 15}),
        (
            "mixture",
            "parameters",
            {"components": 2, "dimensions": 3},
            {"": 13, "symmetry-ignored": 16, "sharing-ignored": 19},
        ),
        (
            "mixture",
            "remaining",
            TWO_LEFT,
            {"": "2/5", "weights-ignored": "12/25", "densities-ignored": "1/5", "others-ignored": "2/3"},
        ),
        ("histogram", "heaviest", RISES, {"": 1, "levels-for-rises": 2}),
        ("beta-density", "curve", UNDONE, {"": 1, "data-ignored": 2, "parameters-swapped": 3, "data-added": 4}),
        (
            "em-rounds",
            "first",
            LOST,
            {"": ["4/5", "4/3"], "column-made-one": ["1/2", "3/2"], "weight-for-responsibility": ["10/11", "6/5"]},
        ),
        ("least-squares", "weights", ON_FIT, {"": ["7/5"], "blank-as-zero": ["1/2"]}),
        ("least-squares", "mse", ON_FIT, {"": "1/15", "point-uncounted": "1/10"}),
        ("gradient", "weights", LANDING, {"": ["12/7", "9/7"], "one-point-alone": ["3/2", "3/2"]}),
        (
            "kernel-regression",
            "alpha",
            REPEATED,
            {"": ["-2", "3/2", "3/2"], "not-shared": ["-2", "3", "3"], "first-label-alone": ["0", "1/2", "1/2"]},
        ),
        (
            "lasso",
            "weights",
            FIRST_ZERO,
            {"": ["0", "5/4"], "survivor-unshrunk": ["0", "2"], "lengths-ignored": ["1", "0"]},
        ),
        ("model-choice", "best", TESTED, {"": 2, "least-test-error": 3}),
    ],
)
def test_the_key_and_the_mistakes_as_worked_by_hand(kind, ask, given, expected):
    assert expected.items() <= mistaken(kind, ask, given).items()
    assert "Answers" in solve(kind, given).page()


@pytest.mark.parametrize("kind", SIGNS)
def test_hard_has_the_twist_unless_the_setting_says_otherwise(kind):
    def is_twisted(**settings):
        return SIGNS[kind] in draw(recipe(kind, **settings), 0).question.given

    assert is_twisted(difficulty="hard") and is_twisted(twist=True)
    assert not is_twisted() and not is_twisted(difficulty="hard", twist=False)


def test_hard_kernel_regression_repeats_a_point_with_another_label():
    given = draw(recipe("kernel-regression", difficulty="hard"), 0).given
    assert len(set(given.points)) == 2 and len(set(zip(given.points, given.y))) == 3


@pytest.mark.parametrize(
    ("kind", "asks", "settings"),
    [
        ("kernel", ["matrix", "centred"], {"family": "gaussian"}),
        ("kernel", ["value"], {"family": "linear"}),
        ("mixture", ["remaining", "likeliest"], {}),
        ("least-squares", ["weights", "prediction", "rmse"], {"intercept": True, "n": 4}),
        ("gradient", ["gradient", "weights", "norm"], {"intercept": True, "halved": True}),
        ("lasso", ["weights", "loss"], {"halved": False}),
    ],
)
def test_a_twist_with_other_settings(kind, asks, settings):
    check_variant(recipe(kind, asks, twist=True, **settings), 0)


def test_a_twist_gives_way_to_other_settings_unless_it_is_stated():
    assert not recipe("gradient", difficulty="hard", batch=2).settings.twist
    with pytest.raises(InputError, match="twist = true cannot be met"):
        recipe("gradient", twist=True, batch=2)


def settings_in_a_quiz(folder, *lines):
    path = folder / "quiz.toml"
    question = ["[[question]]", 'kind = "kernel-regression"', 'difficulty = "hard"', *lines]
    path.write_text("\n".join(['name = "a"', 'seed = "b"', *question]))
    return read_quiz(path).entries[0].recipe.settings


def test_other_words_than_the_kinds_own_have_no_twist(tmp_path):
    own_text = 'text = "{{ situation }} Find the shortest coefficients."'
    assert settings_in_a_quiz(tmp_path).twist and settings_in_a_quiz(tmp_path, own_text, "twist = true").twist
    assert not settings_in_a_quiz(tmp_path, own_text).twist
    assert not settings_in_a_quiz(tmp_path, 'form = "code"').twist
    with pytest.raises(InputError, match="does not go with"):
        settings_in_a_quiz(tmp_path, 'form = "code"', "twist = true")


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("kernel", {"d": 3, "degree": 2, "indirect": True}, 'needs "points"'),
        ("mle-counts", MORE_ONES | {"later": 0.25}, "between the estimate and 1"),
        ("mixture", TWO_LEFT | {"densities": None}, "go together"),
        ("em-rounds", LOST | {"lost": 3}, "numbered from 1 to 2"),
        ("least-squares", ON_FIT | {"on_fit": 1}, "on the one best fit"),
        ("gradient", LANDING | {"step": 0.1}, "decides the size"),
        ("lasso", FIRST_ZERO | {"lam": 2}, "lam = 3"),
    ],
)
def test_data_that_belie_their_twist_are_refused(kind, given, message):
    with pytest.raises(InputError, match=message):
        solve(kind, given)
