"""What the kinds of question with two classes share: checks of their data, and random labelled points.

The perceptron and the support vector machine see a point xᵢ with the label yᵢ = ±1 only through its row, yᵢxᵢ. So such
a kind first draws rows that have the solution that it wants, and `from_rows` then turns them into labelled points.
"""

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
    """Return points with random labels, in a random order, whose products yᵢxᵢ are these rows.

    Return None if the labels come out all the same, or two of the points do.
    """
    y = nonzero(rng, 1, len(rows))  # each is -1 or 1
    points = rng.permutation(rows) * y[:, None]
    is_one_class, has_repeats = abs(y.sum()) == len(y), len(set(map(tuple, points.tolist()))) < len(y)
    if is_one_class or has_repeats:
        return None
    return {"points": exact_points(points), "y": tuple(y.tolist())}
