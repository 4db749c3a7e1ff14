"""Reading a figure: which segments are a line's residuals, and which of a few lines fits best."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Annotated

import numpy as np
from msgspec.structs import force_setattr
from numpy.random import Generator
from sympy import Rational

from problems.answers import Set
from problems.drawing.numbered import one_of, only_place, picked, shuffled
from problems.drawing.sieve import exact_point, exact_points, nonzero
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import ZERO, transpose
from problems.maths.points import Point, Points, places_of, squared_distance, squared_norm, total
from problems.questions.given import check_length, check_points, needed

MAX_LINES = 4
Way = Callable[[Point, Point], Point]  # from a line and a point, to the other end of the point's segment


def vertically(line: Point, point: Point) -> Point:
    return point[0], line[0] + line[1] * point[0]


def at_right_angles(line: Point, point: Point) -> Point:
    intercept, slope = line
    x = (point[0] + slope * (point[1] - intercept)) / (1 + slope**2)
    return x, intercept + slope * x


def horizontally(line: Point, point: Point) -> Point:
    if not line[1]:
        raise Undefined("a level line is never met sideways")
    return (point[1] - line[0]) / line[1], point[1]


class Fits(Given, frozen=True):
    points: Annotated[Points, about("each is its feature and then its label")]
    lines: Annotated[Points, about("each is its intercept and then its slope")]
    ends: Annotated[Points | None, about("where each point's segment ends; `residuals` is about the first line")] = None

    def __post_init__(self) -> None:
        if len(self.lines) == 2 and set(map(len, self.lines)) == {1}:
            force_setattr(self, "lines", transpose(self.lines))  # one line, without its outer brackets
        check_points(points=self.points, lines=self.lines, ends=self.ends)
        check_length("each point", self.points[0], 2, "coordinates in a figure")
        check_length("ends", self.ends, len(self.points))
        if len(self.lines) > MAX_LINES:
            raise InputError(f"a figure has room for {MAX_LINES} lines")

    def joined(self, way: Way) -> list[int]:
        """Return the numbers of the points whose segment goes to the first line in this way."""
        pairs = zip(self.points, needed(self.ends, '"ends"'))
        return places_of(end == way(self.lines[0], point) for point, end in pairs)

    @property
    def residuals(self) -> list[int]:
        return self.joined(vertically)


def errors(g: Fits) -> Points:
    """Return each line's errors on the points."""
    return tuple([tuple([vertically(line, point)[1] - point[1] for point in g.points]) for line in g.lines])


def plain_sum(row: Point) -> Rational:
    return total(map(abs, row))


def least_by(measure: Callable[[Point], Rational], rows: Points) -> int:
    if len(rows) < 2:
        raise Undefined("there is only one line")
    sizes = list(map(measure, rows))
    return only_place([size == min(sizes) for size in sizes], "lines")


class Drawing(Settings, frozen=True):
    fits: Annotated[int, about("how many lines `better` compares: 2 when easy, and otherwise 3", 2, 3)] = 0


def settle(s: Drawing) -> Drawing:
    s.require(len(s.asks) == 1, "ask", "each ask has a figure of its own")
    s.require(not s.fits or "better" in s.asks, "fits", 'only the ask "better" compares lines')
    return s.unless_stated(fits=s.level(2, 3, 3)) if "better" in s.asks else s


def with_segments(rng: Generator, s: Drawing) -> Fits:
    """Return points on alternate sides of a line. Some are joined to it vertically, and the others in wrong ways."""
    count = s.level(5, 6, 6)
    steepness = s.level((4, 4), (3, 4), (2, 3))  # the flatter the line, the more a right angle looks vertical
    line = exact_point([4 * int(rng.integers(-2, 3)), picked(rng, steepness) * int(nonzero(rng, 1, ()))], 4)
    more = [picked(rng, [vertically, at_right_angles, horizontally]) for _ in range(count - 3)]
    ways = shuffled(rng, [vertically, at_right_angles, horizontally, *more])
    first_side, points = int(nonzero(rng, 1, ())), []
    for place, x in enumerate(exact_point(3 * np.arange(count) - 7)):
        points.append((x, vertically(line, (x, ZERO))[1] + first_side * (-1) ** place * int(rng.integers(2, 4))))
    return Fits(tuple(points), (line,), tuple([way(line, point) for way, point in zip(ways, points)]))


def with_outlier(rng: Generator, s: Drawing) -> Fits:
    """Return points that lie on a line but for one, with that line, one near the best, and perhaps a random one."""
    xs = 2 * np.arange(s.level(5, 5, 6))
    exact_fit = np.array([rng.integers(-2, 5), rng.integers(-2, 3) / 2])
    labels = exact_fit[0] + exact_fit[1] * xs
    labels[picked(rng, [0, -1])] += nonzero(rng, 1, ()) * rng.integers(6, 10)
    near_best = np.rint(np.polyfit(xs, labels, 1)[::-1] * (1, 2)) / (1, 2)
    another = near_best + nonzero(rng, 1, 2) * (rng.integers(1, 4), 0.5)
    lines = exact_points(np.rint(2 * np.array([exact_fit, near_best, another][: s.fits])).astype(int), 2)
    return Fits(exact_points(np.c_[xs, labels].astype(int)), shuffled(rng, lines))


def propose(rng: Generator, s: Drawing) -> Iterator[Fits]:
    while True:
        yield with_outlier(rng, s) if "better" in s.asks else with_segments(rng, s)


def suits(g: Fits, rows: Points, s: Drawing) -> bool:
    """Return whether the best line is plainly the best by either measure, or whether the segments end well apart."""
    if g.ends:
        return all(squared_distance(*pair) >= 1 for pair in combinations(g.ends, 2))
    best, second, *_ = sorted(map(squared_norm, rows))
    least_plain, next_plain, *_ = sorted(map(plain_sum, rows))
    return bool(2 * second >= 3 * best) and least_plain < next_plain and len(set(g.lines)) == len(g.lines)


KIND: Kind[Fits, Points] = Kind(
    name="fit-figure",
    about="Read from a figure which segments are a line's residuals, or which of a few lines fits best.",
    given=Fits,
    work=errors,
    asks={
        "residuals": Ask(
            about="the points whose segment is their residual",
            type=lambda g: Set(len(g.points)),
            answer=lambda g, _: g.residuals,
            mistakes=[
                ("perpendicular-taken", lambda g, _: g.joined(at_right_angles)),
                ("horizontal-taken", lambda g, _: g.joined(horizontally)),
            ],
            pictured=True,
        ),
        "better": Ask(
            about="the line with the least sum of squared errors",
            type=lambda g: one_of(g.lines),
            answer=lambda g, rows: least_by(squared_norm, rows),
            mistakes=[("errors-unsquared", lambda g, rows: least_by(plain_sum, rows))],
            catches=("errors-unsquared",),
            pictured=True,
        ),
    },
    settings=Drawing,
    settle=settle,
    propose=propose,
    suits=suits,
    tabular=False,
)
