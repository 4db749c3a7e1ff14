"""Work with regions that are bounded by straight lines or planes, such as the cell of a cluster's centre.

A half-space a·x ≤ c is held as a row (a..., c) of any exact numbers, so x + 2y ≤ 3 is (1, 2, 3). A region is a list of
rows, all of which must hold. `edges` finds the rows that really bound it, so that two descriptions of one region can be
compared. Negating a row gives the other side of its line. Nothing here needs SymPy, so marking starts fast.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import Any, TypeVar

RowT = TypeVar("RowT", bound=Sequence[Any])
_fraction = lru_cache(4096)(Fraction)


def whole_multiple(row: Sequence[Any]) -> tuple[int, ...]:
    """Return the shortest positive multiple of the row whose entries are all whole numbers."""
    bottoms = [factor.denominator for factor in row]
    scale = lcm(*bottoms)
    whole = [factor.numerator * (scale // bottom) for factor, bottom in zip(row, bottoms)]
    common = gcd(*whole) or 1
    return tuple([factor // common for factor in whole])


def lowest_terms(row: Sequence[Any]) -> tuple[Fraction, ...]:
    """Return the same half-space with the smallest whole coefficients."""
    return tuple(map(_fraction, whole_multiple(row)))


def _tightest(bounds: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    """Return the tightest of some bounds ax < c on a line, all of which face the same way."""
    best = bounds[0]
    for bound in bounds[1:]:
        if bound[1] * abs(best[0]) < best[1] * abs(bound[0]):  # it has the smaller c/|a|
            best = bound
    return best


def _has_interior(rows: set[tuple[int, ...]]) -> bool:
    """Return whether all of a·x < c can hold at once, by Fourier–Motzkin elimination of one coordinate at a time."""
    while rows and len(next(iter(rows))) > 1:
        # Each row bounds the first coordinate from above, from below, or not at all.
        upper, lower = [row for row in rows if row[0] > 0], [row for row in rows if row[0] < 0]
        free = {row[1:] for row in rows if not row[0]}
        if len(next(iter(rows))) == 2 and upper and lower:  # on a line, only the tightest bounds matter
            upper, lower = [_tightest(upper)], [_tightest(lower)]
        # Add each upper bound to each lower one, scaled so that the coordinate cancels.
        rows = free | {
            tuple([a * -low[0] + b * up[0] for a, b in zip(up[1:], low[1:])]) for up in upper for low in lower
        }
    return all(row[0] > 0 for row in rows)  # no coordinate is left, so each row says 0 < c


def cuts(row: Sequence[Any], region: Sequence[Sequence[Any]]) -> bool:
    """Return whether the half-space leaves out some of the region's interior."""
    return _has_interior({*map(whole_multiple, region), tuple(-factor for factor in whole_multiple(row))})


def edges(region: Sequence[RowT]) -> list[RowT]:
    """Return the half-spaces that are not redundant, each once."""
    distinct = {whole_multiple(row): row for row in region}
    needed = _needed(frozenset(distinct))
    return [row for whole, row in distinct.items() if whole in needed]


@lru_cache(16)
def _needed(rows: frozenset[tuple[int, ...]]) -> set[tuple[int, ...]]:
    """Return the rows that are not redundant. This is cached, as a key is compared with each of its mistakes."""
    return {row for row in rows if _has_interior({*(rows - {row}), tuple(-factor for factor in row)})}
