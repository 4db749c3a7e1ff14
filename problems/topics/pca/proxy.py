"""Reading a figure: the point of a line that best stands in for a data point, and the residue that it leaves."""

from collections.abc import Iterator
from typing import Annotated

from numpy.random import Generator
from sympy import Rational

from problems.drawing.numbered import one_of, only_place, picked, shuffled
from problems.drawing.sieve import exact_point, nonzero
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import ZERO, dot, plus, times
from problems.maths.points import Point, Points, squared_distance, squared_norm
from problems.questions.given import check_length, check_points, needed

ORIGIN = (ZERO, ZERO)


class Picture(Given, frozen=True):
    point: Point
    direction: Annotated[Point, about("of the line through the origin")]
    multiples: Annotated[Point | None, about("the marked points of the line, as multiples of the direction")] = None
    arrows: Annotated[tuple[Points, ...] | None, about("each is its tail and then its tip")] = None

    def __post_init__(self) -> None:
        check_length("point", self.point, 2, "coordinates in a figure")
        check_points(point=[self.point], direction=[self.direction])
        if not any(self.direction):
            raise InputError("the zero vector has no direction")
        for arrow in self.arrows or ():
            check_length("each of the arrows", arrow, 2, "ends to an arrow")
            check_points(point=[self.point], arrows=arrow)

    @property
    def marked(self) -> Points:
        return tuple([times(multiple, self.direction) for multiple in needed(self.multiples or None, '"multiples"')])

    @property
    def best_multiple(self) -> Rational:
        return dot(self.point, self.direction) / squared_norm(self.direction)

    def level_with(self, axis: int) -> Rational:
        """Return the multiple of the direction that has the point's own coordinate on this axis."""
        if not self.direction[axis]:
            raise Undefined("the line never has that coordinate")
        return self.point[axis] / self.direction[axis]

    def nearest_marked(self, foot: Point) -> int:
        distances = [squared_distance(marked, foot) for marked in self.marked]
        return only_place([distance == min(distances) for distance in distances], "marked points")

    def arrow_number(self, tail: Point, tip: Point) -> int:
        return only_place([arrow == (tail, tip) for arrow in needed(self.arrows, '"arrows"')], "arrows")


def settle(s: Settings) -> Settings:
    s.require(len(s.asks) == 1, "ask", "the arrows would show the best point")
    return s


def marked_multiples(rng: Generator, g: Picture) -> Point:
    """Return five multiples. The best lies between the two mistaken ones, so two more go beyond those, on any side."""
    low, high = sorted([g.level_with(0), g.level_with(1)])
    step, below = (high - low) / 3, int(rng.integers(3))
    beyond = [low - step * count for count in range(1, below + 1)]
    beyond += [high + step * count for count in range(1, 3 - below)]
    return shuffled(rng, [g.best_multiple, low, high, *beyond])


def drawn_arrows(rng: Generator, g: Picture) -> tuple[Points, ...]:
    projection, *feet = (times(at, g.direction) for at in (g.best_multiple, g.level_with(0), g.level_with(1)))
    return shuffled(rng, [(ORIGIN, projection), *[(tail, g.point) for tail in (projection, *feet)]])


def propose(rng: Generator, s: Settings) -> Iterator[Picture]:
    # The further the line is from 45 degrees, the more the right angle looks like one of the mistakes.
    slants = s.level([(1, 1)], [(3, 2), (2, 3)], [(2, 1), (1, 2)])
    while True:
        x, y = picked(rng, slants) * nonzero(rng, 1, 2)
        direction, across = exact_point((x, y)), exact_point((-y, x))
        along, off = int(rng.integers(2, 4)), int(nonzero(rng, 1, ()))
        plain = Picture(plus(times(along, direction), times(off, across)), direction)
        if "best" in s.asks:
            yield Picture(plain.point, direction, multiples=marked_multiples(rng, plain))
        elif all(plain.point):
            yield Picture(plain.point, direction, arrows=drawn_arrows(rng, plain))


# The working is the point of the line that is taken to stand in for the data point.
KIND: Kind[Picture, Point] = Kind(
    name="proxy",
    about="Read from a figure which point of a line best stands in for a data point, or which arrow is its residue.",
    given=Picture,
    work=lambda g: times(g.best_multiple, g.direction),
    asks={
        "best": Ask(
            about="which marked point of the line has the least reconstruction error",
            type=lambda g: one_of(g.multiples),
            answer=Picture.nearest_marked,
            catches=("moved-vertically", "moved-horizontally"),
            pictured=True,
        ),
        "residue": Ask(
            about="which arrow is the residue",
            type=lambda g: one_of(g.arrows),
            answer=lambda g, foot: g.arrow_number(foot, g.point),
            mistakes=[("projection-for-residue", lambda g, foot: g.arrow_number(ORIGIN, foot))],
            catches=("moved-vertically", "moved-horizontally"),
            pictured=True,
        ),
    },
    mistakes=[
        ("moved-vertically", lambda g, foot: times(g.level_with(0), g.direction)),
        ("moved-horizontally", lambda g, foot: times(g.level_with(1), g.direction)),
    ],
    settle=settle,
    propose=propose,
    tabular=False,
)
