"""Exact arithmetic on an author's numbers, vectors and matrices, which behave as NumPy's arrays do.

formula.py and library.py use these functions to work out an instructor's formula. A vector is a tuple of Fractions, and
a matrix is a tuple of its rows. Each operation calls `spend`, so that a formula which is too costly is refused, at the
same point on every machine.

`Unreadable` says that a formula is wrong for any values, and `Refused` that it has no value for these ones. A `Closed`
is an irrational number in exact form, such as sqrt(2).
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from problems.parsing import functions, values
from problems.parsing.closed import Closed
from problems.parsing.values import Num, Refused, Unreadable

MAX_STEPS = 20_000  # of arithmetic on fractions, in one formula
IRRATIONAL_STEP = 25  # a step with roots or logarithms counts as this many steps on fractions
_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": values.add,
    "-": values.subtract,
    "*": values.multiply,
    "/": values.divide,
    "^": values.power,
}


class UnbrokenTie(Refused):
    """The value would depend on how a tie is broken, which the question may not say."""


class Unknown:
    """A value that is an expression in the student's variables, such as 2w. authored/symbolic.py implements it."""

    def applied(self, name: str, operands: Sequence[Any]) -> Any:
        """Return the result of the named operator or function on operands that include this one."""
        raise NotImplementedError


@dataclass
class Meter:
    """A count of the steps of arithmetic. Unlike a clock, it gives the same result on every machine."""

    limit: int | None
    steps: int = 0


_meters = ContextVar[tuple[Meter, ...]]("meters", default=())


@contextmanager
def metered(limit: int | None = None) -> Iterator[Meter]:
    """Count the steps of arithmetic that are spent inside, and refuse any past `limit`. Meters may be nested."""
    meter = Meter(limit)
    token = _meters.set((*_meters.get(), meter))
    try:
        yield meter
    finally:
        _meters.reset(token)


def spend(steps: int) -> None:
    """Add these steps to every meter that is running."""
    for meter in _meters.get():
        meter.steps += steps
        if meter.limit and meter.steps > meter.limit:
            raise Unreadable(f"it is too large: it takes more than {meter.limit:,} steps of arithmetic")


def scalar(name: str, *operands: Any) -> Any:
    """Return the result of one of + - * / ^, or of a function such as "exp", on single numbers."""
    for operand in operands:
        if isinstance(operand, Unknown):
            return operand.applied(name, operands)
        if not isinstance(operand, Fraction | int):
            raise Unreadable("it does arithmetic with a word" if isinstance(operand, str) else _NOT_A_NUMBER)
    # The arithmetic is that of students' answers, which works on `Num`s and has limits on size.
    numbers = tuple(Num(operand if isinstance(operand, Fraction) else Fraction(operand)) for operand in operands)
    result = values.number(_OPERATORS[name](*numbers) if name in _OPERATORS else functions.call(name, numbers)).value
    spend(IRRATIONAL_STEP if any(type(number) is Closed for number in (result, *operands)) else 1)
    return result


_NOT_A_NUMBER = "it has a list where a number belongs"
plus, minus, times, over = (partial(scalar, sign) for sign in "+-*/")


def shape_of(value: Any) -> tuple[int, ...]:
    """Return a value's shape as NumPy would, which is () for a number. Rows of unequal length are refused."""
    if not isinstance(value, tuple):
        return ()
    inner = {shape_of(item) for item in value} or {()}
    if len(inner) > 1:
        raise Unreadable("it has a list whose rows differ in length")
    return (len(value), *inner.pop())


def described(value: Any) -> str:
    """Return a value's shape in words, such as "a 2 × 3 matrix"."""
    shape = shape_of(value)
    if len(shape) < 2:
        return f"a list of {shape[0]}" if shape else "a number"
    return f"a {' × '.join(map(str, shape))} matrix"


def entries_of(value: Any) -> list[Any]:
    """Return all a value's numbers, as one flat list."""
    if not isinstance(value, tuple):
        spend(1)
        return [value]
    return [entry for item in value for entry in entries_of(item)]


def _depth(value: Any) -> int:
    """Return how deeply a value's lists are nested: 0 for a number, 1 for a vector and 2 for a matrix."""
    if not isinstance(value, tuple):
        return 0
    return 1 + _depth(value[0]) if value else 1


def entrywise(function: Callable[..., Any], *operands: Any) -> Any:
    """Return the function of each entry. A number goes with every entry, and a vector with every row."""
    depths = [_depth(operand) for operand in operands]
    if not (deepest := max(depths, default=0)):
        return function(*operands)
    # As in NumPy's broadcasting, a shallower operand becomes a list of one, and a list of one is repeated to fit.
    padded = [operand if depth == deepest else (operand,) for operand, depth in zip(operands, depths)]
    lengths = {len(operand) for operand in padded} - {1} or {1}
    if len(lengths) > 1:
        raise Unreadable(f"it pairs the entries of lists of {min(lengths)} and {max(lengths)}; a matrix product is @")
    length = lengths.pop()
    spend(length // 4)
    stretched = [operand * length if len(operand) == 1 else operand for operand in padded]
    return tuple(entrywise(function, *items) for items in zip(*stretched))


def transposed(value: Any) -> Any:
    """Return a matrix's transpose. As in NumPy, a vector or a number stays as it is."""
    spend(len(entries_of(value)) // 4)
    return tuple(zip(*value)) if len(shape_of(value)) == 2 else value


def total(items: Sequence[Any]) -> Any:
    return reduce(plus, items, Fraction(0))


def matrix_product(left: Any, right: Any) -> Any:
    """Return left @ right, where each is a vector or a matrix."""
    first, second = shape_of(left), shape_of(right)
    if not (0 < len(first) <= 2 and 0 < len(second) <= 2 and first[-1] == second[0]):
        raise Unreadable(f"it multiplies {described(left)} by {described(right)} with @, and their sizes do not fit")
    if len(first) == 2:
        return tuple(matrix_product(row, right) for row in left)
    if len(second) == 2:
        return tuple(total(list(map(times, left, column))) for column in zip(*right))
    return total(list(map(times, left, right)))


def along(function: Callable[[Sequence[Any]], Any], value: Any, axis: Any = None) -> Any:
    """Return the function of all the entries, of each column (axis 0), or of each row (axis 1)."""
    if axis is None:
        return function(entries_of(value))
    depth = len(shape_of(value))
    if axis not in range(-depth, depth):
        raise Unreadable(f"{described(value)} has no axis {axis}")
    if depth == 1:
        return function(value)
    if axis % depth == 0:
        return tuple(along(function, column, 0) for column in zip(*value))
    return tuple(along(function, row, axis % depth - 1) for row in value)


def picked(value: Any, places: Sequence[Any]) -> Any:
    """Return value[places]. A place is a number from 0, a slice, a list of numbers, or a list of truths."""
    if not places:
        return value
    if not isinstance(value, tuple):
        raise Unreadable("it takes an entry of something that is not a list")
    place, *rest = places
    if isinstance(place, slice):
        return tuple(picked(item, rest) for item in value[place])
    if isinstance(place, tuple):
        if rest and isinstance(rest[0], tuple):
            raise Unreadable("it has two lists between one pair of square brackets")
        if len(place) == len(value) and all(isinstance(truth, bool) for truth in place):
            return tuple(picked(item, rest) for item, is_kept in zip(value, place) if is_kept)
        return tuple(picked(value, [index, *rest]) for index in place)
    if place % 1 or not -len(value) <= place < len(value):
        raise Unreadable(f"a list has no entry [{place}]; its entries are [0] to [{len(value) - 1}]")
    spend(1)
    return picked(value[int(place)], rest)
