"""Which labellings of a few points a perceptron can learn."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
from numpy.random import Generator

from problems.answers import Set
from problems.drawing.linear_models import Intercept
from problems.drawing.sieve import Array, exact_point, exact_points, grid_points
from problems.drawing.two_classes import check_labelled
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.halfplanes import whole_multiple
from problems.maths.linear import apply, with_constant
from problems.maths.points import Point, Points, places_of
from problems.maths.separators import Inseparable, optimum, signed

MAX_LABELLINGS = 16


class Labelled(Given, frozen=True):
    points: Points
    labellings: Annotated[tuple[tuple[int, ...], ...], about("a row of labels for each data set")]
    intercept: Intercept = False

    def __post_init__(self) -> None:
        if not 0 < len(self.labellings) <= MAX_LABELLINGS:
            raise InputError(f"labellings must hold 1 to {MAX_LABELLINGS} rows")
        for labels in self.labellings:
            check_labelled(self.points, labels)


class Placing(Settings, frozen=True):
    intercept: Annotated[bool | None, about("a constant 1 is the first feature; unless stated, only when easy")] = None
    gates: Annotated[bool, about("the points are the four pairs of 0 and 1, so a labelling is a logic gate")] = False


class Verdict(NamedTuple):
    """The verdict on one labelling: weights that separate it and their scores, or else the points that prevent it."""

    w: Point | None
    scores: Point = ()
    blocking: tuple[int, ...] = ()


def verdicts(g: Labelled, intercept: bool) -> list[Verdict]:
    found, features = [], with_constant(g.points, intercept)
    for labels in g.labellings:
        try:
            w = exact_point(whole_multiple(optimum(signed(features, labels)).w))
            found.append(Verdict(w, apply(features, w)))
        except Inseparable as proof:
            found.append(Verdict(None, blocking=tuple(sorted(place + 1 for place in proof.places))))
    return found


def separable(found: list[Verdict]) -> list[int]:
    return places_of(verdict.w for verdict in found)


def settle(s: Placing) -> Placing:
    s.require(not s.gates or s.intercept is not False, "gates", "with no intercept, the point (0, 0) always scores 0")
    return s


def _points(rng: Generator, s: Placing) -> Array:
    """Return points apart from the origin. Two hard ones are on one line through it, which ties their labels."""
    if s.gates:
        return np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    points = grid_points(rng, s.level(4, 4, 5), 2, -3, 3)
    if s.difficulty == "hard":
        points[1] = points[0] * rng.choice((2, -2, -1))
    return rng.permutation(points)


def propose(rng: Generator, s: Placing) -> Iterator[Labelled]:
    """Yield four labellings. Which are separable is drawn first, so that no answer is worth guessing."""
    intercept = (s.gates or s.difficulty == "easy") if s.intercept is None else s.intercept
    wanted = rng.integers(1, 15) >> np.arange(4) & 1
    while intercept and wanted.sum() < 2:  # four points have only two labellings that no line separates
        wanted[rng.integers(4)] = 1
    for _ in range(200):
        points = _points(rng, s)
        if len(np.unique(points, axis=0)) < len(points) or not (s.gates or points.any(axis=1).all()):
            continue
        codes = rng.permutation(np.arange(1, 2 ** len(points) - 1))
        pools: tuple[list[tuple[int, ...]], ...] = ([], [])
        for labels in map(tuple, (2 * (codes[:, None] >> np.arange(len(points)) & 1) - 1).tolist()):
            [verdict] = verdicts(Labelled(exact_points(points), (labels,)), intercept)
            pools[bool(verdict.w)].append(labels)
            if len(pools[1]) >= wanted.sum() and len(pools[0]) >= 4 - wanted.sum():
                yield Labelled(exact_points(points), tuple(pools[way].pop() for way in wanted), intercept)
                break


KIND: Kind[Labelled, list[Verdict]] = Kind(
    name="separability",
    about="Tell which of several labellings of the same points a perceptron can learn.",
    given=Labelled,
    work=lambda g: verdicts(g, g.intercept),
    asks={
        "separable": Ask(
            about="the labellings that some weights separate, with no score of 0",
            type=lambda g: Set(len(g.labellings), "labelling"),
            answer=lambda g, found: separable(found),
            mistakes=[
                ("intercept-assumed", lambda g, found: None if g.intercept else separable(verdicts(g, True))),
                ("intercept-dropped", lambda g, found: separable(verdicts(g, False)) if g.intercept else None),
                ("others-listed", lambda g, found: places_of(not verdict.w for verdict in found)),
            ],
            catches=("intercept-assumed", "intercept-dropped"),
        ),
    },
    settings=Placing,
    settle=settle,
    propose=propose,
)
