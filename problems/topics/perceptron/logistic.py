"""Logistic regression: probabilities, thresholds, the loss and a step of ascent."""

from collections.abc import Iterator
from math import prod
from typing import Annotated, Any

import numpy as np
from numpy.random import Generator
from sympy import Expr

from problems.answers import Classes, Number, Set, Vector
from problems.drawing.linear_models import Intercept
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import exact_point, exact_points, grid_points, nonzero
from problems.kind import Ask, Kind, Settings, about
from problems.maths.exponentials import in_base, ln, sigmoid
from problems.maths.linear import apply, combination, plus, times, with_constant
from problems.maths.points import Point, ratio
from problems.topics.perceptron import models
from problems.topics.perceptron.sigmoid import Base, Logistic, Model, Strict

ON_POINTS = {"labels", "count", "loss", "weights", "probabilities"}
ON_THRESHOLD = {"labels", "count", "cutoff", "feature"}


class Fitting(Settings, frozen=True):
    n: Annotated[int, about("how many points", 1, 8)] = 0
    intercept: Intercept = False
    strict: Strict = False
    base: Base = "e"


def settle(s: Fitting) -> Fitting:
    asks = {*s.asks}
    s.require(s.base == "e" or "loss" in asks, "base", 'only "loss" has a logarithm to choose')
    s.require(not s.strict or asks & {"labels", "count"}, "strict", 'only "labels" and "count" depend on it')
    s.require(not s.n or asks & ON_POINTS, "n", "these asks use no list of points")
    s.require(not s.intercept or asks != {"cutoff"}, "intercept", '"cutoff" uses no weights')
    s.require(s.n != 1 or "count" not in asks, "n", '"count" needs at least 2 points')
    s.require("consistent" not in asks or len(asks) == 1, "ask", '"consistent" has no one w, so it must be asked alone')
    if asks & {"labels", "count"}:  # fewer points would be easy to guess
        return s.unless_stated(n=4 if asks & {"loss", "weights"} else s.level(4, 5, 6))
    return s.unless_stated(n=s.level(2, 3, 2) if "weights" in asks else s.level(1, 2, 3))


def with_candidates(rng: Generator, s: Fitting) -> Iterator[Logistic]:
    """Yield a point and five candidate weight vectors. Each gives the score, or its negative, or misses it by 1."""
    d, ways = s.level(2, 2, 3), rng.permutation([0, 1, *rng.integers(3, size=3)])
    for _ in range(1000):
        point, score, pool = nonzero(rng, 3, d), int(nonzero(rng, 6, ())), grid_points(rng, 160, d + s.intercept, -6, 6)
        scores = pool @ np.append([1] * s.intercept, point)
        groups = [pool[scores == score], pool[scores == -score], pool[abs(scores - score) == 1]]
        if min(map(len, groups)) >= 5:
            chosen = exact_points([groups[way][at] for at, way in enumerate(ways)])
            yield Logistic(point=exact_point(point), intercept=s.intercept, candidates=chosen, log_odds=ratio(score))


def propose(rng: Generator, s: Fitting) -> Iterator[Logistic]:
    if "consistent" in s.asks:
        yield from with_candidates(rng, s)
        return
    asks, d = {*s.asks}, 2 if "weights" in s.asks else s.level(2, 2, 3)
    count = rng.integers(s.n + 1) if s.n < 4 else rng.integers(1, s.n)  # fixed first, so that none is worth guessing
    for _ in range(20_000):
        given: dict[str, Any] = {"intercept": s.intercept, "strict": s.strict, "base": s.base}
        # From zero every probability is 1/2, which keeps a step rational.
        if asks != {"cutoff"} and (asks != {"weights"} or s.difficulty == "hard"):
            given["w"] = exact_point(nonzero(rng, 9, d + s.intercept), 10)
        if (asks & ON_THRESHOLD and not s.strict) or asks & {"cutoff", "feature"}:
            given["threshold"] = ratio(int(10 + nonzero(rng, 8, ())), 20)
        if "probability" in asks:
            given["point"] = exact_point(nonzero(rng, 3, d))
        if "feature" in asks:
            given["known"] = exact_point(nonzero(rng, 4, d - 1))
        if asks & ON_POINTS:
            given["points"] = exact_points(grid_points(rng, s.n, d, -3, 3))
        if asks & {"loss", "weights"}:
            given["y"] = tuple(((rng.permutation(s.n) + rng.integers(2)) % 2).tolist())
        if "weights" in asks:
            given["step"] = ratio(1, int(rng.choice((1, 2, 5))))
        g = Logistic(**given)
        if not asks & {"count", "labels"} or sum(Model(g).labels()) == count:
            yield g


def suits(g: Logistic, made: Model, s: Fitting) -> bool:
    if not all(map(any, g.data)) or (g.points and g.point in g.points):
        return False
    if g.step and made.after_step.loss(rough=True) >= made.loss(rough=True):  # the step overshoots
        return False
    if not g.w:
        return not g.step or all(made.gradient)
    scores = apply(with_constant([*(g.points or ()), *filter(None, [g.point])], g.intercept), g.w)
    if {"labels", "count"} & {*s.asks}:
        # A calculator's two places must settle each label, and a strict rule must have a tie to settle.
        gaps = [abs(float(score) - float(made.cutoff)) for score in made.scores]
        if any(0 < gap < 0.1 for gap in gaps) or (s.strict and not g.threshold and all(gaps)):
            return False
    # Further out, probabilities round to much the same two places.
    return {*s.asks} <= ON_THRESHOLD or all(abs(score) <= 3 and (score or s.strict) for score in scores)


def by_score(g: Logistic, made: Model) -> list[int]:
    return [g.classes[bool(score >= g.level)] for score in made.scores]


LABELLINGS = [
    ("score-for-probability", by_score),
    ("threshold-ignored", lambda g, made: made.labels(level=ratio(1, 2)) if g.threshold else None),
    ("other-strictness", lambda g, made: made.labels(strict=not g.strict)),
]


def counted(labelling: Any) -> Any:
    return lambda g, made: labels.count(1) if (labels := labelling(g, made)) else None


def step_from(g: Logistic, probabilities: Point) -> Point:
    made = Model(g)
    errors = [int(sign > 0) - p for sign, p in zip(made.truths, probabilities)]
    return plus(g.start, times(g.step, combination(errors, made.features)))


def loss_from(g: Logistic, probabilities: Point) -> Expr | None:
    likelihood = prod(p if sign > 0 else 1 - p for sign, p in zip(Model(g).truths, probabilities))
    return in_base(-ln(likelihood), g.base) if likelihood else None


KIND: Kind[Logistic, Model] = Kind(
    name="logistic",
    about="Logistic regression's probabilities, labels and loss, and one step of gradient ascent.",
    given=Logistic,
    work=Model,
    asks={
        "probability": Ask(
            about="P(y = 1) at `point`",
            type=lambda g: Number(),
            answer=lambda g, made: made.probability,
            mistakes=[
                ("other-class", lambda g, made: sigmoid(-made.score)),
                ("sigmoid-dropped", lambda g, made: made.score),
            ],
            catches=("other-class", "sigmoid-dropped"),
        ),
        "labels": Ask(
            about="the label predicted for each of `points`",
            type=lambda g: Classes(len(g.scores or g.data), g.classes),
            answer=lambda g, made: made.labels(),
            mistakes=LABELLINGS,
            catches=("score-for-probability", "threshold-ignored"),
        ),
        "loss": Ask(
            about="the cross-entropy, summed over the points",
            type=lambda g: Number(log2=g.base == 2),
            answer=lambda g, made: made.loss(),
            mistakes=[
                ("labels-swapped", lambda g, made: made.loss(way=-1, rough=True)),
                (
                    "mean-for-sum",
                    lambda g, made: made.loss(rough=True) / len(made.truths) if len(made.truths) > 1 else None,
                ),
                ("natural-log", lambda g, made: None if g.base == "e" else made.loss("e", rough=True)),
                ("base-10", lambda g, made: None if g.base == 10 else made.loss(10, rough=True)),
            ],
            catches=("labels-swapped", "mean-for-sum", "natural-log", "base-10"),
            follows={"probabilities": if_rounded(lambda g: Model(g).probabilities, loss_from)},
        ),
        "weights": Ask(
            about="the weights after one step of ascent",
            type=lambda g: Vector((len(g.start),), noun="weight vector"),
            answer=lambda g, made: made.stepped(),
            mistakes=[
                ("downhill", lambda g, made: made.stepped(-1)),
                (
                    "mean-for-sum",
                    lambda g, made: made.stepped(ratio(1, len(made.truths))) if len(made.truths) > 1 else None,
                ),
            ],
            catches=("downhill", "mean-for-sum"),
            follows={"probabilities": if_rounded(lambda g: Model(g).probabilities, step_from)},
            code=models.logistic_step,
        ),
        "cutoff": Ask(
            about="the score at which the probability equals `threshold`",
            type=lambda g: Number(),
            answer=lambda g, made: made.cutoff,
            mistakes=[
                ("odds-inverted", lambda g, made: -made.cutoff),
                ("score-for-probability", lambda g, made: g.level),
            ],
            catches=("odds-inverted", "score-for-probability"),
        ),
        "feature": Ask(
            about="the last coordinate, after those `known`, at which the probability equals `threshold`",
            type=lambda g: Number(),
            answer=lambda g, made: made.feature(made.cutoff),
            mistakes=[
                ("odds-inverted", lambda g, made: made.feature(-made.cutoff)),
                ("score-for-probability", lambda g, made: made.feature(g.level)),
            ],
            follows={"cutoff": if_rounded(lambda g: Model(g).cutoff, lambda g, cutoff: Model(g).feature(cutoff))},
            catches=("odds-inverted", "score-for-probability"),
        ),
        "count": Ask(
            about="how many of `points` are predicted to be 1",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: made.labels().count(1),
            mistakes=[(name, counted(labelling)) for name, labelling in LABELLINGS],
            catches=("score-for-probability", "threshold-ignored"),
        ),
        "probabilities": Ask(
            about="P(y = 1) at each of `points`",
            type=lambda g: Vector((len(g.scores or g.data),), listed=True),
            answer=lambda g, made: made.probabilities,
            mistakes=[("other-class", lambda g, made: [sigmoid(-score) for score in made.scores])],
        ),
        "consistent": Ask(
            about="the `candidates` that give a stated probability at `point`",
            type=lambda g: Set(len(g.candidates or ()), "candidate"),
            answer=lambda g, made: made.consistent(),
            mistakes=[("exponent-for-score", lambda g, made: made.consistent(-1))],
        ),
    },
    settings=Fitting,
    settle=settle,
    propose=propose,
    suits=suits,
)
