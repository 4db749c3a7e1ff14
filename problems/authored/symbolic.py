"""Let an author's formula use the variables of an expression that the student is to give, such as the w of a gradient.

Any step on such a variable gives a SymPy expression in place of a number. SymPy is loaded only for these questions.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

import sympy

from problems.answers import to_sympy
from problems.parsing.arrays import IRRATIONAL_STEP, Unknown, spend
from problems.parsing.values import Refused, Unreadable

MAX_NODES, MAX_POWER = 200, 1000
_STEPS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "sqrt": sympy.sqrt,
    "exp": sympy.exp,
    "ln": sympy.log,
    "log": sympy.log,
    "log2": lambda x: sympy.log(x, 2),
    "log10": lambda x: sympy.log(x, 10),
    "sigmoid": lambda x: 1 / (1 + sympy.exp(-x)),
    "sinh": sympy.sinh,
    "cosh": sympy.cosh,
    "sech": sympy.sech,
    "tanh": sympy.tanh,
    "abs": sympy.Abs,
    "sign": sympy.sign,
    "max": sympy.Max,
    "min": sympy.Min,
    "factorial": sympy.factorial,
    "comb": sympy.binomial,
    "diff": sympy.diff,
}


@dataclass(frozen=True)
class SymbolicValue(Unknown):
    """A value in an author's formula that depends on the student's variables."""

    expression: Any

    def __str__(self) -> str:
        return str(self.expression)

    def applied(self, name: str, operands: Sequence[Any]) -> "SymbolicValue":
        """Return the result of an operator or a function on these operands, within the limits on size."""
        # Each operand must be symbolic or a number, which has a denominator. A word or a list is refused.
        if name not in _STEPS or not all(
            isinstance(item, SymbolicValue) or hasattr(item, "denominator") for item in operands
        ):
            raise Unreadable(f"{name} cannot be used there with the student's variables")
        # Adding Fraction(0) makes a Fraction of an int or a bool.
        exact = [
            item.expression if isinstance(item, SymbolicValue) else to_sympy(item + Fraction(0)) for item in operands
        ]
        if name == "^" and exact[1].is_number and abs(exact[1]) > MAX_POWER:
            raise Unreadable(f"it raises an expression to a power above {MAX_POWER}")
        if name == "diff" and not exact[-1].is_Symbol:
            raise Unreadable("diff takes an expression and one of the variables")
        try:
            result = _STEPS[name](*exact)
        except ValueError:  # such as the larger of two numbers that are not real
            result = sympy.nan
        nodes = list(islice(sympy.preorder_traversal(result), MAX_NODES + 1))
        if len(nodes) > MAX_NODES or any(node.is_Rational and max(abs(node.p), node.q) > 10**100 for node in nodes):
            raise Unreadable("it makes an expression that is too long to ask for")
        spend(IRRATIONAL_STEP + len(nodes))  # count this against the formula's limit on arithmetic
        if result.has(sympy.nan, sympy.zoo, sympy.I):  # `zoo` is SymPy's 1/0, and `I` its root of -1
            raise Refused("it divides by zero, or is not real")
        return SymbolicValue(result)


def variable(name: str, domain: str) -> SymbolicValue:
    """Return one of the student's variables. Any domain but "real" is positive, which lets SymPy simplify more."""
    return SymbolicValue(sympy.Symbol(name, real=True) if domain == "real" else sympy.Symbol(name, positive=True))
