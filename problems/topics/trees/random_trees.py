"""Random decision trees that divide a square, with whole thresholds before they are scaled."""

from numpy.random import Generator

from problems.drawing.numbered import picked, shuffled
from problems.errors import Undefined
from problems.maths.points import ratio
from problems.topics.trees.leaves import Node, leaves_of, with_branch

SIDE = 10  # of the square
Box = list[tuple[int, int]]  # the least and the greatest value of each feature


def _grown(rng: Generator, leaves: int, box: Box, scale: int, labels: tuple[int, ...]) -> Node | int:
    """Return a random branch that divides this box. If it is just one leaf, that has the first of the labels."""
    if leaves == 1:
        return labels[0]
    if not (wide := [axis for axis, (low, high) in enumerate(box) if high - low >= 4]):
        raise Undefined("there is no room for another question")
    axis, on_the_left, labels = picked(rng, wide), int(rng.integers(1, leaves)), shuffled(rng, labels)
    low, high = box[axis]
    cut = int(rng.integers(low + 2, high - 1))
    yes = _grown(rng, on_the_left, [*box[:axis], (low, cut), *box[axis + 1 :]], scale, labels)
    no = _grown(rng, leaves - on_the_left, [*box[:axis], (cut, high), *box[axis + 1 :]], scale, labels[::-1])
    return Node(axis + 1, ratio(cut, scale), yes, no)


def random_tree(rng: Generator, leaves: int, scale: int, labels: tuple[int, int]) -> Node:
    """Return a random tree with two or more leaves, or raise Undefined if this attempt has no room for them.

    Every region is at least 2 wide, so that its name fits, and two leaves of one question differ.
    """
    root = _grown(rng, leaves, [(0, SIDE)] * 2, scale, labels)
    assert isinstance(root, Node)
    return root


def with_dead_branch(rng: Generator, root: Node, scale: int, labels: tuple[int, int]) -> Node:
    """Return the tree with two more leaves, which no point can reach. It gives every point the label that it had.

    One leaf becomes a question that an earlier one has settled, and the answer that nobody gives leads to them.
    """
    leaf = picked(rng, list(leaves_of(root)))
    region = leaf.region((ratio(0),) * 2, (ratio(SIDE, scale),) * 2)
    low, high = ([int(x * scale) for x in corner] for corner in (region.low, region.high))
    axis = picked(rng, leaf.path).node.feature - 1
    outside = [cut for cut in range(1, SIDE) if not low[axis] <= cut <= high[axis]]
    cut, other_axis = picked(rng, outside), 1 - axis
    inside = int(rng.integers(low[other_axis] + 1, high[other_axis]))
    dead = Node(other_axis + 1, ratio(inside, scale), *shuffled(rng, labels))
    branches = (leaf.label, dead) if cut > high[axis] else (dead, leaf.label)
    return with_branch(leaf.path, Node(axis + 1, ratio(cut, scale), *branches))
