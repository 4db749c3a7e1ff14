"""A region bounded by lines."""

import re
from collections.abc import Iterator, Sequence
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
    is_rounded,
    nudged_row,
    row_of,
    scaled_sum,
    scales,
)
from problems.answers.line import Line
from problems.maths import halfplanes
from problems.parsing import dialects
from problems.parsing.values import Refused, Value

MAX_INEQUALITIES = 100


class Region(AnswerType, frozen=True):
    """Rows (a, b, c) that each say a·x + b·y ≤ c."""

    dimensions: int = 2
    plainest_wins: ClassVar[bool] = True  # "x<=3,2x-y<=1" is two inequalities, not a chain through 3.2x
    own_words: ClassVar[str] = "[xyz]|x_?[123]"

    @property
    def expected(self) -> str:
        return 'inequalities in quotes, such as "ax + by <= c and dx + ey <= f"'

    def spellings(self, text: str) -> Iterator[str]:
        return equation_spellings(dialects.lines_as(",", re.sub(r"(?i), ?and\b|(?<=\s)and\b(?=\s)", ",", text)))

    def fit(self, parsed: Value) -> tuple[tuple[Row, ...], str]:
        comparisons = list(comparisons_in(parsed))
        if len(comparisons) > MAX_INEQUALITIES:
            raise Refused(f"it has more than {MAX_INEQUALITIES} inequalities")
        if not comparisons or any(sign == "=" for _, sign, _ in comparisons):
            raise WrongShape("it is not made of inequalities")
        sides = [(a, b) if sign[0] == "<" else (b, a) for a, sign, b in comparisons]
        return tuple(row_of(less, more, self.dimensions) for less, more in sides), ""

    def _matches(self, key: Sequence[Row], value: Sequence[Row], decimals: int) -> tuple[int, int, int]:
        """The key's edges, how many of them the value has, and how many edges it has that it should not."""

        def same(exact: Row, row: Row) -> bool:
            if not is_rounded(exact + row):
                return exact == row
            return any(scale > 0 for scale in scales(exact, row, rounding.close, decimals))

        edges = halfplanes.edges(key)
        found = sum(any(same(edge, row) for row in value) for edge in edges)
        foreign = [row for row in value if not any(same(exact, row) for exact in key)]
        # Rounded edges are judged by the rounding rule; any other row must cut nothing off the exact region.
        return len(edges), found, sum(halfplanes.cuts(row, edges) for row in foreign)

    def accepts(self, key: Sequence[Row], value: Sequence[Row], decimals: int) -> bool:
        if key == value:
            return True
        edges, found, extra = self._matches(key, value, decimals)
        return found == edges and not extra

    def share(self, key: Sequence[Row], value: Sequence[Row], decimals: int) -> Fraction:
        edges, found, extra = self._matches(key, value, decimals)
        return Fraction(max(found - extra, 0), edges)

    def dump(self, value: Any) -> list[list[str]]:
        return [[str(factor) for factor in halfplanes.lowest_terms(row)] for row in value]

    def load(self, stored: list[list[str]]) -> tuple[Row, ...]:
        return tuple(tuple(map(rounding.parse_rational, row)) for row in stored)

    def show(self, value: Sequence[Row]) -> str:
        return " and ".join(equation(row, "<=", rounding.show) for row in value)

    def tex(self, value: Sequence[Row]) -> str:
        return r",\quad ".join(equation(row, r"\le", rounding.tex) for row in value)

    def typed(self, value: Sequence[Row]) -> str:
        return f'"{self.show(value)}"'

    def nudge(self, value: Sequence[Row], random: Random) -> tuple[Row, ...]:
        at = random.randrange(len(value))
        return (*value[:at], nudged_row(value[at], random), *value[at + 1 :])

    def reduce(self, value: Sequence[Row]) -> Fraction:
        return sum(map(scaled_sum, value), Fraction(0))

    @property
    def reduction(self) -> str:
        form = Line(self.dimensions).form.replace("=", r"\le")
        return (
            f"Write one inequality ${form}$ for each other centroid, needed or not, scaled so that the first "
            "coefficient that is not 0 is 1 or −1. Give the sum of all the coefficients and right-hand sides."
        )
