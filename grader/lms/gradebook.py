"""Fill in the teacher's own gradebook export from Canvas, Moodle, Blackboard or Brightspace, ready to upload.

The export is a table with a row for each student and a column for each assignment, which roster.py has read into a
`Roster`. `column_titled` finds the column to fill in. `fill_column` then scales each student's share of the marks (0 to
1) to that column's maximum, and returns the new file as an `Upload`.

Only the ids and that one column are kept, and only settled marks are written, so an upload cannot erase anything else.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from grader.lms.roster import Person, Roster
from grader.lms.worksheet import worksheet_of
from grader.store.key import Sheet
from grader.store.results import Results, decimal
from grader.store.tables import csv_bytes, plain_heading, spreadsheet_safe
from problems.errors import InputError, unknown

Finder = Callable[[Person], str | None]  # the student whom a row of the export names, if any
OtherName = Callable[[Person, str], str]  # a student's own name, if a row with their id has another
# The heading of a column of grades: its title, and any details that hold its maximum.
_ITEM = {
    "canvas": re.compile(r"(.*) \([0-9]+\)()"),  # Week 3 (5512)
    "brightspace": re.compile(r"(?i)(.*) Points Grade(?: <(.*)>)?"),  # Week 3 Points Grade <Numeric MaxPoints:6>
    "blackboard": re.compile(r"(.*) \[([^\[]*)\] ?\|[0-9]+"),  # Week 3 [Total Pts: 100 Score] |2730988
}
# The first number after a colon, and the words after it.
_DETAILS = re.compile(r": ?([0-9](?:[0-9., ]*[0-9])?)(.*)")
# A number in any country's style. Three digits after one mark are thousands if they end in 0, as in 1,500, and
# decimals if not, as in 3.125.
_NUMBER = re.compile(
    r"(?P<whole>(?![0-9]+[.,][0-9]{2}[1-9]$)[1-9][0-9]{0,2}(?:[.,'’ ][0-9]{3})+"  # with marks between its thousands,
    r"|[0-9]{1,9})"  # or without
    r"(?:[.,](?P<decimals>[0-9]{1,9}))?"
)
_EXCUSED = ("ex", "excused", "exempt")


@dataclass(frozen=True)
class Upload:
    """The file to upload, and what was done to make it."""

    content: bytes
    column: str  # the heading of the one that was filled in
    students: list[str]  # whose rows have been filled in
    left_out: list[str]  # each student who has no row, with the reason
    scaled_to: str  # the column's maximum, if that is not the quiz's own
    replaced: int  # grades that were there already, and different

    @property
    def filled(self) -> int:
        return len(self.students)


def _words(title: str) -> list[str]:
    """Return a title's words and numbers, so that "week3" is "Week 3", and "Week 1.1" is not "Week 11"."""
    return list(filter(None, map(plain_heading, re.split(r"([0-9]+)", title))))  # runs of digits stand apart


def column_titled(roster: Roster, titles: Sequence[str], stated: str | None) -> int:
    """Return the column that was `stated`, or else the one that has one of these titles.

    No other column is ever taken, since it may be an exam's.
    """
    table = roster.table
    if not roster.lms:
        raise InputError(
            f"{table.path} is not a gradebook of Canvas, Blackboard or Brightspace, or a Moodle grading worksheet. "
            "Give the export as it came, with no column moved or row added. For another LMS, import results/grades.csv."
        )
    # A worksheet is for one assignment and does not name it, so its one column of grades is taken.
    if roster.lms == "moodle" and (sheet := worksheet_of(table)):
        items, titles = {sheet.grade: table.headings[sheet.grade]}, [table.headings[sheet.grade]]
    else:
        matches = {index: _ITEM[roster.lms].fullmatch(heading.strip()) for index, heading in enumerate(table.headings)}
        items = {index: match[1] for index, match in matches.items() if match}
    wanted = [_words(title) for title in ([stated] if stated else titles)]
    named = [
        index for index, item in items.items() if _words(item) in wanted or _words(table.headings[index]) in wanted
    ]
    if len(named) == 1:
        return named[0]
    headings = [table.headings[index] for index in named or items]
    if stated and not named:
        raise InputError(f"{table.path}: {unknown('grade column', stated, headings)}")
    found = f'{table.path}: {len(named) or "no"} columns of grades are called "{stated or titles[0]}".'
    if not headings:
        raise InputError(f"{found} Create the assignment, export again, and name it with --gradebook-column.")
    raise InputError(f"{found} Say which to fill in with --gradebook-column: {', '.join(headings)}.")


def grade_column(roster: Roster, sheet: Sheet, stated: str | None) -> int:
    """Return the column for a quiz: the stated one, or the one with its title or its name."""
    return column_titled(roster, [sheet.title, sheet.quiz], stated)


def _number(text: str) -> Fraction | None:
    """Return the number in a cell, in any country's way of writing it, or None."""
    match = _NUMBER.fullmatch(" ".join(text.split()))
    if not match:
        return None
    whole = "".join(filter(str.isdigit, match["whole"]))
    return Fraction(f"{whole}.{match['decimals'] or 0}")


def points_row(roster: Roster) -> list[list[str]]:
    """Return Canvas's "Points Possible" row in a list, which is empty if there is no such row.

    Its label may be translated. It is then the row above the students that has numbers.
    """
    above = (row for index, row in roster.table.rows.items() if index < roster.people[0].row and any(map(_number, row)))
    labelled = [row for row in roster.table.rows.values() if plain_heading(row[0]) == "pointspossible"]
    return (labelled or list(above))[:1] if roster.lms == "canvas" else []


def _stated_maximum(roster: Roster, column: int) -> str:
    """Return a column's maximum as the export writes it, or "" if it has none in points."""
    table = roster.table
    if roster.lms == "canvas":
        return next((row[column] for row in points_row(roster)), "")
    if roster.lms == "moodle":
        # Moodle marks no thousands, so 10.000 is ten. Of its decimals, the zeros past the second are dropped.
        return re.sub(r"(?<=[.,][0-9]{2})0+$", "", "".join(table.rows[roster.people[0].row][column + 1 : column + 2]))
    item = _ITEM[roster.lms].fullmatch(table.headings[column].strip())
    # The heading holds the maximum, as in "MaxPoints:6" or "Total Pts: 100 Score". Its groups are the number and the
    # rest.
    details = _DETAILS.search(item[2] or "") if item else None
    if not details or roster.lms == "brightspace":
        return details[1] if details else ""
    # Blackboard reads an upload in the form in which the column is shown.
    shown = plain_heading(details[2])
    if shown.startswith(("percent", "prozent", "pourcent", "porcent")):
        return "100"
    return "" if shown.startswith(("letter", "text", "complete")) else details[1]


def _kept(roster: Roster, column: int) -> tuple[set[int], set[int]]:
    """Return the columns that an upload needs unchanged, and the columns of names, which students may have typed."""
    table = roster.table
    exact = {*roster.identifying, column}
    if roster.lms == "moodle" and (sheet := worksheet_of(table)):
        # Column 1 has the name, unless it is the status or an id. Column 0 is kept anyway, so `or 0` adds nothing.
        return exact | {sheet.modified or 0}, {1} - exact - {sheet.status}
    if roster.lms == "brightspace":
        return exact | {table.column("endoflineindicator") or 0}, set()
    # Canvas and Blackboard know the first columns by their places.
    last = table.column("section") if roster.lms == "canvas" else None
    return exact, set(range((max(roster.identifying) if last is None else last) + 1)) - exact


def is_excused(cell: str) -> bool:
    """Return whether a gradebook's cell says that the student is excused."""
    return cell.strip().lower() in _EXCUSED


def has_marks(cell: str) -> bool:
    """Return whether a gradebook's cell holds a grade above 0."""
    return bool(_number(cell))


def fill_column(
    roster: Roster,
    column: int,
    shares: Mapping[str, Fraction | None],
    find: Finder,
    reasons: Mapping[str, str] | None = None,
    out_of: Fraction = Fraction(100),
    other_name: OtherName | None = None,
) -> Upload:
    """Return an upload of each student's share of the column's maximum, with only the ids and that column.

    A share of None is not settled, perhaps for one of the `reasons`. Its row is left out, because an empty cell would
    erase an existing grade. Of the LMSs, only Canvas reads that a student is excused.

    `find` gives the student whom a row names. `out_of` is the marks' own maximum, and only tells whether they are
    scaled. `other_name` gives the roster's name for a student whose row has a different one, and otherwise "".
    """
    table, stated = roster.table, _stated_maximum(roster, column)
    if not (maximum := _number(stated)):
        raise InputError(
            f'{table.path} gives no maximum in points for "{table.headings[column]}", so the marks cannot be scaled to '
            "it. Set one in the LMS, export again, and leave the file as it comes."
        )
    # A grade is rounded to two decimals. It could then pass a maximum that has more, and the LMS would refuse it.
    has_more_decimals = (100 * maximum).denominator > 1
    has_decimal_comma = "," in stated[-3:] or (has_more_decimals and "," in stated)  # such as "10,00"
    found = [find(person) for person in roster.people]
    listed = Counter(found)  # how many rows each student has
    rows, left_out, replaced = {}, [], 0
    for person, student in zip(roster.people, found):
        row = table.rows[person.row]
        if student is None or student not in shares:
            left_out.append(f"{person.name or person.id} (was not issued this quiz)")
        elif name := other_name and other_name(person, student):
            left_out.append(f"{student} (row {person.row} has the name {person.name}, but the roster has {name})")
        elif (reasons or {}).get(student) == "excused" and roster.lms == "canvas" and listed[student] == 1:
            replaced += _number(row[column]) is not None
            rows[student] = [*row[:column], "EX", *row[column + 1 :]]
        elif (share := shares[student]) is None:
            left_out.append(f"{student} ({(reasons or {}).get(student, 'no total')})")
        elif listed[student] > 1:
            left_out.append(f"{student} (row {person.row} is one of several with their ids)")
        elif is_excused(row[column]):
            left_out.append(f"{student} (excused)")
        else:
            grade = decimal(share * maximum)
            if has_more_decimals and Fraction(grade) > maximum:
                grade = decimal(maximum, 9)
            replaced += _number(row[column]) not in (None, Fraction(grade))
            grade = grade.replace(".", ",") if has_decimal_comma else grade
            rows[student] = [*row[:column], grade, *row[column + 1 :]]
    left_out += [
        f"{student} (not in the export)"
        for student, share in shares.items()
        if student not in listed and share is not None
    ]
    exact, names = _kept(roster, column)
    columns = sorted(exact | names)
    upload = [
        [spreadsheet_safe(row[index]) if index in names else row[index] for index in columns]
        for row in (table.headings, *points_row(roster), *rows.values())
    ]
    separator = ";" if table.separator == ";" and roster.lms in ("canvas", "moodle") else ","
    # Blackboard's older help asks that every cell of a comma file be quoted, as in its own downloads.
    content = csv_bytes(upload, separator, verbatim=True, quoted=roster.lms == "blackboard")
    return Upload(
        content, table.headings[column], list(rows), left_out, decimal(maximum) if maximum != out_of else "", replaced
    )


def fill_gradebook(
    roster: Roster, column: int, results: Results, find: Finder, other_name: OtherName, with_more_time: Collection[str]
) -> Upload:
    """Return the upload of a quiz's results. Only students whose status is "graded" get a grade.

    Those `with_more_time` get none yet, since their total is not final and would tell them which answers to change.
    """
    if not (out_of := Fraction(results.out_of)):
        raise InputError("every part of the quiz has marks = 0, so there is no grade to fill in.")
    statuses: dict[str, str] = {student: result.status for student, result in results.students.items()}
    statuses |= dict.fromkeys(with_more_time, "has more time")
    shares = {
        student: Fraction(result.total) / out_of if statuses[student] == "graded" and result.total else None
        for student, result in results.students.items()
    }
    return fill_column(roster, column, shares, find, statuses, out_of, other_name)
