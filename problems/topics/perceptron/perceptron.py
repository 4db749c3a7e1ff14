"""A run of the perceptron."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from sympy import Rational

from problems.answers import Classes, Number, Vector
from problems.drawing.linear_models import BATCH
from problems.drawing.sieve import Array, exact_point, exact_points, nonzero
from problems.drawing.two_classes import check_labelled
from problems.errors import Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import ZERO, dot, plus
from problems.maths.points import Point, Points
from problems.maths.separators import classes_of, signed
from problems.questions.given import needed
from problems.topics.perceptron import models

MAX_UPDATES, MAX_VISITS = 1000, 50_000
Rule = Literal["positive", "negative", "mistake"]
Zero = Annotated[Rule, about("a score of 0 predicts +1, predicts −1, or is a mistake for either label")]


class Perceptron(Given, frozen=True):
    points: Points
    y: tuple[int, ...]
    w: Annotated[Point | None, about("where to start; zero unless stated")] = None
    updates: Annotated[int, about("stop after so many updates", 1, MAX_UPDATES)] | None = None
    point: Annotated[Point | None, about("a new point to label")] = None
    zero: Zero = "positive"

    def __post_init__(self) -> None:
        check_labelled(self.points, self.y, w=self.w, point=self.point)

    @property
    def start(self) -> Point:
        return self.w or (ZERO,) * len(self.points[0])

    def is_positive(self, score: Rational) -> bool:
        return bool(score.p > 0 or (score.p == 0 and self.zero != "negative"))

    def score(self, w: Point) -> Rational:
        return dot(w, needed(self.point, '"point"'))

    def label(self, w: Point) -> int:
        return classes_of(self.y)[self.is_positive(self.score(w))]


class Running(Settings, frozen=True):
    n: Annotated[int, about("how many points", 3, 6)] = 0
    dimensions: Annotated[int, about("how many coordinates each point has", 2, 3)] = 2
    updates: Annotated[int, about("stop after so many updates", 1, 5)] = 0
    zero: Zero = "positive"


@dataclass(frozen=True)
class Visit:
    number: int
    score: Rational
    after: Point | None  # the weights, if they changed


@dataclass(frozen=True)
class Run:
    start: Point
    visits: list[Visit]
    endless: str = ""  # why it has no result

    @property
    def trace(self) -> Points:
        if self.endless:
            raise Undefined(f'{self.endless}. Give "updates" to stop it sooner')
        return tuple([visit.after for visit in self.visits if visit.after])

    @property
    def weights(self) -> Point:
        return (self.start, *self.trace)[-1]


def run(g: Perceptron, restarting: bool = False, most_visits: int = MAX_VISITS) -> Run:
    rows, w, visits = signed(g.points, g.y), g.start, list[Visit]()
    at, right, updates, seen = 0, 0, 0, set()
    while right < len(rows) and updates != g.updates:
        if updates > MAX_UPDATES or len(visits) == most_visits:
            return Run(g.start, visits, f"the run takes more than {MAX_UPDATES} updates or {most_visits} visits")
        score = dot(w, g.points[at])
        wrong = g.is_positive(score) != (g.y[at] == 1) or (g.zero == "mistake" and score.p == 0)
        if wrong:
            if (at, w) in seen and not g.updates:
                return Run(g.start, visits, "the run returns to an earlier state, so it never stops")
            seen.add((at, w))
            w, updates = plus(w, rows[at]), updates + 1
        visits.append(Visit(at + 1, score, w if wrong else None))
        at, right = 0 if wrong and restarting else (at + 1) % len(rows), 0 if wrong else right + 1
    return Run(g.start, visits)


def trace(g: Perceptron, made: Run) -> Points:
    if not made.trace:
        raise Undefined("the run makes no update")
    if len(made.trace) != len(run(g).trace):  # a mistaken run, which the answer's shape already rules out
        raise Undefined("it has another number of updates")
    return made.trace


def settle(settings: Running) -> Running:
    s = settings.unless_stated(n=settings.level(3, 4, 5))
    if "mistakes" in s.asks:
        s.require("trace" not in s.asks, "ask", 'the length of "trace" gives "mistakes" away')
        s.require(not s.updates, "updates", 'it gives "mistakes" away')
    return s.unless_stated(updates=s.level(2, 3, 4)) if "trace" in s.asks else s


def _separable(rng: Generator, s: Running, nearest: int) -> Iterator[tuple[Array, tuple[int, ...]]]:
    """Different points of both classes. One scores at most `nearest`, since a long run needs a narrow margin."""
    for _ in range(1000):
        points = rng.integers(-3, 4, (BATCH, s.n, s.dimensions))
        scores = (points * nonzero(rng, 5, (BATCH, 1, s.dimensions))).sum(axis=2)
        different = np.diff(np.sort(points @ 10 ** np.arange(s.dimensions)), axis=1).all(axis=1)
        mixed = scores.all(axis=1) & (scores.min(axis=1) * scores.max(axis=1) < 0)
        for at in np.flatnonzero(different & mixed & (abs(scores).min(axis=1) <= nearest)):
            yield points[at], tuple(np.sign(scores[at]).tolist())


def propose(rng: Generator, s: Running) -> Iterator[Perceptron]:
    # Both are fixed first, or the commonest count and label would be worth guessing.
    count = s.updates or s.level(2, 3, 4) + (int(rng.integers(3)) if "mistakes" in s.asks else 0)
    label = rng.choice((-1, 1))
    for points, y in _separable(rng, s, 1 if count > 2 else 5):
        g = Perceptron(exact_points(points), y, updates=s.updates or None, zero=s.zero)
        made = run(g, most_visits=(count + 2) * s.n)
        if made.endless or len(made.trace) != count or not any(made.weights):
            continue
        if "label" in s.asks:
            g = replace(g, point=exact_point(nonzero(rng, 4, s.dimensions)))
        if not g.point or (g.point not in g.points and g.label(made.weights) == label):
            yield g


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
    },
    mistakes=[
        ("update-on-zero", lambda g, made: under("mistake", g)),
        ("zero-as-positive", lambda g, made: under("positive", g)),
        ("zero-as-negative", lambda g, made: under("negative", g)),
        ("restarted", lambda g, made: run(g, restarting=True)),
        ("one-pass", lambda g, made: Run(made.start, made.visits[: len(g.y)])),
    ],
    settings=Running,
    settle=settle,
    propose=propose,
)
