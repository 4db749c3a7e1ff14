"""The boundary between two clusters."""

from collections.abc import Iterator
from itertools import combinations

from numpy.random import Generator
from sympy import Rational

from problems.answers import Line, Number, Vector
from problems.drawing.numbered import picked
from problems.drawing.sieve import exact_points
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind
from problems.maths.linear import minus
from problems.maths.points import Point, Points, mean
from problems.questions.given import check_numbers
from problems.topics.kmeans import batch
from problems.topics.kmeans.checks import check_centroids
from problems.topics.kmeans.maths.voronoi import Row, bisector, slope, through
from problems.topics.kmeans.settings import Layout


class Bisector(Given, frozen=True, omit_defaults=False):
    centroids: Points
    pair: tuple[int, int] = (1, 2)

    def __post_init__(self) -> None:
        check_centroids(self.centroids)
        if len(self.centroids) < 2:
            raise InputError("a boundary needs at least 2 centroids")
        check_numbers("pair", self.pair, len(self.centroids), "the centroids")
        if self.pair[0] == self.pair[1]:
            raise InputError("pair must name two different clusters")

    @property
    def ends(self) -> tuple[Point, Point]:
        return self.centroids[self.pair[0] - 1], self.centroids[self.pair[1] - 1]

    @property
    def gap(self) -> Point:
        return minus(self.ends[1], self.ends[0])

    @property
    def line(self) -> Row:
        return bisector(*self.ends)

    @property
    def midpoint(self) -> Point:
        return mean(self.ends)


def line_type(given: Bisector) -> Line:
    if len(given.gap) > 3:
        raise Undefined("a boundary is written in x, y and z, so in at most 3 dimensions")
    return Line(len(given.gap))


def joining_line(given: Bisector, _: None) -> Row | None:
    return through((given.gap[1], -given.gap[0]), given.ends[0]) if len(given.gap) == 2 else None


def joining_slope(given: Bisector, _: None) -> Rational | None:
    return given.gap[1] / given.gap[0] if given.gap[0] else None


def settle(settings: Layout) -> Layout:
    s = settings.unless_stated(k=settings.level(2, 3, 3), dimensions=2)
    s.require(s.k >= 2, "k", "a boundary lies between 2 clusters")
    s.require(s.dimensions == 2 or "slope" not in s.asks, "dimensions", 'the ask "slope" needs 2')
    return s


def propose(rng: Generator, s: Layout) -> Iterator[Bisector]:
    halves = s.level(1, 1, 2)  # hard centroids are halves, like real means
    reach = (40, s.level(8, 7, 6), 5)[s.dimensions - 1] * halves
    # Among several centroids the pair is never the first two, which a student might take without reading.
    pairs = list(combinations(range(s.k), 2))[s.k > 2 :]
    for size in batch.batches(s, 16):
        centres = rng.integers(-reach, reach + 1, (s.k, s.dimensions, size))
        pair = list(picked(rng, pairs))
        gap = abs(centres[pair[0]] - centres[pair[1]])
        wanted = (gap.min(0) > 0) & (gap.max(0) > 2 * halves) & (gap.max(0) <= reach + 2)
        wanted &= (centres[pair] % halves).sum((0, 1)) == (halves - 1) * s.dimensions
        for at in batch.survivors(wanted, centres):
            yield Bisector(exact_points(centres[..., at], halves), (pair[0] + 1, pair[1] + 1))


KIND: Kind[Bisector, None] = Kind(
    name="bisector",
    about="The boundary between two clusters.",
    given=Bisector,
    work=lambda g: None,
    asks={
        "line": Ask(
            about="its equation",
            type=line_type,
            answer=lambda g, _: g.line,
            mistakes=[
                ("line-through-centroids", joining_line),
                ("misses-midpoint", lambda g, _: through(g.gap, g.ends[0])),
                ("constant-sign", lambda g, _: (*g.line[:-1], -g.line[-1])),
                ("misses-midpoint", lambda g, _: through(g.gap, g.ends[1])),
                ("misses-midpoint", lambda g, _: (*g.gap, 0)),
                ("factor-two-dropped", lambda g, _: (*g.gap, g.line[-1])),
            ],
            catches=("line-through-centroids", "misses-midpoint", "constant-sign"),
            follows={
                "midpoint": lambda g, midpoint: through(g.gap, midpoint),
                "slope": lambda g, own: through((-own, 1), g.midpoint),
            },
        ),
        "midpoint": Ask(
            about="where it crosses the segment between the centroids",
            type=lambda g: Vector((len(g.gap),)),
            answer=lambda g, _: g.midpoint,
            mistakes=[
                ("sum-for-mean", lambda g, _: tuple(2 * x for x in g.midpoint)),
                ("half-the-difference", lambda g, _: tuple(x / 2 for x in g.gap)),
                ("coordinates-swapped", lambda g, _: g.midpoint[::-1]),
            ],
            catches=("sum-for-mean", "half-the-difference"),
        ),
        "slope": Ask(
            about="its slope",
            type=lambda g: Number(),
            answer=lambda g, _: slope(g.line),
            mistakes=[("line-through-centroids", joining_slope), ("slope-sign", lambda g, _: -slope(g.line))],
            catches=("line-through-centroids", "slope-sign"),
            follows={"line": lambda g, line: slope(line)},
        ),
    },
    settings=Layout,
    settle=settle,
    propose=propose,
)
