import pytest

from grader import solve
from problems.answers import to_sympy
from problems.errors import InputError
from problems.questions.given import read_given
from problems.topics.bayes.naive_bayes import KIND
from problems.topics.concept import facts_of
from tests.topics.bayes.oracle import agrees
from tests.topics.promises import check_variant, recipe
from tests.topics.worked import check_solved, mistaken

COUNTED = {"points": [[1, 0], [1, 1], [0, 0], [1, 0], [0, 1]], "y": [1, 1, 1, 0, 0], "point": [1, 0]}
LINE = {"points": [0, 2, 3, 5, 7], "y": [0, 0, 1, 1, 1]}
SPACE = [[0, 0, 1], [1, 2, 0], [2, 0, 0], [4, 4, 4], [5, 3, 1], [3, 6, 2.5]]


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("naive-bayes", {**COUNTED, "y": [1, 1, -1, -1, -1], "smoothing": "ones", "entries": [[-1, 2]]}),
        ("naive-bayes", {"points": [[0, 0], [0, 0]], "y": [0, 1], "point": [1, 1]}),
        ("naive-bayes", {"points": [[0, 0]], "y": [1], "point": [0, 0], "smoothing": "both"}),
        ("naive-bayes", {"points": [[2, 0], [1, 1], [2, 1]], "y": [0, 1, 1], "point": [2, 1], "prior": 0.3}),
        ("naive-bayes", {"estimates": [[0, 0.5], [1, 0.25]], "point": [1, 0]}),
        ("nb-parameters", {"features": 1, "gaussian": 1}),
        ("gaussian-nb", {**LINE, "point": [2.5]}),
        ("gaussian-nb", {**LINE, "point": [-30], "shared": False, "y": [-1, -1, 1, 1, 1]}),
        ("gaussian-nb", {"points": SPACE, "y": [0, 0, 0, 1, 1, 1], "point": [2, 2, 2], "prior": 0.2}),
        ("gaussian-nb", {"points": [[0, 0], [1, 1], [2, 2], [3, 3]], "y": [0, 0, 1, 1], "point": [1, 2]}),
        ("gaussian-nb", {"points": [-1, 1, -2, 2], "y": [0, 0, 1, 1], "point": [0]}),
        ("gaussian-nb", {"means": [0, 2], "covariances": [2, 0.5], "prior": 0.5, "point": [1]}),
        ("gaussian-nb", {"means": [0, 2], "covariances": [2, 2]}),
    ],
)
def test_awkward_data(kind, given):
    check_solved(agrees, kind, given)


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("naive-bayes", {"point": [1]}, "give either"),
        ("naive-bayes", {**COUNTED, "y": [1] * 5}, "each class"),
        ("naive-bayes", {**COUNTED, "prior": 1}, "between 0 and 1"),
        ("naive-bayes", {**COUNTED, "entries": [[1, 3]]}, "from 1 to 2"),
        ("naive-bayes", {"estimates": [[0.5], [1.5]]}, "from 0 to 1"),
        ("naive-bayes", {"estimates": [[0.5], [0.5]], "smoothing": "both"}, "needs points"),
        ("nb-parameters", {"features": 500, "independent": False}, "30 digits"),
        ("gaussian-nb", {"means": [0, 1], "covariances": [1, -1]}, "above 0"),
    ],
)
def test_bad_data(kind, given, message):
    with pytest.raises(InputError, match=message):
        solve(kind, given)


def test_mistakes():
    likelihood = mistaken("naive-bayes", "likelihood", {**COUNTED, "smoothing": "both"})
    names = "", "absent-skipped", "other-smoothing", "smoothing-skipped", "joint-taken", "other-class"
    assert [likelihood[name] for name in names] == ["9/25", "3/5", "3/8", "4/9", "1/5", "1/4"]
    assert mistaken("naive-bayes", "joint", {**COUNTED, "smoothing": "both"})["prior-unsmoothed"] == "27/125"
    assert mistaken("nb-parameters", "count", {"classes": 3, "features": 2, "levels": 4}) == {
        "": 20, "prior-forgotten": 18, "every-prior-counted": 21, "every-value-counted": 26, "one-class-counted": 8,
        "other-model": 47,
    }  # fmt: skip
    shared = mistaken("gaussian-nb", "covariance", LINE)
    assert (shared[""], shared["one-fewer"], shared["one-mean"]) == ([["2"]], [["10/3"]], [["146/25"]])
    assert mistaken("gaussian-nb", "boundary", LINE)["prior-dropped"] == ["1", "3"]


@pytest.mark.parametrize(
    ("kind", "asks", "settings"),
    [
        ("naive-bayes", ["estimates", "sum", "likelihood", "joint", "posterior", "label"], {"smoothing": "ones"}),
        ("naive-bayes", ["joints", "posterior"], {"supplied": True, "features": 4}),
        ("naive-bayes", ["posterior"], {"levels": 3}),
        ("naive-bayes", ["posterior", "label"], {"zero": True}),
        ("nb-parameters", ["count"], {"gaussian": 2}),
        ("gaussian-nb", ["prior", "means", "covariances", "covariance", "boundary", "label"], {}),
        ("gaussian-nb", ["label"], {"shared": False}),
        ("gaussian-nb", ["quadratic", "label"], {"supplied": True}),
        ("gaussian-nb", ["boundary"], {"supplied": True, "difficulty": "hard"}),
    ],
)
def test_settings_and_several_asks(kind, asks, settings):
    check_variant(recipe(kind, asks, **settings), 0)


def test_one_wrong_estimate_is_followed_through_and_two_are_not():
    given = read_given(KIND.given, {"points": [[1, 0, 1], [1, 1, 1], [0, 0, 1]], "y": [1, 1, 0], "point": [1, 0, 1]})
    follow = KIND.asks["likelihood"].follows["estimates"]
    assert follow(given, to_sympy([["0", "0", "1"], ["1", "1/4", "1"]])) == to_sympy("3/4")
    assert follow(given, to_sympy([["0", "1", "1"], ["1", "1/4", "1"]])) is None


def test_statements_by_computation():
    def bayes(**given):
        return solve("naive-bayes", given)

    def gaussian(**given):
        return solve("gaussian-nb", given)

    copies = [bayes(prior=0.5, estimates=[[0.2] * d, [0.4] * d], point=[1] * d)["posterior"] for d in (1, 2)]
    wide = [gaussian(means=[0, 0], covariances=[1, 4], prior=0.5, point=[x])["label"] for x in (-5, 0, 5)]
    found = {
        "naive-parameter-count": solve("nb-parameters", features=7)["count"] == 15,
        "likelihood-decides-alone": bayes(prior=0.1, estimates=[0.2, 0.4], point=[1])["label"] == 1,
        "unseen-point-impossible": bayes(points=[[1, 0], [0, 1], [0, 0]], y=[1, 1, 0], point=[1, 1])["joint"] == "0",
        "ones-smoothing-suffices": bayes(points=[1, 0], y=[1, 0], point=[0], smoothing="ones")["likelihood"] != "0",
        "copied-feature-harmless": copies[0] == copies[1],
        "own-covariances-linear": wide != [1, 0, 1],
        "gaussian-midpoint": gaussian(means=[1, 7], covariances=[3, 3], prior=0.5)["boundary"] == ["1", "4"],
    }
    assert found == {name: facts_of(8)[name].true for name in found}


@pytest.mark.parametrize("supplied", [False, True])
def test_the_probability_that_a_feature_is_absent(supplied):
    for seed in range(3):
        check_variant(recipe("naive-bayes", ["sum"], absent=True, terms=1, supplied=supplied), seed)
