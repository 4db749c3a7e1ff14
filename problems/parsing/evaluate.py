"""Work out the value of a student's text, once it has been tidied.

Most answers are a number, a list of numbers or of points, or comparisons in the prompt's own form. Those are read here,
in a fifth of the time and without building the parser. A test holds them to the values that the grammar gives. Any
other text goes to the grammar, in trees.py.
"""

import re
from functools import lru_cache

from problems.parsing.values import Num, Poly, Relation, Seq, Value, literal

_NUMBER = r"-?[0-9]{1,20}(?:\.[0-9]{1,20}|/[1-9][0-9]{0,20})?"  # -3, 2.5 or 7/3
_MORE = rf"(?:, ?{_NUMBER})"  # a comma and another number
_ROW = rf"\({_NUMBER}{_MORE}+\)|\[{_NUMBER}{_MORE}*\]|\{{{_NUMBER}{_MORE}*\}}"  # (1, 2), [1, 2] or {1, 2}
# A number, a row, or rows in square brackets.
_PLAIN = re.compile(rf"(?P<number>{_NUMBER})|(?P<row>{_ROW})|\[(?:{_ROW})(?:, ?(?:{_ROW}))*\]")
# The numbers, and the rows, in a text that is known to be plain.
_NUMBERS, _ROWS = re.compile(r"[-0-9./]+"), re.compile(r"[(\[{][-0-9./, ]+.")
# 2x - 3y <= 5, where either term may be missing.
_X_TERM = r"(?:(-?[0-9]{0,20})x *)?"
# (?(1)a|b) matches a if group 1, the x term, was there, and otherwise b. So after an x term it must start with a sign.
_Y_TERM = r"(?:((?(1)[-+] *|-?)[0-9]{0,20})y *)?"
_LINEAR = re.compile(rf" *{_X_TERM}{_Y_TERM}([<>]=?|=) *({_NUMBER}) *")


@lru_cache(4096)
def _row(text: str, python_lists: bool) -> Seq:
    """Return the value of one bracketed list of plain numbers."""
    return Seq(tuple(map(literal, _NUMBERS.findall(text))), python_lists and text[0] == "[")


def _linear(text: str) -> Relation | None:
    """Return a comparison such as 2x - 3y <= 5, or None if the text is not of just that form."""
    if not (match := _LINEAR.fullmatch(text)):
        return None
    x_factor, y_factor, sign, constant = match.groups()
    terms: dict[tuple[int, ...], Num] = {}  # the factor of x under (0,), and that of y under (1,)
    for axis, factor in enumerate((x_factor, y_factor)):
        if factor is not None:
            digits = factor.strip("+").replace(" ", "")
            terms[(axis,)] = literal(f"{digits}1" if digits in ("", "-") else digits)
    return Relation((Poly(terms), literal(constant)), (sign,)) if terms else None


def at_sight(text: str, python_lists: bool) -> Value:
    """Return the value of a text that is simple enough to read without the grammar, or else None."""
    if plain := _PLAIN.fullmatch(text):
        if plain["number"]:
            return literal(text)
        if plain["row"]:
            return _row(text, python_lists)
        # The search for rows starts after the outer bracket.
        return Seq(tuple([_row(row, python_lists) for row in _ROWS.findall(text, 1)]), python_lists)
    if "x" not in text and "y" not in text:
        return None
    relations = tuple(map(_linear, text.split(",")))
    if not all(relations):
        return None
    return Seq(relations) if len(relations) > 1 else relations[0]


def evaluate(text: str, *, python_lists: bool = False, log_base: int = 0) -> Value:
    """Return the value that the text stands for.

    With `python_lists`, + joins lists and * repeats them; otherwise they are vectors. A `log_base` of 0 is e.
    """
    if (value := at_sight(text, python_lists)) is not None:
        return value
    from problems.parsing.trees import by_grammar

    return by_grammar(text, python_lists, log_base)
