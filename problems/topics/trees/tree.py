"""Reading a decision tree: the labels that it gives, its regions and its depth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Classes, Number
from problems.drawing.sieve import exact_points, grid_points
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import ONE, ZERO, minus
from problems.maths.points import Point, Points, total
from problems.maths.separators import check_classes, classes_of
from problems.questions.given import check_points, needed
from problems.topics.trees.leaves import Leaf, Node, Region, depth, leaves_of, reachable_depth
from problems.topics.trees.lost_threshold import LostThreshold, lost_threshold
from problems.topics.trees.random_trees import SIDE, random_tree, with_dead_branch
from problems.topics.trees.thresholds import Inclusive


class Tree(Given, frozen=True):
    """A decision tree, with the points to label or the box to measure."""

    tree: Annotated[Node, about("`feature`, `threshold`, `yes` and `no`; a branch is another such, or a label")]
    points: Points | None = None
    box: Annotated[
        tuple[Point, Point] | None, about("its lowest and highest corners; in a quiz, the unit square otherwise")
    ] = None
    inclusive: Inclusive = False
    regions: Annotated[bool, about("the question draws the leaves' regions")] = False
    withheld: Annotated[bool, about("the question hides a threshold, and gives the area that is labelled 1")] = False
    reachable: Annotated[bool, about("`depth` counts only the paths that some point can take")] = False

    def __post_init__(self) -> None:
        check_points(points=self.points, box=self.box)
        check_classes("the leaves", [leaf.label for leaf in leaves_of(self.tree)])
        if self.features > self.dimensions:
            raise InputError(f"the tree asks about feature {self.features}, but a point has {self.dimensions}")
        if self.box and min(minus(self.box[1], self.box[0])) <= 0:
            raise InputError("the box's first corner must be below its second in every coordinate")
        if self.withheld and not self.lost:
            raise InputError("withheld needs a question that cuts its part of the box into a leaf of each class")

    @property
    def lost(self) -> LostThreshold | None:
        """Return the question whose threshold is withheld, if one is."""
        return lost_threshold(self.tree, *self.corners) if self.withheld else None

    @property
    def features(self) -> int:
        """Return the greatest number of a feature that the tree asks about."""
        return max(turn.node.feature for leaf in leaves_of(self.tree) for turn in leaf.path)

    @property
    def dimensions(self) -> int:
        return len(some[0]) if (some := self.points or self.box) else max(2, self.features)

    @property
    def corners(self) -> tuple[Point, Point]:
        """Return the corners of the box, which is the unit square or cube unless it is given."""
        return self.box or ((ZERO,) * self.dimensions, (ONE,) * self.dimensions)


class Shape(Settings, frozen=True):
    leaves: Annotated[int, about("how many leaves", 3, 8)] = 0
    n: Annotated[int, about("how many points to label", 1, 8)] = 0
    unit: Annotated[bool, about("the tree divides the unit square, not one of side 10")] = False
    inclusive: Inclusive = False
    twist: Twist = None


@dataclass(frozen=True)
class Reading:
    """A tree as it is followed. A mistake changes its `leaves`, or whether a threshold is `inclusive`."""

    g: Tree
    leaves: tuple[Leaf, ...]
    inclusive: bool

    @cached_property
    def reached(self) -> list[Leaf]:
        """Return the leaf that each point reaches."""
        points = needed(self.g.points, '"points"')
        return [next(leaf for leaf in self.leaves if leaf.holds(point, self.inclusive)) for point in points]

    @cached_property
    def regions(self) -> list[Region]:
        """Return the regions inside the box, in the order of their lowest corners."""
        found = [leaf.region(*self.g.corners) for leaf in self.leaves]
        return sorted(
            (region for region in found if all(side.p > 0 for side in region.sides)), key=lambda region: region.low
        )

    def area(self, positive: bool = True) -> Rational:
        """Return the area inside the box that is labelled 1, or else the rest."""
        return total(region.area for region in self.regions if (region.leaf.label == 1) == positive)

    @cached_property
    def dead(self) -> list[Leaf]:
        """Return the leaves that no point can reach."""
        return [leaf for leaf in self.leaves if leaf.conflict]

    @property
    def depth(self) -> int:
        return reachable_depth(self.g.tree) if self.g.reachable else depth(self.g.tree)


def work(g: Tree) -> Reading:
    return Reading(g, tuple(leaves_of(g.tree)), g.inclusive)


def classes(g: Tree, n: int) -> Classes:
    """Return the type of an answer that is a list of so many of the tree's labels."""
    return Classes(n, labels=classes_of([leaf.label for leaf in leaves_of(g.tree)]))


def region_labels(g: Tree, made: Reading) -> list[int]:
    if g.dimensions != 2:
        raise Undefined("regions are numbered only in two dimensions")
    return [region.leaf.label for region in made.regions]


def _withholds(s: Shape) -> bool:
    """Return whether a threshold is hidden. The clue to it is the area, and a figure of the regions would show it."""
    return bool(s.twist) and s.asks == ("labels",)


def _has_dead_branch(s: Shape) -> bool:
    """Return whether two of the leaves are out of every point's reach."""
    return bool(s.twist) and not _withholds(s)


def settle(s: Shape) -> Shape:
    s.require(not s.n or "labels" in s.asks, "n", 'it applies only to the ask "labels"')
    s = with_twist(s, s.asks == ("labels",) or s.leaves not in (3, 4), "5 leaves or more")
    if s.twist:
        leaves = 5 if _withholds(s) else 7
    else:  # fewer than six leaves allow fewer than three depths
        leaves = s.level(6, 6, 7) if "depth" in s.asks else s.level(4 + ("regions" in s.asks), 5, 6)
    return s.unless_stated(leaves=leaves, n=s.level(5, 5, 6) * ("labels" in s.asks))


def _points_to_label(rng: Generator, s: Shape, scale: int, lost: LostThreshold | None) -> Points:
    """Return points inside the square.

    If a threshold is hidden, up to four are in its region: one on it, one next to it on the other side, and two more
    so that this pair does not stand out. Only the right threshold then gives the right labels.
    """
    points = grid_points(rng, s.n, 2, 1, SIDE - 1)
    if lost:
        low, high = (np.array([int(x * scale) for x in corner]) for corner in (lost.region.low, lost.region.high))
        threshold = int(lost.node.threshold * scale)
        pair = [threshold, threshold + (1 if s.inclusive else -1)]
        others = [x for x in rng.permutation(range(low[lost.axis] + 1, high[lost.axis])) if x not in pair]
        values = [*pair, *others][: min(s.n, 4)]
        points[: len(values)] = rng.integers(low + 1, high, (len(values), 2))
        points[: len(values), lost.axis] = values
    return exact_points(rng.permutation(points), scale)


def propose(rng: Generator, s: Shape) -> Iterator[Tree]:
    scale, labels, is_dead = SIDE if s.unit else 1, (-int(rng.integers(2)), 1), _has_dead_branch(s)
    # The depth is fixed first, or the commonest would be worth guessing. A dead branch takes the place of one leaf.
    ends = s.leaves - is_dead
    least = (ends - 1).bit_length()
    wanted = rng.integers(least, min(least + 3, ends))
    low, high = exact_points([[0, 0], [SIDE, SIDE]], scale)
    while True:
        try:
            root = random_tree(rng, s.leaves - 2 * is_dead, scale, labels)
        except Undefined:
            continue
        root = with_dead_branch(rng, root, scale, labels) if is_dead else root
        if "depth" in s.asks and (depth(root) != wanted + is_dead or reachable_depth(root) != wanted):
            continue
        lost = lost_threshold(root, low, high) if _withholds(s) else None
        points = _points_to_label(rng, s, scale, lost) if s.n else None
        if len({*(points or ())}) == s.n:
            reachable = is_dead and "depth" in s.asks
            yield Tree(root, points, (low, high), s.inclusive, "regions" in s.asks, bool(lost), reachable)


def suits(g: Tree, made: Reading, s: Shape) -> bool:
    """Return whether both features count and the points reach several leaves.

    Above easy, one point's label must turn on < against ≤.
    """
    if len({turn.node.feature for leaf in made.leaves for turn in leaf.path}) < 2:
        return False
    if not g.points:
        return True
    labels, others = (
        [leaf.label for leaf in grown.reached] for grown in (made, replace(made, inclusive=not g.inclusive))
    )
    return len(set(map(id, made.reached))) >= min(2 if g.withheld else 3, s.n) and (labels != others) == (
        s.difficulty != "easy" or g.withheld
    )


def mirrored(node: Node | int) -> Node | int:
    """Return the tree with "yes" and "no" swapped in every question."""
    return node if isinstance(node, int) else Node(node.feature, node.threshold, mirrored(node.no), mirrored(node.yes))


def from_the_wrong_end(g: Tree, made: Reading) -> Reading | None:
    """Return the tree of a student who measures the hidden threshold from the wrong end of its region."""
    if not (lost := g.lost):
        return None
    return replace(made, leaves=tuple(leaves_of(lost.tree_with(total(lost.ends) - lost.node.threshold))))


def other_leaves_forgotten(g: Tree, made: Reading) -> Reading | None:
    """Return the tree of a student who gives the whole of the stated area to the hidden threshold's own leaf."""
    if not (lost := g.lost):
        return None
    return replace(made, leaves=tuple(leaves_of(lost.tree_with(lost.threshold_for(made.area())))))


def with_dead_areas(g: Tree, made: Reading) -> Rational | None:
    """Return the area of a student who takes a dead leaf to lie between the two thresholds that conflict."""
    areas = [abs(leaf.region(*g.corners).area) for leaf in made.dead if leaf.label == 1]
    return made.area() + total(areas) if areas else None


KIND: Kind[Tree, Reading] = Kind(
    name="tree",
    about="Follow a decision tree to label points and regions, or measure it.",
    given=Tree,
    work=work,
    asks={
        "labels": Ask(
            about="the label of each point",
            type=lambda g: classes(g, len(g.points or ())),
            answer=lambda g, made: [leaf.label for leaf in made.reached],
            catches=["wrong-end", "other-leaves-forgotten"],
        ),
        "area": Ask(
            about="the area inside the box that is labelled 1",
            type=lambda g: Number(),
            answer=lambda g, made: made.area(),
            mistakes=[("other-class", lambda g, made: made.area(positive=False)), ("dead-branch", with_dead_areas)],
            catches=["other-class", "dead-branch"],
        ),
        "depth": Ask(
            about="the edges on the longest path from the root",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: made.depth,
            mistakes=[
                ("nodes-counted", lambda g, made: None if g.reachable else made.depth + 1),
                ("dead-branch", lambda g, made: depth(g.tree) if g.reachable else None),
            ],
        ),
        "regions": Ask(
            about="the label of each numbered region in a figure",
            type=lambda g: classes(g, len(work(g).regions)),
            answer=region_labels,
        ),
    },
    mistakes=[
        ("other-inequality", lambda g, made: replace(made, inclusive=not g.inclusive) if g.points else None),
        ("wrong-end", from_the_wrong_end),
        ("other-leaves-forgotten", other_leaves_forgotten),
        (
            "branches-swapped",
            lambda g, made: None if g.regions or g.withheld else replace(made, leaves=(*leaves_of(mirrored(g.tree)),)),
        ),
    ],
    settings=Shape,
    settle=settle,
    propose=propose,
    suits=suits,
    tabular=False,
)
