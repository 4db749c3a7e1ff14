"""Read marks that come from elsewhere, such as a viva's, from a table with ids and a column of marks.

Such an outside mark is an [[outside]] table of the course file, which gives its name, its file and what it is out of.
It can then stand in the formula for the term's total (grader/terms/scheme.py). `with_marks` reads the file, and refuses
anything that could put a mark on the wrong student or the wrong scale.
"""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from msgspec.structs import replace

from grader.grading.edited import is_newer
from grader.grading.overrides import check_not_split, marks_in
from grader.issuing.enrolling import as_records
from grader.lms.gradebook import points_row
from grader.lms.roster import Roster, is_roster_heading, people_in
from grader.matching.directory import Directory
from grader.store.course import Course, Outside, Scheme
from grader.store.results import decimal
from grader.store.tables import TableFile, plain_heading, read_table, saved_as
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
    headings = list(map(plain_heading, table.headings))
    found = [index for index, heading in enumerate(headings) if heading == plain_heading(outside.name)]
    if not (found or is_shared):
        found = [index for index, heading in enumerate(headings) if heading in _HEADINGS]
    if not found:
        wanted = outside.name if is_shared else "marks"
        raise InputError(f'{table.path} needs a column headed "{wanted}", beside the students\' ids.')
    if len(found) > 1:
        names = " and ".join(f'"{table.headings[index]}"' for index in found)
        raise InputError(f'{table.path}: two columns may hold the marks, {names}. Head only one "{outside.name}".')
    return found[0]


def _stated_maxima(roster: Roster, column: int) -> Iterator[str]:
    """Yield whatever a table says that the marks in a column are out of.

    A column such as "out of" is about the column before it or, where the marks are headed only "marks", about those.
    """
    table = roster.table
    if "%" in table.headings[column]:
        yield "100"
    # Canvas's export has a row of "Points Possible".
    yield from (row[column] for row in points_row(roster))
    is_only_mark = plain_heading(table.headings[column]) in _HEADINGS
    for index, heading in enumerate(table.headings):
        if plain_heading(heading) in _MAXIMUM_HEADINGS and (is_only_mark or index == column + 1):
            yield from dict.fromkeys(table.cells(index))


def _check_maximum(outside: Outside, roster: Roster, column: int) -> None:
    """Refuse a table that states another maximum than the course file does."""
    for stated in filter(None, _stated_maxima(roster, column)):
        if Fraction(marks_in(stated)) != Fraction(outside.out_of):
            raise InputError(
                f"{roster.table.path} has marks out of {stated}, but the course file has {outside.name} out of "
                f"{decimal(outside.out_of)}. Correct one of them."
            )


def _marks_in_table(path: Path, outside: Outside, scheme: Scheme, directory: Directory) -> dict[str, str]:
    """Return each student's marks in one table. An empty cell is no mark, and never a 0."""
    headings = (plain_heading(outside.name), *_HEADINGS)
    table = read_table(path, lambda heading: is_roster_heading(heading) or plain_heading(heading) in headings)
    column = _column_of(outside, table, is_shared=sum(other.path == outside.path for other in scheme.outside) > 1)
    if not table.rows:
        return {}
    roster = people_in(table)
    _check_maximum(outside, roster, column)
    marks: dict[str, str] = {}
    for person in roster.people:
        if not (text := table.rows[person.row][column].strip()):
            continue
        try:
            if (student := directory.person(person)) is None:
                raise InputError(f'"{person.id}" is not one student of this course')
            # The row's name is not this student's, and is another student's.
            if directory.other_name(person, student) and (namesake := directory.namesake(person.name)):
                raise InputError(f"it has the id of {student}, but the name of {namesake}")
            # In a comma file, the marks 1,5 would become the marks 1 and the comment 5.
            if table.column("comment", "comments") == column + 1:
                check_not_split(text, table.rows[person.row][column + 1].strip(), table.separator)
            if not 0 <= Fraction(mark := _mark_in(text, Fraction(outside.out_of))) <= Fraction(outside.out_of):
                raise InputError(f"the marks must be from 0 to {decimal(outside.out_of)}, not {text}")
            if marks.setdefault(student, mark) != mark:
                raise InputError(f"an earlier row gives {student} other marks. Keep one")
        except InputError as error:
            raise InputError(f"{path}, row {person.row}: {error}.") from None
    return marks


def with_marks(outside: Outside, scheme: Scheme, directory: Directory) -> Outside:
    """Return one of a scheme's outside marks with what its table now says.

    A spreadsheet offers to save viva.csv as viva.xlsx. So the table is refused if such a copy is newer, and differs.
    """
    path = Path(outside.path)
    marks = _marks_in_table(path, outside, scheme, directory)
    for copy in (copy for copy in saved_as(path) if is_newer(copy, path)):
        try:
            newer_marks = _marks_in_table(copy, outside, scheme, directory)
        except InputError:  # it is some other table
            continue
        if newer_marks.items() - marks.items():
            raise InputError(
                f"{copy} is newer than {path.name}, and has other marks. Save the right ones as {path.name}."
            )
    return replace(outside, marks=marks)


def scheme_now(course: Course) -> Scheme:
    """Return a course's scheme, with the outside marks as their tables have them now, or else as they are recorded."""
    scheme, directory = course.settings.scheme, Directory(as_records(course.people()), {})
    # A table may have been moved or copied together with the course's folder.
    located = (
        replace(mark, path=str(moved)) if (moved := course.moved_with_it(mark.path)).is_file() else mark
        for mark in scheme.outside
    )
    scheme = replace(scheme, outside=tuple(located))
    outside = (with_marks(mark, scheme, directory) if Path(mark.path).is_file() else mark for mark in scheme.outside)
    return replace(scheme, outside=tuple(outside))
