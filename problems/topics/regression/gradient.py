"""One step of gradient descent on the squared error, or one pass in batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import Annotated

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number, Vector
from problems.drawing import linear_models
from problems.drawing.sieve import exact_point, exact_points, nonzero
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError, Undefined
from problems.kind import Ask, Kind, about
from problems.maths.fits import Fit, square_root
from problems.maths.linear import ZERO, combination, dot, least_squares, minus, times
from problems.maths.points import Point, Points, greatest, mean, ratio, squared_norm
from problems.questions.given import check_length, check_numbers, check_points, needed
from problems.topics.regression import models

MAX_STEPS = 25  # each one lengthens the exact fractions
STEP_BOTTOMS = (10, 20, 50, 100)  # a drawn step size is 1 over one of these
STARTS_TRIED, LARGEST_DENOMINATOR = 64, 12  # where the step must fit a point
MOVING = {"weights", "prediction", "norm"}  # the asks that need the step to be taken
Halved = Annotated[bool, about("the loss is half the sum of squared errors, so its gradient has no factor 2")]
Averaged = Annotated[bool, about("a pass in batches returns the mean of the weights after each step, not the last")]


class Gradient(linear_models.Model, frozen=True):
    w: Annotated[Point | None, about("where to start; zero unless stated")] = None
    step: Annotated[Rational | None, about("the step size η")] = None
    halved: Halved = False
    batch: Annotated[int, about("one pass in consecutive batches of so many points", 1)] | None = None
    averaged: Averaged = False
    arrows: Annotated[Points | None, about("the directions to choose from")] = None
    lands_on: Annotated[int | None, about("in place of `step`: the point that the new weights fit exactly")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.step is not None and self.step <= 0:
            raise InputError("step must be above 0")
        if len(self.batches) > MAX_STEPS:
            raise InputError(f"a pass may have at most {MAX_STEPS} steps. Raise batch")
        check_numbers("lands_on", [self.lands_on], len(self.points), "the points")
        if self.lands_on and (self.step or self.batch):
            raise InputError('lands_on decides the size of one step, so it goes with neither "step" nor "batch"')
        check_points(arrows=self.arrows)
        for arrow in self.arrows or ():
            check_length("each of the arrows", arrow, self.size, "weights")
            if not any(arrow):
                raise InputError("an arrow of length 0 has no direction")

    @property
    def start(self) -> Point:
        return self.w or (ZERO,) * self.size

    @property
    def batches(self) -> list[slice]:
        count = len(self.points)
        return [slice(at, at + (self.batch or count)) for at in range(0, count, self.batch or count)]

    def step_size(self, gradient: Point) -> Rational | None:
        """Return η, as it is given, or such that a step against this gradient fits the point `lands_on` exactly."""
        if not self.lands_on:
            return self.step
        error, slope = self.fit(self.start).errors[self.lands_on - 1], dot(gradient, self.features[self.lands_on - 1])
        if error * slope <= 0:
            raise Undefined("no step against the gradient fits that point exactly")
        return error / slope

    def nearest_arrow(self, direction: Point) -> int:
        # The cosine's square, with its sign, ranks the angles and needs no root.
        along = [(dot(arrow, direction), squared_norm(arrow)) for arrow in needed(self.arrows, '"arrows"')]
        best, *tied = greatest([product * abs(product) / size for product, size in along])
        if tied or not any(direction):
            raise Undefined("no one arrow is nearest to the step's direction")
        return best


class Descending(linear_models.Sizes, frozen=True):
    halved: Halved = False
    batch: Annotated[int, about("make one pass in consecutive batches of so many points", 1, 7)] = 0
    averaged: Averaged = False
    twist: Twist = None


@dataclass(frozen=True)
class Step:
    numbers: range  # of the batch's points
    fit: Fit
    gradient: Point
    size: Rational | None
    after: Point


@dataclass(frozen=True)
class Descent:
    steps: list[Step]
    result: Point | None

    @property
    def weights(self) -> Point:
        return needed(self.result, '"step"')

    @property
    def gradient(self) -> Point:
        return self.steps[0].gradient

    @property
    def downhill(self) -> Point:
        return times(-1, self.gradient)

    @property
    def norm(self) -> Expr:
        return square_root(squared_norm(self.weights))


def descend(g: Gradient, sign: int = 1, divided: bool = False) -> Descent:
    """Return the steps of gradient descent and its result. Only named mistakes set `sign` or `divided`."""
    steps, weights, features = [], g.start, g.features
    for batch in g.batches if g.step else g.batches[:1]:
        fit = Fit(features[batch], g.y[batch], weights)
        factor = ratio(sign * (2 - g.halved), len(fit.y) if divided else 1)
        gradient = times(factor, combination(fit.errors, fit.features))
        size = g.step_size(gradient)
        weights = minus(weights, times(size or 0, gradient))
        steps.append(Step(range(1, len(features) + 1)[batch], fit, gradient, size, weights))
    return Descent(steps, steps[0].size and (mean([step.after for step in steps]) if g.averaged else weights))


def stepped(g: Gradient, gradient: Point) -> Point | None:
    size = g.step_size(gradient)
    return minus(g.start, times(size, gradient)) if size and len(g.batches) == 1 else None


def settle(settings: Descending) -> Descending:
    s = settings.sized(n=(3, 3, 4), weights=(1 + ("direction" in settings.asks), 2, 2))
    s.require(s.size == 2 or "direction" not in s.asks, "dimensions", 'the arrows of "direction" need two weights')
    s.require(s.batch < s.n, "batch", f"a batch must be smaller than all {s.n} points")
    s.require(not s.batch or ceil(s.n / s.batch) <= 4, "batch", "more than 4 steps are too many to work by hand")
    s.require(s.batch or not s.averaged, "averaged", 'it needs "batch", since one step has nothing to average')
    has_room = MOVING & {*s.asks} and "direction" not in s.asks and s.size > 1 and not s.batch
    return with_twist(s, has_room, 'new weights to find, at least two of them, with no "batch" and no "direction"')


def descends(g: Gradient) -> bool:
    """Return whether each step lowers the loss of its batch, and the new weights lower the loss of all the points."""
    made = descend(g)
    each_falls = all(Fit(step.fit.features, step.fit.y, step.after).sse < step.fit.sse for step in made.steps)
    return each_falls and g.fit(made.weights).sse < g.fit(g.start).sse


def with_step(rng: Generator, g: Gradient, s: Descending) -> Gradient | None:
    """Return these data with a round step size that is small enough to descend, or None if there is none."""
    # Several steps, or a root, need short fractions.
    usual = [10] if s.batch or "norm" in s.asks else s.level([10, 20], [10, 20], [20, 50])
    first = int(rng.choice(usual))
    stepped_data = (replace(g, step=ratio(1, bottom)) for bottom in STEP_BOTTOMS if bottom >= first)
    return next(filter(descends, stepped_data), None)


def with_a_landing(rng: Generator, g: Gradient) -> Gradient | None:
    """Return these data with a start, and a point that a descending step fits by weights with small denominators."""
    features, starts = np.array(g.features, int), nonzero(rng, 3, (STARTS_TRIED, g.size))
    errors = starts @ features.T - np.array(g.y, int)
    half_gradients = errors @ features
    slopes = half_gradients @ features.T  # of each point's prediction, along each start's gradient
    denominators = abs(slopes) // np.maximum(np.gcd(errors * np.gcd.reduce(half_gradients, axis=1)[:, None], slopes), 1)
    # The loss falls as long as the step is less than twice the one to the least loss along the gradient.
    lengths, curvatures = (np.square(array).sum(axis=1, keepdims=True) for array in (half_gradients, slopes))
    descends_there = (errors * slopes > 0) & (abs(errors) * curvatures < 2 * lengths * abs(slopes))
    is_short = (denominators <= LARGEST_DENOMINATOR) & (abs(half_gradients).max(axis=1, keepdims=True) <= 30)
    found = np.argwhere(descends_there & is_short & errors.all(axis=1, keepdims=True)).tolist()
    return replace(g, w=exact_point(starts[found[0][0]]), lands_on=found[0][1] + 1) if found else None


def rank_from_start(g: Gradient) -> int:
    """Return how many of the arrows lie more nearly along the starting weights than the step's own arrow does."""
    arrows, downhill = g.arrows or (), descend(g).downhill
    own = max(arrows, key=lambda arrow: dot(arrow, downhill))
    return sum(1 for arrow in arrows if dot(arrow, g.start) > dot(own, g.start))


def propose(rng: Generator, s: Descending) -> Iterator[Gradient]:
    moves = MOVING & {*s.asks}
    # How the right arrow lies to the start is drawn first. Along it, the step would be that from 0 too.
    wanted_rank = int(rng.integers(1, 4)) if "direction" in s.asks else 0
    for given in linear_models.labelled(rng, s):
        if "direction" in s.asks:
            a, b = rng.permutation([(1, 1), (1, 2), (1, 3), (2, 3)][rng.integers(4)])
            given["arrows"] = exact_points(rng.permutation([(a, b), (-b, a), (-a, -b), (b, -a)]))
        w = exact_point(nonzero(rng, 6 if s.size == 1 else 3, s.size))
        unmoved = Gradient(**given, w=w, halved=s.halved, batch=s.batch or None, averaged=s.averaged)
        if unmoved.arrows:  # from a start that is far from the best weights, descent would mostly head towards 0
            best = least_squares(unmoved.features, unmoved.y)
            unmoved = replace(unmoved, w=exact_point(np.rint(np.array(best, float)).astype(int) + nonzero(rng, 1, 2)))
            if rank_from_start(unmoved) != wanted_rank:
                continue
        proposal = with_a_landing(rng, unmoved) if s.twist else with_step(rng, unmoved, s) if moves else unmoved
        if proposal:
            yield proposal


def suits(g: Gradient, made: Descent, s: Descending) -> bool:
    if g.arrows:  # the right arrow must be plain to see: within about 26 degrees
        arrow = g.arrows[g.nearest_arrow(made.downhill) - 1]
        if 5 * dot(arrow, made.gradient) ** 2 < 4 * squared_norm(arrow) * squared_norm(made.gradient):
            return False
    if {"weights", "norm"} <= {*s.asks} and made.weights == (made.norm,):  # the second part would repeat the first
        return False
    return all(made.steps[0].fit.errors) and all(0 < abs(slope) <= 60 for slope in made.gradient)


def changed(g: Gradient, **changes: object) -> Descent:
    return descend(replace(g, **changes))


def misscaled(g: Gradient, sign: int = 1, divided: bool = False, **changes: object) -> Descent:
    """Return the descent with a wrong multiple of the gradient. A step that must fit a point would make up for that."""
    return descend(replace(g, lands_on=None, **changes), sign, divided)


def along_one_point(g: Gradient, made: Descent) -> Descent | None:
    """Return the descent of a student who fits the point by a step against the gradient of its own error alone."""
    if not g.lands_on:
        return None
    place = g.lands_on - 1
    return Descent(made.steps, stepped(g, times(made.steps[0].fit.errors[place], g.features[place])))


SCALES = ("factor-2-dropped", "factor-2-added", "uphill")
CATCHES = (*SCALES, "iterates-averaged", "last-iterate", "one-batch", "one-point-alone")
KIND: Kind[Gradient, Descent] = Kind(
    name="gradient",
    about="One step of gradient descent on the squared error, or one pass in batches.",
    given=Gradient,
    work=descend,
    asks={
        "weights": linear_models.weights_ask(
            "the weights after the step or the pass", CATCHES, follows={"gradient": stepped}
        ),
        "gradient": Ask(
            about="the gradient at the start; with `batch`, that of the first batch",
            type=lambda g: Vector((g.size,), noun="vector"),
            answer=lambda g, made: made.gradient,
            catches=(*SCALES, "one-batch"),
            code=models.gradient,
        ),
        "prediction": linear_models.prediction_ask(*CATCHES),
        "norm": Ask(
            about="the length of the new weights",
            type=lambda g: Number(),
            answer=lambda g, made: made.norm,
            catches=CATCHES,
            # One weight's size shows no work, and many students' slips would share it.
            follows={"weights": lambda g, weights: square_root(squared_norm(weights)) if g.size > 1 else None},
        ),
        "direction": Ask(
            about="which of the drawn arrows the first step follows most nearly",
            type=lambda g: Number(whole=True, most=len(g.arrows or ())),
            answer=lambda g, made: g.nearest_arrow(made.downhill),
            catches=("start-ignored",),
            pictured=True,
        ),
    },
    mistakes=[
        ("factor-2-dropped", lambda g, made: None if g.halved else misscaled(g, halved=True)),
        ("factor-2-added", lambda g, made: misscaled(g, halved=False) if g.halved else None),
        ("uphill", lambda g, made: misscaled(g, sign=-1)),
        ("start-ignored", lambda g, made: changed(g, w=None) if any(g.start) else None),
        ("mean-for-sum", lambda g, made: misscaled(g, divided=True)),
        ("one-point-alone", along_one_point),
        ("one-batch", lambda g, made: changed(g, batch=None) if g.batch else None),
        ("iterates-averaged", lambda g, made: changed(g, averaged=True) if g.batch and not g.averaged else None),
        ("last-iterate", lambda g, made: changed(g, averaged=False) if g.averaged else None),
    ],
    settings=Descending,
    settle=settle,
    propose=propose,
    suits=suits,
)
