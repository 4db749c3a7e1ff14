"""The data of a `map-objective` question, the objective that they give, and the slips that are made in finding it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple, TypeAlias

from sympy import Expr, Rational

from problems.drawing.numbered import only_place
from problems.errors import InputError
from problems.kind import Given, about
from problems.maths.linear import HALF, ONE, ZERO
from problems.maths.points import Point, Points
from problems.questions.given import check_length, check_points, needed

Noise: TypeAlias = Literal["gaussian", "laplace"]
Prior: TypeAlias = Literal["gaussian", "precision", "laplace", "flat"]
Halved = Annotated[bool, about("each sum of squares in the objective has a factor ½")]
PRIORS = "Gaussian by its variance or by its precision, Laplace, or flat"


class Cost(NamedTuple):
    """The negative logarithm of a density, apart from a constant: factor · size^size_power · |t|^power."""

    factor: Rational
    size_power: Rational
    power: Rational


COSTS: dict[Prior, Cost] = {
    "gaussian": Cost(HALF, -ONE, 2 * ONE),
    "precision": Cost(HALF, ONE, 2 * ONE),
    "laplace": Cost(ONE, -ONE, ONE),
    "flat": Cost(ZERO, ZERO, 2 * ONE),
}


@dataclass(frozen=True)
class Objective:
    """The objective Σ|error|^error_power + λ·Σ|weight|^weight_power.

    Here λ is a factor times a power of each of the two sizes.
    """

    error_power: Rational
    weight_power: Rational
    factor: Rational
    noise_power: Rational
    prior_power: Rational

    @property
    def row(self) -> Point:
        return self.error_power, self.weight_power, self.factor, self.noise_power, self.prior_power


class Beliefs(Given, frozen=True):
    noise: Noise
    prior: Annotated[Prior, about(PRIORS)]
    sizes: Annotated[Point | None, about("the noise's variance or scale, then the prior's; otherwise symbols")] = None
    halved: Halved = False
    options: Annotated[Points | None, about("each is a row of five, as the top of this page says")] = None

    def __post_init__(self) -> None:
        check_length("sizes", self.sizes, 2, "distributions")
        if self.sizes and min(self.sizes) <= 0:
            raise InputError("sizes must be above 0")
        check_points(options=self.options)
        for option in self.options or ():
            check_length("each of the options", option, 5, "numbers in an objective")
            if not {*option[:2]} <= {1, 2} or not all(abs(power) <= 2 and power.q <= 2 for power in option[3:]):
                raise InputError("an option starts with two powers of 1 or 2, and ends with two halves from −2 to 2")

    @property
    def offered(self) -> list[Objective]:
        return [Objective(*option) for option in needed(self.options, '"options"')]

    def lam(self, objective: Objective) -> Expr:
        noise_size, prior_size = needed(self.sizes, '"sizes"')
        return objective.factor * noise_size**objective.noise_power * prior_size**objective.prior_power

    def as_printed(self, objective: Objective) -> tuple[Expr, ...]:
        if not objective.factor:
            return (objective.error_power,)
        return (*objective.row[:2], self.lam(objective)) if self.sizes else objective.row

    def number_of(self, objective: Objective) -> int:
        return only_place([self.as_printed(option) == self.as_printed(objective) for option in self.offered], "options")

    def front(self, power: Rational) -> Rational:
        """Return the factor that the printed objective has in front of a sum of such powers."""
        return HALF if self.halved and power == 2 else ONE


def work(g: Beliefs) -> Objective:
    """Add the two costs, and scale the sum until the errors have the factor that is printed."""
    noise, prior = COSTS[g.noise], COSTS[g.prior]
    factor = prior.factor / noise.factor * g.front(noise.power) / g.front(prior.power)
    return Objective(noise.power, prior.power, factor, -noise.size_power, prior.size_power)


def inverted(g: Beliefs, right: Objective) -> Objective:
    return replace(right, factor=1 / right.factor, noise_power=-right.noise_power, prior_power=-right.prior_power)


def with_deviations(g: Beliefs, right: Objective) -> Objective:
    noise_power = right.noise_power / (2 if g.noise == "gaussian" else 1)
    prior_power = right.prior_power / (2 if g.prior == "gaussian" else 1)
    return replace(right, noise_power=noise_power, prior_power=prior_power)


def precision_as_variance(g: Beliefs, right: Objective) -> Objective:
    return replace(right, prior_power=-right.prior_power) if g.prior == "precision" else right


Slip: TypeAlias = Callable[[Beliefs, Objective], Objective]
IN_THE_FACTOR: dict[str, Slip] = {
    "ratio-inverted": inverted,
    "deviation-for-variance": with_deviations,
    "precision-as-variance": precision_as_variance,
    "half-misplaced": lambda g, right: replace(right, factor=HALF if right.factor == 1 else ONE),
    "penalty-added": lambda g, right: right if right.factor else replace(right, factor=ONE, noise_power=ZERO),
}
IN_THE_SHAPE: dict[str, Slip] = {
    "noise-shape": lambda g, right: replace(right, error_power=3 - right.error_power),
    "prior-shape": lambda g, right: replace(right, weight_power=3 - right.weight_power),
}


def possible(g: Beliefs, slips: dict[str, Slip]) -> list[str]:
    """Return the names of the slips that change the objective of these beliefs."""
    if g.prior == "flat":
        return [name for name in slips if name in ("penalty-added", "noise-shape")]
    right = work(g)
    return [name for name, slip in slips.items() if slip(g, right) != right]
