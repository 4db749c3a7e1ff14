"""Evaluate an expression at fixed points, to far more digits than any comparison uses.

Two expressions count as equal if they agree at all those points. That needs no algebra, so it is quick, and it cannot
be misled by how a student has arranged the terms.
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from random import Random
from typing import Any

from problems.parsing.expressions import ExpressionTree

DIGITS = 150
_MOST_BITS = 10**5  # past this a number is taken to have no value, so that e^e^e^x costs nothing
Point = Mapping[str, Any]
_PIECEWISE = {"abs", "max", "min", "relu", "sign"}
# Each batch of points: how many there are, their size, and whether they may be negative.
# Probabilities come first and then positive numbers, since most expressions are meant for those.
_USUAL_BATCHES = ((4, 1, False), (3, 12, False), (3, 1, True), (7, 12, True))
_WIDE_BATCHES = ((10, 0.2, True), (16, 3, True), (10, 40, True), (8, 2000, True))


@cache
def _context() -> Any:
    from mpmath import MPContext  # only an expression pays for the import

    context = MPContext()
    context.dps = DIGITS
    return context


def _exp(power: Any) -> Any:
    if abs(power) > _MOST_BITS:
        raise OverflowError
    return _context().exp(power)


def _power(base: Any, exponent: Any) -> Any:
    if base and (abs(_context().mag(base)) + 1) * abs(exponent) > _MOST_BITS:  # `mag` is about log2 of the size
        raise OverflowError
    return base**exponent


def _factorial(number: Any) -> Any:
    if not _context().isint(number) or not 0 <= number <= 1000:
        raise ValueError
    return _context().factorial(number)


_STEPS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": _power,
    "negative": operator.neg,
    "abs": abs,
    "max": max,
    "min": min,
    "exp": _exp,
    "relu": lambda number: max(number, 0 * number),
    "sigmoid": lambda number: 1 / (1 + _exp(-number)),
    "sinh": lambda number: (_exp(number) - _exp(-number)) / 2,
    "cosh": lambda number: (_exp(number) + _exp(-number)) / 2,
    "sech": lambda number: 2 / (_exp(number) + _exp(-number)),
    "tanh": lambda number: 1 - 2 / (1 + _exp(2 * number)),
    "factorial": _factorial,
    "comb": lambda n, k: _factorial(n) / (_factorial(k) * _factorial(n - k)),
    "e": lambda: +_context().e,  # the + makes a number of mpmath's lazy constant
}


def _value(tree: ExpressionTree, point: Point) -> Any:
    """Return the tree's value at a point. Raise ArithmeticError or ValueError where it has no real value."""
    context = _context()
    if tree.step == "number":
        return context.mpf(tree.number.numerator) / tree.number.denominator
    if tree.step == "variable":
        return point[tree.text]
    # mpmath has the other steps under their own names: pi, sqrt, ln, log and sign.
    result = (_STEPS.get(tree.step) or getattr(context, tree.step))(
        *(_value(operand, point) for operand in tree.operands)
    )
    if isinstance(result, context.mpc) or not context.isfinite(result):  # `mpc` is a complex number
        raise ValueError
    return result


def entries_of(tree: ExpressionTree) -> tuple[ExpressionTree, ...]:
    """Return the expressions in a list, such as a gradient's, or the one expression that is not a list."""
    return tuple(entry for item in tree.operands for entry in entries_of(item)) if tree.step == "list" else (tree,)


def values_at(tree: ExpressionTree, point: Point) -> list[Any] | None:
    """Return the value of each of the expression's entries, or None if one is not a real number."""
    try:
        return [_value(entry, point) for entry in entries_of(tree)]
    except (ArithmeticError, ValueError):
        return None


def nodes_of(tree: ExpressionTree) -> Iterator[ExpressionTree]:
    yield tree
    for operand in tree.operands:
        yield from nodes_of(operand)


def is_piecewise(tree: ExpressionTree) -> bool:
    """Return whether the tree has a function that is made of pieces, such as max or abs."""
    return any(node.step in _PIECEWISE for node in nodes_of(tree))


def _coordinate(random: Random, domain: str, size: float, is_signed: bool) -> Any:
    """Return one variable's value at a point: within its domain, and at most `size`."""
    if domain == "whole":
        return _context().mpf(random.randint(1, 9 if size == 1 else 30))
    share, sign = _context().mpf(random.randint(10**7, 10**9 - 10**7)) / 10**9, random.choice((1, -1))
    if domain == "probability":
        return share
    return share * size * (sign if is_signed and domain != "positive" else 1)


@lru_cache(256)
def points_for(domains: tuple[tuple[str, str], ...], is_wide: bool) -> list[Point]:
    """Return the points at which to compare, given each variable's name and domain, such as ("p", "probability").

    A wide set has more points, to reach every piece of a max or an abs. The points are the same every time.
    """
    random = Random(0)
    return [
        {name: _coordinate(random, domain, size, is_signed) for name, domain in domains}
        for count, size, is_signed in (_USUAL_BATCHES + _WIDE_BATCHES if is_wide else _USUAL_BATCHES)
        for _ in range(count)
    ]


def agree(first: list[Any], second: list[Any], digits: int = 60) -> bool:
    """Return whether each pair agrees to so many digits. What is left when terms cancel counts as 0."""
    noise = _context().mpf(10) ** (50 - DIGITS)
    return all(abs(a - b) <= max(abs(a), abs(b)) / 10**digits + noise for a, b in zip(first, second))
