"""Each retired statement is put to the test: a general claim on many data sets, and any other on an example."""

from itertools import combinations, pairwise, product
from random import Random

import numpy as np
import pytest

from problems.drawing.sieve import exact_points
from problems.topics.concept import facts_of, retired_of
from problems.topics.kmeans.maths.kmeans import lloyd
from tests.topics.kmeans.oracle import (
    assign,
    chances,
    d2,
    exact,
    history,
    in_order,
    means,
    objective,
    scores,
    side,
    touches,
)  # fmt: skip

RECTANGLE, LONG_SIDES, SHORT_SIDES = exact([[0, 0], [4, 0], [0, 2], [4, 2]]), [1, 1, 2, 2], [1, 2, 1, 2]


def line(*xs):
    return exact([[x] for x in xs])


def samples(count=60, n=7):
    """Points, and three of them to start from."""
    random = Random(0)
    for _ in range(count):
        points = exact([list(point) for point in random.sample(list(product(range(7), repeat=2)), n)])
        yield points, points[:3]


def runs():
    return [(points, start, history(points, start, None)) for points, start in samples()]


def fixed(points, labels):
    return assign(points, means(points, labels, max(labels)), labels) == labels


def best(points, k):
    return min((list(z) for z in product(range(1, k + 1), repeat=len(points))), key=lambda z: objective(points, z))


def end(points, start):
    return history(points, start, None)[-1]


def mapped(points, change):
    return [change(*point) for point in points]


def never_repeats():
    return all(len(set(map(tuple, passes))) == len(passes) - 1 for _, _, passes in runs())


def means_never_raise_the_sum():
    return all(objective(p, z[0]) <= sum(d2(x, s[k - 1]) for x, k in zip(p, z[0])) for p, s, z in runs())


def a_point_returns():
    points, labels = line(0, 1, 2, 3, 8), [1, 2, 2, 1, 2]
    return [z[3] for z in history(points, means(points, labels, 2), labels)] == [2, 1, 1]


def within_the_bound():
    """With one cluster the bound is 2 and is reached, so a run that is counted wrongly breaks it."""
    starts = [(p, s[:k]) for p, s in samples(20, 3) for k in (1, 2)]
    return min(len(s) ** len(p) + 1 - len(history(p, s, None)) for p, s in starts) == 0


def middle(a, b):
    return [(x + y) / 2 for x, y in zip(a, b)]


def cells_are_convex():
    pairs = ((start, a, b) for points, start in samples() for a, b in combinations(points, 2))
    return all(len(set(z)) == 1 for s, a, b in pairs if (z := assign([a, b, middle(a, b)], s, None))[0] == z[1])


def on(row, point):
    return sum(a * x for a, x in zip(row, point)) == row[-1]


RINGS = exact([[4, 0], [0, 4], [-4, 0], [0, -4], [2, 0], [1, 1], [0, 0], [1, -1]])
CORNER = exact([[0, 0], [6, 0], [0, 6]])
EMPTIES = len(set(assign(line(0, 1, 5, 6), line(0, 3, 6), [1, 2, 2, 3]))) == 2
TRIALS = {
    "always-stops": never_repeats,
    "can-cycle": lambda: not never_repeats(),
    "no-labelling-twice": never_repeats,
    "pass-bound": within_the_bound,
    "objective-falls": lambda: all(
        objective(p, b) < objective(p, a) for p, _, z in runs() for a, b in pairwise(z[:-1])
    ),
    "objective-can-rise": lambda: not means_never_raise_the_sum(),
    "every-point-gains": lambda: d2([0], means(line(0, 2), [1, 1], 1)[0]) <= 0,
    "always-optimal": lambda: not (fixed(RECTANGLE, LONG_SIDES) and objective(RECTANGLE, LONG_SIDES) == 16),
    "optimum-is-fixed": lambda: all(fixed(points, best(points, 2)) for points, _ in samples(15, 6)),
    "fixed-points-equal": lambda: not (fixed(RECTANGLE, SHORT_SIDES) and objective(RECTANGLE, SHORT_SIDES) == 4),
    "mean-minimises": means_never_raise_the_sum,
    "mean-minimises-distance": lambda: sum(abs(x - 3) for x in (0, 1, 8)) <= sum(abs(x - 1) for x in (0, 1, 8)),
    "mean-is-a-point": lambda: means(line(0, 2), [1, 1], 1)[0] in line(0, 2),
    "more-clusters-no-worse": lambda: all(
        objective(p, best(p, 3)) <= objective(p, best(p, 2)) for p, _ in samples(5, 5)
    ),
    "more-clusters-any-run": lambda: (
        [objective(p := line(0, 1, 2, 20, 30), end(p, s)) for s in (line(0, 1, 2, 20), line(1, 20, 30))] != [50, 2]
    ),
    "k-equals-n": lambda: all(objective(p, best(p, 3)) == 0 for p, _ in samples(10, 3)),
    "point-moves-once": lambda: not a_point_returns(),
    "cluster-can-empty": lambda: EMPTIES,
    "never-empty": lambda: not EMPTIES,
    "tie-stays": lambda: all(
        d2(x, s[new - 1]) < d2(x, s[2]) for p, s in samples() for x, new in zip(p, assign(p, s, [3] * 7)) if new != 3
    ),
    "tie-always-smallest": lambda: assign(line(0), line(-1, 1), [2]) == [1],
    "any-tie-stays": lambda: assign(line(-1, 1, 0, 20), line(-1, 1, 10), [1, 2, 3, 3])[2] == 3,
    "tie-on-bisector": lambda: all(
        sum((x - m) * (b - a) for x, m, a, b in zip(point, middle(*s[:2]), *s[:2])) == 0
        for points, s in samples()
        for point in points
        if d2(point, s[0]) == d2(point, s[1])
    ),
    "boundary-through-centroids": lambda: on(side(*CORNER[:2]), CORNER[0]),
    "bigger-cluster-pushes": lambda: not on(side(*means(line(-1, 0, 1, 10), [1, 1, 1, 2], 2)), [5]),
    "start-matters": lambda: (
        end(RECTANGLE, RECTANGLE[::2]) == LONG_SIDES and end(RECTANGLE, RECTANGLE[:2]) == SHORT_SIDES
    ),
    "same-start-same-end": lambda: all(
        [list(made.labels) for made in lloyd(*(exact_points(np.array(each, int)) for each in (p, s)), None)] == z
        for p, s, z in runs()
    ),
    "point-order-matters": lambda: any(end(p[::-1], s)[::-1] != z[-1] for p, s, z in runs()),
    "shift-keeps-labels": lambda: all(
        history(*(mapped(each, lambda x, y: [x + 3, y - 8]) for each in (p, s)), None) == z for p, s, z in runs()
    ),
    "stretch-keeps-labels": lambda: (
        assign([[0, 0]], [[1, 0], [0, 2]], None) == assign([[0, 0]], [[10, 0], [0, 2]], None)
    ),
    "cells-convex": cells_are_convex,
    "finds-rings": lambda: fixed(RINGS, [1] * 4 + [2] * 4),
    "all-cells-touch": lambda: touches(row := exact([[0, 0], [2, 0], [4, 0]]), row[0], row[2]),
    "cells-bounded": lambda: assign([[-(10**9), -(10**9)]], CORNER, None) != [1],
    "vertex-equidistant": lambda: on(side(*CORNER[:2]), [3, 3]) and len({d2([3, 3], c) for c in CORNER}) == 1,
    "vertex-is-mean": lambda: means(CORNER, [1, 1, 1], 1) == [[3, 3]],
    "first-pick-uniform": lambda: all(
        sum(in_order(p, [first, other]) for other in range(1, 8)) * 7 == 1 for p, _ in samples(5) for first in (1, 5)
    ),
    "always-farthest": lambda: chances(line(0, 1, 3), [1])[2] == 1,
    "farthest-most-likely": lambda: all(
        max(zip(scores(p, [1, 2]), chances(p, [1, 2])))[1] == max(chances(p, [1, 2])) for p, _ in samples()
    ),
    "twice-as-far": lambda: chances(line(0, 1, 2), [1])[2] == 2 * chances(line(0, 1, 2), [1])[1],
    "never-picked-twice": lambda: all(chances(p, [1, 2])[:2] == [0, 0] for p, _ in samples()),
    "scores-never-rise": lambda: all(b <= a for p, _ in samples() for a, b in zip(scores(p, [1]), scores(p, [1, 2]))),
    "probabilities-never-rise": lambda: chances(line(0, 1, 10), [1, 3])[1] <= chances(line(0, 1, 10), [1])[1],
    "seeding-is-optimal": lambda: not (in_order(RECTANGLE, [1, 3]) and end(RECTANGLE, RECTANGLE[::2]) == LONG_SIDES),
    "orders-equally-likely": lambda: in_order(line(0, 1, 3), [1, 2]) == in_order(line(0, 1, 3), [2, 1]),
    "scaling-keeps-probabilities": lambda: all(
        chances(mapped(p, lambda x, y: [2 * x, 2 * y]), [1, 2]) == chances(p, [1, 2]) for p, _ in samples()
    ),
}
BY_ARGUMENT_ALONE = {"cell-half-planes", "some-cell-unbounded"}


@pytest.mark.parametrize("name", TRIALS)
def test_statement(name):
    assert bool(TRIALS[name]()) == facts_of(3)[name].true


def test_every_statement_has_a_trial():
    assert retired_of(3).keys() == TRIALS.keys() | BY_ARGUMENT_ALONE
