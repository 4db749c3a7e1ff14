"""Powers of e, logarithms and the logistic function, on SymPy's numbers, for the topics that need them.

A key needs the exact closed form, such as exp(-2), but SymPy takes a millisecond to write each one. The answer that a
named mistake gives is only compared with what a student typed. So each function has a quicker `rough` form for that,
which returns a fraction with twelve significant digits.
"""

from decimal import Context, Decimal
from functools import lru_cache

import sympy
from sympy import Expr, Rational

from problems.errors import Undefined
from problems.maths.points import ratio

MAX_EXPONENT = 2000
_DIGITS = Context(prec=12)


def _decimal(number: Rational) -> Decimal:
    return _DIGITS.divide(number.p, number.q)  # its numerator over its denominator


def shortened(number: Rational) -> Rational:
    """Return the number rounded to twelve significant digits."""
    return ratio(*_decimal(number).as_integer_ratio())


def exp(power: Expr, rough: bool = False) -> Expr:
    if abs(float(power)) > MAX_EXPONENT:
        raise Undefined(f"it needs a power of e beyond ±{MAX_EXPONENT}")
    return ratio(*_DIGITS.exp(_decimal(power)).as_integer_ratio()) if rough else sympy.exp(power)


def ln(number: Expr, rough: bool = False) -> Expr:
    return ratio(*_DIGITS.ln(_decimal(number)).as_integer_ratio()) if rough else sympy.log(number)


def in_base(natural: Expr, base: str | int, rough: bool = False) -> Expr:
    """Return a natural logarithm converted to this base, which may be "e"."""
    return natural if base == "e" else natural / ln(ratio(base), rough)


@lru_cache(4096)
def sigmoid(score: Expr, rough: bool = False) -> Expr:
    """Return σ(score), which is 1 / (1 + exp(−score))."""
    value = 1 / (1 + exp(-score, rough))
    return shortened(value) if rough else value


@lru_cache(4096)
def logistic_loss(margin: Expr, rough: bool = False) -> Expr:
    """Return the logistic loss, −ln σ(margin)."""
    return ln(1 + exp(-margin, rough), rough)
