"""The whole thresholds at which a tree of two questions labels every point correctly, or all but a few."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.random import Generator

from problems.answers import Vector
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import places_of
from problems.questions.given import check_length
from problems.topics.trees.thresholds import Inclusive

MAX_POINTS = 40
Pair = tuple[int, int]


class Blanks(Given, frozen=True):
    """Labelled points, and a tree of two questions whose thresholds are left blank."""

    points: Annotated[tuple[Pair, ...], about("with two whole coordinates each")]
    y: tuple[int, ...]
    leaves: Annotated[tuple[int, int, int], about("their labels, from left to right")]
    inclusive: Inclusive = False
    errors: Annotated[int, about("how many points the tree may get wrong", 0, MAX_POINTS)] = 0

    def __post_init__(self) -> None:
        if not 0 < len(self.points) <= MAX_POINTS:
            raise InputError(f"points must hold 1 to {MAX_POINTS} points")
        check_length("y", self.y, len(self.points))

    def leaf(self, point: Pair, a: int, b: int) -> int:
        """Return the leaf that a point reaches.

        The root asks about the first feature, and its "no" branch about the second.
        """
        return 0 if point[0] < a + self.inclusive else 1 if point[1] < b + self.inclusive else 2

    def fewest_errors(self) -> dict[int, int]:
        """Return, for each way in which the root can part the points, a threshold a and the fewest errors with it."""
        roots, seconds = ([x - self.inclusive for x in (*sorted({*axis}), max(axis) + 1)] for axis in zip(*self.points))
        return {a: min(len(self.wrong(a, b)) for b in seconds) for a in roots}

    def wrong(self, a: int, b: int) -> list[int]:
        """Return the numbers of the points that the tree gets wrong with these thresholds."""
        return places_of(self.leaves[self.leaf(point, a, b)] != label for point, label in zip(self.points, self.y))


class Sizes(Settings, frozen=True):
    n: Annotated[int, about("how many points: 6, 8 or 10 by difficulty", 5, 14)] = 0
    inclusive: Inclusive = False
    twist: Twist = None


def fitting(g: Blanks) -> list[Pair]:
    """Return the pairs of thresholds that fit the labels. Thresholds near the points stand for all the others."""
    near = [sorted({x + step for x in axis for step in range(-2, 3)}) for axis in zip(*g.points)]
    says_yes = [
        np.array([[x < threshold + g.inclusive for x in axis] for threshold in thresholds])
        for axis, thresholds in zip(zip(*g.points), near)
    ]
    first, second, third = ([label != leaf for label in g.y] for leaf in g.leaves)
    errors = np.where(says_yes[0][:, None], first, np.where(says_yes[1], second, third)).sum(axis=2)
    return [(near[0][a], near[1][b]) for a, b in np.argwhere(errors <= g.errors)]


def only(g: Blanks, found: list[Pair]) -> Pair:
    """Return the one pair that fits."""
    if len(found) != 1:
        fits = f"gets at most {g.errors} wrong" if g.errors else "labels every point correctly"
        raise Undefined(f"{'more than one' if found else 'no'} pair of whole thresholds {fits}")
    return found[0]


def stopped_at_stray(g: Blanks, found: list[Pair]) -> Pair | None:
    """Return the thresholds of a student who keeps the first leaf pure, if the tree does not."""
    a, b = only(g, found)
    strays = [point[0] for point, label in zip(g.points, g.y) if g.leaf(point, a, b) == 0 and label != g.leaves[0]]
    return (min(strays) - g.inclusive, b) if strays else None


def propose(rng: Generator, s: Sizes) -> Iterator[Blanks]:
    """Yield data with a point on either side of each threshold, where its label depends on the side.

    With the twist, one more point is inside the first leaf with the other label, so no tree gets every point right.
    """
    has_stray = bool(s.twist)
    a, b, first, second = rng.integers((4 if has_stray else 2, 2, 0, 0), (9, 9, 2, 2)).tolist()
    low, high = (b, 10) if first == second else (0, b)  # where the label is not the first leaf's
    while True:
        points = rng.integers(0, 10, (s.n, 2))
        points[:4] = rng.integers(
            [(a - 1, low), (a, low), (a, b - 1), (a, b)], [(a, high), (a + 1, high), (10, b), (10, b + 1)]
        )
        y = np.where(points[:, 0] < a, first, np.where(points[:, 1] < b, second, 1 - second))
        if has_stray:
            points[4, 0], y[4] = rng.integers(1, a - 1), 1 - first
        order = rng.permutation(s.n)
        pairs = tuple([(u, v) for u, v in points[order].tolist()])
        if len(set(pairs)) == s.n:
            yield Blanks(pairs, tuple(y[order].tolist()), (first, second, 1 - second), s.inclusive, int(has_stray))


KIND: Kind[Blanks, list[Pair]] = Kind(
    name="tree-fit",
    about="Find the thresholds at which a tree of two questions labels every point correctly, or all but a few.",
    given=Blanks,
    work=fitting,
    asks={
        "thresholds": Ask(
            about="the whole thresholds of the root and of the second question",
            type=lambda g: Vector((2,), listed=True),
            answer=only,
            mistakes=[
                ("other-inequality", lambda g, found: [x + (1 if g.inclusive else -1) for x in only(g, found)]),
                ("stopped-at-stray", stopped_at_stray),
            ],
            catches=("stopped-at-stray",),
        ),
    },
    settings=Sizes,
    settle=lambda s: with_twist(s).unless_stated(n=s.level(6, 8, 10)),
    propose=propose,
    suits=lambda g, found, s: len(found) == 1,
)
