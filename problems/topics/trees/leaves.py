"""A decision tree: its questions, its leaves and their regions."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import prod
from typing import Annotated, NamedTuple

from msgspec.structs import replace
from sympy import Rational

from problems.errors import InputError
from problems.kind import Given, about
from problems.maths.linear import minus
from problems.maths.points import Point
from problems.questions.given import MAX_DIMENSIONS
from problems.topics.trees.thresholds import says_yes

MAX_DEPTH = 8


class Node(Given, frozen=True):
    """A question about one feature. Each branch is another question, or a leaf's label."""

    feature: Annotated[int, about("numbered from 1", 1, MAX_DIMENSIONS)]
    threshold: Rational
    yes: "Node | int"
    no: "Node | int"

    def __post_init__(self) -> None:
        if depth(self) > MAX_DEPTH:
            raise InputError(f"a tree may have a depth of at most {MAX_DEPTH}")


def depth(node: Node | int) -> int:
    """Return the number of edges on the longest path down from this node."""
    return 0 if isinstance(node, int) else 1 + max(depth(node.yes), depth(node.no))


class Turn(NamedTuple):
    """A question, and the answer that is given to it."""

    node: Node
    yes: bool


@dataclass(frozen=True)
class Leaf:
    """A leaf's label, and the answers that lead to it from the root."""

    label: int
    path: tuple[Turn, ...]

    @property
    def conflict(self) -> tuple[Turn, Turn] | None:
        """Return two answers on the way to this leaf that no point gives together, if there are any."""
        for first, second in combinations(self.path, 2):
            if first.node.feature == second.node.feature and first.yes != second.yes:
                below, above = (first, second) if first.yes else (second, first)
                if below.node.threshold <= above.node.threshold:
                    return first, second
        return None

    def holds(self, point: Point, inclusive: bool) -> bool:
        """Return whether the point reaches this leaf."""
        return all(says_yes(point[node.feature - 1], node.threshold, inclusive) == yes for node, yes in self.path)

    def region(self, low: Point, high: Point) -> "Region":
        """Return the leaf's part of the box with these corners. If it has none, some side is not above 0."""
        lows, highs = list(low), list(high)
        for node, yes in self.path:
            axis = node.feature - 1
            if yes and says_yes(node.threshold, highs[axis], False):
                highs[axis] = node.threshold
            if not yes and says_yes(lows[axis], node.threshold, False):
                lows[axis] = node.threshold
        return Region(tuple(lows), tuple(highs), self)


class Region(NamedTuple):
    """A leaf's box, from its lowest corner to its highest."""

    low: Point
    high: Point
    leaf: Leaf

    @property
    def sides(self) -> Point:
        return minus(self.high, self.low)

    @property
    def area(self) -> Rational:
        return prod(self.sides)


def leaves_of(node: Node | int, path: tuple[Turn, ...] = ()) -> Iterator[Leaf]:
    """Yield the tree's leaves from left to right."""
    if isinstance(node, int):
        yield Leaf(node, path)
    else:
        yield from leaves_of(node.yes, (*path, Turn(node, True)))
        yield from leaves_of(node.no, (*path, Turn(node, False)))


def reachable_depth(root: Node) -> int:
    """Return the greatest number of questions that any point is asked."""
    return max(len(leaf.path) for leaf in leaves_of(root) if not leaf.conflict)


def with_branch(path: tuple[Turn, ...], branch: Node) -> Node:
    """Return the tree that the path starts in, with this branch in place of the one that it leads to."""
    for node, yes in reversed(path):
        branch = replace(node, yes=branch) if yes else replace(node, no=branch)
    return branch
