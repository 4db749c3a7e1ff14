"""Turn the rows of overrides.csv into decisions.

Staff edit that file to give marks, extensions and the like, or to say whose a file is. kmquiz reads it and never
changes it. A new or altered row becomes a decision (`new_decisions`), and deleting a row takes its decision back
(`taken_back`). A row is known by its student and its part.

The file looks like this, where `*` stands for everyone:

    student,part,marks,comment
    s012,q6,0.5,Your working has the right idea.
    s015,extension,2 days,
    *,q2,1,The wording was misleading.
    s020,file:untitled.ipynb,,
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from msgspec.structs import replace

from grader.grading.cases import Cases
from grader.grading.dates import check_allowance
from grader.grading.deciding import about_a_file, about_a_part
from grader.grading.policy import extension_of, extra_time_of
from grader.lms.roster import Person
from grader.matching.directory import Directory
from grader.store import clock
from grader.store.answers import typed_of
from grader.store.facts import (
    ALLOWANCES,
    CHECKED,
    EVERYONE,
    EXCUSED,
    EXTENSION,
    EXTRA_TIME,
    FILE,
    NOBODY,
    ON_TIME,
    Decision,
)
from grader.store.folder import OVERRIDE_HEADINGS
from grader.store.key import Sheet
from grader.store.results import decimal
from grader.store.state import State
from grader.store.tables import plain_heading, read_table
from problems.answers import Number
from problems.errors import InputError, unknown

_SYNONYMS = {
    "student": ("student", "studentid", "id"),
    "part": ("part", "question"),
    "marks": ("marks", "mark", "points", "score"),
    "comment": ("comment", "comments"),
}
_WORDS = {"extension": EXTENSION, "excused": EXCUSED}  # unless a part is called so
_NUMERAL = re.compile(r"[-+0-9.,/ ½¼¾]+")  # digits and signs, and so no expression


@dataclass(frozen=True)
class OverrideRow:
    """One row of the table. `place` names it in messages.

    `written` is the decision as it is written: it has no share of the marks yet, and is not yet tied to an answer.
    """

    place: str
    written: Decision
    marks: str = ""  # as they are typed
    answer: str = ""  # what the row says that they are for, if it was copied from review.csv


@contextmanager
def _blamed_on(place: str, lenient: bool) -> Iterator[None]:
    """Put a row's place before any error that is raised inside. With `lenient`, skip the row instead."""
    try:
        yield
    except InputError as error:
        if not lenient:
            ending = "" if str(error).endswith("?") else "."
            raise InputError(f"{place}: {str(error).rstrip('.')}{ending}") from None


def marks_in(text: str) -> str:
    """Return the marks in a cell as a fraction's text, or refuse anything but one plain number."""
    reading = Number().read(text) if _NUMERAL.fullmatch(text) else None
    if reading is None or reading.state != "read":
        raise InputError(f'the marks "{text}" are not one number, such as 1, 0.5 or 2/3')
    return str(Fraction(reading.value))


def check_not_split(marks: str, comment: str, separator: str) -> None:
    """Refuse marks such as 1,5 that a comma file may have split into the marks 1 and the comment 5."""
    if marks.isdigit() and comment.isdigit() and separator == ",":
        raise InputError(f"the marks may be {marks},{comment}. Write them with a point, or word the comment")


def check_not_out_of(text: str, worth: Fraction) -> None:
    """Refuse marks such as "3/4" for a part that is worth 4, which may mean three marks or three quarters of one."""
    top, _, bottom = (piece.strip() for piece in text.partition("/"))
    if bottom and worth != 1 and marks_in(text) != "0" and Fraction(marks_in(bottom)) == worth:
        raise InputError(f'"{text}" may mean {top} marks or {decimal(marks_in(text), 4)}. Write the one that you mean')


def share_of(marks: str, worth: Fraction) -> str | None:
    """Return a row's marks as a share of the part's worth, or None if the row gives no marks.

    A part that is worth nothing has been dropped, so it gives None whatever the row says.
    """
    if not marks or not worth:
        return None
    # Full marks of 2/3 are shown as 0.67, and may be typed so.
    is_full = Fraction(marks) in (Fraction(decimal(worth, 2)), Fraction(decimal(worth, 4)))
    if not (is_full or 0 <= Fraction(marks) <= worth):
        raise InputError(f"the marks must be from 0 to {decimal(worth)}, not {float(Fraction(marks)):g}")
    return "1" if is_full else str(Fraction(marks) / worth)


def student_named(text: str, directory: Directory, special: str = "\0") -> str:
    """Return the id of the student whom a cell names.

    `special` is a sign that may stand in place of a student, for everyone or for nobody. A spreadsheet may put an
    apostrophe before it, or before an id. The default is a character that nobody types.
    """
    if text == special or text == f"'{special}":
        return special
    student = directory.find(text) or directory.find(text.removeprefix("'"))
    if student is None and special == EVERYONE and text.lower() in ("all", "everyone"):
        return EVERYONE
    if student is None:
        suggestion = str(unknown("student", text, list(directory.students)[:5000]))
        raise InputError(
            suggestion if "Did you mean" in suggestion else f'unknown student "{text}". Use an id from grades.csv'
        )
    return student


def _decision_in(cells: list[str], parts: Collection[str], cases: Cases) -> Decision:
    """Return the decision that a row's four cells state: its student, part, marks and comment."""
    who, what, marks, comment = cells
    directory = cases.directory
    if what.lower().startswith(FILE):
        return Decision(
            student_named(who, directory, NOBODY), FILE + what[len(FILE) :].strip(), comment=comment, row=""
        )
    names = _WORDS | {name.lower(): name for name in (CHECKED, *ALLOWANCES, *parts)}
    if (name := names.get(what.lower())) is None:
        raise unknown("part", what, [name for name in names if name not in (EXTENSION, EXCUSED)])
    student = student_named(who, directory, EVERYONE)
    if name in parts and not (marks or comment):
        raise InputError("it gives neither marks nor a comment")
    if name not in (*parts, ON_TIME) and student == EVERYONE:
        raise InputError(f'"{what}" is for one student at a time')
    if name == EXTENSION:
        known = cases.state.rows.get((student, name))
        until = extension_of(marks, cases.calendar, known.until if known else "")
        # `row` is the marks cell in a standard form, by which a later run tells whether the row has changed.
        return Decision(student, name, comment=comment, row=until, until=until)
    if name == EXTRA_TIME:
        return Decision(student, name, comment=comment, row=extra_time_of(marks), until=extra_time_of(marks))
    if name in parts and marks.startswith("+"):
        raise InputError(f'"{marks}" may mean marks to add. Write all the marks that the part is to have, with no sign')
    if name not in parts and marks:
        raise InputError(f'"{what}" takes no marks. Give marks to a part')
    return Decision(student, name, comment=comment, row=marks and marks_in(marks))


def _is_header(row: list[str]) -> bool:
    return all({*map(plain_heading, row)} & {*_SYNONYMS[name]} for name in OVERRIDE_HEADINGS[:3])


def _check_name(name: str, student: str, directory: Directory) -> None:
    """Refuse a row with one student's id and another's name, as a badly sorted spreadsheet has."""
    has_other_name = student in directory.students and directory.other_name(Person(student, name), student)
    if has_other_name and (namesake := directory.namesake(name)):
        raise InputError(f"it has the id of {student}, but the name of {namesake}")


def read_rows(paths: Iterable[Path], cases: Cases, lenient: bool = False) -> list[OverrideRow]:
    """Return the rows of these tables of overrides.

    With `lenient`, a mistyped row is left for the next `grade` to report.
    """
    sheet, state = cases.sheet, cases.state
    rows: dict[tuple[str, str], OverrideRow] = {}
    # A row may outlive its part.
    former = (part for _, part in (*state.rows, *state.noted) if part not in (CHECKED, *ALLOWANCES))
    parts = dict.fromkeys((*sheet.parts, *(part for part in former if not part.startswith(FILE))))
    written_parts = {name.lower() for name, part in sheet.parts.items() if part.is_written}
    for path in paths:
        if path.read_bytes().strip() in (b"", ",".join(OVERRIDE_HEADINGS).encode()):
            continue
        table = read_table(
            path, lambda heading: any(plain_heading(heading) in names for names in _SYNONYMS.values()), _is_header
        )
        columns = [table.column(*_SYNONYMS[name]) for name in OVERRIDE_HEADINGS]
        if None in columns[:3]:
            raise InputError(f"{path}: the headings must be {','.join(OVERRIDE_HEADINGS)}.")
        if table.headings.count(marks := table.headings[columns[2] or 0]) > 1:
            raise InputError(f'{path}: two columns are headed "{marks}". Rename the one that does not count.')
        answer_column, name_column = table.column("answer"), table.column("name", "fullname", "studentname")
        for number, row in table.rows.items():
            cells = ["" if column is None else row[column].strip() for column in columns]
            who, what, marks, comment = cells
            if what.lower() in written_parts and not (marks or comment):  # copied from review.csv, and not marked yet
                continue
            with _blamed_on(place := f"{path}, row {number}", lenient):
                check_not_split(marks, comment, table.separator)
                # Each comma in a comment that was typed without quotes starts another cell.
                extra_cells = [cell.strip() for cell in row[len(table.headings) :] if cell]
                decision = _decision_in([who, what, marks, ", ".join([comment, *extra_cells])], parts, cases)
                _check_name("" if name_column is None else row[name_column], decision.student, cases.directory)
                read = OverrideRow(place, decision, marks, "" if answer_column is None else row[answer_column])
                if rows.setdefault((decision.student, decision.part), read).written != decision:
                    raise InputError(f"an earlier row already decides {what} for {who}. Keep one")
    return list(rows.values())


def as_typed(part: str) -> str:
    """Return a decision's part as it is written in overrides.csv."""
    return next((word for word, name in _WORDS.items() if name == part), part)


def _as_written(known: Decision | None, written: Decision) -> Decision | None:
    """Return the known decision if it came from a row with the same marks and comment, or else None."""
    return known if known and (known.row, known.comment) == (written.row, written.comment) else None


def _with_share_kept(written: Decision, *known: Decision | None) -> Decision:
    """Return the decision with the share of a known decision whose row gave the same marks.

    Otherwise, after a re-weighting, a new comment would turn the same marks into a share of the part's new worth.
    """
    return next(
        (replace(written, share=earlier.share) for earlier in known if earlier and earlier.row == written.row), written
    )


def _pinned(decision: Decision, sheet: Sheet, seen: Cases | None, coming: Cases | None) -> Decision:
    """Return the decision with its share, and with a record of the answer or file that it is about.

    `seen` is the class's work as the last results showed it, and `coming` is as this run leaves it. With neither, there
    is nothing to see yet, and only the share is settled.
    """
    views = [view for view in (seen, coming) if view]
    if decision.part.startswith(FILE):
        return about_a_file(decision, views)
    if decision.row and decision.share is None and decision.part not in ALLOWANCES:
        if decision.part not in sheet.parts:
            raise unknown("part", decision.part, sheet.parts)
        decision = replace(decision, share=share_of(decision.row, sheet.parts[decision.part].worth))
    return about_a_part(decision, views[0]) if views else replace(decision, about=None)


def _check_answer(row: OverrideRow, decision: Decision, cases: Cases) -> None:
    """Refuse a row that quotes one of the student's answers, if its marks would go to another of them.

    An `answer` that is none of theirs says nothing, since a spreadsheet may have cut it short or made a date of it.
    """
    quoted = row.answer.split()
    theirs = (typed_of(attempt.answers.get(decision.part)).split() for attempt in cases.attempts(decision.student))
    if quoted != (decision.about or "").split() and quoted in theirs:
        raise InputError(
            f"its answer is not the one that counts now for {decision.student}. Copy the row from review.csv again, "
            "or empty its answer cell if the marks are for the newer one"
        )


def new_decisions(
    rows: list[OverrideRow], sheet: Sheet, state: State, seen: Callable[[], Cases | None], coming: Cases | None = None
) -> list[Decision]:
    """Return a decision for each row that is not applied yet.

    Each is tied to what its writer could see: the last results, or else `coming`. Without `coming`, a row that cannot
    be applied is left for the next `grade` to report.
    `seen` gives the class's work as those results showed it, and `coming` is that work as this run leaves it.
    `state.rows` has the rows that have been applied, and `state.noted` those that were only read and tied to an answer.
    """
    decisions, file_owners = [], dict[str | None, str]()
    for row in rows:
        written, row_key = row.written, (row.written.student, row.written.part)
        with _blamed_on(row.place, lenient=coming is None):
            applied = _as_written(state.rows.get(row_key), written)
            decision = applied or _as_written(state.noted.get(row_key), written)
            part = sheet.parts.get(written.part)
            # The part was worth nothing when the row was read, and has marks again.
            if decision and written.row and decision.share is None and part and part.worth:
                applied, decision = None, replace(decision, share=share_of(written.row, part.worth))
            if decision is None or decision.about is None:  # the row is new, or is not yet tied to an answer
                written = decision or _with_share_kept(written, state.noted.get(row_key), state.rows.get(row_key))
                if part and written.share is None and written.row:
                    check_not_out_of(row.marks, part.worth)
                decision = _pinned(written, sheet, seen(), coming)
                if coming and part and row.answer.strip() and written.student != EVERYONE:
                    _check_answer(row, decision, coming)
            if coming and not applied:
                check_allowance(decision, state, coming.calendar, clock.now())
            if (
                written.part.startswith(FILE)
                and file_owners.setdefault(decision.about, written.student) != written.student
            ):
                raise InputError(f"an earlier row gives this file to {file_owners[decision.about]}. Keep one")
            if not applied:
                decisions.append(decision)
    return decisions


def taken_back(rows: list[OverrideRow], state: State) -> list[Decision]:
    """Return a decision that takes back each applied row which is no longer in the table."""
    written = {(row.written.student, row.written.part) for row in rows}
    return [replace(applied, taken_back=True) for row_key, applied in state.rows.items() if row_key not in written]
