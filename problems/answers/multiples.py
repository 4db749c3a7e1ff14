"""Compare lists of numbers that count only up to a factor: directions, and the coefficients of a line.

A student may choose any scale and then round, so a comparison first has to find the scale that they chose.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from operator import mul
from typing import Any

from problems.answers import exact, rounding
from problems.maths import halfplanes
from problems.parsing.closed import Closed, NoValue

Coefficients = tuple[Fraction, ...]


def leading(row: Coefficients) -> Fraction:
    """Return the first entry that is not 0, or 1 if there is none."""
    return next((factor for factor in row if factor), Fraction(1))


def negated(row: Coefficients) -> Coefficients:
    """Return the row with every sign turned. A typed decimal stays one."""
    return tuple(exact.TypedDecimal(-factor) if type(factor) is exact.TypedDecimal else -factor for factor in row)


def facing_right(row: Coefficients) -> Coefficients:
    """Return the row or its negative, whichever has a positive leading entry."""
    return row if leading(row) > 0 else negated(row)


def simplest(numbers: Sequence[Any]) -> Coefficients:
    """Return the one positive multiple whose rational entries are whole and in lowest terms."""
    # All are rational. (A `Closed` is an irrational number such as sqrt(2), and SymPy's own have no denominator.)
    if all(hasattr(number, "denominator") and type(number) is not Closed for number in numbers):
        return halfplanes.lowest_terms(numbers)
    # Dividing by the first entry takes out a common root. The entries that are then rational decide the scale.
    row = tuple(map(exact.as_fraction, numbers))
    row = tuple(factor / abs(leading(row)) for factor in row)
    scale = abs(leading(halfplanes.lowest_terms([factor for factor in row if type(factor) is not Closed])))
    return tuple(factor * scale for factor in row)


def is_rounded(row: Coefficients) -> bool:
    """Return whether any entry was typed as a decimal, and so may have been rounded."""
    return exact.TypedDecimal in map(type, row)


def scales(key: Coefficients, row: Coefficients, rule: Callable[..., bool], decimals: int) -> Iterator[Fraction]:
    """Yield the scales at which every entry of the key passes `rule` against the row's.

    `rule` takes the scaled key's entry, the row's entry and `decimals`, the rounding rule, as `rounding.close` does.
    """
    with suppress(NoValue):  # the scaled key is too large or too long to work out, so it cannot pass
        for scale in _likely_scales(key, row, decimals):
            if all(rule(right * scale, typed, decimals) for right, typed in zip(key, row)):
                yield scale


def far_apart(key: Coefficients, other: Coefficients) -> bool:
    """Return whether two rows differ by over 8°, which no rounding can bridge. That spares trying every spelling."""
    first, second = halfplanes.whole_multiple(key), halfplanes.whole_multiple(other)
    dot_product = sum(map(mul, first, second))
    squared_lengths = sum(map(mul, first, first)) * sum(map(mul, second, second))
    return 100 * dot_product**2 < 98 * squared_lengths  # the squared cosine of their angle is under 0.98


def roughly(key: Coefficients, row: Coefficients) -> bool:
    """Return whether the row is in decimals, with every entry within an eighth of a multiple of the key's."""

    def within_an_eighth(right: Fraction, typed: Fraction, decimals: int) -> bool:
        return 8 * abs(Fraction(right) - typed) <= abs(Fraction(right))

    has_decimals = any(type(factor) is exact.TypedDecimal and factor.denominator > 1 for factor in row)
    return has_decimals and any(scales(key, row, within_an_eighth, 1))


def _likely_scales(key: Coefficients, row: Coefficients, decimals: int) -> Iterator[Fraction]:
    """Yield the factors by which a student may have multiplied the key to get this row."""
    pairs = [(right, typed) for right, typed in zip(key, row) if right and typed]
    # One entry may be exact, like the 1 in y = 0.67x.
    yield from ((Fraction(typed) if type(typed) is exact.TypedDecimal else typed) / right for right, typed in pairs)
    if not pairs or any(type(typed) is not exact.TypedDecimal or typed.denominator == 1 for _, typed in pairs):
        return
    # Or all are rounded, or all cut off, as in a unit normal. Each entry then allows a range of scales.
    for below in (Fraction(1, 2), Fraction(0)):  # how many units the true value may lie below the typed one
        sizes = [(abs(Fraction(right)), abs(typed), rounding.unit(typed, decimals)) for right, typed in pairs]
        least = max((typed - below * unit) / right for right, typed, unit in sizes)
        most = min((typed + (1 - below) * unit) / right for right, typed, unit in sizes)
        if least <= most:
            first_right, first_typed = pairs[0]
            sign = 1 if (first_right > 0) == (first_typed > 0) else -1
            yield sign * (least + most) / 2
