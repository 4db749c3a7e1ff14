"""Two iterations of EM on a mixture of two Gaussians, from the first iteration's responsibilities."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number, Vector
from problems.drawing.sieve import Array, exact_point
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.exponentials import MAX_EXPONENT, exp
from problems.maths.linear import HALF, ONE, ZERO
from problems.maths.points import Point, ratio, total
from problems.questions.given import check_length, check_numbers, check_points, on_a_line
from problems.topics.estimation.em import own_step
from problems.topics.estimation.steps import Mixed, Step

MAX_VALUES = 8
DRAWN_VALUES = 3  # more would only lengthen the arithmetic
BATCH = 512
LEAST_MOVE = 0.025  # of the weight in the second iteration, where that is asked


class Start(Given, frozen=True):
    values: Point
    responsibilities: Annotated[Point, about("of component 1, from the first E step")]
    variance: Annotated[Rational, about("of both components; it is held fixed")]
    lost: Annotated[
        int | None, about("the responsibility that is not printed; the first new weight is, in its place")
    ] = None

    def __post_init__(self) -> None:
        check_points(values=on_a_line(self.values), responsibilities=on_a_line(self.responsibilities))
        check_length("responsibilities", self.responsibilities, len(self.values), "values")
        check_numbers("lost", [self.lost], len(self.values), "the values")
        if len(self.values) > MAX_VALUES or self.variance <= 0:
            raise InputError(f"there may be at most {MAX_VALUES} values, and variance must be above 0")
        shares = self.responsibilities
        if not all(0 <= share <= 1 for share in shares) or max(shares) == 0 or min(shares) == 1:
            raise InputError("responsibilities must be from 0 to 1, and leave something to each component")


class Iterating(Settings, frozen=True):
    twist: Twist = None


def both_steps(g: Start, shares: Point) -> tuple[Step, Step]:
    """Return the M step of each component, where component 1 has these responsibilities."""
    others = tuple([1 - share for share in shares])
    return Step(Mixed(g.values, responsibilities=shares)), Step(Mixed(g.values, responsibilities=others))


@dataclass(frozen=True)
class Run:
    """The mixture after the first iteration. A mistake's run is `rough`, which spares it the closed forms."""

    g: Start
    weight: Rational
    means: Point
    rough: bool = False

    @cached_property
    def second(self) -> list[Step]:
        """Return the second iteration's step for each component."""
        mixture = self.g.values, (self.weight, 1 - self.weight), self.means, (self.g.variance,) * 2
        return [Step(Mixed(*mixture, component), self.rough) for component in (1, 2)]

    def terms_at(self, value: Rational) -> list[Rational]:
        """Return roughly each component's new weight times the exponential in its density, for the second E step."""
        pairs = zip((self.weight, 1 - self.weight), self.second[0].given.exponents(value))
        return [weight * exp(max(power, ratio(-MAX_EXPONENT)), rough=True) for weight, power in pairs]

    @property
    def final_means(self) -> list[Expr]:
        return [step.mean for step in self.second]

    @property
    def first(self) -> tuple[Step, Step]:
        return both_steps(self.g, self.g.responsibilities)


def run_from(g: Start, shares: Point, rough: bool = False) -> Run:
    one, two = both_steps(g, shares)
    return Run(g, one.weight, (one.mean, two.mean), rough)


def hard_assignment(g: Start, _: Run) -> Run:
    return run_from(g, tuple([ONE if share > HALF else ZERO for share in g.responsibilities]), rough=True)


def divided_by_n(g: Start, right: Run) -> Run:
    return replace(right, means=(right.means[0] * right.weight, right.means[1] * (1 - right.weight)), rough=True)


def with_the_lost_one(g: Start, share: Rational) -> Run | None:
    """Return the run of a student who takes the lost responsibility to be `share`, if that can be one."""
    if not g.lost or not 0 < share < 1:
        return None
    return run_from(g, (*g.responsibilities[: g.lost - 1], share, *g.responsibilities[g.lost :]), rough=True)


def column_made_one(g: Start, _: Run) -> Run | None:
    printed = [share for number, share in enumerate(g.responsibilities, 1) if number != g.lost]
    return with_the_lost_one(g, 1 - total(printed))


def from_own_means(g: Start, means: Point) -> Run:
    if not all(mean.is_Rational for mean in means) or means[0] == means[1]:
        raise Undefined("they are no means of this step")
    return replace(run_from(g, g.responsibilities), means=tuple(means), rough=True)


def from_own_shares(g: Start, shares: Point) -> tuple[Step, Step]:
    return both_steps(g, own_step(Mixed(g.values, responsibilities=g.responsibilities), shares).shares)


def second_shares(values: Array, tenths: Array, means: Array, variance: int) -> Array:
    """Return, in floats, the second responsibilities that follow from each row of first ones and its two means."""
    weights = tenths.mean(axis=1, keepdims=True) / 10
    first, second = np.exp(-((values - means[..., None]) ** 2) / (2 * variance))
    return np.asarray(weights * first / (weights * first + (1 - weights) * second))


def propose(rng: Generator, s: Iterating) -> Iterator[Start]:
    """Yield data and first responsibilities.

    The first means are whole or halves, and no second responsibility is so near 0 or 1 that a guess would do. Where the
    weight is asked the means may be any fractions, since the few data with round means would share a few weights.
    """
    while True:
        values = np.sort(rng.choice(9, DRAWN_VALUES, replace=False)) + rng.integers(-6, 6)
        tenths = np.sort(rng.integers(1, 10, (BATCH, DRAWN_VALUES)), axis=1)[:, :: rng.choice((-1, 1))]
        tenths = tenths[(tenths != 5).all(axis=1) & (np.diff(tenths) != 0).all(axis=1)]
        means = np.array([share @ values / share.sum(axis=1) for share in (tenths, 10 - tenths)])
        variance = int(rng.choice((2, 4, 5, 8)))
        shares = second_shares(values, tenths, means, variance)
        wanted = (abs(means[0] - means[1]) >= 1.5) & (abs(shares - 0.5) < 0.45).all(axis=1)
        if "weight" in s.asks:
            wanted &= abs(shares.mean(axis=1) - tenths.mean(axis=1) / 10) >= LEAST_MOVE
        else:
            wanted &= (means * s.level(1, 2, 2) % 1 == 0).all(axis=0)
        if s.twist:  # with a sum of 1, a mistake would find the lost responsibility
            wanted &= tenths.sum(axis=1) != 10
        for row in tenths[wanted][:1]:
            lost = int(rng.choice((1, DRAWN_VALUES))) if s.twist else None  # the middle one is too near the weight
            yield Start(exact_point(values), exact_point(row, 10), ratio(variance), lost)


def pair(g: Start) -> Vector:
    return Vector((2,), listed=True)


SLIPS = ("hard-assignment", "weights-not-updated", "stopped-after-one", "column-made-one")
KIND: Kind[Start, Run] = Kind(
    name="em-rounds",
    about="Two iterations of EM on a mixture of two Gaussians, from the first iteration's responsibilities.",
    given=Start,
    work=lambda g: run_from(g, g.responsibilities),
    asks={
        "means": Ask(
            about="both means after the second iteration",
            type=pair,
            answer=lambda g, run: run.final_means,
            mistakes=[("stopped-after-one", lambda g, run: run.means)],
            catches=SLIPS,
            follows={
                "first": lambda g, means: from_own_means(g, means).final_means,
                "responsibilities": lambda g, shares: [step.mean for step in from_own_shares(g, shares)],
            },
        ),
        "first": Ask(
            about="both means after the first iteration",
            type=pair,
            answer=lambda g, run: run.means,
            catches=("hard-assignment", "divided-by-n", "column-made-one"),
        ),
        "responsibilities": Ask(
            about="those of component 1 in the second E step",
            type=lambda g: Vector((len(g.values),), listed=True),
            answer=lambda g, run: run.second[0].shares,
            mistakes=[("stopped-after-one", lambda g, run: g.responsibilities)],
            catches=SLIPS,
            follows={"first": lambda g, means: from_own_means(g, means).second[0].shares},
        ),
        "weight": Ask(
            about="the weight of component 1 after the second iteration",
            type=lambda g: Number(),
            answer=lambda g, run: run.second[0].weight,
            mistakes=[("stopped-after-one", lambda g, run: run.weight)],
            catches=SLIPS,
            follows={"responsibilities": lambda g, shares: from_own_shares(g, shares)[0].weight},
        ),
    },
    mistakes=[
        ("hard-assignment", hard_assignment),
        ("divided-by-n", divided_by_n),
        ("weights-not-updated", lambda g, right: replace(right, weight=HALF, rough=True)),
        ("weight-for-responsibility", lambda g, right: with_the_lost_one(g, right.weight)),
        ("column-made-one", column_made_one),
    ],
    idle=("stopped-after-one",),
    settings=Iterating,
    settle=with_twist,
    propose=propose,
)
