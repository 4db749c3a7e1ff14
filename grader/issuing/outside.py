"""Read marks that come from elsewhere, such as a viva's, from a table with ids and a column of marks."""

from fractions import Fraction
from pathlib import Path

from msgspec.structs import replace

from grader.grading.overrides import marks_in
from grader.lms.roster import is_roster_heading, people_in
from grader.matching.directory import Directory
from grader.store.course import Outside, Scheme
from grader.store.results import decimal
from grader.store.tables import TableFile, heading_of, read_table
from problems.errors import InputError

_HEADINGS = ("marks", "mark", "score", "points", "grade")
_MAXIMUM_HEADINGS = ("outof", "max", "maximum", "maximumgrade", "maxmarks", "maximummarks", "maxpoints", "maxscore")


def _mark_in(text: str, out_of: Fraction) -> str:
    """Return the marks in a cell, which may be written as "18/20" if they are out of 20."""
    marks, _, stated_out_of = (piece.strip() for piece in text.partition("/"))
    if stated_out_of and Fraction(marks_in(stated_out_of)) != out_of:
        raise InputError(f'"{text}" is not out of {decimal(out_of)}. Write the marks as one number, such as 17.5')
    return marks_in(marks)


def _column_of(outside: Outside, table: TableFile, is_shared: bool) -> int:
    """Return the one column of marks: that with the outside mark's name or, in a table of its own, "marks" or the like.

    A table that `is_shared` by several outside marks must name each, or one column would count for them all.
    """
    headings = list(map(heading_of, table.headings))
    found = [index for index, heading in enumerate(headings) if heading == heading_of(outside.name)]
    if not (found or is_shared):
        found = [index for index, heading in enumerate(headings) if heading in _HEADINGS]
    if not found:
        wanted = outside.name if is_shared else "marks"
        raise InputError(f'{table.path} needs a column headed "{wanted}", beside the students\' ids.')
    if len(found) > 1:
        names = " and ".join(f'"{table.headings[index]}"' for index in found)
        raise InputError(f'{table.path}: two columns may hold the marks, {names}. Head only one "{outside.name}".')
    return found[0]


def _check_maximum(outside: Outside, table: TableFile, column: int) -> None:
    """Refuse a table that states another maximum in the column after the marks, as Moodle's worksheet does."""
    if column + 1 < len(table.headings) and heading_of(table.headings[column + 1]) in _MAXIMUM_HEADINGS:
        for stated in filter(None, dict.fromkeys(table.cells(column + 1))):
            if Fraction(marks_in(stated)) != Fraction(outside.out_of):
                raise InputError(
                    f"{table.path} has marks out of {stated}, but the course file has {outside.name} out of "
                    f"{decimal(outside.out_of)}. Correct one of them."
                )


def with_marks(outside: Outside, scheme: Scheme, directory: Directory) -> Outside:
    """Return one of a scheme's outside marks with what its table now says. An empty cell is no mark, and never a 0."""
    path, headings = Path(outside.path), (heading_of(outside.name), *_HEADINGS)
    table = read_table(path, lambda heading: is_roster_heading(heading) or heading_of(heading) in headings)
    column = _column_of(outside, table, is_shared=sum(other.path == outside.path for other in scheme.outside) > 1)
    _check_maximum(outside, table, column)
    marks: dict[str, str] = {}
    for person in people_in(table).people if table.rows else ():
        if not (text := table.rows[person.row][column].strip()):
            continue
        try:
            if (student := directory.person(person)) is None:
                raise InputError(f'"{person.id}" is not one student of this course')
            if directory.other_name(person, student) and (namesake := directory.namesake(person.name)):
                raise InputError(f"it has the id of {student}, but the name of {namesake}")
            if not 0 <= Fraction(mark := _mark_in(text, Fraction(outside.out_of))) <= Fraction(outside.out_of):
                raise InputError(f"the marks must be from 0 to {decimal(outside.out_of)}, not {text}")
            if marks.setdefault(student, mark) != mark:
                raise InputError(f"an earlier row gives {student} other marks. Keep one")
        except InputError as error:
            raise InputError(f"{path}, row {person.row}: {error}.") from None
    return replace(outside, marks=marks)
