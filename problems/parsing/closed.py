"""Irrational numbers such as sqrt(2)/2 or ln(3), without SymPy.

Each is a `Closed`: a Fraction that is right to 200 digits, which also remembers the form that gave it. Two are equal if
they agree to 60 digits. That lets marking compare exact forms without loading SymPy, and show a key as a teacher would
write it.
"""

import operator
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

DIGITS = 200
MAX_EXPONENT = 5000  # the largest power of e
MAX_DEPTH, MAX_STEPS = 100, 5000
_EQUAL = Fraction(1, 10**60)  # two numbers whose relative difference is within this are the same
_NOISE = Fraction(1, 10 ** (DIGITS - 30))  # a relative difference within this is only rounding error
_ARITHMETIC = {"+": operator.add, "*": operator.mul, "/": operator.truediv, "^": operator.pow}


class NoValue(ArithmeticError):
    """The expression is not a real number, or is past a limit."""


class Closed(Fraction):
    """A number in closed form, such as a root or a logarithm.

    As a Fraction it is an approximation, so it can be compared and rounded like any other number.

    `step` is one of + * / ^ ln exp pi, and `operands` are the numbers that it was applied to.
    Arithmetic keeps the form, and gives a plain Fraction where the result is rational.
    """

    __slots__ = ("depth", "operands", "step", "steps")
    step: str
    operands: tuple[Fraction, ...]
    depth: int  # of its form, as a tree
    steps: int  # how many operations its form has

    def __new__(cls, approximation: Fraction, step: str, operands: tuple[Fraction, ...]) -> "Closed":
        self = super().__new__(cls, approximation)
        inner = [operand for operand in operands if type(operand) is Closed]
        self.step, self.operands = step, operands
        self.depth = 1 + max((operand.depth for operand in inner), default=0)
        self.steps = 1 + sum(operand.steps for operand in inner)
        if self.depth > MAX_DEPTH or self.steps > MAX_STEPS:
            raise NoValue("it has too many roots, logarithms and powers")
        return self

    def __reduce__(self) -> Any:
        return Closed, (Fraction(self), self.step, self.operands)

    def __deepcopy__(self, memo: Any = None) -> "Closed":
        return self

    __copy__ = __deepcopy__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Fraction | int):
            return NotImplemented
        return abs(Fraction(self) - Fraction(other)) <= abs(Fraction(self)) * _EQUAL

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(round(Fraction(self), 30))

    def __add__(self, other: Any) -> Any:
        return _apply("+", self, other) if other else self

    def __radd__(self, other: Any) -> Any:
        return _apply("+", other, self) if other else self

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return other + -self

    def __mul__(self, other: Any) -> Any:
        return self if other == 1 else _apply("*", self, other)

    def __rmul__(self, other: Any) -> Any:
        return self if other == 1 else _apply("*", other, self)

    def __truediv__(self, other: Any) -> Any:
        return self if other == 1 else _apply("/", self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return _apply("/", other, self)

    def __pow__(self, other: Any, modulo: None = None) -> Any:
        return power(self, Fraction(other) if isinstance(other, int) else other)

    def __neg__(self) -> Any:
        return _apply("*", -1, self)

    def __abs__(self) -> Any:
        return -self if self < 0 else self


@cache
def _mpmath() -> Any:
    from mpmath import MPContext  # only an irrational number pays for the import

    context = MPContext()
    context.dps = DIGITS
    return context


def _apply(step: str, *numbers: Fraction | int) -> Fraction:
    """Return the result of one step: a plain Fraction if it is rational, and otherwise a `Closed`."""
    operands = tuple(
        number if type(number) is Closed else Fraction(number.numerator, number.denominator) for number in numbers
    )
    # A whole class uses ln(2) and sqrt(3). A `Closed` is no key for a cache, since equal ones may differ in form.
    return _work_out(step, operands) if Closed in map(type, operands) else _work_out_once(step, operands)


def _work_out(step: str, operands: tuple[Fraction, ...]) -> Fraction:
    """Return what `_apply` does, for operands that are each a plain Fraction or a `Closed`."""
    context = _mpmath()
    as_floats = [context.mpf(number.numerator) / number.denominator for number in operands]
    result = (_ARITHMETIC.get(step) or getattr(context, step))(*as_floats)
    if result and abs(context.mag(result)) > MAX_EXPONENT * 3 // 2:  # in bits, and e is about 2^1.5
        raise NoValue("it has a number that is too large or too small")
    mantissa, exponent = result.man_exp
    value: Fraction = int(mantissa if result > 0 else -mantissa) * Fraction(2) ** exponent
    if not value or (step == "+" and abs(value) <= abs(Fraction(operands[0])) * _NOISE):  # the terms have cancelled
        return Fraction(0)
    # A rational and an irrational number give an irrational one. Any other step may not: ln(8)/ln(2) is 3.
    mixed = step in "+*/" and not all(type(number) is Closed for number in operands)
    # The result is taken to be rational if a fraction with a short denominator matches nearly all its digits.
    if not mixed and abs(value) < 10**30:
        simple = value.limit_denominator(10**15)
        if abs(value - simple) <= abs(value) * _NOISE:
            return simple
    return Closed(value, step, operands)


_work_out_once = lru_cache(1024)(_work_out)


def pi() -> Fraction:
    return _apply("pi")


def exp(number: Fraction) -> Fraction:
    # Judge the size first: exp(exp(exp(9))) would take all the memory there is.
    if not -MAX_EXPONENT <= number <= MAX_EXPONENT:
        raise NoValue("it has a number that is too large or too small")
    return _apply("exp", number)


def ln(number: Fraction) -> Fraction:
    if number <= 0:
        raise NoValue("it takes the logarithm of a number that is not positive")
    return _apply("ln", number)


def power(base: Fraction, exponent: Fraction) -> Fraction:
    """Return base^exponent, or raise `NoValue` if it is not real or is past the limits."""
    if exponent == 1 or (not base and exponent > 0):
        return base
    if not base:
        raise NoValue("it divides by zero")
    if type(base) is Closed and base.step == "exp":
        return exp(base.operands[0] * exponent)
    if base < 0 and exponent.denominator != 1:
        raise NoValue("it takes a root of a negative number")
    # Judge the size first. `bits` is about the size of the base's logarithm to base 2.
    bits = abs(base.numerator.bit_length() - base.denominator.bit_length()) + 1
    if bits * abs(Fraction(exponent)) > 4 * MAX_EXPONENT:
        raise NoValue("it has a number that is too large or too small")
    return _apply("^", base, exponent)
