"""The k nearest neighbours: their vote, their mean, and how often the vote is wrong."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import pi

from problems.answers import Classes, Number, Set
from problems.drawing.sieve import Array, exact_point, exact_points, grid_points
from problems.kind import Ask, Kind, Settings, about
from problems.maths.points import manhattan_distance, ratio, total
from problems.topics.trees import models
from problems.topics.trees.neighbours import Knn, Search

RATES = {"loo", "training"}


class Sizes(Settings, frozen=True):
    n: Annotated[int, about("how many training points", 4, 10)] = 0
    k: Annotated[int, about("how many neighbours", 1, 7)] = 0
    dimensions: Annotated[int, about("how many coordinates", 1, 3)] = 0


def settle(settings: Sizes) -> Sizes:
    asks = set(settings.asks)
    s = settings.unless_stated(
        k=settings.level(1, 3, 3) if asks == {"loo"} else settings.level(3, 3, 3 if asks & RATES else 5),
        dimensions=2 if "exposed" in asks else settings.level(1, 2, 2) if asks & RATES else settings.level(2, 2, 3),
    )
    voted = asks - {"mean", "neighbours"}
    s.require(not voted or "mean" not in asks, "ask", '"mean" needs numbers as labels, and a vote needs classes')
    s.require(not voted or s.k % 2, "k", "a vote between two classes needs an odd k")
    s.require(s.k > 1 or "training" not in asks, "k", "with one neighbour the training error is always 0")
    s.require(s.dimensions == 2 or "exposed" not in asks, "dimensions", '"exposed" is an area in the plane')
    s.require(not s.n or s.n >= s.k + 2, "n", f"k = {s.k} needs at least {s.k + 2} points")
    return s


def _with_errors(rng: Generator, points: Array, k: int, wanted: dict[str, int]) -> Array | None:
    """Return labels 0 and 1 that give the wanted numbers of errors.

    Return None if there are none, or if some point's last neighbour ties with the next.
    """
    n, gaps = len(points), ((points[:, None] - points) ** 2).sum(axis=2)
    order, rising = gaps.argsort(axis=1), np.sort(gaps, axis=1)
    firsts = {ask: int(ask == "loo") for ask in wanted}  # each point is its own nearest
    if any((rising[:, first + k - 1] == rising[:, first + k]).any() for first in firsts.values()):
        return None
    labels = np.arange(1, 2**n - 1)[:, None] >> np.arange(n) & 1
    for ask, first in firsts.items():
        votes = 2 * labels[:, order[:, first : first + k]].sum(axis=2) > k
        labels = labels[(votes != labels).sum(axis=1) == wanted[ask]]
    return rng.choice(labels) if len(labels) else None


def propose(rng: Generator, s: Sizes) -> Iterator[Knn]:
    # One size has too few error rates to stop copying.
    n = s.n or max(s.level(5, 6, 7), s.k + 2) + (int(rng.integers(3)) if "loo" in s.asks else 1)
    reach = 12 if s.dimensions == 1 else 6 if "exposed" in s.asks else 4
    for attempt in range(20_000):
        if attempt % 200 == 0:  # some counts cannot be had at some sizes
            counts = {"loo": int(rng.integers(1, n)), "training": int(rng.integers(1, 5))}
        grid = grid_points(rng, n + 1, s.dimensions, -reach, reach)
        wanted = {ask: count for ask, count in counts.items() if ask in s.asks}
        bits = _with_errors(rng, grid[:n], s.k, wanted) if wanted else rng.permutation(np.arange(n) % 2)
        if bits is None:
            continue
        y = rng.choice(np.arange(-5, 25), n, replace=False) if "mean" in s.asks else bits ^ rng.integers(2)
        yield Knn(exact_points(grid[:n]), exact_point(y), s.k, exact_point(grid[n]) if {*s.asks} - RATES else None)


def suits(g: Knn, made: Search, s: Sizes) -> bool:
    """Return whether there is no tie for the last neighbour, and the neighbours do not all vote alike."""
    if g.point is None:
        return True
    if "exposed" in s.asks and not made.exposed:
        return False
    split = g.k == 1 or len(set(made.labels(made.neighbours))) > 1
    return split and sum(gap.p <= made.reach.p for gap in made.distances) == g.k


KIND: Kind[Knn, Search] = Kind(
    name="knn",
    about="Find a point's k nearest neighbours and predict from them, or count the rule's errors.",
    given=Knn,
    work=Search,
    asks={
        "label": Ask(
            about="the class that the neighbours vote for",
            type=lambda g: Classes(labels=pair) if (pair := Search(g).classes) else Number(whole=True),
            answer=lambda g, made: made.vote(made.neighbours),
            catches=["manhattan"],
            code=models.knn_label,
        ),
        "neighbours": Ask(
            about="the k nearest points",
            type=lambda g: Set(len(g.points)),
            answer=lambda g, made: sorted(made.neighbours),
            mistakes=[("farthest-taken", lambda g, made: sorted(made.ranking[-g.k :]))],
            catches=["manhattan"],
        ),
        "mean": Ask(
            about="the mean of the neighbours' labels, for regression",
            type=lambda g: Number(),
            answer=lambda g, made: made.mean,
            mistakes=[
                ("sum-for-mean", lambda g, made: made.mean * g.k if g.k > 1 else None),
                ("all-averaged", lambda g, made: total(g.y, len(g.y))),
            ],
            catches=["sum-for-mean", "all-averaged", "manhattan"],
            follows={"neighbours": lambda g, own: total(Search(g).labels(own), g.k) if len(own) == g.k else None},
            code=models.knn_mean,
        ),
        "loo": Ask(
            about="the leave-one-out error rate",
            type=lambda g: Number(),
            answer=lambda g, made: ratio(made.errors(True), len(g.y)),
            mistakes=[
                ("held-out-counted", lambda g, made: ratio(made.errors(False), len(g.y))),
                ("count-for-rate", lambda g, made: made.errors(True)),
                ("accuracy-for-error", lambda g, made: 1 - ratio(made.errors(True), len(g.y))),
            ],
            catches=["held-out-counted", "manhattan"],
            code=models.leave_one_out,
        ),
        "training": Ask(
            about="how many training points are misclassified, when each is its own neighbour",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: made.errors(False),
            mistakes=[("itself-left-out", lambda g, made: made.errors(True))],
            catches=["itself-left-out", "manhattan"],
        ),
        "exposed": Ask(
            about="the area in which one more point of the other class would change the label",
            type=lambda g: Number(),
            answer=lambda g, made: made.exposed,
            mistakes=[
                ("nearest-taken", lambda g, made: pi * min(made.distances) if g.k > 1 else None),
                ("squared-twice", lambda g, made: pi * made.reach**2),
            ],
            catches=["nearest-taken", "squared-twice"],
        ),
    },
    mistakes=[("manhattan", lambda g, made: replace(made, distance=manhattan_distance) if g.points[0][1:] else None)],
    settings=Sizes,
    settle=settle,
    propose=propose,
    suits=suits,
)
