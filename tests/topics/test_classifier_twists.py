"""The twists of weeks 7 to 12 come when hard or when stated, and each brings a named mistake of its own."""

import pytest

from problems.drawing.variant import draw
from tests.topics.promises import check_key, recipe


@pytest.mark.parametrize(
    ("kind", "ask", "mistake"),
    [
        ("knn", "label", "greatest-product"),
        ("knn-tradeoff", "errors", "copies-independent"),
        ("tree", "labels", "wrong-end"),
        ("tree", "depth", "dead-branch"),
        ("tree-fit", "thresholds", "stopped-at-stray"),
        ("perceptron", "weights", "lost-point-skipped"),
        ("perceptron-bound", "bound", "shortest-as-margin"),
        ("svm-extremes", "counts", "stray-unbalanced"),
        ("adaboost-counts", "raised", "ratio-as-factor"),
        ("loss-curves", "crossing", "label-dropped"),
        ("network", "output", "off-unit-solved"),
    ],
)
def test_hard_has_the_twist_unless_the_setting_says_otherwise(kind, ask, mistake):
    def is_twisted(**settings):
        question = draw(recipe(kind, [ask], **settings), 0).question
        check_key(question)
        return mistake in dict(question.parts["q"].mistakes)

    assert is_twisted(difficulty="hard") and is_twisted(difficulty="easy", twist=True)
    assert not is_twisted() and not is_twisted(difficulty="hard", twist=False)


def test_a_hard_ensemble_has_a_negative_vote_although_every_learner_gets_most_points_right():
    for seed in range(6):
        rounds = draw(recipe("adaboost-rounds", ["labels"], difficulty="hard"), seed).working.rounds
        assert all(2 * len(turn.wrong) < len(turn.missed) for turn in rounds)
        assert sum(bool(turn.alpha < 0) for turn in rounds) == 1
