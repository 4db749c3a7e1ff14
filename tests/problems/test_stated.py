import pytest

from grader import solve
from problems.errors import InputError
from tests.topics.promises import recipe


@pytest.mark.parametrize(
    ("kind", "name", "typed", "meant"),
    [
        ("mle", "family", "Normal", "gaussian"),
        ("kernel", "family", "RBF", "gaussian"),
        ("constrained", "penalty", "L1", "lasso"),
        ("loss-curves", "loss", "0/1", "zero-one"),
        ("loss-curves", "loss", "zero_one", "zero-one"),
        ("loss-curves", "loss", "Logistic", "logistic"),
        ("network", "activation", "logistic", "sigmoid"),
        ("cross-entropy", "base", "2", 2),
    ],
)
def test_an_option_by_its_usual_names(kind, name, typed, meant):
    assert getattr(recipe(kind, **{name: typed}).settings, name) == meant


def test_so_has_each_option_in_a_list():
    assert solve("activations", outputs=[0, 2], activations=["Logistic", "ReLU"]).answers == {"possible": [2]}
    with pytest.raises(InputError, match='Did you mean "relu"'):
        solve("activations", outputs=[0, 2], activations=["sigmoid", "rellu"])


def test_givens_have_those_names_too_and_no_others():
    assert solve("mle", family="normal", values=[1, 3])["estimate"] == ["2", "1"]
    with pytest.raises(InputError, match="unknown family"):
        solve("mle", family="binomial", values=[1, 0])
    with pytest.raises(InputError, match="unknown base"):
        solve("cross-entropy", probabilities=[0.5, 0.5], label=1, base="-2")
