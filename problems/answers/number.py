"""One number."""

import re
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any

from problems.answers import rounding
from problems.answers.base import AnswerType, WrongShape
from problems.parsing import dialects
from problems.parsing.plain.rules import rewrite, rules
from problems.parsing.values import Either, Num, Refused, Relation, Seq, Unreadable, Value, unwrap

# "J = 43" and "P(x3) = 1/4" name the answer before they give it.
NAMED = rules((r"^[A-Za-z][A-Za-z0-9_ ]{0,30}(?:\^\w|\^?\{?\([^()=]{0,30}\)\}?)? *[=:](?!=)\s*", ""))
_TIMES_TEN = re.compile(r"(?<=[0-9]) ?[xX] ?(?=10\^)")
_UNIT = re.compile(r"(?i)^(?:cluster|c|about|approx\.?|approximately|~) ?(?=[-0-9.])| (?:iterations?|pass(?:es)?)$")


def one_number(parsed: Value) -> Fraction:
    parsed = unwrap(parsed)
    if isinstance(parsed, Num):
        return rounding.as_typed(parsed)
    if isinstance(parsed, Relation) and set(parsed.signs) == {"="}:
        return _restated([one_number(side) for side in parsed.sides])
    if isinstance(parsed, Seq):
        raise WrongShape("there is a list where one number belongs")
    if isinstance(parsed, Either):
        raise Refused("it offers more than one answer")
    found = "None or nan" if parsed is None else "a comparison" if isinstance(parsed, Relation) else "x, y or z"
    raise Unreadable(f"it has {found} where a number belongs")


def _restated(numbers: list[Fraction]) -> Fraction:
    """In "8/46 = 4/23 = 0.17" the first is the answer, provided that the rest agree with it."""
    first = min(numbers, key=lambda number: isinstance(number, rounding.Rounded))
    for other in numbers:
        if not rounding.close(first, other, 0):
            raise Refused(f"it can mean {rounding.show(first)} or {rounding.show(other)}")
    return first


def nudged(number: Fraction, random: Random) -> Fraction:
    """A neighbour with the same sort of denominator, which stays a probability if it was one."""
    top, bottom = number.as_integer_ratio()
    if 0 < top < bottom:
        bottom *= 1 if bottom > 6 else 3
        return Fraction(random.randint(1, min(bottom - 1, 2 * int(number * bottom) + 3)), bottom)
    moved = number + Fraction(random.choice((-3, -2, -1, 1, 2, 3)) * (1 + abs(top) // 9), bottom)
    return abs(moved) if top > 0 else moved


class Number(AnswerType, frozen=True):
    whole: bool = False
    most: int | None = None  # a label runs from 1 to this

    @property
    def expected(self) -> str:
        if self.most:
            return f"a whole number from 1 to {self.most}"
        return "a whole number" if self.whole else "one number, as a fraction a/b or a decimal"

    @property
    def rounds(self) -> bool:
        return not self.whole

    def spellings(self, text: str) -> Iterator[str]:
        text = _TIMES_TEN.sub("*", _UNIT.sub("", rewrite(text, NAMED)))
        yield from dialects.decimal_commas(next(dialects.spaced(text)))
        yield from dialects.thousands(text)

    def fit(self, parsed: Value) -> tuple[Fraction, str]:
        number = one_number(parsed)
        if self.whole and number.denominator != 1:
            raise WrongShape("it is not a whole number")
        if self.most and not 1 <= number <= self.most:
            raise WrongShape(f"there is no number {number}")
        return number, ""

    def accepts(self, key: Fraction, value: Fraction, decimals: int) -> bool:
        return key == value if self.whole else rounding.close(key, value, decimals)

    def confuses(self, key: Fraction, other: Fraction, decimals: int) -> bool:
        return key == other if self.whole else rounding.confusable(key, other, decimals)

    def dump(self, value: Any) -> int | str:
        return int(value) if self.whole else rounding.show_exactly(value)

    def load(self, stored: int | str) -> Fraction:
        return rounding.parse_rational(stored)

    def show(self, value: Fraction) -> str:
        return rounding.show(value)

    def tex(self, value: Fraction) -> str:
        return rounding.tex(value)

    def nudge(self, value: Fraction, random: Random) -> Fraction:
        if self.most:
            return Fraction(random.randint(1, self.most))
        return max(nudged(value, random), Fraction(1)) if self.whole else nudged(value, random)

    def reduce(self, value: Fraction) -> Fraction:
        return value
