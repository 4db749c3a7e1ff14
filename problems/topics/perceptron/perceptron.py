"""A run of the perceptron."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator

from problems.answers import Classes, Number, Vector
from problems.drawing.linear_models import BATCH
from problems.drawing.sieve import Array, exact_points, nonzero
from problems.errors import Undefined
from problems.kind import Ask, Kind, Settings, about
from problems.maths.points import Points
from problems.maths.separators import classes_of
from problems.topics.perceptron import models
from problems.topics.perceptron.runs import Perceptron, Rule, Run, Zero, run


class Running(Settings, frozen=True):
    n: Annotated[int, about("how many points", 3, 6)] = 0
    dimensions: Annotated[int, about("how many coordinates each point has", 2, 3)] = 2
    updates: Annotated[int, about("stop after so many updates", 1, 5)] = 0
    zero: Zero = "positive"


def converges(g: Perceptron, made: Run) -> int:
    if made.converges is None:
        raise Undefined(made.endless)
    return int(made.converges)


def trace(g: Perceptron, made: Run) -> Points:
    if not made.trace:
        raise Undefined("the run makes no update")
    if len(made.trace) != len(run(g).trace):  # a mistaken run, which the answer's shape already rules out
        raise Undefined("it has another number of updates")
    return made.trace


def settle(settings: Running) -> Running:
    s = settings.unless_stated(n=settings.level(3, 4, 5))
    s.require("converges" not in s.asks or len(s.asks) == 1, "ask", 'the others would give "converges" away')
    if "mistakes" in s.asks:
        s.require("trace" not in s.asks, "ask", 'the length of "trace" gives "mistakes" away')
        s.require(not s.updates, "updates", 'it gives "mistakes" away')
    return s.unless_stated(updates=s.level(2, 3, 4)) if "trace" in s.asks else s


def _separable(rng: Generator, s: Running, nearest: int) -> Iterator[tuple[Array, tuple[int, ...]]]:
    """Yield different points of both classes, with their labels.

    One scores at most `nearest`, since a long run needs a narrow margin.
    """
    for _ in range(1000):
        points = rng.integers(-3, 4, (BATCH, s.n, s.dimensions))
        scores = (points * nonzero(rng, 5, (BATCH, 1, s.dimensions))).sum(axis=2)
        different = np.diff(np.sort(points @ 10 ** np.arange(s.dimensions)), axis=1).all(axis=1)
        mixed = scores.all(axis=1) & (scores.min(axis=1) * scores.max(axis=1) < 0)
        for at in np.flatnonzero(different & mixed & (abs(scores).min(axis=1) <= nearest)):
            yield points[at], tuple(np.sign(scores[at]).tolist())


def _ending_or_not(rng: Generator, s: Running) -> Iterator[Perceptron]:
    """Yield runs, half of which do not converge. Those cycle, or with `updates` they are cut short."""
    wanted, count = bool(rng.integers(2)), s.updates or s.level(3, 4, 5)
    for points, y in _separable(rng, s, 1 if count > 2 else 5):
        if not wanted and not s.updates:
            y = (*y[:-1], -y[-1])
        g = Perceptron(exact_points(points), y, updates=s.updates or None, zero=s.zero)
        made = run(g, most_visits=(count + 1) * s.n)
        if made.converges is wanted and len({*y}) == 2 and sum(bool(visit.after) for visit in made.visits) == count:
            yield g


def propose(rng: Generator, s: Running) -> Iterator[Perceptron]:
    if "converges" in s.asks:
        yield from _ending_or_not(rng, s)
        return
    fewest = 3 if s.zero == "mistake" else 2  # there the first point always costs an update
    # Both are fixed first, or the commonest count and label would be worth guessing.
    count = s.updates or s.level(fewest, 3, 4) + (int(rng.integers(3)) if "mistakes" in s.asks else 0)
    label = rng.choice((-1, 1))
    for points, y in _separable(rng, s, 1 if count > 2 else 5):
        g = Perceptron(exact_points(points), y, updates=s.updates or None, zero=s.zero)
        made = run(g, most_visits=(count + 2) * s.n)
        if made.endless or len(made.trace) != count or not any(made.weights):
            continue
        first_pass = one_pass(g, made).weights
        if first_pass == made.weights and not s.updates:
            continue
        if "label" not in s.asks:
            yield g
            continue
        for point in exact_points(nonzero(rng, 4, (10, s.dimensions))):
            asked = replace(g, point=point)
            tells = first_pass == made.weights or asked.label(first_pass) != label
            if point not in g.points and asked.label(made.weights) == label and tells:
                yield asked
                break


def one_pass(g: Perceptron, made: Run) -> Run:
    return Run(made.start, made.visits[: len(g.y)])


def under(rule: Rule, g: Perceptron) -> Run | None:
    return None if g.zero == rule else run(replace(g, zero=rule))


CATCHES = ("update-on-zero", "zero-as-positive")
KIND: Kind[Perceptron, Run] = Kind(
    name="perceptron",
    about="Run the perceptron until it makes no more mistakes, or for a number of updates.",
    given=Perceptron,
    work=run,
    asks={
        "weights": Ask(
            about="the weights at the end",
            type=lambda g: Vector((len(g.start),), noun="weight vector"),
            answer=lambda g, made: made.weights,
            catches=CATCHES,
            code=models.perceptron,
        ),
        "trace": Ask(
            about="the weights after each update",
            type=lambda g: Vector((len(run(g).trace), len(g.start)), noun="weight vector"),
            answer=trace,
            catches=CATCHES,
        ),
        "mistakes": Ask(
            about="how many updates it makes",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: len(made.trace),
        ),
        "label": Ask(
            about="the label that the final weights give to `point`",
            type=lambda g: Classes(labels=classes_of(g.y)),
            answer=lambda g, made: g.label(made.weights),
        ),
        "converges": Ask(
            about="1 if it ends with every point right, and 0 if it cycles or if `updates` are too few",
            type=lambda g: Classes(labels=(0, 1)),
            answer=converges,
        ),
    },
    mistakes=[
        ("update-on-zero", lambda g, made: under("mistake", g)),
        ("zero-as-positive", lambda g, made: under("positive", g)),
        ("zero-as-negative", lambda g, made: under("negative", g)),
        ("restarted", lambda g, made: run(g, restarting=True)),
        ("one-pass", one_pass),
    ],
    settings=Running,
    settle=settle,
    propose=propose,
)
