"""The rounding rule, and how numbers are written."""

from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from math import floor, trunc
from typing import Any

from problems.parsing.values import Num, Spelt

FLOAT_NOISE = Fraction(1, 10**9)
_SHOWN = Context(prec=17)


class Rounded(Fraction):
    """A number typed as a decimal. A plain Fraction is a claim to be exact."""

    __slots__ = ()


def as_typed(number: Num) -> Fraction:
    return number.value if number.spelt is Spelt.FRACTION else Rounded(number.value)


@lru_cache(1 << 14)
def parse_rational(stored: str | int) -> Fraction:
    return Rounded(stored) if "." in str(stored) else Fraction(stored)


def places(key: Fraction, decimals: int) -> int:
    """`decimals`, raised until two significant digits of the key show."""
    top, bottom = key.as_integer_ratio()
    while top and abs(top) * 10**decimals < 10 * bottom:
        decimals += 1
    return decimals


def tolerance(key: Fraction, decimals: int) -> Fraction:
    return Fraction(1, 2 * 10 ** places(key, decimals)) if key else FLOAT_NOISE


def cut_off(key: Fraction, decimals: int) -> Rounded:
    scale = 10 ** places(key, decimals)
    return Rounded(trunc(key * scale), scale)


def rounded(key: Fraction, decimals: int) -> Rounded:
    scale = 10 ** places(key, decimals)
    size = floor(abs(key) * scale + Fraction(1, 2))
    return Rounded(size if key > 0 else -size, scale)


def close(key: Fraction, typed: Fraction, decimals: int) -> bool:
    if key == typed:
        return True
    if not isinstance(typed, Rounded):
        return False
    return abs(key - typed) <= tolerance(key, decimals) or typed == cut_off(key, decimals)


def confusable(key: Fraction, other: Fraction, decimals: int) -> bool:
    """Would a student who got `other`, and wrote it as a decimal, pass for `key`?"""
    (a, b), (c, d) = key.as_integer_ratio(), other.as_integer_ratio()
    if abs(a * d - c * b) * 10**decimals >= 2 * b * d:
        return False
    spellings = Rounded(other), rounded(other, decimals), cut_off(other, decimals)
    return any(close(key, spelling, decimals) for spelling in spellings)


def show(number: Any) -> str:
    if isinstance(number, Rounded) and number.denominator != 1:
        return format(_SHOWN.divide(Decimal(number.numerator), Decimal(number.denominator)), "f")
    return show_exactly(number)


def show_exactly(number: Any) -> str:
    # SymPy's own printer takes twenty times as long.
    return str(number.numerator) if number.denominator == 1 else f"{number.numerator}/{number.denominator}"


def tex(number: Any) -> str:
    top, bottom = number.numerator, number.denominator
    if bottom == 1:
        return str(top)
    if isinstance(number, Rounded):
        return show(number)
    return rf"\frac{{{top}}}{{{bottom}}}" if top > 0 else rf"-\frac{{{-top}}}{{{bottom}}}"
