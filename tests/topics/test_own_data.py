"""`solve` on awkward data of a user's own, for weeks 7 to 12: the page is written, and the oracle agrees."""

from importlib import import_module

import pytest

from grader import InputError, solve
from problems.topics import KINDS
from tests.topics.worked import check_solved

PLANE = {"points": [[1, 0], [0, 2], [-1, -1]], "y": [1, 1, 0]}
NOISY = {"points": [[0, 0], [1, 0], [0, 1]], "truths": [1, 2.5, -1], "point": [0, 0], "truth": -0.5, "noise": 0}


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("knn", PLANE | {"k": 1, "point": [0.5, 0.5]}),
        ("knn", PLANE | {"k": 3, "point": [1, 0]}),
        ("knn-tradeoff", NOISY | {"ks": [3, 1, 2]}),
        ("knn-fits", {"values": [3, 1, 2, 7], "y": [1, 5, 0, 2], "ks": [4, 1]}),
        ("score-figure", {"points": [[0, 0], [1, 2]], "w": [0, -1]}),
        ("split", {"counts": [5, 4], "right": [1, 4]}),
        ("naive-bayes", {"points": [[0, 2], [1, 1], [2, 2]], "y": [0, 1, 1], "point": [1, 2]}),
        ("gaussian-nb", {"means": [0, 0], "covariances": [1, 4], "prior": 0.5}),
        ("gaussian-nb", {"means": [0, 0], "covariances": [1, 1.1], "prior": 0.99}),  # one class wins everywhere
        ("gaussian-nb", {"points": [1, 2, 6, 7, 8], "y": [-1, -1, 1, 1, 1]}),
        ("perceptron", {"points": [2, -1], "y": [0, 1]}),
        ("perceptron-bound", PLANE | {"w": [1, 1], "rival": [2, 1]}),
        ("separability", {"points": [1, 2, 3], "labellings": [[0, 1, 0], [1, 1, 1]], "intercept": True}),
        ("separability", {"points": [[0, 0, 0], [1, 2, 3]], "labellings": [[1, -1]]}),
        ("weight-angles", {"angles": [-30], "y": [0]}),
        ("weight-angles", {"angles": [350, 370, 180], "y": [1, 1, -1]}),
        ("logistic", PLANE | {"w": [0.5, -1, 2], "intercept": True, "step": 0.1, "base": 2}),
        ("svm", {"points": [2, -2, 5], "y": [1, -1, 1]}),
        ("svm", {"points": [[1, 0, 0], [0, -1, 0], [0, 0, 1]], "y": [1, -1, 1]}),
        ("svm-dual", PLANE | {"alpha": [0, 0, 0], "degree": 2, "point": [1, 1]}),
        ("lagrangian", {"centre": 0, "slope": -0.5, "constant": 0, "trials": [0]}),
        ("svm-soft", PLANE | {"C": 0.5}),
        ("svm-soft", {"points": [1, 2, -1], "y": [1, 1, -1], "C": 5}),
        ("adaboost-rounds", {"values": [[1, 5], [2, 1], [3, 4], [4, 2]], "y": [1, 0, 0, 1], "point": [0, 0]}),
        ("softmax", {"scores": [1000, 1000, 990.5], "label": 3, "base": 2}),
        ("activations", {"outputs": [1, 0], "activations": ["softmax", "relu"]}),
        ("network-size", {"sizes": [3, 4, 2], "skip": True, "biases": False}),
    ],
)
def test_awkward_data_are_solved(kind, given):
    check_solved(import_module(f"tests.topics.{KINDS[kind]}.oracle").agrees, kind, given)


@pytest.mark.parametrize(
    ("kind", "given", "ask", "reason"),
    [
        ("weight-angles", {"angles": [0, 180], "y": [1, 1]}, "arc", "no direction"),
        ("adaboost-rounds", {"values": [1, 2], "y": [0, 1]}, "alphas", "infinite"),
        ("adaboost-rounds", {"values": [1, 2], "y": [0, 1], "rounds": 1}, "labels", "infinite"),
        ("score-figure", {"points": [[1, 0], [1, 2]], "w": [1, 0]}, "order", "tie"),
        ("softmax", {"scores": [0, 5000]}, "probabilities", "beyond"),
    ],
)
def test_what_has_no_answer_says_why(kind, given, ask, reason):
    solution = solve(kind, given)
    assert ask not in solution and reason in solution.page()


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("knn-tradeoff", NOISY | {"ks": [4]}, "from 1 to the number of points"),
        ("adaboost-rounds", {"y": [1, -1]}, 'either "values", or "predicted"'),
        ("adaboost-counts", {"n": 5, "wrong": 5}, "less than n"),
        ("softmax", {"scores": [1, 2], "label": 0}, "numbered from 1 to 2"),
        ("separability", {"points": [1, 2], "labellings": [[1, -1, 1]]}, "3 entries"),
    ],
)
def test_data_that_make_no_sense_are_refused(kind, given, message):
    with pytest.raises(InputError, match=message):
        solve(kind, given)
