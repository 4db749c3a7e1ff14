"""Helpers for data in two classes, and an exact solver of the support vector machine (SVM) with no bias.

The labels are -1 and 1, or 0 and 1, and a label's sign yᵢ is +1 for the label 1 and otherwise -1. A `row` is a point
times its sign, yᵢxᵢ. Its dot product with the weights w is its score, which is positive if it is classified rightly.

The SVM wants the shortest w that gives every row a score of at least 1. `optimum` solves the dual problem instead: it
finds a multiplier αᵢ for each row, from 0 to the `cap` C, and w is Σ αᵢ·rowᵢ. At the optimum a row whose score is over
1 has αᵢ = 0, one whose score is under 1 has αᵢ = C, and any other is on the margin. A hard margin has no cap.

All numbers are SymPy Rationals, whose numerator and denominator are `p` and `q`. Comparing those is quicker.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, Rational

from problems.errors import InputError, Undefined
from problems.maths.fits import square_root
from problems.maths.linear import ONE, ZERO, apply, combination, dot, gram, minus, shortest_solution, times
from problems.maths.points import Point, Points, squared_norm

MAX_SIZE, MAX_FEATURES = 1000, 20  # the size is points times features


def check_classes(name: str, labels: Sequence[int] | None) -> None:
    """Raise an error if the labels, which the given called `name` holds, are not those of two classes."""
    if labels is not None and not (labels and ({*labels} <= {-1, 1} or {*labels} <= {0, 1})):
        raise InputError(f"{name} must hold the labels -1 and 1, or 0 and 1")


def classes_of(labels: Sequence[int] | None, negative: int = -1) -> tuple[int, int]:
    """Return the data's own two labels, the negative one first. That is `negative` if the data have no such label."""
    if labels and any(label != 1 for label in labels):
        return min(labels), 1
    return negative, 1


def signs(labels: Sequence[int]) -> tuple[int, ...]:
    return tuple([1 if label == 1 else -1 for label in labels])


def signed(points: Points, labels: Sequence[int]) -> Points:
    """Return the rows: each point times its label's sign."""
    return tuple([point if label == 1 else tuple([-x for x in point]) for point, label in zip(points, labels)])


def times_signs(numbers: Point, labels: Sequence[int]) -> Point:
    """Return each point's score or multiplier, times its sign."""
    return tuple([number if label == 1 else -number for number, label in zip(numbers, labels)])


def hinges(scores: Point) -> Point:
    """Return the hinge loss of each score, max(0, 1 − score)."""
    return tuple([1 - score if score.p < score.q else ZERO for score in scores])


def over_length(number: Rational | int, w: Point) -> Expr:
    """Return the number divided by ‖w‖."""
    if not any(w):
        raise Undefined("w is 0, so there is no boundary")
    return number * square_root(1 / squared_norm(w))


def _split(row: Point, others: Sequence[Point]) -> tuple[Point, Point]:
    """Return the row's coefficients along the other rows, and the rest of the row, which is perpendicular to them."""
    if not others:
        return (), row
    shares = shortest_solution(gram(others), apply(others, row))
    return shares, minus(row, combination(shares, others))


class Inseparable(Undefined):
    """No boundary through the origin separates the classes.

    Positive multiples of the rows at these places add up to 0, so no w is positive on them all.
    """

    def __init__(self, places: Sequence[int]) -> None:
        super().__init__("no boundary through the origin separates the two classes")
        self.places = places


def _move_multiplier(
    rows: Points, cap: Rational | None, alpha: list[Rational], held: list[int], moving: int, gap: Rational
) -> None:
    """Move one row's multiplier until the row is on the margin, or the multiplier is at 0 or at the cap.

    `moving` is the row's place, and `gap` is 1 less its score. The multipliers of the `held` rows move too, so that
    those rows stay on the margin. One that reaches 0 or the cap on the way is let go. This changes `alpha` and `held`.
    """
    direction, distance = 1 if gap.p > 0 else -1, abs(gap)
    while True:
        shares, perpendicular = _split(rows[moving], [rows[place] for place in held])
        # How fast each multiplier changes, and how fast the moving row then nears the margin.
        all_rates = times(direction, (ONE, *times(-1, shares)))
        rates = {place: rate for place, rate in zip((moving, *held), all_rates) if rate}
        closing_rate = dot(perpendicular, perpendicular)
        # Each step at which the move would have to stop, with the row that stops it.
        stops = [(distance / closing_rate, moving)] if closing_rate else []
        for place, rate in rates.items():
            bound = ZERO if rate.p < 0 else cap
            if bound is not None:
                stops.append(((bound - alpha[place]) / rate, place))
        if not stops:
            raise Inseparable(list(rates))
        step, stopped_by = min(stops, key=lambda stop: stop[0])
        for place, rate in rates.items():
            alpha[place] += step * rate
        distance -= step * closing_rate
        if stopped_by == moving:
            break
        held.remove(stopped_by)
    if distance == 0:
        held.append(moving)


def _multipliers(rows: Points, cap: Rational | None) -> Point:
    """Return an optimum of the dual, by Goldfarb and Idnani's active-set method.

    Each round moves the multiplier of the row that is furthest from what the optimum requires of it. The dual's value
    rises in every round, so no set of held rows comes twice, and the rounds come to an end.
    """
    alpha = [ZERO] * len(rows)
    held: list[int] = []  # the places of the rows that are kept on the margin
    while True:
        w = combination(alpha, rows)
        gaps = [1 - score for score in apply(rows, w)]
        # A row whose score is under 1 must have its multiplier at the cap, and one whose score is over 1 must have 0.
        at_fault = [place for place, gap in enumerate(gaps) if gap and alpha[place] != (cap if gap.p > 0 else 0)]
        if not at_fault:
            return tuple(alpha)
        worst = max(at_fault, key=lambda place: abs(gaps[place]))
        _move_multiplier(rows, cap, alpha, held, worst, gaps[worst])


@dataclass(frozen=True)
class Optimum:
    """An optimum of a support vector machine's dual.

    `cap` is C, or None for the hard margin. w is unique, but `alpha` may be one choice of several.
    """

    rows: Points
    cap: Rational | None
    alpha: Point

    @cached_property
    def w(self) -> Point:
        return combination(self.alpha, self.rows)

    @cached_property
    def loose(self) -> set[int]:
        """Return the places of the multipliers that are at 0 or C here, but not in every optimum.

        Every optimum has the same w. So such multipliers can leave their bounds only together, in a way that changes
        w by no more than the free multipliers can make up for. Those are the ones strictly between 0 and C.
        """
        on_margin = [place for place, score in enumerate(apply(self.rows, self.w)) if score == 1]
        free = {place for place in on_margin if self.alpha[place] not in (0, self.cap)}
        loose: set[int] = set()
        while at_bound := [place for place in on_margin if place not in free | loose]:
            movable_rows = [self.rows[place] for place in free | loose]
            changes = []  # to w, as each multiplier leaves its bound, that the movable rows cannot make up for
            for place in at_bound:
                _, perpendicular = _split(self.rows[place], movable_rows)
                changes.append(times(-1 if self.alpha[place] else 1, perpendicular))
            try:
                _multipliers(tuple(changes), cap=None)  # this fails just when some of the changes cancel each other
                break
            except Inseparable as cancelling:
                loose |= {at_bound[index] for index in cancelling.places}
                loose |= {place for place, change in zip(at_bound, changes) if not any(change)}
        return loose

    @property
    def only_alpha(self) -> Point:
        """Return the multipliers, or raise `Undefined` if they are not the only optimal ones."""
        if self.loose:
            raise Undefined("more than one α is optimal")
        return self.alpha

    @property
    def support(self) -> list[int]:
        """Return the numbers of the points whose multiplier is positive in some optimum."""
        return [place + 1 for place, multiplier in enumerate(self.alpha) if multiplier or place in self.loose]


def optimum(rows: Points, cap: Rational | None = None) -> Optimum:
    """Return the SVM's optimum for these rows. Raise `Inseparable` if there is no cap and no w separates them."""
    if len(rows) * len(rows[0]) > MAX_SIZE or len(rows[0]) > MAX_FEATURES:
        raise Undefined(f"an SVM is solved for at most {MAX_FEATURES} features and {MAX_SIZE} coordinates in all")
    return Optimum(rows, cap, _multipliers(rows, cap))
