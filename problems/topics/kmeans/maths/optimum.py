"""The best of all labellings."""

from math import lcm

from problems.errors import Undefined
from problems.maths.points import Points
from problems.topics.kmeans.maths.kmeans import Clustering

MAX_POINTS = 12


def best_clustering(points: Points, k: int) -> Clustering:
    """Return the clustering with the least objective.

    It is found by dynamic programming over subsets of the points, in 3ⁿ steps and not Kⁿ.
    """
    n = len(points)
    if n > MAX_POINTS:
        raise Undefined(f"the search of all labellings is limited to {MAX_POINTS} points, and there are {n}")
    # The objective is a constant less Σ |cluster's sum|² / size. Scaled up, these gains are whole numbers.
    unit, sizes = lcm(*(x.q for point in points for x in point)), lcm(*range(1, n + 1))
    sums = [(0,) * len(points[0])]
    for point in points:
        sums += [tuple([s + x.p * unit // x.q for s, x in zip(subset, point)]) for subset in sums]
    gains = [sum([s * s for s in sums[subset]]) * sizes // max(subset.bit_count(), 1) for subset in range(1 << n)]
    known: dict[tuple[int, int], tuple[int, tuple[int, ...]]] = {}

    def split(subset: int, clusters: int) -> tuple[int, tuple[int, ...]]:
        if clusters == 1 or not subset:
            return gains[subset], (subset,)
        if (subset, clusters) not in known:
            rest = others = subset & (subset - 1)  # the lowest point is in the first cluster
            found: tuple[int, tuple[int, ...]] = gains[subset], (subset,)
            while rest:
                gain, parts = split(rest, clusters - 1)
                if gain + gains[subset ^ rest] > found[0]:
                    found = gain + gains[subset ^ rest], (subset ^ rest, *parts)
                rest = (rest - 1) & others
            known[subset, clusters] = found
        return known[subset, clusters]

    parts = split((1 << n) - 1, min(k, n))[1]
    labels = tuple(next(label for label, part in enumerate(parts, 1) if part >> i & 1) for i in range(n))
    return Clustering(points, labels, k)
