"""The answer type for a region that is bounded by lines, such as a cluster's cell.

A student gives inequalities, in any order and at any scale. The answer is right if it has every edge of the region, and
nothing else that cuts part of the region off.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any, ClassVar, NamedTuple

import msgspec

from problems.answers import exact, rounding
from problems.answers.base import AnswerType, Reading, WrongShape
from problems.answers.equations import (
    comparisons_in,
    equation,
    equation_spellings,
    nudged_row,
    number_form_terms_of,
    row_of,
)
from problems.answers.line import Line
from problems.answers.multiples import Coefficients, is_rounded, scales, simplest
from problems.answers.reading import ListArithmetic, read_spellings
from problems.answers.shapes import Comparisons
from problems.maths import halfplanes
from problems.parsing import dialects
from problems.parsing.values import Refused, Unreadable, Value
from problems.words import counted

MAX_INEQUALITIES = 100


class _EdgeCounts(NamedTuple):
    """How a student's inequalities compare with a region's edges."""

    edges: int  # how many edges the region has
    found: int  # how many of those the student has
    extra: int  # the student's other inequalities that cut off part of the region


def _is_edge(row: Coefficients, edge: Coefficients, decimals: int) -> bool:
    """Return whether a student's inequality is this one of the key's."""
    # Exact rows are in lowest terms, so they must be equal. A row that has a decimal may be a rounded multiple of the
    # edge. The multiple must be positive, since a negative one is the other side of the line.
    if not is_rounded(edge + row):
        return edge == row
    precision = rounding.at_scale_of(row[:-1], decimals)
    return any(scale > 0 for scale in scales(edge, row, rounding.close, precision))


def _has_edge(value: Sequence[Coefficients], edge: Coefficients, decimals: int) -> bool:
    return any(_is_edge(row, edge, decimals) for row in value)


def _cutting(key: Sequence[Coefficients], value: Sequence[Coefficients], decimals: int) -> int:
    """Return how many of a student's inequalities are none of the key's, and cut something off the exact region."""
    foreign = [row for row in value if not any(_is_edge(row, edge, decimals) for edge in key)]
    # The key may have inequalities that the others make needless, and `edges` leaves those out.
    edges = halfplanes.edges(key) if foreign else []
    return sum(halfplanes.cuts(row, edges) for row in foreign)


class Region(AnswerType, frozen=True):
    """An answer that is a region, held as rows (a, b, c) that each say a·x + b·y ≤ c."""

    dimensions: int = 2
    noun: str = msgspec.field(default_factory=lambda: "condition that defines it")  # as in "one for each {noun}"
    own_words: ClassVar[str] = "[xyz]|x_?[123]"  # the coordinates

    @property
    def is_scale_free(self) -> bool:
        return True

    @property
    def expected(self) -> str:
        return 'inequalities in quotes, such as "ax + by <= c and dx + ey <= f"'

    def spellings(self, text: str) -> Iterator[str]:
        listed = re.sub(r"(?i), ?and\b|(?<=\s)and\b(?=\s)", ",", text)  # "and" between two inequalities
        return equation_spellings(dialects.lines_as(",", listed))

    def _read(self, text: str) -> Reading:
        # The plainest spelling wins: "x<=3,2x-y<=1" is two inequalities, not a chain through 3.2x.
        spellings = list(self.spellings(text))
        with suppress(Unreadable):
            if (plain := read_spellings(self, text, spellings[:1], ListArithmetic.MATHS)).state == "read":
                return plain
        return read_spellings(self, text, spellings, ListArithmetic.MATHS)

    def fit(self, parsed: Value) -> tuple[Coefficients, ...]:
        comparisons = list(comparisons_in(parsed))
        if len(comparisons) > MAX_INEQUALITIES:
            raise Refused(f"it has more than {MAX_INEQUALITIES} inequalities")
        if not comparisons or any(sign == "=" for _, sign, _ in comparisons):
            raise WrongShape("it is not made of inequalities")
        sides = [(left, right) if sign[0] == "<" else (right, left) for left, sign, right in comparisons]
        return tuple(row_of(less, more, self.dimensions) for less, more in sides)

    def _matches(self, key: Sequence[Coefficients], value: Sequence[Coefficients], decimals: int) -> _EdgeCounts:
        """Return how many of the key's edges the value has, and how many it has that it should not."""
        edges = halfplanes.edges(key)
        found = sum(_has_edge(value, edge, decimals) for edge in edges)
        return _EdgeCounts(len(edges), found, _cutting(key, value, decimals))

    def accepts(self, key: Sequence[Coefficients], value: Sequence[Coefficients], decimals: int) -> bool:
        if key == value:
            return True
        has_all = all(_has_edge(value, edge, decimals) for edge in halfplanes.edges(key))
        return has_all and not _cutting(key, value, decimals)

    def share(self, key: Sequence[Coefficients], value: Sequence[Coefficients], decimals: int) -> Fraction:
        edges, found, extra = self._matches(key, value, decimals)
        return Fraction(max(found - extra, 0), edges)

    def confuses(self, key: Sequence[Coefficients], other: Sequence[Coefficients], decimals: int) -> bool:
        return self.accepts(key, other, decimals)

    def near(self, key: Sequence[Coefficients], value: Sequence[Coefficients], decimals: int) -> bool:
        return self.share(key, value, decimals) >= Fraction(1, 2)

    def why(self, key: Sequence[Coefficients], value: Sequence[Coefficients], decimals: int) -> str:
        edges, found, extra = self._matches(key, value, decimals)
        cutting = f", and {counted(extra, 'inequality that cuts', 'inequalities that cut')} off part of the region"
        return f"It has {found} of the region's {counted(edges, 'edge')}{cutting if extra else ''}."

    @property
    def number_form_rule(self) -> str:
        form = Line(self.dimensions).form.replace("=", r"\le")
        return (
            f"Write one inequality ${form}$ for each {self.noun}, needed or not, scaled so that the first "
            "coefficient that is not 0 is 1 or −1. Give the sum of all the coefficients and right-hand sides."
        )

    def number_form_terms(self, value: Sequence[Coefficients]) -> list[tuple[int, Any]]:
        return [term for row in value for term in number_form_terms_of(row)]

    @property
    def comparisons(self) -> Comparisons:
        return Comparisons("xyz"[: self.dimensions], are_inequalities=True)

    def dump(self, value: Any) -> list[list[str]]:
        return [[exact.dump(factor) for factor in simplest(row)] for row in value]

    def show(self, value: Sequence[Coefficients]) -> str:
        return " and ".join(equation(row, "<=", rounding.show) for row in value)

    def tex(self, value: Sequence[Coefficients]) -> str:
        return r",\quad ".join(equation(row, r"\le", rounding.tex) for row in value)

    def nudge(self, value: Sequence[Coefficients], random: Random) -> tuple[Coefficients, ...]:
        index = random.randrange(len(value))
        return (*value[:index], nudged_row(value[index], random), *value[index + 1 :])
