"""Wrong values that look like the right one, for a choice that lacks options."""

from fractions import Fraction
from random import Random
from typing import Any

from problems.answers import exact
from problems.parsing.closed import Closed


def nudged(number: Fraction, random: Random) -> Fraction:
    """Return a neighbour with the same sort of denominator, which stays a probability if it was one."""
    top, bottom = number.as_integer_ratio()
    if type(number) is Closed or bottom > 10**6:  # shown as decimals, so only its size can be like
        factor = Fraction(random.choice([*range(55, 96), *range(105, 146)]), 100)
        return number / factor if abs(Fraction(number)) < 1 < abs(Fraction(number)) * factor else number * factor
    if 0 < top < bottom:
        bottom *= 1 if bottom > 6 and top > 1 else 3  # or too few neighbours would be smaller
        return Fraction(random.randint(1, min(bottom - 1, 2 * int(number * bottom) + 3)), bottom)
    moved = number + Fraction(random.choice((-3, -2, -1, 1, 2, 3)) * (1 + abs(top) // 9), bottom)
    return abs(moved) if top > 0 else moved


def nudged_entry(value: Any, random: Random) -> Any:
    """Return the value with one of its numbers nudged."""
    count = len(exact.numbers_in(value))
    chosen, places = random.randrange(max(count, 1)), iter(range(count))
    return exact.map_numbers(lambda number: nudged(number, random) if next(places) == chosen else number, value)
