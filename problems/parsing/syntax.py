"""Parse a tidied answer by grammar.lark, or raise a message that shows where the text goes astray.

Parsing is slow, and a class's answers differ mostly in their numbers. So each number is first replaced by a slot, which
is its place in a list: "sqrt(7)/2.5" becomes the shape "sqrt(0)/1." and the list ["7", "2.5"]. Each shape is parsed
only once. trees.py then works out the tree's value, looking up each slot in the list.
"""

import re
from functools import cache, lru_cache
from itertools import accumulate

from lark import Lark, Token, Tree, UnexpectedInput

from problems.parsing.values import MAX_DEPTH, Refused, Unreadable

# Any bracket.
_BRACKETS = re.compile(r"[][(){}]")
# A number such as 12, .5 or 1e-3. A doubled + means that a match never gives characters back, which keeps it fast.
_DIGITS = r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+"
# A name is matched only so that the digits in it, as in x1, are skipped. The group is a number.
# A fraction is one number only where it is a whole entry, between brackets or commas: [1/2, 3], but not 2^1/2. A minus
# is part of a number only at the start of an entry or after a comparison, and not where it covers more than that
# number, as in -2^2 or the mixed number -3 1/2. (?<![^...]) means "after one of these, or at the start".
_NAME_OR_NUMBER = re.compile(
    rf"""[A-Za-z_]\w* | (
        (?<![^(\[{{,;])-?[0-9]{{1,99}}+/[1-9][0-9]{{0,99}}+(?![^)\]}},;])  # a fraction that is a whole entry
      | (?<![^(\[{{,;=<>])-{_DIGITS}(?![\s\u2064]*[0-9^])  # with a minus of its own, unlike -2^2 or -3 1/2
      | {_DIGITS}
    )""",
    re.ASCII | re.VERBOSE,
)
Node = Tree[Token] | Token


@cache
def _parser() -> Lark:
    return Lark.open_from_package(__package__, "grammar.lark", parser="lalr", lexer="basic")


def too_deep() -> Refused:
    return Refused(f"it is nested more than {MAX_DEPTH} levels deep")


def parse(text: str) -> tuple[Node, list[str]]:
    """Return the text's parse tree and a list of its numbers. The tree holds only each number's place in that list."""
    brackets = _BRACKETS.findall(text) if len(text) > MAX_DEPTH else ()
    if len(brackets) > MAX_DEPTH:
        depths = accumulate(1 if bracket in "([{" else -1 for bracket in brackets)
        if max(depths) > MAX_DEPTH:
            raise too_deep()
    numbers: list[str] = []

    def slot(match: re.Match[str]) -> str:
        """Return a name as it is, or a number's slot. That ends in a point unless the number is whole."""
        number = match[1]
        if not number:
            return match[0]
        numbers.append(number)
        place = str(len(numbers) - 1)
        return place if number.lstrip("-").isdigit() else f"{place}."

    tree = _tree(_NAME_OR_NUMBER.sub(slot, text.replace(", ", ",")))
    if tree is None:
        raise Unreadable(_fault(text))
    return tree, numbers


@lru_cache(4096)
def _tree(shape: str) -> Node | None:
    """Return the parse tree of a text's shape, or None if it has none."""
    try:
        return _parser().parse(shape)
    except UnexpectedInput:
        return None


def _fault(text: str) -> str:
    """Return why a text cannot be parsed. It is parsed again with its own numbers, to quote it as it was typed."""
    try:
        _parser().parse(text)
    except UnexpectedInput as error:
        return _place(text, error)
    # The text parses though its shape did not, as where "1.2.3" is taken for the two numbers 1.2 and .3.
    return "a number in it has two decimal points"


def _place(text: str, error: UnexpectedInput) -> str:
    """Return a message that quotes the text on either side of where the parser stopped."""
    is_at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
    position = len(text) if is_at_end else error.pos_in_stream or 0
    before = ("…" if position > 25 else "") + text[max(position - 25, 0) : position].strip()
    rest = text[position : position + 15].strip() + ("…" if len(text) > position + 15 else "")
    if is_at_end:
        return f"it stops short after “{before}”: a bracket or a number is missing"
    return f"“{rest}” is not expected after “{before}”" if before else f"an answer cannot start with “{rest}”"
