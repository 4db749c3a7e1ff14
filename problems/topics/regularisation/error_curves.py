"""Reading a figure: which curve is the squared bias and which the variance, against the degree or against λ."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Annotated, Literal, TypeAlias

import numpy as np
from numpy.random import Generator

from problems.drawing.numbered import one_of, only_place, shuffled
from problems.drawing.sieve import exact_points
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import Point, Points
from problems.questions.given import check_points

Knob: TypeAlias = Literal["degree", "lam", "prior"]
Shape: TypeAlias = Literal["rises", "falls", "level", "turns"]
KNOBS = "what grows from left to right: a polynomial's degree, ridge's λ, or the variance of a Gaussian prior"
MAX_CURVES, STEPS = 6, 13


def shape_of(heights: Point) -> Shape:
    rises, falls = any(a < b for a, b in pairwise(heights)), any(a > b for a, b in pairwise(heights))
    return "turns" if rises and falls else "rises" if rises else "falls" if falls else "level"


class Curves(Given, frozen=True):
    knob: Annotated[Knob, about(KNOBS)]
    curves: Annotated[Points, about("each curve's heights, at equal steps from left to right")]

    def __post_init__(self) -> None:
        check_points(curves=self.curves)
        if len(self.curves) > MAX_CURVES or len(self.curves[0]) < 2:
            raise InputError(f"curves may list {MAX_CURVES} curves, each with at least 2 heights")

    def that(self, shape: Shape) -> int:
        return only_place([shape_of(curve) == shape for curve in self.curves], "curves")


def bias(g: Curves, frees_the_model: bool) -> int:
    return g.that("falls" if frees_the_model else "rises")


def variance(g: Curves, frees_the_model: bool) -> int:
    return g.that("rises" if frees_the_model else "falls")


class Turning(Settings, frozen=True):
    knob: Annotated[Knob | None, about(f"{KNOBS}; unless stated, these in turn by difficulty")] = None


def propose(rng: Generator, s: Turning) -> Iterator[Curves]:
    """Yield error curves.

    The squared bias and the variance take the same shapes, so that only the direction tells them apart.
    """
    usual: Knob = s.level("degree", "lam", "prior")
    knob = s.knob or usual
    along = np.linspace(0, 1, STEPS)
    while True:
        falling, rising = (
            rng.integers(50, 100) * x ** rng.uniform(1.6, 3) + rng.integers(2, 6) for x in (1 - along, along)
        )
        noise = np.full(STEPS, rng.integers(18, 30))
        curves = np.rint(10 * np.array([falling, rising, noise])).astype(int)
        yield Curves(knob, shuffled(rng, exact_points([*curves, curves.sum(axis=0)], 1000)))


def choosing(what: str, answer: Callable[[Curves, bool], int]) -> Ask[Curves, bool]:
    return Ask(
        about=f"which curve is {what}",
        type=lambda g: one_of(g.curves),
        answer=answer,
        mistakes=[("total-taken", lambda g, _: g.that("turns"))],
        pictured=True,
    )


# The working is whether the model grows freer from left to right.
KIND: Kind[Curves, bool] = Kind(
    name="error-curves",
    about="Read from a figure which curve is the squared bias and which the variance, against the degree or λ.",
    given=Curves,
    work=lambda g: g.knob != "lam",
    asks={"variance": choosing("the variance", variance), "bias": choosing("the squared bias", bias)},
    mistakes=[("ends-swapped", lambda g, frees_the_model: not frees_the_model)],
    settings=Turning,
    propose=propose,
    tabular=False,
)
