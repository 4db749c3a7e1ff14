"""Reading a decision tree: the labels that it gives, its regions and its depth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from numpy.random import Generator
from sympy import Rational

from problems.answers import Classes, Number
from problems.drawing.sieve import exact_points, grid_points
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import ONE, ZERO, minus
from problems.maths.points import Point, Points, ratio, total
from problems.maths.separators import check_classes, classes_of
from problems.questions.given import check_points, needed
from problems.topics.trees.leaves import Leaf, Node, Region, depth, leaves_of
from problems.topics.trees.thresholds import Inclusive

SIDE = 10  # of the square that drawn trees divide


class Tree(Given, frozen=True):
    tree: Annotated[Node, about("`feature`, `threshold`, `yes` and `no`; a branch is another such, or a label")]
    points: Points | None = None
    box: Annotated[
        tuple[Point, Point] | None, about("its lowest and highest corners; in a quiz, the unit square otherwise")
    ] = None
    inclusive: Inclusive = False
    regions: Annotated[bool, about("the question draws the leaves' regions")] = False

    def __post_init__(self) -> None:
        check_points(points=self.points, box=self.box)
        check_classes("the leaves", [leaf.label for leaf in leaves_of(self.tree)])
        if self.features > self.dimensions:
            raise InputError(f"the tree asks about feature {self.features}, but a point has {self.dimensions}")
        if self.box and min(minus(self.box[1], self.box[0])) <= 0:
            raise InputError("the box's first corner must be below its second in every coordinate")

    @property
    def features(self) -> int:
        return max(turn.node.feature for leaf in leaves_of(self.tree) for turn in leaf.path)

    @property
    def dimensions(self) -> int:
        return len(some[0]) if (some := self.points or self.box) else max(2, self.features)

    @property
    def corners(self) -> tuple[Point, Point]:
        return self.box or ((ZERO,) * self.dimensions, (ONE,) * self.dimensions)


class Shape(Settings, frozen=True):
    leaves: Annotated[int, about("how many leaves", 3, 8)] = 0
    n: Annotated[int, about("how many points to label", 1, 8)] = 0
    unit: Annotated[bool, about("the tree divides the unit square, not one of side 10")] = False
    inclusive: Inclusive = False


@dataclass(frozen=True)
class Reading:
    g: Tree
    leaves: tuple[Leaf, ...]
    inclusive: bool

    @cached_property
    def reached(self) -> list[Leaf]:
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
        return total(region.area for region in self.regions if (region.leaf.label == 1) == positive)

    @property
    def depth(self) -> int:
        return depth(self.g.tree)


def work(g: Tree) -> Reading:
    return Reading(g, tuple(leaves_of(g.tree)), g.inclusive)


def classes(g: Tree, n: int) -> Classes:
    return Classes(n, labels=classes_of([leaf.label for leaf in leaves_of(g.tree)]))


def region_labels(g: Tree, made: Reading) -> list[int]:
    if g.dimensions != 2:
        raise Undefined("regions are numbered only in two dimensions")
    return [region.leaf.label for region in made.regions]


def settle(s: Shape) -> Shape:
    s.require(not s.n or "labels" in s.asks, "n", 'it applies only to the ask "labels"')
    # Fewer than six leaves allow fewer than three depths.
    leaves = s.level(6, 6, 7) if "depth" in s.asks else s.level(4 + ("regions" in s.asks), 5, 6)
    return s.unless_stated(leaves=leaves, n=s.level(5, 5, 6) * ("labels" in s.asks))


def _grown(rng: Generator, leaves: int, box: list[tuple[int, int]], scale: int, labels: tuple[int, int]) -> Node | int:
    """Return a random tree with this many leaves.

    Every region is at least 2 wide, so that its name fits, and two leaves of one question differ.
    """
    if leaves == 1:
        return labels[0]
    if not (wide := [at for at, (low, high) in enumerate(box) if high - low >= 4]):
        raise Undefined("there is no room for another question")
    at, left = wide[rng.integers(len(wide))], int(rng.integers(1, leaves))
    (low, high), labels = box[at], labels[:: 1 - 2 * int(rng.integers(2))]  # type: ignore[assignment]
    cut = int(rng.integers(low + 2, high - 1))
    yes = _grown(rng, left, [*box[:at], (low, cut), *box[at + 1 :]], scale, labels)
    no = _grown(rng, leaves - left, [*box[:at], (cut, high), *box[at + 1 :]], scale, (labels[1], labels[0]))
    return Node(at + 1, ratio(cut, scale), yes, no)


def propose(rng: Generator, s: Shape) -> Iterator[Tree]:
    scale, labels, least = SIDE if s.unit else 1, (-int(rng.integers(2)), 1), (s.leaves - 1).bit_length()
    wanted = rng.integers(least, min(least + 3, s.leaves))
    box = exact_points([[0, 0], [SIDE, SIDE]], scale)
    while True:
        try:
            root = _grown(rng, s.leaves, [(0, SIDE)] * 2, scale, labels)
        except Undefined:
            continue
        if isinstance(root, Node) and ("depth" not in s.asks or depth(root) == wanted):
            points = exact_points(grid_points(rng, s.n, 2, 1, SIDE - 1), scale) if s.n else None
            yield Tree(root, points, (box[0], box[1]), s.inclusive, "regions" in s.asks)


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
    return len(set(map(id, made.reached))) >= min(3, s.n) and (labels != others) == (s.difficulty != "easy")


def mirrored(node: Node | int) -> Node | int:
    return node if isinstance(node, int) else Node(node.feature, node.threshold, mirrored(node.no), mirrored(node.yes))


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
        ),
        "area": Ask(
            about="the area inside the box that is labelled 1",
            type=lambda g: Number(),
            answer=lambda g, made: made.area(),
            mistakes=[("other-class", lambda g, made: made.area(positive=False))],
            catches=["other-class"],
        ),
        "depth": Ask(
            about="the edges on the longest path from the root",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: made.depth,
            mistakes=[("nodes-counted", lambda g, made: made.depth + 1)],
        ),
        "regions": Ask(
            about="the label of each numbered region in a figure",
            type=lambda g: classes(g, len(work(g).regions)),
            answer=region_labels,
        ),
    },
    mistakes=[
        ("other-inequality", lambda g, made: replace(made, inclusive=not g.inclusive) if g.points else None),
        (
            "branches-swapped",
            lambda g, made: None if g.regions else replace(made, leaves=(*leaves_of(mirrored(g.tree)),)),
        ),
    ],
    settings=Shape,
    settle=settle,
    propose=propose,
    suits=suits,
    tabular=False,
)
