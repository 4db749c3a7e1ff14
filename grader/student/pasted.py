"""Read a table as people paste it from a spreadsheet, or type it with one row to a line.

Students and staff paste their own data into `solve`. The table may come with titles, headings and row numbers, which
are recognised here and set apart from its values.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from problems.answers import Number, rounding
from problems.errors import InputError
from problems.questions.given import MAX_DIMENSIONS, MAX_POINTS

# The start of a text that has its shape from brackets, and so is no table.
_BRACKETED = re.compile(
    r"\s*(?:[\w.]+\()?[\[{]"  # "[[1, 2]", "{1, 2" or "np.array(["
    r"|\s*\([^()]*[,;\s]"  # "(1, 2"
    r"|\s*\([^()]*\)\s*[,;\n]\s*\("  # "(1), (2"
    r"|\s*\(\("
    r"|\s*\\"  # LaTeX
)
# The line under the headings of a Markdown table, such as "|---|:-:|".
_MARKDOWN_RULE = re.compile(r"[-|:\s]*\|[-|:\s]*")
# A letter, in any script.
_WORD = re.compile(r"[^\W\d_]")
MOST_TITLE_LINES = 5


@dataclass(frozen=True)
class Pasted:
    """A table's cells, as text."""

    headings: list[str]
    rows: list[list[str]]

    def without_last_column(self) -> "tuple[Pasted, list[str]]":
        """Return the other columns, and the last one's cells."""
        width = max(map(len, self.rows))
        if width < 2:
            raise InputError("it has only one column, so the last cannot be the labels")
        for number, row in enumerate(self.rows, 1):
            if len(row) < width:
                fault = f"row {number} (“{row[0][:40]}”) has {len(row)} of the table's {width} values"
                raise InputError(f"{fault}. Fill it in, or leave it out if it is a title or a note")
        return Pasted(self.headings[:-1], [row[:-1] for row in self.rows]), [row[-1] for row in self.rows]


def is_table(text: str) -> bool:
    """Return whether lines or tabs give this text its shape."""
    return ("\n" in text.strip() or "\t" in text.strip()) and not _BRACKETED.match(text)


def number_in(cell: str) -> Any:
    """Return a cell's number in the form that `solve` takes, or None if it holds no number."""
    reading = Number().read(cell)
    if reading.state != "read":
        return None
    if reading.value.denominator == 1:
        return reading.value.numerator
    is_decimal = isinstance(reading.value, rounding.TypedDecimal)
    if is_decimal and rounding.TypedDecimal(str(float(reading.value))) == reading.value:  # a float loses none of it
        return float(reading.value)  # so that the working is shown in decimals too
    return f"{reading.value.numerator}/{reading.value.denominator}" if is_decimal else rounding.show(reading.value)


def _is_name(cell: str) -> bool:
    """Return whether a cell is a word. To the reader of answers, "e" and "c1" are numbers, but here they are not."""
    return bool(_WORD.match(cell)) and ("(" not in cell or number_in(cell) is None)


def _lines(text: str) -> list[str]:
    """Return the lines that hold something, without the borders of a Markdown table."""
    lines = [line.strip(" |").rstrip(",; ") for line in text.splitlines() if not _MARKDOWN_RULE.fullmatch(line)]
    return [line for line in lines if line.strip()]


def _separator(lines: list[str]) -> str | None:
    """Return the sign between the cells, or None for spaces.

    One separator serves the whole table, so "0,5" between tabs is one number.
    """
    return next((sign for sign in "\t;|," if any(sign in line for line in lines)), None)


def _cells(lines: list[str], separator: str | None) -> list[list[str]]:
    """Return each line's cells."""
    if separator is None:
        return [line.split() for line in lines]
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]
    while all(len(row) > 1 and not row[-1] for row in rows):  # an empty column was selected too
        rows = [row[:-1] for row in rows]
    return rows


def _holds_numbers(column: Sequence[str]) -> bool:
    return not any(map(_is_name, column)) and number_in(column[0]) is not None


def _has_headings(rows: list[list[str]]) -> bool:
    """Return whether the first row names the columns.

    It must be all words. It does if there are numbers under it. Above several columns of categories, it does if
    none of its words is used again in its column, though every column repeats others.
    """
    first, *rest = rows
    if not rest or not all(_is_name(cell) for cell in first if cell):
        return False
    columns = list(zip(*rest))
    if any(map(_holds_numbers, columns)):
        return True
    stand_apart = (cell not in column and len(set(column)) < len(column) for cell, column in zip(first, columns))
    return len(first) > 1 and all(stand_apart)


def _is_title(cells: list[str], rows_below: list[list[str]]) -> bool:
    """Return whether a line above a table is a title. A line that could be a row of its data never is."""
    filled = [text for cell in cells if (text := cell.strip("#* "))]  # Markdown marks a title with # or *
    if not filled or not _is_name(filled[0]) or number_in(filled[0]) is not None:
        return False
    has_headings = _has_headings(rows_below)
    data_rows = rows_below[1:] if has_headings else rows_below
    first_column = [row[0] for row in data_rows]
    width = len(data_rows[0])
    if _holds_numbers(first_column):
        return has_headings or len(filled) != width
    # Above categories, a word may be a row that lacks its other cells.
    return len(filled) == 1 and width > 1 and filled[0] not in first_column


def _rows_under_titles(lines: list[str]) -> list[list[str]]:
    """Return the cells of a table's lines, without any titles above it."""
    rows = _cells(lines, _separator(lines)) if lines else []
    if not rows or (_has_headings(rows) and all(rows[0][1:])):  # a spreadsheet pads a title with empty cells
        return rows
    for count in range(1, min(MOST_TITLE_LINES + 1, len(lines))):
        separator = _separator(lines[count:])  # a title's own commas do not separate the table's cells
        rows_below = _cells(lines[count:], separator)
        if all(_is_title(cells, rows_below) for cells in _cells(lines[:count], separator)):
            return rows_below
    return rows


def table_in(text: str) -> Pasted:
    """Return the table in a text, without its titles or the row numbers that pandas and R print."""
    if text.count("\n") > 2 * MAX_POINTS:
        raise InputError(f"it has more than {MAX_POINTS} rows")
    try:
        rows = _rows_under_titles(_lines(text.removeprefix("\ufeff")))
    except csv.Error:
        raise InputError("one of its cells is too long") from None
    if not rows:
        raise InputError("it has no values")
    # The two further columns may be row numbers and labels. A single row may be a long list of numbers.
    if len(rows) > 1 and max(map(len, rows)) > MAX_DIMENSIONS + 2:
        raise InputError(f"it has more than {MAX_DIMENSIONS} columns")
    headings = rows.pop(0) if _has_headings(rows) else []
    headings = headings[1:] if headings[:1] == [""] else headings  # an empty corner stands over the row numbers
    first_column, counting = [row[0] for row in rows], [str(number) for number in range(len(rows) + 1)]
    are_numbered = first_column in (counting[:-1], counting[1:])  # from 0, as in pandas, or from 1, as in R
    if headings and are_numbered and all(len(row) == len(headings) + 1 for row in rows):
        rows = [row[1:] for row in rows]
    for number, row in enumerate(rows, 1):
        if "" in row:
            raise InputError(f"row {number} has an empty cell in column {row.index('') + 1}")
    return Pasted(headings, rows)


def values_in(rows: list[list[str]], may_name: bool) -> list[list[Any]]:
    """Return the rows with numbers for their cells. With `may_name`, a cell may be a class or category instead."""

    def value(cell: str, row_number: int) -> Any:
        """Return one cell's number, or its text if it names a class."""
        if may_name and (_is_name(cell) or cell in ("+", "-")):
            return cell
        number = None if _is_name(cell) and cell not in ("e", "pi") else number_in(cell)
        if number is None:
            raise InputError(f"“{cell[:40]}” in row {row_number} is not a number")
        return number

    return [[value(cell, number) for cell in row] for number, row in enumerate(rows, 1)]
