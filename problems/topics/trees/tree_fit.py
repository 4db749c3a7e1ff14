"""The whole thresholds at which a tree of two questions labels every point correctly."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated

from numpy.random import Generator

from problems.answers import Vector
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.questions.given import check_length
from problems.topics.trees.thresholds import Inclusive

MAX_POINTS = 40
Pair = tuple[int, int]


class Blanks(Given, frozen=True):
    points: Annotated[tuple[Pair, ...], about("with two whole coordinates each")]
    y: tuple[int, ...]
    leaves: Annotated[tuple[int, int, int], about("their labels, from left to right")]
    inclusive: Inclusive = False

    def __post_init__(self) -> None:
        if not 0 < len(self.points) <= MAX_POINTS:
            raise InputError(f"points must hold 1 to {MAX_POINTS} points")
        check_length("y", self.y, len(self.points))

    def leaf(self, point: Pair, a: int, b: int) -> int:
        """Return the leaf that a point reaches.

        The root asks about the first feature, and its "no" branch about the second.
        """
        return 0 if point[0] < a + self.inclusive else 1 if point[1] < b + self.inclusive else 2


class Sizes(Settings, frozen=True):
    n: Annotated[int, about("how many points: 6, 8 or 11 by difficulty", 5, 14)] = 0
    inclusive: Inclusive = False


def fitting(g: Blanks) -> list[Pair]:
    """Return the pairs of thresholds that fit the labels. Thresholds near the points stand for all the others."""
    near = [{x + step for x in axis for step in range(-2, 3)} for axis in zip(*g.points)]
    return [(a, b) for a, b in product(*near) if all(g.leaves[g.leaf(x, a, b)] == y for x, y in zip(g.points, g.y))]


def only(g: Blanks, found: list[Pair]) -> Pair:
    if len(found) != 1:
        raise Undefined(f"{'more than one' if found else 'no'} pair of whole thresholds labels every point correctly")
    return found[0]


def propose(rng: Generator, s: Sizes) -> Iterator[Blanks]:
    """Yield data with a point on either side of each threshold, where its label depends on the side."""
    a, b, first, second = rng.integers((2, 2, 0, 0), (9, 9, 2, 2)).tolist()
    low, high = (b, 10) if first == second else (0, b)  # where the label is not the first leaf's
    while True:
        points = rng.integers(0, 10, (s.n, 2))
        points[:4] = rng.integers(
            [(a - 1, low), (a, low), (a, b - 1), (a, b)], [(a, high), (a + 1, high), (10, b), (10, b + 1)]
        )
        pairs = tuple([(u, v) for u, v in rng.permutation(points).tolist()])
        y = tuple([first if u < a else second if v < b else 1 - second for u, v in pairs])
        if len(set(pairs)) == s.n:
            yield Blanks(pairs, y, (first, second, 1 - second), s.inclusive)


KIND: Kind[Blanks, list[Pair]] = Kind(
    name="tree-fit",
    about="Find the thresholds at which a tree of two questions labels every point correctly.",
    given=Blanks,
    work=fitting,
    asks={
        "thresholds": Ask(
            about="the whole thresholds of the root and of the second question",
            type=lambda g: Vector((2,), listed=True),
            answer=only,
            mistakes=[("other-inequality", lambda g, found: [x + (1 if g.inclusive else -1) for x in only(g, found)])],
        ),
    },
    settings=Sizes,
    settle=lambda s: s.unless_stated(n=s.level(6, 8, 11)),
    propose=propose,
    suits=lambda g, found, s: len(found) == 1,
)
