"""The answer type for a line a·x + b·y = c, such as a decision boundary. Any multiple of the equation is right.

A value is the tuple (a, b, c), so `value[:-1]` is the line's normal, which fixes its direction. equations.py turns a
student's text into such a tuple, and multiples.py looks for a scale at which it agrees with the key.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any, ClassVar

from problems.answers import exact, rounding
from problems.answers.base import AnswerType, WrongShape
from problems.answers.equations import (
    comparisons_in,
    equation,
    equation_spellings,
    nudged_row,
    number_form_terms_of,
    row_of,
)
from problems.answers.multiples import Coefficients, facing_right, far_apart, is_rounded, roughly, scales, simplest
from problems.answers.shapes import Comparisons
from problems.parsing.values import Refused, Value

# What joins two forms of one equation. "2x + 2y = 4, so x + y = 2" becomes the list "2x + 2y = 4, x + y = 2".
_THEREFORE = re.compile(
    r"(?<==)([^=<>]*?)"  # the first form's right side, which is kept
    r"(?:>=|<=>|⇒|,? i\.e\.,?|,? so |\n)"  # the join. An arrow => has been tidied into >= by now
    r"(?=[^=<>]*=)"  # and another equation must follow
)


class Line(AnswerType, frozen=True):
    """An answer that is a line, held as its coefficients (a, b, c).

    In one dimension it is a point, and in three it is a plane.
    """

    dimensions: int = 2
    own_words: ClassVar[str] = "[xyz]|x_?[123]"  # the coordinates

    @property
    def form(self) -> str:
        """Return the general equation in this many dimensions."""
        return ("ax = c", "ax + by = c", "ax + by + cz = d")[self.dimensions - 1]

    @property
    def is_scale_free(self) -> bool:
        return True

    @property
    def expected(self) -> str:
        return f'an equation in quotes, such as "{self.form}"'

    def spellings(self, text: str) -> Iterator[str]:
        return equation_spellings(_THEREFORE.sub(r"\1, ", text))

    def fit(self, parsed: Value) -> Coefficients:
        comparisons = list(comparisons_in(parsed))
        if not comparisons or any(sign != "=" for _, sign, _ in comparisons):
            raise WrongShape("it is not an equation")
        first, *others = (facing_right(row_of(left, right, self.dimensions)) for left, _, right in comparisons)
        # A student may restate the equation, and then every form must be the same line.
        for other in others:
            if not any(scales(first, other, rounding.close, decimals=2)):
                raise Refused(f"it can mean {self.show(first)} or {self.show(other)}")
        return first

    def accepts(self, key: Coefficients, value: Coefficients, decimals: int) -> bool:
        # Exact rows are in lowest terms with a positive first entry, so they are the same line only if they are equal.
        # A row that has a decimal may be rounded, and is right if some multiple of the key rounds to it.
        if key == value or not is_rounded(key + value):
            return key == value
        return any(scales(key, value, rounding.close, rounding.at_scale_of(value[:-1], decimals)))

    def confuses(self, key: Coefficients, other: Coefficients, decimals: int) -> bool:
        if far_apart(key, other):
            return False
        # As a student writes it: with one of the variables on its own.
        multiples = (tuple(factor / lead for factor in other) for lead in other[:-1] if lead)
        return any(any(scales(key, row, rounding.confusable, decimals)) for row in multiples)

    def share(self, key: Coefficients, value: Coefficients, decimals: int) -> Fraction:
        return Fraction(0)

    def _parallel(self, key: Coefficients, value: Coefficients, decimals: int) -> bool:
        return any(scales(key[:-1], value[:-1], rounding.close, rounding.at_scale_of(value[:-1], decimals)))

    def near(self, key: Coefficients, value: Coefficients, decimals: int) -> bool:
        # Many lines share a slope of 0 or 1, and in one dimension all are parallel.
        is_slope_hard_to_guess = len({abs(factor) for factor in key[:-1] if factor}) > 1
        return (is_slope_hard_to_guess and self._parallel(key, value, decimals)) or roughly(key, value)

    def why(self, key: Coefficients, value: Coefficients, decimals: int) -> str:
        if self.dimensions > 1 and self._parallel(key, value, decimals):
            return "It has the right direction, but the wrong constant."
        if roughly(key, value):
            return "Its coefficients are near the right ones, but not near enough: give more digits, or fractions."
        if self.dimensions == 1:
            return "It is not the right point."
        return "It does not have the right direction."

    @property
    def number_form_rule(self) -> str:
        return (
            f"Write it as ${self.form}$, scaled so that the first coefficient that is not 0 is 1. "
            "Give the sum of all the coefficients and the right-hand side."
        )

    def number_form_terms(self, value: Coefficients) -> list[tuple[int, Any]]:
        return number_form_terms_of(facing_right(value))

    @property
    def comparisons(self) -> Comparisons:
        return Comparisons("xyz"[: self.dimensions])

    def dump(self, value: Any) -> list[str]:
        return [exact.dump(factor) for factor in facing_right(simplest(value))]

    def show(self, value: Coefficients) -> str:
        return equation(value, "=", rounding.show)

    def tex(self, value: Coefficients) -> str:
        return equation(value, "=", rounding.tex)

    def nudge(self, value: Coefficients, random: Random) -> Coefficients:
        return facing_right(nudged_row(value, random))
