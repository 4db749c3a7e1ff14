"""Read a table of typed answers, with one row for each student: a form's responses, or paper answers keyed in.

Spreadsheets change what people type, as when 1/3 becomes a date. An answer that has been changed, or may have been, is
flagged for a person and never simply marked wrong.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from math import isclose
from pathlib import Path

from grader.lms.roster import is_microsoft_form, is_roster_heading, people_in
from grader.lms.times import TIME, iso_times
from grader.store.answers import Answer
from grader.store.origins import Origin
from grader.store.results import Attempt, Channel
from grader.store.tables import TableFile, read_table
from grader.store.workbooks import ERROR, UNCALCULATED
from problems.answers import AnswerType, Number, Set
from problems.answers.written import Written, clipped
from problems.errors import InputError
from problems.parsing.plain.tidy import MAX_LENGTH
from problems.questions.question import Part

# A spreadsheet turns 1/3 into the first of March, and 2027-03-01 would then pass for a subtraction. 1:3 becomes a time.
_DATE = re.compile(
    r"[0-9]{4}([-/])[0-9]{1,2}\1[0-9]{1,2}(?:[ T].*)?"  # 2027-03-01
    r"|[0-9]{1,2}([/.-])[0-9]{1,2}\2(?:19|20)[0-9]{2}(?: .*)?"  # 01.03.2027
    r"|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}"  # 1/3/27
    r"|[0-9]{1,2}[-. ]+[A-Za-zä]{3}\.?|[A-Za-z]{3}[- ][0-9]{1,2}"  # 1-Mar, or Mar 1
    r"|(?:[0-9]+ days?, )?[0-9]{1,2}:[0-9]{2}:[0-9]{2}.{0,7}|0[0-9]:[0-9]{2}|[0-9]:0[0-9]"  # 1:03:00, 01:03 or 1:03
)
# What a spreadsheet makes of a short list: 4,6 becomes 4.6, (3) becomes -3, and 1,234 becomes 1234.
_JOINED = re.compile(r"-?[0-9]+\.[0-9]+|-[0-9]+|[0-9]{4,}")
_MAY_BE_JOINED = "The spreadsheet may have joined a list into this one number"
# A spreadsheet's accounting format shows -0.25 as (0.25).
_BRACKETED = re.compile(r"\( ?[0-9.,]*[1-9][0-9.,]*%? ?\)")
# "q2a", "Q2a: the labels" and "Question 2 (a)" all name the part q2a.
_PART = re.compile(r"(?:question\s*([0-9]\w*)|(\w+))(?: ?\(([a-z])\))?")
_NOT_KEYED = Answer(
    "", in_cell=False, spoilt="Its cell is empty, so the answer may be on the paper. Mark it from there."
)
# The two columns that Google Forms adds after each question of a quiz.
_ABOUT_PART = re.compile(r"(?i)\[(?:score|feedback)\]\s*$")


def _is_day_number(text: str) -> bool:
    """Return whether the text may be a date that has lost its format and become a count of days.

    A spreadsheet puts 1/3 in a recent year, and 3/41 on 1 March 1941.
    """
    if not (len(text) == 5 and text.isdecimal()):
        return False
    day = date(1899, 12, 30) + timedelta(days=int(text))  # spreadsheets count from that day
    return 2015 <= day.year <= 2040 or (day.day == 1 and 1930 <= day.year <= 2049)


def _damage(text: str, asked: AnswerType) -> str:
    """Return a message that says what a spreadsheet has done, or may have done, to an answer, or else ""."""
    if text == UNCALCULATED:
        return "The cell is a formula, and the spreadsheet has saved no value for it"
    if ERROR.fullmatch(text):
        return "The spreadsheet has turned this answer into an error"
    # "log 2" has the shape of "Mar 1".
    if _DATE.fullmatch(text) and not any(name in text for name in ("log", "exp", "sin", "cos", "tan")):
        return "The spreadsheet has turned this answer into a date or a time"
    if isinstance(asked, Number) and len(text) < 40 and _BRACKETED.fullmatch(text):
        return "The brackets may be the spreadsheet's way of showing a negative number"
    is_joined = _JOINED.fullmatch(text) and not isinstance(asked, Number) and asked.read(text).state != "read"
    return _MAY_BE_JOINED if is_joined else ""


def _answer(text: str, asked: AnswerType) -> Answer:
    """Return the answer in a cell, with any damage that a spreadsheet may have done to it.

    `spoilt` sends an answer to a person whatever it says, and `suspect` does so unless it is right. `in_cell=False`
    says that it is not from a notebook's code cell, so it is never run.
    """
    if isinstance(asked, Written) and not ERROR.fullmatch(text.strip()) and text != UNCALCULATED:
        return Answer(clipped(text.strip()), in_cell=False)
    text = text.strip()[: MAX_LENGTH + 1]
    if damage := _damage(text, asked):
        return Answer(text, spoilt=f"{damage}. Type it again, in a cell that is formatted as text.")
    # One number reads as a set of one, but may have been two.
    if isinstance(asked, Set) and _JOINED.fullmatch(text):
        return Answer(text, in_cell=False, suspect=f"{_MAY_BE_JOINED}.")
    suspect = "The spreadsheet may have turned this answer into a date, and shown that as a number."
    return Answer(text.removeprefix("="), in_cell=False, suspect=suspect if _is_day_number(text) else "")


def _part_of(heading: str, names: Mapping[str, str]) -> str | None:
    """Return the part that a column's heading names, if any. `names` has each part by its name in lower case."""
    match = None if _ABOUT_PART.search(heading) else _PART.match(heading.strip().lower())
    if not match:
        return None
    number, name, letter = match.groups("")
    return names.get(f"q{number}{letter}" if number else name + letter)


def _holds_marks(table: TableFile, columns: list[int]) -> bool:
    """Return whether a table is a grades.csv, or has a total that the parts' cells add up to in every filled row."""
    total = table.column("total", "totalmarks", "sum", "marks", "score")
    if total is None or total in columns:
        return False
    if table.column("status") is not None and table.column("outof") is not None:
        return True
    rows = [row for row in table.rows.values() if any(row[column].strip() for column in columns)]
    try:
        numbers = [[float(row[column].strip().replace(",", ".") or 0) for column in (total, *columns)] for row in rows]
    except ValueError:
        return False
    return any(stated for stated, *_ in numbers) and all(isclose(stated, sum(parts)) for stated, *parts in numbers)


def _columns(table: TableFile, names: Mapping[str, str]) -> dict[str, int]:
    """Return the index of each part's column, or refuse a table that does not have exactly one for each."""
    found = [_part_of(heading, names) for heading in table.headings]
    for name in names.values():
        if found.count(name) != 1:
            raise InputError(
                f'{table.path}: {found.count(name) or "no"} columns are headed "{name}". A table of answers needs one '
                f"column for each of: {', '.join(names.values())}."
            )
    columns = {name: found.index(name) for name in names.values()}
    if _holds_marks(table, list(columns.values())):
        raise InputError(f"{table.path} holds marks, not answers. To fill in an LMS's export, use --gradebook.")
    return columns


def _check_lengths(table: TableFile, columns: list[int]) -> None:
    """Refuse a row with a cell too few or too many, which would put answers under the wrong parts."""
    # `lengths` has each row's number of cells as it was written. If all have the same, spare cells are only padding.
    all_padded = len(table.lengths) > 1 and len(set(table.lengths.values())) == 1
    next_column = max(columns) + 1
    is_next_unheaded = next_column < len(table.headings) and not table.headings[next_column].strip()
    for number, row in table.rows.items():
        length = table.lengths[number]
        is_off = length <= max(columns) or (length > len(table.headings) and not all_padded)
        if is_off and any(row[column].strip() for column in columns):
            raise table.misaligned(number)
        # A spreadsheet pads every row, so there a shift shows as a gap among the answers and a cell just past them.
        are_filled = [bool(row[column].strip()) for column in columns]
        if is_next_unheaded and row[next_column].strip() and any(are_filled) and not all(are_filled):
            raise InputError(
                f"{table.path}, row {number}: an answer is empty and a cell has no heading, so the answers may have "
                "moved along. Move them back, or give that column a heading."
            )


def _written_times(table: TableFile) -> list[str]:
    """Return each row's time as it is written.

    Online forms put the time in a column of their own choice, under a heading in any language.
    """
    named = table.column("timestamp", "completiontime", "submitted", "submittedat", "submissiontime", "time")
    if named is None and (is_microsoft_form(table) or all(map(TIME.match, table.cells(0)))):
        # Microsoft Forms has the time of completion in its third column.
        named = 2 if is_microsoft_form(table) else 0
    return [""] * len(table.rows) if named is None else table.cells(named)


def _not_keyed_in(table: TableFile, columns: Mapping[str, int], parts: Mapping[str, Part]) -> list[str]:
    """Return the parts whose empty cells may have an answer on the paper.

    Nobody types an essay in, and a column that is empty for a whole pile of sheets has not been typed yet.
    """
    keyed = [row for row in table.rows.values() if any(row[column].strip() for column in columns.values())]
    return [
        name
        for name, column in columns.items()
        if parts[name].is_written or (len(keyed) > 1 and not any(row[column].strip() for row in keyed))
    ]


def typed_attempts(path: Path, parts: Mapping[str, Part], id_column: str | None) -> Iterator[Attempt]:
    """Yield an attempt for each row of a table of answers."""
    names = {name.lower(): name for name in parts}

    def is_header(row: list[str]) -> bool:
        return any(map(is_roster_heading, row)) and parts.keys() <= {_part_of(cell, names) for cell in row}

    table = read_table(path, lambda heading: is_roster_heading(heading) or _part_of(heading, names), is_header)
    columns, variant, rows_by_sender = _columns(table, names), table.column("variant"), Counter[str]()
    version = table.column("version")
    _check_lengths(table, list(columns.values()))
    written = _written_times(table)
    times = dict(zip(table.rows, zip(iso_times(written), written)))
    asked = {name: part.asked for name, part in parts.items()}
    on_paper_only = _not_keyed_in(table, columns, parts)
    for person in people_in(table, id_column).people:
        row, (time, as_written) = table.rows[person.row], times[person.row]
        # The headings may come again further down, as where two tables were joined.
        if is_roster_heading(person.id) and is_header(row):
            if all(_part_of(row[column_index], names) == name for name, column_index in columns.items()):
                continue
            raise InputError(
                f"{path}, row {person.row}: it heads the columns in another order. Use one order for all rows."
            )
        answers = {name: _answer(row[column], asked[name]) for name, column in columns.items()}
        ids = tuple(filter(None, (person.id, *person.other_ids)))
        is_empty = not any(answer.typed for answer in answers.values())
        if is_empty and not ids:
            continue
        origin = Origin("table", ids=ids, name=person.name, time=time, unclear_time="" if time else as_written)
        # Named by the sender, so that sorting the table cannot turn one row into another.
        sender = person.id or f"row {person.row}"
        rows_by_sender[sender] += 1
        file = f"{path.resolve().parent.name}/{path.name}: {sender}"
        if rows_by_sender[sender] > 1:
            file += f" ({rows_by_sender[sender]})"
        channel: Channel = "files" if as_written else "paper"  # a form's responses have times, and keyed rows do not
        if is_empty:  # a student who was not there, or whose answers have been taken out
            yield Attempt(file, origin, cleared=True, channel=channel)
            continue
        if channel == "paper":
            answers |= {name: _NOT_KEYED for name in on_paper_only if not answers[name].typed}
        code, letter = ("" if column is None else row[column].strip().upper() for column in (variant, version))
        letter = letter.removeprefix("VERSION").strip(" -")
        yield Attempt(file, origin, version=letter, variant=code, answers=answers, channel=channel)
