from functools import reduce

import pytest

from grader import solve
from problems.drawing.variant import draw
from problems.errors import InputError
from problems.topics.concept import facts_of
from tests.topics.floats import close
from tests.topics.promises import check_variant, recipe
from tests.topics.trees.oracle import agrees, bits
from tests.topics.worked import check_solved, mistaken

LINE = {"points": [0, 1, 3, 7, 8], "y": [0, 1, 0, 1, 1], "k": 3}
VALUES = {"values": [1, 2, 3, 4], "y": [0, 0, 1, 1], "thresholds": [2, 3]}
NODE = {"feature": 1, "threshold": 0.4, "yes": 1, "no": {"feature": 2, "threshold": 0.5, "yes": 0, "no": 1}}
DEAD = {**NODE, "yes": {"feature": 1, "threshold": 0.6, "yes": 0, "no": NODE["no"]}}
COPIED = {"points": [1, 1, 4], "truths": [2, 2, 5], "point": [0], "truth": 1, "noise": 6, "ks": [1, 2], "copied": True}
SCORED = {"points": [[1, 1], [2, 0], [0, 3]], "y": [1, 1, 1], "w": [1, -1]}


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("knn", {"points": [0, 0, 2, 2, 4], "y": [3, 1, 2, 2, 1], "k": 2, "point": [1]}),
        ("knn", {"points": [[0.5, 1], [1, 2]], "y": [0.25, 4], "k": 2, "point": [0, 0]}),
        ("knn", {"points": [1], "y": [1], "k": 1}),
        ("split", {"counts": [7, 0]}),
        ("split", {"counts": [600, 400, 3], "left": [100, 350, 0]}),
        ("split", {"left": [0, 0], "right": [2, 5]}),
        ("split", {"leaves": [[1, 2], [3, 0], [2, 2]]}),
        ("split", {"values": [3, 1, 1, 2.5], "y": [1, -1, 1, -1]}),
        ("split", {"values": [0.5, 4, 5], "y": [1, 0, 0], "thresholds": [0, 4, 9], "inclusive": True}),
        ("tree", {"tree": NODE, "points": [[0.4, 0.2], [5, 5]], "inclusive": True}),
        ("tree", {"tree": NODE, "points": [[0.5, 0.5]], "box": [[0, 0], [1, 1]], "withheld": True}),
        ("tree", {"tree": DEAD, "box": [[0, 0], [1, 1]], "reachable": True}),
        ("knn", {"points": [[0.5, 1], [1, 2], [-1, 0]], "y": [0, 1, 1], "k": 1, "point": [0, 0], "products": True}),
        ("knn-tradeoff", {**COPIED, "points": [1, 1, 1, 4], "truths": [2, 2, 2, 5], "ks": [1, 2, 3, 4]}),
        ("linear-classifier", {**SCORED, "y": [0, 1, 0], "strict": True, "candidates": [[0, 0], [1, -2]]}),
        ("linear-classifier", {"points": [1, 2], "w": [-2, 1], "intercept": True}),
    ],
)
def test_awkward_data(kind, given):
    check_solved(agrees, kind, given)


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("knn", {**LINE, "k": 6}, "there are 5 points"),
        ("split", {"counts": [2, 2], "left": [3, 0]}, "more than its parent"),
        ("split", {"counts": [2, 2], "left": [1, 0], "right": [1, 1]}, "do not add up"),
        ("split", {"splits": [[[1, 2], [2, 0]], [[1, 1], [2, 2]]]}, "do not add up"),
        ("split", {"left": [1, 2]}, "needs the other"),
        ("split", {"counts": [0, 0]}, "needs a point"),
        ("split", {"values": [1, 2]}, "just one of"),
        ("tree", {"tree": reduce(lambda node, _: {**NODE, "yes": node}, range(9), 1)}, "depth of at most 8"),
        ("tree", {"tree": reduce(lambda node, _: {**NODE, "yes": node}, range(20_000), 1)}, "nested too deeply"),
        ("tree", {"tree": {**NODE, "no": 1}, "withheld": True}, "a leaf of each class"),
        ("knn-tradeoff", {**COPIED, "truths": [2, 3, 5]}, "the same true value"),
        ("tree", {"tree": NODE, "points": [1, 2]}, "feature 2"),
        ("tree", {"tree": {**NODE, "yes": 2}}, "or 0 and 1"),
        ("linear-classifier", {**SCORED, "intercept": True}, "3 features"),
    ],
)
def test_bad_data(kind, given, message):
    with pytest.raises(InputError, match=message):
        solve(kind, given)


def test_mistakes():
    loo = mistaken("knn", "loo", LINE)
    assert (loo[""], loo["held-out-counted"], loo["count-for-rate"]) == ("3/5", "1/5", "3")
    assert mistaken("knn", "mean", {"points": [[2, 2], [3, 0]], "y": [5, 9], "k": 1, "point": [0, 0]}) == {
        "": "5", "manhattan": "9", "all-averaged": "7",
    }  # fmt: skip
    gains = mistaken("split", "gain", {"left": [1, 1], "right": [6, 0]})
    assert close(bits([7, 1]) - 1 / 2, gains["children-unweighted"]) and gains["remainder-for-gain"] == "1/4"
    assert mistaken("split", "entropy", {"counts": [4, 4]}) == {"": "1", "natural-log": "log(2)", "sign-dropped": "-1"}
    assert mistaken("split", "best", VALUES) == {"": "3", "other-inequality": "2", "least-gain": "2"}
    assert mistaken("tree", "area", {"tree": NODE}) == {"": "7/10", "branches-swapped": "4/5", "other-class": "3/10"}
    assert mistaken("linear-classifier", "wrong", SCORED) == {
        "": [3],
        "other-zero-rule": [1, 3],
        "right-listed": [1, 2],
    }


@pytest.mark.parametrize(
    ("kind", "ask", "given", "expected"),
    [
        (
            "knn",
            "neighbours",
            {"points": [1, 4, 9], "y": [0, 1, 1], "k": 1, "point": [3], "products": True},
            {"": [2], "greatest-product": [3], "product-once": [1]},
        ),
        ("knn-tradeoff", "variances", COPIED, {"": ["6", "6"], "copies-independent": ["6", "3"]}),
        ("knn-tradeoff", "biases", COPIED, {"": ["1", "1"], "copy-dropped": ["1", "5/2"]}),
        ("tree", "area", {"tree": DEAD}, {"": "3/10", "dead-branch": "2/5"}),
        ("tree", "depth", {"tree": DEAD, "reachable": True}, {"": 2, "dead-branch": 3}),
        (
            "tree",
            "labels",
            {
                "tree": {**NODE, "no": {**NODE["no"], "threshold": 0.7}},
                "points": [[1, 0.5], [1, 0.1]],
                "withheld": True,
            },
            {"": [0, 0], "wrong-end": [1, 0], "other-leaves-forgotten": [1, 1]},
        ),
    ],
)
def test_mistakes_of_the_hard_questions(kind, ask, given, expected):
    assert expected.items() <= mistaken(kind, ask, given).items()


@pytest.mark.parametrize(
    ("kind", "asks", "settings"),
    [
        ("knn", ["neighbours", "label", "loo", "training"], {}),
        ("knn", ["mean"], {"k": 2, "n": 4, "dimensions": 1}),
        ("split", ["entropy", "gains", "best", "gain", "children"], {"inclusive": True}),
        ("split", ["entropy", "gains", "best", "gain", "children"], {"counted": True}),
        ("split", ["children", "gain"], {"leaves": 3}),
        ("tree", ["labels", "regions", "area", "depth"], {"unit": True, "inclusive": True}),
        ("linear-classifier", ["labels", "wrong", "loss"], {"strict": True, "intercept": True}),
        ("tree-fit", ["thresholds"], {"inclusive": True, "n": 5}),
        ("tree-fit", ["thresholds"], {"inclusive": True, "n": 5, "difficulty": "hard"}),
        ("tree", ["labels"], {"unit": True, "inclusive": True, "n": 1, "leaves": 3, "difficulty": "hard"}),
        ("knn", ["neighbours", "label", "loo", "training"], {"difficulty": "hard"}),
    ],
)
def test_settings_and_several_asks(kind, asks, settings):
    check_variant(recipe(kind, asks, **settings), 0)


@pytest.mark.parametrize(("y", "reason"), [([0, 1, 0], "more than one pair"), ([1, 0, 1], "no pair")])
def test_thresholds_that_the_points_do_not_settle(y, reason):
    solution = solve("tree-fit", points=[[1, 1], [5, 1], [5, 6]], y=y, leaves=[0, 1, 0])
    assert reason in solution.undefined["thresholds"]


def test_a_hard_tree_may_ask_about_its_repeated_feature_at_any_two_places():
    made = recipe("tree-grow", ["features", "leaves"], difficulty="hard")
    answers = [draw(made, seed).question.parts["qa"].answer for seed in range(12)]
    assert {(first == second, second == third) for first, second, third in answers} == {(1, 0), (0, 1), (0, 0)}


def test_statements_by_computation():
    corners = solve("split", values=[0, 0, 1, 1], y=[0, 1, 1, 0])
    near = [solve("knn", points=[[a, 0], [0, 2]], y=[0, 1], k=1, point=[0, 0])["label"] for a in (1, 10)]
    found = {
        "three-neighbours-fit": solve("knn", points=[0, 1, 2], y=[0, 1, 0], k=3)["training"] == 0,
        "loo-one-neighbour-zero": solve("knn", points=[0, 1], y=[0, 1], k=1)["loo"] == "0",
        "knn-one-scale": near[0] == near[1],
        "entropy-symmetric": bits([3, 7]) == pytest.approx(bits([7, 3])),
        "child-never-worse": bits([1, 1]) <= bits([3, 1]),
        "pure-children-gain-one": solve("split", left=[3, 0], right=[0, 1])["gain"] == "1",
        "gain-zero-same-shares": solve("split", left=[1, 2], right=[2, 4])["gain"] == corners["gain"] == "0",
    }
    assert found == {name: facts_of(7)[name].true for name in found}


def test_equal_values_have_no_threshold():
    assert "all equal" in solve("split", {"values": [1, 1], "y": [0, 1]}).undefined["best"]
