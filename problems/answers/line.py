"""A line a·x + b·y = c."""

import re
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any, ClassVar

from problems.answers import rounding
from problems.answers.base import AnswerType, WrongShape
from problems.answers.equations import (
    Row,
    comparisons_in,
    equation,
    equation_spellings,
    facing_right,
    is_rounded,
    nudged_row,
    row_of,
    scaled_sum,
    scales,
)
from problems.maths import halfplanes
from problems.parsing.values import Refused, Value

# Between two spellings of one equation.
_THEREFORE = re.compile(r"(?<==)([^=<>]*?)(?:>=|<=>|⇒|,? i\.e\.,?|,? so |\n)(?=[^=<>]*=)")


class Line(AnswerType, frozen=True):
    """In one dimension a point, in three a plane."""

    dimensions: int = 2
    own_words: ClassVar[str] = "[xyz]|x_?[123]"

    @property
    def form(self) -> str:
        return ("ax = c", "ax + by = c", "ax + by + cz = d")[self.dimensions - 1]

    @property
    def expected(self) -> str:
        return f'an equation in quotes, such as "{self.form}"'

    def spellings(self, text: str) -> Iterator[str]:
        return equation_spellings(_THEREFORE.sub(r"\1, ", text))

    def fit(self, parsed: Value) -> tuple[Row, str]:
        comparisons = list(comparisons_in(parsed))
        if not comparisons or any(sign != "=" for _, sign, _ in comparisons):
            raise WrongShape("it is not an equation")
        first, *others = (facing_right(row_of(left, right, self.dimensions)) for left, _, right in comparisons)
        for other in others:
            if not any(scales(first, other, rounding.close, 2)):
                raise Refused(f"it can mean {self.show(first)} or {self.show(other)}")
        return first, ""

    def accepts(self, key: Row, value: Row, decimals: int) -> bool:
        return key == value or (is_rounded(key + value) and any(scales(key, value, rounding.close, decimals)))

    def confuses(self, key: Row, other: Row, decimals: int) -> bool:
        # As a student writes it: with one of the variables on its own.
        spellings = (tuple(factor / lead for factor in other) for lead in other[:-1] if lead)
        return any(any(scales(key, row, rounding.confusable, decimals)) for row in spellings)

    def dump(self, value: Any) -> list[str]:
        return [str(factor) for factor in facing_right(halfplanes.lowest_terms(value))]

    def load(self, stored: list[str]) -> Row:
        return tuple(map(rounding.parse_rational, stored))

    def show(self, value: Row) -> str:
        return equation(value, "=", rounding.show)

    def tex(self, value: Row) -> str:
        return equation(value, "=", rounding.tex)

    def typed(self, value: Row) -> str:
        return f'"{self.show(value)}"'

    def nudge(self, value: Row, random: Random) -> Row:
        return facing_right(nudged_row(value, random))

    def crossed(self, key: Row, first: Row, second: Row) -> Row:
        # Two of each direction, so that the options do not tell the slope.
        parallel = halfplanes.lowest_terms(first[:-1]) == halfplanes.lowest_terms(key[:-1])
        turned, shifted = (second, first) if parallel else (first, second)
        return halfplanes.lowest_terms((*turned[:-1], turned[-1] + shifted[-1] - key[-1]))

    def reduce(self, value: Row) -> Fraction:
        return scaled_sum(facing_right(value))

    @property
    def reduction(self) -> str:
        return (
            f"Write it as ${self.form}$, scaled so that the first coefficient that is not 0 is 1. "
            "Give the sum of all the coefficients and the right-hand side."
        )
