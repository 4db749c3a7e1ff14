"""Drawn data of weeks 1 to 6 can be worked by hand, and give no marks for a known misconception."""

import numpy as np
import pytest

from grader import solve
from problems.drawing.variant import draw
from templates.figures.scene import Plane
from templates.wording import Wording
from tests.topics.floats import design, floats
from tests.topics.promises import LEVELS, recipe, stored
from tests.topics.worked import mistaken


def drawn(name, asks, count=12, **settings):
    made = recipe(name, asks, **settings)
    return [draw(made, seed).question for seed in range(count)]


def mistakes_told_apart(question):
    return {name for part in question.parts.values() for name, _ in part.mistakes}


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("name", "ask", "mistakes"),
    [
        ("mle", "map", {"prior-ignored"}),
        ("contours", "solution", {"nearest-taken"}),
        ("contours", "weights", {"nearest-taken"}),
        ("pca-storage", "ratio", {"mean-counted"}),
        ("beta", "mean", {"prior-ignored"}),
        ("kernel-pca", "coefficients", {"n-counted-twice"}),
        ("ridge", "ratio", {"lambda-doubled", "lambda-halved"}),
    ],
)
def test_every_student_loses_the_mark_by_these_mistakes(name, ask, mistakes, level):
    for question in drawn(name, [ask], 6, difficulty=level):
        assert mistakes <= mistakes_told_apart(question)


@pytest.mark.parametrize("level", LEVELS)
def test_a_map_estimate_is_no_end_of_a_printed_interval(level):
    assert all("prior" not in question.given for question in drawn("mle", ["map"], 3, difficulty=level))


def test_the_e_step_needs_the_factor_in_front_of_each_density():
    assert all("sigma-dropped" in mistakes_told_apart(question) for question in drawn("em", ["responsibilities"]))
    mixture = {"values": [0], "weights": [0.5, 0.5], "means": [0, 0], "variances": [1, 4]}
    assert {"": ["2/3"], "sigma-dropped": ["1/2"]}.items() <= mistaken("em", "responsibilities", mixture).items()


def test_the_newly_named_scalings_as_worked_by_hand():
    eigenpair = {"eigenvalue": 9, "eigenvector": [1, -1, 1, -1]}
    assert mistaken("kernel-pca", "coefficients", eigenpair)["n-counted-twice"] == ["1/12", "-1/12", "1/12", "-1/12"]
    ratios = mistaken("ridge", "ratio", {"points": [1, 2], "y": [3, 4], "lam": 2})
    assert (ratios["lambda-doubled"], ratios["lambda-halved"]) == ("5/9", "5/6")


def test_no_contour_of_the_question_touches_the_region():
    for question in drawn("contours", ["solution"]):
        [figure] = [block for block in Wording(question, 2).situation() if isinstance(block, Plane)]
        order = 1 if question.given["penalty"] == "lasso" else 2
        solution = floats(stored(question.given["candidates"]))[question.parts["q"].answer - 1]
        contours = np.array([point for shape in figure.shapes if not shape.shaded for point in shape.points])
        assert np.linalg.norm(contours, order, axis=1).min() > np.linalg.norm(solution, order) + 0.25


def test_the_solution_on_a_disc_has_no_fixed_place_by_nearness():
    among_all, on_the_edge = set(), set()
    for question in drawn("contours", ["solution"], 20, penalty="ridge"):
        points, centre = floats(stored(question.given["candidates"])), floats(stored(question.given["centre"]))
        distances, radii = np.linalg.norm(points - centre, axis=1), np.linalg.norm(points, axis=1)
        solution = question.parts["q"].answer - 1
        is_nearer = (distances > 0) & (distances < distances[solution])
        among_all.add(is_nearer.sum())
        on_the_edge.add((is_nearer & np.isclose(radii, radii[solution])).sum())
    assert among_all == {1, 2, 3} and on_the_edge == {1, 2}


@pytest.mark.parametrize("settings", [{"difficulty": level} for level in LEVELS] + [{"batch": 2, "halved": True}])
def test_a_gradient_step_lowers_the_loss(settings):
    for question in drawn("gradient", ["weights"], **settings):
        given = stored(question.given)
        features, labels = design(given, given["points"]), floats(given["y"])
        before, after = floats(given["w"]), floats(question.parts["q"].answer)
        assert np.linalg.norm(features @ after - labels) < np.linalg.norm(features @ before - labels)


@pytest.mark.parametrize("level", LEVELS)
def test_a_validation_error_is_a_short_fraction(level):
    for question in drawn("cross-validation", ["error"], difficulty=level):
        part = question.parts["q"]
        assert part.type.load(part.answer).denominator <= 36


@pytest.mark.parametrize("level", LEVELS[1:])
def test_three_points_have_small_whole_kernel_eigenvalues(level):
    for question in drawn("kernel-pca", ["eigenvalues"], 6, difficulty=level):
        assert all(int(value) <= 180 for value in question.parts["q"].answer)
        assert question.given.get("hinted", False) == (level == "medium")


def test_a_penalty_can_be_answered_by_its_name():
    for question in drawn("contours", ["penalty"], 4):
        part = question.parts["q"]
        assert part.asked.read(question.given["penalty"]).value == part.answer


def test_a_component_of_float_data_is_worked_with_length_one():
    page = solve("pca", points=np.random.default_rng(0).normal(size=(5, 2))).page()
    assert "of length 1 gives" in page and "multiples of" not in page
