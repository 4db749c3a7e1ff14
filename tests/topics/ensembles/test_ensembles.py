import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from grader import solve
from problems.drawing.sieve import exact_points
from problems.drawing.variant import draw
from problems.errors import InputError
from problems.maths.points import ratio
from problems.maths.separators import optimum
from problems.questions.marking import mark_question
from tests.topics.ensembles.oracle import agrees
from tests.topics.promises import LEVELS, check_key, check_variant, recipe
from tests.topics.worked import check_solved, mistaken

SOFT = {"points": [1, 4, 1], "y": [1, 1, -1], "w": [0.5], "C": 3}
IDLE = {"points": [[1, 0], [1, 1]], "y": [1, 1], "C": 2}
ROUND = {"y": [1, 1, -1, -1], "predicted": [1, -1, -1, -1], "weights": [0.4, 0.2, 0.2, 0.2]}


def test_the_soft_optimum_closes_the_duality_gap():
    rng = np.random.default_rng(0)
    for _ in range(200):
        rows, price = rng.integers(-2, 3, (rng.integers(1, 10), rng.integers(1, 4))), ratio(int(rng.integers(9)), 4)
        alpha = np.array(optimum(exact_points(rows), price).alpha)
        w = alpha @ rows
        assert all(0 <= each <= price for each in alpha)
        assert w @ w / 2 + price * sum(max(0, 1 - score) for score in rows @ w) == alpha.sum() - w @ w / 2


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("svm-soft", {"points": [-3, -1, 2, 4], "y": [0, 0, 1, 1], "C": 0}),
        ("svm-soft", {"points": [-3, -1, 2, 4], "y": [0, 0, 1, 1], "C": 1000}),
        ("svm-soft", {"scores": [1, -0.5, 3], "y": [1, -1, -1], "C": 3, "on_margin": True}),
        ("svm-soft", {"points": [1], "y": [1], "C": 0.5}),
        ("adaboost", {"y": [1, 0, 1, 0], "values": [[1, 5], [1, 2], [3, 2], [0, 7]], "weights": [3, 1, 1, 2]}),
        ("adaboost", {"y": [1, -1], "values": [2, 1]}),
        ("adaboost", {"y": [1, 1, -1], "predicted": [-1, -1, -1]}),
        ("bagging", {"n": 1000, "votes": [1, -1]}),
        ("bagging", {"n": 1, "votes": [2.5, 4]}),
        ("bagging", {"probabilities": [0.6, 0.6, 0.1]}),
    ],
)
def test_awkward_data(kind, given):
    check_solved(agrees, kind, given)


@pytest.mark.parametrize(
    ("kind", "ask", "given", "expected"),
    [
        ("svm-soft", "slacks", SOFT, {"errors-only": ["0", "0", "3/2"], "labels-ignored": ["1/2", "0", "1/2"]}),
        ("svm-soft", "objective", SOFT, {"": "49/8", "half-dropped": "25/4", "price-dropped": "17/8"}),
        ("svm-soft", "support", IDLE, {"": [1], "every-margin-point": [1, 2]}),
        ("svm-soft", "alpha", IDLE, {"": ["1", "0"]}),
        ("adaboost", "weights", ROUND, {"not-normalised": ["1/5", "2/5", "1/10", "1/10"]}),
        ("adaboost", "alpha", ROUND, {"": "log(4)/2", "weights-ignored": "log(3)/2"}),
        ("bagging", "label", {"probabilities": [0.6, 0.6, 0.1]}, {"": 0, "votes-counted": 1}),
        ("bagging", "label", {"votes": [0, 0, 1]}, {"": 0}),
    ],
)
def test_mistakes(kind, ask, given, expected):
    assert expected.items() <= mistaken(kind, ask, given).items()


@pytest.mark.parametrize(
    ("kind", "asks", "settings"),
    [
        ("svm-soft", ["slacks", "objective", "alpha", "support", "weights", "width"], {"n": 8}),
        ("svm-soft", ["slacks", "support"], {"on_margin": True, "n": 4}),
        ("adaboost", ["stump", "wrong", "error", "alpha", "weights", "lightest"], {"first_round": True, "n": 10}),
        ("bagging", ["in_bag", "distinct", "mean", "label"], {"models": 4}),
        ("svm-soft", ["slacks", "known"], {"difficulty": "easy"}),
    ],
)
def test_settings(kind, asks, settings):
    check_variant(recipe(kind, asks, **settings), 0)


def test_bags_against_counting():
    bags = list(product(range(4), repeat=3))
    solution = solve("bagging", n=4, draws=3)
    assert Fraction(solution["in_bag"]) == Fraction(sum(0 in bag for bag in bags), len(bags))
    assert Fraction(solution["distinct"]) == Fraction(sum(len({*bag}) for bag in bags), len(bags))


def test_support_vectors_at_the_ends_of_c():
    given = {"points": [-3, -5, 3, 7], "y": [-1, -1, 1, 1]}
    counts = [len(solve("svm-soft", given, C=price)["support"]) for price in (0, "1/1000", 1000)]
    assert solve("svm-extremes", given)["counts"] == list(map(str, counts)) == ["0", "4", "2"]


def test_what_has_no_answer_says_why():
    assert "separates" in solve("svm-extremes", points=[[1, 1], [2, 2]], y=[1, -1]).undefined["counts"]


@pytest.mark.parametrize(
    ("points", "y"),
    [
        ([1, 2, 4, 9, -5], [1, 1, 1, 1, 1]),
        ([1, 2, 4, 9, 3], [1, 1, 1, 1, 0]),  # the nearest two balance the stray exactly
        ([0, 2, -2, 5], [1, -1, 1, -1]),
        ([0.5, 0.5], [1, -1]),  # w is 0
    ],
)
def test_points_on_a_line_need_not_be_separable(points, y):
    check_solved(agrees, "svm-extremes", {"points": points, "y": y})
    at_a_huge_price = solve("svm-soft", points=points, y=y, C=10**6)["support"]
    assert solve("svm-extremes", points=points, y=y)["counts"][2] == str(len(at_a_huge_price))


def test_mistakes_of_the_hard_counts():
    stray = mistaken("svm-extremes", "counts", {"points": [1, 2, 4, 9, -5], "y": [1, 1, 1, 1, 1]})
    assert [stray[name][2] for name in ("", "stray-ignored", "stray-unbalanced")] == ["4", "1", "2"]
    raised = mistaken("adaboost-counts", "raised", {"n": 20, "wrong": 5, "withheld": True})
    assert [raised[name] for name in ("", "ratio-as-factor", "ratio-as-share")] == ["1/10", "1/4", "3/40"]
    assert "on the margin" in solve("svm-soft", scores=[1, 0], y=[1, 1], C=1).undefined["alpha"]
    assert "they are not" in solve("svm-soft", SOFT).page()
    assert "infinite" in solve("adaboost", y=[1, -1], predicted=[1, -1]).undefined["alpha"]
    with pytest.raises(InputError, match="labels"):
        solve("adaboost", y=[1, -1], predicted=[1, 0])


def test_the_better_of_two_classifiers_is_the_weak_learner():
    given = {"y": [1, 1, -1, -1], "predicted": [-1, 1, -1, -1], "rival": [1, -1, 1, -1], "weights": [4, 1, 2, 3]}
    assert mistaken("adaboost", "better", given) == {"": 2, "weights-ignored": 1}
    check_solved(agrees, "adaboost", given)
    check_variant(recipe("adaboost", ["better", "alpha", "weights"]), 0)


def test_a_slack_at_the_end_of_a_range_belongs_to_it():
    given = {"points": [[x, 1] for x in (2, 1, 0, -1, -2)], "y": [1] * 5, "w": [1, 0]}
    assert solve("svm-soft", given)["ranges"] == [1, 1, 2, 3, 4]
    check_solved(agrees, "svm-soft", given)


def verdict(made, question, text):
    return mark_question(question, {"q": question.parts["q"].asked.read(text)}, 2, lambda _: made.kind)["q"].verdict


@pytest.mark.parametrize("level", LEVELS[:2])
def test_a_bag_suits_hand_work_and_its_limit_earns_nothing(level):
    made = recipe("bagging", ["in_bag"], difficulty=level)
    for seed in range(48):
        question = draw(made, seed).question
        part, limit = question.parts["q"], 1 - math.exp(-question.given["draws"] / question.given["n"])
        assert Fraction(part.answer).denominator <= 10_000
        assert verdict(made, question, f"{limit:.{part.precision(2)}f}") == "wrong"


@pytest.mark.parametrize(("level", "free"), [("medium", 1), ("hard", 2)])
def test_multipliers_lie_strictly_between_0_and_the_price(level, free):
    for seed in range(15):
        question = draw(recipe("svm-soft", ["alpha"], difficulty=level), seed).question
        check_key(question)
        assert sum(0 < Fraction(alpha) < Fraction(question.given["C"]) for alpha in question.parts["q"].answer) == free


def test_a_multiplier_may_be_written_as_the_letter_of_the_price():
    made = recipe("svm-soft", ["alpha"], difficulty="easy")
    question = draw(made, 0).question
    text = "[" + ", ".join("0" if alpha == "0" else "C" for alpha in question.parts["q"].answer) + "]"
    assert "C" in text and verdict(made, question, text) == "right"


def test_three_rounds_on_ten_points_in_a_row():
    """The data are the classroom example from Hang Li's "Statistical Learning Methods"."""
    given = {"values": list(range(10)), "y": [1, 1, 1, -1, -1, -1, 1, 1, 1, -1], "rounds": 3, "point": [7]}
    solution = solve("adaboost-rounds", given)
    assert solution["errors"] == ["3/10", "3/14", "2/11"] and solution["stumps"] == ["5/2", "17/2", "11/2"]
    assert solution["labels"] == given["y"]
    check_solved(agrees, "adaboost-rounds", given)


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("adaboost-rounds", {"y": [1, 0, 0, 1], "predicted": [[1, 1, 0, 1], [0, 1, 1, 1]]}),
        ("adaboost-counts", {"n": 10, "wrong": 7}),
        ("bagging", {"n": 9, "together": 3}),
    ],
)
def test_own_data_of_several_rounds_or_points(kind, given):
    check_solved(agrees, kind, given)
