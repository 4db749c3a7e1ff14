"""Cross-validation: one point left out, or consecutive folds, and the choice of λ."""

from collections.abc import Iterator
from math import ceil
from typing import Annotated

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number
from problems.drawing import linear_models
from problems.drawing.sieve import exact_point, exact_points, nonzero, preferring
from problems.kind import Ask, Kind, about
from problems.maths.linear import ZERO, dot, least_squares
from problems.maths.points import Point, least, ratio, squared_norm, total
from problems.topics.regularisation.folds import CrossValidation, Validation

ONE_FIT = {"weights", "prediction", "squared_norm"}
LABELS_TRIED = 256
LARGEST_DENOMINATOR = 2  # of a weight, where its errors are squared by hand


class Validating(linear_models.Sizes, frozen=True):
    folds: Annotated[int, about("how many folds; unless stated, the asks and the difficulty decide", 2, 10)] = 0

    @property
    def counting(self) -> bool:
        return {*self.asks} <= {"models", "training"}

    @property
    def tabled(self) -> bool:
        """Return whether the errors are given in a table. A fit for each fold and each λ is too much by hand."""
        return "best" in self.asks and not ONE_FIT & {*self.asks} and bool(self.folds or self.difficulty != "hard")


def settle(s: Validating) -> Validating:
    one_fit = ONE_FIT & {*s.asks}
    s.require(not s.folds or not one_fit, "folds", "the weights and the prediction come from leaving one point out")
    if s.counting or s.tabled:
        for setting in ("n", "dimensions", "intercept"):
            s.require(not getattr(s, setting), setting, "this question prints no points")
        return s
    if "best" in s.asks:
        return s.sized(n=(3, 3, 4), weights=(1, 1, 1), spare=1)
    if one_fit or (s.difficulty == "easy" and not s.folds):
        return s.sized(n=(4, 4, 5), weights=(1 + ("squared_norm" in s.asks), 2, 2), spare=1)
    s = s.sized(n=(4, 4, 4) if s.folds == 2 else (s.folds or s.level(3, 3, 4),) * 3, weights=(1, 1, 1), spare=1)
    s = s.unless_stated(folds=2 if s.difficulty == "hard" and s.n >= 2 * s.size else s.n)
    s.require(s.folds <= s.n, "folds", f"there are only {s.n} points")
    s.require(s.n - ceil(s.n / s.folds) >= s.size, "folds", "each fit needs as many points as weights")
    s.require(s.n % s.folds == 0 or "training" not in s.asks, "folds", '"training" needs folds of one size')
    return s


def some_lams(rng: Generator, count: int, most: int) -> Point:
    return exact_point(sorted(rng.choice(most, count, replace=False) + 1))


def without_points(rng: Generator, s: Validating) -> CrossValidation:
    folds = s.folds or (s.level(3, 5, 5) if s.tabled else int(rng.integers(3, 11)))
    count = s.level(3, 4, 4) if s.tabled else int(rng.integers(3, 9))
    return CrossValidation(
        folds=folds,
        lams=some_lams(rng, count, 30) if s.asks != ("training",) else None,
        table=exact_points(rng.integers(2, 20, (count, folds))) if s.tabled else None,
        n=folds * int(rng.integers(4, 41)) if "training" in s.asks else None,
    )


def with_one_more(rng: Generator, s: Validating, trained: linear_models.Model) -> CrossValidation:
    """Return the data with one more point, which is held out.

    Its label is near what some λ predicts, so that any of them may be the best.
    """
    lams, at = some_lams(rng, 3, 20) if "best" in s.asks else None, int(rng.integers(s.n))
    aim = trained.predict(least_squares(trained.features, trained.y, lams[rng.integers(3)] if lams else ZERO))
    label = ratio(round(float(aim)) + (0 if lams else int(nonzero(rng, 9, ()))))
    points, y = (
        (*trained.points[:at], trained.point or (), *trained.points[at:]),
        (*trained.y[:at], label, *trained.y[at:]),
    )
    return CrossValidation(points, y, s.intercept, left_out=at + 1, lams=lams)


def shortest_labels(rng: Generator, g: CrossValidation) -> CrossValidation:
    """Return these points with labels, near the old ones, for which the folds' weights have the least denominators."""
    features = np.array(g.features, float)
    labels = np.array(g.y, float) + rng.integers(-3, 4, (LABELS_TRIED, g.count))
    kept = [np.delete(np.arange(g.count), np.array(fold) - 1) for fold in g.held_out]
    weights = np.hstack([labels[:, rows] @ np.linalg.pinv(features[rows]).T for rows in kept])
    multiples = weights * np.arange(1, LARGEST_DENOMINATOR + 1)[:, None, None]
    whole = (abs(multiples - multiples.round()) < 1e-9).all(axis=2) & (weights.std(axis=1) > 1e-9)
    _, best = np.unravel_index(whole.argmax(), whole.shape)
    return replace(g, y=exact_point(labels[best].astype(int)))


def is_by_hand(g: CrossValidation) -> bool:
    return all(weight.q <= LARGEST_DENOMINATOR for fold in Validation(g).runs[0] for weight in fold.equations.weights)


def depends_on_the_point(g: CrossValidation) -> bool:
    """Return whether the best λ for the point that is left out differs from the best for leaving out each in turn."""
    features, labels = np.array(g.features, float), np.array(g.y, float)
    matrices = features.T @ features + np.array(g.lams, float)[:, None, None] * np.eye(g.size)
    hats = features @ np.linalg.inv(matrices) @ features.T
    # A point's error when it is left out is its error in the whole fit, over 1 less its own share in that fit.
    squared_errors = (((labels - hats @ labels) / (1 - hats.diagonal(axis1=1, axis2=2))) ** 2).round(9)
    return bool(squared_errors[:, (g.left_out or 0) - 1].argmin() != squared_errors.sum(axis=1).round(6).argmin())


def propose(rng: Generator, s: Validating) -> Iterator[CrossValidation]:
    while s.counting or s.tabled:
        yield without_points(rng, s)
    if s.folds:
        in_folds = (CrossValidation(**given, folds=s.folds) for given in linear_models.labelled(rng, s))
        yield from preferring((shortest_labels(rng, given) for given in in_folds), is_by_hand, patience=100)
    else:
        training = linear_models.Sizes(("prediction",), s.difficulty, s.n - 1, s.dimensions, s.intercept)
        fitted = (linear_models.Model(**given) for given in linear_models.labelled(rng, training))
        with_held_out = (with_one_more(rng, s, trained) for trained in fitted)
        if "best" in s.asks:
            yield from preferring(with_held_out, depends_on_the_point, patience=100)
        else:
            yield from preferring(with_held_out, is_by_hand, patience=100 if "error" in s.asks else 0)


def suits(g: CrossValidation, made: Validation, s: Validating) -> bool:
    if g.points and any(fold.equations.singular for fold in made.runs[0]):
        return False
    return s.counting or (len(least(made.errors)) == 1 and all(made.errors))


def predicted(g: CrossValidation, weights: Point) -> Rational | None:
    return dot(weights, g.features[g.left_out - 1]) if g.left_out else None


def squared_error(g: CrossValidation, weights: Point) -> Rational | None:
    """Return the validation error that follows from a student's own weights. Weights of 0 take no work."""
    if not g.left_out or not any(weights):
        return None
    return (dot(weights, g.features[g.left_out - 1]) - g.y[g.left_out - 1]) ** 2


def best_fold(g: CrossValidation, made: Validation) -> Rational | None:
    return g.lams[least(list(map(min, made.table)))[0] - 1] if g.lams and g.blocks > 1 else None


def worst(g: CrossValidation, made: Validation) -> Rational | None:
    return g.lams[made.errors.index(max(made.errors))] if g.lams else None


def unsquared(g: CrossValidation, made: Validation) -> Rational:
    return total([total(map(abs, fold.held.errors), len(fold.numbers)) for fold in made.runs[made.place]], g.blocks)


KIND: Kind[CrossValidation, Validation] = Kind(
    name="cross-validation",
    about="Fit without some of the points, measure the error on them, and choose λ by it.",
    given=CrossValidation,
    work=Validation,
    asks={
        "weights": linear_models.weights_ask("the weights fitted without the point `left_out`", ["held-out-used"]),
        "prediction": Ask(
            about="their prediction for that point",
            type=lambda g: Number(),
            answer=lambda g, made: predicted(g, made.weights),
            catches=("held-out-used",),
            follows={"weights": predicted},
        ),
        "error": Ask(
            about="the mean over the folds of each one's mean squared error; with `lams`, that of the best",
            type=lambda g: Number(),
            answer=lambda g, made: made.errors[made.place],
            mistakes=[
                ("sum-for-mean", lambda g, made: total(made.table[made.place]) if g.blocks > 1 else None),
                ("errors-unsquared", unsquared),
            ],
            catches=("held-out-used", "sum-for-mean", "errors-unsquared"),
            follows={"weights": squared_error},
        ),
        "best": Ask(
            about="the λ with the least error; the smallest, if they tie",
            type=lambda g: Number(),
            answer=lambda g, made: made.best,
            mistakes=[("best-single-fold", best_fold), ("largest-error", worst)],
            catches=("best-single-fold",),
        ),
        "squared_norm": Ask(
            about="the squared length of the weights",
            type=lambda g: Number(),
            answer=lambda g, made: squared_norm(made.weights),
            catches=("held-out-used",),
            follows={"weights": lambda g, weights: squared_norm(weights) if g.size > 1 else None},
        ),
        "models": Ask(
            about="how many models are fitted, for all of `lams` together",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: g.models,
            mistakes=[("one-lambda", lambda g, made: g.blocks)],
        ),
        "training": Ask(
            about="how many points each model is trained on",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: g.training,
            mistakes=[("held-out-counted", lambda g, made: g.count - g.training)],
        ),
    },
    mistakes=[("held-out-used", lambda g, made: Validation(g, peeking=True) if g.points else None)],
    settings=Validating,
    settle=settle,
    propose=propose,
    suits=suits,
)
