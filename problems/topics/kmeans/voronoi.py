"""Voronoi cells: their inequalities, members, neighbours and corners."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from problems.answers import Labels, Region, Set, Vector
from problems.drawing.sieve import Array, exact_points
from problems.errors import Undefined
from problems.kind import Ask, Given, Kind
from problems.maths.points import Point, Points, mean, ratio
from problems.questions.given import check_numbers, needed
from problems.topics.kmeans import batch, mistakes
from problems.topics.kmeans.checks import check_centroids
from problems.topics.kmeans.maths import voronoi
from problems.topics.kmeans.maths.kmeans import COURSE_RULES, Pass, Rules, reassign
from problems.topics.kmeans.maths.voronoi import Row
from problems.topics.kmeans.settings import Sizes


class Voronoi(Given, frozen=True):
    centroids: Points
    cluster: int | None = None
    points: Points | None = None

    def __post_init__(self) -> None:
        check_centroids(self.centroids, self.points)
        check_numbers("cluster", [self.cluster], len(self.centroids), "the centroids")


@dataclass(frozen=True)
class Cells:
    given: Voronoi

    @cached_property
    def sides(self) -> dict[int, Row]:
        if self.given.cluster is None or len(self.given.centroids) < 2:
            raise Undefined('it needs a "cluster", and at least 2 centroids')
        if len(self.given.centroids[0]) > 3:
            raise Undefined("a cell is written in x, y and z, so in at most 3 dimensions")
        return voronoi.cell(self.given.centroids, self.given.cluster)

    @cached_property
    def neighbours(self) -> tuple[int, ...]:
        return voronoi.neighbours(self.sides)

    def placed(self, rules: Rules = COURSE_RULES) -> Pass:
        return reassign(needed(self.given.points, '"points"'), self.given.centroids, None, rules)

    @cached_property
    def meeting(self) -> tuple[Row, Row]:
        if len(self.given.centroids) < 3:
            raise Undefined("a vertex needs 3 centroids")
        first, second, third = self.given.centroids[:3]
        return voronoi.bisector(first, second), voronoi.bisector(first, third)

    @cached_property
    def vertex(self) -> Point:
        """Return the point where cells 1, 2 and 3 meet."""
        corner = voronoi.crossing(*self.meeting)
        if (nearest := reassign((corner,), self.given.centroids, None).labels[0]) != 1:
            raise Undefined(f"cells 1, 2 and 3 do not meet: their bisectors cross inside cell {nearest}")
        return corner


def flipped(rows: list[Row]) -> list[Row]:
    return [tuple([ratio(-factor.p, factor.q) for factor in row]) for row in rows]


def one_flipped(given: Voronoi, cells: Cells) -> list[Row]:
    return [flipped([row])[0] if k == cells.neighbours[0] else row for k, row in cells.sides.items()]


def through_others(given: Voronoi, cells: Cells) -> list[Row]:
    return [voronoi.through(row[:-1], given.centroids[k - 1]) for k, row in cells.sides.items()]


def settle(settings: Sizes) -> Sizes:
    # With fewer centroids the neighbours can be guessed.
    k = 5 if "neighbours" in settings.asks else settings.level(3, 4, 5)
    s = settings.unless_stated(k=k, n=settings.level(4, 5, 6), dimensions=2)
    s.require(s.k >= (3 if "vertex" in s.asks else 2), "k", "there are too few centroids for what is asked")
    s.require(s.dimensions == 2 or "vertex" not in s.asks, "dimensions", 'the ask "vertex" needs 2')
    return s


def _neat_vertex(centres: Array, s: Sizes) -> Array:
    """Return, for each candidate, whether cells 1, 2 and 3 meet inside the picture, at a small denominator."""
    (a, b), (d, e) = 2 * (centres[1:3] - centres[0])
    c, f = (centres[1:3] ** 2).sum(1) - (centres[0] ** 2).sum(0)
    determinant, top = a * e - b * d, np.array([c * e - b * f, a * f - c * d])
    size = np.maximum(abs(determinant), 1)
    neat = (size // np.gcd(top, size) <= s.level(1, 2, 4)) & (abs(top) <= batch.span(s) * size)
    return np.asarray((determinant != 0) & neat.all(0))


def propose(rng: Generator, s: Sizes) -> Iterator[Voronoi]:
    for size in batch.batches(s, 64):
        centres, points = batch.scattered(rng, s, s.k, size), batch.scattered(rng, s, s.n, size)
        between = batch.distances(centres, centres)
        wanted = (between <= 4).sum((0, 1)) == s.k  # each is that near only to itself
        if "vertex" in s.asks:
            wanted &= _neat_vertex(centres, s)
        if "labels" in s.asks:
            near = batch.nearest(batch.distances(points, centres))
            wanted &= batch.tied(near).sum(0) == s.level(0, 0, 1)
            if s.dimensions > 1:
                wanted &= (batch.first(batch.nearest(batch.manhattan(points, centres))) != batch.first(near)).any(0)
        # Saying that cells 1, 2 and 3 meet would give away two neighbours of any of them.
        lowest = 4 if {"vertex", "neighbours"} <= set(s.asks) and s.k > 3 else 1
        for at in batch.survivors(wanted, np.concatenate([points, centres]) if "labels" in s.asks else centres):
            yield Voronoi(
                exact_points(centres[..., at]),
                int(rng.integers(lowest, s.k + 1)) if {"cell", "neighbours"} & set(s.asks) else None,
                exact_points(points[..., at]) if "labels" in s.asks else None,
            )


def suits(given: Voronoi, cells: Cells, s: Sizes) -> bool:
    """Return whether the data suit the ask.

    From four centroids on, one half-plane must be redundant, to show that two cells need not touch.
    """
    return given.cluster is None or s.k < 4 or s.dimensions == 3 or len(cells.neighbours) < s.k - 1


KIND: Kind[Voronoi, Cells] = Kind(
    name="voronoi",
    about="The Voronoi cells of a few centroids.",
    given=Voronoi,
    work=Cells,
    asks={
        "cell": Ask(
            about="inequalities for the cell of `cluster`",
            type=lambda g: Region(len(g.centroids[0]), "other centroid"),
            answer=lambda g, cells: list(cells.sides.values()),
            mistakes=[
                ("flipped-half-plane", one_flipped),
                ("flipped-half-plane", lambda g, cells: flipped(list(cells.sides.values()))),
                ("misses-midpoint", through_others),
            ],
            catches=("flipped-half-plane", "misses-midpoint"),
        ),
        "labels": Ask(
            about="the cell of each of `points`",
            type=lambda g: Labels(len(g.points or ()), len(g.centroids)),
            answer=lambda g, cells: cells.placed().labels,
            mistakes=[
                ("manhattan", lambda g, cells: cells.placed(mistakes.MANHATTAN).labels),
                (
                    "tie-to-largest",
                    lambda g, cells: cells.placed(mistakes.TIE_RULES["tie-to-largest"]).labels,
                ),
            ],
        ),
        "neighbours": Ask(
            about="the cells that share an edge with that of `cluster`",
            type=lambda g: Set(len(g.centroids), "cluster", barred=(g.cluster or 0,)),
            answer=lambda g, cells: cells.neighbours,
            mistakes=[("all-cells-touch", lambda g, cells: tuple(cells.sides))],
        ),
        "vertex": Ask(
            about="where cells 1, 2 and 3 meet",
            type=lambda g: Vector((2,)),
            answer=lambda g, cells: cells.vertex,
            mistakes=[
                ("mean-for-vertex", lambda g, cells: mean(g.centroids[:3])),
                ("coordinates-swapped", lambda g, cells: cells.vertex[::-1]),
            ],
            catches=("mean-for-vertex",),
        ),
    },
    settings=Sizes,
    settle=settle,
    propose=propose,
    suits=suits,
)
