"""The perceptron's givens, and its run on them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from sympy import Rational

from problems.drawing.two_classes import check_labelled
from problems.errors import Undefined
from problems.kind import Given, about
from problems.maths.linear import ZERO, apply, dot, plus
from problems.maths.points import Point, Points
from problems.maths.separators import classes_of, signed
from problems.questions.given import needed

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

    def is_mistake(self, at: int, score: Rational) -> bool:
        return self.is_positive(score) != (self.y[at] == 1) or (self.zero == "mistake" and score.p == 0)

    def scores(self, w: Point) -> Point:
        return apply(self.points, w)

    def score(self, w: Point) -> Rational:
        return dot(w, needed(self.point, '"point"'))

    def label(self, w: Point) -> int:
        return classes_of(self.y)[self.is_positive(self.score(w))]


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
    converges: bool | None = None  # to weights that make no mistake, if that is known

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
        if wrong := g.is_mistake(at, score):
            if (at, w) in seen and not g.updates:
                return Run(g.start, visits, "the run returns to an earlier state, so it never stops", False)
            seen.add((at, w))
            w, updates = plus(w, rows[at]), updates + 1
        visits.append(Visit(at + 1, score, w if wrong else None))
        at, right = 0 if wrong and restarting else (at + 1) % len(rows), 0 if wrong else right + 1
    fits = right == len(rows) or not any(g.is_mistake(*scored) for scored in enumerate(g.scores(w)))
    return Run(g.start, visits, converges=fits)
