"""The rounding rule, and how numbers are written."""

from decimal import Context, Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from problems.answers import exact
from problems.answers.exact import Rounded as Rounded
from problems.answers.writing import written
from problems.parsing.closed import Closed
from problems.parsing.values import Num, Spelt

FLOAT_NOISE = Fraction(1, 10**9)
LARGE, HUGE = 10**7, 10**12
_SHOWN = Context(prec=17)

_rounded = lru_cache(4096)(Rounded)  # a Fraction is slow to make, and a class types the same few numbers


def as_typed(number: Num) -> Fraction:
    value = number.value
    top, bottom = value.as_integer_ratio()
    if number.spelt is not Spelt.FRACTION:
        return _rounded(top, bottom)
    # Fraction(14/3) is 5254199565265579/1125899906842624: a float's digits, and no claim to be exact.
    return Rounded(value) if bottom >> 40 and not bottom & (bottom - 1) and type(value) is not Closed else value


def places(key: Fraction, decimals: int) -> int:
    """`decimals`, raised until two significant digits of the key show."""
    top, bottom = key.as_integer_ratio()
    while top and abs(top) * 10**decimals < 10 * bottom:
        decimals += 1
    return decimals


def _last_place(key: Fraction, decimals: int) -> int:
    """Of a large key that is the ninth digit, the last that NumPy shows. A huge key's are in scientific notation."""
    whole = abs(key.numerator) // key.denominator
    if whole >= LARGE:
        after_first = min(max(decimals, 1), 8) if whole >= HUGE else 8
        return min(after_first + 1 - len(str(whole)), decimals)
    return places(key, decimals)


@cache
def _one_in(place: int) -> Fraction:
    return Fraction(10) ** -place


def unit(key: Fraction, decimals: int) -> Fraction:
    """One in the last place that counts."""
    return _one_in(_last_place(key, decimals))


def tolerance(key: Fraction, decimals: int) -> Fraction:
    return unit(key, decimals) / 2 if key else FLOAT_NOISE


def _in_units(key: Any, decimals: int, halves_added: int) -> Rounded:
    key = exact.as_fraction(key)
    (a, b), (c, d) = key.as_integer_ratio(), unit(key, decimals).as_integer_ratio()
    units = (2 * abs(a) * d + halves_added * b * c) // (2 * b * c)  # in whole numbers, which are ten times as fast
    return Rounded(units * c if a > 0 else -units * c, d)


def cut_off(key: Any, decimals: int) -> Rounded:
    return _in_units(key, decimals, 0)


def rounded(key: Any, decimals: int) -> Rounded:
    return _in_units(key, decimals, 1)


def close(key: Fraction, typed: Fraction, decimals: int) -> bool:
    if type(typed) is not Rounded:
        if type(typed) is Closed and type(key) is not Closed and key.denominator > 10**4:
            return abs(key - Fraction(typed)) < abs(key) / 10**5  # a mistake may hold a root to six places
        return typed == key if type(typed) is Closed else key == typed
    (a, b), (c, d) = key.as_integer_ratio(), typed.as_integer_ratio()
    gap = abs(a * d - c * b)
    if not gap or (gap * 10**decimals >= b * d and abs(a) < LARGE * b):
        return not gap
    return Fraction(gap, b * d) <= tolerance(key, decimals) or typed == cut_off(key, decimals)


def confusable(key: Fraction, other: Fraction, decimals: int) -> bool:
    """Would a student who got `other`, and wrote it as a decimal, pass for `key`?"""
    (a, b), (c, d) = key.as_integer_ratio(), other.as_integer_ratio()
    if abs(a * d - c * b) * 10**decimals >= 2 * b * d and abs(a) < LARGE * b:
        return False
    spellings = Rounded(other), rounded(other, decimals), cut_off(other, decimals)
    return any(close(key, spelling, decimals) for spelling in spellings)


@lru_cache(4096)
def _decimal(top: int, bottom: int) -> str:
    if bottom == 1 and abs(top) < 10**17:
        return str(top)
    digits = _SHOWN.divide(Decimal(top), Decimal(bottom))
    return format(digits, "f") if -7 <= digits.adjusted() < 17 else format(digits.normalize(_SHOWN), "e")


def show(number: Any) -> str:
    """Any exact or rounded number, SymPy's or ours, in plain text that reads back as itself."""
    if type(number) is Rounded:
        return _decimal(*number.as_integer_ratio())
    if not hasattr(number, "denominator"):
        number = exact.as_fraction(number)
    return written(number, tex=False) if type(number) is Closed else exact.dump(number)


def tex(number: Any) -> str:
    if not hasattr(number, "denominator"):
        number = exact.as_fraction(number)
    if type(number) is Closed:
        return written(number, tex=True)
    if type(number) is Rounded:
        digits, _, exponent = show(number).partition("e")
        return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
    top, bottom = number.numerator, number.denominator
    if bottom == 1:
        return str(top)
    return rf"\frac{{{top}}}{{{bottom}}}" if top > 0 else rf"-\frac{{{-top}}}{{{bottom}}}"
