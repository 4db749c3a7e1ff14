"""The five losses of a linear classifier on a few points."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from msgspec.structs import replace as changed
from numpy.random import Generator
from sympy import Add, Expr

from problems.answers import Number
from problems.drawing.linear_models import Intercept
from problems.drawing.sieve import exact_point, exact_points, grid_points, nonzero
from problems.errors import Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.exponentials import in_base, logistic_loss
from problems.maths.linear import ZERO, apply, with_constant
from problems.maths.points import Point, Points, ratio
from problems.maths.separators import check_classes, hinges, signs, times_signs
from problems.questions.given import check_length, check_points
from problems.topics.networks import models
from problems.topics.networks.logs import Base, other

MAX_LOGARITHMS = 50
Averaged = Annotated[bool, about("each loss is the mean over the points, not the sum")]
Recoded = Annotated[bool, about("the squared loss takes the label −1 as 0")]


class Scored(Given, frozen=True):
    points: Points
    y: tuple[int, ...]
    w: Point
    intercept: Intercept = False
    averaged: Averaged = False
    recoded: Recoded = False
    base: Base = "e"

    def __post_init__(self) -> None:
        check_points(points=self.points)
        check_points(w=[self.w])
        check_classes("y", self.y)
        check_length("y", self.y, len(self.points))
        size = len(self.points[0]) + self.intercept
        check_length("w", self.w, size, "features" + ", with the constant 1" * self.intercept)

    @property
    def targets(self) -> list[int]:
        """Return what the squared loss compares each score with."""
        return [max(label, 0) if self.recoded else label for label in self.y]


class Scoring(Settings, frozen=True):
    n: Annotated[int, about("how many points", 4, 8)] = 0
    intercept: Intercept = False
    averaged: Averaged = False
    recoded: Recoded = False
    base: Base = "e"


@dataclass(frozen=True)
class Losses:
    g: Scored
    scores: Point
    rough: bool = False

    @property
    def margins(self) -> Point:
        return times_signs(self.scores, self.g.y)

    def each(self, name: str) -> list[Any]:
        """Return each point's loss."""
        match name:
            case "hinge":
                return list(hinges(self.margins))
            case "perceptron":
                return [-u if u.p < 0 else ZERO for u in self.margins]
            case "squared":
                return [(score - target) ** 2 for score, target in zip(self.scores, self.g.targets)]
            case "zero_one":
                return [int((score.p >= 0) != (label == 1)) for score, label in zip(self.scores, self.g.y)]
        if len(self.scores) > MAX_LOGARITHMS:
            raise Undefined(f"a closed form is written for at most {MAX_LOGARITHMS} points")
        return [logistic_loss(u, self.rough) for u in self.margins]

    def over(self, losses: list[Any]) -> Expr:
        return Add(*losses) / (len(losses) if self.g.averaged else 1)

    def total(self, name: str) -> Expr:
        return in_base(self.over(self.each(name)), self.g.base if name == "logistic" else "e", self.rough)

    def misread(self, **changes: Any) -> "Losses":
        return replace(self, g=changed(self.g, **changes), rough=True)


def work(g: Scored) -> Losses:
    return Losses(g, apply(with_constant(g.points, g.intercept), g.w))


def settle(s: Scoring) -> Scoring:
    s.require(not s.recoded or "squared" in s.asks, "recoded", 'only the ask "squared" uses it')
    s.require(s.base == "e" or "logistic" in s.asks, "base", 'only the ask "logistic" has a logarithm')
    return s.unless_stated(n=s.level(4, 4, 6))


def propose(rng: Generator, s: Scoring) -> Iterator[Scored]:
    """Yield data in which one point is on the boundary, one is inside the margin and one is beyond it."""
    errors = int(rng.integers(1, s.n))  # drawn once, so that every count is as likely
    while True:
        fifths, grid = nonzero(rng, s.level(4, 6, 9), 2 + s.intercept), grid_points(rng, 121, 2, -5, 5)
        grid = grid[grid.any(axis=1)]
        scores = grid @ fifths[-2:] + fifths[0] * s.intercept
        size = abs(scores)
        zero, inside, beyond = map(np.flatnonzero, (size == 0, (size > 0) & (size < 5), (size > 5) & (size <= 20)))
        if not (len(zero) and len(inside) and len(beyond) >= s.n):
            continue
        chosen = np.array([zero[0], inside[0], *beyond[: s.n - 2]])
        wrong = rng.permutation(s.n) < errors if "zero_one" in s.asks else np.r_[rng.integers(2), np.arange(1, s.n) > 2]
        y, order = np.where((scores[chosen] >= 0) != wrong, 1, -1), rng.permutation(s.n)
        if s.difficulty == "hard" and "squared" not in s.asks:  # these labels must be turned into signs first
            y = y.clip(0)
        if len({*y}) == 2:
            data = exact_points(grid[chosen[order]]), tuple(y[order].tolist()), exact_point(fifths, 5)
            yield Scored(*data, s.intercept, s.averaged, s.recoded, s.base)


def loss_ask(name: str, mistakes: dict[str, Callable[[Scored, Losses], Any]], **more: Any) -> Ask[Scored, Losses]:
    def other_total(g: Scored, made: Losses) -> Expr | None:
        value = made.misread(averaged=not g.averaged).total(name)
        return None if name == "zero_one" and not g.averaged and value.q > 1 else value

    return Ask(
        about=f"the {name.replace('_', '-')} loss",
        type=lambda g: Number(whole=name == "zero_one" and not g.averaged, log2=name == "logistic" and g.base == 2),
        answer=lambda g, made: made.total(name),
        mistakes=[
            *mistakes.items(),
            ("sum-for-mean", lambda g, made: other_total(g, made) if g.averaged else None),
            ("mean-for-sum", lambda g, made: None if g.averaged else other_total(g, made)),
        ],
        catches=(*mistakes, "sum-for-mean", "mean-for-sum"),
        **more,
    )


def unsigned(made: Losses) -> Losses:
    return made.misread(y=(1,) * len(made.scores))


def zero_label_kept(g: Scored, made: Losses) -> Expr | None:
    """Return the hinge loss of someone who multiplies a score by the label 0."""
    return made.over(list(hinges(tuple(score * label for score, label in zip(made.scores, g.y))))) if 0 in g.y else None


def zero_is_negative(g: Scored, made: Losses) -> Expr:
    return replace(made, scores=tuple([score or ratio(-1) for score in made.scores])).total("zero_one")


KIND: Kind[Scored, Losses] = Kind(
    name="loss",
    about="A linear classifier's hinge, zero-one, squared, logistic or perceptron loss on a few points.",
    given=Scored,
    work=work,
    asks={
        "hinge": loss_ask(
            "hinge",
            {
                "not-clipped": lambda g, made: made.over([1 - u for u in made.margins]),
                "errors-only": lambda g, made: made.over([1 - u if u < 0 else 0 for u in made.margins]),
                "labels-dropped": lambda g, made: unsigned(made).total("hinge"),
                "zero-label-kept": zero_label_kept,
            },
            code=models.hinge,
        ),
        "zero_one": loss_ask("zero_one", {"zero-predicts-negative": zero_is_negative}),
        "squared": loss_ask(
            "squared",
            {
                "labels-recoded": lambda g, made: None if g.recoded else made.misread(recoded=True).total("squared"),
                "labels-kept": lambda g, made: made.misread(recoded=False).total("squared") if g.recoded else None,
                "halved": lambda g, made: made.total("squared") / 2,
            },
        ),
        "logistic": loss_ask(
            "logistic",
            {
                "other-base": lambda g, made: made.misread(base=other(g.base)).total("logistic"),
                "labels-dropped": lambda g, made: unsigned(made).total("logistic"),
                "sign-flipped": lambda g, made: made.misread(y=tuple([-y for y in signs(g.y)])).total("logistic"),
            },
        ),
        "perceptron": loss_ask(
            "perceptron",
            {
                "hinge-taken": lambda g, made: made.total("hinge"),
                "not-clipped": lambda g, made: made.over([-u for u in made.margins]),
            },
        ),
    },
    settings=Scoring,
    settle=settle,
    propose=propose,
    suits=lambda g, made, s: "perceptron" not in s.asks or any(made.each("perceptron")),
)
