"""Make an exact SymPy number from one that an instructor, NumPy or pandas has given.

A question's data must be exact, or a tie could be lost to a float's rounding error. So `exact_number` turns 0.1 into
1/10, 1.3333333333333333 into 4/3, and the text "sqrt(2)" into that root. stated.py calls it for each number that it
reads.
"""

import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Real
from typing import Any

from sympy import Expr, Float, Rational

from problems.answers import Number, to_sympy
from problems.maths.points import ratio

MAX_DIGITS = 30
# A fraction such as -2/3, whose denominator is not 0, or a decimal such as .5 or 1e-3. The look-ahead demands a digit.
_PLAIN = re.compile(r"[-+]?(?:[0-9]+/0*[1-9][0-9]*|(?=\.?[0-9])[0-9]*\.?[0-9]*(?:[eE][-+]?[0-9]{1,2})?)")


def _meant(number: Any) -> Fraction:
    """Return the fraction that a float was meant to be.

    A float's shortest spelling is what was typed, so 0.1 is 1/10, unless it has run out of digits, like 4/3.
    """
    spelt = Fraction(str(number))
    digits = len(Decimal(str(number)).normalize().as_tuple().digits)
    is_single_precision = getattr(number, "itemsize", 8) < 8
    full_digits, largest_denominator = (7, 100) if is_single_precision else (15, 10_000)
    simple = spelt.limit_denominator(largest_denominator)
    # A few roundings may lie between, as in 0.1 + 0.2 or a mean.
    return simple if digits >= full_digits and abs(simple - spelt) <= abs(spelt) / 10**full_digits else spelt


@lru_cache(1 << 14)
def _written(text: str) -> Expr:
    """Return the number in a text. Anything but a plain decimal or fraction is read as a student's answer would be."""
    plain = text.replace(" ", "").replace("−", "-")
    if len(plain) <= MAX_DIGITS and _PLAIN.fullmatch(plain):
        return ratio(*Fraction(plain).as_integer_ratio())  # `ratio` makes a SymPy Rational
    # A text with a comma is refused, since "1,500" could be meant in two ways.
    reading = Number().read(text) if len(plain) <= 4 * MAX_DIGITS and "," not in plain else None
    if (
        reading is None
        or reading.state != "read"
        or (reading.value.denominator == 1 and reading.value >= 10**MAX_DIGITS)
    ):
        raise ValueError(f"“{text[:40]}” is not an integer, decimal or fraction of up to {MAX_DIGITS} digits")
    return to_sympy(reading.value)


def exact_number(value: Any, wanted: type = Rational) -> Expr:
    """Return a stated value as an exact SymPy number.

    `wanted` is Rational, or Expr for a field that may hold roots, logarithms and the like.
    """
    if isinstance(value, bool) or not isinstance(value, str | Decimal | Real | Expr):
        raise ValueError("Expected a number")
    if isinstance(value, Float):
        value = float(value)
    # A real number that has no denominator is a float. The pattern leaves out nan and inf, which `_written` refuses.
    if isinstance(value, Real) and not hasattr(value, "denominator") and _PLAIN.fullmatch(str(value)):
        return ratio(*_meant(value).as_integer_ratio())
    number = _written(str(value))
    if not isinstance(number, wanted):
        raise ValueError(f"“{value}” is not an integer, decimal or fraction")
    return number
