"""Two classes, and the support vector machine with no bias, solved exactly.

A `row` is a point times its sign, yᵢxᵢ, so that its product with w is the signed score.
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
    if labels is not None and not (labels and ({*labels} <= {-1, 1} or {*labels} <= {0, 1})):
        raise InputError(f"{name} must hold the labels -1 and 1, or 0 and 1")


def classes_of(labels: Sequence[int] | None, negative: int = -1) -> tuple[int, int]:
    """Return the data's own two labels, the negative one first."""
    return min(labels or (), default=1) if {*(labels or ())} - {1} else negative, 1


def signs(labels: Sequence[int]) -> tuple[int, ...]:
    return tuple([1 if label == 1 else -1 for label in labels])


def signed(points: Points, labels: Sequence[int]) -> Points:
    return tuple([point if label == 1 else tuple([-x for x in point]) for point, label in zip(points, labels)])


def times_signs(numbers: Point, labels: Sequence[int]) -> Point:
    """Return each point's score or multiplier, times its sign."""
    return tuple([number if label == 1 else -number for number, label in zip(numbers, labels)])


def hinges(scores: Point) -> Point:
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


def _multipliers(rows: Points, cap: Rational | None) -> Point:
    """Return an optimum of the dual, by Goldfarb and Idnani's active-set method.

    Each round moves the multiplier of the row that is most at fault, and keeps the `held` rows on the margin.
    The dual's value rises in every round, so no set of held rows comes twice.
    """
    alpha, held = [ZERO] * len(rows), list[int]()
    while True:
        gaps = [1 - score for score in apply(rows, combination(alpha, rows))]
        faults = [place for place, gap in enumerate(gaps) if gap and alpha[place] != (cap if gap.p > 0 else 0)]
        if not faults:
            return tuple(alpha)
        new = max(faults, key=lambda place: abs(gaps[place]))
        way, gap, stopped = 1 if gaps[new].p > 0 else -1, abs(gaps[new]), None
        while stopped != new:
            shares, rest = _split(rows[new], [rows[place] for place in held])
            rates = {place: rate for place, rate in zip((new, *held), times(way, (ONE, *times(-1, shares)))) if rate}
            ends = {place: ZERO if rate.p < 0 else cap for place, rate in rates.items()}
            stops = [((end - alpha[place]) / rates[place], place) for place, end in ends.items() if end is not None]
            if any(rest):
                stops.insert(0, (gap / dot(rest, rest), new))
            if not stops:
                raise Inseparable(list(rates))
            step, stopped = min(stops, key=lambda stop: stop[0])
            for place, rate in rates.items():
                alpha[place] += step * rate
            gap -= step * dot(rest, rest)
            if stopped != new:
                held.remove(stopped)
        held += [new] * (gap == 0)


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

        Those can move inwards whose rows cancel each other, up to the rows that are free to move either way.
        """
        touching = [place for place, score in enumerate(apply(self.rows, self.w)) if score == 1]
        free = {place for place in touching if self.alpha[place] not in (0, self.cap)}
        loose: set[int] = set()
        while bound := [place for place in touching if place not in free | loose]:
            span = [self.rows[place] for place in free | loose]
            inwards = [times(-1 if self.alpha[place] else 1, _split(self.rows[place], span)[1]) for place in bound]
            try:
                _multipliers(tuple(inwards), None)
                break
            except Inseparable as cancelling:
                loose |= {bound[place] for place in cancelling.places} | {
                    place for place, x in zip(bound, inwards) if not any(x)
                }
        return loose

    @property
    def only_alpha(self) -> Point:
        if self.loose:
            raise Undefined("more than one α is optimal")
        return self.alpha

    @property
    def support(self) -> list[int]:
        """Return the numbers of the points whose multiplier is positive in some optimum."""
        return [place + 1 for place, multiplier in enumerate(self.alpha) if multiplier or place in self.loose]


def optimum(rows: Points, cap: Rational | None = None) -> Optimum:
    if len(rows) * len(rows[0]) > MAX_SIZE or len(rows[0]) > MAX_FEATURES:
        raise Undefined(f"an SVM is solved for at most {MAX_FEATURES} features and {MAX_SIZE} coordinates in all")
    return Optimum(rows, cap, _multipliers(rows, cap))
