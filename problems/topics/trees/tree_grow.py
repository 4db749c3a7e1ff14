"""Growing a decision tree from a table, one best question at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Classes, Labels, Number, Vector
from problems.drawing.sieve import Array, exact_point, exact_points
from problems.errors import Undefined
from problems.kind import Ask, Kind, Settings, about
from problems.maths.linear import ZERO
from problems.questions.given import needed
from problems.topics.trees.chains import CLEAR_LEAD, chained_ranks
from problems.topics.trees.entropy import gain
from problems.topics.trees.growing import Candidate, Place, Table, grow, left_over
from problems.topics.trees.numbered import numbered

LISTING_QUESTIONS = {"thresholds", "features"}


class Growing(Settings, frozen=True):
    n: Annotated[int, about("how many points", 7, 10)] = 0


@dataclass(frozen=True)
class Grown:
    """A table's tree, whose `places` are its nodes level by level."""

    g: Table
    places: list[Place]

    @property
    def questions(self) -> list[Candidate]:
        found = [place.question for place in self.places if place.question]
        return needed(found or None, "two classes, and a feature that varies")

    @property
    def leaves(self) -> list[Place]:
        return [place for place in self.places if not place.question]

    @property
    def reached(self) -> Place:
        """Return the deepest node on the new point's way.

        That is a leaf, unless the point has a category that is new.
        """
        point = needed(self.g.point, '"point"')
        return [place for place in self.places if all(condition.holds(point) for condition in place.path)][-1]

    @property
    def thresholds(self) -> list[Rational]:
        if any(question.threshold is None for question in self.questions):
            raise Undefined("a question about a category has no threshold")
        return [question.threshold for question in self.questions]

    def gains(self, by_size: bool = True, in_bits: bool = True) -> list[Expr]:
        """Return each feature's greatest gain at the root. The arguments serve the mistakes."""
        best = self.places[0].best_of_each_feature
        found = {feature: gain(candidate.counts, by_size) for feature, candidate in best.items()}
        values = {feature: gained.bits if in_bits else gained.nats for feature, gained in found.items()}
        return [values.get(feature, ZERO) for feature in self.g.features]


@lru_cache(4)
def work(g: Table) -> Grown:
    """Return the table's tree. The search, the answer's length and the key all need it, so it is kept."""
    return Grown(g, grow(g))


def _labelled_ranks(rng: Generator, n: int, sizes: tuple[int, ...], leaves: int) -> tuple[Array, Array]:
    """Return each point's rank in each feature, and labels from a hidden chain of questions."""
    ranks = rng.integers(sizes, size=(n, len(sizes)))
    cuts = rng.permutation([(feature, cut) for feature, size in enumerate(sizes) for cut in range(1, size)])
    y = np.full(n, label := rng.integers(2))
    for feature, cut in cuts[: leaves - 1]:
        y[(ranks[:, feature] < cut) ^ (rng.random() < 0.5)] = label = 1 - label
    return ranks, y


def _misleading_ranks(rng: Generator, n: int) -> tuple[Array, Array]:
    """Return three features of two values, and labels that need two of them.

    The spare feature mostly follows the root's, so at the root it looks better than the one that is needed next.
    """
    root = np.arange(n) < n // 2 + rng.integers(n % 2 + 1)
    second = np.arange(n) >= rng.integers(1, 3)
    second[-1] = rng.random() < 0.7
    spare = root ^ (rng.permutation(n) < rng.integers(1, 3))
    ranks = rng.permutation(np.column_stack([root, second, spare]), axis=1) ^ rng.integers(2, size=3)
    order = rng.permutation(n)
    return ranks[order], (root & second)[order] ^ rng.integers(2)


def _varies_leaves(s: Growing) -> bool:
    """Return whether the number of leaves varies. A list of the questions needs a tree on which its mistakes show."""
    return "leaves" in s.asks and not LISTING_QUESTIONS & {*s.asks}


def _misleads(s: Growing) -> bool:
    """Return whether the root's ranking of the features is to be wrong further down."""
    return s.difficulty == "medium" and not _varies_leaves(s)


def propose(rng: Generator, s: Growing) -> Iterator[Table]:
    """Yield tables with few thresholds to try. No two features share a threshold, so it tells the feature."""
    # Two features allow only two orders of questions, and few numbers of leaves.
    sizes = s.level(
        (2, 2, 2) if {"features", "leaves"} & {*s.asks} else (2, 2), (2, 2, 2), tuple(rng.permutation((3, 2, 2)))
    )
    # These are fixed first, or the commonest label and number of leaves would be worth guessing.
    label, leaves = int(rng.integers(2)), s.level(3, 3, 4)
    if _varies_leaves(s):
        leaves += int(rng.integers(-1, 2))
    # One size has too few gains to stop copying.
    n = s.n or s.level(7, 8, 8) + int(rng.integers(3)) * ("gains" in s.asks)
    if s.difficulty == "hard":
        labelled = chained_ranks(rng, n, sizes, leaves - 1, shows_mistakes=bool(LISTING_QUESTIONS & {*s.asks}))
    elif _misleads(s):
        labelled = (_misleading_ranks(rng, n) for _ in range(20_000))
    else:
        labelled = (_labelled_ranks(rng, n, sizes, leaves) for _ in range(20_000))
    for ranks, y in labelled:
        if min(y.sum(), n - y.sum()) < 2:
            continue
        values = [np.sort(rng.permutation(10)[:size]) for size in sizes]
        middles = np.concatenate([own[1:] + own[:-1] for own in values])
        if len(set(middles)) < len(middles):
            continue
        rows = np.column_stack([own[column] for own, column in zip(values, ranks.T)])
        point = exact_point(rng.integers(10, size=len(sizes))) if "label" in s.asks else None
        table = Table(exact_points(rows), tuple(y.tolist()), point)
        made = work(table)
        if len(made.leaves) == leaves and (not point or made.reached.label == label):
            yield table


def suits(g: Table, made: Grown, s: Growing) -> bool:
    """Return whether every feature varies and each choice is clear.

    A hard tree comes back to a feature. Where the questions are asked for, mistakes must change them: leaving the
    children unweighted, or trusting the root's gains further down, or when hard each of these.
    """
    for place in made.places:
        if place.question:
            best, second, *_ = sorted([0, *(candidate.gain.roughly for candidate in place.candidates)], reverse=True)
            if best - second < CLEAR_LEAD:
                return False
    asks_twice = any(len({condition.feature for condition in leaf.path}) < len(leaf.path) for leaf in made.leaves)
    if len(made.places[0].best_of_each_feature) < len(g.features) or asks_twice != (s.difficulty == "hard"):
        return False
    if not LISTING_QUESTIONS & {*s.asks}:
        return True
    wrong_ways = s.level([by_plain_means], [by_root_gains] if _misleads(s) else [], [by_root_gains, by_plain_means])
    return all(features_of(wrong_way(g, made)) != features_of(made) for wrong_way in wrong_ways)


def same_size(g: Table, made: Grown) -> Grown:
    """Return a mistaken tree, unless the length of the answer already rules it out."""
    if len(made.questions) != count_questions(g):
        raise Undefined("it has another number of questions")
    return made


def by_root_gains(g: Table, made: Grown) -> Grown:
    """Return the tree of someone who ranks the features once, at the root."""
    ranks = {feature: left_over(best) for feature, best in made.places[0].best_of_each_feature.items()}
    return Grown(g, grow(g, lambda candidate: (ranks[candidate.feature], left_over(candidate))))


def by_plain_means(g: Table, made: Grown) -> Grown:
    """Return the tree of someone who averages the children's entropies without weighting them by size."""
    return Grown(g, grow(g, lambda candidate: -gain(candidate.counts, by_size=False).roughly))


def by_least_gain(g: Table, made: Grown) -> Grown:
    """Return the tree of someone who picks the least gain at each node."""
    return Grown(g, grow(g, lambda candidate: -left_over(candidate)))


def features_of(made: Grown) -> list[int]:
    return [question.feature for question in made.questions]


def count_questions(g: Table) -> int:
    return sum(bool(place.question) for place in work(g).places)


WRONG_TREES = {"root-gains-reused": by_root_gains, "children-unweighted": by_plain_means, "least-gain": by_least_gain}
KIND: Kind[Table, Grown] = Kind(
    name="tree-grow",
    about="Grow a decision tree from a table, by the greatest information gain at each node.",
    given=Table,
    work=work,
    asks={
        "thresholds": Ask(
            about="the threshold of each question, level by level from the root",
            type=lambda g: Vector((count_questions(g),), listed=True),
            answer=lambda g, made: made.thresholds,
            mistakes=[
                (name, lambda g, made, wrong=wrong: same_size(g, wrong(g, made)).thresholds)
                for name, wrong in WRONG_TREES.items()
            ],
        ),
        "features": Ask(
            about="the number of the feature in each question, in that order",
            type=lambda g: Labels(count_questions(g), len(g.features), names=numbered("f", len(g.features))),
            answer=lambda g, made: features_of(made),
            mistakes=[
                (name, lambda g, made, wrong=wrong: features_of(same_size(g, wrong(g, made))))
                for name, wrong in WRONG_TREES.items()
            ],
        ),
        "gains": Ask(
            about="each feature's greatest information gain at the root",
            type=lambda g: Vector((len(g.features),), listed=True, log2=True),
            answer=lambda g, made: made.gains(),
            mistakes=[
                ("natural-log", lambda g, made: made.gains(in_bits=False)),
                ("children-unweighted", lambda g, made: made.gains(by_size=False)),
            ],
            catches=("natural-log", "children-unweighted"),
        ),
        "label": Ask(
            about="the label that the tree gives to `point`",
            type=lambda g: Classes(labels=(min(g.y), max(g.y))) if len(g.classes) == 2 else Number(whole=True),
            answer=lambda g, made: made.reached.label,
        ),
        "leaves": Ask(
            about="how many leaves the tree has",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: len(made.leaves),
            mistakes=[("nodes-counted", lambda g, made: len(made.places))],
        ),
    },
    settings=Growing,
    propose=propose,
    suits=suits,
)
