"""Bootstrap bags, and how their models' outputs are combined."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from numpy.random import Generator
from sympy import Rational

from problems.answers import Classes, Number
from problems.drawing.sieve import exact_point
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import HALF
from problems.maths.points import Point, ratio, total
from problems.maths.separators import classes_of
from problems.questions.given import MAX_POINTS, check_points, needed, on_a_line


class Bag(Given, frozen=True):
    n: Annotated[int, about("how many points there are", 1, MAX_POINTS)] | None = None
    probabilities: Annotated[Point | None, about("each model's probability of class 1")] = None
    votes: Annotated[Point | None, about("each model's label, or its number in regression")] = None
    draws: Annotated[int, about("the size of a bag; n unless stated", 1, MAX_POINTS)] | None = None

    def __post_init__(self) -> None:
        for name in ("probabilities", "votes"):
            check_points(**{name: on_a_line(getattr(self, name))})
        if not (self.n or self.probabilities or self.votes):
            raise InputError('give "n", "probabilities" or "votes"')
        if self.probabilities and self.votes:
            raise InputError('give "probabilities" or "votes", not both')
        if not all(0 <= each <= 1 for each in self.probabilities or ()):
            raise InputError("probabilities must be from 0 to 1")


class Bagging(Settings, frozen=True):
    models: Annotated[int, about("how many models are combined", 3, 9)] = 0


@dataclass(frozen=True)
class Ensemble:
    g: Bag

    @property
    def n(self) -> int:
        return needed(self.g.n, '"n"')

    @property
    def draws(self) -> int:
        return self.g.draws or self.n

    @property
    def out_of_bag(self) -> Rational:
        return ratio(self.n - 1, self.n) ** self.draws

    @property
    def in_bag(self) -> Rational:
        return 1 - self.out_of_bag

    @property
    def outputs(self) -> Point:
        return needed(self.g.probabilities or self.g.votes, '"probabilities" or "votes"')

    @property
    def mean(self) -> Rational:
        return total(self.outputs, len(self.outputs))

    @property
    def share(self) -> Rational:
        """Of the models that favour class 1."""
        return ratio(sum(bool(each >= HALF) for each in self.outputs), len(self.outputs))

    @property
    def classes(self) -> tuple[int, int]:
        votes = {*(self.g.votes or ())}
        if not (votes <= {-1, 1} or votes <= {0, 1}):
            raise Undefined("the votes are not the labels -1 and 1, or 0 and 1")
        return classes_of([int(vote) for vote in votes], negative=-1 if votes else 0)

    @property
    def label(self) -> int:
        return self.classes[bool((self.share if self.g.votes else self.mean) >= HALF)]


def settle(s: Bagging) -> Bagging:
    combines = {"mean", "label"} & {*s.asks}
    s.require(combines or not s.models, "models", 'only "mean" and "label" combine models')
    s.require(not {"in_bag", "out_of_bag"} <= {*s.asks}, "ask", "each of the two probabilities gives the other away")
    return s.unless_stated(models=s.level(3, 5, 7)) if combines else s


def propose(rng: Generator, s: Bagging) -> Iterator[Bag]:
    for _ in range(2000):
        given: dict[str, Any] = {}
        if {*s.asks} - {"mean", "label"}:
            # With n draws the probability is near 0.65 whatever n is, and could be copied.
            given["n"] = int(rng.integers(4, s.level(11, 16, 26)))
            given["draws"] = int(rng.integers(2, s.level(6, 10, 21)))
        if s.models:
            lean = rng.uniform(0.25, 0.75)
            given["probabilities"] = exact_point(1 + rng.binomial(18, rng.beta(3 * lean, 3 - 3 * lean, s.models)), 20)
        yield Bag(**given)


def suits(g: Bag, made: Ensemble, s: Bagging) -> bool:
    return (not s.models or made.mean != HALF) and (not g.n or made.out_of_bag > ratio(1, 20))


def unreplaced(g: Bag, made: Ensemble) -> Rational | None:
    return ratio(made.draws, made.n) if made.draws <= made.n else None


KIND: Kind[Bag, Ensemble] = Kind(
    name="bagging",
    about="What a bootstrap bag holds, and what its models predict together.",
    given=Bag,
    work=Ensemble,
    asks={
        "in_bag": Ask(
            about="the probability that a given point is in a bag",
            type=lambda g: Number(),
            answer=lambda g, made: made.in_bag,
            mistakes=[("complement", lambda g, made: made.out_of_bag), ("no-replacement", unreplaced)],
            catches=("complement", "no-replacement"),
        ),
        "mean": Ask(
            about="the mean of the models' outputs",
            type=lambda g: Number(),
            answer=lambda g, made: made.mean,
            mistakes=[("votes-counted", lambda g, made: g.probabilities and made.share)],
            catches=("votes-counted",),
        ),
        "label": Ask(
            about="the ensemble's label, by the mean probability or the majority of the votes",
            type=lambda g: Classes(labels=Ensemble(g).classes),
            answer=lambda g, made: made.label,
            mistakes=[("votes-counted", lambda g, made: made.classes[bool(made.share >= HALF)])],
        ),
        "out_of_bag": Ask(
            about="the probability that a given point is not in a bag",
            type=lambda g: Number(),
            answer=lambda g, made: made.out_of_bag,
            mistakes=[("complement", lambda g, made: made.in_bag)],
            catches=("complement",),
        ),
        "distinct": Ask(
            about="the expected number of different points in a bag",
            type=lambda g: Number(),
            answer=lambda g, made: made.n * made.in_bag,
            mistakes=[("complement", lambda g, made: made.n * made.out_of_bag)],
            catches=("complement",),
        ),
    },
    settings=Bagging,
    settle=settle,
    propose=propose,
    suits=suits,
)
