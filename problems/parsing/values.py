"""The values that a student's answer can stand for, and exact arithmetic on them.

A `Value` is a number, a list, a polynomial in x, y and z, a comparison, or None. The arithmetic has fixed limits on
size, so that no answer can be slow to read.
"""

from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct

from problems.parsing import closed

MAX_DIGITS = 300  # in a number as it is typed
MAX_BITS = 1000  # in the numerator or the denominator of any result, which is about as many digits
MAX_DEPTH = 30  # of brackets inside one another


class Unreadable(Exception):
    """A student's text has no meaning that we can be sure of."""


class Refused(Unreadable):
    """A text is unreadable in a way that running the cell would not settle: it is past a limit, or ambiguous."""


class NumberStyle(IntEnum):
    """The way in which a number was written. The result of arithmetic takes the highest of its operands' ways."""

    WHOLE = 0
    FRACTION = 1
    DECIMAL = 2


def too_large() -> Refused:
    return Refused(f"it has a number of more than {MAX_DIGITS} digits")


class Num(Struct, frozen=True):
    """A number, with how it was written. Only one that was written as a decimal may count as rounded."""

    value: Fraction
    style: NumberStyle = NumberStyle.WHOLE

    def __post_init__(self) -> None:
        top, bottom = self.value.as_integer_ratio()
        # A `Closed` is an irrational number such as sqrt(2). It is held as a long fraction, and has limits of its own.
        if max(top.bit_length(), bottom.bit_length()) > MAX_BITS and type(self.value) is not closed.Closed:
            raise too_large()

    def __add__(self, other: "Num") -> "Num":
        return Num(self.value + other.value, max(self.style, other.style))

    def __mul__(self, other: "Num") -> "Num":
        return Num(self.value * other.value, max(self.style, other.style))

    def inverse(self) -> "Num":
        if not self.value:
            raise Refused("it divides by zero")
        return Num(1 / self.value, max(self.style, NumberStyle.FRACTION))


@lru_cache(4096)
def literal(text: str) -> Num:
    """Return the number that digits spell, such as "-3", "7/2" or "1.5e-3"."""
    if len(text) > MAX_DIGITS or abs(int(text.lower().partition("e")[2] or 0)) > MAX_DIGITS:
        raise too_large()
    if "/" in text:
        return Num(Fraction(text), NumberStyle.FRACTION)
    return Num(Fraction(text), NumberStyle.WHOLE if text.lstrip("-").isdigit() else NumberStyle.DECIMAL)


ZERO, ONE, MINUS_ONE = Num(Fraction(0)), Num(Fraction(1)), Num(Fraction(-1))


class Poly(Struct, frozen=True):
    """A polynomial in x, y, z. A term's key lists the axes that it multiplies: x·y is (0, 1)."""

    terms: dict[tuple[int, ...], Num]


class Root(Struct, frozen=True):
    """The square root of a polynomial: a distance, of use only when compared with another."""

    square: Poly


class Seq(Struct, frozen=True):
    """A list, in brackets of any shape. In a `python_list`, + joins and * repeats, as they do in Python."""

    items: tuple["Value", ...]
    python_list: bool = False


class Relation(Struct, frozen=True):
    """A chain such as 1 <= x <= 3."""

    sides: tuple["Value", ...]
    signs: tuple[str, ...]


class Either(Struct, frozen=True):
    """A value that stands for statements joined by "or"."""


Value: TypeAlias = Num | Poly | Root | Seq | Relation | Either | None


def unwrap(value: Value) -> Value:
    """Return the value without any brackets that hold just one thing, since those only group it."""
    while isinstance(value, Seq) and len(value.items) == 1:
        value = value.items[0]
    return value


def polynomial(value: Value) -> Poly:
    """Return a number or a polynomial as a polynomial, and refuse any other value."""
    value = unwrap(value)
    if isinstance(value, Num):
        return Poly({(): value})
    if isinstance(value, Poly):
        return value
    raise Unreadable("its arithmetic mixes things that are not all numbers")


def add(left: Value, right: Value) -> Value:
    """Return the sum of two numbers or polynomials, or of two lists of one length, entry by entry."""
    left, right = unwrap(left), unwrap(right)
    if isinstance(left, Num) and isinstance(right, Num):
        return left + right
    if isinstance(left, Seq) and isinstance(right, Seq) and len(left.items) == len(right.items):
        return Seq(tuple(map(add, left.items, right.items)))
    terms = dict(polynomial(left).terms)
    for axes, factor in polynomial(right).terms.items():
        terms[axes] = terms.get(axes, ZERO) + factor
    return Poly(terms)


def multiply(left: Value, right: Value) -> Value:
    """Return the product of two numbers or polynomials, or of a list and a number."""
    left, right = unwrap(left), unwrap(right)
    if isinstance(left, Num) and isinstance(right, Num):
        return left * right
    if isinstance(left, Num) and isinstance(right, Seq):
        left, right = right, left
    if isinstance(left, Seq) and isinstance(right, Num):
        return Seq(tuple(multiply(item, right) for item in left.items))
    terms: dict[tuple[int, ...], Num] = {}
    for left_axes, left_factor in polynomial(left).terms.items():
        for right_axes, right_factor in polynomial(right).terms.items():
            axes = tuple(sorted(left_axes + right_axes))
            if len(axes) > 2:
                raise Refused("it has a power of the coordinates above 2")
            terms[axes] = terms.get(axes, ZERO) + left_factor * right_factor
    return Poly(terms)


def negate(value: Value) -> Value:
    return Num(-value.value, value.style) if isinstance(value, Num) else multiply(value, MINUS_ONE)


def subtract(left: Value, right: Value) -> Value:
    return add(left, negate(right))


def number(value: Value) -> Num:
    """Return the value as one number, and refuse any other value."""
    value = unwrap(value)
    if not isinstance(value, Num):
        raise Unreadable("it has something else where the arithmetic needs a number")
    return value


def divide(left: Value, right: Value) -> Value:
    return multiply(left, number(right).inverse())


def derived(value: Fraction, *operands: Num) -> Num:
    """Return a function's result as a number that claims to be exact, unless a decimal went into it."""
    return Num(value, max([NumberStyle.FRACTION, *(operand.style for operand in operands)]))


def power(base: Value, exponent: Value) -> Value:
    """Return base^exponent. A polynomial may only be squared or have its square root taken."""
    base, times = unwrap(base), number(exponent)
    if isinstance(base, Poly) and times.value == Fraction(1, 2):
        return Root(base)
    is_whole_power = times.value.denominator == 1 and type(times.value) is not closed.Closed
    if not is_whole_power or (isinstance(base, Num) and type(base.value) is closed.Closed):
        return derived(closed.power(number(base).value, times.value), number(base), times)
    count = times.value.numerator
    if isinstance(base, Root) and count == 2:
        return base.square
    if isinstance(base, Poly) and count in (1, 2):
        return base if count == 1 else multiply(base, base)
    factor = number(base) if count >= 0 else number(base).inverse()
    # Judge the size first: computing 9**9**9 would take all the memory there is.
    bits = max(part.bit_length() for part in factor.value.as_integer_ratio())
    if max(bits - 1, 1) * abs(count) > MAX_BITS:
        raise too_large()
    return Num(factor.value ** abs(count), factor.style)
