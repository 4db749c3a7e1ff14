"""Write the two tables of results: grades.csv, and review.csv with all that needs a person.

grades.csv has each student's marks, for the teacher's own use. review.csv is the TAs' list of things to do: each row
has a reason and a remedy, which is usually a row to add to overrides.csv. `spreadsheet_safe` keeps a spreadsheet from
taking a student's text for a formula.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from grader.store.key import Sheet
from grader.store.results import TO_MARK, Results, decimal
from grader.store.tables import csv_bytes, spreadsheet_safe

PLACES = 4
LONGEST_ANSWER = 500


class ReviewItem(NamedTuple):
    """One row of review.csv. It has no part if it is about a whole attempt, and no student if it is nobody's."""

    student: str
    part: str
    file: str
    answer: str
    reason: str
    remedy: str

    @property
    def is_written(self) -> bool:
        """Return whether the item is an answer in words that only waits for its marks."""
        return self.reason.startswith(TO_MARK)


def review_items(results: Results) -> list[ReviewItem]:
    """Return all that needs a person. Written answers come last, question by question, so that they bury nothing."""
    parts = next((list(result.parts) for result in results.students.values() if result.parts), [])
    return sorted(_open_items(results), key=lambda item: parts.index(item.part) if item.is_written else -1)


def _open_items(results: Results) -> Iterator[ReviewItem]:
    """Yield the files that are nobody's, each student's concerns, and the requests for a second look."""
    for concern in results.unidentified:
        yield ReviewItem("", "", concern.file, "", concern.reason, concern.remedy)
    for student, result in results.students.items():
        if result.status == "review":
            for concern in result.review:
                yield ReviewItem(student, "", concern.file, "", concern.reason, concern.remedy)
            for name, part in result.parts.items():
                if part.review:
                    typed = part.typed if part.review.reason.startswith(TO_MARK) else part.typed[:LONGEST_ANSWER]
                    yield ReviewItem(student, name, result.file, typed, part.review.reason, part.review.remedy)
    for student, name, text in results.appeals:
        if (asker := results.students.get(student)) and (part_result := asker.parts.get(name)):
            reason = f"They ask for a second look: “{' '.join(text.split())}”"
            remedy = f'Add "{student},{name},MARKS,COMMENT" to overrides.csv, with a new comment if the marks stand.'
            yield ReviewItem(student, name, asker.file, part_result.typed[:LONGEST_ANSWER], reason, remedy)


def review(results: Results) -> bytes:
    """Return the contents of review.csv."""
    return csv_bytes([ReviewItem._fields, *review_items(results)])


@lru_cache(1 << 14)
def _cells(marks: tuple[str | None, ...]) -> list[str]:
    return [decimal(mark, PLACES) for mark in marks]


def grades(sheet: Sheet, results: Results) -> bytes:
    """Return the contents of grades.csv, with a row for each student and a column for each part."""
    out_of, no_marks = decimal(results.out_of, PLACES), [""] * len(sheet.parts)
    rows = [["student", "name", "status", "total", "out_of", *map(spreadsheet_safe, sheet.parts)]]
    rows += (
        [
            spreadsheet_safe(student),
            spreadsheet_safe(result.name),
            result.status,
            decimal(result.total, PLACES),
            out_of,
            *(_cells(result.marks) or no_marks),
        ]
        for student, result in results.students.items()
    )
    if any(result.penalty for result in results.students.values()):  # last, so that no other column moves
        penalties = (decimal(result.penalty or None, PLACES) for result in results.students.values())
        rows = [[*row, penalty] for row, penalty in zip(rows, ("late_penalty", *penalties))]
    return csv_bytes(rows, verbatim=True)
