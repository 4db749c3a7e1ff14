"""Every answer again, by the plainest method, sharing no code with the product."""

from fractions import Fraction
from itertools import permutations, product
from math import prod

from tests.topics.floats import close
from tests.topics.kmeans import ideas


def exact(value):
    return (
        [exact(item) for item in value] if isinstance(value, list) else Fraction(value) if value is not None else None
    )


def d2(a, b):
    return sum((x - y) ** 2 for x, y in zip(a, b))


def means(points, labels, k):
    groups = [[p for p, z in zip(points, labels) if z == cluster] for cluster in range(1, k + 1)]
    return [[sum(axis) / len(group) for axis in zip(*group)] if group else None for group in groups]


def assign(points, centroids, labels):
    def best(point, now):
        return min((d2(point, c), k != now, k) for k, c in enumerate(centroids, 1) if c)[2]

    return [best(point, now) for point, now in zip(points, labels or [0] * len(points))]


def objective(points, labels):
    centroids = means(points, labels, max(labels))
    return sum(d2(point, centroids[z - 1]) for point, z in zip(points, labels))


def history(points, centroids, labels):
    """The labels after each pass."""
    passes = []
    while not passes or passes[-1] != labels:
        labels = passes[-1] if passes else labels
        passes.append(assign(points, centroids, labels))
        centroids = means(points, passes[-1], len(centroids))
    return passes


def scores(points, picks):
    return [min(d2(point, points[pick - 1]) for pick in picks) for point in points]


def chances(points, picks):
    return [score / sum(scores(points, picks)) for score in scores(points, picks)]


def in_order(points, picks):
    return prod(chances(points, picks[:at])[picks[at] - 1] for at in range(1, len(picks))) / len(points)


def side(near, far):
    """The half-space, from the two squared distances at the origin and at each unit point."""
    origin = [0] * len(near)
    units = [[int(axis == at) for axis in range(len(near))] for at in range(len(near))]
    constant = d2(origin, far) - d2(origin, near)
    return [d2(unit, near) - d2(unit, far) + constant for unit in units] + [constant]


def touches(centroids, a, b):
    """Is some stretch of the bisector of a and b strictly nearer to them than to the rest?"""
    middle = [(x + y) / 2 for x, y in zip(a, b)]
    others = [c for c in centroids if c not in (a, b)]
    if len(a) == 1:
        return all(d2(middle, a) < d2(middle, c) for c in others)

    def lead(t, c):
        point = [middle[0] + t * (a[1] - b[1]), middle[1] + t * (b[0] - a[0])]
        return d2(point, c) - d2(point, a)

    cuts = sorted({lead(0, c) / (lead(0, c) - lead(1, c)) for c in others if lead(0, c) != lead(1, c)}) or [0]
    trials = [cuts[0] - 1, cuts[-1] + 1, *((s + t) / 2 for s, t in zip(cuts, cuts[1:]))]  # noqa: RUF007
    return any(all(lead(t, c) > 0 for c in others) for t in trials)


def scaled(row, signed):
    lead = next(x for x in row if x)
    return [x / (abs(lead) if signed else lead) for x in row]


def agrees(kind, ask, given, stored):
    """Is this answer, as the key stores it, right for these data?"""
    if kind in ideas.EXPECTED:
        return close(ideas.EXPECTED[kind](ask, given), stored)
    points, centroids, labels = exact(given.get("points")), exact(given.get("centroids")), given.get("labels")
    answer, k = exact(stored), len(centroids) if centroids else max(labels or [0])
    if kind in ("assign", "step", "lloyd"):
        first = centroids or means(points, labels, k)
        passes = history(points, first, labels)
        new = passes[-1 if kind == "lloyd" else 0]
        return answer == {
            "labels": new,
            "moved": [i for i, (a, b) in enumerate(zip(labels or new, new), 1) if a != b],
            "tied": [i for i, p in enumerate(points, 1) if len({*sorted(d2(p, c) for c in first if c)[:2]}) == 1],
            "centroids": first if kind == "step" and labels else means(points, new, k),
            "objective": objective(points, new),
            "iterations": len(passes),
            "sums": [sum(mean or ()) for mean in means(points, new, k)],
        }[ask]  # fmt: skip
    match kind, ask:
        case "centroid", _:
            return answer == (means(points, labels, k) if ask == "centroids" else objective(points, labels))
        case "new-point", _:
            [label] = assign([exact(given["point"])], means(points, labels, k), None)
            after = means([*points, exact(given["point"])], [*labels, label], k)
            return answer == {"label": label, "centroids": after, "x_sum": sum(mean[0] for mean in after if mean)}[ask]
        case "optimum", "converged":
            still = [assign(points, means(points, z, max(z)), z) == z for z in given["candidates"]]
            return answer == [number for number, holds in enumerate(still, 1) if holds]
        case "optimum", _:
            every = list(product(range(1, max(map(max, given["candidates"])) + 1), repeat=len(points)))
            # Renumbering changes no objective, so the labellings in which the clusters appear in order are enough.
            in_turn = (z for z in every if list(dict.fromkeys(z)) == list(range(1, max(z) + 1)))
            return answer == (len(every) if ask == "count" else min(objective(points, z) for z in in_turn))
        case "bisector", _:
            a, b = (centroids[at - 1] for at in given["pair"])
            if ask == "slope":
                return answer * (b[1] - a[1]) == a[0] - b[0]
            if ask == "midpoint":
                return d2(answer, a) == d2(answer, b) == d2(a, b) / 4
            return scaled(answer, False) == scaled(side(a, b), False)
        case "voronoi", "labels":
            return answer == assign(points, centroids, None)
        case "voronoi", "vertex":
            return {d2(answer, c) for c in centroids[:3]} == {min(d2(answer, c) for c in centroids)}
        case "voronoi", _:
            own = centroids[given["cluster"] - 1]
            if ask == "neighbours":
                return answer == [s for s, c in enumerate(centroids, 1) if c != own and touches(centroids, own, c)]
            return [scaled(row, True) for row in answer] == [scaled(side(own, c), True) for c in centroids if c != own]
        case "kpp-next", _:
            each = chances(points, given["chosen"])
            left = {i: chance for i, chance in enumerate(each, 1) if i not in given["chosen"]}
            return answer == {
                "least_likely": [i for i in left if left[i] == min(left.values())],
                "probability": each[given.get("target", 1) - 1],
                "probabilities": each,
                "scores": scores(points, given["chosen"]),
                "most_likely": [i for i, chance in enumerate(each, 1) if chance == max(each)],
            }[ask]  # fmt: skip
        case "kpp-sequence", "unordered":
            return answer == sum(in_order(points, order) for order in permutations(given["sequence"]))
        case "kpp-sequence", _:
            return answer == in_order(points, given["sequence"]) * (len(points) if ask == "conditional" else 1)
    raise AssertionError(f"no independent answer for {kind}: {ask}")
