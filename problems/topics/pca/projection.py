"""A point's projection on perpendicular directions, and what is left of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Annotated

import numpy as np
from msgspec.structs import force_setattr
from numpy.random import Generator
from sympy import Expr

from problems.answers import Number, Vector
from problems.drawing.sieve import Array, exact_point, exact_points
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.eigen import Entries, inner, length, square_root
from problems.maths.linear import ONE, transpose
from problems.questions.given import check_points
from problems.topics.pca import models


class Projection(Given, frozen=True):
    point: Entries
    directions: Annotated[tuple[Entries, ...], about("perpendicular, and of any length")]

    def __post_init__(self) -> None:
        if len(self.directions) == len(self.point) and set(map(len, self.directions)) == {1}:
            force_setattr(self, "directions", transpose(self.directions))  # one direction, without its outer brackets
        check_points(point=[self.point], directions=self.directions)
        if not all(map(any, self.directions)):
            raise InputError("directions holds the zero vector, which has no direction")
        for (i, a), (j, b) in combinations(enumerate(self.directions, 1), 2):
            if inner(a, b):
                raise InputError(f"directions {i} and {j} are not perpendicular")


def less(a: Entries, b: Entries) -> Entries:
    return tuple([x - y for x, y in zip(a, b)])


def squared(vector: Entries) -> Expr:
    return inner(vector, vector)


@dataclass(frozen=True)
class Shadow:
    given: Projection
    products: Entries
    norms: Entries  # squared

    @property
    def weights(self) -> Entries:
        return tuple([product / norm for product, norm in zip(self.products, self.norms)])

    @property
    def coordinates(self) -> Entries:
        return tuple([weight * square_root(norm) for weight, norm in zip(self.weights, self.norms)])

    @cached_property
    def projection(self) -> Entries:
        return tuple([inner(self.weights, entries) for entries in zip(*self.given.directions)])

    @property
    def residue(self) -> Entries:
        return less(self.given.point, self.projection)

    @property
    def error(self) -> Expr:
        return squared(self.residue)

    @property
    def distance(self) -> Expr:
        return length(self.residue)

    @property
    def length(self) -> Expr:
        return length(self.projection)


def work(g: Projection) -> Shadow:
    return Shadow(
        g, tuple([inner(g.point, direction) for direction in g.directions]), tuple(map(squared, g.directions))
    )


def as_if_unit(g: Projection, w: Shadow) -> Shadow | None:
    return replace(w, norms=(ONE,) * len(w.norms))


class Sizes(Settings, frozen=True):
    dimensions: Annotated[int, about("2, 3 or 3 by difficulty", 2, 4)] = 0
    k: Annotated[int, about("how many directions: 1, or 2 when hard", 1, 3)] = 0


def settle(settings: Sizes) -> Sizes:
    leaves_a_residue = set(settings.asks) != {"coordinates"}
    s = settings.unless_stated(dimensions=max(settings.level(2, 3, 3), settings.k + leaves_a_residue))
    s = s.unless_stated(k=min(s.level(1, 1, 2), s.dimensions - leaves_a_residue))
    s.require(s.k + leaves_a_residue <= s.dimensions, "k", "that many directions need more dimensions")
    return s


def propose(rng: Generator, s: Sizes) -> Iterator[Projection]:
    reach = 3 if s.dimensions == 2 else 2
    while True:
        pool = rng.integers(-reach, reach + 1, (64, s.dimensions))
        pool = pool[((pool != 0).sum(1) > 1) & (np.gcd.reduce(pool, axis=1) == 1)]
        axes: list[Array] = []
        while len(pool) and len(axes) < s.k:
            axes.append(pool[0])
            pool = pool[pool @ pool[0] == 0]
        point = rng.integers(-9, 10, s.dimensions)
        if len(axes) == s.k and all(axis @ point for axis in axes):
            yield Projection(exact_point(point), exact_points(axes))


def suits(g: Projection, w: Shadow, s: Sizes) -> bool:
    # One positive coordinate is the projection's length too, so the second part would repeat the first.
    if {"coordinates", "length"} <= set(s.asks) and w.coordinates == (w.length,):
        return False
    return s.k == s.dimensions or any(w.residue)


def vector(g: Projection) -> Vector:
    return Vector((len(g.point),), noun="vector")


KIND: Kind[Projection, Shadow] = Kind(
    name="projection",
    about="A point's projection on one or more perpendicular directions.",
    given=Projection,
    work=work,
    asks={
        "coordinates": Ask(
            about="the point's coordinate along each unit direction",
            type=lambda g: Vector((len(g.directions),), listed=True),
            answer=lambda g, w: w.coordinates,
            mistakes=[("divided-by-squared-length", lambda g, w: w.weights)],
            catches=("not-normalised", "divided-by-squared-length"),
        ),
        "projection": Ask(
            about="the nearest point in the span of the directions",
            type=vector,
            answer=lambda g, w: w.projection,
            mistakes=[("residue-for-projection", lambda g, w: w.residue)],
            catches=("not-normalised", "residue-for-projection"),
            code=models.projection,
        ),
        "residue": Ask(
            about="the point less its projection",
            type=vector,
            answer=lambda g, w: w.residue,
            mistakes=[
                ("projection-for-residue", lambda g, w: w.projection),
                ("residue-reversed", lambda g, w: less(w.projection, g.point)),
            ],
            catches=("not-normalised", "projection-for-residue", "residue-reversed"),
            follows={"projection": lambda g, own: less(g.point, own)},
        ),
        "error": Ask(
            about="the residue's squared length",
            type=lambda g: Number(),
            answer=lambda g, w: w.error,
            mistakes=[
                ("not-squared", lambda g, w: w.distance),
                ("projection-for-residue", lambda g, w: squared(w.projection)),
            ],
            catches=("not-normalised", "not-squared", "projection-for-residue"),
            follows={
                "projection": lambda g, own: squared(less(g.point, own)),
                "residue": lambda g, own: squared(own),
            },
        ),
        "distance": Ask(
            about="the residue's length, not squared",
            type=lambda g: Number(),
            answer=lambda g, w: w.distance,
            mistakes=[("left-squared", lambda g, w: w.error), ("projection-for-residue", lambda g, w: w.length)],
            catches=("not-normalised", "left-squared", "projection-for-residue"),
            follows={"residue": lambda g, own: length(own)},
        ),
        "length": Ask(
            about="the projection's length",
            type=lambda g: Number(),
            answer=lambda g, w: w.length,
            mistakes=[("left-squared", lambda g, w: squared(w.projection))],
            catches=("not-normalised", "left-squared"),
            follows={"projection": lambda g, own: length(own)},
        ),
    },
    mistakes=[("not-normalised", as_if_unit)],
    settings=Sizes,
    settle=settle,
    propose=propose,
    suits=suits,
)
