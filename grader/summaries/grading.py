"""The summary of `grade`, and the lines that other commands print when they mark work again.

The functions take the `Grading` that the command returned. The summary starts like this:

    week3: 21 graded, 2 to review, 1 missing. Mean 7.4 of 10.
    Needs a person (2), with remedies in week3/results/review.csv:
"""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from grader.grading.publishing import Grading
from grader.reports.listings import review_items
from grader.reports.statistics import as_float
from grader.store.folder import UPLOAD
from grader.store.results import decimal
from grader.summaries.lines import SHOWN, as_text, moved_lines, upload_lines
from problems.words import counted, first_few

LONGEST_LINE = 150


def review_lines(grading: Grading) -> Iterator[str]:
    """Yield the first few items that need a person. Written answers are only counted."""
    all_items = review_items(grading.results)
    if all_items:
        yield f"Needs a person ({len(all_items)}), with remedies in {grading.folder / 'results' / 'review.csv'}:"
    for part, count in Counter(item.part for item in all_items if item.is_written).items():
        yield f"  {part}: {counted(count, 'written answer')} to mark"
    items = [item for item in all_items if not item.is_written]
    for item in items[:SHOWN]:
        line = f"  {' '.join(filter(None, (item.student or item.file, item.part)))}: {item.reason}"
        yield line if len(line) <= LONGEST_LINE else line[: LONGEST_LINE - 1] + "…"
    if len(items) > SHOWN:
        yield f"  and {len(items) - SHOWN} more"


def headline(grading: Grading) -> str:
    """Return the line that counts the students in each status, and gives the mean."""
    results = grading.results
    statuses = Counter(result.status for result in results.students.values())
    totals = [as_float(result.total) for result in results.students.values() if result.total is not None]
    return (
        f"{results.quiz}: {statuses['graded']} graded, {statuses['review']} to review, {statuses['missing']} missing"
        + (f", {statuses['excused']} excused." if statuses["excused"] else ".")
        + (f" Mean {fmean(totals):.1f} of {decimal(results.out_of)}." if totals else "")
    )


def withdrawn_lines(grading: Grading) -> Iterator[str]:
    """Yield a line that names any upload or zip which was removed for being out of date."""
    if grading.withdrawn:
        yield f"Removed, as the results have changed: {first_few(grading.withdrawn)}. Grade with --gradebook again."


def regrading_lines(grading: Grading) -> Iterator[str]:
    """Yield where the class stands after an edit, a make-up or a new date, and whose marks that moved."""
    yield headline(grading)
    yield from list(moved_lines(grading.changed, grading.first_marked)) or ["Nobody's marks changed."]
    yield from (*review_lines(grading), *grading.notices, *withdrawn_lines(grading))


def _grading_lines(grading: Grading) -> Iterator[str]:
    """Yield the lines of what `grade` says: the headline, what needs a person, and where the files are."""
    students = grading.students
    yield headline(grading)
    yield from review_lines(grading)
    groups = {
        "Missing": [student for student, result in students.items() if result.status == "missing"],
        "Late": [student for student, result in students.items() if result.late],
        # A result's notes each name a file that was passed over.
        "Sent several files (the report says which counts)": [
            student for student, result in students.items() if result.notes
        ],
    }
    yield from (f"{title}: {first_few(group)}." for title, group in groups.items() if group)
    yield from moved_lines(grading.changed, grading.first_marked)
    yield from grading.notices
    if grading.upload:
        yield from upload_lines(grading.upload, grading.folder / UPLOAD)
    yield from (f"Feedback to upload: {grading.folder / name}" for name in grading.zips)
    yield from withdrawn_lines(grading)
    yield f"Grades: {grading.folder / 'results' / 'grades.csv'}"
    yield f"Report: {grading.folder / 'results' / 'report.html'}"


def grading_summary(grading: Grading) -> str:
    return as_text(_grading_lines(grading))
