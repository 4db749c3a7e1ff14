from itertools import product

import pytest

from grader import solve
from problems.drawing.variant import draw
from problems.errors import InputError
from templates.media.terminal import terminal
from templates.topics.perceptron.notation import opposite_pair
from tests.topics.perceptron.oracle import agrees, logistic
from tests.topics.promises import check_variant, recipe
from tests.topics.worked import check_solved, mistaken

RUN = {"points": [[1, 2], [2, -1], [-1, -3]], "y": [1, -1, -1]}
FIT = {"points": [[1, 2], [3, -1]], "y": [1, 0]}


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("perceptron", {**FIT, "w": [0.5, -1], "point": [4, 0]}),
        ("perceptron", {"points": [1, 2], "y": [1, -1], "updates": 30}),
        ("perceptron", {"points": [[1, 0, 2]], "y": [1], "point": [0, 0, 0], "zero": "negative"}),
        ("perceptron-bound", {**FIT, "w": [-0.5, 1], "before": 0}),
        ("logistic", {**FIT, "w": [1, 0.5, -2], "intercept": True, "step": 0.1, "base": 10, "known": [2]}),
        ("logistic", {**FIT, "y": [1, -1], "step": 1, "strict": True}),
        ("logistic", {"w": [30], "point": [-3], "y": [1], "threshold": 0.55}),
    ],
)
def test_awkward_data(kind, given):
    check_solved(agrees, kind, given)


@pytest.mark.parametrize(
    ("kind", "ask", "given", "expected"),
    [
        ("perceptron", "weights", RUN, {"": ["-2", "1"], "update-on-zero": ["-1", "3"]}),
        ("perceptron-bound", "bound", {"radius": 3, "margin": 0.5}, {"radius-unsquared": "12", "nothing-squared": "6"}),
        ("perceptron-bound", "bound", {**FIT, "w": [-1, 2]}, {"": "50/9", "not-unit": "10/9"}),
        ("perceptron-bound", "bound", {"points": [[2, 0], [0, 1]], "y": [1, -1]}, {"": "5"}),
        ("perceptron-bound", "bound", {**FIT, "w": [-1, 2], "rival": [-1, 1]}, {"": "50/9", "narrower-margin": "20"}),
        ("perceptron-bound", "margin", {"points": [[3, 1], [-3, 2]], "y": [1, -1]}, {"shortest-as-margin": "sqrt(10)"}),
        ("logistic", "weights", {**FIT, "step": 1}, {"": ["-1", "3/2"], "mean-for-sum": ["-1/2", "3/4"]}),
        ("logistic", "labels", {"scores": [0, 0.3, 1]}, {"score-for-probability": [0, 0, 1], "": [1, 1, 1]}),
        ("logistic", "count", {"scores": [0, 0.8, 0.9], "threshold": 0.7}, {"": 1, "threshold-ignored": 3}),
    ],
)
def test_mistakes(kind, ask, given, expected):
    assert expected.items() <= mistaken(kind, ask, given).items()


@pytest.mark.parametrize(
    ("kind", "asks", "settings"),
    [
        ("perceptron", ["trace", "weights", "label"], {"zero": "mistake", "dimensions": 3}),
        ("perceptron", ["weights", "mistakes"], {"zero": "negative", "n": 6}),
        ("perceptron-bound", ["radius", "margin", "bound", "growth"], {}),
        ("logistic", ["probability", "labels", "loss", "weights", "cutoff", "feature"], {"base": 2, "intercept": True}),
        ("logistic", ["labels", "count"], {"strict": True}),
        ("logistic", ["consistent"], {"intercept": True}),
    ],
)
def test_settings(kind, asks, settings):
    check_variant(recipe(kind, asks, **settings), 0)


def test_a_withheld_point_is_not_printed_and_can_be_misread():
    given = {"points": [[-1, -2], [-2, -1], [-2, -2]], "y": [-1, 1, -1], "withheld": 2}
    situation = " ".join(terminal(solve("perceptron", given).wording.situation()).split())
    assert "(-2, -1)" not in situation and "left w = (-1, 1)" in situation
    expected = {"": ["-1", "2"], "weights-for-point": ["1", "3"], "lost-point-skipped": ["1", "3"]}
    assert expected.items() <= mistaken("perceptron", "weights", given).items()
    with pytest.raises(InputError, match="causes an update in the first pass"):
        solve("perceptron", RUN, withheld=1)


@pytest.mark.parametrize(("zero", "label"), [("positive", 1), ("negative", -1)])
def test_a_hard_run_stops_just_if_a_score_of_zero_suits_the_opposite_pair(zero, label):
    for seed in range(6):
        variant = draw(recipe("perceptron", ["converges"], difficulty="hard", zero=zero), seed)
        first, _ = opposite_pair(variant.given)
        assert variant.working.converges == (variant.given.y[first - 1] == label)


def test_what_has_no_answer_says_why():
    assert "never stops" in solve("perceptron", points=[1, 2], y=[1, -1]).undefined["weights"]
    assert "does not separate" in solve("perceptron-bound", **FIT, w=[1, 0]).undefined["bound"]
    with pytest.raises(InputError, match="labels"):
        solve("perceptron", points=[1, 2], y=[1, 2])
    with pytest.raises(InputError, match="away"):
        recipe("perceptron", ["trace", "mistakes"])


def test_the_statements_examples():
    corners = [(1, *corner) for corner in product((0, 1), repeat=2)]
    assert sum("weights" in solve("perceptron", points=corners, y=y) for y in product((-1, 1), repeat=4)) == 14
    for first, second in ((0, 1), (1, 0)):
        assert solve("perceptron", points=[[1, first], [1, second]], y=[-1, -1])["weights"] == ["-1", str(-first)]


def test_a_radius_and_a_margin_may_be_square_roots():
    solution = solve("perceptron-bound", {"radius": "sqrt(5)", "margin": "1/sqrt(2)", "before": 3})
    assert (solution["bound"], solution["growth"]) == ("10", "8") and "Answers" in solution.page()
    with pytest.raises(InputError, match="square root"):
        solve("perceptron-bound", {"radius": "ln(5)", "margin": 1})


def test_a_run_that_cycles_or_is_cut_short_does_not_converge():
    check_solved(agrees, "perceptron", {"points": [1, 2], "y": [1, -1]})
    given = {"points": [[1, 0], [0, 1]], "y": [-1, -1]}
    assert [solve("perceptron", given, updates=count)["converges"] for count in (1, 2, 3)] == [0, 1, 1]
    for seed in range(4):
        check_variant(recipe("perceptron", ["converges"], updates=2), seed)


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_drawn_step_raises_the_likelihood(level):
    for seed in range(15):
        question = draw(recipe("logistic", ["weights"], difficulty=level), seed).question
        stepped = question.given | {"w": question.parts["q"].answer}
        assert logistic("loss", stepped) < logistic("loss", question.given)


def test_the_solution_of_a_step_adds_up_the_gradient():
    solution = solve("logistic", points=[[1, 2], [3, -1]], y=[1, 0], step=0.1)
    shown = " ".join(terminal(solution.wording.solution()).split())
    assert "(0.5, 1)" in shown and "(-1.5, 0.5)" in shown and "The gradient is (-1, 1.5)" in shown


def test_logic_gates():
    gates = [[0, 0, 0, 1], [0, 1, 1, 0], [1, 1, 1, 0], [1, 0, 0, 1]]  # AND, XOR, NAND and XNOR
    given = {"points": [[0, 0], [0, 1], [1, 0], [1, 1]], "labellings": gates, "intercept": True}
    assert solve("separability", given)["separable"] == [1, 3]
    check_variant(recipe("separability", gates=True), 0)
