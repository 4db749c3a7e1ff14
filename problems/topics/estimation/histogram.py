"""Reading a figure: the components of a Gaussian mixture, from the histogram of a large sample."""

from collections.abc import Iterator
from itertools import accumulate, pairwise, permutations
from math import ceil, floor
from statistics import NormalDist
from typing import Annotated

import numpy as np
from numpy.random import Generator

from problems.answers import Number
from problems.drawing.numbered import one_of, only_place, picked, shuffled
from problems.drawing.sieve import exact_point
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import dot
from problems.maths.points import Point, Points, ratio, total
from problems.questions.given import check_length, check_numbers, check_points, needed

NARROW, WIDE = ratio(1, 2), ratio(6, 5)
MAX_COMPONENTS, MAX_BARS, CURVE_POINTS = 6, 60, 120
PERCENTAGES: dict[int, list[tuple[int, ...]]] = {
    2: [(65, 35), (70, 30)],
    3: [(60, 30, 10), (55, 30, 15)],
    4: [(45, 30, 15, 10), (50, 25, 15, 10)],
}


class Humps(Given, frozen=True):
    weights: Annotated[Point, about("each component's π")]
    means: Annotated[Point, about("in increasing order, and far enough apart for each component to make a hump")]
    deviations: Annotated[Point, about("each component's σ")]
    component: Annotated[int, about("the one whose mean is asked, counted from the left", 1)] = 1
    options: Annotated[Points | None, about("lists of weights to choose among")] = None
    cumulative: Annotated[bool | None, about("the figure shows the share of the sample that is at most x")] = None

    def __post_init__(self) -> None:
        check_points(weights=[self.weights], means=[self.means], deviations=[self.deviations], options=self.options)
        check_length("weights", self.weights, min(len(self.weights), MAX_COMPONENTS), "components at most")
        check_numbers("component", [self.component], len(self.means), "the components")
        if min(self.weights + self.deviations) <= 0 or total(self.weights) != 1:
            raise InputError("weights and deviations must be above 0, and the weights must add up to 1")
        for (left, left_spread), (right, right_spread) in pairwise(zip(self.means, self.deviations)):
            if right - left < 2 * (left_spread + right_spread):
                raise InputError("each mean must exceed the one before by twice the sum of their deviations")

    @property
    def heights(self) -> Point:
        """Return numbers that are in proportion to the heights of the humps."""
        return tuple([weight / deviation for weight, deviation in zip(self.weights, self.deviations)])

    @property
    def components(self) -> list[tuple[float, NormalDist]]:
        """Return each component's weight and distribution in floats, for a figure."""
        rows = np.array([self.weights, self.means, self.deviations], float).T.tolist()
        return [(weight, NormalDist(mean, deviation)) for weight, mean, deviation in rows]

    def span(self, deviations: float) -> tuple[int, int]:
        """Return whole numbers that are so many deviations to the left and to the right of every mean."""
        ends = [normal.mean + side * deviations * normal.stdev for _, normal in self.components for side in (-1, 1)]
        return floor(min(ends)), ceil(max(ends))

    @property
    def bars(self) -> list[tuple[tuple[float, float], tuple[float, float]]]:
        """Return two opposite corners of each bar, for a figure."""
        components, (low, high) = self.components, self.span(2.5)
        width = max(0.5, (high - low) / MAX_BARS)
        middles = np.arange(low + width, high, width).tolist()
        heights = [sum(weight * normal.pdf(x) for weight, normal in components) for x in middles]
        return [((x - width / 2, 0), (x + width / 2, height)) for x, height in zip(middles, heights)]

    @property
    def running_shares(self) -> list[tuple[float, float]]:
        """Return the points of the curve that gives the share of the sample that is at most x, for a figure."""
        components, places = self.components, np.linspace(*self.span(3.5), CURVE_POINTS).tolist()
        return [(x, sum(weight * normal.cdf(x) for weight, normal in components)) for x in places]


class Showing(Settings, frozen=True):
    twist: Twist = None


def heaviest(sizes: Point) -> int:
    return only_place([size == max(sizes) for size in sizes], "components")


def option_in_order_of(g: Humps, sizes: Point) -> int:
    """Return the option that has the mixture's weights, dealt out to the components in the order of these sizes."""
    dealt = tuple([sorted(g.weights)[sorted(sizes).index(size)] for size in sizes])
    return only_place([option == dealt for option in needed(g.options, '"options"')], "options")


def overall_mean(g: Humps, _: Point) -> int:
    return round(float(dot(g.weights, g.means)))


def settle(s: Showing) -> Showing:
    tells_the_count = {"heaviest", "weights"} & {*s.asks}
    s.require("components" not in s.asks or not tells_the_count, "ask", 'the others give "components" away')
    s.require(len(tells_the_count) < 2, "ask", '"weights" holds the answer to "heaviest"')
    return with_twist(s)


def propose(rng: Generator, s: Showing) -> Iterator[Humps]:
    count = int(rng.integers(2, 5)) if "components" in s.asks else 3
    while True:
        weights = shuffled(rng, exact_point(picked(rng, PERCENTAGES[count]), 100))
        # From medium on the second heaviest component is narrow, which makes its hump the tallest.
        narrow = None if s.difficulty == "easy" else sorted(weights)[-2]
        deviations = tuple([NARROW if weight == narrow else WIDE for weight in weights])
        if s.twist and {"mean", "components"} & {*s.asks}:  # a low, slow rise is too hard to place, or even to see
            deviations = (NARROW,) * count
        gaps = rng.choice([6] if count == 4 else [6, 8], count - 1)
        means = exact_point(np.cumsum([2 * rng.integers(-10, 16), *gaps]))
        options = shuffled(rng, list(permutations(weights))) if "weights" in s.asks else None
        asked = int(rng.integers(2 if "components" in s.asks else count)) + 1 if "mean" in s.asks else 1
        yield Humps(weights, means, deviations, asked, options, s.twist or None)


# The working is the size that each component is taken to have.
KIND: Kind[Humps, Point] = Kind(
    name="histogram",
    about="Read a Gaussian mixture's components from a histogram.",
    given=Humps,
    work=lambda g: g.weights,
    asks={
        "weights": Ask(
            about="which of the `options` are the weights, from left to right",
            type=lambda g: one_of(g.options),
            answer=option_in_order_of,
            catches=("heights-for-areas",),
            pictured=True,
        ),
        "heaviest": Ask(
            about="which component, from the left, has the largest weight",
            type=lambda g: one_of(g.weights),
            answer=lambda g, sizes: heaviest(sizes),
            catches=("heights-for-areas",),
            pictured=True,
        ),
        "mean": Ask(
            about="the mean of `component`, to the nearest whole number",
            type=lambda g: Number(whole=True),
            answer=lambda g, _: round(g.means[g.component - 1]),
            mistakes=[("overall-mean", overall_mean)],
            catches=("overall-mean",),
            pictured=True,
        ),
        "components": Ask(
            about="how many components the mixture needs",
            type=lambda g: Number(whole=True),
            answer=lambda g, _: len(g.weights),
            mistakes=[
                ("low-hump-missed", lambda g, _: len(g.weights) - 1 or None),
                ("one-too-many", lambda g, _: len(g.weights) + 1),
            ],
            pictured=True,
        ),
    },
    mistakes=[
        ("heights-for-areas", lambda g, _: g.heights if len(set(g.deviations)) > 1 else None),
        ("levels-for-rises", lambda g, _: tuple(accumulate(g.weights)) if g.cumulative else None),
    ],
    settings=Showing,
    settle=settle,
    propose=propose,
    tabular=False,
)
