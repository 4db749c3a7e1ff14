"""Reading a figure: the contours of the squared error, against the region that ridge or lasso allows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number, Set, Vector
from problems.drawing.sieve import exact_point, exact_points, nonzero
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.fits import Equations, square_root
from problems.maths.linear import apply, dot, minus, plus, solve, times
from problems.maths.points import Point, Points, places_of, ratio, squared_distance, squared_norm
from problems.questions.given import check_length, check_points, needed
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
        """How far their SSE is above the least."""
        gap = minus(weights, self.centre)
        return dot(gap, apply(self.xxt, gap))


class Reading(Settings, frozen=True):
    penalty: Annotated[Penalty | None, about("unless stated, some students have each")] = None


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
    """The centre, and the two points nearest to it among a few others on the region's edge."""
    a, b = weights
    edge: list[Point] = [(-b, a), (b, -a), (-a, -b), (b, a), (-a, b), (a, -b)]
    if g.penalty == "lasso":  # its corners and the middles of its sides
        edge = [times(absolute_sum(weights) / absolute_sum(way), way) for way in COMPASS]
    others = sorted({point for point in edge if squared_distance(point, weights) >= 4})
    return (g.centre, *sorted(others, key=lambda point: squared_distance(point, g.centre))[:2])


def propose(rng: Generator, s: Reading) -> Iterator[Contours]:
    """From the solution backwards: there XXᵀ(centre − w) is λ times the penalty's slope."""
    zero = int(rng.integers(3))  # the first weight is dropped, the second, or neither
    # Where both are asked, the disc stands for "neither".
    lasso = ("penalty" not in s.asks or zero < 2) if "dropped" in s.asks else rng.integers(2)
    penalty: Penalty = s.penalty or ("lasso" if lasso else "ridge")
    while True:
        (a, d), b = rng.integers(1, s.level(3, 4, 6), 2), s.level(0, 1, 1) * int(nonzero(rng, 1, ()))
        slope = w = nonzero(rng, 4, 2)
        lam = ratio(int(rng.integers(1, 9)), 2)
        if penalty == "lasso":
            slope, lam = 2 * np.sign(w), 4 * lam
            if zero < 2:  # at a corner the slope may be anything between those of the two sides
                w += np.sign(w)
                w[zero], slope[zero] = 0, rng.integers(-1, 2)
        if a * d <= b * b:
            continue
        xxt, weights = exact_points([[a, b], [b, d]]), exact_point(w)
        gap = solve(xxt, times(lam, exact_point(slope, 2 if penalty == "lasso" else 1)))
        if 4 <= squared_norm(gap) <= 20 and all(x.q <= 2 for x in gap):
            given = Contours(plus(weights, gap), xxt, penalty, lam)
            marked = (weights, *decoys(given, weights)) if "solution" in s.asks else ()
            yield replace(given, candidates=tuple([marked[at] for at in rng.permutation(len(marked))]) or None)


def suits(g: Contours, made: Touch, s: Reading) -> bool:
    """The marked points stand apart, and the wrong ones on the edge are plainly outside the touching contour."""
    (a, b), (_, d) = g.xxt
    if made.level * max(a, d) > 25 * (a * d - b * b):  # reaching over 5 from its centre, it would coarsen the grid
        return False
    marked = made.marked
    clear = all(2 * g.level(point) >= 3 * made.level for point in marked if point not in (g.centre, made.weights))
    return clear and all(g.centre) and all(squared_distance(*pair) >= 4 for pair in combinations(marked, 2))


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
            mistakes=[("centre-taken", lambda g, made: number_of(g, g.centre))],
        ),
        "weights": Ask(
            about="the weights with the least error in the region",
            type=lambda g: Vector((2,), noun="weight vector"),
            answer=lambda g, made: made.weights,
            mistakes=[("centre-taken", lambda g, made: g.centre), ("axes-swapped", lambda g, made: made.weights[::-1])],
            pictured=True,
        ),
        "penalty": Ask(
            about="1 if the region is the lasso's, and 2 if it is ridge's",
            type=lambda g: Number(whole=True, most=2),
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
    settings=Reading,
    settle=settle,
    propose=propose,
    suits=suits,
    tabular=False,
)
