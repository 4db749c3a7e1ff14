"""Bisectors and Voronoi cells. A row (a..., c) is the boundary a·x = c or the half-space a·x ≤ c."""

from sympy import Rational

from problems.errors import Undefined
from problems.maths import halfplanes
from problems.maths.linear import dot
from problems.maths.points import Point, Points, mean, ratio

MAX_CELLS = 30
Row = tuple[Rational, ...]


def bisector(near: Point, far: Point) -> Row:
    """Return the bisector 2(far − near)·x = ‖far‖² − ‖near‖². As a half-space it is the side of `near`."""
    if near == far:
        raise Undefined("two equal centroids have no bisector: every point is equally far from both")
    normal = tuple([ratio(2 * (b.p * a.q - a.p * b.q), a.q * b.q) for a, b in zip(near, far)])
    return through(normal, mean((near, far)))


def through(normal: Point, point: Point) -> Row:
    return (*normal, dot(normal, point))


def slope(line: Row) -> Rational:
    if len(line) != 3:
        raise Undefined("only a line in the plane has a slope")
    if not line[1]:
        raise Undefined("the boundary is vertical, so it has no slope")
    return -line[0] / line[1]


def cell(centroids: Points, cluster: int) -> dict[int, Row]:
    """Return the half-space that each other cluster leaves to this one."""
    own = centroids[cluster - 1]
    return {k: bisector(own, other) for k, other in enumerate(centroids, 1) if k != cluster}


def neighbours(sides: dict[int, Row]) -> tuple[int, ...]:
    """Return the clusters whose cells share an edge with the cell. One common corner is not enough."""
    rows = list(sides.values())
    if len(rows) >= MAX_CELLS or any(len(row) > 4 for row in rows):
        raise Undefined(f"neighbours are found for up to {MAX_CELLS} centroids in up to 3 dimensions")
    edges = halfplanes.edges(rows)
    return tuple(cluster for cluster, row in sides.items() if row in edges)


def crossing(first: Row, second: Row) -> Point:
    if len(first) != 3:
        raise Undefined("three cells meet in one point only in the plane")
    (a, b, c), (d, e, f) = first, second
    determinant = a * e - b * d
    if not determinant:
        raise Undefined("the centroids lie on one line, so their bisectors are parallel and never meet")
    return ((c * e - b * f) / determinant, (a * f - c * d) / determinant)
