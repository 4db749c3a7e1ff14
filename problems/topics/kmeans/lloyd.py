"""Lloyd's algorithm, run to convergence."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from numpy.random import Generator

from problems.answers import Number, Vector
from problems.answers.exact import are_floats
from problems.kind import Ask, Kind
from problems.maths.points import Point, total
from problems.topics.kmeans import mistakes, models, runs, starts
from problems.topics.kmeans.centroid import means_type
from problems.topics.kmeans.maths.kmeans import COURSE_RULES, Centroids, Clustering, Pass, Rules, lloyd
from problems.topics.kmeans.settings import Running
from problems.topics.kmeans.step import Outset, labels_type

Run: TypeAlias = tuple[Pass, ...]


def run(given: Outset, rules: Rules = COURSE_RULES) -> Run:
    return lloyd(given.points, given.first_centroids, given.labels, rules)


def ending(passes: Run) -> Clustering:
    return passes[-1].after


def sums(centroids: Centroids) -> Point:
    return tuple([total(centroid or ()) for centroid in centroids])


def under(rules: Rules) -> Callable[[Outset, Run], Run | None]:
    """Return the mistake of running under another tie rule, which can be made only where that changes a pass."""

    def mistaken_run(given: Outset, passes: Run) -> Run | None:
        return run(given, rules) if any(made.tied and mistakes.retied(made, rules) for made in passes) else None

    return mistaken_run


def settle(s: Running) -> Running:
    # Few runs on six points take five passes.
    n = (8, 8, 9) if "iterations" in s.asks else (6, 7, 9)
    return starts.sized(s.unless_stated(start="centroids"), n, k=(2, 2, 3))


def propose(rng: Generator, settings: Running) -> Iterator[Outset]:
    for points, centroids, labels in runs.for_a_run(rng, settings):
        yield Outset(points, labels, centroids)


def suits(given: Outset, passes: Run, s: Running) -> bool:
    kept = [[centroid for centroid in made.centroids if centroid] for made in passes]
    apart = all(len(set(centroids)) == len(centroids) for centroids in kept)
    return apart and len(passes) in runs.passes_of(s) and len(kept[-1]) == s.k - s.empty


def ties_survive(given: Outset, passes: Run) -> bool:
    """Return whether every tie in the run is also a tie in floats. One between centroids such as 1/3 is not."""
    return all(are_floats(made.centroids) for made in passes if made.tied)


EARLY = "stopped-after-one-pass"
KIND: Kind[Outset, Run] = Kind(
    name="lloyd",
    about="Lloyd's algorithm, run until a pass changes nothing.",
    given=Outset,
    work=run,
    asks={
        "labels": Ask(
            about="the final labels",
            type=labels_type,
            answer=lambda g, passes: ending(passes).labels,
            code=models.lloyd,
            floats=ties_survive,
            mistakes=[
                ("labels-unchanged", lambda g, passes: g.labels),
                *mistakes.about(ending, mistakes.OF_LABELS),
            ],
            catches=(EARLY, "labels-unchanged"),
        ),
        "centroids": Ask(
            about="the final centroids",
            type=means_type,
            answer=lambda g, passes: ending(passes).centroids,
            mistakes=[
                ("stale-centroids", lambda g, passes: g.centroids),
                *mistakes.about(ending, mistakes.OF_MEANS),
            ],
            catches=(EARLY, "stale-centroids", "sum-for-mean", "divided-by-n"),
            follows={"labels": lambda g, labels: g.clustered(labels).centroids},
        ),
        "iterations": Ask(
            about="how many passes, with the last",
            type=lambda g: Number(whole=True),
            answer=lambda g, passes: len(passes),
            mistakes=[
                ("iterations-off-by-one", lambda g, passes: len(passes) - 1),
                ("iterations-off-by-one", lambda g, passes: len(passes) + 1),
            ],
        ),
        "objective": Ask(
            about="the final objective",
            type=lambda g: Number(),
            answer=lambda g, passes: ending(passes).objective,
            mistakes=mistakes.about(ending, mistakes.OF_OBJECTIVE),
            catches=(EARLY, "mean-objective", "unsquared-objective"),
            follows={"labels": lambda g, labels: g.clustered(labels).objective},
        ),
        "sums": Ask(
            about="the sum of each final centroid's coordinates; 0 for a dropped cluster",
            type=lambda g: Vector((g.k,), listed=True),
            answer=lambda g, passes: sums(ending(passes).centroids),
            mistakes=[("divided-by-n", lambda g, passes: sums(mistakes.divided_by_n(ending(passes))))],
            catches=(EARLY, "divided-by-n"),
            follows={"labels": lambda g, labels: sums(g.clustered(labels).centroids)},
        ),
    },
    mistakes=[
        (EARLY, lambda g, passes: passes[:1]),
        *((name, under(rules)) for name, rules in mistakes.TIE_RULES.items()),
        ("manhattan", lambda g, passes: run(g, mistakes.MANHATTAN)),
    ],
    idle=mistakes.IDLE,
    settings=Running,
    settle=settle,
    propose=propose,
    suits=suits,
)
