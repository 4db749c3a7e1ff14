"""Named mistakes that several kinds share. Each gives what a student would get by it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from sympy import Rational

from problems.maths.points import Labelling, greatest, manhattan_distance, ratio, root, total
from problems.topics.kmeans.maths.kmeans import Centroids, Clustering, Pass, Rules, costs, reassign, tie_rule
from problems.topics.kmeans.maths.seeding import Draw, Score, nearest_pick

Named: TypeAlias = list[tuple[str, Callable[[Any, Any], Any]]]

IDLE = ("labels-unchanged", "uniform-pick")
TIE_RULES = {
    "tie-to-smallest": Rules(choose=lambda nearest, current: nearest[0]),
    "tie-to-largest": Rules(choose=lambda nearest, current: tie_rule(nearest[::-1], current)),
    "kept-when-not-nearest": Rules(
        choose=lambda nearest, current: current if current and len(nearest) > 1 else tie_rule(nearest, current)
    ),
}
MANHATTAN = Rules(distance=manhattan_distance)

SCORES: dict[str, Score] = {
    "unsquared-scores": lambda distances: root(nearest_pick(distances)),
    "last-pick-only": lambda distances: distances[-1],
    "farthest-pick": lambda distances: distances[greatest(distances)[0] - 1],
}


def retied(right: Pass, rules: Rules) -> Pass | None:
    """Return the same pass under another tie rule, if that changes it."""
    labels = tuple(map(rules.choose, right.nearest, right.before or [None] * len(right.nearest)))
    return None if labels == right.labels else replace(right, after=replace(right.after, labels=labels))


def _under(rules: Rules) -> Callable[[Any, Pass], Pass | None]:
    return lambda given, right: retied(right, rules)


IN_A_PASS: Named = [
    *((name, _under(rules)) for name, rules in TIE_RULES.items()),
    ("manhattan", lambda given, right: reassign(given.points, right.centroids, right.before, MANHATTAN)),
]


def in_the_scores(picks_made: Callable[[Any], int]) -> Named:
    """Return the mistakes in scoring points, for a kind whose working has a `score`.

    `picks_made` is how many picks come before its last draw.
    """

    def scored_by(name: str) -> Callable[[Any, Any], Any]:
        # After one pick the last, the farthest and the nearest are the same.
        always = name == "unsquared-scores"
        return lambda given, working: replace(working, score=SCORES[name]) if always or picks_made(given) > 1 else None

    return [(name, scored_by(name)) for name in SCORES]


def _scaled(clusters: Clustering, divisor: int) -> Centroids:
    return tuple(
        mean and tuple([ratio(x.p * clusters.labels.count(k), x.q * divisor) for x in mean])
        for k, mean in enumerate(clusters.centroids, 1)
    )


def sum_for_mean(clusters: Clustering) -> Centroids:
    return _scaled(clusters, 1)


def divided_by_n(clusters: Clustering) -> Centroids:
    return _scaled(clusters, len(clusters.points))


def coordinates_swapped(clusters: Clustering) -> Centroids:
    return tuple(mean and mean[::-1] for mean in clusters.centroids)


def _swap(number: int, a: int, b: int) -> int:
    return {a: b, b: a}.get(number, number)


def _centroids_swapped(a: int, b: int) -> Callable[[Clustering], Centroids | None]:
    return lambda c: tuple(c.centroids[_swap(k, a, b) - 1] for k in range(1, c.k + 1)) if b <= c.k else None


def _labels_swapped(a: int, b: int) -> Callable[[Clustering], Labelling | None]:
    return lambda c: tuple(_swap(label, a, b) for label in c.labels) if b <= c.k else None


def mean_objective(clusters: Clustering) -> Rational:
    return total(clusters.costs, len(clusters.points))


def unsquared_objective(clusters: Clustering) -> Rational:
    return total(map(root, clusters.costs))


def stale_objective(made: Pass) -> Rational:
    return total(costs(made.after.points, made.labels, made.centroids))


_PAIRS = (1, 2), (1, 3), (2, 3)
OF_MEANS = [
    ("divided-by-n", divided_by_n),
    ("sum-for-mean", sum_for_mean),
    ("coordinates-swapped", coordinates_swapped),
    *(("clusters-swapped", _centroids_swapped(a, b)) for a, b in _PAIRS),
]
OF_LABELS = [("clusters-swapped", _labels_swapped(a, b)) for a, b in _PAIRS]
OF_OBJECTIVE = [("mean-objective", mean_objective), ("unsquared-objective", unsquared_objective)]


def about(clustering: Callable[[Any], Clustering], mistakes: list[Any]) -> Named:
    """Return mistakes about a clustering, adapted to a kind whose working holds one."""

    def applied(mistake: Callable[[Clustering], Any]) -> Callable[[Any, Any], Any]:
        return lambda given, working: mistake(clustering(working))

    return [(name, applied(mistake)) for name, mistake in mistakes]


def first_slip(passes: Sequence[Pass], name: str) -> tuple[int, int, int]:
    """Return where a mistake in the rules first shows: the pass, the point, and the label that it gets."""
    spoil = dict(IN_A_PASS)[name]
    return next(
        (number, point, wrong)
        for number, made in enumerate(passes, 1)
        for point, wrong in enumerate((spoil(made.after, made) or made).labels, 1)
        if wrong != made.labels[point - 1]
    )


def first_misscore(draws: Sequence[Draw], name: str) -> tuple[Draw, int, Rational]:
    """Return where a mistake in the scores first shows: the draw, the point, and the score that it gets."""
    slips = (
        (draw, point, wrong)
        for draw in draws
        for point, wrong in enumerate(replace(draw, score=SCORES[name]).scores, 1)
        if wrong != draw.scores[point - 1]
    )
    # In an unordered question it may show only in another order.
    return next(slips, (draws[0], 1, draws[0].scores[0]))
