"""Work out what a table of answers adds to the records.

Such a table is a form's export, or paper sheets that a TA has keyed in. Each of its rows has been read into an attempt,
and `import_table` compares these with the rows that are on record.

Importing only adds. If the table would alter or drop rows that are already in, it may be a correction or another table,
so staff are asked which. Their answer, --replace or --add, is the `Intent`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from msgspec.structs import replace

from grader.matching.directory import Directory
from grader.store.asking import Ambiguous
from grader.store.results import Attempt
from problems.words import counted, first_few

Intent: TypeAlias = Literal["replace", "add"] | None
Sender: TypeAlias = tuple[str, ...]


@dataclass(frozen=True)
class TableImport:
    """The effect of one table: the rows that it adds, withdraws, and brings up to date."""

    new: list[Attempt]
    withdrawn: list[Attempt]
    refreshed: list[Attempt]  # rows that are in already, as they are now to be kept


def table_name(attempt: Attempt) -> str:
    """Return the table that an attempt is a row of, or "" if it is not a row."""
    return attempt.file.partition(": ")[0] if attempt.origin.lms == "table" else ""


class _Rows:
    """A way to tell rows apart by what they say, whichever of a student's ids they give and however a time is saved."""

    def __init__(self, rows: Sequence[Attempt], directory: Directory) -> None:
        self._senders = {ids: tuple(directory.everyone(ids)) or ids for ids in {row.origin.ids for row in rows}}

    def sender(self, row: Attempt) -> Sender:
        return self._senders[row.origin.ids]

    def place(self, row: Attempt) -> tuple[Sender, str]:
        """Return whose row it is and, for a form's response, its minute. A spreadsheet may drop the seconds."""
        minute = row.origin.time[: len("2031-03-14T09:30")]
        return self.sender(row), minute if row.channel == "files" else ""

    def whole(self, row: Attempt) -> tuple[object, ...]:
        """Return all that a row says, which is equal for two copies of one row."""
        answers = frozenset((name, answer.typed) for name, answer in row.answers.items() if answer.typed)
        return self.place(row), row.variant, row.version, answers


def _same_tables(name: str, rows: Sequence[Attempt], known: Sequence[Attempt], keys: _Rows) -> set[str]:
    """Return the tables that this is a later state of.

    Those are the ones that have one of its rows or, with no such row, the ones of its name that have one of its
    students, or else all of its name. Two TAs may have keyed in the same sheet, so a table of another name is passed
    over where one of this name fits.
    A recorded row's `table` is its table's name and the run that first brought that, as in "week3/marks.csv #2".
    """
    wholes, senders = {keys.whole(row) for row in rows}, {keys.sender(row) for row in rows if not row.cleared}
    namesakes = [old for old in known if table_name(old) == name]
    sharing_a_row = {old.table for old in known if keys.whole(old) in wholes}
    return (
        {table for table in sharing_a_row if table.rpartition(" #")[0] == name}
        or sharing_a_row
        or {old.table for old in namesakes if keys.sender(old) in senders}
        or {old.table for old in namesakes}
    )


def _ask(name: str, altered: Sequence[Attempt], dropped: Sequence[Attempt], keys: _Rows) -> Ambiguous:
    """Return the question for staff, about a table that alters or drops these rows."""

    def listed(rows: Sequence[Attempt]) -> str:
        return f"{counted(len(rows), 'row')} ({first_few([' or '.join(keys.sender(row)) or 'no id' for row in rows])})"

    differences = [
        f"{words} {listed(rows)}" for words, rows in (("has other answers for", altered), ("lacks", dropped)) if rows
    ]
    return Ambiguous(
        f"{name} {' and '.join(differences)} that came in before.",
        {
            "--replace": "it corrects them, so those earlier rows are withdrawn.",
            "--add": "it is another table, so the earlier rows stay. Where a student's rows differ, a person chooses.",
        },
    )


def import_table(
    rows: Sequence[Attempt], known: Sequence[Attempt], directory: Directory, intent: Intent, run: int
) -> TableImport:
    """Compare a table's rows with the `known` rows of all tables, exactly."""
    name, keys = table_name(rows[0]), _Rows((*rows, *known), directory)
    # A row is `cleared` if it has an id and no answers.
    written = {keys.whole(row): row for row in rows if not row.cleared}
    already_in = {keys.whole(old) for old in known}
    new = [row for whole, row in written.items() if whole not in already_in]
    same = _same_tables(name, rows, known, keys)
    # The new rows by their place, which is their student and, for a form, their minute.
    rewritten: dict[object, list[Attempt]] = {}
    for row in new:
        rewritten.setdefault(keys.place(row), []).append(row)

    absent = [old for old in known if keys.whole(old) not in written]
    own_places = {keys.place(old) for old in absent if old.table in same}

    def is_altered(old: Attempt) -> bool:
        """Return whether a new row corrects this old one.

        A new row corrects this table's own earlier row, if there is one. Otherwise it corrects another table's, unless
        that is on another variant, such as a make-up.
        """
        rivals = rewritten.get(keys.place(old), ())
        if keys.place(old) in own_places:
            return old.table in same and bool(rivals)
        return any(row.variant in ("", old.variant) or not old.variant for row in rivals)

    altered = [old for old in absent if is_altered(old)]
    dropped = [old for old in absent if old.table in same and not is_altered(old)]
    if (altered or dropped) and intent is None:
        raise _ask(name, altered, dropped, keys)
    # The rows join the table that this one continues, unless the staff have said that it is another.
    table = min(same) if same and not (intent == "add" and (altered or dropped)) else f"{name} #{run}"
    withdrawn = [*altered, *dropped] if intent == "replace" else []
    corrected = {keys.place(old): old for old in withdrawn}
    again = ((old, _refreshed(old, written[keys.whole(old)], table)) for old in known if keys.whole(old) in written)
    return TableImport(
        [_as_new(row, corrected.get(keys.place(row)), table, run) for row in new],
        withdrawn,
        [fresher for old, fresher in again if fresher != old],
    )


def _as_new(row: Attempt, corrected: Attempt | None, table: str, run: int) -> Attempt:
    """Return a row as it is to be kept. One that corrects another is still work of the time when that one came.

    That time says which revision it was done under, and whether it was before a make-up.
    """
    if corrected:
        return replace(row, table=table, revision=corrected.revision, run=corrected.run)
    return replace(row, table=table, run=run)


def _refreshed(old: Attempt, row: Attempt, table: str) -> Attempt:
    """Return a row that has come again, as this release reads it and with any time that a TA has now given it."""
    is_timed_now = row.origin.time and row.channel == "paper"
    origin = replace(old.origin, time=row.origin.time) if is_timed_now else old.origin
    return replace(old, answers=row.answers, origin=origin, table=table)
