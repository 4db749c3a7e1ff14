"""What the kinds with two classes share: checks of their givens, and random labelled points."""

from collections.abc import Sequence
from typing import Annotated, Any

from numpy.random import Generator

from problems.drawing.sieve import Array, exact_points, nonzero
from problems.errors import InputError
from problems.kind import about
from problems.maths.points import Point, Points
from problems.maths.separators import check_classes
from problems.questions.given import alone, check_length, check_points

Count = Annotated[int, about("how many points", 4, 8)]
OnMargin = Annotated[bool, about("every point on the margin counts as a support vector, even if its α is 0")]


def check_labelled(points: Points | None, y: Sequence[int] | None, **vectors: Point | None) -> None:
    """Check that the points have a label each, and the vectors have the points' dimension."""
    check_points(points=points, **{name: alone(vector) for name, vector in vectors.items()})
    check_classes("y", y)
    if points and y is None:
        raise InputError('"points" needs their labels, "y"')
    if points:
        check_length("y", y, len(points))


def from_rows(rng: Generator, rows: Array) -> dict[str, Any] | None:
    """Return different points of both classes, in a random order, whose products yᵢxᵢ are these rows."""
    y = nonzero(rng, 1, len(rows))
    points = rng.permutation(rows) * y[:, None]
    if abs(y.sum()) == len(y) or len({*map(tuple, points.tolist())}) < len(y):
        return None
    return {"points": exact_points(points), "y": tuple(y.tolist())}
