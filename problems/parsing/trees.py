"""Work out the value of an answer's parse tree, which syntax.py makes by the rules in grammar.lark.

Where the usual way of writing leaves two meanings, as 1/2(3) does, the text is refused and never guessed at.

A value is a `Num` (a number), a `Seq` (a list), a `Poly` (a polynomial in x, y and z), a `Relation` (a comparison), an
`Either` (statements joined by "or") or None. values.py has these and their arithmetic.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

from lark import Token, Tree

from problems.parsing import functions, values
from problems.parsing.closed import Closed, NoValue
from problems.parsing.syntax import Node, parse, too_deep
from problems.parsing.values import Either, Num, NumberStyle, Poly, Refused, Relation, Seq, Unreadable, Value, literal

MAX_ENTRIES = 5000
AXES = {"x": 0, "y": 1, "z": 2, "x1": 0, "x2": 1, "x3": 2}
_NOTHING = {"none", "null", "nan", "empty"}


@dataclass(frozen=True, slots=True)
class _Numbered:
    """An entry such as `2: (1, 5)`, which names its own place in the list."""

    place: Value
    value: Value


def by_grammar(text: str, python_lists: bool, log_base: int) -> Value:
    """Return the value of a tidied text. `evaluate` explains `python_lists` and `log_base`."""
    tree, numbers = parse(text)
    try:
        return _Evaluator(numbers, python_lists, log_base).value(tree)
    except RecursionError:
        raise too_deep() from None
    except NoValue as reason:
        raise Refused(str(reason)) from None


@lru_cache(64)
def _name(text: str) -> Value:
    """Return what a bare name stands for: nothing, a constant or a coordinate."""
    name = text.lower()
    if name in _NOTHING:
        return None
    if constant := functions.constant(text):
        return constant
    if name not in AXES:
        raise Unreadable(f"“{text[:40]}” is not a number")
    return Poly({(AXES[name],): values.ONE})


def _mixed(whole: Num, top: Num, bottom: Num) -> Num:
    """Return the value of a mixed number, such as 3 1/2."""
    if not 0 < top.value < bottom.value:
        spelt = f"{whole.value} {top.value}/{bottom.value}"
        raise Unreadable(f"“{spelt}” is neither one number nor a mixed number such as 3 1/2")
    return whole + top * bottom.inverse()


def _listed(entries: list[Any]) -> Value:
    """Return entries as a list. If they name their own places, it is in that order."""
    if not any(isinstance(entry, _Numbered) for entry in entries):
        return Seq(tuple(entries))
    places = {
        values.number(numbered.place).value: numbered.value for numbered in entries if isinstance(numbered, _Numbered)
    }
    order = sorted(places)
    if order[0] not in (0, 1) or order != [order[0] + step for step in range(len(entries))]:
        raise Unreadable("its entries are named, but not once each as 1, 2, 3 and so on")
    return Seq(tuple(places[place] for place in order))


def _is(node: Node, *rules: str) -> bool:
    """Return whether a node was made by one of these rules of the grammar."""
    return isinstance(node, Tree) and node.data in rules


def _is_weighted_log(weight: Value, node: Node) -> bool:
    """Return whether this is a rational number before a logarithm. People write 1/2 ln(3) for half the logarithm."""
    rational = isinstance(weight, Num) and type(weight.value) is not Closed
    return rational and isinstance(node, Tree) and _is(node, "call") and str(node.children[0]).startswith(("ln", "log"))


def _has_gap(node: Node) -> bool:
    """Return whether the node is a mixed number with a space in it, whose whole part may belong to what is before."""
    while isinstance(node, Tree) and node.data == "signed":
        node = node.children[-1]
    return isinstance(node, Token) and node.type == "MIXED" and " " in node


def _starts_with_number(node: Node) -> bool:
    while isinstance(node, Tree) and node.data in ("power", "percent"):
        node = node.children[0]
    return isinstance(node, Token) and node.type != "NAME"


@dataclass(frozen=True, slots=True)
class _Evaluator:
    """An evaluator of parse trees, with one method for each rule of the grammar."""

    numbers: list[str]  # the text's numbers. The tree holds only their indices
    python_lists: bool
    log_base: int

    def of(self, node: Node | None) -> Any:
        """Return a node's value, or a `_Numbered` if it is an entry that names its place."""
        if node is None:  # there is nothing between the brackets
            return Seq(())
        if not isinstance(node, Token):
            return getattr(self, str(node.data))(*node.children)
        if node.type == "NUMBER":
            return literal(self.numbers[int(node.rstrip("."))])
        if node.type == "NAME":
            return _name(node.value)
        # The places in `numbers` of its whole part, its numerator and its denominator.
        return _mixed(*(literal(self.numbers[int(slot)]) for slot in re.findall("[0-9]+", node)))

    def value(self, node: Node) -> Value:
        found = self.of(node)
        return _listed([found]) if isinstance(found, _Numbered) else cast(Value, found)

    def items(self, node: Node | None) -> tuple[Value, ...]:
        """Return the values between a pair of brackets."""
        found = self.of(node)
        listed = found if node is None or _is(node, "entries", "rows") else _listed([found])
        assert isinstance(listed, Seq)
        return listed.items

    def entries(self, *nodes: Node) -> Value:
        return _listed([self.of(node) for node in nodes])

    rows = both = entries

    def numbered(self, place: Node, value: Node) -> _Numbered:
        return _Numbered(self.value(place), self.value(value))

    def either(self, *nodes: Node) -> Value:
        # "2 or 3" hedges between two answers. "x < 1 or x > 2" is one answer, which the answer type will judge.
        if not all(isinstance(self.value(node), Relation | Seq) for node in nodes):
            raise Refused("it offers more than one answer")
        return Either()

    def round_brackets(self, node: Node | None = None) -> Value:
        return Seq(()) if node is None else self.value(node)

    def square_brackets(self, node: Node | None = None) -> Value:
        return Seq(self.items(node), python_list=self.python_lists)

    def braces(self, node: Node | None = None) -> Value:
        return Seq(self.items(node))

    def call(self, name: Token, node: Node | None = None) -> Value:
        return functions.call(name.removesuffix("("), self.items(node), self.log_base)

    def relation(self, *nodes: Node) -> Value:
        sides, signs = nodes[::2], nodes[1::2]
        return Relation(tuple(map(self.value, sides)), tuple(map(str, signs)))

    def sum(self, first: Node, *rest: Node) -> Value:
        total = self.value(first)
        for sign, node in zip(rest[::2], rest[1::2]):
            term = self.value(node)
            if sign == "-":
                total = values.subtract(total, term)
            elif isinstance(total, Seq) and total.python_list:
                total = _joined(total, term)
            else:
                total = values.add(total, term)
        return total

    def product(self, first: Node, *rest: Node) -> Value:
        """Return a run of factors, between which a * may be left out."""
        total = self.value(first)
        sign = ""  # the * or / that stands before the next factor, if any
        divided = False  # whether the last factor was a divisor
        for node in rest:
            if isinstance(node, Token) and node.type == "TIMES":
                sign = node.value
                continue
            factor = self.value(node)
            if sign == "/" and _has_gap(node):
                raise Refused("a/b c/d can be a product, or a division by a mixed number: add * or brackets")
            if not sign and _starts_with_number(node):
                raise Unreadable("two of its numbers have no sign or comma between them")
            # A factor that is not a number is let through, since 1/2x is plainly half of x.
            if not sign and divided and isinstance(factor, Num) and not _is_weighted_log(total, node):
                raise Refused("a/b(c) can mean (a/b)·c or a/(b·c): add brackets")
            divided = sign == "/"
            total = values.divide(total, factor) if divided else _times(total, factor)
            sign = ""
        return total

    def signed(self, sign: Token, node: Node) -> Value:
        return values.negate(self.value(node)) if sign.value == "-" else self.value(node)

    def power(self, base: Node, exponent: Node) -> Value:
        if _has_gap(exponent):
            raise Refused("a^b c/d can be a product, or a power that is a mixed number: add * or brackets")
        return values.power(self.value(base), self.value(exponent))

    def fraction(self, top: Node, bottom: Node) -> Value:
        return values.divide(self.value(top), self.value(bottom))

    def percent(self, node: Node) -> Value:
        return Num(values.number(self.value(node)).value / 100, NumberStyle.DECIMAL)

    def transpose(self, node: Node) -> Value:
        matrix = self.value(node)
        items = matrix.items if isinstance(matrix, Seq) else ()
        rows = [row.items for row in items if isinstance(row, Seq)]
        if not rows:
            return matrix
        if len(rows) != len(items) or len(set(map(len, rows))) != 1:
            raise Unreadable("it transposes rows of different lengths")
        return Seq(tuple(map(Seq, zip(*rows))))


def _joined(first: Seq, second: Value, times: int = 1) -> Seq:
    """Return one list followed by another, repeated so many times, as Python's + and * do."""
    if not isinstance(second, Seq):
        raise Unreadable("it adds a number to a list")
    if _size(first) + _size(second) * max(times, 1) + times > MAX_ENTRIES:
        raise Refused(f"it makes a list of more than {MAX_ENTRIES} entries")
    return Seq(first.items + second.items * times, python_list=True)


def _size(value: Value) -> int:
    return 1 + sum(map(_size, value.items)) if isinstance(value, Seq) else 1


def _times(left: Value, right: Value) -> Value:
    """Return a product: a repeated Python list, a dot product, or an ordinary multiplication."""
    for repeated, count in ((left, right), (right, left)):
        if isinstance(repeated, Seq) and repeated.python_list:
            times = values.number(count).value
            if times.denominator != 1 or times < 0:
                raise Unreadable("it repeats a list a number of times that is not whole")
            return _joined(Seq(()), repeated, times.numerator)
    left, right = values.unwrap(left), values.unwrap(right)
    if isinstance(left, Seq) and isinstance(right, Seq):
        return _dot(left, right)
    return values.multiply(left, right)


def _dot(left: Seq, right: Seq) -> Value:
    """Return the dot product of two lists, if they hold an unknown.

    Only in an equation is a product of two vectors surely their dot product.
    """
    entries = left.items + right.items
    if len(left.items) != len(right.items) or not any(isinstance(entry, Poly) for entry in entries):
        raise Unreadable("two of its lists have no comma between them")
    total: Value = values.ZERO
    for first, second in zip(left.items, right.items):
        total = values.add(total, values.multiply(first, second))
    return total
