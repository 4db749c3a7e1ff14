"""Read tables as spreadsheets and LMSs save them, and write CSV that a spreadsheet can open safely.

The reader finds the encoding, the separator or the sheet, and the row of headings by itself.
"""

import csv
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader.store.workbooks import MAX_CELLS, sheets_of
from problems.errors import InputError

MAX_BYTES = 50 * 2**20
TITLE_ROWS = 30  # the headings are sought among this many rows from the top
SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # of a zip, as xlsx and ods are, and of an xls file
Rows = list[list[str]]
# How a cell starts that a spreadsheet would run as a formula, such as "=A1" or "@x". The look-ahead spares a plain
# number or fraction, such as -2/3.
_FORMULA = re.compile(r"\s*[=+@\t\r-](?![0-9./]+$)")


@dataclass(frozen=True)
class TableFile:
    """A table read from a file. `rows` maps each row's number to its cells, at least as many as there are headings."""

    path: Path
    headings: list[str]
    rows: dict[int, list[str]]
    separator: str = ","
    lengths: dict[int, int] = field(default_factory=dict)  # of each row as it was written

    def column(self, *names: str) -> int | None:
        """Return the column of the first of these plain headings that the table has, or None."""
        plain = [plain_heading(heading) for heading in self.headings]
        return next((plain.index(name) for name in names if name in plain), None)

    def cells(self, column: int) -> list[str]:
        """Return one column's cells, from the top down."""
        return [row[column].strip() for row in self.rows.values()]

    def misaligned(self, number: int) -> InputError:
        """Return the error for a row that has too many or too few cells."""
        return InputError(
            f"{self.path}, row {number}: it has {self.lengths[number]} cells under {len(self.headings)} headings, so "
            f'some may be in the wrong column. Give it one cell for each, with quotes round any that holds "'
            f'{self.separator}".'
        )

    def check_alignment(self) -> None:
        """Refuse a row with cells past the last heading. A separator typed in a cell moves every later cell along."""
        for number, row in self.rows.items() if self.headings else ():
            if any(map(str.strip, row[len(self.headings) :])):
                raise self.misaligned(number)


@lru_cache(1024)
def plain_heading(text: str) -> str:
    """Return the text without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text[:200]).casefold()))


def as_text(data: bytes) -> str | None:
    """Return bytes decoded as Unicode, or else as Excel saves on Windows, or None if they are neither.

    Guessing from the content would take maths signs for noise.
    """
    for encoding in (json.detect_encoding(data), "cp1252"):
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    return None


def text_in(path: Path, most_bytes: int) -> str | None:
    """Return a file's text, or None if the file is larger than `most_bytes` or is not text."""
    return as_text(path.read_bytes()) if path.stat().st_size <= most_bytes else None


def saved_as(path: Path) -> list[Path]:
    """Return the files that a spreadsheet may have made of this one.

    They have the same name, with any table's ending, in upper or lower case.
    """
    names = {path.with_suffix(suffix).name.lower() for suffix in SUFFIXES}
    return sorted(sibling for sibling in path.parent.iterdir() if sibling.name.lower() in names and sibling.is_file())


def _records(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str], list[str]]]:
    """Yield each row's first line number, the lines that it was read from, and its cells."""
    lines = list(StringIO(text, newline=""))
    # Spaces after a separator are skipped only if some stand before a quote, which would otherwise not open a cell.
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=f'{separator} "' in text), 0
    try:
        for row in reader:
            yield start + 1, lines[start : reader.line_num], row
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"{path}, line {start + 1}: {error}. Check its quotes.") from None


def _swallows_rows(lines: list[str], separator: str, width: int) -> bool:
    """Return whether a quote that runs past the end of its line was left open, and is not a cell of several lines."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    # A second stray quote closes the first. Then each line is a whole row.
    return width > 1 and all(len(next(csv.reader([line], delimiter=separator))) == width for line in lines)


def _rows(path: Path, text: str, separator: str, width: int) -> Rows:
    """Return all the rows of a text, or refuse it if a quote has been left open."""
    rows = []
    # With one more line, a quote that is left open on the last one shows like any other.
    for number, lines, row in _records(path, text + "\n\n", separator):
        if len(lines) > 1 and _swallows_rows(lines, separator, width):
            raise InputError(f'{path}, line {number}: a quote (") is opened and not closed. Close it or remove it.')
        rows.append(row)
    return rows


class _Layout(NamedTuple):
    """One way to read a file as rows: a sheet of a workbook, or the top of a text under one separator."""

    separator: str
    rows: Rows


class _Header(NamedTuple):
    """A row that may be the header. Of two, the greater is the likelier."""

    known: int  # how many of its cells are known headings
    width: int
    negated_index: int  # so that the earlier row wins a tie


def _likeliest_header(layout: _Layout, is_heading: Callable[[str], object]) -> _Header:
    """Return the early row that is most like a header."""
    candidates = (
        _Header(sum(1 for cell in row if is_heading(cell)), len(row), -index)
        for index, row in enumerate(layout.rows[:TITLE_ROWS])
    )
    return max(candidates, default=_Header(0, 0, 0))


def read_table(
    path: Path, is_heading: Callable[[str], object], suffices: Callable[[list[str]], object] = lambda row: False
) -> TableFile:
    """Read a table from a text file or a workbook.

    The header is the early row with the most known headings, and the sheet or separator is chosen in the same way.
    Where no row has any, the table has no headings and every row is data. A sheet with a header that `suffices` is
    never passed over for one with more headings.
    """
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MB, which is the limit for a table.")
    # `text` stays None for a workbook, and `usable` has its sheets whose header suffices.
    data, text, usable = path.read_bytes(), None, []
    if data.startswith(_WORKBOOK_STARTS):
        layouts = [_Layout(",", sheet) for sheet in sheets_of(path, data)]
        usable = [layout for layout in layouts if any(map(suffices, layout.rows[:TITLE_ROWS]))]
        layouts = usable or layouts
    elif (text := as_text(data)) is None or "\0" in text:
        raise InputError(f"{path} is not a table of text. Save it as CSV (UTF-8) or xlsx.")
    else:
        opening = text[: csv.field_size_limit()]
        layouts = [
            _Layout(sign, [row for _, _, row in islice(_records(path, opening, sign), TITLE_ROWS)]) for sign in ",;\t|"
        ]
    header_of = partial(_likeliest_header, is_heading=is_heading)
    best = max(layouts, key=header_of, default=_Layout(",", []))
    separator, rows = best
    known, width, negated_index = header_of(best)
    is_workbook = text is None
    if len(usable) > 1 or (is_workbook and known and sum(header_of(layout).known == known for layout in layouts) > 1):
        raise InputError(f"{path} has several sheets with the same headings. Put their rows on one sheet.")
    rows = rows if text is None else _rows(path, text, separator, width)
    first = 1 - negated_index if known else 0  # the index of the first row of data
    headings = rows[first - 1] if known else []
    kept = {
        number: row
        for number, row in enumerate(rows[first:], first + 1)
        if any(map(str.strip, row)) and row != headings
    }
    width = max([len(headings), *map(len, kept.values())])
    if width * len(kept) > MAX_CELLS:
        raise InputError(f"{path} has {len(kept):,} rows of up to {width:,} cells, past the limit of {MAX_CELLS:,}.")
    padded = {number: row + [""] * (width - len(row)) for number, row in kept.items()}
    return TableFile(path, headings, padded, separator, {number: len(row) for number, row in kept.items()})


def spreadsheet_safe(cell: str) -> str:
    """Return the cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def csv_bytes(
    rows: Iterable[Sequence[str]], separator: str = ",", verbatim: bool = False, quoted: bool = False
) -> bytes:
    """Return the rows as a file. With `quoted`, every cell has quotes.

    Unless `verbatim`, each cell goes through `spreadsheet_safe`.
    """
    written = StringIO()
    writer = csv.writer(written, delimiter=separator, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL)
    writer.writerows(rows if verbatim else (map(spreadsheet_safe, row) for row in rows))
    text = written.getvalue()
    # Excel shows accents rightly only after a byte order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")
