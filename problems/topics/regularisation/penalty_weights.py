"""Telling fits apart by their weights: plain, ridge or lasso, and a large λ from a small one."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.drawing.numbered import one_of, only_place, shuffled
from problems.drawing.sieve import Array, exact_points, nonzero
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import minus, rank
from problems.maths.points import Point, Points, places_of, ratio, squared_norm
from problems.questions.given import alone, check_points

RIDGE_LIKE, LASSO_LIKE, SPOILT = [0, 2], [1, 3], [2, 3]  # rows among the four drawn fits
PLAIN = "the least-squares weights, on perpendicular features; `weights` may then include impossible fits"


class Fitted(Given, frozen=True, dict=True):
    weights: Annotated[Points, about("of each fit; without `all_ridge` or `plain`, one each is plain, ridge and lasso")]
    all_ridge: Annotated[bool, about("they are all ridge fits, with different values of λ")] = False
    orthonormal: Annotated[bool, about("the question says that XXᵀ = I")] = False
    plain: Annotated[Point | None, about(PLAIN)] = None

    def __post_init__(self) -> None:
        check_points(weights=self.weights, plain=alone(self.plain))
        if self.plain and (self.all_ridge or not all(self.plain)):
            raise InputError('plain must have no weight of 0, and does not go with "all_ridge"')
        if not self.all_ridge and not self.plain and len(self.weights) != 3:
            raise InputError('weights must list three fits, unless "plain" is given or "all_ridge" is true')

    def shares(self, fit: Point) -> Point:
        """Return each of the fit's weights as a share of the printed least-squares weight."""
        return tuple([ratio(weight.p * plain.q, weight.q * plain.p) for weight, plain in zip(fit, self.plain or ())])

    def cuts(self, fit: Point) -> Point:
        """Return how much smaller in size each of the fit's weights is than the printed least-squares weight."""
        return minus(tuple(map(abs, self.plain or ())), tuple(map(abs, fit)))

    def unshrunk(self, fit: Point) -> list[int]:
        """Return the numbers of the weights that have not moved towards 0, or have passed it."""
        return places_of(not 0 <= share.p < share.q for share in self.shares(fit))

    def fits_ridge(self, fit: Point) -> bool:
        return not self.unshrunk(fit) and all(fit) and (not self.orthonormal or len(set(self.shares(fit))) == 1)

    def fits_the_lasso(self, fit: Point) -> bool:
        if self.unshrunk(fit):
            return False
        if not self.orthonormal:  # a fit with no 0 could be the lasso's too, but ridge's must be that one
            return not all(fit)
        cuts = self.cuts(fit)
        return all(cut == max(cuts) for cut, weight in zip(cuts, fit) if weight)

    def extreme(self, choose: Callable[..., Rational], size: Callable[[Point], Rational] = squared_norm) -> int:
        """Return the number of the fit with the least or the greatest size, as `choose` is `min` or `max`."""
        sizes = list(map(size, self.weights))
        return only_place([own == choose(sizes) for own in sizes], "fits")

    @cached_property
    def roles(self) -> "Roles":
        if self.all_ridge:
            raise Undefined("they are all ridge fits")
        if self.plain:
            ridge = only_place(map(self.fits_ridge, self.weights), "fits")
            lasso = only_place(map(self.fits_the_lasso, self.weights), "fits")
            return Roles(None, ridge, lasso)
        plain = self.extreme(max)
        unpenalised = self.weights[plain - 1]
        if self.orthonormal:  # ridge then scales every weight alike
            is_lasso = [rank([fit, unpenalised]) > 1 for fit in self.weights]
        else:
            is_lasso = [fit.count(0) > unpenalised.count(0) for fit in self.weights]
        lasso = only_place(is_lasso, "fits")
        return Roles(plain, only_place([number not in (plain, lasso) for number in (1, 2, 3)], "fits"), lasso)


class Roles(NamedTuple):
    plain: int | None  # None where the plain weights are printed apart
    ridge: int
    lasso: int


def strongest(
    g: Fitted, choose: Callable[..., Rational] = min, size: Callable[[Point], Rational] = squared_norm
) -> int:
    if not g.all_ridge:
        raise Undefined('it needs "all_ridge"')
    return g.extreme(choose, size)


def impossible(g: Fitted, place: int) -> int | None:
    """Return the number of the first or the last fit that neither penalty gives, as `place` is 0 or -1."""
    numbers = [number for number in range(1, len(g.weights) + 1) if number not in g.roles]
    return numbers[place] if numbers else None


def _shrunk_unevenly(rng: Generator) -> tuple[Array, Array]:
    """Return the sizes of plain weights, in hundredths, and those of a ridge fit, a lasso fit and a spoilt one of each.

    A spoilt fit has a small weight that has grown, which hardly changes its length.
    """
    plain = 20 * np.concatenate([rng.choice(sizes, 2, replace=False) for sizes in (range(2, 6), range(12, 20))])
    shares = rng.permutation([0.3, 0.45, 0.6, 0.75])[:, None] + rng.uniform(-0.06, 0.06, (4, 4))
    fits = 10 * np.rint(plain * shares / 10).astype(int)
    fits[LASSO_LIKE, 0] = 0
    fits[SPOILT, 1] = plain[1] + 10 * rng.integers(1, 4, 2)
    return plain, fits


def _shrunk_evenly(rng: Generator) -> tuple[Array, Array]:
    """Return the same for features of length 1, where the lasso drops none. A spoilt fit has one weight out of step."""
    plain = 20 * rng.choice(range(6, 20), 4, replace=False)
    fits = plain - 10 * rng.choice(range(2, 10), (4, 1), replace=False)
    twentieths = np.rint(20 * np.linalg.norm(fits[RIDGE_LIKE], axis=1) / np.linalg.norm(plain)).astype(int)
    fits[RIDGE_LIKE] = twentieths[:, None] * plain // 20
    fits[SPOILT, rng.integers(4, size=2)] += 10 * nonzero(rng, 1, 2)
    return plain, fits


def four_fits(rng: Generator, s: Settings) -> Fitted:
    """Return plain weights and four shorter candidates, whose order by length tells nothing."""
    orthonormal = s.difficulty == "hard"
    plain, fits = _shrunk_evenly(rng) if orthonormal else _shrunk_unevenly(rng)
    printed, *candidates = exact_points(np.vstack([plain, fits])[:, rng.permutation(4)] * nonzero(rng, 1, 4), 100)
    return Fitted(shuffled(rng, candidates), orthonormal=orthonormal, plain=printed)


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
        yield from ridge_path(rng, s) if "strongest" in s.asks else [four_fits(rng, s)]


OF_NEITHER_PENALTY = [
    ("plain-taken", lambda g, _: g.roles.plain),
    ("impossible-taken", lambda g, _: impossible(g, 0)),
    ("impossible-taken", lambda g, _: impossible(g, -1)),
]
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
            mistakes=[("penalties-swapped", lambda g, _: g.roles.lasso), *OF_NEITHER_PENALTY],
        ),
        "lasso": Ask(
            about="which fit is the lasso's",
            type=lambda g: one_of(g.weights),
            answer=lambda g, _: g.roles.lasso,
            mistakes=[("penalties-swapped", lambda g, _: g.roles.ridge), *OF_NEITHER_PENALTY],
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
    tabular=False,
)
