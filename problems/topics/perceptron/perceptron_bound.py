"""The perceptron's mistake bound."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import Array, exact_point, grid_points, nonzero
from problems.drawing.twists import Twist, with_twist
from problems.drawing.two_classes import check_labelled, from_rows
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.fits import square_root
from problems.maths.halfplanes import whole_multiple
from problems.maths.linear import apply
from problems.maths.points import Point, Points, ratio, squared_norm
from problems.maths.separators import Optimum, optimum, signed
from problems.questions.given import needed

GRID = np.array([(u, v) for u in range(-5, 6) for v in range(-5, 6)])


class Bounded(Given, frozen=True):
    """The radius and the margin, or the points from which to find them."""

    radius: Annotated[Expr | None, about("R, the greatest length of a point; a square root will do")] = None
    margin: Annotated[Expr | None, about("γ, the margin of a unit separator; a square root will do")] = None
    points: Points | None = None
    y: tuple[int, ...] | None = None
    w: Annotated[Point | None, about("a separator of any length; the widest unless stated")] = None
    before: Annotated[Rational | None, about("the weights' squared length before an update")] = None
    rival: Annotated[Point | None, about("a second separator; the one with the wider margin is used")] = None

    def __post_init__(self) -> None:
        check_labelled(self.points, self.y, w=self.w, rival=self.rival)
        if self.rival and (self.margin or not self.w):
            raise InputError('"rival" is compared with "w", and goes with no "margin"')
        if self.radius is None and not self.points:
            raise InputError('give "radius" and "margin", or "points" and "y"')
        lengths = [length for length in (self.radius, self.margin) if length is not None]
        if not all((length**2).is_Rational for length in lengths):
            raise InputError("radius and margin must each be a decimal, a fraction or the square root of one")
        if any(length <= 0 for length in lengths):
            raise InputError("radius and margin must be above 0")
        if self.radius and self.margin and self.margin > self.radius:
            raise InputError("margin cannot be above radius: no point is that far from the boundary")
        if self.before is not None and self.before < 0:
            raise InputError("before is a squared length, so it cannot be below 0")


@dataclass(frozen=True)
class Sizes:
    """The working for the bound. A name that ends in 2 is a square, which is rational where its root is not."""

    g: Bounded

    @property
    def lengths(self) -> Point:
        """Return each point's squared length."""
        return tuple(map(squared_norm, self.g.points or ()))

    @cached_property
    def radius2(self) -> Rational:
        return self.g.radius**2 if self.g.radius else max(self.lengths)

    @cached_property
    def rows(self) -> Points:
        """Return the products yx."""
        return signed(needed(self.g.points, '"margin", or "points" and "y"'), self.g.y or ())

    @cached_property
    def rivals(self) -> list["Sizes"]:
        """Return the working for each of the two separators alone, if there are two."""
        return [Sizes(replace(self.g, w=w, rival=None)) for w in (self.g.w, self.g.rival) if self.g.rival]

    @cached_property
    def widest(self) -> Optimum:
        """Return the hard-margin SVM, whose boundary has the widest margin."""
        return optimum(self.rows)

    @cached_property
    def w(self) -> Point:
        """Return the separator whose margin is used."""
        if self.rivals:
            return max(self.rivals, key=lambda rival: rival.margin2).w
        return self.g.w or tuple(map(ratio, whole_multiple(self.widest.w)))

    @cached_property
    def scores(self) -> Point:
        return apply(self.rows, self.w)

    @cached_property
    def margin2(self) -> Rational:
        if self.g.margin:
            return self.g.margin**2
        if min(self.scores) <= 0:
            raise Undefined("w does not separate the classes with a margin above 0")
        return min(self.scores) ** 2 / squared_norm(self.w)

    @property
    def bound(self) -> Rational:
        return self.radius2 / self.margin2

    @property
    def radius(self) -> Rational:
        return square_root(self.radius2)

    @property
    def margin(self) -> Rational:
        return square_root(self.margin2)

    @property
    def growth(self) -> Rational:
        """Return the proof's bound on the weights' squared length after one more update."""
        return needed(self.g.before, '"before"') + self.radius2


def _rows_with_a_nearest_edge(rng: Generator) -> Array | None:
    """Return four products yx, whose widest margin is set by two of them together, and not by the shortest alone."""
    normal = nonzero(rng, 3, 2)
    scores, along = GRID @ normal, GRID @ [-normal[1], normal[0]]
    level = rng.choice(scores[(scores > 0) & (scores <= 2 * abs(normal).sum())])
    groups = (scores == level) & (along < 0), (scores == level) & (along > 0), scores > level, scores > level
    if not all(group.any() for group in groups):
        return None
    rows = np.array([rng.choice(GRID[group]) for group in groups])
    return None if (rows[2] == rows[3]).all() else rows


class Bounding(Settings, frozen=True):
    twist: Twist = None

    @property
    def needs_margin(self) -> bool:
        return bool({"bound", "margin"} & {*self.asks})


def propose(rng: Generator, s: Bounding) -> Iterator[Bounded]:
    """Yield data. The twist gives no separator, so the student must find the one with the widest margin."""
    has_rival = s.difficulty == "hard" and "bound" in s.asks and "margin" not in s.asks
    for _ in range(5000):
        before = ratio(int(rng.integers(5, 60))) if "growth" in s.asks else None
        if s.twist:
            if (edged := _rows_with_a_nearest_edge(rng)) is not None and (data := from_rows(rng, edged)):
                yield Bounded(**data, before=before)
        elif not {"radius", "margin"} & {*s.asks} and (s.difficulty == "easy" or "bound" not in s.asks):
            margin = ratio(int(rng.choice((1, 2, 4, 5, 10, 20))), 10) if "bound" in s.asks else None
            yield Bounded(ratio(int(rng.integers(3, 13))), margin, before=before)
        else:
            reach, dimensions = int(rng.integers(3, 9)), s.level(2, 2, 2 if has_rival else 3)
            rows, w = grid_points(rng, s.level(3, 4, 4), dimensions, -reach, reach), nonzero(rng, 4, dimensions)
            if (rows @ w).all() and (data := from_rows(rng, rows * np.sign(rows @ w)[:, None])):
                given = Bounded(**data, w=exact_point(w) if s.needs_margin else None, before=before)
                yield replace(given, rival=exact_point(w + nonzero(rng, 2, dimensions))) if has_rival else given


def shortest_as_margin(g: Bounded, made: Sizes) -> Sizes | None:
    """Return the working of a student who takes the shortest point's length for the widest margin."""
    if g.margin or g.w or g.radius or not g.points or not min(made.lengths):
        return None
    return Sizes(replace(g, margin=square_root(min(made.lengths))))


def narrower(g: Bounded, made: Sizes) -> Rational | None:
    """Return the bound from the narrower of two separators, if there are two."""
    return max((rival.bound for rival in made.rivals), default=None)


def bound_from(g: Bounded, radius: Expr, margin: Expr) -> Expr:
    """Return the bound that follows from a student's own radius and margin."""
    return radius**2 / margin**2


KIND: Kind[Bounded, Sizes] = Kind(
    name="perceptron-bound",
    about="Bound the perceptron's mistakes by the data's radius and margin.",
    given=Bounded,
    work=Sizes,
    asks={
        "bound": Ask(
            about="R²/γ², not rounded to a whole number",
            type=lambda g: Number(),
            answer=lambda g, made: made.bound,
            mistakes=[
                ("radius-unsquared", lambda g, made: made.radius / made.margin2),
                ("nothing-squared", lambda g, made: square_root(made.bound)),
                ("not-unit", lambda g, made: None if g.margin else made.bound / squared_norm(made.w)),
                ("narrower-margin", narrower),
            ],
            catches=("radius-unsquared", "nothing-squared", "not-unit", "narrower-margin", "shortest-as-margin"),
            follows={("radius", "margin"): bound_from},
        ),
        "radius": Ask(
            about="R, the greatest length of a point",
            type=lambda g: Number(),
            answer=lambda g, made: made.radius,
            mistakes=[("root-dropped", lambda g, made: made.radius2)],
        ),
        "margin": Ask(
            about="γ, the least distance from a point to the boundary of `w`",
            type=lambda g: Number(),
            answer=lambda g, made: made.margin,
            mistakes=[("not-unit", lambda g, made: None if g.margin else min(made.scores))],
            catches=("not-unit", "shortest-as-margin"),
        ),
        "growth": Ask(
            about="the proof's bound on the weights' squared length after one more update",
            type=lambda g: Number(),
            answer=lambda g, made: made.growth,
            mistakes=[("radius-unsquared", lambda g, made: g.before + made.radius)],
            follows={"radius": if_rounded(lambda g: Sizes(g).radius, lambda g, radius: g.before + radius**2)},
        ),
    },
    mistakes=[("shortest-as-margin", shortest_as_margin)],
    settings=Bounding,
    settle=lambda s: with_twist(s, s.needs_margin, 'the ask "bound" or "margin"'),
    propose=propose,
)
