import json
from fractions import Fraction
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational

from grader import InputError, solve
from problems.questions.given import read_given
from problems.topics import kind_named
from tests.topics.kmeans import oracle

PUBLISHED = json.loads(Path(__file__).with_name("published.json").read_text())


@pytest.mark.parametrize("row", PUBLISHED, ids=lambda row: row["id"])
def test_published_examples(row):
    solution = solve(row["kind"], row["given"])
    assert {ask: solution[ask] for ask in row["answers"]} == row["answers"]


def test_tie_rule_in_every_small_case():
    for centroids in product(range(-2, 3), repeat=3):
        for label in (None, 1, 2, 3):
            distances = [abs(centroid) for centroid in centroids]
            nearest = [k for k in (1, 2, 3) if distances[k - 1] == min(distances)]
            solution = solve("assign", points=[0], centroids=list(centroids), labels=label and [label])
            assert solution["labels"] == [label if label in nearest else min(nearest)]
            assert solution["tied"] == [1] * (len(nearest) > 1)


def test_a_tie_that_floats_would_miss():
    assert solve("assign", points=[0.2], centroids=[0.1, 0.3], labels=[2]) == {"labels": [2], "moved": [], "tied": [1]}


def test_answers_are_sympy_rationals():
    kind = kind_named("centroid")
    clusters = kind.work(read_given(kind.given, {"points": [0, 1, 1], "labels": [1, 1, 1]}))
    assert isinstance(clusters.objective, Rational)
    assert clusters.centroids == ((Rational(2, 3),),)


def points(dimensions, least=1, most=7):
    coordinate = st.fractions(-3, 3, max_denominator=2).map(str)
    return st.lists(st.lists(coordinate, min_size=dimensions, max_size=dimensions), min_size=least, max_size=most)


@given(st.integers(1, 4).flatmap(lambda d: st.tuples(points(d), points(d, 2, 4))), st.randoms(), st.booleans())
def test_any_run_agrees_with_brute_force_and_can_be_shown(data, random, from_labels):
    """Small coordinates bring ties, duplicates and empty clusters."""
    start = {"labels": [random.randint(1, 3) for _ in data[0]]} if from_labels else {"centroids": data[1]}
    for kind in ("step", "lloyd"):
        solution = solve(kind, points=data[0], **start)
        assert all(oracle.agrees(kind, ask, {"points": data[0], **start}, solution[ask]) for ask in solution)
        assert "Answers." in repr(solution) and "</html>" in solution.page()


@given(points(2, 2, 6), points(2))
def test_any_cells_agree_with_brute_force(centroids, others):
    data = {"centroids": centroids, "cluster": 1, "points": others}
    solution = solve("voronoi", data)
    if len(set(map(tuple, centroids))) == len(centroids):
        assert all(oracle.agrees("voronoi", ask, data, solution[ask]) for ask in solution)
    assert "</html>" in solution.page()


@given(points(2, 1, 6), st.integers(1, 3))
def test_the_best_labelling_is_the_least_of_all(data, k):
    problem = {"points": data, "candidates": [[k] * len(data)]}
    assert oracle.agrees("optimum", "best", problem, solve("optimum", problem)["best"])


@given(points(1, 3, 5), st.randoms())
def test_any_sequence_has_a_probability_or_a_reason(data, random):
    solution = solve("kpp-sequence", points=data, sequence=[random.randint(1, len(data)) for _ in range(3)])
    assert len(solution) + len(solution.undefined) == 3
    assert "</html>" in solution.page()


def test_the_probabilities_of_all_sequences_add_up_to_one():
    data = [[0, 0], [1, 0], [3, 1], [3, 1], [-2, 5]]
    sequences = permutations(range(1, 6), 3)
    assert sum(Fraction(solve("kpp-sequence", points=data, sequence=s)["probability"]) for s in sequences) == 1


@pytest.mark.parametrize(
    ("kind", "data", "ask", "reason"),
    [
        ("bisector", {"centroids": [[1, 1], [1, 1]]}, "line", "no bisector"),
        ("bisector", {"centroids": [[0, 1], [4, 1]]}, "slope", "vertical"),
        ("kpp-next", {"points": [2, 2], "chosen": [1]}, "probabilities", "no probability exists"),
        ("voronoi", {"centroids": [[0, 0], [1, 1], [2, 2]]}, "vertex", "parallel"),
        ("voronoi", {"centroids": [[0, 0], [6, 0], [0, 6], [3, 3]]}, "vertex", "inside cell 4"),
        ("optimum", {"points": list(range(13)), "k": 2}, "best", "limited to 12"),
        ("kpp-sequence", {"points": list(range(9)), "sequence": list(range(1, 10))}, "unordered", "limited to 8"),
    ],
)
def test_what_does_not_exist_is_said_so(kind, data, ask, reason):
    solution = solve(kind, data)
    assert ask not in solution
    assert reason in " ".join(repr(solution).split())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"points": [[1, 2], [3]], "labels": [1, 1]}, "points, entry 2 has 1 coordinates"),
        ({"points": [1, 2], "labels": [1]}, "labels has 1 entries, but there are 2 points"),
        ({"points": [1, 2], "labels": [-1, 1]}, "numbered from 1"),
        ({"points": [1, "two"], "labels": [1, 1]}, "points, entry 2"),
        ({"points": [1, "1e999999999"], "labels": [1, 1]}, "30 digits"),
        ({"points": [float("nan")], "labels": [1]}, "not an integer"),
        ({"pointz": [1]}, 'Did you mean "points"'),
        ({"points": [1]}, "either"),
        ({"labels": [1]}, '"points" is missing'),
        ({"points": list(range(1001)), "centroids": [0]}, "1 to 1000"),
    ],
)
def test_bad_data_get_a_clear_message(data, message):
    with pytest.raises(InputError, match=message):
        solve("lloyd", data)


def test_numpy_arrays_are_data():
    assert solve("centroid", points=np.array([[0.1], [0.2]]), labels=np.array([1, 1]))["centroids"] == [["3/20"]]


def test_a_dropped_cluster_can_be_given():
    assert solve("lloyd", points=[0, 1, 5], centroids=[0, None, 5])["centroids"] == [["1/2"], None, ["5"]]
