"""What ridge and lasso share: their givens and settings, and the lasso's exact minimiser."""

from itertools import product
from typing import Annotated, Any, Literal

from numpy.random import Generator
from sympy import Rational

from problems.drawing import linear_models
from problems.drawing.sieve import exact_point, nonzero
from problems.errors import InputError, Undefined
from problems.kind import about
from problems.maths.fits import Equations
from problems.maths.linear import ZERO, apply, minus, solve
from problems.maths.points import Point, ratio, total

MAX_SEARCHED = 6  # every pattern of signs may be tried
Penalty = Literal["ridge", "lasso"]


def check_lams(name: str, *lams: Rational) -> None:
    if any(lam < 0 for lam in lams):
        raise InputError(f"{name} must not be negative")


class Penalised(linear_models.Model, frozen=True, kw_only=True):
    w: Annotated[Point | None, about("where the loss is taken; otherwise at the best weights")] = None
    lam: Annotated[Rational, about("the penalty's factor λ")]

    def __post_init__(self) -> None:
        super().__post_init__()
        check_lams("lam", self.lam)


def penalised(
    rng: Generator, s: linear_models.Sizes, lam: int, added: int, wanted: linear_models.Wanted
) -> dict[str, Any]:
    """Return givens for one λ. `added` is what goes on the diagonal of the equations that the student solves."""
    given = next(linear_models.labelled(rng, s, added, wanted), None)
    s.require(given, "n", "no suitable points were found")
    w = exact_point(nonzero(rng, 3, s.size)) if "loss" in s.asks and "weights" not in s.asks else None
    return {**(given or {}), "lam": ratio(lam), "w": w}


def absolute_sum(weights: Point) -> Rational:
    return total(map(abs, weights))


def lasso_weights(sums: Equations, threshold: Rational) -> Point:
    """Return the weights that minimise SSE/2 + threshold·‖w‖₁.

    There Xy − XXᵀw is the threshold times the weight's sign, or within the threshold where the weight is 0.
    """
    if sums.perpendicular:
        shrunk = [b - max(-threshold, min(threshold, b)) for b in sums.xy]
        return tuple([b / a if b else ZERO for a, b in zip(sums.diagonal, shrunk)])
    size = len(sums.xy)
    if max(map(abs, sums.xy)) <= threshold and threshold:
        return (ZERO,) * size
    if sums.singular:
        raise Undefined("the features are linearly dependent, so the lasso may have many solutions")
    if size > MAX_SEARCHED:
        raise Undefined(f"the lasso is solved for at most {MAX_SEARCHED} features that are not perpendicular")
    for signs in product((0, 1, -1), repeat=size):
        # A weight without a sign has the equation w = 0 in place of its own.
        rows = [sums.xxt[at] if sign else [ratio(int(at == j)) for j in range(size)] for at, sign in enumerate(signs)]
        weights = solve(list(map(tuple, rows)), [(b - sign * threshold) * abs(sign) for b, sign in zip(sums.xy, signs)])
        pulls = minus(sums.xy, apply(sums.xxt, weights))
        if all(sign * w >= 0 and abs(pull) <= threshold for sign, w, pull in zip(signs, weights, pulls)):
            return weights
    raise AssertionError("a strictly convex objective has a minimiser")
