"""Work out what a statement shows: which names' values, rounded how far, and with what words around them.

For `print(f"J = {q1:.2f}")` that is the word "J = " and a slot for q1 at two places. outputs.py then finds the value in
the cell's saved output.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from grader.reading.notebook.effects import called

# Functions and methods that show a value in another way without changing it.
_SAME_VALUE = {
    "float", "str", "repr", "list", "tuple", "array", "asarray", "tolist", "item", "to_numpy", "Matrix", "N", "evalf",
}  # fmt: skip
_PERCENT = re.compile(r"%([-+ 0-9.]*[a-z])")  # a field of "%.2f" % value
_BRACES = re.compile(r"\{(?:![rs])?(?::([^{}]*))?\}")  # a field of "{:.2f}".format(value)
# The ".2f" of a format. The groups are its digits and its letter.
_PRECISION = re.compile(r"\.([0-9]{1,2})([a-zA-Z%]?)")


class Slot(NamedTuple):
    """A value that is shown. `name` is empty unless it is a name's whole value."""

    name: str = ""
    places: int | None = None  # to which it is rounded


@dataclass(frozen=True, slots=True)
class Show:
    """What one statement shows, as fixed words and slots in order, and by which way it shows them."""

    way: Literal["result", "display", "print"]
    pieces: tuple[str | Slot, ...]


def format_places(spec: str) -> int | None:
    """Return the decimal places that a format such as ".2f" is sure to keep, or None if it shortens nothing."""
    if match := _PRECISION.search(spec):
        digits = int(match[1])
        if match[2] in ("f", "F"):
            return digits
        if match[2] == "%":
            return digits + 2
        return 0 if digits < 6 else None  # these are significant digits, and six of them are plenty
    return 0 if spec.endswith(("d", "i")) else None


def _slot(node: ast.expr, places: int | None = None) -> Slot:
    """Return the slot for an expression. It has a name if it is that name's value, perhaps rounded or converted."""
    match node:
        case ast.Name(name):
            return Slot(name, places)
        # round(x, 2) or np.round(x, 2); np.round(x, decimals=2); x.round(2)
        case (
            ast.Call(ast.Name("round") | ast.Attribute(_, "round" | "around"), [inner, ast.Constant(int(kept))])
            | ast.Call(
                ast.Attribute(_, "round" | "around"), [inner], [ast.keyword("decimals", ast.Constant(int(kept)))]
            )
            | ast.Call(ast.Attribute(inner, "round"), [ast.Constant(int(kept))])
        ):
            return _slot(inner, kept if places is None else min(kept, places))
        # float(x) or x.tolist()
        case ast.Call(_, [inner], []) | ast.Call(ast.Attribute(inner), [], []) if called(node) in _SAME_VALUE:
            return _slot(inner, places)
    return Slot()


def _filled(template: str, fields: re.Pattern[str], values: list[ast.expr]) -> Iterator[str | Slot]:
    """Yield the words and slots of a format string, whose fields match the pattern `fields`."""
    words = fields.split(template)  # the words and the fields' formats, by turns
    if len(words) != 2 * len(values) + 1:  # the fields and values do not pair up, so all of it is one unknown value
        yield Slot()
        return
    for before, spec, value in zip(words[::2], words[1::2], values):
        yield from (before, _slot(value, format_places(spec or "")))
    yield words[-1]


def _pieces(node: ast.expr) -> Iterator[str | Slot]:
    """Yield the words and slots of one argument of `print`."""
    match node:
        case ast.Constant(str(text)):
            yield text
        case ast.JoinedStr(values):
            yield from (piece for value in values for piece in _pieces(value))
        case ast.FormattedValue(value, _, None):  # {x} in an f-string
            yield _slot(value)
        case ast.FormattedValue(value, _, ast.JoinedStr([ast.Constant(str(spec))])):  # {x:.2f}
            yield _slot(value, format_places(spec))
        case ast.BinOp(ast.Constant(str(text)), ast.Mod(), values):  # "%.2f" % x
            yield from _filled(text, _PERCENT, values.elts if isinstance(values, ast.Tuple) else [values])
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), values):  # "{:.2f}".format(x)
            yield from _filled(text, _BRACES, values)
        case ast.BinOp(ast.Constant(str()) | ast.JoinedStr() as left, ast.Add(), right):  # "J = " + str(x)
            yield from (*_pieces(left), *_pieces(right))
        case _:
            yield _slot(node)


def show_of(node: ast.stmt) -> Show | None:
    """Return what a statement shows, or None if it shows nothing that could be found again in the output."""
    if not isinstance(node, ast.Expr):
        return None
    call = node.value
    if isinstance(call, ast.Call) and called(call) == "display":
        return Show("display", tuple(map(_slot, call.args)))
    if isinstance(call, ast.Call) and called(call) in ("print", "pprint", "pretty_print"):
        options = {keyword.arg: getattr(keyword.value, "value", None) for keyword in call.keywords}
        between = str(options.get("sep", " "))
        pieces = [piece for argument in call.args for piece in (between, *_pieces(argument))][1:]  # none comes first
        return None if "end" in options or "file" in options else Show("print", tuple(pieces))
    slots = [_slot(shown) for shown in (call.elts if isinstance(call, ast.Tuple) else [call])]
    if not any(slot.name for slot in slots):
        return None
    if not isinstance(call, ast.Tuple):
        return Show("result", tuple(slots))
    with_commas = [piece for slot in slots for piece in (",", slot)][1:]
    return Show("result", ("(", *with_commas, ")"))
