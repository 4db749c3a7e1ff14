"""grades.csv and review.csv."""

from collections.abc import Iterator
from typing import NamedTuple

from grader.store.key import Sheet
from grader.store.results import Results, decimal
from grader.store.tables import csv_bytes

PLACES = 4
LONGEST_ANSWER = 500


class ReviewItem(NamedTuple):
    student: str
    part: str
    file: str
    answer: str
    reason: str
    remedy: str


def review_items(results: Results) -> Iterator[ReviewItem]:
    for concern in results.unidentified:
        yield ReviewItem("", "", concern.file, "", concern.reason, concern.remedy)
    for student, result in results.students.items():
        if result.status == "review":
            for concern in result.review:
                yield ReviewItem(student, "", concern.file, "", concern.reason, concern.remedy)
            for name, part in result.parts.items():
                if part.review:
                    typed = part.typed[:LONGEST_ANSWER]
                    yield ReviewItem(student, name, result.file, typed, part.review.reason, part.review.remedy)


def review(results: Results) -> bytes:
    return csv_bytes([ReviewItem._fields, *review_items(results)])


def grades(sheet: Sheet, results: Results) -> bytes:
    names, out_of = list(sheet.parts), decimal(results.out_of, PLACES)
    rows = [["student", "name", "status", "total", "out_of", *names]]
    for student, result in results.students.items():
        marks = [decimal(part.marks, PLACES) for part in result.parts.values()] or [""] * len(names)
        rows.append([student, result.name, result.status, decimal(result.total, PLACES), out_of, *marks])
    return csv_bytes(rows)
