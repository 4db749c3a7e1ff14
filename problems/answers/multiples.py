"""Lists of numbers that count only up to a factor: directions, and the coefficients of a line."""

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
    return next((factor for factor in row if factor), Fraction(1))


def negated(row: Coefficients) -> Coefficients:
    return tuple(exact.TypedDecimal(-factor) if type(factor) is exact.TypedDecimal else -factor for factor in row)


def facing_right(row: Coefficients) -> Coefficients:
    return row if leading(row) > 0 else negated(row)


def simplest(numbers: Sequence[Any]) -> Coefficients:
    """Return the one positive multiple whose rational entries are whole and in lowest terms."""
    if all(hasattr(number, "denominator") and type(number) is not Closed for number in numbers):
        return halfplanes.lowest_terms(numbers)
    row = tuple(map(exact.as_fraction, numbers))
    row = tuple(factor / abs(leading(row)) for factor in row)
    scale = abs(leading(halfplanes.lowest_terms([factor for factor in row if type(factor) is not Closed])))
    return tuple(factor * scale for factor in row)


def is_rounded(row: Coefficients) -> bool:
    return any(type(factor) is exact.TypedDecimal for factor in row)


def scales(key: Coefficients, row: Coefficients, rule: Callable[..., bool], decimals: int) -> Iterator[Fraction]:
    """Yield the scales at which every entry of the key passes `rule` against the row's."""
    with suppress(NoValue):  # at a scale that is past the limits, nothing passes
        for scale in _likely_scales(key, row, decimals):
            if all(rule(x * scale, y, decimals) for x, y in zip(key, row)):
                yield scale


def far_apart(key: Coefficients, other: Coefficients) -> bool:
    """Return whether two rows differ by over 8°, which no rounding can bridge. That spares trying every spelling."""
    a, b = halfplanes.whole_multiple(key), halfplanes.whole_multiple(other)
    return 100 * sum(map(mul, a, b)) ** 2 < 98 * sum(map(mul, a, a)) * sum(map(mul, b, b))


def roughly(key: Coefficients, row: Coefficients) -> bool:
    """Return whether the row is in decimals, with every entry within an eighth of a multiple of the key's."""
    decimal = any(type(factor) is exact.TypedDecimal and factor.denominator > 1 for factor in row)
    return decimal and any(scales(key, row, lambda a, b, _: 8 * abs(Fraction(a) - b) <= abs(Fraction(a)), 1))


def _likely_scales(key: Coefficients, row: Coefficients, decimals: int) -> Iterator[Fraction]:
    pairs = [(a, b) for a, b in zip(key, row) if a and b]
    # One entry may be exact, like the 1 in y = 0.67x.
    yield from ((Fraction(b) if type(b) is exact.TypedDecimal else b) / a for a, b in pairs)
    if not pairs or any(type(b) is not exact.TypedDecimal or b.denominator == 1 for _, b in pairs):
        return
    # Or all are rounded, or all cut off, as in a unit normal. Each entry then allows a range of scales.
    for below in (Fraction(1, 2), Fraction(0)):
        steps = [(abs(Fraction(a)), abs(b), rounding.unit(b, decimals)) for a, b in pairs]
        least = max((b - below * step) / a for a, b, step in steps)
        most = min((b + (1 - below) * step) / a for a, b, step in steps)
        if least <= most:
            yield (least + most) / 2 * (1 if (pairs[0][0] > 0) == (pairs[0][1] > 0) else -1)
