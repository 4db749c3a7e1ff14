"""The E step and the M step, for one component of a Gaussian mixture on a line."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from sympy import Add, Expr, Rational

from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.exponentials import MAX_EXPONENT, exp, shortened
from problems.maths.fits import square_root
from problems.maths.points import Point, ratio, root, total
from problems.questions.given import check_length, check_numbers, check_points, on_a_line

MAX_TERMS, MAX_SUMMED = 400, 40  # values times components: for the E step, and for an M step on its closed forms


class Mixed(Given, frozen=True):
    values: Point
    weights: Annotated[Point | None, about("each component's π")] = None
    means: Point | None = None
    variances: Point | None = None
    component: Annotated[int, about("the one that is asked about", 1)] = 1
    responsibilities: Annotated[Point | None, about("that component's, in place of the mixture")] = None

    def __post_init__(self) -> None:
        lists = {name: getattr(self, name) for name in ("values", "weights", "means", "variances", "responsibilities")}
        for name, numbers in lists.items():
            check_points(**{name: on_a_line(numbers)})
        check_length("responsibilities", self.responsibilities, len(self.values), "values")
        if self.responsibilities:
            if min(self.responsibilities) < 0:
                raise InputError("responsibilities cannot be below 0")
        elif not (self.weights and self.means and self.variances):
            raise InputError("give weights, means and variances, or else responsibilities")
        else:
            check_length("means", self.means, len(self.weights), "weights")
            check_length("variances", self.variances, len(self.weights), "weights")
            # Thirds are often given as 0.33, and only the weights' ratios count.
            if min(self.weights + self.variances) <= 0 or abs(total(self.weights) - 1) > ratio(1, 50):
                raise InputError("weights and variances must be above 0, and the weights must add up to 1")
            if self.terms > MAX_TERMS:
                raise InputError(f"the number of values times that of components may be at most {MAX_TERMS}")
        if self.means:
            check_numbers("component", [self.component], len(self.means), "the components")

    @property
    def terms(self) -> int:
        return 0 if self.responsibilities else len(self.values) * len(self.means or ())

    @property
    def lambdas(self) -> Point:
        return Step(self).shares

    def exponents(self, value: Rational) -> list[Rational]:
        """Return the exponent of each component's density at this value."""
        return [-((value - mean) ** 2) / (2 * spread) for mean, spread in zip(self.means or (), self.variances or ())]

    def rough_terms(self, value: Rational) -> list[Rational]:
        """Return each component's weight times its density at the value, without the factor that all share."""
        parts = zip(self.weights or (), self.variances or (), self.exponents(value))
        return [
            weight * root(1 / variance) * exp(max(power, ratio(-MAX_EXPONENT)), rough=True)
            for weight, variance, power in parts
        ]

    def responsibility(self, value: Rational, rough: bool) -> Expr:
        assert self.weights and self.variances
        own, exponents, terms = self.component - 1, self.exponents(value), []
        for weight, variance, exponent in zip(self.weights, self.variances, exponents):
            narrower = (root if rough else square_root)(self.variances[own] / variance)
            terms.append(weight / self.weights[own] * narrower * exp(exponent - exponents[own], rough))
        return shortened(1 / total(terms)) if rough else 1 / Add(*terms)


@dataclass(frozen=True)
class Step:
    given: Mixed
    rough: bool = False

    @cached_property
    def shares(self) -> Point:
        g = self.given
        return g.responsibilities or tuple([g.responsibility(value, self.rough) for value in g.values])

    @cached_property
    def roughly(self) -> "Step":
        return replace(self, rough=True)

    def moment(self, power: int, about: Expr = 0) -> Expr:
        if self.given.terms > MAX_SUMMED:
            raise Undefined(f"its closed form has over {MAX_SUMMED} terms. Give the responsibilities as decimals")
        return Add(*[share * (value - about) ** power for share, value in zip(self.shares, self.given.values)])

    @cached_property
    def mass(self) -> Expr:
        return self.moment(0)

    def average(self, power: int, about: Expr = 0) -> Expr:
        if not self.mass:
            raise Undefined("every responsibility is 0")
        return self.moment(power, about) / self.mass

    @cached_property
    def mean(self) -> Expr:
        return self.average(1)

    @property
    def variance(self) -> Expr:
        # The second way writes a closed mean once, and not once for each value.
        return self.average(2, self.mean) if self.mean.is_Rational else self.average(2) - self.mean**2

    @property
    def weight(self) -> Expr:
        return self.mass / len(self.shares)
