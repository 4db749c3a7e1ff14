"""One node of a tree as it may be given, and the ways to split it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import lcm
from typing import Annotated

from msgspec.structs import force_setattr
from sympy import Rational

from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.points import Point, total
from problems.questions.given import check_length, check_points, needed, on_a_line
from problems.topics.trees import entropy
from problems.topics.trees.entropy import Counts
from problems.topics.trees.thresholds import Inclusive, says_yes

MAX_COUNT, MAX_CLASSES, MAX_LEAVES, MAX_THRESHOLDS = 10**6, 10, 10, 40
MAX_COMPARED = 5000


class Split(Given, frozen=True):
    counts: Annotated[Point | None, about("the node's points of each class, or their shares for its entropy")] = None
    left: Annotated[Counts | None, about("those of its left child")] = None
    right: Annotated[Counts | None, about("those of its right child; any two of these three give the other")] = None
    leaves: Annotated[tuple[Counts, ...] | None, about("those of any number of leaves, in place of children")] = None
    splits: Annotated[tuple[tuple[Counts, Counts], ...] | None, about("several pairs of children, to compare")] = None
    values: Annotated[Point | None, about("one feature of each point, in place of any counts")] = None
    y: Annotated[tuple[int, ...] | None, about("their classes")] = None
    thresholds: Annotated[Point | None, about("the midpoints between the values, unless stated")] = None
    inclusive: Inclusive = False

    def __post_init__(self) -> None:
        if self.counts:
            scale = lcm(*[count.denominator for count in self.counts])
            if scale > 1 and (self.left or self.right or self.leaves or self.splits):
                raise InputError("beside the children's, counts must be whole numbers")
            force_setattr(self, "counts", tuple([int(count * scale) for count in self.counts]))
        listed = [*(self.leaves or ()), *[child for pair in self.splits or () for child in pair]]
        counted = [counts for counts in (self.counts, self.left, self.right, *listed) if counts is not None]
        ways = self.left or self.right, self.leaves, self.splits
        if not counted and self.values and self.y:
            check_points(values=on_a_line(self.values))
            check_length("y", self.y, len(self.values), "values")
        elif not counted or self.values or self.y or self.thresholds or sum(map(bool, ways)) > 1:
            raise InputError('give just one of: "counts"; "left" and "right"; "leaves"; "splits"; "values" and "y"')
        elif len({len(counts) for counts in counted}) > 1:
            raise InputError("every list of counts needs one for each class")
        elif not self.counts and not listed and not (self.left and self.right):
            raise InputError('one child needs the other, or the node\'s "counts"')
        if not all(0 <= count <= MAX_COUNT for counts in (self.parent, *self.children, *counted) for count in counts):
            raise InputError(f"counts must be from 0 to {MAX_COUNT}, and a child cannot have more than its parent")
        if not any(self.parent) or len(self.parent) > MAX_CLASSES or len(listed) > MAX_LEAVES:
            raise InputError(
                f"a node needs a point, and has at most {MAX_CLASSES} classes and {MAX_LEAVES} listed children"
            )
        if any(split and entropy.merged(split) != self.parent for split in self.splits or [self.children]):
            raise InputError("the children's counts do not add up to those of one node")
        if self.splits and sum(self.parent) > MAX_COMPARED:
            raise InputError(f"splits are compared on at most {MAX_COMPARED} points")

    @property
    def children(self) -> tuple[Counts, ...]:
        """Return the children that are given by their counts."""
        if self.leaves or not (one := self.left or self.right):
            return self.leaves or ()
        other = tuple(whole - part for whole, part in zip(self.counts or (), one))
        return self.left or other, self.right or other

    @property
    def classes(self) -> list[int]:
        return sorted(set(self.y)) if self.y else list(range(len(self.parent)))

    def tally(self, labels: Sequence[int]) -> Counts:
        return tuple(map(labels.count, self.classes))

    @property
    def parent(self) -> Counts:
        return (
            self.tally(self.y)
            if self.y
            else self.counts or entropy.merged(self.splits[0] if self.splits else self.children)
        )


@dataclass(frozen=True)
class Splitting:
    g: Split
    inclusive: bool
    # For the printed working.
    entropy_of = staticmethod(entropy.entropy)
    gain_of = staticmethod(entropy.gain)

    @cached_property
    def thresholds(self) -> Point:
        values = sorted(set(needed(self.g.values, '"values" and "y"')))
        found = self.g.thresholds or tuple([total(pair, 2) for pair in pairwise(values)])
        if not found:
            raise Undefined("the values are all equal, so no threshold parts them")
        if len(found) > MAX_THRESHOLDS:
            raise Undefined(f"it takes at most {MAX_THRESHOLDS} thresholds")
        return found

    def at(self, threshold: Rational) -> tuple[Counts, ...]:
        sides = [says_yes(value, threshold, self.inclusive) for value in self.g.values or ()]
        return tuple(self.g.tally([y for y, side in zip(self.g.y or (), sides) if side == yes]) for yes in (1, 0))

    @cached_property
    def splits(self) -> list[tuple[Counts, ...]]:
        return list(self.g.splits or map(self.at, self.thresholds))

    def name(self, place: int) -> Rational | int:
        """Return the name of a split, which is its threshold or else its number."""
        return place + 1 if self.g.splits else self.thresholds[place]

    @cached_property
    def best(self) -> int:
        """Return the best split's place among the thresholds, counted from 0. The first of equal splits wins."""
        return self.splits.index(min(self.splits, key=entropy.disorder))

    @property
    def children(self) -> tuple[Counts, ...]:
        return self.splits[self.best] if self.g.values or self.g.splits else needed(self.g.children or None, "a split")

    @cached_property
    def gap(self) -> tuple[Rational, Rational]:
        """Return the values on either side of the one change of class."""
        rising = sorted(zip(needed(self.g.values, '"values" and "y"'), self.g.y or ()))
        changes = [(a, b) for (a, first), (b, second) in pairwise(rising) if first != second]
        if len(changes) != 1 or changes[0][0] == changes[0][1]:
            raise Undefined("the values are not of two classes that one threshold parts")
        return changes[0]

    @property
    def perfect(self) -> range:
        """Return the whole thresholds that give two pure children."""
        low, high = [-(-x.p // x.q) if self.inclusive else x.p // x.q + 1 for x in self.gap]
        return range(low, high)
