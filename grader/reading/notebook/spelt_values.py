"""Tell an expression that only spells a value out, such as `[1/3, sqrt(2)]`, from one that computes it.

A spelt value is marked from its text, so it needs no saved output and is never run.
"""

import ast

from msgspec import Struct

from problems.parsing.functions import FUNCTIONS

# Students write ^ for a power, and may join inequalities with & or |.
_SIGNS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.BitXor, ast.BitAnd, ast.BitOr)


class SpeltValue(Struct):
    """A value that is spelt out: literals, arithmetic, known functions and names, or any text that is not Python."""

    text: str
    names: list[tuple[int, int, str]] = []  # each name in it, after its start and its end in the text's bytes
    functions: set[str] = set()  # the known functions that it calls, or their modules
    mutable: bool = False  # whether it may be a list or an array, which other code could change
    operates: bool = False  # whether it has any arithmetic
    equation: tuple[str, str] = ("", "")  # in q1 = y = 3, the y and "y = 3"


def _no_number(node: ast.expr) -> bool:
    """Return whether this is a string or a set, for which Python's signs do not mean arithmetic."""
    match node:
        case ast.Constant(str()) | ast.Set() | ast.Call(ast.Name("str" | "set")):
            return True
    return False


def _spells(node: ast.expr | None, spelt: SpeltValue, names: list[ast.Name]) -> bool:
    """Return whether a node only spells a value. What it uses is noted in `spelt` and `names` on the way."""
    inner: list[ast.expr | None]
    match node:
        case ast.Constant():
            return True
        case ast.List(items) | ast.Set(items) | ast.Tuple(items):
            spelt.mutable |= not isinstance(node, ast.Tuple)
            inner = [*items]
        case ast.BinOp(left, sign, right) if isinstance(sign, _SIGNS) and not (_no_number(left) or _no_number(right)):
            spelt.operates, inner = True, [left, right]
        case ast.UnaryOp(_, operand):
            inner = [operand]
        case ast.Name():
            names.append(node)
            return True
        case ast.Compare(left, _, others):
            inner = [left, *others]
        case ast.BoolOp(_, items):
            inner = [*items]
        case ast.Dict(keys, items):
            spelt.mutable, inner = True, [*keys, *items]
        case ast.Attribute(ast.Name(), "pi" | "e" | "E" | "nan"):
            return True
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name(), name) as function, items) if name in FUNCTIONS:
            # "sqrt" for sqrt(2), and "np" for np.sqrt(2): the name that the student's code might have bound.
            spelt.functions.add(getattr(function, "value", function).id)  # type: ignore[union-attr]
            spelt.mutable, inner = True, [*items]
        case ast.Call(ast.Constant() | ast.BinOp() | ast.UnaryOp() as factor, items):  # 2(x + 1)
            inner = [factor, *items]
        case _:
            return False
    return all(isinstance(part, ast.Constant) or _spells(part, spelt, names) for part in inner)


def spelt(node: ast.expr, source: bytes, starts: list[int]) -> SpeltValue | None:
    """Return the expression if it only spells a value. `starts` has each line's place in the bytes of `source`."""
    start, end = span(node, starts)
    found = SpeltValue(source[start:end].decode())
    names: list[ast.Name] = []
    if not _spells(node, found, names):
        return None
    found.names = sorted((span(name, starts)[0] - start, span(name, starts)[1] - start, name.id) for name in names)
    return found


def span(node: ast.expr | ast.stmt, starts: list[int]) -> tuple[int, int]:
    """Return where a node starts and ends in the source's bytes. `starts` has the place of each line."""
    return starts[node.lineno - 1] + node.col_offset, starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)
