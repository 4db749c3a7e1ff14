"""No rule about a statement's wording tells whether it is true, in the whole bank or as a week's questions draw it."""

import re
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.naive_bayes import BernoulliNB

from problems.topics import TOPICS
from problems.topics.concept import KIND, SIDES, Mix, facts_of, ideas_of, retired_of

ALL_WEEKS = "1-12"
LEAST, MOST = 0.46, 0.54
NEGATIONS = {"no", "not", "never", "cannot", "none", "nothing", "neither", "nor", "without", "fail", "impossible"}
ABSOLUTES = {"always", "never", "only", "every", "any", "all", "must", "sure", "guaranteed", "exactly", "each"}
HEDGES = {"can", "may", "some", "sometimes", "usually", "tends", "about", "mainly", "possible"}


def words(text):
    return re.findall(r"[a-z]+|\d+", text.lower())


@cache
def features(text):
    """Return the yes-or-no facts about a text that a guesser could go by."""
    said = words(text)
    sizes = {
        "characters": len(text),
        "words": len(text.split()),
        "commas": text.count(","),
        "formulas": text.count("$") // 2,
        "digits": sum(map(str.isdigit, text)),
        "negations": sum(word in NEGATIONS for word in said),
        "absolutes": sum(word in ABSOLUTES for word in said),
        "hedges": sum(word in HEDGES for word in said),
    }
    return {
        *(("word", word) for word in said),
        *(("words in a row", pair) for pair in pairwise(said)),
        *(("words anywhere", pair) for pair in combinations(sorted(set(said)), 2)),
        *((f"more {measure} than", limit) for measure, size in sizes.items() for limit in range(size)),
        ("odd number of negations", sizes["negations"] % 2),
    }


def best_rule(chances):
    """Return the best score of a rule "true if it has this feature", or of the opposite rule, with the feature."""
    share_false = sum(chance for statement, chance in chances.items() if not statement.true)
    scores = defaultdict(lambda: share_false)
    for statement, chance in chances.items():
        for feature in features(statement.text):
            scores[feature] += chance if statement.true else -chance
    return max((max(score, 1 - score), str(feature)) for feature, score in scores.items())


@cache
def draws(weeks, difficulty):
    """Return the names of the statements in each of many questions."""
    settings = KIND.settle(Mix(week=weeks, difficulty=difficulty))
    proposals = KIND.propose(np.random.default_rng(0), settings)
    givens = (next(proposals) for _ in range(600))
    return [given.statements for given in givens if KIND.suits(given, KIND.work(given), settings)]


def idea_of(name):
    return name.rpartition("-")[0]


def chances_as_drawn(weeks, difficulty):
    """Return each statement's chance. An idea's is shared evenly among its four, which has a test of its own."""
    counts = Counter(idea_of(name) for names in draws(weeks, difficulty) for name in names)
    ideas = ideas_of(weeks)
    return {ideas[name].statement(sides): n / counts.total() / 4 for name, n in counts.items() for sides in SIDES}


def even_chances(statements):
    return {statement: 1 / len(statements) for statement in statements}


def bank(weeks):
    return [idea.statement(sides) for idea in ideas_of(weeks).values() for sides in SIDES]


def test_within_each_idea_every_word_is_as_often_true_as_false():
    """So are neighbouring words, and counts of words. This is why no choice of ideas can favour such a rule."""
    for name, idea in ideas_of(ALL_WEEKS).items():
        balance = Counter()
        for statement in map(idea.statement, SIDES):
            balance.update(dict.fromkeys(features(statement.text), 1 if statement.true else -1))
        uneven = {kind for (kind, _), excess in balance.items() if excess}
        assert uneven <= {"words anywhere", "more characters than"}, name


@pytest.mark.parametrize("weeks", [ALL_WEEKS, *TOPICS])
def test_no_rule_beats_a_coin_on_the_bank(weeks):
    score, rule = best_rule(even_chances(bank(weeks)))
    assert score <= MOST, rule


@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
@pytest.mark.parametrize("weeks", [ALL_WEEKS, *TOPICS])
def test_no_rule_beats_a_coin_as_statements_are_drawn(weeks, difficulty):
    score, rule = best_rule(chances_as_drawn(weeks, difficulty))
    assert score <= MOST, rule


@pytest.mark.parametrize("classifier", [LogisticRegression(), BernoulliNB()], ids=["logistic", "naive-bayes"])
def test_a_classifier_learns_nothing_that_carries_over_to_other_ideas(classifier):
    """An idea's four statements stay in one fold, since to know the truth of one is to know the idea."""
    statements = bank(ALL_WEEKS)
    counts = CountVectorizer(analyzer=lambda text: [*words(text), *map(" ".join, pairwise(words(text)))])
    table = counts.fit_transform(statement.text for statement in statements)
    truths = np.array([statement.true for statement in statements])
    guesses = cross_val_predict(classifier, table, truths, groups=np.arange(len(truths)) // 4, cv=GroupKFold(5))
    is_right = dict(zip(statements, guesses == truths))
    for weeks in [ALL_WEEKS, *TOPICS]:
        chances = chances_as_drawn(weeks, "medium")
        assert LEAST <= sum(chance * is_right[statement] for statement, chance in chances.items()) <= MOST, weeks


def test_the_search_finds_the_rule_that_gave_the_retired_statements_away():
    retired = [statement for week in TOPICS for statement in retired_of(week).values()]
    assert best_rule(even_chances(retired))[0] > 0.56


def test_the_four_statements_of_an_idea_are_equally_likely_and_never_meet():
    questions = [names for week in TOPICS for names in draws(week, "medium")]
    assert all(len(set(map(idea_of, names))) == len(names) for names in questions)
    sides = Counter(name[-2:] for names in questions for name in names)
    assert all(0.24 < sides[side] / sides.total() < 0.26 for side in SIDES)


def test_a_place_in_the_list_says_nothing():
    truths = [[facts_of(week)[name].true for name in names] for week in TOPICS for names in draws(week, "medium")]
    assert all(LEAST < share < MOST for share in np.mean(truths, axis=0))


def test_no_two_ideas_are_near_twins():
    """Ideas may share a frame such as "can fail", so the words that many ideas use are left out."""
    vocabularies = {name: set(words(idea.text)) for name, idea in ideas_of(ALL_WEEKS).items()}
    uses = Counter(word for vocabulary in vocabularies.values() for word in vocabulary)
    rare = {name: {word for word in vocabulary if uses[word] < 20} for name, vocabulary in vocabularies.items()}
    twins = [(a, b) for a, b in combinations(rare, 2) if len(rare[a] & rare[b]) > 0.6 * len(rare[a] | rare[b])]
    assert not twins
