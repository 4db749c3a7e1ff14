"""Read who is in a table: a class list, an LMS's export, or a table of typed answers.

The columns of ids, names and sections are found by their headings, in several languages. If two columns could equally
hold the ids, the user is asked which.

`read_roster` is the way in. It gives a `Roster`, with a `Person` for each row. `check_class` adds the checks that a
class list must pass before a quiz is issued to it. Headings are compared as `plain_heading` gives them, in lower case
and without spaces or accents, so "Student ID" is "studentid" in the lists below.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path

from grader.lms.times import TIME
from grader.lms.worksheet import IDENTIFIERS, HandInStatus, standing, worksheet_of
from grader.store.ids import caseless
from grader.store.tables import TableFile, plain_heading, read_table
from grader.store.workbooks import ERROR
from problems.errors import InputError, unknown

MAX_STUDENTS, MAX_ID = 100_000, 200
# The headings of columns of ids, in three ranks from the best: student numbers, usernames and e-mail addresses.
# Two full columns of one rank are ambiguous.
_RANKS = [
    set(rank.split())
    for rank in (
        "id studentid studentnumber studentno studentidnumber idnumber idnummer sid sisuserid sisid orgdefinedid "
        "rollno rollnumber roll regno registrationnumber matriculationnumber matrikelnummer candidatenumber "
        "enrollmentnumber enrolmentnumber numerodidentification numerodeid numerodeidentificacao",
        "username user userid login loginid sisloginid netid uid benutzername anmeldename",
        "email emailaddress emailid mail studentemail emailadresse adressedecourriel direcciondecorreo enderecodeemail",
    )
]
_FULL_NAMES = ("name", "fullname", "studentname", "vollstandigername", "nomcomplet", "nombrecompleto", "nomecompleto",
               "student")  # fmt: skip
_FIRST_NAMES = ("firstname", "givenname", "forename", "first", "vorname", "prenom", "nombre")
_LAST_NAMES = ("lastname", "surname", "familyname", "last", "nachname", "nom", "apellidos")
_KNOWN = {*_FULL_NAMES, *_FIRST_NAMES, *_LAST_NAMES, *IDENTIFIERS}.union(*_RANKS)
_NOT_STUDENTS = {"studenttest", "teststudent", "pointspossible"}  # the plain names of rows that Canvas adds
# Blackboard ends the heading of each column of grades with a bar and its number.
_BLACKBOARD_ITEM = re.compile(r"\] ?\|[0-9]+\s*$")
# What programs put round the id 123: Brightspace's #123, Excel's '123 and ="123", and the 123.0 of pandas. Where there
# is a group, it is the id.
_WRAPPING = re.compile(r"""^[#']|^="(.*)"$|^([0-9]+)\.0$""")
# A long number as Excel shows it, like 2.03E+11.
_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+")


@dataclass(frozen=True)
class Person:
    """One row of a table: a person's ids and name, and what an LMS says of their work."""

    id: str
    name: str = ""
    other_ids: tuple[str, ...] = ()
    accounts: dict[str, str] = field(default_factory=dict)  # the LMS's own number for them, by LMS
    row: int = 0  # its number in the table
    status_text: str = ""  # of their work, in Moodle's worksheet
    group: str = ""
    submitted: str = ""  # when their work last changed, as the worksheet writes it
    sections: tuple[str, ...] = ()

    @property
    def status(self) -> HandInStatus:
        return standing(self.status_text)

    @property
    def late(self) -> bool:
        return self.status == "late"


@dataclass(frozen=True)
class Roster:
    """The people in a table, with the LMS that wrote it and the heading of their ids."""

    table: TableFile
    lms: str  # "" for a plain list
    id_column: str
    people: list[Person]
    identifying: tuple[int, ...] = ()  # the columns of ids of every kind


def _clean(cell: str) -> str:
    """Return an id without invisible characters or what programs wrap it in. A spreadsheet's error gives ""."""
    if ERROR.fullmatch(cell.strip()):
        return ""
    if not cell.isascii():  # Unicode's category Cf holds the invisible characters
        cell = "".join(character for character in cell if unicodedata.category(character) != "Cf")
    return _WRAPPING.sub(r"\1\2", unicodedata.normalize("NFC", cell).strip()).strip()


def _lms_of(table: TableFile) -> tuple[str, int | None]:
    """Return the LMS that wrote the table, and the column of the LMS's own account numbers."""
    if table.column("endoflineindicator") is not None:
        return "brightspace", None
    if any(map(_BLACKBOARD_ITEM.search, table.headings)):
        return "blackboard", None
    # A Canvas gradebook has "ID", and either starts with the names and has "Section", or has one of its SIS columns.
    in_order = table.column("student", "lastname") == 0 and table.column("section")
    if table.column("id") is not None and (in_order or table.column("sisuserid", "sisloginid") is not None):
        return "canvas", table.column("id")
    return ("moodle", 0) if worksheet_of(table) else ("", None)


def is_microsoft_form(table: TableFile) -> bool:
    """Return whether the table comes from Microsoft Forms.

    Such a table starts with "ID", which only numbers the responses, and the times of starting and of finishing.
    """
    if table.column("id") != 0 or len(table.headings) < 4:
        return False
    return table.column("starttime") == 1 or all(map(TIME.match, table.cells(1) + table.cells(2)))


def _id_columns(table: TableFile, account: int | None) -> list[list[int]]:
    """Return the columns that may hold ids, in ranks from the best sort of id to the worst."""
    plain = [plain_heading(heading) for heading in table.headings]
    # A column headed "ID" is no student's id if it numbers a form's responses, or the LMS's own accounts.
    passed_over = 0 if is_microsoft_form(table) else account
    ranks = [[index for index, name in enumerate(plain) if name in rank and index != passed_over] for rank in _RANKS]
    # A heading may be in any language, but a column of e-mail addresses is plain to see.
    ranks[-1] = (
        ranks[-1] or [index for index in range(len(plain)) if all("@" in cell for cell in table.cells(index))][:1]
    )
    if (student := table.column("student")) is not None and account is None:
        # "Student" may head ids or names. It heads ids if they are single words, or the names are elsewhere.
        named_elsewhere = table.column(*_FULL_NAMES) != student
        if named_elsewhere or not any(" " in cell for cell in table.cells(student)):
            ranks.insert(1, [student])
    return [*ranks, [account] if account is not None else []]


def _chosen(table: TableFile, ranks: list[list[int]], stated: str | None) -> int:
    """Return the column of ids: the stated one, or the best that is filled in, if possible in every row."""
    if stated:
        if (column := table.column(plain_heading(stated))) is None:
            raise InputError(f"{table.path}: {unknown('column', stated, table.headings)}")
        return column
    for is_enough in (all, any):
        for rank in ranks:
            filled = [column for column in rank if is_enough(table.cells(column))]
            if len({tuple(table.cells(column)) for column in filled}) > 1:
                options = " or ".join(f'--id-column "{table.headings[column]}"' for column in filled)
                raise InputError(f"{table.path}: more than one column could hold the ids. Say which: {options}.")
            if filled:
                return filled[0]
    headings = ", ".join(table.headings or next(iter(table.rows.values())))[:200]
    raise InputError(
        f'{table.path}: no column of ids was found among: {headings}. Head one "id", or name it with --id-column.'
    )


def _name(table: TableFile, id_column: int) -> Callable[[list[str]], str]:
    """Return a function that gives a row's name: its first and last names, or else the best one column."""
    first, last, full = (table.column(*names) for names in (_FIRST_NAMES, _LAST_NAMES, _FULL_NAMES))
    if first is not None and last is not None:
        columns = [first, last]
    else:
        columns = [column for column in (full, first, last) if column is not None and column != id_column][:1]

    def name_in(row: list[str]) -> str:
        words = " ".join(row[column] for column in columns).split()
        return unicodedata.normalize("NFC", " ".join(words))

    return name_in


def _canvas_students(table: TableFile, account: int) -> dict[int, list[str]]:
    """Return the rows of a Canvas gradebook that are students.

    Above them are rows for the posting policy and the points, with no number. The last row may be a test student.
    """
    first = next((index for index, row in table.rows.items() if row[account].strip()), inf)
    name = _name(table, id_column=-1)  # no column has been chosen for the ids yet
    return {
        index: row
        for index, row in table.rows.items()
        if index >= first and plain_heading(name(row)) not in _NOT_STUDENTS
    }


def _sections(cell: str) -> tuple[str, ...]:
    """Return the sections that a cell names. Canvas joins several with commas and "and", which a name may hold too."""
    whole = " ".join(cell.split())
    return tuple(filter(None, dict.fromkeys((whole, *re.split(r",? and |[,;] ?", whole)))))


def people_in(table: TableFile, id_column: str | None = None) -> Roster:
    """Return the people in a table. `id_column` is the heading of their ids, if the user has stated it."""
    table.check_alignment()
    lms, account = _lms_of(table)
    rows = _canvas_students(table, account or 0) if lms == "canvas" else table.rows
    students = replace(table, rows=rows)
    if not rows:
        raise InputError(f"{table.path} lists no students.")
    # A bare list of ids, one to a line.
    if not table.headings and all(len(row) == 1 for row in rows.values()) and not id_column:
        return Roster(table, "", "", [Person(_clean(row[0]), row=index) for index, row in rows.items()])
    ranks = _id_columns(students, account)
    column = _chosen(students, ranks, id_column)
    others = dict.fromkeys(other for rank in ranks for other in rank if other not in (column, account))
    name, sheet = _name(table, column), worksheet_of(table) if lms == "moodle" else None
    status, group, submitted = (sheet.status, sheet.group, sheet.submitted) if sheet else (None, None, None)
    section = table.column("section", "sections", "group", "groups")

    def cell(row: list[str], column: int | None) -> str:
        return "" if column is None else row[column].strip()

    def accounts_in(row: list[str]) -> dict[str, str]:
        number = cell(row, account)
        return {lms: "".join(filter(str.isdigit, _clean(number)))} if number else {}

    people = [
        Person(
            id=_clean(row[column]),
            name=name(row),
            # Microsoft Forms writes "anonymous" for an address that it did not collect.
            other_ids=tuple(other_id for other in others if (other_id := _clean(row[other])) not in ("", "anonymous")),
            accounts=accounts_in(row),
            row=index,
            status_text=cell(row, status),
            group=cell(row, group),
            submitted=cell(row, submitted),
            sections=_sections(cell(row, section)),
        )
        for index, row in rows.items()
    ]
    return Roster(table, lms, table.headings[column].strip(), people, tuple(sorted({column}.union(*ranks))))


def is_roster_heading(heading: str) -> bool:
    """Return whether a roster may have this heading. Blackboard's grade columns show the header in any language."""
    return plain_heading(heading) in _KNOWN or bool(_BLACKBOARD_ITEM.search(heading))


def read_roster(path: Path, id_column: str | None = None, usual_column: str = "") -> Roster:
    """Read a roster from a file. `usual_column` held the ids last time, and is used again if the table has it."""
    wanted = plain_heading(id_column or usual_column)
    table = read_table(
        path, lambda heading: is_roster_heading(heading) or (wanted and plain_heading(heading) == wanted)
    )
    if not table.headings and table.rows:  # a worksheet in a language of which no heading is known
        first, *rest = table.rows
        headed = replace(table, headings=table.rows[first], rows={index: table.rows[index] for index in rest})
        table = headed if worksheet_of(headed) else table
    return people_in(table, id_column or (usual_column if wanted and table.column(wanted) is not None else None))


def check_class(roster: Roster) -> None:
    """Refuse a roster that is too long, or in which someone has no usable id of their own."""
    path, seen = roster.table.path, dict[str, Person]()
    if len(roster.people) > MAX_STUDENTS:
        raise InputError(f"{path} lists more than {MAX_STUDENTS:,} students, which is the limit.")
    for person in roster.people:
        place = f"{path}, row {person.row}"
        if not person.id:
            raise InputError(f'{place}: "{roster.id_column}" is empty. Fill it in, or choose another --id-column.')
        if len(person.id) > MAX_ID or "`" in person.id or not person.id.isprintable():
            raise InputError(f"{place}: an id must be one line of up to {MAX_ID} characters, with no backtick.")
        if _ROUNDED.fullmatch(person.id):
            raise InputError(f"{place}: a spreadsheet has rounded the id to {person.id}. Export the list again.")
        first = seen.setdefault(caseless(person.id), person)
        # An export may list one person twice, as for two sections. Two rows with no names may be two people.
        is_same = (first.name, first.other_ids, first.accounts) == (person.name, person.other_ids, person.accounts)
        if not is_same or (first is not person and not person.name):
            raise InputError(f'{place}: the id "{person.id}" is also in row {first.row}. Give each student their own.')
