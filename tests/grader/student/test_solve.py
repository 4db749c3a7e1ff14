"""`solve` takes data as people have them."""

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.cluster import KMeans

from grader import InputError, new_question, solve
from grader.student.typed_data import given_as_typed
from problems.drawing.variant import draw
from problems.topics import kind_named
from templates.media.terminal import terminal
from templates.wording import Wording
from tests.topics.promises import recipe

X = [[0, 0], [1, 2], [9, 9], [11, 8]]
MEANS = [["1/2", "1"], ["10", "17/2"]]


@pytest.mark.parametrize("kind", [float, np.float64, np.float32])
def test_the_float_of_a_simple_fraction_is_that_fraction(kind):
    centroids = [(kind(4 / 3), 0), (kind(8 / 3), 0)]
    assert solve("assign", points=[(2, 0), (0, 0)], centroids=centroids, labels=[1, 1])["tied"] == [1]
    assert solve("centroid", points=np.array([0.1, 0.2], kind), labels=[1, 1])["centroids"] == [["3/20"]]


@pytest.mark.parametrize("points", [np.array(X), np.array(X, float), pd.DataFrame(X), sympy.Matrix(X), [*np.array(X)]])
@pytest.mark.parametrize(
    "labels", [[np.int64(k) for k in (1, 1, 2, 2)], pd.Series([0, 0, 1, 1]), np.array([[1.0], [1], [2], [2]])]
)
def test_arrays_frames_and_labels_from_zero(points, labels):
    assert solve("centroid", points=points, labels=labels)["centroids"] == MEANS


def test_scikit_learns_own_result_is_a_fixed_point_shown_in_decimals():
    points = np.random.default_rng(0).normal(size=(12, 2))
    fitted = KMeans(2, random_state=0).fit(points)
    solution = solve("assign", points=points, centroids=fitted.cluster_centers_, labels=fitted.labels_)
    assert solution["moved"] == [] and "/" not in repr(solution)
    assert "/3" in repr(solve("centroid", points=[1, 1, 2], labels=[1, 1, 1]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve("lloyd", np.array(X)), '"labels" or "centroids"'),
        (lambda: solve("lloyd", X, X[:2]), "name the data"),
        (lambda: solve(np.array(X)), "name a kind first"),
        (lambda: solve(), "name a kind first"),
        (lambda: solve("lloyd", points=X, centroids=X[:2])["label"], '^unknown ask "label". Did you mean "labels"'),
        (lambda: solve("lloyd", points=X, centroids=X[:2]).labels, "square brackets"),
        (lambda: solve("assign", points=X, centroids=X[:2])["moved"], "no labels to move from"),
        (lambda: solve("centroid", points=pd.DataFrame({"name": ["a"]}), labels=[1]), "points, entry 1"),
        (lambda: solve("centroid", points=object(), labels=[1]), "Expected a number"),
    ],
)
def test_a_slip_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_solution_is_a_mapping_like_any_other():
    solution = solve("assign", points=X, centroids=X[:2])
    assert "moved" not in solution and solution.get("label") is None and not hasattr(solution, "labels")


def test_a_hint_fits_its_ask():
    assert len({repr(new_question("bisector", ask, seed=0).hint()) for ask in ("line", "midpoint", "slope")}) == 3


def test_the_number_forms_solution_ends_in_its_sum():
    question = draw(recipe("centroid", form="number", difficulty="easy"), 0).question
    last = terminal(Wording(question, 2).solution()[-1:])
    assert "The one number" in last and last.endswith(f"= {question.parts['q'].answer}.")


def test_issued_words_need_no_code(monkeypatch):
    wording = Wording(draw(recipe("lloyd"), 0).question, 2).finished()
    monkeypatch.setattr("problems.topics.KINDS", {})
    monkeypatch.setattr("templates.scripts.built_in_script", None)
    assert Wording(wording.question, 2).solution() == wording.solution() != []


@pytest.mark.parametrize("root", ["sqrt(2)/2", "0.5*sqrt(2)"])
def test_a_root_that_is_typed_in_the_data_stays_exact(root):
    given = given_as_typed(kind_named("projection"), {"point": f"({root}, 1)", "directions": "(1, 0)"})
    assert solve("projection", given)["coordinates"] == ["sqrt(2)/2"]


def test_roots_and_logarithms_may_stand_in_any_data():
    unit, points = ["1/sqrt(2)", sympy.sqrt(2) / 2], [[1, 1], [2, 3], [-1, -2]]
    assert solve("perceptron-bound", points=points, y=[1, 1, -1], w=unit)["bound"] == "13/2"
    assert solve("linear-classifier", points=[[1, 2]], w=["sqrt(2)", "-1/sqrt(2)"])["labels"] == [1]  # a score of 0
    svm = solve("svm", w=["sqrt(3)", 1])
    assert (svm["width"], svm["boundary"]) == (1.0, pytest.approx([1, 3**-0.5, 0]))
    assert "width" in svm.rounded and "rounded to 16 places" in repr(svm)
    assert solve("logistic", w=["ln 3"], point=[1])["probability"] == 0.75
    cloud = sympy.Matrix([[1, -4], [-3, 2], [5, -4]]) * sympy.diag(sympy.sqrt(3), 1)
    values, vectors = np.linalg.eigh(np.cov(np.array(cloud, float).T, bias=True))
    pca = solve("pca", points=cloud)
    assert pca["eigenvalues"] == pytest.approx(values[::-1])
    assert pca["component"] == pytest.approx(vectors[:, 1] / vectors[0, 1])


def test_rounding_a_root_never_decides_a_tie():
    with pytest.raises(InputError, match="would decide a tie"):
        solve("logistic", scores=["ln 3"], threshold=0.75)


@pytest.mark.parametrize(
    "y", [["ham", "spam", "spam"], ["-", "+", "+"], pd.Series(["A", "E", "E"]), [False, True, True]]
)
def test_classes_may_have_names(y):
    assert solve("knn", points=[0, 5, 6], y=y, k=1, point=4)["label"] == y[1]
    assert solve("svm", points=[-1, 2, 3], y=y)["weights"] == ["1"]


def test_names_are_typed_bare_and_a_closed_form_is_no_name():
    given = given_as_typed(kind_named("adaboost"), {"y": "[no, yes, yes]", "predicted": "yes yes yes"})
    solution = solve("adaboost", given)
    assert solution["wrong"] == [1] and "“no” is written 0" in repr(solution)
    assert solve("least-squares", points=[1, 1], y=["ln 2", "ln 8"])["weights"] == pytest.approx([np.log(4)])


def test_shares_give_an_entropy_but_no_gain():
    assert solve("split", counts=[0.5, "1/4", 0.25])["entropy"] == "3/2"
    with pytest.raises(InputError, match="whole numbers"):
        solve("split", counts=[2.5, 2.5], left=[1, 2])


def test_a_singular_covariance_may_hold_roots():
    solution = solve("pca", covariance=[[1, "sqrt(5)"], ["sqrt(5)", 5]])
    assert solution["eigenvalues"] == [6, 0] and solution["needed"] == 1
    with pytest.raises(InputError, match="negative eigenvalue"):
        solve("pca", covariance=[[1, "sqrt(5)"], ["sqrt(5)", 4.999999]])


@pytest.mark.parametrize(
    ("values", "estimate"), [("H T H H H", "4/5"), ("heads heads", "1"), ("yes yes", "1"), ("ham spam ham", "1/3")]
)
def test_a_bernoulli_sample_by_name(values, estimate):
    given = given_as_typed(kind_named("mle"), {"family": "bernoulli", "values": values})
    assert solve("mle", given)["estimate"] == estimate


def test_categories_by_name():
    colours = solve("mle", family="categorical", values=["red", "blue", "tan"], counts=[5, 2, 1], category="blue")
    assert colours["estimate"] == ["5/8", "1/4", "1/8"] and colours["probability"] == "1/4"
    points, y = [["wet", 1], ["dry", 0], ["icy", 1], ["wet", 0], ["wet", 1]], ["go", "go", "go", "stay", "stay"]
    roads = solve("naive-bayes", points=points, y=y, point=["wet", 1])
    assert roads["joints"] == ["2/15", "1/5"] and roads["label"] == "stay"
    assert "In feature 1, “dry” is written 0, “icy” is written 1, “wet” is written 2." in roads.notes


@pytest.mark.parametrize(
    "given",
    [
        {"family": "gaussian", "values": ["low", "high"]},
        {"family": "bernoulli", "values": ["H", 1]},
        {"family": "bernoulli", "values": ["H", None]},
        {"family": "categorical", "values": [["a", "b"], ["c"]]},
        {"family": "categorical", "values": [{"a": "b"}, "c"]},
        {"family": "categorical", "values": ["a", "b"], "category": "c"},
    ],
)
def test_names_that_are_no_categories_are_refused(given):
    with pytest.raises(InputError):
        solve("mle", given)


def test_floats_give_a_component_of_length_one_and_a_readable_line():
    points = np.random.default_rng(0).normal(size=(5, 2))
    top = np.linalg.eigh(np.cov(points.T))[1][:, -1]
    assert solve("pca", points=points)["component"] == pytest.approx(top * np.sign(top[0]))
    bisector = solve("bisector", centroids=points[:2])
    assert bisector["line"][0] == "1" and "line: x + 0.460479y = 0.376813" in repr(bisector)


@pytest.mark.parametrize("seed", range(8))
def test_numpys_correlations_and_eigenvalues_are_taken(seed):
    points = np.random.default_rng(seed).normal(size=(6, 3))
    correlations = np.corrcoef(points.T)
    assert solve("pca", covariance=correlations)["variance"] == pytest.approx(np.linalg.eigvalsh(correlations)[-1])
    assert solve("pca", eigenvalues=np.linalg.eigvalsh(np.cov(points)), share=1)["needed"] == 2


def test_a_matrix_that_is_not_symmetric_is_still_refused():
    with pytest.raises(InputError, match="symmetric"):
        solve("pca", covariance=[[1.0, 0.5], [0.5001, 1.0]])


def test_a_tree_is_drawn_and_has_no_area_without_a_box():
    tree = {"feature": 1, "threshold": 3, "yes": 0, "no": 1}
    solution = solve("tree", tree=tree, points=[[1, 1], [5, 1]])
    assert "The decision tree, whose leaves" in solution.page()
    assert solution.undefined["area"] == 'it needs "box"'
    assert solve("tree", tree=tree, box=[[0, 0], [10, 10]])["area"] == "70"
