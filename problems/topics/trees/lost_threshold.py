"""A threshold that a question hides, and how the area that the tree labels 1 gives it back."""

from dataclasses import dataclass
from math import prod

from msgspec.structs import replace
from sympy import Rational

from problems.maths.points import Point
from problems.topics.trees.leaves import Leaf, Node, Region, Turn, leaves_of, with_branch


@dataclass(frozen=True)
class LostThreshold:
    """A question whose branches are a leaf of each class, with the part of the box that reaches it."""

    path: tuple[Turn, ...]
    node: Node
    region: Region

    @property
    def axis(self) -> int:
        return self.node.feature - 1

    @property
    def ends(self) -> tuple[Rational, Rational]:
        """Return the least and the greatest value of the question's feature in its region."""
        return self.region.low[self.axis], self.region.high[self.axis]

    @property
    def breadth(self) -> Rational:
        """Return the region's size across that feature."""
        return prod(side for axis, side in enumerate(self.region.sides) if axis != self.axis)

    @property
    def area(self) -> Rational:
        """Return the area of the question's own leaf that is labelled 1."""
        low, high = self.ends
        return self.breadth * (self.node.threshold - low if self.node.yes == 1 else high - self.node.threshold)

    def threshold_for(self, area: Rational) -> Rational:
        """Return the threshold at which that leaf would have this area."""
        low, high = self.ends
        return low + area / self.breadth if self.node.yes == 1 else high - area / self.breadth

    def tree_with(self, threshold: Rational) -> Node:
        """Return the tree with another threshold in this question."""
        return with_branch(self.path, replace(self.node, threshold=threshold))


def lost_threshold(root: Node, low: Point, high: Point) -> LostThreshold | None:
    """Return the first question from the left whose threshold the area inside these corners settles, if any."""
    for leaf in leaves_of(root):
        *path, (node, _) = leaf.path
        if isinstance(node.yes, int) and isinstance(node.no, int) and node.yes != node.no:
            found = LostThreshold(tuple(path), node, Leaf(leaf.label, tuple(path)).region(low, high))
            if min(found.region.sides) > 0 and found.ends[0] < node.threshold < found.ends[1]:
                return found
    return None
