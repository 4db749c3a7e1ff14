"""Several rounds of AdaBoost from equal weights, and the vote of their weak learners."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Classes, Number, Vector
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import Array, exact_point, exact_points, nonzero, shares_of
from problems.drawing.twists import Twist, with_twist
from problems.kind import Ask, Kind, Settings, about
from problems.maths.linear import HALF, weighted
from problems.maths.points import Point, least, ratio
from problems.maths.separators import classes_of
from problems.topics.ensembles.boosting import Boost, Round, vote_of
from problems.topics.ensembles.committee import Boosted, Committee

NEEDING_STUMPS = {"stumps", "score"}
BATCH_SIZE = 128
CLEAR_LEAD = 0.05  # of a sum of votes, so that two decimal places settle each label


class Rounds(Settings, frozen=True):
    n: Annotated[int, about("how many points; unless stated, it varies", 6, 12)] = 0
    rounds: Annotated[int, about("how many rounds: 2, or 3 when hard or for `labels`", 2, 3)] = 0
    twist: Twist = None


def _is_about_the_vote(s: Rounds) -> bool:
    """Return whether the question asks for the ensemble's labels, and for nothing that needs stumps."""
    return "labels" in s.asks and not NEEDING_STUMPS & {*s.asks}


def settle(s: Rounds) -> Rounds:
    s = s.unless_stated(rounds=3 if _is_about_the_vote(s) else s.level(2, 2, 3))
    has_room = _has_three_voters(s) and (not s.n or s.n >= 9)
    return with_twist(s, has_room, 'the ask "labels", 3 rounds and 9 points or more, with no ask about stumps')


def _has_three_voters(s: Rounds) -> bool:
    """Return whether three learners are given, on which only a student who weighs the votes gets the labels right.

    The vote of two learners is just the stronger one, and three best stumps nearly always vote as a plain majority.
    """
    return _is_about_the_vote(s) and s.rounds == 3


def _with_learners(y: Array, wrong: Array) -> Boosted:
    """Return the labels, with a learner for each row of `wrong`, which says where that learner is wrong."""
    return Boosted(tuple(y.tolist()), predicted=tuple(map(tuple, np.where(wrong, -y, y).tolist())))


def _random_errors(rng: Generator, shape: tuple[int, ...], most: int) -> Array:
    """Return where learners are wrong. The last axis is the points', and each learner misses 1 to `most` of them."""
    return np.asarray(rng.random(shape).argsort() < rng.integers(1, most + 1, (*shape[:-1], 1)))


def _has_a_reversed_learner(s: Rounds) -> bool:
    """Return whether one of three voters is worse than a coin, so that its vote counts against it."""
    return _has_three_voters(s) and bool(s.twist or s.difficulty != "easy")


def _three_voters(rng: Generator, n: int, s: Rounds) -> Iterator[Array]:
    """Yield where each of three learners is wrong, such that a plain majority is not how they vote.

    When easy, the first or the second outweighs both of the others. Otherwise none does, but one is reversed. With the
    twist that one gets most points right, so only its weighted error shows it up.
    """
    is_any_reversed = _has_a_reversed_learner(s)
    special = int(rng.integers(2)) + is_any_reversed  # fixed first, or one learner would be worth guessing
    is_reversed = (np.arange(3) == special) & is_any_reversed
    while True:
        wrong = _random_errors(rng, (BATCH_SIZE, 3, n), (n - 1) // 2 if s.twist else n // 2)
        wrong[:, special] ^= is_any_reversed and not s.twist
        weights, alphas = np.full((BATCH_SIZE, n), 1 / n), np.zeros((BATCH_SIZE, 3))
        for turn in range(3):
            error = (weights * wrong[:, turn]).sum(axis=1, keepdims=True)
            weights /= 2 * np.where(wrong[:, turn], error, 1 - error)
            alphas[:, turn] = np.log(1 / error[:, 0] - 1) / 2
        leads = 2 * abs(alphas) - abs(alphas).sum(axis=1, keepdims=True)  # of each vote over the other two
        is_clear = (leads < -CLEAR_LEAD).all(axis=1) if is_any_reversed else leads[:, special] > CLEAR_LEAD
        yield from wrong[is_clear & (np.where(is_reversed, -alphas, alphas) > CLEAR_LEAD).all(axis=1)]


def _on_a_line(rng: Generator, n: int, s: Rounds) -> Boosted:
    """Return points on a line whose labels change two to four times."""
    runs = shares_of(rng, n, int(rng.integers(3, 6)))
    y = np.repeat(nonzero(rng, 1, ()) * (-1) ** np.arange(len(runs)), runs)
    *values, new = rng.choice(30, n + 1, replace=False) - 5
    point = exact_point([new]) if "score" in s.asks else None
    return Boosted(tuple(y.tolist()), exact_points(np.sort(values)[:, None]), None, s.rounds, point)


def propose(rng: Generator, s: Rounds) -> Iterator[Boosted]:
    # From equal weights, one size has too few errors to stop copying.
    n = s.n or int(rng.integers(9 if s.twist else 6, 11))
    y = rng.permutation(np.arange(n) % 2 * 2 - 1)
    if _has_three_voters(s):
        return (_with_learners(y, wrong) for wrong in _three_voters(rng, n, s))
    if s.difficulty == "easy" and not NEEDING_STUMPS & {*s.asks}:
        return (_with_learners(y, _random_errors(rng, (s.rounds, n), 3)) for _ in count())
    return (_on_a_line(rng, n, s) for _ in count())


def labels_by(g: Boosted, made: Committee, votes: Sequence[int]) -> list[int]:
    """Return the labels if each round's learner had this many whole votes."""
    sums = (sum(vote * sign for vote, sign in zip(votes, opinions)) for opinions in made.opinions)
    return [classes_of(g.y)[own_sum >= 0] for own_sum in sums]


def reversed_learner_trusted(g: Boosted, made: Committee) -> list[int] | None:
    """Return the labels of a student who drops the minus sign from a vote α."""
    if all(turn.error <= HALF for turn in made.rounds):
        return None
    sides = [1 if turn.error <= HALF else -1 for turn in made.rounds]
    return [made.label([side * sign for side, sign in zip(sides, opinions)]) for opinions in made.opinions]


def suits(g: Boosted, made: Committee, s: Rounds) -> bool:
    """Return whether the learners beat a coin, unless one is meant not to, and no tie decides a stump."""
    for turn in made.rounds:
        if not 0 < turn.error < (1 if _has_three_voters(s) else HALF):
            return False
        if g.values and len(least([stump.error for stump in turn.stumps])) > 1:
            return False
    if g.point and g.point[0] in [turn.stump.threshold for turn in made.rounds]:
        return False
    return len(set(made.errors)) == len(made.errors) and made.labels not in _lazy_labels(g, made, s)


def _lazy_labels(g: Boosted, made: Committee, s: Rounds) -> list[list[int]]:
    """Return the labels that a student could reach without weighing the votes, and that these settings can avoid."""
    if "labels" not in s.asks or (s.rounds == 3 and not _has_three_voters(s)):
        return []
    lazy = [labels_by(g, made, [1] * s.rounds), list(g.y)]
    if _has_a_reversed_learner(s):
        lazy += [labels_by(g, made, votes) for votes in ((1, 0, 0), (0, 1, 0))]
    return lazy


def shares_wrong(g: Boosted, made: Committee) -> list[Rational]:
    """Return the errors of someone who counts the wrong points in every round, whatever their weights."""
    return [ratio(len(turn.wrong), len(g.y)) for turn in made.rounds]


def last_round_alone(g: Boosted, made: Committee) -> Point:
    """Return the weights of someone who starts the last round from equal weights again."""
    return Round(Boost(g.y, tuple(classes_of(g.y)[opinions[-1] > 0] for opinions in made.opinions))).after


def score_from(g: Boosted, alphas: Point) -> Expr:
    """Return the weighted vote at the new point that follows from a student's own votes α."""
    return weighted(Committee(g).new_opinions, alphas)


def each_round(g: Boosted) -> Vector:
    """Return the type of an answer that has a number for each round."""
    return Vector((len(g.learners),), listed=True)


KIND: Kind[Boosted, Committee] = Kind(
    name="adaboost-rounds",
    about="Two or more rounds of AdaBoost from equal weights, and the vote of their weak learners.",
    given=Boosted,
    work=Committee,
    asks={
        "alphas": Ask(
            about="each round's vote α",
            type=each_round,
            answer=lambda g, made: made.alphas,
            mistakes=[
                ("weights-reset", lambda g, made: list(map(vote_of, shares_wrong(g, made)))),
                ("half-dropped", lambda g, made: [2 * alpha for alpha in made.alphas]),
            ],
            catches=("weights-reset", "half-dropped"),
            follows={"errors": if_rounded(lambda g: Committee(g).errors, lambda g, errors: list(map(vote_of, errors)))},
        ),
        "errors": Ask(
            about="each round's weighted error ε",
            type=each_round,
            answer=lambda g, made: made.errors,
            mistakes=[("weights-reset", shares_wrong)],
            catches=("weights-reset",),
        ),
        "weights": Ask(
            about="the points' weights after the last round",
            type=lambda g: Vector((len(g.y),), listed=True),
            answer=lambda g, made: made.rounds[-1].after,
            mistakes=[("weights-reset", last_round_alone), ("round-short", lambda g, made: made.rounds[-1].before)],
            catches=("weights-reset", "round-short"),
        ),
        "stumps": Ask(
            about="the threshold of each round's stump",
            type=each_round,
            answer=lambda g, made: [turn.stump.threshold for turn in made.rounds],
            mistakes=[("weights-reset", lambda g, made: [made.rounds[0].stump.threshold] * g.rounds)],
            catches=("weights-reset",),
        ),
        "score": Ask(
            about="the weighted vote Σαₜhₜ(x) at `point`",
            type=lambda g: Number(),
            answer=lambda g, made: made.score(made.new_opinions),
            mistakes=[
                ("votes-unweighted", lambda g, made: sum(made.new_opinions)),
                ("half-dropped", lambda g, made: 2 * made.score(made.new_opinions)),
                ("signs-dropped", lambda g, made: made.score([1] * g.rounds) if -1 in made.new_opinions else None),
            ],
            catches=("votes-unweighted", "half-dropped"),
            follows={"alphas": if_rounded(lambda g: Committee(g).alphas, score_from)},
        ),
        "labels": Ask(
            about="the label that the weighted vote gives each training point",
            type=lambda g: Classes(len(g.y), classes_of(g.y)),
            answer=lambda g, made: made.labels,
            mistakes=[
                ("votes-unweighted", lambda g, made: labels_by(g, made, [1] * len(made.rounds))),
                ("last-learner-alone", lambda g, made: [classes_of(g.y)[row[-1] > 0] for row in made.opinions]),
                ("negative-vote-unsigned", reversed_learner_trusted),
            ],
            catches=("last-learner-alone", "negative-vote-unsigned"),
        ),
    },
    settings=Rounds,
    settle=settle,
    propose=propose,
    suits=suits,
)
