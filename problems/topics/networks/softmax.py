"""The softmax of a few scores, its cross-entropy loss, and that loss's gradient."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from numpy.random import Generator
from sympy import Add, Expr, Rational

from problems.answers import Number, Vector
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import exact_point
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.exponentials import exp, in_base, ln, shortened, sigmoid
from problems.maths.linear import times
from problems.maths.points import Point, total
from problems.questions.given import check_numbers, check_points, needed
from problems.topics.networks.logs import Base, other

MAX_CLASSES = 12


class Logits(Given, frozen=True):
    scores: Annotated[Point, about("the output layer's score for each class")]
    label: Annotated[int | None, about("the true class, counted from 1")] = None
    base: Base = "e"

    def __post_init__(self) -> None:
        check_points(scores=[self.scores])
        if not 2 <= len(self.scores) <= MAX_CLASSES:
            raise InputError(f"scores must hold a number for each of 2 to {MAX_CLASSES} classes")
        check_numbers("label", [self.label], len(self.scores), "the classes")

    @property
    def one_hot(self) -> list[int]:
        return [int(number == needed(self.label, '"label"')) for number in range(1, len(self.scores) + 1)]


class Scoring(Settings, frozen=True):
    classes: Annotated[int, about("how many classes", 2, 5)] = 0
    base: Base = "e"


@dataclass(frozen=True)
class Softmax:
    """The working on these `scores`. A mistake has other scores, and `rough` values."""

    g: Logits
    scores: Point
    rough: bool = False

    @cached_property
    def shifted(self) -> Point:
        """Return the scores less the greatest, which gives the same probabilities and no huge power."""
        return tuple(score - max(self.scores) for score in self.scores)

    @cached_property
    def powers(self) -> list[Expr]:
        return [exp(score, self.rough) for score in self.shifted]

    @cached_property
    def probabilities(self) -> list[Expr]:
        shares = [power / Add(*self.powers) for power in self.powers]
        return list(map(shortened, shares)) if self.rough else shares

    def loss(self, label: int | None = None, base: Base | None = None) -> Expr:
        own_score = self.shifted[needed(label or self.g.label, '"label"') - 1]
        return in_base(ln(Add(*self.powers), self.rough) - own_score, base or self.g.base, self.rough)

    @property
    def gradient(self) -> list[Expr]:
        return gradient_from(self.g, self.probabilities, self.rough)


def work(g: Logits) -> Softmax:
    return Softmax(g, g.scores)


def roughly(made: Softmax) -> Softmax:
    return replace(made, rough=True)


def gradient_from(g: Logits, probabilities: list[Expr], rough: bool = False) -> list[Expr]:
    return [in_base(p - wanted, g.base, rough) for p, wanted in zip(probabilities, g.one_hot)]


def loss_from(g: Logits, probabilities: Point) -> Expr | None:
    own = probabilities[needed(g.label, '"label"') - 1]
    return in_base(-ln(own), g.base) if own else None


def top_class_loss(g: Logits, made: Softmax) -> Rational | None:
    top = g.scores.index(max(g.scores)) + 1
    return None if top == g.label else roughly(made).loss(top)


def settle(s: Scoring) -> Scoring:
    s.require(s.base == "e" or {"loss", "gradient"} & {*s.asks}, "base", "the probabilities have no logarithm")
    return s.unless_stated(classes=s.level(3, 3, 4))


def propose(rng: Generator, s: Scoring) -> Iterator[Logits]:
    """Yield different scores within 3 of each other. Hard ones overflow a calculator until they are shifted."""
    unit = s.level(2, 10, 10)
    while True:
        offset = unit * s.level(0, -1, 100 * int(rng.integers(5, 10)))
        scores = exact_point(rng.choice(3 * unit + 1, s.classes, replace=False) + offset, unit)
        yield Logits(scores, int(rng.integers(s.classes)) + 1 if s.asks != ("probabilities",) else None, s.base)


def each_class(g: Logits) -> Vector:
    return Vector((len(g.scores),), listed=True)


KIND: Kind[Logits, Softmax] = Kind(
    name="softmax",
    about="Turn an output layer's scores into probabilities, and find the cross-entropy loss and its gradient.",
    given=Logits,
    work=work,
    asks={
        "probabilities": Ask(
            about="the probability of each class",
            type=each_class,
            answer=lambda g, made: made.probabilities,
            mistakes=[
                ("powers-skipped", lambda g, made: times(1 / total(g.scores), g.scores) if total(g.scores) else None),
                ("sigmoid-of-each", lambda g, made: [sigmoid(score, rough=True) for score in g.scores]),
            ],
            catches=("powers-skipped", "sigmoid-of-each", "sign-flipped"),
        ),
        "loss": Ask(
            about="the cross-entropy, given the true class",
            type=lambda g: Number(log2=g.base == 2),
            answer=lambda g, made: made.loss(),
            mistakes=[
                ("other-base", lambda g, made: roughly(made).loss(base=other(g.base))),
                ("top-class-taken", top_class_loss),
            ],
            catches=("other-base", "top-class-taken", "sign-flipped"),
            follows={"probabilities": if_rounded(lambda g: work(g).probabilities, loss_from)},
        ),
        "gradient": Ask(
            about="the loss's derivative in each score",
            type=each_class,
            answer=lambda g, made: made.gradient,
            mistakes=[
                ("order-reversed", lambda g, made: [-slope for slope in roughly(made).gradient]),
                ("true-class-alone", lambda g, made: [a * b for a, b in zip(roughly(made).gradient, g.one_hot)]),
            ],
            catches=("order-reversed", "true-class-alone", "sign-flipped"),
            follows={"probabilities": if_rounded(lambda g: work(g).probabilities, gradient_from)},
        ),
    },
    mistakes=[("sign-flipped", lambda g, made: Softmax(g, times(-1, g.scores), rough=True))],
    settings=Scoring,
    settle=settle,
    propose=propose,
)
