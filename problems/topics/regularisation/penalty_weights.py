"""Telling fits apart by their weights: plain, ridge or lasso, and a large λ from a small one."""

from collections.abc import Callable, Iterator
from typing import Annotated, NamedTuple

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.drawing.numbered import one_of, only_place, shuffled
from problems.drawing.sieve import Array, exact_points, nonzero
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import rank
from problems.maths.points import Point, Points, squared_norm
from problems.questions.given import check_points


class Fitted(Given, frozen=True):
    weights: Annotated[Points, about("of each fit; unless all are ridge fits, one each is plain, ridge and lasso")]
    all_ridge: Annotated[bool, about("they are all ridge fits, with different values of λ")] = False
    orthonormal: Annotated[bool, about("the question says that XXᵀ = I")] = False

    def __post_init__(self) -> None:
        check_points(weights=self.weights)
        if not self.all_ridge and len(self.weights) != 3:
            raise InputError('weights must list three fits, unless "all_ridge" is true')

    def extreme(self, choose: Callable[..., Rational], size: Callable[[Point], Rational] = squared_norm) -> int:
        """Return the number of the fit with the least or the greatest size, as `choose` is `min` or `max`."""
        sizes = list(map(size, self.weights))
        return only_place([own == choose(sizes) for own in sizes], "fits")

    @property
    def roles(self) -> "Roles":
        if self.all_ridge:
            raise Undefined("they are all ridge fits")
        plain = self.extreme(max)
        unpenalised = self.weights[plain - 1]
        if self.orthonormal:  # ridge then scales every weight alike
            is_lasso = [rank([fit, unpenalised]) > 1 for fit in self.weights]
        else:
            is_lasso = [fit.count(0) > unpenalised.count(0) for fit in self.weights]
        lasso = only_place(is_lasso, "fits")
        return Roles(plain, only_place([number not in (plain, lasso) for number in (1, 2, 3)], "fits"), lasso)


class Roles(NamedTuple):
    plain: int
    ridge: int
    lasso: int


def strongest(
    g: Fitted, choose: Callable[..., Rational] = min, size: Callable[[Point], Rational] = squared_norm
) -> int:
    if not g.all_ridge:
        raise Undefined('it needs "all_ridge"')
    return g.extreme(choose, size)


def three_fits(rng: Generator, s: Settings) -> Fitted:
    """Return fits on perpendicular features, in hundredths. Hard features have length 1, and the lasso drops none."""
    hard = s.difficulty == "hard"
    plain = nonzero(rng, 1, 4) * rng.choice(np.arange(5 if hard else 1, 20), 4, replace=False) * 20
    diagonal = np.ones(4) if hard else rng.integers(1, 5, 4)
    ridge = plain * diagonal / (diagonal + rng.choice((1 / 4, 1 / 3, 2 / 3, 1) if hard else (1, 2, 3, 4)))
    threshold = 10 * rng.integers(3, 10 if hard else 40)
    lasso = np.sign(plain) * np.maximum(abs(plain) - threshold / diagonal, 0)
    return Fitted(shuffled(rng, exact_points(np.rint([plain, ridge, lasso]).astype(int), 100)), orthonormal=hard)


def ridge_path(rng: Generator, s: Settings) -> Iterator[Fitted]:
    """Yield ridge fits on correlated features, where one weight can grow while the whole vector shrinks."""
    size = s.level(2, 3, 3)
    features, labels = rng.normal(size=(64, 4, size)) + rng.normal(size=(64, 4, 1)), 5 * rng.normal(size=(64, 4, 1))
    xxt, xy = features.transpose(0, 2, 1) @ features, features.transpose(0, 2, 1) @ labels
    lams = np.array([0.1, 0.5, 1.5, 4])[:, None, None, None]
    paths: Array = np.rint(10 * np.linalg.solve(xxt + lams * np.eye(size), xy)[..., 0]).astype(int)
    lengths = np.linalg.norm(paths, axis=2)
    plain_to_see = (lengths[:-1] > 1.15 * lengths[1:]).all(axis=0) & paths.all(axis=(0, 2))
    for at in np.flatnonzero(plain_to_see):
        yield Fitted(shuffled(rng, exact_points(paths[:, at], 10)), all_ridge=True)


def settle(s: Settings) -> Settings:
    s.require("strongest" not in s.asks or len(s.asks) == 1, "ask", '"strongest" is about other fits')
    return s


def propose(rng: Generator, s: Settings) -> Iterator[Fitted]:
    while True:
        yield from ridge_path(rng, s) if "strongest" in s.asks else [three_fits(rng, s)]


def suits(g: Fitted, _: None, s: Settings) -> bool:
    return g.all_ridge or all(map(any, g.weights))


KIND: Kind[Fitted, None] = Kind(
    name="penalty-weights",
    about="Tell plain, ridge and lasso fits apart by their weights, or a large λ from a small one.",
    given=Fitted,
    work=lambda g: None,
    asks={
        "ridge": Ask(
            about="which fit is ridge's",
            type=lambda g: one_of(g.weights),
            answer=lambda g, _: g.roles.ridge,
            mistakes=[("penalties-swapped", lambda g, _: g.roles.lasso), ("plain-taken", lambda g, _: g.roles.plain)],
        ),
        "lasso": Ask(
            about="which fit is the lasso's",
            type=lambda g: one_of(g.weights),
            answer=lambda g, _: g.roles.lasso,
            mistakes=[("penalties-swapped", lambda g, _: g.roles.ridge), ("plain-taken", lambda g, _: g.roles.plain)],
        ),
        "strongest": Ask(
            about="which of several ridge fits has the largest λ",
            type=lambda g: one_of(g.weights),
            answer=lambda g, _: strongest(g),
            mistakes=[
                ("trend-reversed", lambda g, _: strongest(g, max)),
                ("one-weight-compared", lambda g, _: strongest(g, min, lambda fit: abs(fit[0]))),
            ],
            catches=("one-weight-compared",),
        ),
    },
    settle=settle,
    propose=propose,
    suits=suits,
    tabular=False,
)
