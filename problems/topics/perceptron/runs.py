"""The perceptron's givens, and its run on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from dataclasses import replace as replace_fields
from itertools import islice, takewhile
from typing import Annotated, Literal

from msgspec.structs import replace
from sympy import Rational

from problems.drawing.two_classes import check_labelled
from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.linear import ZERO, apply, dot, minus, plus
from problems.maths.points import Point, Points
from problems.maths.separators import classes_of, signed
from problems.questions.given import check_numbers, needed

MAX_UPDATES, MAX_VISITS = 1000, 50_000
Rule = Literal["positive", "negative", "mistake"]
Zero = Annotated[Rule, about("a score of 0 predicts +1, predicts −1, or is a mistake for either label")]
# What a student takes a withheld point's yx to be: the change in the weights, the new weights, or nothing at all.
Recovery = Literal["change", "weights", "nothing"]


class Perceptron(Given, frozen=True):
    """The training points, and the rules of the perceptron's run."""

    points: Points
    y: tuple[int, ...]
    w: Annotated[Point | None, about("where to start; zero unless stated")] = None
    updates: Annotated[int, about("stop after so many updates", 1, MAX_UPDATES)] | None = None
    point: Annotated[Point | None, about("a new point to label")] = None
    zero: Zero = "positive"
    withheld: Annotated[
        int | None, about("the number of a point to hide; the question gives the weights after its first update")
    ] = None

    def __post_init__(self) -> None:
        check_labelled(self.points, self.y, w=self.w, point=self.point)
        check_numbers("withheld", [self.withheld], len(self.points), "points")
        if self.withheld:
            *earlier, first_visit = islice(visits_of(self), self.withheld)
            if not first_visit.after or (self.updates and count_updates(earlier) >= self.updates):
                raise InputError("withheld must be a point that causes an update in the first pass")

    @property
    def start(self) -> Point:
        return self.w or (ZERO,) * len(self.points[0])

    def is_positive(self, score: Rational) -> bool:
        return bool(score.p > 0 or (score.p == 0 and self.zero != "negative"))

    def is_mistake(self, place: int, score: Rational) -> bool:
        return self.is_positive(score) != (self.y[place] == 1) or (self.zero == "mistake" and score.p == 0)

    def scores(self, w: Point) -> Point:
        return apply(self.points, w)

    def score(self, w: Point) -> Rational:
        """Return the new point's score under these weights."""
        return dot(w, needed(self.point, '"point"'))

    def label(self, w: Point) -> int:
        """Return the new point's label under these weights."""
        return classes_of(self.y)[self.is_positive(self.score(w))]


@dataclass(frozen=True)
class Visit:
    """One test of one point, and the update that follows if it is a mistake."""

    number: int  # of the point, from 1
    score: Rational
    before: Point
    after: Point | None  # the new weights, if the visit was a mistake


@dataclass(frozen=True)
class Run:
    """The perceptron's visits, from its starting weights."""

    start: Point
    visits: list[Visit]
    endless: str = ""  # why the run has no result
    converges: bool | None = None  # to weights that make no mistake, if that is known

    @property
    def trace(self) -> Points:
        """Return the weights after each update."""
        if self.endless:
            raise Undefined(f'{self.endless}. Give "updates" to stop it sooner')
        return tuple([visit.after for visit in self.visits if visit.after])

    @property
    def weights(self) -> Point:
        return (self.start, *self.trace)[-1]


def count_updates(visits: list[Visit]) -> int:
    return sum(bool(visit.after) for visit in visits)


def visits_of(g: Perceptron, restarting: bool = False) -> Iterator[Visit]:
    """Yield the perceptron's visits without end. If it is `restarting`, it goes back to x₁ after each update."""
    rows, w, place = signed(g.points, g.y), g.start, 0
    while True:
        score = dot(w, g.points[place])
        after = plus(w, rows[place]) if g.is_mistake(place, score) else None
        yield Visit(place + 1, score, w, after)
        w = after or w
        place = 0 if after and restarting else (place + 1) % len(rows)


def run(g: Perceptron, restarting: bool = False, most_visits: int = MAX_VISITS) -> Run:
    """Return the run, up to the visit at which it stops or is seen never to stop."""
    visits: list[Visit] = []
    right_in_a_row, updates, states_at_mistakes = 0, 0, set()
    for visit in islice(visits_of(g, restarting), most_visits):
        if visit.after:
            if (visit.number, visit.before) in states_at_mistakes and not g.updates:
                return Run(g.start, visits, "the run returns to an earlier state, so it never stops", False)
            states_at_mistakes.add((visit.number, visit.before))
            updates += 1
        visits.append(visit)
        right_in_a_row = 0 if visit.after else right_in_a_row + 1
        if right_in_a_row == len(g.points):
            return Run(g.start, visits, converges=True)
        if visit.after and updates == g.updates:
            is_any_wrong = any(g.is_mistake(place, score) for place, score in enumerate(g.scores(visit.after)))
            return Run(g.start, visits, converges=not is_any_wrong)
        if updates > MAX_UPDATES:
            break
    return Run(g.start, visits, f"the run takes more than {MAX_UPDATES} updates or {most_visits} visits")


def mistaken_run(
    g: Perceptron, right_run: Run, zero: Rule, restarting: bool = False, recovery: Recovery = "change"
) -> Run:
    """Return the run of a student who works by these rules.

    The student recovers a withheld point from their own weights, and then goes on from those that the question gives.
    """
    own = replace(g, zero=zero, withheld=None)
    if not (lost := g.withheld):
        return run(own, restarting)
    earlier = list(takewhile(lambda visit: visit.number < lost, islice(visits_of(own, restarting), MAX_UPDATES)))
    before = (earlier[-1].after or earlier[-1].before) if earlier else g.start
    after = needed(right_run.visits[lost - 1].after, "an update")
    known = [*earlier, Visit(lost, ZERO, before, after)]

    points = list(g.points)
    [points[lost - 1]] = signed((minus(after, before) if recovery == "change" else after,), [g.y[lost - 1]])
    resume = 0 if restarting else lost
    order = [*range(resume, len(points)), *range(resume)]
    if recovery == "nothing":
        order.remove(lost - 1)
    updates_left = g.updates and g.updates - count_updates(known)
    if not order or (updates_left is not None and updates_left <= 0):
        return Run(g.start, known)
    remaining = tuple(points[place] for place in order), tuple(g.y[place] for place in order)
    rest = run(Perceptron(*remaining, w=after, updates=updates_left, zero=zero), restarting)
    return replace_fields(rest, start=g.start, visits=known + rest.visits)
