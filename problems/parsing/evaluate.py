"""Work out the value of tidy text.

Most answers are a number, a list of numbers or of points, or comparisons in the prompt's own form. Those are read here,
in a fifth of the time and without building the parser. A test holds them to the values that the grammar gives.
"""

import re
from functools import lru_cache

from problems.parsing.values import Num, Poly, Relation, Seq, Value, literal

_NUMBER = r"-?[0-9]{1,20}(?:\.[0-9]{1,20}|/[1-9][0-9]{0,20})?"  # -3, 2.5 or 7/3
_MORE = rf"(?:, ?{_NUMBER})"  # a comma and another number
_ROW = rf"\({_NUMBER}{_MORE}+\)|\[{_NUMBER}{_MORE}*\]|\{{{_NUMBER}{_MORE}*\}}"  # (1, 2), [1, 2] or {1, 2}
# A number, a row, or rows in square brackets.
_PLAIN = re.compile(rf"({_NUMBER})|({_ROW})|\[(?:{_ROW})(?:, ?(?:{_ROW}))*\]")
_NUMBERS, _ROWS = re.compile(_NUMBER), re.compile(_ROW)
# 2x - 3y <= 5, where either term may be missing.
_LINEAR = re.compile(rf" *(?:(-?[0-9]{{0,20}})x *)?(?:((?(1)[-+] *|-?)[0-9]{{0,20}})y *)?([<>]=?|=) *({_NUMBER}) *")


@lru_cache(4096)
def _row(text: str, python_lists: bool) -> Seq:
    return Seq(tuple(map(literal, _NUMBERS.findall(text))), python_lists and text[0] == "[")


def _linear(text: str) -> Relation | None:
    if not (match := _LINEAR.fullmatch(text)):
        return None
    factors = {
        (axis,): factor.strip("+").replace(" ", "") for axis in (0, 1) if (factor := match[axis + 1]) is not None
    }
    terms: dict[tuple[int, ...], Num] = {at: literal(n + "1" * (n in ("", "-"))) for at, n in factors.items()}
    return Relation((Poly(terms), literal(match[4])), (match[3],)) if terms else None


def at_sight(text: str, python_lists: bool) -> Value:
    """Return the value of a text that is simple enough to read without the grammar, or else None."""
    if plain := _PLAIN.fullmatch(text):
        if plain[1] or plain[2]:
            return literal(text) if plain[1] else _row(text, python_lists)
        return Seq(tuple([_row(row, python_lists) for row in _ROWS.findall(text, 1)]), python_lists)
    relations = tuple(map(_linear, text.split(","))) if "x" in text or "y" in text else (None,)
    return None if not all(relations) else Seq(relations) if relations[1:] else relations[0]


def evaluate(text: str, *, python_lists: bool = False, log_base: int = 0) -> Value:
    """Return the value that the text stands for.

    With `python_lists`, + joins lists and * repeats them; otherwise they are vectors. A `log_base` of 0 is e.
    """
    if (value := at_sight(text, python_lists)) is not None:
        return value
    from problems.parsing.trees import by_grammar

    return by_grammar(text, python_lists, log_base)
