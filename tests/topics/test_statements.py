import pytest

from grader import solve
from problems.topics import TOPICS
from problems.topics.concept import bank_of, facts_of
from tests.topics.promises import LEVELS, check_variant, check_words, recipe


@pytest.mark.parametrize("week", TOPICS)
def test_each_week_has_a_balanced_bank_with_reasons(week):
    facts = facts_of(week).values()
    assert len(facts) >= 20 and len({fact.idea for fact in facts}) >= 12 and all(fact.reason for fact in facts)
    assert 0.35 < sum(fact.true for fact in facts) / len(facts) < 0.65
    assert {fact.level for fact in facts} == {0, 1, 2}
    for seed, level in enumerate(LEVELS):
        check_variant(recipe("concept", week=week, difficulty=level), seed)
    for name in facts_of(week):
        check_words(solve("concept", statements=[name], week=week).wording.question)


def test_no_two_weeks_share_a_name():
    names = [name for week in TOPICS for name in bank_of(week).statements]
    assert len(names) == len(set(names))
