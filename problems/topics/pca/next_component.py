"""What the first principal components say about the next one: it is perpendicular to them all."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Annotated

import numpy as np
from numpy.random import Generator

from problems.answers import Direction
from problems.drawing.numbered import one_of, only_place, picked, shuffled
from problems.drawing.sieve import Array, exact_point, exact_points
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.halfplanes import whole_multiple
from problems.maths.linear import ONE, ZERO, apply, combination, dot, minus
from problems.maths.points import Point, Points, ratio, squared_norm
from problems.questions.given import check_points, needed


class Known(Given, frozen=True):
    components: Annotated[Points, about("the directions of the first few, of any length")]
    candidates: Annotated[Points | None, about("directions to choose among")] = None

    def __post_init__(self) -> None:
        check_points(components=self.components, candidates=self.candidates)
        if not all(map(any, [*self.components, *(self.candidates or ())])):
            raise InputError("the zero vector has no direction")
        if any(dot(first, second) for first, second in combinations(self.components, 2)):
            raise InputError("the components must be perpendicular to each other")

    @property
    def d(self) -> int:
        return len(self.components[0])

    def with_zero_products(self, pattern: Sequence[bool]) -> int:
        """Return the number of the candidate that is perpendicular to just the components that `pattern` marks."""
        products = (apply(self.components, candidate) for candidate in needed(self.candidates, '"candidates"'))
        return only_place([[product == 0 for product in row] == list(pattern) for row in products], "candidates")

    @property
    def next_number(self) -> int:
        return self.with_zero_products([True] * len(self.components))

    @property
    def last(self) -> Point:
        """Return the one direction that is left: what remains of an axis once its projections are taken away."""
        if len(self.components) != self.d - 1:
            raise Undefined("only the last component is fixed by the others")
        axes = [tuple([ONE if row == column else ZERO for column in range(self.d)]) for row in range(self.d)]
        residue = next(filter(any, map(self._residue, axes)))
        return tuple(map(ratio, whole_multiple(residue)))

    def _residue(self, vector: Point) -> Point:
        multiples = [dot(vector, component) / squared_norm(component) for component in self.components]
        return minus(vector, combination(multiples, self.components))


def only_checked(g: Known, place: int) -> int | None:
    """Return the candidate that is perpendicular to one component alone. A `place` of −1 means the latest."""
    count = len(g.components)
    return g.with_zero_products([at == place % count for at in range(count)]) if count > 1 else None


def sign_slip(g: Known, _: None) -> Point | None:
    return (g.last[0], -g.last[1], g.last[2]) if g.d == 3 else None


@cache
def small_directions(dimensions: int, reach: int) -> Array:
    grid = np.indices((2 * reach + 1,) * dimensions).reshape(dimensions, -1).T - reach
    return np.asarray(grid[(np.gcd.reduce(grid, axis=1) == 1) & ((grid != 0).sum(axis=1) >= dimensions - 1)])


def settle(s: Settings) -> Settings:
    s.require(len(s.asks) == 1, "ask", 'the candidates of "next" would give "last" away')
    return s


def propose(rng: Generator, s: Settings) -> Iterator[Known]:
    pool = small_directions(3, 3) if "last" in s.asks else small_directions(s.level(3, 4, 4), s.level(2, 2, 3))
    while True:
        first = rng.choice(pool)
        if not len(perpendicular := pool[pool @ first == 0]):
            continue
        second = rng.choice(perpendicular)
        if "last" in s.asks:
            yield Known(exact_points([first, second]))
            continue
        # One candidate is perpendicular to both, one to each alone, and one to neither.
        fresh = pool[(np.abs(pool) != np.abs(first)).any(axis=1) & (np.abs(pool) != np.abs(second)).any(axis=1)]
        sort = 2 * (fresh @ first == 0) + (fresh @ second == 0)
        if len(set(sort)) == 4:
            candidates = [exact_point(picked(rng, list(fresh[sort == wanted]))) for wanted in range(4)]
            yield Known(exact_points([first, second]), shuffled(rng, candidates))


KIND: Kind[Known, None] = Kind(
    name="next-component",
    about="Which direction can be the next principal component, given the first few.",
    given=Known,
    work=lambda g: None,
    asks={
        "next": Ask(
            about="which of the `candidates` can be the next component",
            type=lambda g: one_of(g.candidates),
            answer=lambda g, _: g.next_number,
            mistakes=[
                ("first-checked-alone", lambda g, _: only_checked(g, 0)),
                ("latest-checked-alone", lambda g, _: only_checked(g, -1)),
            ],
        ),
        "last": Ask(
            about="the last component, where all the others are given",
            type=lambda g: Direction(g.d),
            answer=lambda g, _: g.last,
            mistakes=[("middle-sign", sign_slip)],
            catches=("middle-sign",),
        ),
    },
    settle=settle,
    propose=propose,
)
