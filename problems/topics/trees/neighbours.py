"""Training points, and the search for the nearest of them."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, ClassVar

from sympy import Expr, Rational, pi

from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.linear import dot
from problems.maths.points import Point, Points, squared_distance, total
from problems.questions.given import alone, check_length, check_points, needed

MAX_CHECKED = 100  # points, where each is compared with every other
MAX_PRODUCTS = 12  # points, whose inner products still fit a table


class Knn(Given, frozen=True):
    """Labelled training points, and the number of neighbours to use."""

    points: Points
    y: Annotated[Point, about("classes as whole numbers, or any numbers for regression")]
    k: Annotated[int, about("how many neighbours", 1)]
    point: Annotated[Point | None, about("the new point")] = None
    products: Annotated[bool, about("the question gives the points' inner products, and not their positions")] = False
    may_be_classes: ClassVar = ("y",)

    def __post_init__(self) -> None:
        check_points(points=self.points, point=alone(self.point))
        check_length("y", self.y, len(self.points))
        if self.k > len(self.points):
            raise InputError(f"k is {self.k}, but there are {len(self.points)} points")
        if self.products and len(self.points) > MAX_PRODUCTS:
            raise InputError(f"the inner products of at most {MAX_PRODUCTS} points can be printed")


def product_as_nearness(a: Point, b: Point) -> Rational:
    """Return a mistaken distance, by which a greater inner product means a nearer point."""
    return -dot(a, b)


def product_once(a: Point, b: Point) -> Rational:
    """Return a mistaken squared distance, whose middle term lacks its factor 2."""
    return dot(a, a) - dot(a, b) + dot(b, b)


@dataclass(frozen=True)
class Search:
    """A search for nearest neighbours, in which points are numbered from 1."""

    g: Knn
    distance: Callable[[Point, Point], Rational] = squared_distance

    def ranked(self, point: Point) -> list[int]:
        """Return the numbers of all the training points, from the nearest to this point."""
        gaps = [self.distance(point, other) for other in self.g.points]
        keys = [gap.p if gap.q == 1 else gap for gap in gaps]  # integers compare far faster
        return sorted(range(1, len(gaps) + 1), key=lambda number: keys[number - 1])

    def labels(self, numbers: Iterable[int]) -> list[Rational]:
        return [self.g.y[number - 1] for number in numbers]

    def vote(self, numbers: Iterable[int]) -> int:
        """Return the commonest label of these points. A tie goes to the smaller label."""
        if any(label.q > 1 for label in self.g.y):
            raise Undefined("classes must be whole numbers")
        votes = Counter(label.p for label in self.labels(numbers))
        return int(max(sorted(votes), key=votes.__getitem__))

    @cached_property
    def classes(self) -> tuple[int, int] | None:
        """Return the two labels if there are just two, or else None."""
        found = sorted({label.p for label in self.g.y})
        return (found[0], found[1]) if len(found) == 2 and all(label.q == 1 for label in self.g.y) else None

    @cached_property
    def distances(self) -> list[Rational]:
        """Return each training point's squared distance from the new point."""
        return [self.distance(needed(self.g.point, '"point"'), other) for other in self.g.points]

    @cached_property
    def ranking(self) -> list[int]:
        return self.ranked(needed(self.g.point, '"point"'))

    @property
    def neighbours(self) -> list[int]:
        return self.ranking[: self.g.k]

    @property
    def mean(self) -> Rational:
        return total(self.labels(self.neighbours), self.g.k)

    @property
    def reach(self) -> Rational:
        """Return the squared distance to the farthest neighbour."""
        return self.distances[self.neighbours[-1] - 1]

    @property
    def exposed(self) -> Expr:
        """Return the area in which one more point of the other class would change the vote."""
        if not self.classes or self.g.k % 2 == 0 or len(self.g.points[0]) != 2:
            raise Undefined("it needs two classes in the plane, and an odd k")
        if self.distance is not squared_distance:
            raise Undefined("it is the area of a circle")
        kept = self.labels(self.neighbours[:-1]).count(self.vote(self.neighbours))
        return pi * self.reach * int(2 * kept < self.g.k)

    @cached_property
    def _others(self) -> list[list[int]]:
        """Return, for each training point, the numbers of all the others from the nearest."""
        if len(self.g.points) > MAX_CHECKED:
            raise Undefined(f"errors are counted on at most {MAX_CHECKED} points")
        rankings = enumerate(map(self.ranked, self.g.points), 1)
        return [[other for other in ranking if other != number] for number, ranking in rankings]

    def voters(self, held_out: bool) -> list[list[int]]:
        """Return the numbers of the neighbours that vote on each training point in turn."""
        if held_out and self.g.k == len(self.g.points):
            raise Undefined("with one point left out there are fewer than k")
        return [(row if held_out else [number, *row])[: self.g.k] for number, row in enumerate(self._others, 1)]

    def errors(self, held_out: bool) -> int:
        """Return how many training points the vote gets wrong, with each one held out or else voting on itself."""
        return sum(self.vote(row) != label.p for row, label in zip(self.voters(held_out), self.g.y))
