from typing import get_args

import pytest

from grader import solve
from problems.errors import InputError
from problems.topics.concept import facts_of
from problems.topics.estimation.families import Family
from tests.topics.estimation.oracle import agrees, em
from tests.topics.floats import floats
from tests.topics.promises import check_variant, recipe
from tests.topics.worked import mistaken

MIXTURE = {"values": [0, 1, 3], "weights": ["1/4", "3/4"], "means": [0, 2], "variances": [4, 4], "component": 2}
SHARES = {"values": [0, 2, 6], "responsibilities": [0.5, 0.25, 0.25], "means": [1]}


@pytest.mark.parametrize("family", get_args(Family))
def test_every_family_as_a_list_and_a_table(family):
    more = {"categorical": ["probability"], "gaussian": ["map"]}.get(family, ["map", "best"])
    for table in (False, True):
        check_variant(recipe("mle", ["estimate", "likelihood", *more], family=family, table=table), 0)


def test_a_whole_em_step():
    check_variant(recipe("em", ["responsibilities", "mean", "variance", "weight"]), 0)


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("mle", {"family": "gaussian", "values": [1.5, -2, 0.25], "prior": [1, 2]}),
        ("mle", {"family": "pareto", "values": [2.5, 3, 7], "scale": 2, "candidates": [1, 1.5]}),
        ("mle", {"family": "bernoulli", "values": [1, -1, 1], "prior": [0, 0.5]}),
        ("mle", {"family": "categorical", "values": [5, 2, 7], "counts": [3, 1, 2], "category": 2}),
        ("mle", {"family": "uniform", "values": [1, 2, 9], "counts": [2, 1, 0], "prior": [3, 4]}),
        ("beta", {"prior": [0.5, 0.5], "ones": 3, "zeros": 2}),
        ("em", {**MIXTURE, "variances": [0.3, 2]}),
        ("em", {"values": [1, 2], "responsibilities": [2.5, 0.5]}),
    ],
)
def test_awkward_data(kind, given):
    solution = solve(kind, given)
    assert solution and "Answers" in solution.page()
    assert all(agrees(kind, ask, given, answer) for ask, answer in solution.items())


@pytest.mark.parametrize(
    ("kind", "given", "ask"),
    [
        ("mle", {"family": "exponential", "values": [0, 0]}, "estimate"),
        ("mle", {"family": "gaussian", "values": [2, 2]}, "likelihood"),
        ("mle", {"family": "poisson", "values": [1, 10**9], "counts": [10**9, 5]}, "likelihood"),
        ("mle", {"family": "uniform", "values": [5], "prior": [0, 4]}, "map"),
        ("mle", {"family": "bernoulli", "values": [0, 1], "candidates": [0.25, 0.75]}, "best"),
        ("mle", {"family": "pareto", "values": [2, 3], "parameter": [1000.5]}, "likelihood"),
        ("beta", {"prior": [1, 1]}, "mode"),
        ("em", {"values": [1, 2], "responsibilities": [0, 0]}, "mean"),
        ("em", {**MIXTURE, "values": list(range(30))}, "mean"),
        ("em", {**MIXTURE, "values": [10**6]}, "responsibilities"),
    ],
)
def test_an_ask_without_an_answer_is_left_out(kind, given, ask):
    solution = solve(kind, given)
    assert ask in solution.undefined and "Answers" in solution.page()


def test_a_mode_at_either_end():
    assert [solve("beta", prior=[1, 1], **{name: 2})["mode"] for name in ("zeros", "ones")] == ["0", "1"]


@pytest.mark.parametrize(
    ("kind", "given", "reason"),
    [
        ("mle", {"family": "bernoulli", "values": [0, 2]}, "0 and 1"),
        ("mle", {"family": "pareto", "values": [0.5, 2]}, "starts at 1"),
        ("mle", {"family": "poisson", "values": [1], "counts": [0]}, "not all be 0"),
        ("mle-counts", {"estimate": 0.33, "n": 10}, "no whole numbers"),
        ("em", {**MIXTURE, "weights": [0.5, 0.9]}, "add up to 1"),
        ("em", {**MIXTURE, "component": 3}, "from 1 to 2"),
    ],
)
def test_bad_data(kind, given, reason):
    with pytest.raises(InputError, match=reason):
        solve(kind, given)


def test_mistakes():
    assert mistaken("mle", "estimate", {"family": "exponential", "values": [1, 4], "counts": [1, 2]}) == {
        "": "1/3", "mean-for-rate": "3", "counts-ignored": "2/5",
    }  # fmt: skip
    assert mistaken("mle", "estimate", {"family": "gaussian", "values": [1, 5]})["n-minus-1"] == ["3", "8"]
    assert mistaken("beta", "mode", {"prior": [2, 3], "ones": 4, "zeros": 1}) == {
        "": "5/8", "mean-for-mode": "3/5", "prior-ignored": "4/5", "counts-swapped": "1/4", "total-for-zeros": "5/12",
        "data-ignored": "1/3",
    }  # fmt: skip
    assert mistaken("em", "variance", SHARES) == {"": "6", "divided-by-n": "2", "unweighted": "56/9", "old-mean": "7"}
    made = mistaken("em", "responsibilities", MIXTURE)
    assert floats(made["weight-taken"]) == pytest.approx([0.75] * 3)
    for name, change in {"weights-ignored": {"weights": [1, 1]}, "half-dropped": {"variances": [2, 2]}}.items():
        assert floats(made[name]) == pytest.approx(em("responsibilities", MIXTURE | change))


def test_the_statements_examples():
    far = solve("em", values=[0], weights=[0.1, 0.9], means=[0, 1], variances=[1, 1], component=2)
    coin = solve("mle", family="bernoulli", values=[1, 1, 1, 0], prior=[0, 0.5])
    belief = solve("beta", prior=[2, 3])
    found = {
        "nearest-mean-most-responsible": floats(far["responsibilities"])[0] < 0.5,
        "any-flat-prior-gives-the-mle": coin["map"] == coin["estimate"],
        "posterior-mean-is-the-mode": belief["mean"] == belief["mode"],
        "likelihood-can-exceed-one": floats(solve("mle", family="uniform", values=[0.5])["likelihood"]) > 1,
        "exponential-mle-is-the-mean": solve("mle", family="exponential", values=[2])["estimate"] == "2",
    }
    assert found == {name: facts_of(4)[name].true for name in found}
