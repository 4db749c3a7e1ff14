"""Nudge a number: change it a little at random, to make a wrong option for a multiple choice.

The answer types' `nudge` methods use these. A nudged value should look as likely as the right one, so it keeps what a
student could see without working: its sign, its side of 1, and how simple a fraction it is. So 3/7 may become 5/7, but
not 9/7 or 0.4312. `top` and `bottom` are a fraction's numerator and denominator.
"""

from fractions import Fraction
from math import gcd
from random import Random
from typing import Any

from problems.answers import exact
from problems.parsing.closed import Closed

STEPS = (-4, -3, -2, -1, 1, 2, 3, 4)  # by which a numerator or a denominator may move
PERCENTAGES = (*range(55, 96), *range(105, 146))  # to which a number may be scaled


def _scaled(number: Fraction, random: Random) -> Fraction:
    """Return the number made somewhat larger or smaller. One below 1 in size stays below 1."""
    factor, size = Fraction(random.choice(PERCENTAGES), 100), abs(Fraction(number))
    if size < 1 <= size * factor:
        # Go only three to nine tenths of the way to 1.
        factor = 1 + ((1 / size - 1) * Fraction(random.randint(3, 9), 10)).limit_denominator(10**4)
    return number * factor


def _nearby_fraction(top: int, bottom: int, random: Random) -> tuple[int, int]:
    """Return the top and the bottom of a fraction near this one, with its sign and on its side of 1."""
    if not 0 < top < bottom:
        moved = top + random.choice(STEPS) * (1 + abs(top) // 9)  # a larger number takes larger steps
        return (abs(moved) if top > 0 else moved), bottom
    # The fraction is between 0 and 1, and must stay there.
    if bottom <= 6 or min(top, bottom - top) <= 2:  # too few neighbours have the same bottom
        bottom = max(2, bottom + random.choice((0, 0, *STEPS)))
    reach = max(3, min(top, bottom - top))
    return random.randint(max(1, min(top, bottom) - reach), min(bottom - 1, top + reach)), bottom


def nudged(number: Fraction, random: Random) -> Fraction:
    """Return a neighbour that is about as simple, and stays a probability if it was one."""
    if type(number) is Closed or number.denominator > 10**6:  # shown as decimals, so only its size can be like
        return _scaled(number, random)
    for _ in range(3):  # a neighbour that cancels would look simpler
        top, bottom = _nearby_fraction(number.numerator, number.denominator, random)
        if gcd(top, bottom) == 1:
            break
    return Fraction(top, bottom)


def nudged_entry(value: Any, random: Random) -> Any:
    """Return the value with one of its numbers nudged. If it has no negative number, it gets none."""
    numbers = exact.numbers_in(value)
    if not numbers:
        return value
    place = random.randrange(len(numbers))
    moved = nudged(numbers[place], random)
    numbers[place] = -moved if moved < 0 and min(numbers) >= 0 else moved
    return exact.refilled(value, numbers)
