"""Bootstrap bags, and how their models' outputs are combined."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from typing import Annotated, Any

from numpy.random import Generator
from sympy import Rational

from problems.answers import Classes, Number
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import exact_point
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.exponentials import exp
from problems.maths.linear import HALF
from problems.maths.points import Point, ratio, total
from problems.maths.separators import classes_of
from problems.questions.given import MAX_POINTS, check_points, needed, on_a_line

LONGEST_POWER = 10**4  # n to the power of the draws, which is the answer's denominator


class Bag(Given, frozen=True):
    n: Annotated[int, about("how many points there are", 1, MAX_POINTS)] | None = None
    probabilities: Annotated[Point | None, about("each model's probability of class 1")] = None
    votes: Annotated[Point | None, about("each model's label, or its number in regression")] = None
    draws: Annotated[int, about("the size of a bag; n unless stated", 1, MAX_POINTS)] | None = None
    together: Annotated[int, about("how many given points must all be in, or all be out; 1 unless stated", 1, 10)] = 1

    def __post_init__(self) -> None:
        for name in ("probabilities", "votes"):
            check_points(**{name: on_a_line(getattr(self, name))})
        if not (self.n or self.probabilities or self.votes):
            raise InputError('give "n", "probabilities" or "votes"')
        if self.n and self.together > self.n:
            raise InputError("together cannot be more than n")
        if self.probabilities and self.votes:
            raise InputError('give "probabilities" or "votes", not both')
        if not all(0 <= probability <= 1 for probability in self.probabilities or ()):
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

    def misses(self, count: int) -> Rational:
        """Return the probability that every draw misses so many given points."""
        return ratio(self.n - count, self.n) ** self.draws

    @property
    def out_of_bag(self) -> Rational:
        return self.misses(self.g.together)

    @property
    def signed_ways(self) -> list[int]:
        """Return the factor of `misses` for no point, one point and so on, by inclusion and exclusion."""
        return [(-1) ** count * comb(self.g.together, count) for count in range(self.g.together + 1)]

    @property
    def in_bag(self) -> Rational:
        return total(ways * self.misses(count) for count, ways in enumerate(self.signed_ways))

    @property
    def distinct(self) -> Rational:
        return self.n * (1 - self.misses(1))

    @property
    def limit(self) -> Rational:
        """Return the limit of `misses(1)` for many points, to twelve digits. Only a named mistake uses it."""
        return exp(ratio(-self.draws, self.n), rough=True)

    @property
    def outputs(self) -> Point:
        return needed(self.g.probabilities or self.g.votes, '"probabilities" or "votes"')

    @property
    def mean(self) -> Rational:
        return total(self.outputs, len(self.outputs))

    @property
    def share(self) -> Rational:
        """Return the share of the models that favour class 1."""
        return ratio(sum(bool(output >= HALF) for output in self.outputs), len(self.outputs))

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
    votes_mislead = bool(rng.integers(2))  # so that counting the votes is no better than a coin
    for _ in range(20_000):
        given: dict[str, Any] = {}
        if {*s.asks} - {"mean", "label"}:
            # With n draws the probability is near 0.65 whatever n is, and could be copied.
            given["n"], given["draws"] = int(rng.integers(3, s.level(11, 16, 13))), int(rng.integers(2, 7))
            given["together"] = s.level(1, 1, 2) if {"in_bag", "out_of_bag"} & {*s.asks} else 1
        if s.models:
            lean = rng.uniform(0.25, 0.75)
            given["probabilities"] = exact_point(1 + rng.binomial(18, rng.beta(3 * lean, 3 - 3 * lean, s.models)), 20)
        made = Ensemble(Bag(**given))
        if "label" not in s.asks or ((made.share >= HALF) != (made.mean >= HALF)) == votes_mislead:
            yield made.g


def suits(g: Bag, made: Ensemble, s: Bagging) -> bool:
    """Return whether the fractions suit hand work, and no probability is near 0 or at a tie."""
    if g.n and (g.n**made.draws > LONGEST_POWER or min(made.in_bag, made.out_of_bag) < ratio(1, 25)):
        return False
    return not s.models or made.mean != HALF


def unreplaced(g: Bag, made: Ensemble) -> Rational | None:
    return ratio(made.draws, made.n) if made.draws <= made.n and g.together == 1 else None


def as_independent(g: Bag, one: Rational) -> Rational | None:
    return one**g.together if g.together > 1 else None


KIND: Kind[Bag, Ensemble] = Kind(
    name="bagging",
    about="What a bootstrap bag holds, and what its models predict together.",
    given=Bag,
    work=Ensemble,
    asks={
        "in_bag": Ask(
            about="the probability that a given point is in a bag, or when hard that two both are",
            type=lambda g: Number(),
            answer=lambda g, made: made.in_bag,
            mistakes=[
                ("complement", lambda g, made: 1 - made.in_bag),
                ("no-replacement", unreplaced),
                ("limit-taken", lambda g, made: (1 - made.limit) ** g.together),
                ("points-independent", lambda g, made: as_independent(g, 1 - made.misses(1))),
                ("either-for-both", lambda g, made: 1 - made.out_of_bag if g.together > 1 else None),
            ],
            catches=("complement", "no-replacement", "limit-taken", "points-independent"),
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
            about="the probability that a given point is not in a bag, or when hard that neither of two is",
            type=lambda g: Number(),
            answer=lambda g, made: made.out_of_bag,
            mistakes=[
                ("complement", lambda g, made: 1 - made.out_of_bag),
                ("limit-taken", lambda g, made: made.limit**g.together),
                ("points-independent", lambda g, made: as_independent(g, made.misses(1))),
            ],
            catches=("complement", "limit-taken", "points-independent"),
        ),
        "distinct": Ask(
            about="the expected number of different points in a bag",
            type=lambda g: Number(),
            answer=lambda g, made: made.distinct,
            mistakes=[
                ("complement", lambda g, made: made.n - made.distinct),
                ("limit-taken", lambda g, made: made.n * (1 - made.limit)),
            ],
            catches=("complement", "limit-taken"),
            follows={
                "in_bag": if_rounded(lambda g: 1 - Ensemble(g).misses(1), lambda g, inside: g.n * inside),
                "out_of_bag": if_rounded(lambda g: Ensemble(g).misses(1), lambda g, out: g.n * (1 - out)),
            },
        ),
    },
    settings=Bagging,
    settle=settle,
    propose=propose,
    suits=suits,
)
