"""The answer type for one number, and the reading of each number inside other answers.

base.py says what each method of an answer type is for.

A spelling is one way in which a student's text could be meant. A `Doubtful` one never earns marks, but sends the answer
to a person if it would be right.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any

from problems.answers import exact, rounding
from problems.answers.base import AnswerType, WrongShape
from problems.answers.nudging import nudged
from problems.answers.prompt_notation import numbers_for_names
from problems.answers.reading import Doubtful
from problems.answers.shapes import EntryLayout, Picks, numbers_up_to
from problems.parsing import dialects
from problems.parsing.plain.rules import rewrite, rules
from problems.parsing.values import Either, Num, Refused, Relation, Seq, Unreadable, Value, unwrap

# The name with which an answer may start, and which is removed: the "J = " of "J = 43", or the "P(x3) = " of "P(x3) =
# 1/4". Its "=" must not be half of "==".
_NAME = r"""(?x)^
    (?!(?:sqrt|ln|log\w*|exp|sigm\w+)\(-?[0-9]|e\^[-({0-9])  # not the ln(2) of ln(2) = 0.69, which is a value
    (?:[^\W0-9_][\w ]{0,30} | \|\|\w\|\|)                    # a word, or a norm
    (?:\^?\*|\^\{\*\}|\^\w|_\{\w+\})?                        # w*, or R^2
    (?:\^?\{?\([^()]{0,30}\)\}?)?                            # P(y = 1 | x), or w^(2)
    \ *[=:](?!=)\s*"""
NAMED = rules((_NAME, ""))
# The x of 3 x 10^-4.
_TIMES_TEN = re.compile(r"(?<=[0-9]) ?[xX] ?(?=10\^)")
# A ratio such as 1:3.
_RATIO = re.compile(r"([0-9.]+) ?: ?([0-9.]+)")
# One number that may be given in two forms, as in "2/3, 0.67".
_TWO_FORMS = re.compile(r"([^,;]+)[,;] ([^,;]+)")
# A word before or after the number, as in "about 0.3" or "4 passes".
_UNIT = re.compile(
    r"(?i)^(?:cluster|c|about|approx\.?|approximately|~) ?(?=[-0-9.])"
    r"| (?:iterations?|pass(?:es)?|bits?|nats?|updates?|mistakes?|parameters?|units?)$"
)


def one_number(parsed: Value) -> Fraction:
    """Return the number that a parsed value stands for, or raise an error that says what stands there instead."""
    parsed = unwrap(parsed)
    if isinstance(parsed, Num):
        return rounding.as_typed(parsed)
    if isinstance(parsed, Relation) and set(parsed.signs) == {"="}:
        return _restated([one_number(side) for side in parsed.sides])
    if isinstance(parsed, Seq):
        raise WrongShape("there is a list where one number belongs")
    if isinstance(parsed, Either):
        raise Refused("it offers more than one answer")
    if parsed is None:
        raise Unreadable("it has None or nan where a number belongs")
    found = "a comparison" if isinstance(parsed, Relation) else "x, y or z"
    raise Unreadable(f"it has {found} where a number belongs")


def refuse_coordinates(parsed: Value) -> None:
    """Refuse a list that stands where a numbered thing is to be picked.

    A student may give the point P4 as (2, -3). Only a person who sees the question can tell which point that is.
    """
    if isinstance(unwrap(parsed), Seq):
        raise Refused("it has a list in place of a number from the question")


def _restated(numbers: list[Fraction]) -> Fraction:
    """Return the exact one of several equal numbers, as in "8/46 = 4/23 = 0.17", provided that the rest agree."""
    first = min(numbers, key=lambda number: isinstance(number, rounding.TypedDecimal))
    for other in numbers:
        if not rounding.close(first, other, 0):
            raise Refused(f"it can mean {rounding.show(first)} or {rounding.show(other)}")
    return first


class Number(AnswerType, frozen=True):
    """An answer that is one number. A `whole` one is compared exactly, and any other by the rounding rule."""

    whole: bool = False
    most: int | None = None  # a label runs from 1 to this
    percent: bool = False  # it is out of 100, so a % sign after it is only its unit

    @property
    def expected(self) -> str:
        if self.most:
            return f"a whole number from 1 to {self.most}"
        return "a whole number" if self.whole else "one number, as a fraction a/b or a decimal"

    @property
    def rounds(self) -> bool:
        return not self.whole

    def spellings(self, text: str) -> Iterator[str]:
        """Yield the ways in which the text may be one number, without any name or unit."""
        text = _TIMES_TEN.sub("*", _UNIT.sub("", rewrite(text, NAMED)))
        text = numbers_for_names(text) if self.most else text  # a label may be named, as in "P4"
        text = text.replace("%", "") if self.percent else text
        if ":" in text and (ratio := _RATIO.fullmatch(text)):
            # As odds, 1:3 is 1/4.
            yield from (f"{ratio[1]}/{ratio[2]}", Doubtful(f"{ratio[1]}/({ratio[1]}+{ratio[2]})"))
            return
        yield from dialects.decimal_commas(next(dialects.spaced(text)))
        yield from dialects.thousands(text)
        # Commas that may mark thousands are plainly so in a fraction, such as 1,640/3, and only doubtfully elsewhere.
        if "," in text and (joined := dialects.ungrouped(text)):
            yield joined if "/" in text else Doubtful(joined)
        if _TWO_FORMS.fullmatch(text):
            yield Doubtful(_TWO_FORMS.sub(r"\1=\2", text))
        if "%" in text:  # an instructor's own question may ask for a percentage
            yield Doubtful(text.replace("%", ""))

    def fit(self, parsed: Value) -> Fraction:
        if self.most:
            refuse_coordinates(parsed)
        number = one_number(parsed)
        if self.whole and number.denominator != 1:
            raise WrongShape("it is not a whole number")
        if self.most and not 1 <= number <= self.most:
            raise WrongShape(f"there is no number {rounding.show(number)}")
        return number

    def accepts(self, key: Fraction, value: Fraction, decimals: int) -> bool:
        return key == value if self.whole else rounding.close(key, value, decimals)

    def confuses(self, key: Fraction, other: Fraction, decimals: int) -> bool:
        return key == other if self.whole else rounding.confusable(key, other, decimals)

    def share(self, key: Fraction, value: Fraction, decimals: int) -> Fraction:
        return Fraction(0)

    def near(self, key: Fraction, value: Fraction, decimals: int) -> bool:
        # A small count that is off by one is what a guess gives, so it must be within a twentieth.
        return 20 * abs(key - value) <= abs(key) if self.whole else super().near(key, value, decimals)

    def why(self, key: Fraction, value: Fraction, decimals: int) -> str:
        return "It is not the right number." if self.whole else super().why(key, value, decimals)

    @property
    def number_form_rule(self) -> str:
        return ""

    @property
    def picks(self) -> Picks | None:
        return Picks(numbers_up_to(self.most)) if self.most else None

    @property
    def entry_layout(self) -> EntryLayout:
        return EntryLayout(((1, 1),), depth=0)

    def dump(self, value: Any) -> int | str:
        return int(value) if self.whole else exact.dump(value)

    def load(self, stored: int | str) -> Fraction:
        return exact.load(stored)

    def show(self, value: Fraction) -> str:
        return rounding.show(value)

    def nudge(self, value: Fraction, random: Random) -> Fraction:
        if self.most:
            return Fraction(random.randint(1, self.most))
        moved = nudged(value, random)
        if self.whole and value >= 0:  # a count is never negative, and one that is positive stays so
            return max(moved, Fraction(1 if value > 0 else 0))
        return moved
