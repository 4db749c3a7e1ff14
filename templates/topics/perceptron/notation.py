"""What week 9's templates need besides the common notation."""

from itertools import combinations

from problems.maths.linear import dot
from problems.topics.perceptron.runs import Perceptron
from templates.notation import cell, datum
from templates.passage import Table, table

MOST_COMPARED = 20  # points, since every pair of them is tried


def table_with_lost_point(g: Perceptron) -> Table:
    """Return the table of the training points, with a question mark for the position that is withheld."""
    numbers = range(1, len(g.points) + 1)
    positions = ["?" if number == g.withheld else f"${datum(point)}$" for number, point in zip(numbers, g.points)]
    names = [f"$x_{{{number}}}$" for number in numbers]
    return table(["point", "position", "label"], zip(names, positions, map(cell, g.y)))


def opposite_pair(g: Perceptron) -> tuple[int, int] | None:
    """Return the numbers of two points of one class that point in opposite directions, if there are any."""
    for (first, a), (second, b) in combinations(enumerate(g.points[:MOST_COMPARED]), 2):
        if g.y[first] == g.y[second] and dot(a, b) < 0 and dot(a, b) ** 2 == dot(a, a) * dot(b, b):
            return first + 1, second + 1
    return None


FILTERS = (opposite_pair,)
BLOCKS = (table_with_lost_point,)
