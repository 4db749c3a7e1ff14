from fractions import Fraction

import pytest

from grader import mark_answer
from problems.answers import Classes, Number
from problems.drawing.variant import Recipe, draw
from problems.kind import Settings
from problems.questions.given import read_given
from problems.questions.marking import mark_question
from problems.topics import kind_named

# 0 stays by the tie rule, and 9 moves: [1, 2, 2, 3, 3].
PASS = {"points": [-2, 0, 2, 9, 11], "centroids": [-2, 2, 11], "labels": [1, 2, 2, 2, 3]}
CLUSTERS = {"points": [[0, 0], [2, 0], [4, 3], [8, 3], [6, 6]], "labels": [1, 1, 2, 2, 2]}
PICKS = {"points": [0, 1, 4, 9, 11], "chosen": [1, 5], "target": 3}
HELD_OUT = {"points": [1, 2, 3], "y": [1, 2, 10], "left_out": 3}
NETWORK = {"point": [-1, -2], "layers": [[[1, -2], [1, 1]], [[-2, -1]]], "target": [-11], "step": "1/100"}


def marks(kind_name, given, answers, form="typed", **extras):
    kind = kind_named(kind_name)
    recipe = Recipe("q", kind, Settings(tuple(answers)), (), form, read_given(kind.given, given), extras=extras)
    question = draw(recipe, 0).question
    readings = {name: part.asked.read(answers[part.ask]) for name, part in question.parts.items()}
    return list(mark_question(question, readings, 2, lambda _: kind).values())


@pytest.mark.parametrize(
    ("kind", "given", "ask", "typed", "mistake"),
    [
        ("assign", PASS, "labels", "[1, 1, 2, 3, 3]", "tie-to-smallest"),
        ("assign", PASS, "labels", "[1, 2, 2, 2, 3]", "labels-unchanged"),
        ("assign", {"points": [0, 5], "centroids": [-1, 1, 9], "labels": [3, 1]}, "labels", "3 1", None),
        (
            "assign",
            {"points": [0, 2], "centroids": [-1, 1, 9], "labels": [3, 1]},
            "labels",
            "3 2",
            "kept-when-not-nearest",
        ),
        ("assign", {"points": [[0, 0]], "centroids": [[2, 2], [3, 0]]}, "labels", "2", "manhattan"),
        ("centroid", CLUSTERS, "centroids", "(2/5, 0), (18/5, 12/5)", "divided-by-n"),
        ("centroid", CLUSTERS, "centroids", "(2, 0), (18, 12)", "sum-for-mean"),
        ("centroid", CLUSTERS, "centroids", "(6, 4), (1, 0)", "clusters-swapped"),
        ("centroid", CLUSTERS, "centroids", "(0, 1), (4, 6)", "coordinates-swapped"),
        ("centroid", CLUSTERS, "objective", "3.2", "mean-objective"),
        ("centroid", CLUSTERS, "objective", "4 + 2*sqrt(5)", "unsquared-objective"),
        ("step", {"points": [0, 2, 10], "centroids": [0, 9]}, "objective", "5", "stale-centroids"),
        ("lloyd", {"points": [0, 2, 3, 10], "centroids": [0, 2]}, "labels", "1 2 2 2", "stopped-after-one-pass"),
        ("lloyd", {"points": [0, 2, 3, 10], "centroids": [0, 2]}, "iterations", "3", "iterations-off-by-one"),
        ("bisector", {"centroids": [[1, 3], [7, 5]]}, "line", "y = x/3 + 8/3", "line-through-centroids"),
        ("bisector", {"centroids": [[1, 3], [7, 5]]}, "line", "3x + y = 6", "misses-midpoint"),
        ("voronoi", {"centroids": [[0, 0], [6, 0]], "cluster": 1}, "cell", "x >= 3", "flipped-half-plane"),
        ("kpp-next", PICKS, "probability", "4/7", "unsquared-scores"),
        ("kpp-next", PICKS, "scores", "0 100 49 4 0", "last-pick-only"),
        ("kpp-next", PICKS, "scores", "0 100 49 81 0", "farthest-pick"),
        ("kpp-next", PICKS, "probability", "1/5", "uniform-pick"),
        ("kpp-sequence", {"points": [0, 1, 3], "sequence": [1, 3]}, "probability", "0.9", "one-over-n-left-out"),
        ("kpp-sequence", {"points": [0, 1, 3], "sequence": [1, 3]}, "conditional", "0.3", "one-over-n-put-in"),
        ("kpp-sequence", {"points": [0, 1, 3], "sequence": [1, 3]}, "unordered", "0.3", "ordered-for-unordered"),
        ("optimum", {"points": [0, 1, 2, 3, 4], "k": 2}, "count", "25", "n-to-the-k"),
    ],
)
def test_named_mistakes(kind, given, ask, typed, mistake):
    [mark] = marks(kind, given, {ask: typed})
    assert (mark.verdict, mark.mistake) == ("wrong", mistake)


def test_of_two_mistakes_with_one_answer_neither_is_claimed_or_paid_more():
    given = {"points": [0, 1, 4], "chosen": [2, 1], "target": 3}
    [mark] = marks("kpp-next", given, {"scores": "0 0 16"}, credit={"last-pick-only": "1/2"})
    assert (mark.mistake, set(mark.mistakes), mark.marks) == (None, {"last-pick-only", "farthest-pick"}, 0)


def test_credit():
    [mark] = marks("assign", PASS, {"labels": "1 1 2 3 3"}, credit={"tie-to-smallest": "1/2"})
    assert (mark.verdict, mark.marks) == ("partial", Fraction(1, 2))


@pytest.mark.parametrize(
    ("kind", "given", "ask", "typed", "share"),
    [
        ("assign", PASS, "labels", "1 1 2 3 3", "4/5"),
        ("assign", PASS, "labels", "1 2 2 2 3", "0"),
        ("assign", PASS, "labels", "2 2 2 2 3", "0"),
        ("assign", PASS, "moved", "{1, 2, 3, 4, 5}", "0"),
        ("centroid", CLUSTERS, "centroids", "(1, 0), (6, 5)", "3/4"),
        ("concept", {"statements": ["always-stops", "tie-stays", "can-cycle"]}, "true", "{1}", "1/2"),
        ("concept", {"statements": ["always-stops", "tie-stays", "can-cycle"]}, "true", "{1, 2, 3}", "0"),
    ],
)
def test_partial(kind, given, ask, typed, share):
    assert marks(kind, given, {ask: typed}, partial=True)[0].marks == Fraction(share)
    assert marks(kind, given, {ask: typed})[0].marks == 0


@pytest.mark.parametrize(
    ("kind", "given", "answers"),
    [
        ("centroid", CLUSTERS, {"centroids": "(1, 0), (6, 3)", "objective": "19"}),
        ("assign", PASS, {"labels": "1 1 2 3 3", "moved": "2, 4"}),
        ("network", NETWORK, {"hidden": "3, -3", "loss": "64"}),
        ("network", NETWORK, {"hidden": "3, -3", "updated": "[[0.68, -2.64], [0.84, 0.68]], [[-2.48, -0.52]]"}),
        (
            "cross-validation",
            HELD_OUT,
            {"weights": "2.5", "error": "6.25"},
        ),
        ("step", {"points": [0, 2, 10], "centroids": [0, 9]}, {"labels": "1 2 2", "centroids": "0, 6"}),
        ("kpp-next", PICKS, {"scores": "0 1 16 8 0", "probability": "0.64"}),
        ("bisector", {"centroids": [[1, 3], [7, 5]]}, {"line": "3y - x = 8", "slope": "1/3"}),
        ("bisector", {"centroids": [[1, 3], [7, 5]]}, {"slope": "3", "line": "y = 3x - 8"}),
        (
            "step",
            {"points": [0, 1, 5, 6, 12], "labels": [1, 2, 2, 2, 2]},
            {"centroids": "0, 24", "labels": "1 1 1 1 2"},
        ),
    ],
)
def test_follow_through(kind, given, answers):
    assert [mark.verdict for mark in marks(kind, given, answers)] == ["wrong", "right"]
    without_the_first = answers | {next(iter(answers)): "?"}
    assert [mark.verdict for mark in marks(kind, given, without_the_first)] == ["unreadable", "wrong"]


def test_a_later_answer_cannot_vouch_for_an_earlier_one():
    backwards = marks("kpp-next", PICKS, {"probability": "0.64", "scores": "0 1 16 8 0"})
    assert [mark.verdict for mark in backwards] == ["wrong", "wrong"]
    given = {"points": [0, 1, 3], "sequence": [1, 3]}
    found = marks("kpp-sequence", given, {"probability": "1/4", "conditional": "3/4"})
    assert [mark.verdict for mark in found] == ["wrong", "right"]


def test_a_wrong_shape_is_wrong_with_the_reason():
    [mark] = marks("assign", PASS, {"labels": "[1, 2, 2]"})
    assert mark.verdict == "wrong" and "3 entries where 5 labels belong" in mark.note


def test_the_number_form():
    assert marks("centroid", CLUSTERS, {"centroids": "1 + 2*10"}, "number")[0].verdict == "right"
    found = marks("assign", PASS, {"labels": "12233", "moved": "16"}, "number")
    assert [mark.verdict for mark in found] == ["right", "right"]


@pytest.mark.parametrize(
    ("kind", "given", "answers"),
    [
        ("step", {"points": [0, 1, 2, 9], "labels": [1, 2, 2, 2]}, {"centroids": "0, 0", "labels": "1 2 2 2"}),
        ("assign", PASS, {"labels": "1 2 2 2 3", "moved": "{}"}),
        ("step", CLUSTERS, {"centroids": "(0, 0), (99, 99)", "labels": "1 1 1 1 1"}),
        ("kpp-next", PICKS, {"scores": "1 0 0 0 0", "probability": "0"}),
        ("bisector", {"centroids": [[1, 3], [7, 5]]}, {"line": "2x + y = 1", "slope": "-2"}),
        ("kpp-sequence", {"points": [0, 1, 3], "sequence": [1, 3]}, {"probability": "1/6", "conditional": "1/2"}),
        ("kpp-next", PICKS, {"scores": "1 1 1 1 1", "probability": "1/5"}),
        ("kpp-next", PICKS, {"scores": "1 1 1 1 1", "most_likely": "1 2 3 4 5"}),
        ("kpp-next", PICKS, {"scores": "0, -1, -1, 0, 0", "probability": "1/2"}),
        ("kpp-sequence", {"points": [0, 1, 3], "sequence": [1, 3]}, {"probability": "42", "conditional": "126"}),
    ],
)
def test_no_follow_through_for_no_work_or_the_impossible(kind, given, answers):
    assert [mark.verdict for mark in marks(kind, given, answers)] == ["wrong", "wrong"]


def test_two_letters_that_fit_each_other_are_not_followed_through():
    for first in "ABCD":
        for second in "ABCD":
            assert not marks("centroid", CLUSTERS, {"centroids": first, "objective": second}, "choice")[1].note


def test_hedging_earns_no_share_and_a_price_beats_a_share():
    cell = {"centroids": [[0, 0], [6, 0], [0, 6]], "cluster": 1}
    assert marks("voronoi", cell, {"cell": "x<=3, x>=3, y<=3, y>=3"}, partial=True)[0].marks == 0
    assert marks("kpp-next", PICKS, {"scores": "0 0 0 0 0"}, partial=True)[0].marks == 0
    priced = marks("assign", PASS, {"labels": "1 1 2 3 3"}, partial=True, credit={"tie-to-smallest": "1/4"})
    assert priced[0].marks == Fraction(1, 4)


NEIGHBOURS = {"points": [[0, 0], [1, 2], [5, 5], [6, 7]], "y": [0, 0, 1, 1], "k": 2, "point": [0, 1]}


@pytest.mark.parametrize(
    ("kind", "given", "ask", "typed", "verdict"),
    [
        ("centroid", CLUSTERS, "centroids", "1,0 6,4", "unreadable"),
        ("centroid", CLUSTERS, "centroids", "1, 0, 6, 4", "unreadable"),
        ("centroid", CLUSTERS, "centroids", "1, 0, 6, 5", "wrong"),
        ("centroid", CLUSTERS, "centroids", "1, 0, 6, 4, 0", "wrong"),
        ("network", NETWORK, "updated", "[[0.8, -2.4], [1, 1], [-2.3, -1]]", "unreadable"),
        ("network", NETWORK, "updated", "[[0.8, 1], [-2.4, 1], [-2.3, -1]]", "wrong"),
        ("assign", PASS, "labels", "1-2-2-3-3", "unreadable"),
        ("knn", NEIGHBOURS, "neighbours", "{1.2}", "unreadable"),
        ("knn", NEIGHBOURS, "neighbours", "1+2", "unreadable"),
        ("knn", NEIGHBOURS, "neighbours", "1+3", "wrong"),
        ("knn", NEIGHBOURS, "neighbours", "[1.0, 2.0]", "right"),
        ("knn", NEIGHBOURS, "neighbours", "(0, 0), (1, 2)", "unreadable"),
    ],
)
def test_a_right_answer_in_an_unasked_form_is_never_a_silent_zero(kind, given, ask, typed, verdict):
    assert marks(kind, given, {ask: typed})[0].verdict == verdict


def test_a_person_reads_a_point_for_its_number_and_labels_that_run_together():
    assert Number(whole=True, most=5).read("P4 = (2, -3)").state == "refused"
    assert Number(whole=True, most=5).read("[4]").value == 4
    assert Classes(3).read("-1-1+1").state == "refused"


@pytest.mark.parametrize(
    ("key", "typed", "verdict"),
    [
        ("4x + 2y = -11", "y = -2x - 5.49", "wrong"),
        ("3y - 2x = 37", "y = 0.67x + 12.37", "wrong"),
        ("3y - 2x = 37", "y = 0.67x + 12.33", "right"),
        ("3y - 2x = 37", "0.66x - y + 12.33 = 0", "right"),
        ("20x + y = 300", "1.00x + 0.05y = 14.98", "right"),
    ],
)
def test_a_variable_that_stands_alone_fixes_a_lines_scale(key, typed, verdict):
    assert mark_answer("line", key, typed).verdict == verdict
