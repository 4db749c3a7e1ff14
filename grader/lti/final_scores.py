"""Work out the scores of a quiz that may go to the LMS's gradebook: those that are final, and that students may see.

A score is held back while a TA has still to mark some of the work, and while its marks or any of its verdicts are
withheld from the student. A 0 for missing work is held back while the work may be in a pile: notebooks or papers that
the staff have, and have not graded yet. syncing.py sends the rest.
"""

from datetime import UTC
from fractions import Fraction
from pathlib import Path

from grader.grading.access import access_of
from grader.grading.cases import Cases
from grader.grading.piles import may_have_work_in_a_pile
from grader.grading.withholding import Withholding
from grader.lti.services import LmsScore
from grader.operations.opening import open_quiz
from grader.reports.listings import PLACES
from grader.store import clock
from grader.store.facts import EVERYONE
from grader.store.results import Result, decimal
from grader.terms.weeks import week_of


def points(marks: str | Fraction | None) -> float:
    """Return marks as grades.csv has them."""
    return float(decimal(marks or "0", PLACES))


def _submitted_at(cases: Cases, result: Result) -> str:
    """Return the time of a hand-in for the LMS: never after the due date, as the total has our late penalty.

    It is "" for missing work, and if there is neither a time of handing in nor a due date that has passed.
    """
    if not result.parts:  # no work was marked
        return ""
    handed_in = cases.calendar.instant(result.origin.time) if result.origin.time else None
    time = min(filter(None, (handed_in, cases.dates(EVERYONE).due)), default=None)
    return time.astimezone(UTC).isoformat(timespec="milliseconds") if time and time <= clock.now() else ""


def final_scores(folder: Path) -> dict[str, LmsScore]:
    """Return each student's score if it is settled and all its verdicts may be shown.

    Nobody looks at these scores before they go, so missing work has its 0 only when none of it can be in a pile.

    A verdict says whether one part is right or wrong.
    """
    ledger = open_quiz(folder)
    week = week_of(ledger, with_new_rows=False)  # a table that a TA is still editing must not reach the LMS
    cases = ledger.cases()
    withholding, out_of, scores = Withholding(cases), points(week.results.out_of), {}
    in_a_pile = set(may_have_work_in_a_pile(cases, cases.students))
    for student, result in week.results.students.items():
        # The share of the marks is None while it is not settled, or if the quiz does not count for this student.
        if week.scores[student].share is None or not access_of(cases, student).sees_marks:
            continue
        if result.status == "missing" and student in in_a_pile:
            continue
        if result.parts and withholding.of(student, cases.state.attempts.get(result.attempt)).verdicts:
            continue
        scores[student] = LmsScore(points(result.total), out_of, _submitted_at(cases, result))
    return scores
