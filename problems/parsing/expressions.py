"""Parse a student's expression in named variables, such as "2w(3w - 5)", into a tree.

Some texts can be grouped in two ways: 1/2w is usually (1/2)·w, but may be 1/(2w). The parser takes the usual way first,
and numbers each such doubt as it meets it. It is then run again with each set of those doubts taken the other way.
`readings` returns all the trees, and the answer type (answers/expression.py) compares each with the key.

The parser has a method for each level of precedence, from the loosest: `items`, `sum`, `product`, `signed`, `power` and
`atom`. Its tokens come from plain/algebra.py.
"""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from problems.parsing.plain.algebra import Token, tokens_of
from problems.parsing.values import MAX_DEPTH, Refused, Unreadable, literal

MOST_READINGS = 80  # groupings that are tried for one text
MOST_DOUBTS = 16  # ambiguous places that one text may have
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_ARGUMENT_COUNTS = {"max": range(2, 20), "min": range(2, 20), "comb": (2,), "pow": (2,), "log": (1, 2)}


class ExpressionTree(NamedTuple):
    """A node of a parsed expression.

    `step` is "number", "variable", "list", "negative", one of + - * / ^, or the name of a function or constant.
    """

    step: str
    operands: tuple["ExpressionTree", ...] = ()
    number: Fraction = Fraction(0)
    text: str = ""  # a variable's name, or a number as it was typed


def _whole(number: int) -> ExpressionTree:
    return ExpressionTree("number", number=Fraction(number), text=str(number))


def _logarithm(argument: ExpressionTree, base: ExpressionTree | None) -> ExpressionTree:
    """Return the tree of a logarithm, which is natural if it has no base."""
    return (
        ExpressionTree("ln", (argument,))
        if base is None or base.step == "e"
        else ExpressionTree("log", (argument, base))
    )


def _called(name: str, arguments: tuple[ExpressionTree, ...], base: ExpressionTree | None) -> ExpressionTree:
    """Return the tree of a call. `base` is that of a logarithm which does not give one as an argument."""
    if name == "array":
        return arguments[0] if len(arguments) == 1 else ExpressionTree("list", arguments)
    if len(arguments) not in _ARGUMENT_COUNTS.get(name, (1,)):
        raise Unreadable(f"{name} has the wrong number of arguments")
    if name == "log":
        return _logarithm(arguments[0], arguments[1] if len(arguments) == 2 else base)
    return ExpressionTree("^" if name == "pow" else name, arguments)


class _Parser:
    """A recursive-descent parser of expressions.

    It counts the ambiguous places that it meets, and takes the less usual reading at those in `unusual`.
    """

    def __init__(self, tokens: Sequence[Token], unusual: frozenset[int], log_base: int) -> None:
        self.tokens, self.unusual, self.log_base = tokens, unusual, log_base
        self.position = 0  # of the next token
        self.doubts = 0  # ambiguous places met so far
        self.depth = 0
        self.open_bars = 0  # absolute values that have begun and not ended

    @property
    def next(self) -> Token:
        return self.tokens[self.position] if self.position < len(self.tokens) else Token("end", "")

    def take(self, *signs: str) -> str:
        """Move past the next token if it is one of these signs, and return it. Otherwise return ""."""
        if self.next.kind != "sign" or self.next.text not in signs:
            return ""
        self.position += 1
        return self.tokens[self.position - 1].text

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            raise self.unexpected()

    def unexpected(self) -> Unreadable:
        if self.next.kind == "end":
            return Unreadable("it stops short: a bracket or a term is missing")
        return Unreadable(f"“{self.next.text}” is not expected where it stands")

    def takes_other_way(self) -> bool:
        """Count one more ambiguous place, and return whether this run takes the less usual reading there."""
        self.doubts += 1
        return self.doubts - 1 in self.unusual

    def whole_text(self) -> ExpressionTree:
        items = self.items()
        if self.next.kind != "end":
            raise self.unexpected()
        return items[0] if len(items) == 1 else ExpressionTree("list", items)

    def items(self) -> tuple[ExpressionTree, ...]:
        found = [self.sum()]
        while self.take(",", ";"):
            found.append(self.sum())
        return tuple(found)

    def sum(self) -> ExpressionTree:
        total = self.product()
        while sign := self.take("+", "-"):
            total = ExpressionTree(sign, (total, self.product()))
        return total

    def starts_factor(self) -> bool:
        """Return whether a factor follows with no sign before it, as in 2w."""
        if self.next.kind == "number":  # as in (w - 5)6, but not in w2 or 3 1/2
            return self.tokens[self.position - 1].text in _CLOSING.values()
        opens = self.next.text in _CLOSING or (self.next.text == "|" and not self.open_bars)
        return opens or self.next.kind in ("variable", "constant", "function")

    def with_more_factors(self, first: ExpressionTree, divides: bool = False) -> ExpressionTree:
        """Return `first`, with as many of the factors that follow as this run takes to belong to it.

        Each is a doubt: in 1/2w, the w may belong to the divisor 2. With `divides`, so may what follows a slash.
        """
        while self.starts_factor() or (divides and self.next.text == "/"):
            if not self.takes_other_way():
                break
            first = ExpressionTree(self.take("/") or "*", (first, self.power()))
        return first

    def product(self) -> ExpressionTree:
        """Parse factors with *, / or nothing between them."""
        total = self.signed()
        while True:
            if self.take("/"):
                divisor = self.with_more_factors(self.signed())  # 1/2w
                # Nobody divides by 1, so "1/1 + e^-z" most likely means 1/(1 + e^-z).
                if divisor == _whole(1) and self.next.text in ("+", "-"):
                    raise Refused("it is not clear where its divisor ends: add brackets")
                total = ExpressionTree("/", (total, divisor))
            elif self.take("*") or self.starts_factor():
                total = ExpressionTree("*", (total, self.signed()))
            else:
                return total

    def signed(self) -> ExpressionTree:
        """Return a power with any plus and minus signs before it."""
        is_negative = False
        while sign := self.take("+", "-"):
            is_negative ^= sign == "-"
        return ExpressionTree("negative", (self.power(),)) if is_negative else self.power()

    def power(self) -> ExpressionTree:
        """Parse an atom, with any ! or exponent after it."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Refused(f"it is nested more than {MAX_DEPTH} levels deep")
        base = self.atom()
        if self.take("!"):
            base = ExpressionTree("factorial", (base,))
        # Pasting drops a raised position, which leaves e-z and (w - 5)2.
        may_be_raised = (base.step == "e" and self.next.text == "-") or (
            self.next.kind == "number" and self.starts_factor()
        )
        if self.take("^") or (may_be_raised and self.takes_other_way()):
            base = ExpressionTree("^", (base, self.exponent(base)))
        self.depth -= 1
        return base

    def exponent(self, base: ExpressionTree) -> ExpressionTree:
        """Return the exponent. Without brackets, e^-2x, x^1/2 and p^n-1 may each be meant as one power."""
        is_bracketed = self.next.text in _CLOSING
        exponent = self.signed()
        # A square or a cube ends there: x^2y is x²·y. That is less sure of e^2x and 2^3x.
        if is_bracketed or (base.step not in ("e", "number") and exponent in (_whole(2), _whole(3))):
            return exponent
        exponent = self.with_more_factors(exponent, divides=True)
        if exponent.step == "variable" and self.next.text in ("+", "-") and self.takes_other_way():
            return ExpressionTree(self.take("+", "-"), (exponent, self.power()))
        return exponent

    def bracketed(self) -> tuple[ExpressionTree, ...]:
        """Return the items inside the bracket that comes next."""
        closing, bars = _CLOSING[self.take(*_CLOSING)], self.open_bars
        self.open_bars = 0  # a bar inside the brackets cannot close one that was opened outside
        items = self.items()
        self.expect(closing)
        self.open_bars = bars
        return items

    def atom(self) -> ExpressionTree:
        """Return a number, a name, a call, or something in brackets or between bars."""
        token = self.next
        if token.text in _CLOSING:
            items = self.bracketed()
            return items[0] if len(items) == 1 else ExpressionTree("list", items)
        if self.take("|"):
            self.open_bars += 1
            inside = self.sum()
            self.expect("|")
            self.open_bars -= 1
            return ExpressionTree("abs", (inside,))
        if token.kind in ("sign", "end"):
            raise self.unexpected()
        self.position += 1
        if token.kind == "number":
            return ExpressionTree("number", number=literal(token.text).value, text=token.text)
        if token.kind == "function":
            return self.call(token.text)
        return ExpressionTree("variable", text=token.text) if token.kind == "variable" else ExpressionTree(token.text)

    def call(self, name: str) -> ExpressionTree:
        """Return the call of a function whose name has just been taken."""
        if name in ("frac", "binom"):  # LaTeX's, with two groups
            return ExpressionTree("/" if name == "frac" else "comb", (self.group(), self.group()))
        base = _whole(self.log_base) if self.log_base else None
        if name in ("log2", "log10"):
            number = _whole(int(name.removeprefix("log")))
            if self.next.kind == "variable" and self.takes_other_way():  # log2x may be log(2x)
                return _logarithm(ExpressionTree("*", (number, self.power())), base)
            name, base = "log", number
        elif name == "log" and self.take("_"):
            base = self.group()
        exponent = self.group() if self.take("^") else None  # σ²(z)
        arguments = self.arguments(name)
        called = _called(name, arguments, base)
        return called if exponent is None else ExpressionTree("^", (called, exponent))

    def group(self) -> ExpressionTree:
        """Return one of LaTeX's arguments, a subscript or a superscript."""
        if self.next.kind == "function":
            raise self.unexpected()
        return self.atom()

    def arguments(self, name: str) -> tuple[ExpressionTree, ...]:
        """Return a function's arguments, which need no brackets, as in ln 2x."""
        if self.next.text in _CLOSING:
            arguments = self.bracketed()
            # ln(1 - p)^3 and ln(1 - p)/p may be meant as one logarithm.
            is_open = name in ("ln", "log") and len(arguments) == 1 and self.next.text in ("^", "/")
            if is_open and self.takes_other_way():
                return (ExpressionTree(self.take("^", "/"), (arguments[0], self.signed())),)
            return arguments
        argument = self.signed()
        while name != "sqrt" and self.next.kind in ("variable", "constant") and not self.takes_other_way():
            argument = ExpressionTree("*", (argument, self.power()))  # ln 2x
        argument = self.with_more_factors(argument, divides=True)
        # ln 1 is 0, so "ln 1 + x" most likely means ln(1 + x).
        if name in ("ln", "log") and argument == _whole(1) and self.next.text in ("+", "-"):
            raise Refused("it is not clear where its logarithm ends: add brackets")
        return (argument,)


def _groupings(tokens: Sequence[Token], log_base: int) -> Iterator[ExpressionTree]:
    """Yield the usual tree, and then the others. Only a fault in the usual one is raised."""
    # The sets of doubts to take the other way. The list grows while it is walked, so the smallest sets come first.
    waiting = [frozenset[int]()]
    for count, unusual in enumerate(waiting):
        if count == MOST_READINGS:  # those that are left are unusual in several places at once
            return
        parser = _Parser(tokens, unusual, log_base)
        try:
            yield parser.whole_text()
        except Unreadable:
            if not unusual:
                raise
        if parser.doubts > MOST_DOUBTS:
            raise Refused("it can be read in too many ways: add brackets and *")
        # Only later doubts are added, so that no set is tried twice.
        waiting += [unusual | {doubt} for doubt in range(max(unusual, default=-1) + 1, parser.doubts)]


def usual_reading(text: str, variables: Sequence[str]) -> ExpressionTree:
    """Return the tree that plain text most usually means."""
    return next(_groupings(tokens_of(text, variables), log_base=0))


def readings(text: str, variables: Sequence[str]) -> list[ExpressionTree]:
    """Return each tree that plain text could mean, the usual one first. A bare "log" is usually natural."""
    tokens = tokens_of(text, variables)
    has_bare_log = re.search(r"(?i)log(?![_0-9])", text)  # with no base, unlike log2 or log_10
    bases = (0, 2, 10) if has_bare_log else (0,)  # 0 stands for e
    return list(dict.fromkeys(tree for base in bases for tree in _groupings(tokens, base)))
