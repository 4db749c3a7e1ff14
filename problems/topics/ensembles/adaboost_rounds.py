"""Several rounds of AdaBoost from equal weights, and the vote of their weak learners."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Expr, Rational, log

from problems.answers import Classes, Number, Vector
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import exact_point, exact_points, nonzero, shares_of
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import HALF, weighted
from problems.maths.points import Point, Points, least, ratio
from problems.maths.separators import classes_of, signs
from problems.questions.given import alone, check_points, needed
from problems.topics.ensembles.boosting import Boost, Round, vote_of

MAX_ROUNDS = 5  # the weights' fractions double in length with each round
NEEDING_STUMPS = {"stumps", "score"}


class Boosted(Given, frozen=True):
    """Labelled points, with each round's predictions or else the values to choose stumps on."""

    y: tuple[int, ...]
    values: Annotated[Points | None, about("each point's feature or features, to choose stumps on")] = None
    predicted: Annotated[tuple[tuple[int, ...], ...] | None, about("a row of labels for each round's learner")] = None
    rounds: Annotated[int, about("how many stumps to choose; 2 unless stated", 1, MAX_ROUNDS)] = 2
    point: Annotated[Point | None, about("a new point for the stumps to vote on")] = None

    def __post_init__(self) -> None:
        if bool(self.values) == bool(self.predicted) or len(self.learners) > MAX_ROUNDS:
            raise InputError(f'give either "values", or "predicted" with a row for each of up to {MAX_ROUNDS} rounds')
        check_points(values=self.values, point=alone(self.point))
        for labels in self.learners:
            Boost(self.y, labels, self.values)  # which checks the labels

    @property
    def learners(self) -> Sequence[tuple[int, ...] | None]:
        """Return each round's labels, or None where it chooses a stump."""
        return self.predicted or [None] * self.rounds


class Rounds(Settings, frozen=True):
    n: Annotated[int, about("how many points; unless stated, it varies", 6, 12)] = 0
    rounds: Annotated[int, about("how many rounds: 2, or 3 when hard", 2, 3)] = 0


@dataclass(frozen=True)
class Committee:
    """The rounds of AdaBoost, and the vote of their learners."""

    g: Boosted

    @cached_property
    def rounds(self) -> list[Round]:
        rounds: list[Round] = []
        for labels in self.g.learners:
            rounds.append(Round(Boost(self.g.y, labels, self.g.values, rounds[-1].after if rounds else None)))
        return rounds

    @property
    def errors(self) -> list[Rational]:
        return [turn.error for turn in self.rounds]

    @property
    def alphas(self) -> list[Expr]:
        return [turn.alpha for turn in self.rounds]

    @cached_property
    def opinions(self) -> list[tuple[int, ...]]:
        """Return, for each training point, the sign that each round's learner gives it."""
        by_round = [
            [-sign if missed else sign for sign, missed in zip(signs(self.g.y), turn.missed)] for turn in self.rounds
        ]
        return list(zip(*by_round))

    @property
    def new_opinions(self) -> tuple[int, ...]:
        """Return the sign that each round's stump gives the new point."""
        return tuple(turn.stump.predict((needed(self.g.point, '"point"'),))[0] for turn in self.rounds)

    def odds_of(self, opinions: Sequence[int]) -> Rational:
        """Return e to the power of twice the score, which is rational and so settles a tie exactly."""
        return prod(turn.odds**sign for turn, sign in zip(self.rounds, opinions))

    def score(self, opinions: Sequence[int]) -> Expr:
        """Return the weighted vote on a point that the learners give these signs."""
        return log(self.odds_of(opinions)) / 2

    def label(self, opinions: Sequence[int]) -> int:
        return classes_of(self.g.y)[bool(self.odds_of(opinions) >= 1)]

    @cached_property
    def labels(self) -> list[int]:
        return list(map(self.label, self.opinions))


def settle(s: Rounds) -> Rounds:
    return s.unless_stated(rounds=s.level(2, 2, 3))


def _has_a_reversed_learner(s: Rounds) -> bool:
    """Return whether one of the learners is to be worse than a coin, so that its vote counts against it.

    Three learners that beat a coin either vote as a plain majority would, or one of them outvotes both of the others.
    Neither would show whether a student weighs the votes.
    """
    return s.difficulty == "hard" and s.rounds == 3 and "labels" in s.asks and not NEEDING_STUMPS & {*s.asks}


def _with_learners(rng: Generator, n: int, s: Rounds) -> Boosted:
    """Return labels, and each round's predictions of them."""
    y = rng.permutation(np.arange(n) % 2 * 2 - 1)
    wrong = [rng.permutation(n) < rng.integers(1, 4) for _ in range(s.rounds)]
    if _has_a_reversed_learner(s):
        wrong[rng.integers(1, s.rounds)] ^= True
    return Boosted(tuple(y.tolist()), predicted=tuple(tuple(np.where(row, -y, y).tolist()) for row in wrong))


def _on_a_line(rng: Generator, n: int, s: Rounds) -> Boosted:
    """Return points on a line whose labels change two to four times."""
    runs = shares_of(rng, n, int(rng.integers(3, 6)))
    y = np.repeat(nonzero(rng, 1, ()) * (-1) ** np.arange(len(runs)), runs)
    *values, new = rng.choice(30, n + 1, replace=False) - 5
    point = exact_point([new]) if "score" in s.asks else None
    return Boosted(tuple(y.tolist()), exact_points(np.sort(values)[:, None]), None, s.rounds, point)


def propose(rng: Generator, s: Rounds) -> Iterator[Boosted]:
    # From equal weights, one size has too few errors to stop copying.
    n = s.n or int(rng.integers(6, 11))
    gives_learners = _has_a_reversed_learner(s) or (s.difficulty == "easy" and not NEEDING_STUMPS & {*s.asks})
    while True:
        yield _with_learners(rng, n, s) if gives_learners else _on_a_line(rng, n, s)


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
    """Return whether the learners beat a coin, but for one that is reversed, and no tie decides a stump or a label."""
    for turn in made.rounds:
        if turn.error in (0, HALF, 1) or (g.values and len(least([stump.error for stump in turn.stumps])) > 1):
            return False
    if sum(bool(error > HALF) for error in made.errors) != _has_a_reversed_learner(s):
        return False
    if g.point and g.point[0] in [turn.stump.threshold for turn in made.rounds]:
        return False
    if "labels" in s.asks and s.rounds == 2 and made.labels == labels_by(g, made, (1, 1)):
        return False
    if _has_a_reversed_learner(s):
        # Neither a plain majority, nor any one learner, nor the training labels themselves may be the answer.
        lazy = [labels_by(g, made, votes) for votes in ((1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1))]
        if made.labels in (*lazy, list(g.y)) or any(made.odds_of(opinions) == 1 for opinions in made.opinions):
            return False
    return len(set(made.errors)) == len(made.errors)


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
