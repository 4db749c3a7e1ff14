"""Tell whether a student with no work in the records is missing, or may have work in a pile that is not graded yet.

A pile is a download of notebooks, or a stack of paper. The web app knows all that was handed in online. But notebooks
and paper come back through the staff, a pile at a time, so only the staff can say that the last pile is in. They say it
with `grade --all-in`. The term's totals (grader/terms/weeks.py) ask here before they give anyone 0.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime

from grader.grading.cases import Cases
from grader.scans.archive import was_printed
from grader.store.changes import Change, undone_in
from grader.store.facts import EVERYONE, Decision, Fact, Received, Scanned
from grader.store.folder import KEY
from grader.store.origins import SCAN
from grader.store.results import Attempt, Results

BY_HAND = ("files", "paper")  # the channels whose work reaches the records only when staff grade it


def _holds_work(attempts: Iterable[Attempt]) -> bool:
    """Return whether any of these is more than an attachment, such as a photo or a grade seen in the gradebook."""
    return any(not attempt.attachment for attempt in attempts)


def awaits_first_work(cases: Cases) -> bool:
    """Return whether nothing at all has come in yet for a quiz that can be taken in a notebook or on paper."""
    state = cases.state
    decisions = (
        decision for student, own in state.decisions.items() if student != EVERYONE for decision in own.values()
    )
    has_work = _holds_work(state.attempts.values()) or any(decision.share is not None for decision in decisions)
    return not has_work and state.policy.taken != ("online",) and not _is_all_in(cases, EVERYONE)


def _is_all_in(cases: Cases, student: str) -> bool:
    """Return whether the staff have said that all work is in, since this student's was due or the quiz was released.

    So a later due date, an extension or a make-up needs them to say it again.
    """
    state, dates = cases.state, cases.dates(student)
    if not state.all_in_at:
        return False
    # A release ends the quiz at once, but for a student whose extension or make-up runs on until `own_end`.
    due = dates.own_end if state.policy.released else dates.due
    return due is None or cases.calendar.instant(state.all_in_at) >= due


def _has_come_back(cases: Cases) -> bool:
    """Return whether any notebook or paper has been graded."""
    return any(attempt.channel in BY_HAND for attempt in cases.state.attempts.values())


def owing_work(cases: Cases, results: Results) -> list[str]:
    """Return the students who have no work in the records, or only work that their make-up is meant to replace."""
    return [
        student
        for student, result in results.students.items()
        if result.status == "missing" or (result.status == "graded" and cases.owes_make_up(student))
    ]


def may_have_work_in_a_pile(cases: Cases, students: Iterable[str]) -> list[str]:
    """Return those of these students who had a notebook or a sheet, unless the staff have said that all work is in."""
    if cases.state.policy.taken == ("online",):
        return []
    was_handed_out = (cases.variants.folder / KEY).exists()  # it is written with the notebooks, and for any export
    is_for_everyone = was_handed_out or _has_come_back(cases) or awaits_first_work(cases)
    with_make_up_notebook = cases.state.make_ups.keys() if cases.state.policy.is_handed_out else ()
    with_own_notebook = {*cases.state.took_notebooks, *with_make_up_notebook}
    had_one = (student for student in students if is_for_everyone or student in with_own_notebook)
    return [student for student in had_one if not _is_all_in(cases, student)]


def _is_from_a_pile(cases: Cases, fact: Fact) -> bool:
    """Return whether a fact is work that staff brought in, or their marks for work that the records do not hold."""
    if isinstance(fact, Decision):
        return fact.share is not None and fact.student in cases.students and not cases.attempts(fact.student)
    if isinstance(fact, Received):
        return fact.attempt.channel in BY_HAND and _holds_work([fact.attempt])
    return isinstance(fact, Scanned)


def last_pile_graded(cases: Cases, changes: Sequence[Change]) -> datetime | None:
    """Return when staff last brought in files, scans or marks for paper, or None if they never have."""
    undone = undone_in(changes)
    for change in reversed(changes):
        if change.number not in undone and any(_is_from_a_pile(cases, fact) for fact in change.facts):
            return cases.calendar.instant(change.time)
    return None


def in_untouched_piles(cases: Cases) -> set[str]:
    """Return the students of each pile from which nothing has been graded: a section's work, or the printed sheets."""
    marked = {
        student
        for student, decisions in cases.state.decisions.items()
        if student in cases.students and any(decision.share is not None for decision in decisions.values())
    }
    if "paper" in cases.state.policy.taken and was_printed(cases.variants.course.database, cases.variants.quiz):
        is_scanned_or_typed = any(work.origin.lms in (SCAN, "table") for work in cases.state.attempts.values())
        # Sheets were printed, and there is no sign of them: no scan, no table, and no marks for a student who has no
        # attempt.
        if not is_scanned_or_typed and all(map(cases.attempts, marked)):
            return set(cases.students)
    sections: dict[tuple[str, ...], set[str]] = {}
    for student, member in cases.students.items():
        sections.setdefault(member.sections, set()).add(student)
    with_work = marked | {student for student in cases.sorted.claims if _holds_work(cases.attempts(student))}
    # A section of one student is no pile: that student is simply missing.
    piles = (students for students in sections.values() if len(students) > 1)
    return {student for students in piles if students.isdisjoint(with_work) for student in students}
