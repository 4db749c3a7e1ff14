"""A linear classifier's predictions and errors, and which of several makes none."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Classes, Number, Set
from problems.drawing.linear_models import Intercept
from problems.drawing.sieve import Array, exact_point, exact_points, grid_points, nonzero
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.halfplanes import whole_multiple
from problems.maths.linear import apply, with_constant
from problems.maths.points import Point, Points, ratio
from problems.maths.separators import Inseparable, check_classes, classes_of, optimum, signed
from problems.questions.given import check_length, check_points, needed

MAX_CANDIDATES = 20
Strict = Annotated[bool, about("a score of 0 predicts the negative class, not +1")]


class Classifier(Given, frozen=True):
    points: Points
    y: Annotated[tuple[int, ...] | None, about("the true labels: −1 and +1, or 0 and 1")] = None
    w: Point | None = None
    candidates: Annotated[Points | None, about("several weight vectors")] = None
    intercept: Intercept = False
    strict: Strict = False

    def __post_init__(self) -> None:
        check_points(points=self.points)
        check_length("y", self.y, len(self.points))
        check_classes("y", self.y)
        if not (self.w or self.candidates or self.y) or len(self.candidates or ()) > MAX_CANDIDATES:
            raise InputError(f'give "w", "y", or 1 to {MAX_CANDIDATES} "candidates"')
        for name, weights in [("w", self.w), *[("a candidate", candidate) for candidate in self.candidates or ()]]:
            check_length(name, weights, len(self.points[0]) + self.intercept, "features")

    @property
    def classes(self) -> tuple[int, int]:
        return classes_of(self.y)


class Sizes(Settings, frozen=True):
    n: Annotated[int, about("how many points", 3, 10)] = 0
    intercept: Annotated[bool | None, about("a constant 1 is the first feature; unless stated, only when hard")] = None
    strict: Strict = False


@dataclass(frozen=True)
class Rule:
    g: Classifier
    strict: bool
    intercept: bool

    def scores(self, w: Point | None) -> Point:
        weights = needed(w, '"w"')
        return apply(with_constant(self.g.points, self.intercept), weights[self.g.intercept - self.intercept :])

    def labels(self, w: Point | None) -> list[int]:
        classes = self.g.classes
        return [classes[score.p >= self.strict] for score in self.scores(w)]

    def wrong(self, w: Point | None) -> list[int]:
        return differing(self.g, self.labels(w))

    @property
    def loss(self) -> Rational:
        return ratio(len(self.wrong(self.g.w)), len(self.g.points))

    @cached_property
    def separation(self) -> tuple[Point | None, list[int]]:
        """Return weights that separate the classes, or else the numbers of some points that no weights can."""
        rows = signed(with_constant(self.g.points, self.intercept), needed(self.g.y, '"y"'))
        try:
            return exact_point(whole_multiple(optimum(rows).w)), []
        except Inseparable as proof:
            return None, sorted(at + 1 for at in proof.places)


def work(g: Classifier) -> Rule:
    return Rule(g, g.strict, g.intercept)


def differing(g: Classifier, labels: list[int]) -> list[int]:
    return [at for at, (a, b) in enumerate(zip(labels, needed(g.y, '"y"')), 1) if a != b]


def settle(s: Sizes) -> Sizes:
    for ask in ("separating", "separable"):
        s.require(ask not in s.asks or len(s.asks) == 1, "ask", f'"{ask}" has no one w, so it must be asked alone')
    s.require(not s.strict or "separable" not in s.asks, "strict", '"separable" allows no point on the boundary')
    return s


def _candidates(rng: Generator, features: Array, positive: Array, strict: bool, right: Array) -> Array | None:
    """Return weights that separate just where `right` says so. The others miss only a point or two."""
    pool = grid_points(rng, 80, features.shape[1], -4, 4)
    errors = ((pool @ features.T >= strict) != positive).sum(axis=1)
    usable = pool.any(axis=1)
    good, near = pool[usable & (errors == 0)], pool[usable & (errors > 0) & (errors <= 2)]
    return np.where(right[:, None], good[:4], near[:4]) if min(len(good), len(near)) >= 4 else None


def propose(rng: Generator, s: Sizes) -> Iterator[Classifier]:
    intercept = s.difficulty == "hard" if s.intercept is None else s.intercept
    # One size has too few losses to stop copying.
    n = s.n or s.level(6, 6, 7) + int(rng.integers(3)) * ("loss" in s.asks) - 2 * s.asks[0].startswith("separa")
    right, errors = rng.integers(1, 15) >> np.arange(4) & 1, rng.integers(1, n)
    for _ in range(50_000):
        points, w = grid_points(rng, n, 2, -4, 4), nonzero(rng, 3, 2 + intercept)
        features = np.column_stack([np.ones(n, int), points]) if intercept else points
        scores = features @ w
        positive = scores >= s.strict
        if not 0 < positive.sum() < n or not points.any(axis=1).all():
            continue
        if "separating" in s.asks:
            if (found := _candidates(rng, features, positive, s.strict, right)) is not None:
                y = tuple((2 * positive - 1).tolist())
                yield Classifier(exact_points(points), y, None, exact_points(found), intercept, s.strict)
        elif "separable" in s.asks:
            y = tuple((2 * (positive ^ (rng.permutation(n) < right[0])) - 1).tolist())
            given = Classifier(exact_points(points), y, intercept=intercept)
            if len(set(y)) == 2 and scores.all() and right[0] == (work(given).separation[0] is None):
                yield given
        elif (scores == 0).sum() == s.level(0, 1, 1):
            y = tuple((2 * (positive ^ (rng.permutation(n) < errors)) - 1).tolist())
            shown = None if s.asks == ("labels",) else y
            yield Classifier(exact_points(points), shown, exact_point(w), None, intercept, s.strict)


def suits(g: Classifier, made: Rule, s: Sizes) -> bool:
    """Return whether data that an intercept may separate really need it."""
    return "separable" not in s.asks or not g.intercept or replace(made, intercept=False).separation[0] is None


def separating(g: Classifier, made: Rule) -> list[int]:
    return [at for at, w in enumerate(needed(g.candidates, '"candidates"'), 1) if not made.wrong(w)]


KIND: Kind[Classifier, Rule] = Kind(
    name="linear-classifier",
    about="Predict by the sign of a score, count the errors, or find the weights that make none.",
    given=Classifier,
    work=work,
    asks={
        "labels": Ask(
            about="the predicted label of each point",
            type=lambda g: Classes(len(g.points), labels=g.classes),
            answer=lambda g, made: made.labels(g.w),
            mistakes=[("sides-swapped", lambda g, made: [sum(g.classes) - label for label in made.labels(g.w)])],
            catches=["intercept-dropped"],
        ),
        "wrong": Ask(
            about="the points that are misclassified",
            type=lambda g: Set(len(g.points)),
            answer=lambda g, made: made.wrong(g.w),
            mistakes=[("right-listed", lambda g, made: sorted({*range(1, len(g.points) + 1)} - {*made.wrong(g.w)}))],
            catches=["intercept-dropped"],
            follows={"labels": differing},
        ),
        "separating": Ask(
            about="the candidates that misclassify no point",
            type=lambda g: Set(len(g.candidates or ()), "candidate"),
            answer=separating,
            catches=["intercept-dropped", "other-zero-rule"],
        ),
        "separable": Ask(
            about="1 if some weights put every point strictly on its own side, and 0 if none do",
            type=lambda g: Classes(labels=(0, 1)),
            answer=lambda g, made: int(made.separation[0] is not None),
        ),
        "loss": Ask(
            about="the zero-one loss: the share of the points that are misclassified",
            type=lambda g: Number(),
            answer=lambda g, made: made.loss,
            mistakes=[
                ("count-for-rate", lambda g, made: len(made.wrong(g.w))),
                ("accuracy-for-error", lambda g, made: 1 - made.loss),
            ],
            catches=["intercept-dropped"],
        ),
    },
    mistakes=[
        ("other-zero-rule", lambda g, made: replace(made, strict=not g.strict)),
        ("intercept-dropped", lambda g, made: replace(made, intercept=False) if g.intercept else None),
    ],
    settings=Sizes,
    settle=settle,
    propose=propose,
    suits=suits,
)
