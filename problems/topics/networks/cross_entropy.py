"""The cross-entropy of one prediction over several classes."""

from collections.abc import Iterator
from typing import Annotated

from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number
from problems.drawing.sieve import exact_point, shares_of
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.exponentials import in_base, ln
from problems.maths.points import Point, ratio, total
from problems.questions.given import check_numbers, check_points
from problems.topics.networks.logs import Base, other


class Predicted(Given, frozen=True):
    probabilities: Annotated[Point, about("one for each class")]
    label: Annotated[int, about("the true class, counted from 1")]
    base: Base = "e"
    withheld: Annotated[bool, about("the question leaves out the true class's probability")] = False

    def __post_init__(self) -> None:
        check_points(probabilities=[self.probabilities])
        check_numbers("label", [self.label], len(self.probabilities), "the classes")
        if min(self.probabilities) < 0 or abs(total(self.probabilities) - 1) > ratio(1, 50):  # 0.33 for a third
            raise InputError("probabilities cannot be below 0, and must add up to 1")
        if self.withheld and total(self.probabilities) != 1:
            raise InputError("a probability can be withheld only if they add up to exactly 1")

    @property
    def loss(self) -> Expr:
        return surprise(self.probabilities[self.label - 1], self.base)


class Predicting(Settings, frozen=True):
    base: Base = "e"


def surprise(probability: Rational, base: Base, rough: bool = False) -> Expr:
    if not probability:
        raise Undefined("the true class has probability 0")
    return in_base(ln(1 / probability, rough), base, rough)


def propose(rng: Generator, s: Predicting) -> Iterator[Predicted]:
    count = s.level(3, 3, 4)
    while True:
        probabilities = exact_point(shares_of(rng, 100, count), 100)
        yield Predicted(probabilities, int(rng.integers(count)) + 1, s.base, withheld=s.difficulty == "hard")


KIND: Kind[Predicted, Rational] = Kind(
    name="cross-entropy",
    about="The cross-entropy loss of predicted class probabilities, given the true class.",
    given=Predicted,
    work=lambda g: g.probabilities[g.label - 1],
    asks={
        "loss": Ask(
            about="the cross-entropy",
            type=lambda g: Number(log2=g.base == 2),
            answer=lambda g, p: g.loss,
            mistakes=[
                ("other-base", lambda g, p: surprise(p, other(g.base), True)),
                ("minus-dropped", lambda g, p: -surprise(p, g.base, True)),
                ("entropy-taken", lambda g, p: total([q * surprise(q, g.base, True) for q in g.probabilities])),
            ],
            catches=("other-base", "entropy-taken"),
        ),
    },
    settings=Predicting,
    propose=propose,
)
