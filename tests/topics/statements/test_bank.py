import json
from collections import Counter
from hashlib import sha256

import pytest

from grader import solve
from problems.topics import TOPICS
from problems.topics.concept import CHOICE, MAX_STATEMENTS, Idea, facts_of, ideas_of, retired_of
from tests.topics.promises import LEVELS, check_variant, check_words, recipe


@pytest.mark.parametrize("week", TOPICS)
def test_each_week_has_enough_ideas_at_each_level(week):
    levels = Counter(idea.level for idea in ideas_of(week).values())
    assert levels.total() >= MAX_STATEMENTS and all(levels[level] >= 6 for level in (0, 1, 2))
    for seed, level in enumerate(LEVELS):
        check_variant(recipe("concept", week=week, difficulty=level), seed)


@pytest.mark.parametrize("week", TOPICS)
def test_every_statement_can_be_named_and_has_a_reason(week):
    names = list(facts_of(week))
    assert all(statement.reason for statement in facts_of(week).values())
    for start in range(0, len(names), MAX_STATEMENTS):
        check_words(solve("concept", statements=names[start : start + MAX_STATEMENTS], week=week).wording.question)


def test_every_idea_has_two_choices_with_words_between_them():
    """Side by side, two choices would make a pair of words that only one of the four statements has."""
    for name, idea in ideas_of("1-12").items():
        _, first, middle, second, _ = CHOICE.split(idea.text)
        assert len(set(first.split("|"))) == len(set(second.split("|"))) == 2 and middle.strip(), name


def test_the_same_sides_are_true_and_crossed_sides_false():
    idea = Idea(0, "<<Two|Three>> is an <<even|odd>> number.", "Divide by two.")
    assert {(made := idea.statement(sides)).text: made.true for sides in ("aa", "ab", "ba", "bb")} == {
        "Two is an even number.": True,
        "Two is an odd number.": False,
        "Three is an even number.": False,
        "Three is an odd number.": True,
    }


def test_no_two_statements_share_a_name():
    assert len(facts_of("1-12")) == sum(4 * len(ideas_of(week)) + len(retired_of(week)) for week in TOPICS)


def test_the_statements_of_release_2_keep_their_words_and_truth():
    """Issued keys hold only these statements' names. The digest was taken from that release's files."""
    released = [name for week in TOPICS for name in retired_of(week)]
    named = {name: [facts_of("1-12")[name].text, facts_of("1-12")[name].true] for name in released}
    digest = sha256(json.dumps(named, sort_keys=True).encode()).hexdigest()
    assert digest == "def7461c3b3796dc8b0c4ab59aa786440ef04bd2634088a496a3d0638ad25814"
