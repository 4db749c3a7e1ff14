import numpy as np
import pytest

from grader import solve
from problems.drawing.variant import draw
from problems.errors import InputError
from problems.questions.given import read_given
from problems.topics import kind_named
from problems.topics.concept import facts_of
from problems.topics.networks.loss_curves import Curves
from templates.media.terminal import terminal
from tests.topics.floats import floats
from tests.topics.networks.oracle import agrees, loss, network
from tests.topics.promises import check_variant, recipe
from tests.topics.worked import mistaken

SCORED = {"points": [[0], [1], [4], [-4]], "y": [1, 1, 1, 1], "w": [0.5]}
MIXED = {**SCORED, "y": [1, 1, -1, -1]}
NET = {"point": [2, -1], "layers": [[[1, 3], [2, 1]], [[2, -1]]], "target": 1, "step": 0.1}


@pytest.mark.parametrize(
    ("kind", "asks", "settings"),
    [
        ("loss", ["zero_one", "hinge", "squared", "logistic", "perceptron"], {"averaged": True, "base": 2}),
        ("loss", ["squared"], {"recoded": True, "intercept": True, "n": 8}),
        ("loss-curves", ["curve", "crossing"], {"loss": "zero-one"}),
        ("cross-entropy", [], {"base": 2}),
        ("network-size", [], {"biases": False}),
        ("network", ["hidden", "probabilities", "loss", "updated"], {"biases": True, "base": 2}),
        ("network", ["hidden", "output", "loss"], {"activation": "sigmoid", "sizes": [2, 1, 1]}),
    ],
)
def test_settings(kind, asks, settings):
    check_variant(recipe(kind, asks, **settings), 0)


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("loss", {**SCORED, "y": [0, 1, 1, 0], "w": [-0.5, 0.5], "intercept": True}),
        ("network", {**NET, "biases": [[0.5, 1], [-2]], "last": "sigmoid", "target": -1}),
        ("network", {**NET, "activation": "sigmoid"}),
        ("network", {**NET, "layers": [[[1, 3], [2, 1]], [[1, 2], [3, -1]], [[1, 1], [2, 5]]], "target": [1, 0]}),
        ("network", {**NET, "layers": [[[1, 3]]], "last": "sigmoid"}),
    ],
)
def test_awkward_data(kind, given):
    solution = solve(kind, given)
    assert len(solution) >= 4 and "Answers" in solution.page()
    assert all(agrees(kind, ask, given, answer) for ask, answer in solution.items())


def test_relu_has_no_slope_at_zero():
    assert solve("network", NET, layers=[[[1, 2]], [[5]]])["updated"] == [[["1", "2"]], [["5"]]]


def test_a_huge_score_loses_only_the_logistic_loss():
    solution = solve("loss", SCORED, w=[10**6])
    assert list(solution.undefined) == ["logistic"] and "Answers" in solution.page()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"layers": [[[1, 3], [2, 1]], [[2, 1, 3]]]}, "each row of layer 2"),
        ({"layers": [[[1, 3], [2]], [[2, 1]]]}, "same number"),
        ({"point": [2, 1], "withheld": True}, "one that is off"),
        ({"biases": [[1], [1]]}, "2 units"),
        ({"last": "sigmoid", "target": 0.5}, "label 0 or 1"),
    ],
)
def test_bad_networks(change, reason):
    with pytest.raises(InputError, match=reason):
        solve("network", NET | change)


def test_mistakes():
    assert mistaken("loss", "hinge", MIXED) == {
        "": "9/2", "not-clipped": "7/2", "errors-only": "3", "labels-dropped": "9/2", "mean-for-sum": "9/8",
    }  # fmt: skip
    assert mistaken("loss", "zero_one", MIXED) == {"": 1, "zero-predicts-negative": 2}
    assert mistaken("loss", "squared", MIXED)["labels-recoded"] == "37/4"
    assert floats(mistaken("loss", "logistic", MIXED)["other-base"]) == pytest.approx(
        loss("logistic", MIXED | {"base": 2})
    )
    assert mistaken("network", "loss", NET) == {"": "16", "relu-skipped": "36", "rows-as-columns": "36", "halved": "8"}
    assert mistaken("network", "updated", NET)["gate-ignored"][0] == [["21/5", "7/5"], ["2/5", "9/5"]]
    assert mistaken("network-size", "count", {"sizes": [2, 3, 1]}) == {
        "": 13, "biases-left-out": 9, "input-biases": 15, "one-bias-a-layer": 11,
    }  # fmt: skip


@pytest.mark.parametrize("name", ["hinge", "perceptron", "logistic", "squared", "zero-one"])
def test_each_drawn_curve_is_its_loss(name):
    points = Curves((name, "squared" if name == "hinge" else "hinge")).lines["L_1"]
    for u, height in (point for point in points if point[0]):
        assert height == pytest.approx(loss(name.replace("-", "_"), {"points": [[u]], "y": [1], "w": [1]}))


@pytest.mark.parametrize("name", ["hinge", "perceptron", "logistic", "squared", "zero-one"])
def test_each_drawn_slope_is_the_derivative_of_its_loss(name):
    def at(u):
        return float(loss(name.replace("-", "_"), {"points": [[u]], "y": [1], "w": [1]}))

    figure = Curves((name, "squared" if name == "hinge" else "hinge"), slopes=True)
    places, slopes = np.transpose(figure.lines["L_1"])
    for u in (0.3, 0.7, 1.5) if name == "squared" else (-1.5, -0.3, 0.3, 0.7, 1.5):
        assert np.interp(u, places, slopes) == pytest.approx((at(u + 1e-4) - at(u - 1e-4)) / 2e-4, abs=1e-6)
    printed = [float(reading) for reading in figure.readings[0][1:]]
    assert printed == pytest.approx([(at(u + 1e-4) - at(u - 1e-4)) / 2e-4 for u in (-0.5, 0.5, 2)], abs=0.005)


def test_a_withheld_input_is_recovered_from_the_unit_that_is_on():
    given = {**NET, "withheld": True}
    situation = " ".join(terminal(solve("network", given).wording.situation()).split())
    assert "x = (2, x2)" in situation and "row 1 has the value 0 and the unit of row 2 has the value 3" in situation
    assert mistaken("network", "hidden", given)["off-unit-solved"] == ["0", "10/3"]


def test_the_statements_about_losses():
    names = ("hinge", "perceptron", "logistic", "squared", "zero_one")
    u = np.arange(-12, 17) / 4
    at = {name: np.array([loss(name, {"points": [[x]], "y": [1], "w": [1]}) for x in u], float) for name in names}
    found = {
        "hinge-covers-zero-one": all(at["hinge"] >= at["zero_one"]),
        "perceptron-loss-covers-zero-one": all(at["perceptron"] >= at["zero_one"]),
        "hinge-is-convex": all(np.diff(at["hinge"], 2) >= 0),
        "zero-one-is-convex": all(np.diff(at["zero_one"], 2) >= 0),
        "hinge-charges-right-points": any(at["hinge"][u > 0] > 0),
        "logistic-loss-reaches-zero": all(at["logistic"][u >= 1] == 0),
        "squared-loss-punishes-confidence": at["squared"][u > 0].max() > at["squared"][u < 0].min(),
        "squared-loss-only-falls": all(np.diff(at["squared"]) <= 0),
    }
    assert found == {name: facts_of(12)[name].true for name in found}


def test_only_a_named_mistake_in_the_hidden_values_is_followed():
    kind = kind_named("network")
    follow, given = kind.asks["output"].follows["hidden"], read_given(kind.given, NET)
    assert [follow(given, hidden) for hidden in ((-1, 3), (0, 4), (0, 0))] == [-5, None, None]


def test_one_output_may_have_its_weights_as_a_plain_list():
    assert dict(solve("network", {**NET, "layers": [NET["layers"][0], [2, -1]]})) == dict(solve("network", NET))
    assert list(solve("network", {"point": [3], "layers": [[1, 2]]})["output"]) == ["3", "6"]


@pytest.mark.parametrize("settings", [{}, {"biases": True}, {"last": "sigmoid"}])
def test_a_drawn_step_lowers_the_loss(settings):
    for seed in range(20):
        question = draw(recipe("network", ["updated"], **settings), seed).question
        stepped = question.given | {"layers": question.parts["q"].answer}
        assert network("loss", stepped) < network("loss", question.given)
