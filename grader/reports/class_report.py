"""Write report.html, which shows the whole class on one page: its marks, its open items and how each part went.

`page` gathers the values for templates/pages/report.html.j2. The long tables are sent as rows of JSON, from which the
page's script builds them, so the order of the items in a row must match the template's.
"""

from collections.abc import Collection
from functools import lru_cache
from statistics import fmean, median
from typing import Any

import msgspec

from grader.reports.copying import find_copying
from grader.reports.feedback import page_name
from grader.reports.listings import ReviewItem, review_items
from grader.reports.statistics import as_float, histogram, summarise
from grader.store.key import parts_of
from grader.store.results import Result, Results, decimal
from grader.store.variants import Variants


@lru_cache(1 << 14)
def _shown(*marks: str | None) -> list[float | None]:
    """Return the marks, rounded as the feedback pages round them."""
    return [None if mark is None else float(decimal(mark)) for mark in marks]


def _link(student: str, pages: Collection[str]) -> str:
    """Return the link to a student's feedback page, or "". A page's name has nothing that needs escaping."""
    return page_name(student).removeprefix("results/") if student in pages else ""


def _row(student: str, result: Result, pages: Collection[str]) -> list[Any]:
    """Return one student's row of the table of marks."""
    when = (("late " if result.late else "") + result.origin.time.replace("T", " ")).strip()
    return [_link(student, pages), student, result.name, result.status, when, *_shown(result.total, *result.marks)]


def _right_answer(variants: Variants, item: ReviewItem) -> str:
    return parts_of(variants.questions(item.student))[item.part].text


def _open_row(item: ReviewItem, result: Result | None, variants: Variants, pages: Collection[str]) -> list[str]:
    """Return one item's row of the table of what needs review."""
    right = ""
    if result and item.part:
        # `result.variant` is set only for work on other questions than the student's present ones, whose key would
        # mislead.
        right = "(its data were replaced)" if result.variant else _right_answer(variants, item)
    whose = [_link(item.student, pages), item.student, result.name if result else ""]
    return [*whose, item.part, item.file, item.answer, right, item.reason, item.remedy]


def as_script(rows: object) -> str:
    """Return JSON that cannot end the script element that holds it."""
    return msgspec.json.encode(rows).decode().replace("<", "\\u003c")


def page(variants: Variants, results: Results, pages: Collection[str]) -> str:
    """Return the class report as HTML. `pages` are the students who have a feedback page."""
    from templates.environment import render

    students = results.students
    totals = [as_float(result.total) for result in students.values() if result.total is not None]
    # Written answers are listed apart, grouped by their part and its reason, which holds the rubric.
    items, written = review_items(results), dict[tuple[str, str], list[list[str]]]()
    for item in (item for item in items if item.is_written):
        row = [_link(item.student, pages), item.student, students[item.student].name, item.answer]
        written.setdefault((item.part, item.reason), []).append(row)
    return render(
        "pages/report.html.j2",
        sheet=variants.sheet,
        script=as_script,
        out_of=decimal(results.out_of),
        statuses=[result.status for result in students.values()],
        mean=fmean(totals) if totals else None,
        median=median(totals) if totals else None,
        histogram=histogram(totals, as_float(results.out_of)),
        parts=summarise(variants, students),
        review=[_open_row(item, students.get(item.student), variants, pages) for item in items if not item.is_written],
        written=written,
        notes=[[student, note] for student, result in students.items() for note in result.notes],
        missing=[student for student, result in students.items() if result.status == "missing"],
        copying=find_copying(variants, students),
        rows=[_row(student, result, pages) for student, result in students.items()],
    )
