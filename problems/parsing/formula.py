"""An instructor's formula over named numbers, such as "(a + b)/2" or "a < b and a % 2 == 0", worked out exactly.

It is written as in Python, with ^ for powers too. Python only parses it: nothing is run.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from problems.parsing import closed, functions, values
from problems.parsing.values import MAX_DEPTH, Num, Refused, Seq, Unreadable, literal

MAX_LENGTH = 2000
MAX_COUNT = 150  # for factorials and binomial coefficients

_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: values.add,
    ast.Sub: values.subtract,
    ast.Mult: values.multiply,
    ast.Div: values.divide,
    ast.Pow: values.power,
    ast.FloorDiv: lambda a, b: functions.call("floor", (values.divide(a, b),)),
    ast.Mod: lambda a, b: values.subtract(a, values.multiply(b, _ARITHMETIC[ast.FloorDiv](a, b))),
}
# Equality is asked first, because two forms of one irrational number differ in their last digits.
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: lambda a, b: not operator.eq(a, b),
    ast.Lt: lambda a, b: not operator.eq(a, b) and a < b,
    ast.Gt: lambda a, b: not operator.eq(a, b) and a > b,
    ast.LtE: lambda a, b: a == b or a < b,
    ast.GtE: lambda a, b: a == b or a > b,
    ast.In: lambda a, b: a in b,
    ast.NotIn: lambda a, b: a not in b,
}
_OF_WHOLE_NUMBERS: dict[str, Callable[..., int]] = {
    "gcd": math.gcd,
    "lcm": math.lcm,
    "factorial": math.factorial,
    "comb": math.comb,
    "binomial": math.comb,
}
_OF_LISTS: dict[str, Callable[[tuple[Any, ...]], Any]] = {
    "sum": sum,
    "len": len,
    "mean": lambda items: sum(items) / Fraction(len(items)),
    "sorted": lambda items: tuple(sorted(items)),
}


def calculate(formula: str, names: Mapping[str, Any]) -> Any:
    """A Fraction (a Closed one if it is irrational), True or False, or a tuple of these. So are the names' values.

    Raises Refused where these numbers give it no value, as in a division by zero, and Unreadable where none could.
    """
    text, tree = _parsed(formula)
    try:
        return _Calculator(text, names).of(tree)
    except closed.NoValue as reason:
        raise Refused(str(reason)) from None
    except ZeroDivisionError:
        raise Refused("it divides by zero") from None
    except TypeError:
        raise Unreadable("it has a list where a number belongs, or a number where a list does") from None


@lru_cache(256)
def _parsed(formula: str) -> tuple[str, ast.expr]:
    if len(formula) > MAX_LENGTH:
        raise Unreadable(f"it is longer than {MAX_LENGTH:,} characters")
    text = " ".join(formula.split()).translate(str.maketrans({"^": "**", "−": "-", "×": "*", "≤": "<=", "≥": ">="}))
    try:
        tree, in_brackets = (ast.parse(each, mode="eval").body for each in (text, f"[{text}\n]"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Unreadable("it is not a formula: write * for each product, == for equality, and every bracket") from None
    if isinstance(in_brackets, ast.List) and len(in_brackets.elts) > 1:  # Python makes a pair of 7,850
        raise Unreadable("it has a comma outside brackets: write a number without one, and a list as [a, b]")
    level = [tree]
    for _ in range(4 * MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    if level:
        raise Unreadable(f"it has more than {4 * MAX_DEPTH} steps inside one another")
    return text, tree


def _wrapped(value: Any) -> values.Value:
    if isinstance(value, tuple):
        return Seq(tuple(map(_wrapped, value)))
    return Num(value if isinstance(value, Fraction) else Fraction(value))


def _plain(value: Any) -> Any:
    if isinstance(value, Seq | tuple | list):
        return tuple(map(_plain, value.items if isinstance(value, Seq) else value))
    if isinstance(value, bool | Fraction):
        return value
    return Fraction(value.numerator, value.denominator) if hasattr(value, "denominator") else values.number(value).value


class _Calculator:
    def __init__(self, text: str, names: Mapping[str, Any]) -> None:
        self.text, self.names = text, names

    def of(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(bool() as truth):
                return truth
            case ast.Constant(int() | float()):  # from the text, so that 0.1 is exactly 1/10
                return self.number(node)
            case ast.Name(name) if name in self.names:
                return _plain(self.names[name])
            case ast.Name("pi" | "e" | "E" as name):
                return _plain(functions.constant(name))
            case ast.Name(name):
                raise Unreadable(f"“{name}” has no value; the names are: {', '.join([*self.names, 'pi', 'e'])}")
            case ast.Tuple(items) | ast.List(items):
                return tuple(map(self.of, items))
            case ast.Set(items):
                return tuple(sorted(set(map(self.of, items))))
            case ast.Subscript(items, place):
                return _entry(self.of(items), self.of(place))
            case ast.UnaryOp(ast.Not(), operand):
                return not self.of(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return _plain(values.negate(_wrapped(self.of(operand))))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.of(operand)
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return _plain(_ARITHMETIC[type(sign)](_wrapped(self.of(left)), _wrapped(self.of(right))))
            case ast.BoolOp(word, operands):
                return (all if isinstance(word, ast.And) else any)(map(self.of, operands))
            case ast.Compare(first, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
                sides = [self.of(side) for side in (first, *others)]
                return all(_COMPARISONS[type(sign)](a, b) for a, sign, b in zip(sides, signs, sides[1:]))
            case ast.IfExp(test, then, otherwise):
                return self.of(then if self.of(test) else otherwise)
            case ast.Call(ast.Name() | ast.Attribute() as function, arguments, []):
                return _plain(_call(ast.unparse(function), tuple(map(self.of, arguments))))
        raise Unreadable(f"“{ast.unparse(node)[:40]}” is not arithmetic")

    def number(self, node: ast.expr) -> Fraction:
        digits = self.text.encode()[node.col_offset : node.end_col_offset].decode()
        try:
            return literal(digits).value
        except ValueError:
            raise Unreadable(f"“{digits[:40]}” is not a decimal number") from None


def _entry(items: tuple[Any, ...], place: Fraction) -> Any:
    if place % 1 or not -len(items) <= place < len(items):
        raise Unreadable(f"a list has no entry [{place}]; its entries are [0] to [{len(items) - 1}]")
    return items[int(place)]


def _call(name: str, arguments: tuple[Any, ...]) -> Any:
    if name in _OF_LISTS:
        return _OF_LISTS[name](arguments[0] if len(arguments) == 1 and isinstance(arguments[0], tuple) else arguments)
    if name in _OF_WHOLE_NUMBERS:
        if any(n % 1 or (name not in ("gcd", "lcm") and not 0 <= n <= MAX_COUNT) for n in arguments):
            raise Refused(f"{name} is given a number that is not whole, or is out of its range")
        return _OF_WHOLE_NUMBERS[name](*map(int, arguments))
    if not functions.known(name):
        raise Unreadable(f"there is no function “{name[:40]}”")
    result = functions.call(name, tuple(map(_wrapped, arguments)))
    if name.endswith("round") and 2 * abs(_plain(result) - arguments[0]) * Fraction(10) ** sum(arguments[1:]) == 1:
        raise Refused("it rounds an exact half, which people round up and Python to the even side")
    return result
