"""A node's entropy, and what a split of it gains."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, count
from typing import Annotated, Any

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from sympy import Expr, ceiling, floor

from problems.answers import Number, Vector
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import Array, exact_point
from problems.errors import InputError
from problems.kind import Ask, Kind, Settings, about
from problems.maths.linear import weighted
from problems.maths.points import ratio
from problems.topics.trees.entropy import Counts, disorder, entropy, gain, merged, remaining
from problems.topics.trees.nodes import Split, Splitting
from problems.topics.trees.thresholds import Inclusive

BY_VALUE = {"gains", "best", "perfect"}
PATIENCE = 500  # tries at the chosen place for the best threshold, which four thresholds may not allow


class Sizes(Settings, frozen=True):
    classes: Annotated[int, about("how many classes, where counts are given", 2, 4)] = 0
    leaves: Annotated[int, about("how many leaves, where counts are given", 2, 4)] = 2
    thresholds: Annotated[int, about('how many to compare, for "gains" and "best"', 2, 4)] = 0
    counted: Annotated[bool, about("the splits to compare are given by their counts, not by thresholds")] = False
    inclusive: Inclusive = False


def settle(s: Sizes) -> Sizes:
    asks = set(s.asks)
    s.require("perfect" not in asks or asks <= {"perfect", "entropy"}, "ask", '"perfect" goes only with "entropy"')
    s.require(not s.thresholds or asks & {"gains", "best"}, "thresholds", 'it applies only to "gains" and "best"')
    s.require(not s.counted or asks & {"gains", "best"}, "counted", 'it applies only to "gains" and "best"')
    s.require(
        not s.inclusive or (asks & BY_VALUE and not s.counted), "inclusive", "these asks give counts, and no thresholds"
    )
    s.require(s.classes <= 2 or not asks & BY_VALUE, "classes", "values are drawn with two classes")
    s.require(s.leaves == 2 or not (asks & BY_VALUE or asks == {"entropy"}), "leaves", "these asks list no leaves")
    if asks & {"gains", "best"}:
        s = s.unless_stated(thresholds=s.level(2, 2, 3))
    return s.unless_stated(classes=2 if asks & BY_VALUE else s.level(2, 2, 3))


def _by_counts(rng: Generator, s: Sizes) -> Split:
    """Return a random node, given by its class counts or by those of its children."""
    if s.asks == ("entropy",):
        return Split(tuple(rng.integers(1, s.level(10, 16, 10), s.classes).tolist()))
    if s.counted:
        whole = rng.integers(3, 9, 2)
        lefts = rng.integers(0, whole + 1, (s.thresholds, 2))
        return Split(splits=tuple([(tuple(left.tolist()), tuple((whole - left).tolist())) for left in lefts]))
    rows = tuple(map(tuple, rng.integers(0, s.level(6, 8, 5), (s.leaves, s.classes)).tolist()))
    if s.leaves > 2:
        return Split(leaves=rows)
    if s.difficulty == "hard":  # the right child must be worked out
        return Split(counts=exact_point(merged(rows)), left=rows[0])
    return Split(left=rows[0], right=rows[1])


def _labels_and_cuts(rng: Generator, n: int, s: Sizes, best: int | None) -> tuple[Array, Array]:
    """Return the classes of rising values, and the places of the thresholds among them.

    If `best` is the place of one of those thresholds, it has the greatest gain, and a pure child does not mark it out.
    """
    while True:
        y, cuts = rng.integers(0, 2, n), np.sort(rng.permutation(n - 2)[: s.thresholds] + 1)
        if best is None:
            return y, cuts
        labels, ends = y.tolist(), (cuts + (s.inclusive and s.difficulty != "easy")).tolist()
        splits = [tuple((side.count(0), side.count(1)) for side in (labels[:end], labels[end:])) for end in ends]
        has_pure_child = [0 in (*left, *right) for left, right in splits]
        if min(splits, key=disorder) is splits[best] and has_pure_child.count(has_pure_child[best]) > 1:
            return y, cuts


def _by_values(rng: Generator, s: Sizes, best: int | None) -> Split:
    """Return a random node, given by one feature's values and their classes."""
    n, start = s.level(7, 8, 9), rng.integers(-12, 12)
    steps, (y, cuts) = rng.integers(1, 4, n), _labels_and_cuts(rng, n, s, best)
    if "perfect" in s.asks:
        change = rng.integers(2, n - 1)
        steps[change], y = rng.integers(2, 20), (np.arange(n) >= change) ^ y[0]
    values = start + steps.cumsum()
    # Easy thresholds are midpoints, where < and ≤ agree. The others are values.
    thresholds = exact_point(values[cuts] + values[cuts - s.level(1, 0, 0)], 2) or None
    order = s.level(np.arange(n), np.arange(n), rng.permutation(n))
    return Split(
        values=exact_point(values[order]), y=tuple(y[order].tolist()), thresholds=thresholds, inclusive=s.inclusive
    )


def _is_fair(children: tuple[Counts, ...], s: Sizes) -> bool:
    """Return whether the children differ in size, so that the weights matter, and their entropies take some work."""
    sizes, mixed = list(map(sum, children)), sum(max(child) < sum(child) for child in children)
    return mixed >= s.level(1, 1, 2) and min(sizes) > 1 and len(set(sizes)) > 1


def propose(rng: Generator, s: Sizes) -> Iterator[Split]:
    # Small gains are far the commonest, and would round alike for too many students.
    least = rng.uniform(0.08, 0.45)
    best = int(rng.integers(s.thresholds)) if "best" in s.asks else None  # or the greatest would be worth guessing
    for attempt in count():
        # A node with no points is refused, and here that is only bad luck.
        with suppress(InputError):
            if BY_VALUE & {*s.asks} and not s.counted:
                given = _by_values(rng, s, best if attempt < PATIENCE else None)
            else:
                given = _by_counts(rng, s)
            if not given.children or (_is_fair(given.children, s) and gain(given.children).roughly > least):
                yield given


def suits(g: Split, made: Splitting, s: Sizes) -> bool:
    """Return whether the gains differ by more than rounding, and few entropies crowd near the greatest."""
    if not all(g.parent) or len(g.parent) < 2:
        return False
    if g.thresholds and "best" in s.asks:  # the list must be read, since a threshold that is not on it is better
        unlisted = Splitting(replace(g, thresholds=None), g.inclusive)
        if unlisted.name(unlisted.best) in g.thresholds:
            return False
    if g.thresholds or g.splits:
        gains = [0, *[gain(candidate).roughly for candidate in made.splits]]
        return all(abs(a - b) > 0.04 for a, b in combinations(gains, 2))
    return bool(g.values or g.children) or 2 * max(g.parent) >= 3 * min(g.parent)


def gain_from(g: Split, parent: Expr, children: Sequence[Expr]) -> Expr:
    """Return the gain from a student's own entropies."""
    sizes = map(sum, Splitting(g, g.inclusive).children)
    return parent - weighted([ratio(size, sum(g.parent)) for size in sizes], children)


def gains_from(g: Split, parent: Expr) -> list[Expr]:
    """Return each split's gain from a student's own entropy of the node."""
    return [parent - remaining(split).bits for split in Splitting(g, g.inclusive).splits]


def gain_ask(
    words: str, measured: Callable[[Splitting, Any], Any], shape: Callable[[Split], Any], follows: Mapping[Any, Any]
) -> Ask[Split, Splitting]:
    """Return an ask for gains, where `measured` applies a measure to the one split, or to all."""
    measures: dict[str, Callable[[tuple[Counts, ...]], Expr]] = {
        "natural-log": lambda children: gain(children).nats,
        "children-unweighted": lambda children: gain(children, by_size=False).bits,
        "remainder-for-gain": lambda children: remaining(children).bits,
    }
    return Ask(
        about=words,
        type=shape,
        answer=lambda g, made: measured(made, lambda children: gain(children).bits),
        mistakes=[(name, lambda g, made, f=f: measured(made, f)) for name, f in measures.items()],
        catches=["natural-log", "children-unweighted"],
        follows=follows,
    )


def other_inequality(g: Split, made: Splitting) -> Splitting | None:
    """Return the working of someone who confuses < with ≤, where some threshold can equal a value."""
    matters = g.values and (not g.thresholds or set(g.thresholds) & set(g.values))
    return Splitting(g, not g.inclusive) if matters else None


def worst(g: Split, made: Splitting) -> Expr:
    """Return the name of the split with the least gain."""
    return made.name(made.splits.index(max(made.splits, key=disorder)))


KIND: Kind[Split, Splitting] = Kind(
    name="split",
    about="Find a node's entropy and the information that a split gains, or choose the best threshold.",
    given=Split,
    work=lambda g: Splitting(g, g.inclusive),
    asks={
        "gain": gain_ask(
            "the gain of the split, or of the best threshold",
            lambda made, measure: measure(made.children),
            lambda g: Number(log2=True),
            {("entropy", "children"): gain_from},
        ),
        "entropy": Ask(
            about="the node's entropy, in bits",
            type=lambda g: Number(log2=True),
            answer=lambda g, made: entropy(g.parent).bits,
            mistakes=[
                ("natural-log", lambda g, made: entropy(g.parent).nats),
                ("sign-dropped", lambda g, made: -entropy(g.parent).bits),
            ],
            catches=["natural-log"],
        ),
        "gains": gain_ask(
            "the gain of each threshold or split",
            lambda made, measure: list(map(measure, made.splits)),
            lambda g: Vector((len(Splitting(g, g.inclusive).splits),), listed=True, log2=True),
            {"entropy": if_rounded(lambda g: entropy(g.parent).bits, gains_from)},
        ),
        "best": Ask(
            about="the threshold, or the number of the split, with the greatest gain; of equals, the first",
            type=lambda g: Number(whole=True, most=len(g.splits)) if g.splits else Number(),
            answer=lambda g, made: made.name(made.best),
            mistakes=[("least-gain", worst)],
            catches=["other-inequality"],
        ),
        "children": Ask(
            about="the entropy of each child or leaf",
            type=lambda g: Vector((len(g.children) or 2,), listed=True, log2=True),
            answer=lambda g, made: [entropy(child).bits for child in made.children],
            mistakes=[("natural-log", lambda g, made: [entropy(child).nats for child in made.children])],
        ),
        "perfect": Ask(
            about="how many whole thresholds give two pure children",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: made.perfect.stop - made.perfect.start,
            mistakes=[("both-ends-counted", lambda g, made: floor(made.gap[1]) - ceiling(made.gap[0]) + 1)],
        ),
    },
    mistakes=[("other-inequality", other_inequality)],
    settings=Sizes,
    settle=settle,
    propose=propose,
    suits=suits,
)
