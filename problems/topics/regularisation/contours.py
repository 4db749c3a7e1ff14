"""Reading a figure: the contours of the squared error, against the region that ridge or lasso allows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number, Set, Vector
from problems.drawing.sieve import exact_point, exact_points
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.fits import Equations, square_root
from problems.maths.linear import apply, dot, minus, times
from problems.maths.points import Point, Points, places_of, squared_distance, squared_norm
from problems.questions.given import check_length, check_points, needed
from problems.topics.regularisation.contour_layouts import ALLOWED_POINTS, Nearer, layouts
from problems.topics.regularisation.penalties import Penalty, absolute_sum, check_lams, lasso_weights

COMPASS = exact_points([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])


class Contours(Given, frozen=True):
    centre: Annotated[Point, about("the two least-squares weights")]
    xxt: Annotated[Points, about("the matrix XXᵀ, which shapes the contours")]
    penalty: Penalty
    lam: Annotated[Rational, about("of the halved objective; it sets the region's size, and is not printed")]
    candidates: Annotated[Points | None, about("the numbered points to choose from")] = None

    def __post_init__(self) -> None:
        check_length("centre", self.centre, 2, "weights in a figure")
        check_points(centre=[self.centre], xxt=self.xxt, candidates=self.candidates)
        check_lams("lam", self.lam)
        if not (sums := Equations(self.xxt, self.centre)).possible or sums.singular:
            raise InputError("xxt must be square and symmetric, with both eigenvalues above 0")

    def level(self, weights: Point) -> Rational:
        """Return how far the SSE of these weights is above the least."""
        gap = minus(weights, self.centre)
        return dot(gap, apply(self.xxt, gap))


class Reading(Settings, frozen=True):
    penalty: Annotated[Penalty | None, about("unless stated, some students have each, or all the lasso if easy")] = None


@dataclass(frozen=True)
class Touch:
    weights: Point
    level: Rational  # of the contour through them
    lasso: bool
    marked: Points  # in the figure: the solution is never the only point on the region's edge

    @property
    def radius(self) -> Expr:
        return absolute_sum(self.weights) if self.lasso else square_root(squared_norm(self.weights))


def work(g: Contours) -> Touch:
    xy, lasso = apply(g.xxt, g.centre), g.penalty == "lasso"
    weights = lasso_weights(Equations(g.xxt, xy), g.lam) if lasso else Equations(g.xxt, xy, g.lam).weights
    return Touch(weights, g.level(weights), lasso, g.candidates or tuple(sorted({weights, *decoys(g, weights)})))


def number_of(g: Contours, point: Point) -> int:
    if needed(g.candidates, '"candidates"').count(point) != 1:
        raise Undefined("it is not just one of the candidates")
    return (g.candidates or ()).index(point) + 1


def settle(s: Reading) -> Reading:
    s.require(not {"solution", "weights"} <= {*s.asks}, "ask", 'the candidates of "solution" give "weights" away')
    s.require(not s.penalty or "penalty" not in s.asks, "penalty", 'everyone would have one answer to "penalty"')
    s.require(s.penalty != "ridge" or "dropped" not in s.asks, "penalty", "ridge drops no feature")
    return s


def decoys(g: Contours, weights: Point) -> Points:
    """Return the points to mark beside the solution where no candidates are given: the centre, and two on the edge."""
    a, b = weights
    edge: list[Point] = [(-b, a), (b, -a), (-a, -b), (b, a), (-a, b), (a, -b)]
    if g.penalty == "lasso":  # its corners and the middles of its sides
        edge = [times(absolute_sum(weights) / absolute_sum(way), way) for way in COMPASS]
    others = sorted({point for point in edge if squared_distance(point, weights) >= 4})
    return (g.centre, *sorted(others, key=lambda point: squared_distance(point, g.centre))[:2])


def nearer_points(rng: Generator, penalty: Penalty) -> Nearer:
    """Return how many marked points are nearer than the solution: one to three, so that no rank is a good guess.

    A disc's edge has room for two nearer points at most. The rest lie just inside it.
    """
    count = int(rng.integers(1, ALLOWED_POINTS))
    if penalty == "lasso":
        return Nearer(count)
    on_the_edge = int(rng.integers(1, 3)) if count == 2 else min(count, 2)
    return Nearer(on_the_edge, count - on_the_edge)


def propose(rng: Generator, s: Reading) -> Iterator[Contours]:
    # The first weight is dropped, the second, or neither. Unless that is asked, a corner must not be a good guess.
    zero = int(rng.integers(3 if "dropped" in s.asks else 5))
    if "dropped" in s.asks:  # where the penalty is asked too, the disc stands for "neither"
        lasso = "penalty" not in s.asks or zero < 2
    else:
        lasso = rng.random() < (1 / 2 if "penalty" in s.asks else s.level(1, 2 / 3, 2 / 3))
    penalty: Penalty = s.penalty or ("lasso" if lasso else "ridge")
    dropped = zero if penalty == "lasso" and zero < 2 else None
    tilted = s.difficulty != "easy" or penalty == "ridge"  # upright contours leave a disc room for one nearer point
    for layout in layouts(rng, penalty, dropped, nearer_points(rng, penalty), tilted):
        marked = exact_points(rng.permutation(np.vstack([layout.centre, layout.allowed_points])))
        yield Contours(exact_point(layout.centre), exact_points(layout.xxt), penalty, layout.lam, marked)


def nearest_taken(g: Contours, made: Touch) -> Touch | None:
    """Return the working of a student who takes the marked point of the edge that is nearest to the centre."""
    size = absolute_sum if made.lasso else squared_norm
    on_edge = [point for point in made.marked if size(point) == size(made.weights)]
    if not on_edge:
        return None
    return replace(made, weights=min(on_edge, key=lambda point: squared_distance(point, g.centre)))


def inside_taken(g: Contours, made: Touch) -> Point | None:
    """Return the first marked point that lies inside the region, or None if there is none."""
    size = absolute_sum if made.lasso else squared_norm
    return next((point for point in made.marked if size(point) < size(made.weights)), None)


KIND: Kind[Contours, Touch] = Kind(
    name="contours",
    about="Read ridge's or lasso's solution from a figure of the error's contours and the allowed region.",
    given=Contours,
    work=work,
    asks={
        "solution": Ask(
            about="which numbered point has the least error in the region",
            type=lambda g: Number(whole=True, most=len(g.candidates or ())),
            answer=lambda g, made: number_of(g, made.weights),
            mistakes=[
                ("centre-taken", lambda g, made: number_of(g, g.centre)),
                ("inside-taken", lambda g, made: (point := inside_taken(g, made)) and number_of(g, point)),
            ],
            catches=("nearest-taken",),
        ),
        "weights": Ask(
            about="the weights with the least error in the region",
            type=lambda g: Vector((2,), noun="weight vector"),
            answer=lambda g, made: made.weights,
            mistakes=[
                ("centre-taken", lambda g, made: g.centre),
                ("axes-swapped", lambda g, made: made.weights[::-1]),
                ("inside-taken", inside_taken),
            ],
            catches=("nearest-taken",),
            pictured=True,
        ),
        "penalty": Ask(
            about="1 if the region is the lasso's, and 2 if it is ridge's",
            type=lambda g: Number(whole=True, most=2, names=(("lasso", "1"), ("ridge", "2"))),
            answer=lambda g, made: 2 - made.lasso,
            mistakes=[("shapes-swapped", lambda g, made: 1 + made.lasso)],
        ),
        "dropped": Ask(
            about="the features whose weight is 0 at the solution",
            type=lambda g: Set(2, "feature"),
            answer=lambda g, made: places_of(not w for w in made.weights),
            mistakes=[("kept-listed", lambda g, made: places_of(made.weights))],
        ),
    },
    mistakes=[("nearest-taken", nearest_taken)],
    settings=Reading,
    settle=settle,
    propose=propose,
    tabular=False,
)
