"""The k nearest neighbours: their vote, their mean, and how often the vote is wrong."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Rational, pi

from problems.answers import Classes, Number, Set
from problems.drawing.sieve import Array, exact_point, exact_points, grid_points
from problems.drawing.twists import Twist, with_twist
from problems.kind import Ask, Kind, Settings, about
from problems.maths.points import Point, manhattan_distance, ratio, total
from problems.topics.trees import models
from problems.topics.trees.neighbours import Knn, Search, product_as_nearness, product_once

RATES = {"loo", "training"}
FAR = 10**6  # farther than any two drawn points are apart
PATIENCE = 1500  # tries at inner products, whose mistakes may not all show when k is nearly n
WRONG_DISTANCES = ("manhattan", "greatest-product", "product-once")


class Sizes(Settings, frozen=True):
    n: Annotated[int, about("how many training points", 4, 10)] = 0
    k: Annotated[int, about("how many neighbours", 1, 7)] = 0
    dimensions: Annotated[int, about("how many coordinates", 1, 3)] = 0
    twist: Twist = None


def settle(settings: Sizes) -> Sizes:
    asks, s = set(settings.asks), with_twist(settings, settings.dimensions != 1, "more than one dimension")
    is_large = s.difficulty == "hard" and not s.twist and not asks & RATES
    is_on_a_line = s.difficulty == "easy" and not s.twist and asks & RATES
    s = s.unless_stated(
        k=s.level(1, 3, 3) if asks == {"loo"} else 5 if is_large else 3,
        dimensions=2 if "exposed" in asks else 1 if is_on_a_line else 3 if is_large else 2,
    )
    voted = asks - {"mean", "neighbours"}
    s.require(not voted or "mean" not in asks, "ask", '"mean" needs numbers as labels, and a vote needs classes')
    s.require(not voted or s.k % 2, "k", "a vote between two classes needs an odd k")
    s.require(s.k > 1 or "training" not in asks, "k", "with one neighbour the training error is always 0")
    s.require(s.dimensions == 2 or "exposed" not in asks, "dimensions", '"exposed" is an area in the plane')
    s.require(not s.n or s.n >= s.k + 2, "n", f"k = {s.k} needs at least {s.k + 2} points")
    return s


def _distance_tables(grid: Array, with_products: bool) -> list[Array]:
    """Return the squared distances between all these points, and then the distances by each named mistake."""
    differences, products = grid[:, None] - grid, grid @ grid.T
    squared = (differences**2).sum(axis=2)
    if with_products:
        return [squared, -products, squared + products]
    return [squared, abs(differences).sum(axis=2)] if grid.shape[1] > 1 else [squared]


def _voters(distances: Array, n: int, ask: str) -> tuple[Array, Array]:
    """Return, for each point that the ask predicts, the training points from the nearest, and their distances."""
    rows = (distances[:n, :n] if ask in RATES else distances[n:, :n]).copy()
    if ask in RATES:
        np.fill_diagonal(rows, FAR if ask == "loo" else -FAR)
    return rows.argsort(axis=1, kind="stable"), np.sort(rows, axis=1)


def _telling_labels(rng: Generator, tables: list[Array], s: Sizes, errors: dict[str, int]) -> Array | None:
    """Return labels 0 and 1 for all but the last point, which is the new one, or None if no labels will do.

    They give the wanted numbers of errors, and each mistaken distance changes every vote or count that is asked for.
    No point's last neighbour may tie with the next.
    """
    n = len(tables[0]) - 1
    labellings = np.arange(1, 2**n - 1)[:, None] >> np.arange(n) & 1
    for ask in s.asks:
        (order, rising), *mistaken = [_voters(table, n, ask) for table in tables]
        if (rising[:, s.k - 1] == rising[:, s.k]).any():
            return None
        if ask not in ("label", *RATES):
            continue
        votes = [2 * labellings[:, own[:, : s.k]].sum(axis=2) > s.k for own in (order, *(own for own, _ in mistaken))]
        right, *wrong = [(vote != labellings).sum(axis=1) if ask in RATES else vote[:, 0] for vote in votes]
        is_kept = right == errors[ask] if ask in RATES else np.ones(len(right), bool)
        for answer in wrong:
            is_kept &= answer != right
        labellings = labellings[is_kept]
    # Nor may the commoner class be worth guessing.
    if not RATES & {*s.asks}:
        labellings = labellings[abs(2 * labellings.sum(axis=1) - n) <= 1]
    return rng.choice(labellings) if len(labellings) else None


def propose(rng: Generator, s: Sizes) -> Iterator[Knn]:
    """Yield data. The twist gives only inner products, from which the student must recover the distances."""
    # One size has too few error rates to stop copying.
    n = s.n or max(s.level(5, 6, 6 if s.twist else 7), s.k + 2) + (int(rng.integers(3)) if "loo" in s.asks else 1)
    reach = 12 if s.dimensions == 1 else 6 if "exposed" in s.asks else 4
    for attempt in range(20_000):
        if attempt % 200 == 0:  # some counts cannot be had at some sizes
            errors = {"loo": int(rng.integers(1, n)), "training": int(rng.integers(1, 5))}
        grid = grid_points(rng, n + 1, s.dimensions, -reach, reach)
        products = bool(s.twist) and attempt < PATIENCE
        if {"label", *RATES} & {*s.asks}:
            y = _telling_labels(rng, _distance_tables(grid, products), s, errors)
        elif "mean" in s.asks:
            y = rng.choice(np.arange(-5, 25), n, replace=False)
        else:
            y = rng.permutation(np.arange(n) % 2 ^ rng.integers(2))
        if y is not None:
            point = exact_point(grid[n]) if {*s.asks} - RATES else None
            yield Knn(exact_points(grid[:n]), exact_point(y), s.k, point, products)


def suits(g: Knn, made: Search, s: Sizes) -> bool:
    """Return whether there is no tie for the last neighbour, and the neighbours do not all vote alike."""
    if g.point is None:
        return True
    if "exposed" in s.asks and not made.exposed:
        return False
    split = g.k == 1 or len(set(made.labels(made.neighbours))) > 1
    return split and sum(gap.p <= made.reach.p for gap in made.distances) == g.k


def by_manhattan(g: Knn, made: Search) -> Search | None:
    """Return the search by Manhattan distance, if the student sees positions with more than one coordinate."""
    return replace(made, distance=manhattan_distance) if len(g.points[0]) > 1 and not g.products else None


def by_products(distance: Callable[[Point, Point], Rational], g: Knn, made: Search) -> Search | None:
    """Return the search by this mistaken use of inner products, if those are what the student sees."""
    return replace(made, distance=distance) if g.products else None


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
            catches=WRONG_DISTANCES,
            code=models.knn_label,
        ),
        "neighbours": Ask(
            about="the k nearest points",
            type=lambda g: Set(len(g.points)),
            answer=lambda g, made: sorted(made.neighbours),
            mistakes=[("farthest-taken", lambda g, made: sorted(made.ranking[-g.k :]))],
            catches=WRONG_DISTANCES,
        ),
        "mean": Ask(
            about="the mean of the neighbours' labels, for regression",
            type=lambda g: Number(),
            answer=lambda g, made: made.mean,
            mistakes=[
                ("sum-for-mean", lambda g, made: made.mean * g.k if g.k > 1 else None),
                ("all-averaged", lambda g, made: total(g.y, len(g.y))),
            ],
            catches=["sum-for-mean", "all-averaged", *WRONG_DISTANCES],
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
            catches=["held-out-counted", *WRONG_DISTANCES],
            code=models.leave_one_out,
        ),
        "training": Ask(
            about="how many training points are misclassified, when each is its own neighbour",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: made.errors(False),
            mistakes=[("itself-left-out", lambda g, made: made.errors(True))],
            catches=["itself-left-out", *WRONG_DISTANCES],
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
    mistakes=[
        ("manhattan", by_manhattan),
        ("greatest-product", lambda g, made: by_products(product_as_nearness, g, made)),
        ("product-once", lambda g, made: by_products(product_once, g, made)),
    ],
    settings=Sizes,
    settle=settle,
    propose=propose,
    suits=suits,
)
