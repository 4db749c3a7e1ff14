"""No lazy strategy and no named mistake earns much more than chance. The sweep holds a whole class to the same."""

from dataclasses import replace

import pytest

from problems.topics import kinds_of
from tests.topics.promises import recipe
from tests.topics.shortcuts import (
    earlier_part_repeated,
    named_mistakes,
    numbered_picks,
    option_outcomes,
    outcomes,
    overpaid,
)


@pytest.mark.parametrize("name", [*kinds_of("1-12"), "wrong-step"])
def test_no_shortcut_pays_much_more_than_chance(name):
    assert overpaid(name, "medium", 12) == []


@pytest.mark.parametrize(
    ("name", "ask"), [("lloyd", "objective"), ("kpp-next", "scores"), ("svm-soft", "alpha"), ("bagging", "mean")]
)
def test_the_right_option_cannot_be_told_by_its_looks(name, ask):
    assert [outcome for outcome in option_outcomes(recipe(name, [ask]), 50) if outcome.paid > outcome.allowed] == []


def test_options_that_give_the_key_away_are_noticed(monkeypatch):
    monkeypatch.setattr("problems.questions.forms.options_for", lambda _, key, *rest: (str(key), "1/7", "2/7", "3/7"))
    paid = {outcome.shortcut: outcome.paid for outcome in option_outcomes(recipe("kernel", ["value"]), 5)}
    assert paid["take rank 1 by the options' denominators"] == 1


def overpaid_shortcuts(made, strategy):
    return [outcome.shortcut for outcome in outcomes(made, [strategy], 30) if outcome.paid > outcome.allowed]


def without_catches(made):
    asks = {name: replace(ask, catches=()) for name, ask in made.kind.asks.items()}
    return replace(made, kind=replace(made.kind, asks=asks))


def test_a_mistake_or_a_repeated_part_that_pays_is_noticed():
    careless = without_catches(recipe("mle", ["map"], flat=True))
    assert overpaid_shortcuts(careless, named_mistakes) == ["make the mistake prior-ignored"]
    careless = without_catches(recipe("mle", ["estimate", "map"], flat=True))
    assert overpaid_shortcuts(careless, earlier_part_repeated) == ["repeat estimate"]


def test_a_pick_by_size_that_pays_is_noticed():
    made = recipe("constrained")
    suits_the_lazy = replace(made.kind, work=lambda given: (given.budget,) * len(given.errors))
    careless = without_catches(replace(made, kind=suits_the_lazy))
    assert overpaid_shortcuts(careless, numbered_picks) == ["take rank 1 by errors"]
