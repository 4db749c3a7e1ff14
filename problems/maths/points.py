"""Exact sums, distances and means of points, which the kinds of question use to work out their answers.

A point is a tuple of SymPy's rationals. SymPy's own operators are slow, so the loops here work on whole numbers
instead, ten times as fast. A rational's `p` is its numerator and `q` its denominator, and a running result is held as
the fraction top/bottom.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import isqrt, lcm
from typing import TypeAlias

from sympy import Rational

Point: TypeAlias = tuple[Rational, ...]
Points: TypeAlias = tuple[Point, ...]
Labelling: TypeAlias = tuple[int, ...]  # each point's cluster or class

ratio = lru_cache(1 << 12)(Rational)  # ratio(2, 3) is 2/3, made only once


def total(numbers: Iterable[Rational], divisor: int = 1) -> Rational:
    """Return the sum of the numbers, divided by `divisor`."""
    top, bottom = 0, 1
    for number in numbers:
        if number.q == bottom:
            top += number.p
        else:
            common = lcm(bottom, number.q)
            top, bottom = top * (common // bottom) + number.p * (common // number.q), common
    return ratio(top, bottom * divisor)


def squared_distance(a: Point, b: Point) -> Rational:
    top, bottom = 0, 1
    for x, y in zip(a, b):
        gap, scale = x.p * y.q - y.p * x.q, x.q * y.q  # x - y is gap/scale
        scale *= scale
        top, bottom = top * scale + gap * gap * bottom, bottom * scale
    return ratio(top, bottom)


def manhattan_distance(a: Point, b: Point) -> Rational:
    top, bottom = 0, 1
    for x, y in zip(a, b):
        gap, scale = x.p * y.q - y.p * x.q, x.q * y.q
        top, bottom = top * scale + abs(gap) * bottom, bottom * scale
    return ratio(top, bottom)


def root(square: Rational) -> Rational:
    """Return a square root to six places. No key holds one: it is only for the mistake of not squaring."""
    return ratio(isqrt(square.p * 10**12 // square.q), 10**6)


def least(numbers: Sequence[Rational | None]) -> tuple[int, ...]:
    """Return the places, from 1, of all the smallest numbers."""
    places: list[int] = []
    top, bottom = 1, 0  # the smallest so far, which starts at infinity
    for place, number in enumerate(numbers, 1):
        if number is not None:
            excess = number.p * bottom - top * number.q
            if excess < 0:
                places, top, bottom = [place], number.p, number.q
            elif excess == 0:
                places.append(place)
    return tuple(places)


def greatest(numbers: Sequence[Rational]) -> tuple[int, ...]:
    """Return the places, from 1, of all the largest numbers."""
    return least([ratio(-number.p, number.q) for number in numbers])


def places_of(truths: Iterable[object]) -> list[int]:
    """Return the places, counted from 1, of the items that are true or not 0."""
    return [place for place, truth in enumerate(truths, 1) if truth]


def mean(points: Sequence[Point]) -> Point:
    return tuple([total(axis, len(points)) for axis in zip(*points)])


def squared_norm(point: Point) -> Rational:
    return total([ratio(x.p * x.p, x.q * x.q) for x in point])
