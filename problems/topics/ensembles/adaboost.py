"""One round of AdaBoost."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number, Set, Vector
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import exact_point, exact_points, grid_points, nonzero
from problems.kind import Ask, Kind, Settings, about
from problems.maths.exponentials import exp
from problems.maths.points import Point, least, ratio
from problems.topics.ensembles import models
from problems.topics.ensembles.boosting import Boost, Round, normalised, vote_of


class Boosting(Settings, frozen=True):
    n: Annotated[int, about("how many points", 5, 10)] = 0
    stumps: Annotated[bool, about("students choose the best stump, in place of being given its labels")] = False
    dimensions: Annotated[int, about("how many coordinates a stump can choose from: 1, or 2 when hard", 1, 2)] = 0
    first_round: Annotated[bool, about("the weights start equal, so `error` and `alpha` have few answers")] = False
    rival: Annotated[bool, about("students choose the better of two classifiers, whose labels are given")] = False


def settle(settings: Boosting) -> Boosting:
    s = settings.unless_stated(n=settings.level(6, 6, 8), stumps="stump" in settings.asks)
    s = s.unless_stated(rival="better" in s.asks)
    s.require(not (s.rival and s.stumps), "rival", "students choose either a stump or one of two classifiers")
    s.require(s.stumps or not s.dimensions, "dimensions", "only a stump looks at coordinates")
    s = s.unless_stated(dimensions=s.level(1, 1, 2) * s.stumps)
    return s.unless_stated(first_round=s.difficulty == "easy" and not {"error", "alpha"} & {*s.asks})


def propose(rng: Generator, s: Boosting) -> Iterator[Boost]:
    whole = 100 if {"error", "alpha"} & {*s.asks} else s.level(20, 20, 50)
    # For half of the students the classifier with more wrong points is the better, so counting is no guide.
    count_misleads = bool(rng.integers(2)) and not s.first_round
    for _ in range(5000):
        # From equal weights the count alone sets the error, and near 1/2 the last scaling would change too little.
        wrong = rng.integers(1, (s.n + 1) // 2) if s.first_round and "unnormalised" in s.asks else 2 if s.n < 8 else 3
        flips = rng.permutation(np.where(np.arange(s.n) < wrong, -1, 1))
        given: dict[str, Any] = {}
        if s.dimensions == 2:  # no threshold is on both coordinates, so it tells which one is meant
            grid = grid_points(rng, s.n, 2, 0, 3)
            given["values"] = exact_points(grid * rng.integers(1, 3, 2) + rng.integers((-9, 1), (-5, 9)))
            predicted = np.where(grid[:, rng.integers(2)] < rng.integers(1, 4), -1, 1) * nonzero(rng, 1, ())
        elif s.stumps:
            given["values"] = exact_points(np.sort(rng.choice(40, s.n, replace=False))[:, None] - 10)
            predicted = np.where(np.arange(s.n) < rng.integers(1, s.n), -1, 1) * nonzero(rng, 1, ())
        else:
            predicted = nonzero(rng, 1, s.n)
            given["predicted"] = tuple(predicted.tolist())
        if not s.first_round:
            least_weight = whole // 25 + 1
            spare = rng.multinomial(whole - least_weight * s.n, rng.dirichlet([2] * s.n))
            given["weights"] = exact_point(least_weight + spare, whole)
        if s.rival:  # with one more point wrong, which the weights may make up for
            other = predicted * flips * rng.permutation(np.where(np.arange(s.n) <= (flips < 0).sum(), -1, 1))
            given["predicted"], given["rival"] = map(tuple, rng.permutation([predicted, other]).tolist())
        if abs((y := predicted * flips).sum()) < s.n:
            g = Boost(tuple(y.tolist()), **given)
            if not s.rival or (Round(g).better != unweighted(g).better) == count_misleads:
                yield g


def suits(g: Boost, made: Round, s: Boosting) -> bool:
    if g.weights and "lightest" in s.asks and len(made.lightest) > 1:  # or a single point would be the best guess
        return False
    if g.rival and made.rivals[0].error == made.rivals[1].error:
        return False
    return bool(0 < made.error < ratio(1, 2)) and (not g.values or len(least([x.error for x in made.stumps])) == 1)


def each_point(g: Boost) -> Vector:
    return Vector((len(g.y),), listed=True)


def unweighted(g: Boost) -> Round:
    return Round(replace(g, weights=None))


def multiplied(g: Boost, alpha: Rational) -> Point:
    """Return the weights before their last scaling, from a student's own rounded vote."""
    return Round(g).scaled(exp(alpha, rough=True), exp(-alpha, rough=True))


KIND: Kind[Boost, Round] = Kind(
    name="adaboost",
    about="One round of AdaBoost: the best stump, its error and vote, and the points' new weights.",
    given=Boost,
    work=Round,
    asks={
        "weights": Ask(
            about="the new weights, which add up to 1",
            type=each_point,
            answer=lambda g, made: made.after,
            mistakes=[
                ("not-normalised", lambda g, made: made.unnormalised),
                ("half-dropped", lambda g, made: normalised(made.scaled(made.odds**2))),
                ("wrong-way", lambda g, made: normalised(made.scaled(1 / made.odds))),
            ],
            catches=("not-normalised", "half-dropped", "wrong-way"),
            follows={
                "alpha": if_rounded(lambda g: Round(g).alpha, lambda g, alpha: normalised(multiplied(g, alpha))),
                "unnormalised": if_rounded(lambda g: Round(g).unnormalised, lambda g, own: normalised(own)),
            },
            code=models.boosted_weights,
            floats=lambda g, made: g.predicted and not g.rival,
        ),
        "error": Ask(
            about="the weighted error ε",
            type=lambda g: Number(),
            answer=lambda g, made: made.error,
            mistakes=[
                ("weights-ignored", lambda g, made: g.weights and unweighted(g).error),
                ("accuracy", lambda g, made: 1 - made.error),
            ],
        ),
        "alpha": Ask(
            about="the weak learner's vote, ½ ln((1 − ε)/ε)",
            type=lambda g: Number(),
            answer=lambda g, made: made.alpha,
            mistakes=[
                ("half-dropped", lambda g, made: 2 * made.alpha),
                ("odds-inverted", lambda g, made: -made.alpha),
                ("weights-ignored", lambda g, made: g.weights and unweighted(g).alpha),
            ],
            catches=("half-dropped", "weights-ignored"),
            follows={"error": if_rounded(lambda g: Round(g).error, lambda g, error: vote_of(error))},
        ),
        "stump": Ask(
            about="the threshold of the stump with the least weighted error",
            type=lambda g: Number(),
            answer=lambda g, made: made.stump.threshold,
            mistakes=[("weights-ignored", lambda g, made: g.weights and unweighted(g).stump.threshold)],
            catches=("weights-ignored",),
        ),
        "wrong": Ask(
            about="the points that the weak learner gets wrong",
            type=lambda g: Set(len(g.y)),
            answer=lambda g, made: made.wrong,
        ),
        "lightest": Ask(
            about="the points with the least new weight",
            type=lambda g: Set(len(g.y)),
            answer=lambda g, made: made.lightest,
            mistakes=[("wrong-way", lambda g, made: least(made.scaled(1 / made.odds)))],
            catches=("wrong-way",),
        ),
        "unnormalised": Ask(
            about="the new weights before they are divided by their sum",
            type=each_point,
            answer=lambda g, made: made.unnormalised,
            mistakes=[
                ("normalised", lambda g, made: made.after),
                ("half-dropped", lambda g, made: made.scaled(made.odds, 1 / made.odds)),
            ],
            catches=("normalised", "half-dropped"),
            follows={"alpha": if_rounded(lambda g: Round(g).alpha, multiplied)},
        ),
        "better": Ask(
            about="which of two classifiers has the smaller weighted error; of equals, the first",
            type=lambda g: Number(whole=True, most=2),
            answer=lambda g, made: made.better,
            mistakes=[("weights-ignored", lambda g, made: g.weights and unweighted(g).better)],
        ),
    },
    settings=Boosting,
    settle=settle,
    propose=propose,
    suits=suits,
)
