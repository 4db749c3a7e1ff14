"""Read marks that come from elsewhere, such as a viva's, from a table with ids and a column of marks."""

from fractions import Fraction
from pathlib import Path

from msgspec.structs import replace

from grader.grading.overrides import marks_in
from grader.lms.roster import is_roster_heading, people_in
from grader.matching.directory import Directory
from grader.store.course import Outside
from grader.store.results import decimal
from grader.store.tables import heading_of, read_table
from problems.errors import InputError

_HEADINGS = ("marks", "mark", "score", "points", "grade")


def _mark_in(text: str, out_of: Fraction) -> str:
    """Return the marks in a cell, which may be written as "18/20" if they are out of 20."""
    marks, _, stated_out_of = (piece.strip() for piece in text.partition("/"))
    if stated_out_of and Fraction(marks_in(stated_out_of)) != out_of:
        raise InputError(f'"{text}" is not out of {decimal(out_of)}. Write the marks as one number, such as 17.5')
    return marks_in(marks)


def with_marks(outside: Outside, directory: Directory) -> Outside:
    """Return an outside mark with what its table now says. An empty cell is no mark, and never a 0."""
    path, headings = Path(outside.path), (heading_of(outside.name), *_HEADINGS)
    table = read_table(path, lambda heading: is_roster_heading(heading) or heading_of(heading) in headings)
    if (column := table.column(*headings)) is None:
        raise InputError(f'{path} needs a column headed "marks", beside the students\' ids.')
    if list(map(heading_of, table.headings)).count(heading_of(table.headings[column])) > 1:
        raise InputError(f'{path}: two columns are headed "{table.headings[column]}". Rename the other one.')
    marks: dict[str, str] = {}
    for person in people_in(table).people if table.rows else ():
        if not (text := table.rows[person.row][column].strip()):
            continue
        try:
            if (student := directory.person(person)) is None:
                raise InputError(f'"{person.id}" is not one student of this course')
            if not 0 <= Fraction(mark := _mark_in(text, Fraction(outside.out_of))) <= Fraction(outside.out_of):
                raise InputError(f"the marks must be from 0 to {decimal(outside.out_of)}, not {text}")
            if marks.setdefault(student, mark) != mark:
                raise InputError(f"an earlier row gives {student} other marks. Keep one")
        except InputError as error:
            raise InputError(f"{path}, row {person.row}: {error}.") from None
    return replace(outside, marks=marks)
