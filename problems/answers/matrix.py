"""The answer types for a matrix and for a list of matrices, such as a network's weights.

base.py says what each method of an answer type is for. The number form is for an LMS that can mark only one number:
there a student gives a weighted sum of the entries, such as 1·5 + 2·6 + 3·7 + 4·8 for [[5, 6], [7, 8]].
"""

from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any

from problems.answers import exact, reasons, rounding
from problems.answers.base import AnswerType, WrongShape, entry_fault
from problems.answers.nudging import nudged
from problems.answers.number import one_number
from problems.answers.shapes import EntryLayout
from problems.answers.vector import entries, list_spellings, restated
from problems.parsing.values import Num, Relation, Seq, Unreadable, Value, unwrap
from problems.words import counted

Rows = tuple[tuple[Fraction, ...], ...]


def transposed(rows: Rows) -> Rows:
    return tuple(zip(*rows))


def _matrix_as_number_rule(order: str, centred: bool = False) -> str:
    """Return how a student makes one number from entries that are listed in this order."""
    weighted = "s_1 + 4s_2 + 9s_3 + 16s_4" if centred else "s_1 + 2s_2 + 3s_3"
    remark = ", with the squares as weights" if centred else ""
    return rf"List the entries {order} as $s_1, s_2, \dots$, and give ${weighted} + \dots${remark}."


class Matrix(AnswerType, frozen=True):
    """An answer that is a matrix, held as a tuple of rows."""

    rows: int
    columns: int
    centred: bool = False  # its rows and columns add up to 0, so the weights 1, 2, 3, … would always give 0

    @property
    def expected(self) -> str:
        return f"a {self.rows} × {self.columns} matrix, row by row, as [[a, ...], ...]"

    def spellings(self, text: str) -> Iterator[str]:
        return list_spellings(text)

    def fit(self, parsed: Value) -> Any:
        if isinstance(parsed, Relation):
            return restated(self, parsed)  # as in [[1/3, 1]] = [[0.33, 1]], whose sides must agree
        if not isinstance(unwrap(parsed), Seq | Num):
            raise Unreadable("it is not a list of rows")
        rows = tuple(tuple(map(one_number, entries(row, None))) for row in entries(parsed, None))
        lengths = {len(row) for row in rows}
        if len(rows) == self.rows and lengths == {self.columns}:
            return rows
        if lengths == {1} and len(rows) == self.rows * self.columns:  # one flat list, row after row
            flat = exact.numbers_in(rows)
            return tuple(tuple(flat[start : start + self.columns]) for start in range(0, len(flat), self.columns))
        if len(lengths) > 1:
            raise WrongShape("its rows differ in length")
        if lengths <= {1}:
            raise WrongShape(f"it is one list of {counted(len(rows), 'number')}")
        # The rows go with the error, so that marking can tell a transposed matrix.
        raise WrongShape(f"it has {counted(len(rows), 'row')} and {counted(lengths.pop(), 'column')}", rows)

    def why(self, key: Rows, value: Rows, decimals: int) -> str:
        if self.accepts(transposed(key), value, decimals):
            return "It is the transpose of the right matrix."
        wrong = [
            (f"({row}, {column})", entry_fault(right, typed, decimals))
            for row, both_rows in enumerate(zip(key, value), 1)
            for column, (right, typed) in enumerate(zip(*both_rows), 1)
            if not rounding.close(right, typed, decimals)
        ]
        return reasons.wrong_entries(wrong, self.rows * self.columns)

    @property
    def number_form_rule(self) -> str:
        return _matrix_as_number_rule("row by row", self.centred)

    def number_form_terms(self, value: Rows) -> list[tuple[int, Any]]:
        terms = super().number_form_terms(value)
        return [(place**2, number) for place, number in terms] if self.centred else terms

    @property
    def entry_layout(self) -> EntryLayout:
        return EntryLayout(((self.rows, self.columns),), depth=2)

    def tex(self, value: Rows) -> str:
        rows = r" \\ ".join(" & ".join(map(rounding.tex, row)) for row in value)
        return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"

    def nudge(self, value: Rows, random: Random) -> Rows:
        rows = [list(row) for row in value]
        i, j = random.randrange(self.rows), random.randrange(self.columns)
        rows[i][j] = nudged(rows[i][j], random)
        if value == transposed(value):  # or the key would be the only symmetric option
            rows[j][i] = rows[i][j]
        return tuple(map(tuple, rows))


class Matrices(AnswerType, frozen=True):
    """An answer that is a list of matrices. `shapes` holds the rows and columns of each matrix."""

    shapes: tuple[tuple[int, int], ...]

    @property
    def expected(self) -> str:
        sizes = reasons.listed([f"{rows} × {columns}" for rows, columns in self.shapes])
        return f"a list of {counted(len(self.shapes), 'matrix', 'matrices')} ({sizes}), each as [[a, ...], ...]"

    def spellings(self, text: str) -> Iterator[str]:
        return list_spellings(text)

    def fit(self, parsed: Value) -> tuple[Rows, ...]:
        items = entries(parsed, len(self.shapes), "matrix", "matrices")
        try:
            return tuple(Matrix(*shape).fit(item) for shape, item in zip(self.shapes, items))
        except WrongShape as fault:
            raise WrongShape(f"in one of its matrices, {fault}") from None

    def why(self, key: Any, value: Any, decimals: int) -> str:
        for number, (shape, right, typed) in enumerate(zip(self.shapes, key, value), 1):
            if not self.accepts(right, typed, decimals):
                reason = Matrix(*shape).why(right, typed, decimals)
                return f"The first wrong matrix is number {number}: {reason[0].lower()}{reason[1:]}"
        return ""

    @property
    def number_form_rule(self) -> str:
        return _matrix_as_number_rule("matrix by matrix, row by row,")

    @property
    def entry_layout(self) -> EntryLayout:
        return EntryLayout(self.shapes, depth=3)

    def tex(self, value: Any) -> str:
        return r",\ ".join(Matrix(*shape).tex(rows) for shape, rows in zip(self.shapes, value))
