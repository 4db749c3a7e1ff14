"""The rounding rule, and how numbers are written.

Whatever obeys the sentence beside the answer's box is right. Each function takes that sentence as `decimals`:

- a `Precision` stands for "correct to 3 decimal places", or "within 2%";
- a plain int stands for "correct to 2 places with at least two significant digits". Quizzes of formats 1 and 2 printed
  this, and so does a part whose values are too small for any fixed number of places.

`close` is the rule itself. For the key (the right answer) 2/3 at 2 places, 0.67, 0.667 and the cut-off 0.66 are all
right. But 67/100 is wrong, because only a `TypedDecimal` may have been rounded: a fraction claims to be exact. A
`Closed` is an exact form such as sqrt(2).
"""

from decimal import Context, Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from problems.answers import exact
from problems.answers.closed_forms import written
from problems.answers.exact import TypedDecimal as TypedDecimal
from problems.parsing.closed import Closed
from problems.parsing.values import Num, NumberStyle

LARGE = 10**7  # from this size on, a display may have cut a number's last digits
HUGE = 10**12  # and from this size on, it is written in scientific notation
MOST_STEPS_SHOWN = 40  # a closed form with more operations than this is shown as a decimal
SHOWN_PLACES = 6  # decimal places, where an exact number is rounded for reading
_SHOWN = Context(prec=17)  # as many significant digits as a float has

_rounded = lru_cache(4096)(TypedDecimal)  # a Fraction is slow to make, and a class types the same few numbers


class Precision(int):
    """A fixed number of decimal places, or an author's `tolerance` such as "0.05" or "2%" in their place.

    It is an int so that an instructor's own answer type can use its `decimals` as a number.
    """

    tolerance: str

    def __new__(cls, places: int, tolerance: str = "") -> "Precision":
        self = super().__new__(cls, places)
        self.tolerance = tolerance
        return self


def has_tolerance(decimals: int) -> bool:
    """Return whether the rule is an author's tolerance, and not a number of places."""
    return type(decimals) is Precision and bool(decimals.tolerance)


def _margin(key: Fraction, decimals: int) -> Fraction:
    """Return how far the author's tolerance lets an answer be from this key, or 0 if there is no such tolerance."""
    stated = decimals.tolerance if type(decimals) is Precision else ""
    if stated.endswith("%"):
        return abs(Fraction(key)) * Fraction(stated[:-1]) / 100
    return Fraction(stated or 0)


def as_typed(number: Num) -> Fraction:
    """Return the number as a `TypedDecimal` if its spelling allows that it was rounded."""
    value = number.value
    top, bottom = value.as_integer_ratio()
    if number.style is NumberStyle.WHOLE and abs(top) >= LARGE:
        return value  # no display has cut its digits
    if number.style is not NumberStyle.FRACTION:
        return _rounded(top, bottom)
    # Fraction(14/3) is 5254199565265579/1125899906842624: a float's digits, and no claim to be exact.
    is_a_float = bottom >= 2**40 and bottom.bit_count() == 1 and type(value) is not Closed
    return TypedDecimal(value) if is_a_float else value


def places_to_show(number: Fraction, digits: int, least: int = 0) -> int:
    """Return the fewest decimal places, from `least` up, at which so many significant digits of the number show."""
    top, bottom = number.as_integer_ratio()
    while top and abs(top) * 10**least < 10 ** (digits - 1) * bottom:
        least += 1
    return int(least)


def places(key: Fraction, decimals: int) -> int:
    """Return the decimal places that the sentence asks of this key."""
    if type(decimals) is not Precision:
        return places_to_show(key, 2, decimals) if key else max(decimals, 2)
    margin = decimals.tolerance and _margin(key, decimals)
    return places_to_show(margin, 1) if margin else int(decimals)


def at_scale_of(numbers: Any, decimals: int) -> int:
    """Return the precision for numbers at a scale of the student's own choosing, such as a line's coefficients.

    The largest of them must show two digits, or a small enough multiple of anything would pass.
    """
    largest = max((abs(Fraction(number)) for number in exact.numbers_in(numbers)), default=Fraction(0))
    raised = places_to_show(largest, 2, decimals)
    return Precision(raised) if type(decimals) is Precision else raised


def _last_place(key: Fraction, decimals: int) -> int:
    """Return the last decimal place that counts.

    Of a large key that is the ninth digit, the last that NumPy shows. A huge key's places are in scientific notation.
    """
    whole = abs(key.numerator) // key.denominator
    if whole >= LARGE and not has_tolerance(decimals):
        after_first = min(max(decimals, 1), 8) if whole >= HUGE else 8
        return min(after_first + 1 - len(str(whole)), int(decimals))
    return places(key, decimals)


@cache
def _one_in(place: int) -> Fraction:
    return Fraction(10) ** -place


def unit(key: Fraction, decimals: int) -> Fraction:
    """Return one unit of the last place that counts."""
    return _one_in(_last_place(key, decimals))


def tolerance(key: Fraction, decimals: int) -> Fraction:
    """Return how far a decimal may be from the key, on either side."""
    return (has_tolerance(decimals) and _margin(key, decimals)) or unit(key, decimals) / 2


def _in_units(key: Any, decimals: int, halves_added: int) -> TypedDecimal:
    """Return the key in whole units of its last place: cut off with no half added, and rounded with one."""
    key = exact.as_fraction(key)
    # The key is a/b, and one unit is c/d.
    (a, b), (c, d) = key.as_integer_ratio(), unit(key, decimals).as_integer_ratio()
    units = (2 * abs(a) * d + halves_added * b * c) // (2 * b * c)  # in whole numbers, which are ten times as fast
    return TypedDecimal(units * c if a > 0 else -units * c, d)


def cut_off(key: Any, decimals: int) -> TypedDecimal:
    """Return the key as a student writes it who drops its later digits."""
    return _in_units(key, decimals, 0)


def rounded(key: Any, decimals: int) -> TypedDecimal:
    """Return the key as a student writes it who rounds it, with halves away from 0."""
    return _in_units(key, decimals, 1)


def _is_exactly(key: Fraction, typed: Fraction) -> bool:
    """Return whether a number that was typed in an exact form equals the key.

    A rational key with a long denominator may itself be a rounded root, so an irrational number need only be near it.
    """
    if type(typed) is Closed and type(key) is not Closed and key.denominator > 10**4:
        return abs(key - Fraction(typed)) < abs(key) / 10**5
    # A `Closed` must stand on the left, so that its own test of equality is the one that is used.
    return typed == key if type(typed) is Closed else key == typed


def _gains_a_digit(key: Fraction, typed: Fraction, decimals: int) -> bool:
    """Return whether rounding the key up gives two significant digits a place early, as 0.10 does for 0.0964."""
    early = places(key, decimals) - 1
    return early >= decimals and abs(typed) * 10**early == 10 and typed == rounded(key, Precision(early))


def close(key: Fraction, typed: Fraction, decimals: int) -> bool:
    """Return whether the typed number is right for this key."""
    if has_tolerance(decimals):
        return abs(Fraction(key) - Fraction(typed)) <= tolerance(key, decimals)
    # Every number of every answer comes here, so this is worked in whole numbers: key = a/b and typed = c/d.
    (a, b), (c, d) = key.as_integer_ratio(), typed.as_integer_ratio()
    if a == c and b == d:
        return True
    # A long whole number is exact for a whole key, but for any other key it can only be a rounding.
    is_long_rounding = d == 1 and b > 1 and abs(c) >= LARGE
    if type(typed) is not TypedDecimal and not is_long_rounding:
        return _is_exactly(key, typed)
    gap = abs(a * d - c * b)  # their difference, times b·d
    if gap * 10**decimals >= b * d and abs(a) < LARGE * b:
        return False  # it is out by a whole unit of the last place
    if b == d == 1 and c % 10 and abs(a) < 2**53:
        return False  # both are whole and differ, and neither rounding (it would end in 0) nor a float explains that
    if Fraction(gap, b * d) <= tolerance(key, decimals) or typed == cut_off(key, decimals):
        return True
    return type(decimals) is not Precision and _gains_a_digit(key, typed, decimals)


def confusable(key: Fraction, other: Fraction, decimals: int) -> bool:
    """Return whether a student who got `other`, and wrote it as a decimal, would pass for `key`."""
    # In whole numbers, for speed: key = a/b and other = c/d.
    (a, b), (c, d) = key.as_integer_ratio(), other.as_integer_ratio()
    is_far = abs(a * d - c * b) * 10**decimals >= 2 * b * d and abs(a) < LARGE * b  # by two units of the last place
    if is_far and not has_tolerance(decimals):
        return False
    if a * d == c * b:
        return True
    spellings = TypedDecimal(other), rounded(other, decimals), cut_off(other, decimals)
    return any(close(key, spelling, decimals) for spelling in spellings)


def is_unwieldy(number: Any) -> bool:
    """Return whether the number's closed form is too long for anyone to read, so that its decimal serves better."""
    return type(number) is Closed and number.steps > MOST_STEPS_SHOWN


@lru_cache(4096)
def _decimal(top: int, bottom: int) -> str:
    """Return top/bottom as a decimal of up to 17 digits."""
    if bottom == 1 and abs(top) < 10**17:
        return str(top)
    digits = _SHOWN.divide(Decimal(top), Decimal(bottom))
    return format(digits, "f") if -7 <= digits.adjusted() < 17 else format(digits.normalize(_SHOWN), "e")


def show(number: Any) -> str:
    """Return any exact or rounded number, SymPy's or ours, in plain text that reads back as itself."""
    if type(number) is TypedDecimal:
        return _decimal(*number.as_integer_ratio())
    if not hasattr(number, "denominator"):
        number = exact.as_fraction(number)
    return written(number, tex=False) if type(number) is Closed else exact.dump(number)


def tex(number: Any) -> str:
    """Return any exact or rounded number in TeX."""
    if not hasattr(number, "denominator"):
        number = exact.as_fraction(number)
    if type(number) is Closed:
        return written(number, tex=True)
    if type(number) is TypedDecimal:
        digits, _, exponent = show(number).partition("e")
        return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
    top, bottom = number.numerator, number.denominator
    if bottom == 1:
        return str(top)
    return rf"\frac{{{top}}}{{{bottom}}}" if top > 0 else rf"-\frac{{{-top}}}{{{bottom}}}"
