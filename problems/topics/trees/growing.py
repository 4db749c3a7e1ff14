"""A table of labelled points, and the decision tree that greedy splitting by information gain grows from it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple

from sympy import Rational

from problems.errors import InputError
from problems.kind import Given, about
from problems.maths.points import Point, Points, total
from problems.questions.given import alone, check_length, check_numbers, check_points
from problems.topics.trees.entropy import Counts, Information, disorder, entropy, gain
from problems.topics.trees.thresholds import says_yes

MAX_ROWS, MAX_FEATURES, MAX_CLASSES = 200, 12, 10


class Table(Given, frozen=True):
    points: Annotated[Points, about("a row for each point, and a column for each feature")]
    y: Annotated[tuple[int, ...], about("each point's class")]
    point: Annotated[Point | None, about("a new point to label")] = None
    max_depth: Annotated[int, about("no path asks more questions than this", 1)] | None = None
    categorical: Annotated[
        tuple[int, ...] | None, about("the numbers of the features that have a branch for each value")
    ] = None

    def __post_init__(self) -> None:
        check_points(points=self.points, point=alone(self.point))
        check_length("y", self.y, len(self.points))
        check_numbers("categorical", self.categorical, len(self.features), "features")
        if len(self.points) > MAX_ROWS or len(self.features) > MAX_FEATURES or len(self.classes) > MAX_CLASSES:
            raise InputError(
                f"a tree is grown from at most {MAX_ROWS} points, {MAX_FEATURES} features and {MAX_CLASSES} classes"
            )

    @staticmethod
    def givens_with_names(stated: Mapping[str, Any]) -> tuple[str, ...]:
        return "points", "point", "categorical"

    @property
    def features(self) -> range:
        return range(1, len(self.points[0]) + 1)

    @property
    def classes(self) -> list[int]:
        return sorted(set(self.y))


class Condition(NamedTuple):
    """A condition that holds of the points that take one branch."""

    feature: int
    sign: Literal["<", ">=", "="]
    value: Rational

    def holds(self, point: Point) -> bool:
        own = point[self.feature - 1]
        if self.sign == "=":
            return bool(own == self.value)
        return says_yes(own, self.value, inclusive=False) == (self.sign == "<")


@dataclass(frozen=True)
class Candidate:
    """A question that a node could ask, with the class counts that each of its branches would get."""

    branches: tuple[Condition, ...]
    counts: tuple[Counts, ...]

    @property
    def feature(self) -> int:
        return self.branches[0].feature

    @property
    def threshold(self) -> Rational | None:
        """Return the threshold, or None for a question with a branch for each category."""
        return self.branches[0].value if self.branches[0].sign == "<" else None

    @property
    def gain(self) -> Information:
        return gain(self.counts)


@dataclass(frozen=True)
class Place:
    """A node of the grown tree. It is a leaf if it has no `question`."""

    path: tuple[Condition, ...]
    members: tuple[int, ...]  # the numbers of its points, from 1
    counts: Counts
    label: int
    candidates: tuple[Candidate, ...]
    question: Candidate | None

    @property
    def entropy(self) -> Information:
        return entropy(self.counts)

    @property
    def is_pure(self) -> bool:
        return max(self.counts) == len(self.members)

    @cached_property
    def best_of_each_feature(self) -> dict[int, Candidate]:
        features = dict.fromkeys(candidate.feature for candidate in self.candidates)
        return {
            feature: min((own for own in self.candidates if own.feature == feature), key=left_over)
            for feature in features
        }


def left_over(candidate: Candidate) -> Fraction:
    """Return an exact number that is least for the candidate with the greatest gain."""
    return disorder(candidate.counts)


def _candidates(table: Table, members: Sequence[int], feature: int) -> Iterator[Candidate]:
    """Yield the questions about one feature that part these points, from the lowest threshold."""
    labels_at: dict[Rational, Counter[int]] = {}
    for number in members:
        labels_at.setdefault(table.points[number - 1][feature - 1], Counter())[table.y[number - 1]] += 1
    values, classes = sorted(labels_at, key=lambda value: Fraction(value.p, value.q)), table.classes

    def counts(labels: Counter[int]) -> Counts:
        return tuple(labels[label] for label in classes)

    if feature in (table.categorical or ()):
        if len(values) > 1:
            branches = tuple(Condition(feature, "=", value) for value in values)
            yield Candidate(branches, tuple(counts(labels_at[value]) for value in values))
        return
    below, everything = Counter[int](), Counter(table.y[number - 1] for number in members)
    for value, following in pairwise(values):
        below += labels_at[value]
        threshold = total((value, following), 2)
        branches = Condition(feature, "<", threshold), Condition(feature, ">=", threshold)
        yield Candidate(branches, (counts(below), counts(everything - below)))


def grow(table: Table, cost: Callable[[Candidate], Any] = left_over) -> list[Place]:
    """Return the tree's nodes level by level, each level from left to right. A mistake has its own `cost`."""
    places = []
    waiting: list[tuple[tuple[Condition, ...], tuple[int, ...]]] = [((), tuple(range(1, len(table.y) + 1)))]
    for path, members in waiting:
        labels = Counter(table.y[number - 1] for number in members)
        features = table.features if len(labels) > 1 and len(path) != table.max_depth else ()
        candidates = tuple(found for feature in features for found in _candidates(table, members, feature))
        question = min(candidates, key=cost, default=None)
        counts = tuple(labels[label] for label in table.classes)
        places.append(Place(path, members, counts, max(table.classes, key=labels.__getitem__), candidates, question))
        for branch in question.branches if question else ():
            waiting.append(((*path, branch), tuple(at for at in members if branch.holds(table.points[at - 1]))))
    return places
