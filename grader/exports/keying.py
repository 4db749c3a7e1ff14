"""Write the table into which staff type the answers that are on paper.

It may already hold a day's typing, so another export only adds to it.
"""

from collections.abc import Collection
from pathlib import Path

from grader.matching.directory import Directory
from grader.store.folder import write_whole
from grader.store.key import Key
from grader.store.tables import TableFile, csv_bytes, plain_heading, read_table, spreadsheet_safe
from problems.errors import InputError

_OWN = ("student", "name", "variant")  # the columns that kmquiz fills in


def _blank_row(key: Key, student: str, headings: list[str], has_masters: bool) -> list[str]:
    """Return a student's row. A student may take a copy of any master, so only their sheet can tell its code."""
    record = key.students[student]
    facts = dict(zip(_OWN, (student, record.name, "" if has_masters and record.version else record.variant)))
    return [spreadsheet_safe(facts.get(plain_heading(heading), "")) for heading in headings]


def _updated(
    key: Key, table: TableFile, column: int, printed_for: Collection[str], has_masters: bool
) -> list[list[str]]:
    """Return the table's rows, brought up to date with the key.

    A row with anything typed in it stays as it is, with the variant that its answers were given to. So does the
    row of a student who is not among `printed_for`, since their sheet is still the earlier one.

    `column` is the place of the students' ids.
    """
    new_parts = [name for name in key.parts if table.column(plain_heading(name)) is None]
    headings, directory = table.headings + new_parts, Directory(key.students, {})
    own = {table.column(name) for name in _OWN}
    rows, listed = [headings], set()
    for number, row in table.rows.items():
        # An id may have an apostrophe before it, which kept a spreadsheet from taking it for a formula.
        listed.add(student := directory.find(row[column].strip(), row[column].strip().removeprefix("'")))
        is_typed_in = any(cell.strip() for index, cell in enumerate(row) if index not in own)
        if is_typed_in or (student and student not in printed_for):
            rows.append(row[: table.lengths[number]] + [""] * len(new_parts))
        elif student:
            rows.append(_blank_row(key, student, headings, has_masters))
    return rows + [_blank_row(key, student, headings, has_masters) for student in key.students if student not in listed]


def write_table(key: Key, path: Path, printed_for: Collection[str], has_masters: bool = False) -> str:
    """Write the table or bring it up to date, and say what to do with it.

    `printed_for` are the students whose sheets this export has printed. A master is one lettered version's sheet, to be
    photocopied.
    """
    table = TableFile(path, list(_OWN), {})
    try:
        table = read_table(path, lambda heading: plain_heading(heading) in _OWN) if path.exists() else table
    except InputError as error:
        return f"{path} is left as it is, and may be out of date. {error}"
    if (column := table.column("student")) is None:
        return f'{path} is left as it is, and may be out of date: it has no column "student".'
    rows = _updated(key, table, column, printed_for, has_masters)
    if rows != [table.headings, *table.rows.values()]:
        write_whole(path, csv_bytes(rows, table.separator, verbatim=True))
    return f"With no scanner, key the answers into {path} as text, and give that file to `kmquiz grade`."
