"""An input that a question hides, and the values of two ReLU units from which a student recovers it."""

from typing import NamedTuple

from sympy import Rational

from problems.maths.linear import ZERO, dot
from problems.maths.points import Point, Points


class Clue(NamedTuple):
    """A unit of the first hidden layer. Its z is `known` plus `weight` times the last input."""

    number: int
    known: Rational
    weight: Rational
    value: Rational  # after ReLU

    @property
    def solved(self) -> Rational:
        """Return the last input at which z equals the value, which is the true input only if the unit is on."""
        return (self.value - self.known) / self.weight


class Clues(NamedTuple):
    """The two units whose values the question prints."""

    on: Clue
    off: Clue


def clues_to(point: Point, rows: Points, biases: Point | None) -> Clues | None:
    """Return the first unit that is on and the first that is off, of those that the last input feeds, if both exist."""
    on, off = list[Clue](), list[Clue]()
    for place, row in enumerate(rows):
        known = dot(row, (*point[:-1], ZERO)) + (biases[place] if biases else ZERO)
        z = known + row[-1] * point[-1]
        if row[-1] and z:
            (on if z.p > 0 else off).append(Clue(place + 1, known, row[-1], max(z, ZERO)))
    return Clues(on[0], off[0]) if on and off else None
