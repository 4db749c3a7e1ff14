"""A sample from one of seven families: its likelihood, and the parameters that maximise it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import factorial, prod
from typing import Literal, TypeAlias

from sympy import Expr, Rational, pi

from problems.answers import exact
from problems.errors import Undefined
from problems.maths.exponentials import exp, ln
from problems.maths.linear import ONE, ZERO, dot
from problems.maths.points import Point, ratio

Family: TypeAlias = Literal["bernoulli", "categorical", "gaussian", "poisson", "exponential", "uniform", "pareto"]
MAX_DIGITS = 300  # of an exact product
TOO_LONG = f"it needs a product of more than about {MAX_DIGITS} digits"


def product(powers: Iterable[tuple[Rational, int]]) -> Rational:
    """Return the product of the bases, each raised to its power."""
    powers = list(powers)
    if sum(power * (max(base.p, base.q) - 1).bit_length() for base, power in powers) > MAX_DIGITS * 10 // 3:
        raise Undefined(TOO_LONG)
    return ratio(prod(base.p**power for base, power in powers), prod(base.q**power for base, power in powers))


@dataclass(frozen=True)
class Sample:
    family: Family
    values: Point
    counts: tuple[int, ...]
    scale: Rational  # the Pareto's least value

    @cached_property
    def tally(self) -> Counter[Rational]:
        tally = Counter[Rational]()
        for value, count in zip(self.values, self.counts):
            tally[value] += count
        return tally

    @property
    def n(self) -> int:
        return sum(self.counts)

    @property
    def total(self) -> Rational:
        return dot(self.values, self.counts)

    @property
    def mean(self) -> Rational:
        return self.total / self.n

    @property
    def power_and_rate(self) -> tuple[Rational, Rational]:
        """Return a and b, where an exponential or Poisson likelihood is a multiple of λᵃ·exp(−bλ)."""
        return (ratio(self.n), self.total) if self.family == "exponential" else (self.total, ratio(self.n))

    @property
    def largest(self) -> Rational:
        return max(+self.tally)

    @property
    def ones(self) -> int:
        return self.tally[ONE]

    @property
    def ratios(self) -> Rational:
        """Return the product of the values, each over the scale."""
        return product((value / self.scale, count) for value, count in self.tally.items())

    @property
    def factorials(self) -> Rational:
        if self.largest > MAX_DIGITS:
            raise Undefined(TOO_LONG)
        return product((ratio(factorial(value)), count) for value, count in (+self.tally).items())

    def squares(self, about: Rational) -> Rational:
        return dot([(value - about) ** 2 for value in self.values], self.counts)

    @cached_property
    def estimate(self) -> tuple[Expr, ...]:
        match self.family:
            case "bernoulli":
                return (ratio(self.ones, self.n),)
            case "categorical":
                return tuple([ratio(count, self.n) for count in self.tally.values()])
            case "gaussian":
                return self.mean, self.squares(self.mean) / self.n
            case "poisson":
                return (self.mean,)
            case "exponential" if self.total:
                return (1 / self.mean,)
            case "uniform" if self.total:
                return (self.largest,)
            case "pareto" if self.largest > self.scale:
                return (self.n / ln(self.ratios),)
        raise Undefined("every value is the least possible, so the likelihood has no maximum")

    def likelihood(self, parameters: tuple[Expr, ...]) -> Expr:
        """Return the likelihood of the observations in one order, so with no binomial coefficient."""
        first, n = parameters[0], self.n
        match self.family:
            case "bernoulli":
                return product([(first, self.ones), (1 - first, n - self.ones)])
            case "categorical":
                return product(zip(parameters, self.tally.values()))
            case "poisson":
                return product([(first, int(self.total))]) / self.factorials * exp(-n * first)
            case "exponential":
                return product([(first, n)]) * exp(-first * self.total)
            case "uniform":
                return product([(1 / first, n)]) if first >= self.largest else ZERO
        if n > MAX_DIGITS:
            raise Undefined(TOO_LONG)
        if self.family == "pareto":
            power = product([(first, n)]) if first.is_Rational else first**n
            return power * product([(1 / self.scale, n)]) / self.ratios * exp(-first * ln(self.ratios))
        if not (variance := parameters[1]):
            raise Undefined("the variance is 0, where the density has no value")
        half, odd = divmod(n, 2)
        front = product([(1 / (2 * variance), half)]) / pi**half / (2 * pi * variance) ** ratio(odd, 2)
        return front * exp(-self.squares(first) / (2 * variance))

    def ranked(self, candidates: Point) -> list[tuple[Fraction, int]]:
        """Return each candidate's likelihood and number, with the greatest first."""
        values = [self.likelihood((candidate,)) for candidate in candidates]
        if not exact.is_exact(values):
            raise Undefined("the likelihoods are too long to write exactly")
        return sorted([(exact.as_fraction(value), at) for at, value in enumerate(values, 1)], reverse=True)

    def likeliest(self, candidates: Point) -> int:
        (value, number), *others = self.ranked(candidates)
        if not value or (others and others[0][0] == value):
            raise Undefined("no one candidate is the most likely")
        return number
