"""Reading a figure: which curve is the squared bias and which the variance, against the degree or against λ."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

from problems.drawing.numbered import one_of, only_place, picked, shuffled
from problems.drawing.sieve import Array, exact_point, exact_points
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import Point, Points, places_of, total
from problems.questions.given import check_length, check_points

Knob: TypeAlias = Literal["degree", "lam", "prior"]
Shape: TypeAlias = Literal["rises", "falls", "level", "turns"]
KNOBS = "what grows from left to right: a polynomial's degree, ridge's λ, or the variance of a Gaussian prior"
MODELS = "the model that is asked about and a second one: their λ where the knob is the degree, or else their degrees"
MAX_CURVES, STEPS = 6, 13


def shape_of(heights: Point) -> Shape:
    rises, falls = any(a < b for a, b in pairwise(heights)), any(a > b for a, b in pairwise(heights))
    return "turns" if rises and falls else "rises" if rises else "falls" if falls else "level"


class Curves(Given, frozen=True):
    knob: Annotated[Knob, about(KNOBS)]
    curves: Annotated[Points, about("each curve's heights, at equal steps from left to right")]
    models: Annotated[Point | None, about(MODELS)] = None

    def __post_init__(self) -> None:
        check_points(curves=self.curves)
        if len(self.curves) > MAX_CURVES or len(self.curves[0]) < 2:
            raise InputError(f"curves may list {MAX_CURVES} curves, each with at least 2 heights")
        check_length("models", self.models, 2, "models to compare")
        if self.models and (self.models[0] == self.models[1] or min(self.models) < 0):
            raise InputError("models must be two different numbers, neither below 0")

    def with_shape(self, shape: Shape) -> list[int]:
        return places_of(shape_of(curve) == shape for curve in self.curves)

    def that(self, shape: Shape, is_higher: bool = True) -> int:
        """Return the number of the curve with this shape. Two models have two such curves, a higher and a lower."""
        if not self.models:
            return only_place([shape_of(curve) == shape for curve in self.curves], "curves")
        by_height = sorted(self.with_shape(shape), key=lambda number: total(self.curves[number - 1]))
        if len(by_height) != 2:
            raise Undefined(f"two models need two curves of which each {shape}")
        return by_height[is_higher]


class Freedom(NamedTuple):
    """Where the fit is freer to follow its training points. There its variance is higher, and its bias is lower."""

    on_the_right: bool
    in_the_asked_model: bool


def work(g: Curves) -> Freedom:
    asked, other = g.models or (0, 0)
    return Freedom(g.knob != "lam", bool(asked < other if g.knob == "degree" else asked > other))


def bias(g: Curves, freer: Freedom) -> int:
    return g.that("falls" if freer.on_the_right else "rises", is_higher=not freer.in_the_asked_model)


def variance(g: Curves, freer: Freedom) -> int:
    return g.that("rises" if freer.on_the_right else "falls", is_higher=freer.in_the_asked_model)


def models_swapped(g: Curves, freer: Freedom) -> Freedom | None:
    return freer._replace(in_the_asked_model=not freer.in_the_asked_model) if g.models else None


class Turning(Settings, frozen=True):
    knob: Annotated[Knob | None, about(f"{KNOBS}; unless stated, these in turn by difficulty")] = None
    twist: Annotated[bool, about("two models are compared, at every difficulty; one leaves a two-way guess")] = True


def _rising(rng: Generator) -> Array:
    """Return the heights of a curve that rises ever faster. The bias and the variance take the same shapes."""
    return np.asarray(rng.integers(50, 100) * np.linspace(0, 1, STEPS) ** rng.uniform(1.6, 3) + rng.integers(2, 6))


def _one_model(rng: Generator) -> list[Array]:
    parts = [_rising(rng), _rising(rng)[::-1], np.full(STEPS, rng.integers(18, 30))]
    return [*parts, np.sum(parts, axis=0)]


def _two_models(rng: Generator) -> list[Array]:
    lower = [_rising(rng), _rising(rng)[::-1]]
    return [*lower, *(1.3 * curve + rng.integers(24, 32) for curve in lower)]


def propose(rng: Generator, s: Turning) -> Iterator[Curves]:
    usual: Knob = s.level("degree", "lam", "prior")
    knob = s.knob or usual
    pairs = [(1, 10), (1, 20), (2, 50)] if knob == "degree" else [(2, 7), (3, 8), (3, 9)]
    while True:
        heights = np.rint(10 * np.array(_two_models(rng) if s.twist else _one_model(rng))).astype(int)
        models = exact_point(shuffled(rng, picked(rng, pairs))) if s.twist else None
        yield Curves(knob, shuffled(rng, exact_points(heights, 1000)), models)


def choosing(what: str, answer: Callable[[Curves, Freedom], int]) -> Ask[Curves, Freedom]:
    return Ask(
        about=f"which curve is {what}",
        type=lambda g: one_of(g.curves),
        answer=answer,
        mistakes=[("total-taken", lambda g, _: g.that("turns"))],
        pictured=True,
    )


KIND: Kind[Curves, Freedom] = Kind(
    name="error-curves",
    about="Read from a figure which curve is the squared bias and which the variance, against the degree or λ.",
    given=Curves,
    work=work,
    asks={"variance": choosing("the variance", variance), "bias": choosing("the squared bias", bias)},
    mistakes=[
        ("ends-swapped", lambda g, freer: Freedom(not freer.on_the_right, freer.in_the_asked_model)),
        ("models-swapped", models_swapped),
    ],
    settings=Turning,
    propose=propose,
    tabular=False,
)
