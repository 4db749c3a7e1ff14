import numpy as np
import pytest

from grader import solve
from problems.drawing.parts import spoilt_workings, typed_part
from problems.drawing.variant import draw
from problems.errors import InputError
from problems.questions.given import read_given
from problems.topics import kind_named
from tests.topics.pca.oracle import agrees
from tests.topics.promises import check_key, recipe, stored

SHIFTED = {"points": [[3, 3], [-1, -1], [2, 0], [0, 2]]}  # ±(2, 2) and ±(1, −1), about (1, 1)


def mistakes(name, ask, data):
    kind = kind_named(name)
    given = read_given(kind.given, data)
    working = kind.work(given)
    return stored(dict(typed_part(kind, ask, given, working, spoilt_workings(kind, given, working)).mistakes))


@pytest.mark.parametrize(
    ("kind", "ask", "given", "expected"),
    [
        ("pca", "eigenvalues", SHIFTED,
         {"not-centred": ["6", "1"], "divided-by-n-minus-one": ["16/3", "4/3"], "smallest-first": ["1", "4"]}),
        ("pca", "variance", SHIFTED | {"direction": [1, 1]},
         {"not-centred": "6", "divided-by-n-minus-one": "16/3", "not-normalised": "8"}),
        ("pca", "explained", {"eigenvalues": [1, 6, 3], "k": 2},
         {"not-sorted": "7/10", "dropped-for-kept": "1/10", "one-eigenvalue-only": "3/10"}),
        ("projection", "coordinates", {"point": [2, 1], "directions": [[3, 4]]},
         {"not-normalised": ["10"], "divided-by-squared-length": ["2/5"]}),
        ("pca-storage", "stored", {"n": 50, "d": 8, "k": 2},
         {"components-left-out": 100, "coefficients-left-out": 16, "mean-counted": 124}),
    ],
)  # fmt: skip
def test_each_mistakes_value(kind, ask, given, expected):
    assert mistakes(kind, ask, given) == expected


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("pca", {"points": [[1, 2], [3, 5], [4, 1]], "unit": True}),
        ("pca", {"points": [[1, 2, 3], [2, 4, 6], [3.5, 7, 10.5]]}),
        ("pca", {"covariance": [[2, 1, 0], [1, 2, 1], [0, 1, 2]], "k": 2, "share": 0.8}),
        ("pca", {"covariance": [[2, 1], [1, 3]], "direction": ["1/2", "sqrt(3)/2"]}),
        ("projection", {"point": ["sqrt(2)", 2], "directions": [["1/2", "sqrt(3)/2"]]}),
    ],
)
def test_anybodys_data(kind, given):
    solution = solve(kind, given)
    assert len(solution) >= 6 and "Answers" in solution.page()
    assert all(agrees(kind, ask, given, stored(answer)) for ask, answer in solution.items())


def test_what_has_no_closed_form_is_given_rounded():
    points = np.random.default_rng(0).integers(0, 9, (6, 3))
    solution = solve("pca", points=points)
    assert solution["eigenvalues"] == pytest.approx(np.linalg.eigvalsh(np.cov(points.T, bias=True))[::-1])
    assert all(agrees("pca", ask, {"points": points.tolist()}, solution[ask]) for ask in solution.rounded)
    assert set(solution) - set(solution.rounded) == {"covariance", "needed"} and "rounded" in solution.page()


def test_a_share_that_is_met_exactly_is_enough():
    assert solve("pca", eigenvalues=[1, 19])["needed"] == 1


def test_one_direction_needs_no_outer_brackets():
    assert list(solve("projection", point=[2, 1], directions=[3, 4])["coordinates"]) == ["2"]


@pytest.mark.parametrize(
    ("kind", "given", "reason"),
    [
        ("pca", {"covariance": [[1, 2], [2, 1]]}, "negative"),
        ("pca", {"covariance": [[1, 2], [0, 1]]}, "symmetric"),
        ("pca", {"eigenvalues": [2, 1], "share": 95}, "0.95"),
        ("pca", {"k": 1}, "exactly one"),
        ("projection", {"point": [1, 2], "directions": [[1, 1], [1, 0]]}, "perpendicular"),
        ("pca-storage", {"n": 9, "d": 2, "k": 3}, "only 2"),
    ],
)
def test_bad_data(kind, given, reason):
    with pytest.raises(InputError, match=reason):
        solve(kind, given)


@pytest.mark.parametrize(
    ("asks", "settings"),
    [
        ([ask for ask in kind_named("pca").asks if ask != "arrow"], {"unit": True}),
        (["eigenvalues", "variance", "error"], {"source": "covariance", "along": "axis", "difficulty": "hard"}),
        (["variance", "explained"], {"along": "components"}),
        (["needed", "error"], {"share": 0.95, "k": 3}),
    ],
)
def test_asks_and_settings_work_together(asks, settings):
    for seed in range(3):
        check_key(draw(recipe("pca", asks, **settings), seed).question)


@pytest.mark.parametrize("difficulty", ["easy", "hard"])
def test_collinear_points(difficulty):
    question = draw(
        recipe("pca", ["component", "scores"], collinear=True, unit=True, difficulty=difficulty), 0
    ).question
    check_key(question)
    assert solve("pca", question.given)["eigenvalues"][1] == "0"
    with pytest.raises(InputError, match="collinear"):
        recipe("pca", ["explained"], collinear=True)
