import pytest

from grader import InputError, solve
from problems.topics import KINDS, kind_named
from templates.titles import Titles, in_words, kinds_matching, shared_given_titles, titles_of


@pytest.mark.parametrize("name", sorted(KINDS.keys() - {"concept"}))
def test_a_kind_and_its_givens_have_titles(name):
    """A failure here is mended in templates/topics/TOPIC/titles.toml."""
    kind, titles = kind_named(name), titles_of(name)
    assert titles != Titles(in_words(name))
    assert set(kind.given.__struct_fields__) - titles.givens.keys() - shared_given_titles().keys() == set()
    assert titles.givens.keys() <= set(kind.given.__struct_fields__)
    assert titles.asks.keys() <= kind.asks.keys()


@pytest.mark.parametrize(
    ("query", "kind"),
    [
        ("information gain", "split"),
        ("k-means", "lloyd"),
        ("KMeans", "lloyd"),
        ("k means", "lloyd"),
        ("nearest neighbors", "knn"),
        ("regularization L1", "lasso"),
        ("support vector", "svm"),
        ("backprop", "network"),
    ],
)
def test_a_search_finds_a_kind_by_a_teachers_words(query, kind):
    assert kind in kinds_matching(query)[:2]


def test_a_search_for_nothing_finds_nothing():
    assert kinds_matching("zebra") == kinds_matching(" - ") == []


def test_an_unknown_kind_is_searched_for():
    with pytest.raises(InputError, match='Did you mean "lloyd"'):
        solve("kmeans", points=[1, 2])
