"""The Gaussian generative model: its estimates, its boundary and its prediction."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Annotated

import numpy as np
from msgspec.structs import replace as changed
from numpy.random import Generator
from sympy import Expr, Rational, log

from problems.answers import Classes, Line, Matrices, Matrix, Number, Vector
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import Array, exact_point, exact_points, grid_points
from problems.errors import InputError, Undefined
from problems.kind import Ask, Kind, Settings, about
from problems.maths.linear import dot, times
from problems.maths.points import Point, Points, mean, ratio
from problems.topics.bayes import models
from problems.topics.bayes.classes import shuffled_labels
from problems.topics.bayes.normals import Fit, Gaussians, fit, roots_of

CURVED = {"quadratic", "crossings"}
DECIDING = {"boundary", "label", *CURVED}
MOST_MODELS = 2000
GAPS = np.array([(x, y) for x in range(-4, 5) for y in range(-4, 5) if abs(x) + abs(y) > 1])


class Sizes(Settings, frozen=True):
    features: Annotated[int, about("how many features", 1, 2)] = 0
    shared: Annotated[bool | None, about("both classes have one covariance; true unless an ask needs two")] = None
    supplied: Annotated[bool, about("the question gives the prior, means and covariances, and no points")] = False


def settle(s: Sizes) -> Sizes:
    asks = set(s.asks)
    curved, straight = bool(asks & CURVED), bool(asks & {"boundary", "covariance"})
    s.require(not (curved and straight), "ask", "a curved boundary needs a variance for each class, not a shared one")
    s.require(s.shared is not False or not straight, "shared", '"boundary" and "covariance" need a shared covariance')
    s.require(not (s.shared and curved), "shared", '"quadratic" and "crossings" need a variance for each class')
    s.require(s.features < 2 or not curved, "features", '"quadratic" and "crossings" are for one feature')
    s.require(not s.supplied or asks <= DECIDING, "supplied", "it would print what is asked")
    return s.unless_stated(features=1 if curved else s.level(1, 2, 2))


def _offsets(rng: Generator, size: int, features: int) -> Array:
    """Return different small steps from a mean, which add up to 0."""
    reach = 5 if features == 1 else 2
    while True:
        steps = grid_points(rng, size, features, -reach, reach)
        steps[-1] -= steps.sum(axis=0)
        if np.abs(steps).max() <= reach and len({*map(tuple, steps.tolist())}) == size:
            return steps


def _covariance(rng: Generator, features: int) -> Array:
    """Return a random covariance matrix of small whole numbers."""
    if features == 1:
        return rng.integers(1, 7, (1, 1))
    lean = rng.choice([-1, 1])
    return np.asarray([[rng.integers(2, 4), lean], [lean, rng.integers(1, 4)]])


def _easy_gaps(steps: Array) -> Array:
    """Return the differences of the means for which these steps from them give weights in halves at worst."""
    (a, b), (_, d) = steps.T @ steps
    doubled = 2 * len(steps) * GAPS @ [[d, -b], [-b, a]]  # the weights, times twice the determinant
    return np.asarray(GAPS[(doubled % (a * d - b * b) == 0).all(axis=1)] if b and a * d > b * b else [])


def _models(rng: Generator, s: Sizes) -> Iterator[Gaussians]:
    """Yield random models, with no new point."""
    asks, d = set(s.asks), s.features
    separate = asks & CURVED or (asks & {"covariances"} and not asks & {*DECIDING, "covariance"})
    shared = not separate if s.shared is None else s.shared

    while True:
        centres = grid_points(rng, 2, d, -9, 9) if d == 1 else grid_points(rng, 2, d, -3, 4)
        if s.supplied:
            (m0, m1), first, second = exact_points(centres), *[exact_points(_covariance(rng, d)) for _ in range(2)]
            prior = ratio(int(rng.choice(s.level([6], [6], [3, 4, 8, 9]))), 12)
            yield Gaussians(None, None, None, shared, (m0, m1), (first, first if shared else second), prior)
            continue
        # One pair of sizes has too few priors to stop copying.
        y = shuffled_labels(rng, rng.choice(5, 2, False) + 2 if "prior" in asks else s.level((3, 3), (3, 3), (3, 5)))
        steps = np.zeros((len(y), d), int)
        for label in (0, 1):
            steps[y == label] = _offsets(rng, (y == label).sum(), d)
        if d == 2 and shared and asks & DECIDING:
            if not len(gaps := _easy_gaps(steps)):
                continue
            centres[1] = centres[0] + rng.choice(gaps)
        yield Gaussians(exact_points(centres[y] + steps), tuple(y.tolist()), None, shared)


def suits(g: Gaussians, made: Fit, s: Sizes) -> bool:
    """Return whether no point comes twice, the two classes differ in spread, and the inverse is easy."""
    if len(set(g.points or ())) < len(g.points or ()) or (made.covariances[0] == made.covariances[1] and g.points):
        return False
    if not DECIDING & {*s.asks}:
        return True
    if not g.shared and made.used[0] == made.used[1]:
        return False
    return not g.shared or g.features == 1 or bool(made.pooled[0][1] and all(made.w) and max(x.q for x in made.w) <= 5)


def propose(rng: Generator, s: Sizes) -> Iterator[Gaussians]:
    """Yield models, with a new point if its label is asked. That label does not turn on a logarithm's last digits.

    For half of the students it turns on the prior, or if that is even, on whether the covariance is shared.
    """
    if "label" not in s.asks:
        yield from _models(rng, s)
        return
    label, turns = int(rng.integers(2)), bool(rng.integers(2))
    for model in islice(_models(rng, s), MOST_MODELS):
        with suppress(Undefined):
            made = fit(model)
            if suits(model, made, s) and (point := _new_point(rng, made, turns)):
                if (_rough_scores(made, np.array([point], float))[0] > 0) == label:
                    yield changed(model, point=point)
                elif model.y:
                    yield changed(model, point=point, y=tuple(1 - own for own in model.y))


def _rough_scores(made: Fit, points: Array) -> Array:
    """Return the log-odds at these points as floats, which is far quicker. They serve the search, and never a key."""
    covariances, offsets = np.array(made.used, float), points - np.array(made.means, float)[:, None]
    distances = (offsets @ np.linalg.inv(covariances) * offsets).sum(axis=2)
    costs = (distances + np.log(np.linalg.det(covariances))[:, None]) / 2
    return np.asarray(costs[0] - costs[1] + np.log(float(made.odds))).round(9)


def _new_point(rng: Generator, made: Fit, turns: bool) -> Point | None:
    """Return a point near the means' midpoint, whose label a careless student gets wrong just if it `turns`."""
    g = made.g
    points = [int(x) for x in made.midpoint] + grid_points(rng, 7**g.features, g.features, -3, 3)
    scores = _rough_scores(made, points)
    is_kept = abs(scores) > 0.2
    if made.odds != 1:  # nor may the commoner class be the better guess
        is_kept &= ((scores > 0) == bool(made.odds > 1)) == turns
    if g.points and is_kept.any():
        careless = replace(made, odds_power=0) if made.odds != 1 else replace(made, shared=not g.shared)
        is_kept &= (scores * _rough_scores(careless, points) < 0) == turns
    return exact_point(points[is_kept][0]) if is_kept.any() else None


def bisector(g: Gaussians, made: Fit) -> Point:
    """Return the perpendicular bisector of the two means, which ignores the covariance and the prior."""
    return *made.gap, dot(made.gap, made.midpoint)


def equally_far(g: Gaussians, made: Fit) -> list[Expr]:
    """Return the crossings of someone who leaves each density's factor 1/σ out."""
    a, b, c = made.quadratic
    return roots_of(a, b, c - log(made.determinants[0] / made.determinants[1]) / 2)


def own_model(means: Points, covariances: tuple[Points, ...], prior: Rational) -> Fit:
    """Return the model that a student's own estimates make."""
    try:
        return fit(Gaussians(means=(means[0], means[1]), covariances=(covariances[0], covariances[1]), prior=prior))
    except InputError as reason:
        raise Undefined(str(reason)) from None


def boundary_from(g: Gaussians, means: Points, covariance: Points, prior: Rational) -> Point:
    """Return the boundary that follows from a student's own estimates."""
    return own_model(means, (covariance, covariance), prior).boundary


def quadratic_from(g: Gaussians, means: Points, covariances: tuple[Points, ...], prior: Rational) -> Point | None:
    """Return the log-odds' coefficients that follow from a student's own estimates."""
    return None if g.shared else own_model(means, covariances, prior).quadratic


KIND: Kind[Gaussians, Fit] = Kind(
    name="gaussian-nb",
    about="Fit a Gaussian to each class, and find the boundary between them or a new point's label.",
    given=Gaussians,
    work=fit,
    asks={
        "boundary": Ask(
            about="the equation of the boundary, with a shared covariance",
            type=lambda g: Line(g.features),
            answer=lambda g, made: made.boundary,
            mistakes=[("means-bisected", lambda g, made: bisector(g, made) if g.features > 1 else None)],
            catches=["means-bisected"],
            follows={("means", "covariance", "prior"): boundary_from},
        ),
        "means": Ask(
            about="class 0's mean, then class 1's",
            type=lambda g: Vector((2, g.features)),
            answer=lambda g, made: made.means,
            mistakes=[
                ("classes-swapped", lambda g, made: made.means[::-1]),
                ("sum-for-mean", lambda g, made: [*map(times, map(len, made.groups), made.means)] if g.y else None),
            ],
            code=models.means,
        ),
        "covariances": Ask(
            about="each class's own covariance, divided by its size",
            type=lambda g: Matrices(((g.features, g.features),) * 2),
            answer=lambda g, made: made.covariances,
            mistakes=[
                ("classes-pooled", lambda g, made: (made.pooled,) * 2),
                ("classes-swapped", lambda g, made: made.covariances[::-1]),
            ],
            follows={"means": lambda g, own: Fit(g, g.shared, own).covariances},
        ),
        "label": Ask(
            about="the predicted class; a tie predicts 1",
            type=lambda g: Classes(labels=g.classes),
            answer=lambda g, made: made.label,
            mistakes=[("other-covariance", lambda g, made: replace(made, shared=not g.shared).label)],
        ),
        "covariance": Ask(
            about="the shared covariance, divided by n",
            type=lambda g: Matrix(g.features, g.features),
            answer=lambda g, made: made.pooled,
            mistakes=[("one-mean", lambda g, made: Fit(g, True, (mean(g.points),) * 2).pooled if g.points else None)],
            follows={"means": lambda g, own: Fit(g, g.shared, own).pooled},
        ),
        "prior": Ask(
            about="P(y = 1)",
            type=lambda g: Number(),
            answer=lambda g, made: made.prior,
            mistakes=[("other-class", lambda g, made: 1 - made.prior), ("odds-for-prior", lambda g, made: made.odds)],
        ),
        "quadratic": Ask(
            about="a, b and c of the log-odds ax² + bx + c, for one feature with a variance for each class",
            type=lambda g: Vector((3,), listed=True),
            answer=lambda g, made: made.quadratic,
            mistakes=[
                ("classes-swapped", lambda g, made: times(-1, made.quadratic)),
                ("other-covariance", lambda g, made: replace(made, shared=not g.shared).quadratic),
            ],
            follows={("means", "covariances", "prior"): quadratic_from},
        ),
        "crossings": Ask(
            about="the two values of that one feature at which the posteriors are equal, the lesser first",
            type=lambda g: Vector((2,), listed=True),
            answer=lambda g, made: made.crossings,
            mistakes=[("heights-ignored", equally_far)],
            catches=["heights-ignored"],
            follows={"quadratic": if_rounded(lambda g: fit(g).quadratic, lambda g, own: roots_of(*own))},
        ),
    },
    mistakes=[
        ("one-fewer", lambda g, made: replace(made, lost=1) if g.points else None),
        ("prior-dropped", lambda g, made: replace(made, odds_power=0)),
        ("prior-inverted", lambda g, made: replace(made, odds_power=-1)),
    ],
    settings=Sizes,
    settle=settle,
    propose=propose,
    suits=suits,
)
