"""Convert exact numbers between the three forms that they take.

A kind computes with SymPy's numbers. The key stores them as text, such as "7/2". Marking compares them as `Fraction`s,
or as `Closed` where they are irrational, so that it never has to load SymPy.

A `Closed` is an exact form such as sqrt(2)/2. It behaves as a Fraction that is very near to it, and remembers its last
step and that step's operands. A value may be one number, or nested lists of them.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from problems.parsing import values
from problems.parsing.closed import Closed
from problems.parsing.evaluate import evaluate
from problems.parsing.plain.tidy import tidy

_NESTED = (tuple, list)
_HUGE = 10**300
_COLLECTIONS = (*_NESTED, set, frozenset)


class TypedDecimal(Fraction):
    """A number typed as a decimal. Any other Fraction is a claim to be exact."""

    __slots__ = ()


def map_numbers(function: Callable[[Any], Any], value: Any, container: Callable[[Any], Any] = tuple) -> Any:
    """Return the same nesting with `function` applied to every number, and `container` made of every list."""
    if isinstance(value, _NESTED):
        return container([
            map_numbers(function, item, container) if item is None or isinstance(item, _NESTED) else function(item)
            for item in value
        ])  # fmt: skip
    return None if value is None else function(value)


def numbers_in(value: Any) -> list[Any]:
    """Return all the numbers in a value, however deeply nested, as one flat list."""
    if isinstance(value, _NESTED):
        return [number for item in value for number in numbers_in(item)]
    return [] if value is None else [value]


def as_float(number: Any) -> float:
    """Return the number as a float. One that is too large for sums of floats becomes the largest that is not."""
    top, bottom = number.as_integer_ratio()
    if abs(top) < bottom * _HUGE:
        return float(top / bottom)
    return float(_HUGE if top > 0 else -_HUGE)


def refilled(value: Any, numbers: Iterable[Any]) -> Any:
    """Return the same nesting with these numbers in place of its own."""
    supply = iter(numbers)
    return map_numbers(lambda _: next(supply), value)


@lru_cache(1 << 14)
def load(stored: str | int) -> Fraction:
    """Return a number of a key, such as "7/2" or "sqrt(2)/2". Raises Unreadable for any other text."""
    try:
        return TypedDecimal(stored) if "." in str(stored) else Fraction(stored)
    except (ValueError, ZeroDivisionError):
        return values.number(evaluate(tidy(str(stored)))).value


def dump(number: Any) -> str:
    """Return the number as SymPy prints it."""
    if type(number) is Closed:
        return str(to_sympy(number))
    if (bottom := getattr(number, "denominator", None)) is None:  # one of SymPy's irrational numbers
        return _printed(number)
    # SymPy's own printer takes twenty times as long.
    return str(number.numerator) if bottom == 1 else f"{number.numerator}/{bottom}"


@lru_cache(4096)
def _printed(expression: Any) -> str:
    return str(expression)


def as_fraction(number: Any) -> Fraction:
    """Return a SymPy number as marking holds it."""
    return number if isinstance(number, Fraction) else load(dump(number))


def is_exact(value: Any) -> bool:
    """Return whether a key can hold the value. It cannot hold a float, an unknown, or what SymPy makes of 1/0."""
    if isinstance(value, _COLLECTIONS):
        return all(map(is_exact, value))
    if value is None or hasattr(value, "denominator"):
        return True
    try:
        # It must be SymPy's, have no float in it, and be read back by `load`, which raises for anything but a number.
        return hasattr(value, "is_number") and "." not in dump(value) and load(dump(value)) is not None
    except values.Unreadable:
        return False


def to_sympy(value: Any) -> Any:
    """Return a read or loaded value, or the text of a closed form, in SymPy's numbers. Labels stay plain integers."""
    import sympy  # it takes longer to load than a class takes to mark

    if isinstance(value, tuple | list):
        return tuple(map(to_sympy, value))
    value = load(value) if isinstance(value, str) else value
    if type(value) is not Closed:
        return sympy.Rational(value.numerator, value.denominator) if isinstance(value, Fraction) else value
    steps = {"+": sympy.Add, "*": sympy.Mul, "/": lambda a, b: a / b, "^": sympy.Pow, "ln": sympy.log, "exp": sympy.exp}
    return sympy.pi if value.step == "pi" else steps[value.step](*map(to_sympy, value.operands))


def are_floats(value: Any) -> bool:
    """Return whether binary floats hold all these numbers exactly, with room to spare for their squares."""
    # That is so if each denominator is a small power of 2. A number that has none counts as having 3, which fails.
    return all(2**20 % getattr(number, "denominator", 3) == 0 for number in numbers_in(value))
