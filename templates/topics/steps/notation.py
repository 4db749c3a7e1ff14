"""How a step's formula is written out with its numbers."""

import ast
import re
from collections.abc import Mapping
from fractions import Fraction

from problems.answers import rounding

PLACES = 4
SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a written formula holds together
_FUNCTIONS = {"ln": r"\ln", "log2": r"\log_2", "max": r"\max", "min": r"\min"}
_SIGNS = {ast.Add: ("+", SUM), ast.Sub: ("-", SUM), ast.Mult: (r"\cdot", PRODUCT)}


def _short(value: Fraction) -> Fraction:
    return round(Fraction(value), PLACES)


def _digits(value: Fraction) -> str:
    return rounding.show(rounding.TypedDecimal(_short(value)))


def _held(node: ast.expr, values: Mapping[str, Fraction], tightness: int, leads: bool = False) -> str:
    """Return the TeX of an operand, in brackets if it holds less tightly than this or puts a sign after a sign."""
    text, own = _written(node, values)
    return text if own >= tightness and (leads or text[0] != "-") else rf"\left({text}\right)"


def _written(node: ast.expr, values: Mapping[str, Fraction]) -> tuple[str, int]:
    match node:
        case ast.Name(name):
            return _digits(values[name]), ATOM
        case ast.Constant(number):
            return str(number), ATOM
        case ast.UnaryOp(ast.USub(), operand):
            return "-" + _held(operand, values, PRODUCT), PRODUCT
        case ast.BinOp(top, ast.Div(), bottom):
            return rf"\frac{{{_written(top, values)[0]}}}{{{_written(bottom, values)[0]}}}", POWER
        case ast.BinOp(base, ast.Pow(), exponent):
            return f"{_held(base, values, ATOM)}^{{{_written(exponent, values)[0]}}}", POWER
        case ast.BinOp(left, operator, right):
            sign, tightness = _SIGNS[type(operator)]
            first = _held(left, values, tightness, leads=tightness == SUM or not isinstance(left, ast.Name))
            return f"{first} {sign} {_held(right, values, PRODUCT)}", tightness
        case ast.Call(ast.Name(name), arguments):
            inside = ", ".join(_written(argument, values)[0] for argument in arguments)
            special = {"sqrt": rf"\sqrt{{{inside}}}", "exp": f"e^{{{inside}}}", "abs": f"|{inside}|"}
            return special.get(name) or rf"{_FUNCTIONS[name]}\left({inside}\right)", POWER
    raise ValueError(f"a step cannot be written with {ast.unparse(node)}")


def arithmetic(formula: str, values: Mapping[str, Fraction]) -> str:
    """Return the formula in TeX, with each name's number in its place."""
    return _written(ast.parse(formula.replace("^", "**"), mode="eval").body, values)[0]


def comes_to(value: Fraction) -> str:
    """Return the end of an equation."""
    return ("= " if _short(value) == Fraction(value) else r"\approx ") + _digits(value)


def filled(task: str, values: Mapping[str, Fraction]) -> str:
    """Return the task with a number for each <name>."""
    return re.sub(r"<(\w+)>", lambda name: _digits(values[name[1]]), task)


FILTERS = (arithmetic, comes_to, filled)
