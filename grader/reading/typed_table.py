"""A table of typed answers, one row a student: a Google Forms export, or paper answers keyed in."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from grader.lms.downloads import moments
from grader.lms.roster import is_roster_heading, people_in
from grader.store.answers import Answer
from grader.store.origins import Origin
from grader.store.results import Submission
from grader.store.tables import read_table
from problems.errors import InputError
from problems.parsing.plain.tidy import MAX_LENGTH

# A spreadsheet turns 1/3 into the first of March, and 2027-03-01 would then pass for a subtraction.
_DATE = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}.*|[0-9]{1,2}([/.-])[0-9]{1,2}\1(?:19|20)[0-9]{2}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}"
    r"|[0-9]{1,2}[-. ]+[A-Za-z]{3}|[A-Za-z]{3}[- ][0-9]{1,2}"
)


def _answer(text: str) -> Answer:
    text = text.strip()[: MAX_LENGTH + 1]
    if _DATE.fullmatch(text):
        return Answer(text, spoilt="The spreadsheet has turned this answer into a date. Type it again as text.")
    return Answer(text.removeprefix("="), in_cell=False)


def typed_submissions(path: Path, parts: Collection[str], id_column: str | None) -> Iterator[Submission]:
    names = {name.lower(): name for name in parts}

    def part_of(heading: str) -> str | None:
        """ "q2a", "Q2a: the labels" and "Question 2 (a)" all name the part q2a."""
        heading = re.sub(r"^question\s*(?=[0-9])", "q", heading.strip().lower())
        match = re.match(r"(\w+)(?: ?\(([a-z])\))?", heading)
        return names.get("".join(match.groups(""))) if match else None

    table = read_table(path, lambda heading: is_roster_heading(heading) or part_of(heading))
    found = [part_of(heading) for heading in table.headings]
    for name in parts:
        if found.count(name) != 1:
            raise InputError(
                f'{path}: {found.count(name) or "no"} columns are headed "{name}". A table of answers needs one '
                f"column for each of: {', '.join(parts)}."
            )
    columns = {name: found.index(name) for name in parts}
    if all(table.column(heading) is not None for heading in ("status", "total", "outof")):
        raise InputError(f"{path} holds marks, not answers. To fill in an LMS's export, use --gradebook.")
    time, variant = table.column("timestamp", "submitted", "time"), table.column("variant")
    written = dict(zip(table.rows, [] if time is None else table.cells(time)))
    times, seen = dict(zip(written, moments(list(written.values())))), Counter[str]()
    for person in people_in(table, id_column).people:
        row, when = table.rows[person.row], times.get(person.row, "")
        answers = {name: _answer(row[column]) for name, column in columns.items()}
        if any(answer.typed for answer in answers.values()):  # an empty row is a student who was not there
            ids = tuple(filter(None, (person.id, *person.other_ids)))
            origin = Origin("table", ids=ids, time=when, unclear_time="" if when else written.get(person.row, ""))
            code = "" if variant is None else row[variant].strip().upper()
            # Named by the sender, so that sorting the table cannot turn one row into another.
            seen[sender := person.id or f"row {person.row}"] += 1
            file = f"{path.resolve().parent.name}/{path.name}: {sender}" + f" ({seen[sender]})" * (seen[sender] > 1)
            yield Submission(file, origin, variant=code, answers=answers)
