"""A Beta prior on a Bernoulli parameter, and its posterior."""

from collections.abc import Iterator
from math import exp, lgamma, log
from typing import Annotated, NamedTuple

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number, Vector
from problems.drawing.sieve import exact_point
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import ONE, ZERO
from problems.maths.points import Point, ratio
from problems.questions.given import check_length, needed


class Beta(NamedTuple):
    a: Rational
    b: Rational

    @property
    def mean(self) -> Rational:
        return self.a / (self.a + self.b)

    @property
    def mode(self) -> Rational:
        if self.a > 1 and self.b > 1:
            return (self.a - 1) / (self.a + self.b - 2)
        if self.a == self.b or max(self) < 1:
            raise Undefined("the density has no single highest point")
        return ZERO if self.a < self.b else ONE

    @property
    def curve(self) -> list[tuple[float, float]]:
        """Return the density, for a figure."""
        a, b = map(float, self)
        front = lgamma(a + b) - lgamma(a) - lgamma(b)
        places = [(at + 0.5) / 80 for at in range(80)]
        return [(p, exp(front + (a - 1) * log(p) + (b - 1) * log(1 - p))) for p in places]


class Tosses(Given, frozen=True):
    prior: Annotated[Point, about("α and β")]
    ones: Annotated[int, about("how many observations are 1", 0, 10**9)] = 0
    zeros: Annotated[int, about("how many are 0", 0, 10**9)] = 0

    def __post_init__(self) -> None:
        check_length("prior", self.prior, 2, "parameters in a Beta distribution")
        if min(self.prior) <= 0:
            raise InputError("both of the prior's parameters must be above 0")

    @property
    def before(self) -> Beta:
        return Beta(*self.prior)

    def after(self, ones: int, zeros: int) -> Beta:
        return Beta(self.prior[0] + ones, self.prior[1] + zeros)


class Update(Tosses, frozen=True):
    by_mean: Annotated[bool, about("the question describes the prior by its mean and by α + β")] = False
    rival: Annotated[Point | None, about("α and β of a second prior, to compare with")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rival is not None:
            Tosses(self.rival)  # it checks them

    @property
    def rival_posterior(self) -> Beta:
        return Tosses(needed(self.rival, '"rival"')).after(self.ones, self.zeros)


class Believing(Settings, frozen=True):
    flat: Annotated[bool, about("the prior is Beta(1, 1)")] = False


def propose(rng: Generator, s: Believing) -> Iterator[Update]:
    by_mean = s.difficulty == "hard" and not s.flat
    while True:
        prior = (1, 1) if s.flat else rng.choice(5, 2, replace=False) + 2
        if by_mean:  # a mean in tenths
            tenths = int(rng.choice((1, 2, 3, 4, 6, 7, 8, 9)))
            prior = np.array([tenths, 10 - tenths]) * rng.integers(2, 4)
        ones, zeros = rng.integers(2, s.level(25, 40, 40), 2).tolist()
        rival = exact_point(rng.choice(np.arange(8, 31), 2, replace=False)) if "means" in s.asks else None
        yield Update(exact_point(prior), ones, zeros, by_mean, rival)


def followed(pair: Point) -> Beta:
    if not all(number.is_Rational and number > 0 for number in pair):
        raise Undefined("it is no Beta distribution")
    return Beta(*pair)


def sample_share(g: Tosses, made: Beta) -> Rational | None:
    return ratio(g.ones, g.ones + g.zeros) if g.ones + g.zeros else None


def mode_without_prior(g: Tosses, made: Beta) -> Rational | None:
    """Return the share of ones, unless the prior is flat: that share is then the mode."""
    return None if g.before == (1, 1) else sample_share(g, made)


KIND: Kind[Update, Beta] = Kind(
    name="beta",
    about="Update a Beta prior with a count of ones and zeros, and take a point estimate from the posterior.",
    given=Update,
    work=lambda g: g.after(g.ones, g.zeros),
    asks={
        "posterior": Ask(
            about="the posterior's two parameters",
            type=lambda g: Vector((2,), listed=True),
            answer=lambda g, made: tuple(made),
            mistakes=[("exponents-given", lambda g, made: (made.a - 1, made.b - 1))],
            catches=("counts-swapped",),
        ),
        "mean": Ask(
            about="the posterior mean",
            type=lambda g: Number(),
            answer=lambda g, made: made.mean,
            mistakes=[("mode-for-mean", lambda g, made: made.mode), ("prior-ignored", sample_share)],
            catches=("counts-swapped", "mode-for-mean", "prior-ignored"),
            follows={"posterior": lambda g, pair: followed(pair).mean},
        ),
        "mode": Ask(
            about="the posterior mode, which is the MAP estimate",
            type=lambda g: Number(),
            answer=lambda g, made: made.mode,
            mistakes=[("mean-for-mode", lambda g, made: made.mean), ("prior-ignored", mode_without_prior)],
            catches=("counts-swapped", "mean-for-mode", "prior-ignored"),
            follows={"posterior": lambda g, pair: followed(pair).mode},
        ),
        "means": Ask(
            about="the posterior mean under `prior`, and then under `rival`",
            type=lambda g: Vector((2,), listed=True),
            answer=lambda g, made: (made.mean, g.rival_posterior.mean),
            mistakes=[
                ("mode-for-mean", lambda g, made: (made.mode, g.rival_posterior.mode)),
                ("prior-ignored", lambda g, made: (share, share) if (share := sample_share(g, made)) else None),
            ],
            catches=("counts-swapped", "mode-for-mean", "prior-ignored"),
        ),
    },
    mistakes=[
        ("counts-swapped", lambda g, made: g.after(g.zeros, g.ones)),
        ("total-for-zeros", lambda g, made: g.after(g.ones, g.ones + g.zeros)),
        ("data-ignored", lambda g, made: g.before),
    ],
    idle=("data-ignored",),
    settings=Believing,
    propose=propose,
)
