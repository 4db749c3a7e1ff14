"""Work out an instructor's formula over named values, such as "(a + b)/2" or "inv(X.T @ X) @ X.T @ y", exactly.

It is written as in Python with NumPy, with ^ for powers too. Python only parses it, and nothing is run: `_Calculator`
walks the tree, and knows only arithmetic, comparisons, comprehensions and the functions in library.py.
"""

import ast
import operator
import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from problems.parsing import arrays, closed, functions, library, values
from problems.parsing.arrays import Unknown, entries_of, entrywise, scalar, shape_of, spend
from problems.parsing.values import MAX_DEPTH, Refused, Unreadable, literal

MAX_LENGTH = 2000
_LAMBDA = re.compile(r"\blambda\b")  # a good name for a value, but a keyword to Python's parser
_MODULES = ("np", "numpy", "math", "sp", "sympy", "scipy", "linalg", "special", "fractions", "mpmath")


def _floor_division(a: Any, b: Any) -> Any:
    return scalar("floor", arrays.over(a, b))


_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: arrays.plus,
    ast.Sub: arrays.minus,
    ast.Mult: arrays.times,
    ast.Div: arrays.over,
    ast.Pow: partial(scalar, "^"),
    ast.FloorDiv: _floor_division,
    ast.Mod: lambda a, b: arrays.minus(a, arrays.times(b, _floor_division(a, b))),
    ast.BitAnd: lambda a, b: bool(a and b),
    ast.BitOr: lambda a, b: bool(a or b),
}
# Equality is asked first, because two forms of one irrational number differ in their last digits.
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: lambda a, b: not operator.eq(a, b),
    ast.Lt: lambda a, b: not operator.eq(a, b) and a < b,
    ast.Gt: lambda a, b: not operator.eq(a, b) and a > b,
    ast.LtE: lambda a, b: a == b or a < b,
    ast.GtE: lambda a, b: a == b or a > b,
}


class _Differences(tuple[Any, ...]):
    """The result of != on lists. As a condition it holds if any entry differs, while other lists need all to hold."""


def holds(value: Any) -> bool:
    """Return whether a value is true as a condition."""
    if isinstance(value, Unknown):
        raise Unreadable("it has a condition on one of the student's variables; use max, min, abs or sign")
    entries = entries_of(value)
    return any(entries) if isinstance(value, _Differences) else all(entries)


def calculate(formula: str, names: Mapping[str, Any]) -> Any:
    """Return a Fraction (a Closed one if it is irrational), True or False, a word, or a tuple of these.

    Raises Refused where these numbers give it no value, as in a division by zero, and Unreadable where none could.
    """
    text, tree = _parsed(formula)
    try:
        with arrays.metered(arrays.MAX_STEPS):
            value = _Calculator(text, names).of(tree)
            entries_of(value)  # lists of lists can be huge with little arithmetic
            return value
    except closed.NoValue as reason:
        raise Refused(str(reason)) from None
    except ZeroDivisionError:
        raise Refused("it divides by zero") from None
    except (TypeError, IndexError):
        raise Unreadable("it has a list where a number belongs, or a number where a list does") from None


@lru_cache(256)
def _parsed(formula: str) -> tuple[str, ast.expr]:
    """Return a formula as Python spells it, and its tree. Refuse one that is too long or too deep."""
    if len(formula) > MAX_LENGTH:
        raise Unreadable(f"it is longer than {MAX_LENGTH:,} characters")
    text = " ".join(formula.split()).translate(str.maketrans({"^": "**", "−": "-", "×": "*", "≤": "<=", "≥": ">="}))
    text = _LAMBDA.sub("λ", text)
    try:
        tree, in_brackets = (ast.parse(source, mode="eval").body for source in (text, f"[{text}\n]"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Unreadable("it is not a formula: write * for each product, == for equality, and every bracket") from None
    if isinstance(in_brackets, ast.List) and len(in_brackets.elts) > 1:  # Python makes a pair of 7,850
        raise Unreadable("it has a comma outside brackets: write a number without one, and a list as [a, b]")
    level: list[ast.AST] = [tree]  # the nodes at one depth. Any that are left after the loop are too deep
    for _ in range(4 * MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise Unreadable(f"it has more than {4 * MAX_DEPTH} steps inside one another")
    return text, tree


def _plain(value: Any) -> Any:
    """Return a name's value with Fractions in place of Python's and SymPy's numbers."""
    if isinstance(value, bool | Fraction | str | Unknown | _Differences):
        return value
    if isinstance(value, tuple | list):
        return tuple(map(_plain, value))
    return Fraction(value.numerator, value.denominator)


def _compared(left: Any, sign: ast.cmpop, right: Any) -> Any:
    """Return the truth of one comparison, or of each entry's if a side is a list."""
    if any(isinstance(entry, Unknown) for entry in entries_of((left, right))):
        return holds(Unknown())  # which raises the error for a condition on a variable
    if isinstance(sign, ast.In | ast.NotIn):
        return (left in right) == isinstance(sign, ast.In)
    is_equality = isinstance(sign, ast.Eq | ast.NotEq)
    # Lists of different lengths are simply unequal, though their entries cannot be paired.
    if is_equality and isinstance(left, tuple) and isinstance(right, tuple) and len(left) != len(right):
        return isinstance(sign, ast.NotEq)
    truths = entrywise(_COMPARISONS[type(sign)], left, right)
    return _Differences(truths) if isinstance(sign, ast.NotEq) and isinstance(truths, tuple) else truths


def _is_module(node: ast.expr, names: Mapping[str, Any]) -> bool:
    """Return whether a node names a module, such as np or np.linalg, and not one of the question's values."""
    if isinstance(node, ast.Attribute):
        return node.attr in _MODULES and _is_module(node.value, names)
    return isinstance(node, ast.Name) and node.id in _MODULES and node.id not in names


def _bound(target: ast.expr, item: Any) -> dict[str, Any]:
    """Return the names that `for target in ...` binds to this item."""
    if isinstance(target, ast.Name):
        return {target.id: item}
    if not isinstance(target, ast.Tuple) or len(target.elts) != len(item):
        raise Unreadable(f"“{ast.unparse(target)[:40]}” does not fit the items of its list")
    return {name: value for inner, part in zip(target.elts, item) for name, value in _bound(inner, part).items()}


class _Calculator:
    """An evaluator of one formula's tree. `text` is the formula, and `names` has the value of each name."""

    def __init__(self, text: str, names: Mapping[str, Any]) -> None:
        self.text, self.names = text, names

    def of(self, node: ast.expr) -> Any:
        """Return the value of a node. Any syntax that is not listed here is refused."""
        match node:
            case ast.Constant(bool() | str() as constant):
                return constant
            case ast.Constant(int() | float()):  # from the text, so that 0.1 is exactly 1/10
                return self.number(node)
            case ast.Name(name) if name.replace("λ", "lambda") in self.names:
                return _plain(self.names[name.replace("λ", "lambda")])
            case ast.Name("pi" | "e" | "E" as name):
                return values.number(functions.constant(name)).value
            case ast.Name(name):
                raise Unreadable(f"“{name}” has no value; the names are: {', '.join([*self.names, 'pi', 'e'])}")
            case ast.Attribute(module, "pi" | "e" as name) if _is_module(module, self.names):
                return values.number(functions.constant(name)).value
            case ast.Attribute(matrix, "T"):
                return arrays.transposed(self.of(matrix))
            case ast.Attribute(matrix, "shape"):
                return _plain(shape_of(self.of(matrix)))
            case ast.Tuple(items) | ast.List(items):
                return tuple(map(self.of, items))
            case ast.Set(items):
                return tuple(sorted(set(map(self.of, items))))
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return tuple(self.looped(item, loops))
            case ast.SetComp(item, loops):
                return tuple(sorted(set(self.looped(item, loops))))
            case ast.Subscript(items, places):
                listed = places.elts if isinstance(places, ast.Tuple) else [places]
                return arrays.picked(self.of(items), list(map(self.place, listed)))
            case ast.UnaryOp(ast.Not(), operand):
                return not holds(self.of(operand))
            case ast.UnaryOp(ast.USub(), operand):
                return entrywise(arrays.times, -1, self.of(operand))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.of(operand)
            case ast.BinOp(left, ast.MatMult(), right):
                return arrays.matrix_product(self.of(left), self.of(right))
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return self.arithmetic(left, sign, right)
            case ast.BoolOp(word, operands):
                return (all if isinstance(word, ast.And) else any)(holds(self.of(operand)) for operand in operands)
            case ast.Compare(first, signs, others) if not any(isinstance(sign, ast.Is | ast.IsNot) for sign in signs):
                sides = [self.of(side) for side in (first, *others)]
                links = list(map(_compared, sides, signs, sides[1:]))
                return entrywise(lambda *truths: all(truths), *links) if len(links) > 1 else links[0]
            case ast.IfExp(test, then, otherwise):
                return self.of(then if holds(self.of(test)) else otherwise)
            case ast.Call(ast.Name() | ast.Attribute() as function, arguments, keywords):
                return self.called(function, arguments, keywords)
        raise Unreadable(f"“{ast.unparse(node)[:40]}” is not arithmetic")

    def number(self, node: ast.expr) -> Fraction:
        """Return a number exactly as its digits spell it. Python's offsets count bytes, not characters."""
        digits = self.text.encode()[node.col_offset : node.end_col_offset].decode()
        try:
            return literal(digits).value
        except ValueError:
            raise Unreadable(f"“{digits[:40]}” is not a decimal number") from None

    def arithmetic(self, left: ast.expr, sign: ast.operator, right: ast.expr) -> Any:
        first = self.of(left)
        # In print these two mean something else than they would entry by entry.
        if isinstance(sign, ast.Pow) and len(shape_of(first)) == 2 and ast.unparse(right) in ("-1", "T"):
            raise Unreadable("^ works entry by entry: write inv(A) for an inverse, and A.T for a transpose")
        return entrywise(_ARITHMETIC[type(sign)], first, self.of(right))

    def place(self, node: ast.expr) -> Any:
        """Return one index or slice from between square brackets."""
        if not isinstance(node, ast.Slice):
            return self.of(node)
        ends = [None if end is None else self.of(end) for end in (node.lower, node.upper, node.step)]
        if any(end is not None and end % 1 for end in ends) or ends[2] == 0:
            raise Unreadable("a slice in it needs whole numbers, and a step that is not 0")
        return slice(*(None if end is None else int(end) for end in ends))

    def looped(self, item: ast.expr, loops: Sequence[ast.comprehension]) -> Iterator[Any]:
        """Yield the items of a comprehension."""
        if not loops:
            yield self.of(item)
            return
        for value in self.of(loops[0].iter):
            spend(2)
            inner = _Calculator(self.text, ChainMap(_bound(loops[0].target, value), self.names))  # type: ignore[arg-type]
            if all(holds(inner.of(condition)) for condition in loops[0].ifs):
                yield from inner.looped(item, loops[1:])

    def called(self, function: ast.expr, arguments: Sequence[ast.expr], keywords: Sequence[ast.keyword]) -> Any:
        """Return the result of a call. A method is the function of that name, with its object first."""
        given = list(map(self.of, arguments))
        options = {str(keyword.arg): self.of(keyword.value) for keyword in keywords}
        if isinstance(function, ast.Attribute) and not _is_module(function.value, self.names):  # X.mean(axis=0)
            return library.call(function.attr, [self.of(function.value), *given], options)
        return library.call(ast.unparse(function), given, options)
