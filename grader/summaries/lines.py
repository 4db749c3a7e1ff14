"""Write the lines that the summaries of several commands share, and join lines into text that is safe to print."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.lms.gradebook import Upload
from grader.store.changes import Moved
from grader.store.results import decimal
from problems.words import counted, first_few

SHOWN = 8  # items of a list, before "and N more"
MOST_FIRST_MARKS = 50  # how many of the students who had no marks before are listed by name


def _printable(line: str) -> str:
    """Return the line with spaces for unprintable characters, so that a student's text cannot steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in line)


def as_text(lines: Iterable[str]) -> str:
    """Return the lines as one text that is safe to print."""
    return "\n".join(map(_printable, lines))


def moved_lines(moved: Moved, first_marked: Iterable[str] = (), heading: str = "Marks changed") -> Iterator[str]:
    """Yield each total that has moved. First marks are no news beside corrected ones, so only some are listed.

    `moved` has each student's old and new total, or None for no total. `first_marked` are those who only got marks that
    they lacked.
    """
    totals = {student: (old, new) for student, (old, new) in moved.items() if old != new}
    if totals:
        yield f"{heading} for {counted(len(totals), 'student')}:"
    newly_marked = [student for student in first_marked if student in totals]
    unlisted = set(newly_marked[MOST_FIRST_MARKS:])
    for student, (old, new) in totals.items():
        if student not in unlisted:
            yield f"  {student}: {decimal(old) or 'none'} → {decimal(new) or 'none'}"
    if unlisted:
        yield f"  and {len(unlisted)} more who lacked marks before"


def upload_lines(upload: Upload, path: Path) -> Iterator[str]:
    """Yield what was filled in a gradebook, and who was left out of it."""
    scaled = f", scaled to {upload.scaled_to}" if upload.scaled_to else ""
    yield f'Filled in {upload.filled} grades under "{upload.column}"{scaled}: {path}'
    if upload.replaced:
        yield f"It changes {counted(upload.replaced, 'existing grade')}: make sure that the column is the right one."
    if upload.left_out:
        yield f"Left out of it: {first_few(upload.left_out, 200)}."
