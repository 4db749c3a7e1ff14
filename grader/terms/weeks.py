"""Work out each student's score on one quiz, for the term's totals. A quiz with its scores is called a `Week`.

The scores come afresh from the quiz's records (its `Ledger`), so they are never out of date. The hard part is the
student who has handed in nothing. They are "missing", and get 0, only once no work can still come from them. Until then
they are "open", and have no total: the quiz may not have closed, or their work may lie in a pile (a download or a stack
of papers) that a TA has yet to grade.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from shlex import quote
from typing import Literal, NamedTuple

from grader.grading.access import has_more_time, is_closed
from grader.grading.cases import Cases
from grader.grading.deriving import derive
from grader.grading.ledger import Ledger
from grader.grading.piles import (
    awaits_first_work,
    in_untouched_piles,
    last_pile_graded,
    may_have_work_in_a_pile,
    owing_work,
)
from grader.store.changes import new_change
from grader.store.drafts import pending_drafts
from grader.store.facts import EVERYONE
from grader.store.folder import OVERRIDES, Staging
from grader.store.key import Key
from grader.store.origins import WEB
from grader.store.results import Result, Results
from grader.store.scans import UNCHECKED_ID
from problems.words import first_few


class QuizScore(NamedTuple):
    """One student's score on one quiz.

    `share` is None unless it counts. A student is `absent` from a quiz that they were never able to take.
    """

    state: Literal["graded", "missing", "excused", "absent", "review", "open"]
    share: Fraction | None = None

    @property
    def is_settled(self) -> bool:
        return self.state not in ("review", "open")


ABSENT = QuizScore("absent")


@dataclass(frozen=True)
class Week:
    """One quiz as the term sees it: its results, and each student's score."""

    folder: Path
    key: Key
    results: Results
    scores: dict[str, QuizScore]  # by this quiz's own ids
    accounts: dict[str, dict[str, str]]  # for each LMS, the student of each of its accounts
    notices: list[str]


def _awaits_release(ledger: Ledger, cases: Cases) -> bool:
    """Return whether a quiz with no dates is being answered online, where it takes work until it is released."""
    if cases.dates(EVERYONE).closes or ledger.state.policy.released:
        return False
    is_online = any(attempt.origin.lms == WEB for attempt in ledger.state.attempts.values())
    return is_online or bool(pending_drafts(ledger.database, ledger.quiz))


def _open_for(ledger: Ledger, cases: Cases) -> set[str]:
    """Return the students whose marks could still change by their own work."""
    if awaits_first_work(cases):
        return set(cases.students)
    if cases.dates(EVERYONE).closes or _awaits_release(ledger, cases) or ledger.state.policy.taken == ("online",):
        return {student for student in cases.students if not is_closed(cases, student)}
    # Otherwise a graded download is the only sign that the quiz is over.
    return {student for student in cases.students if has_more_time(cases, student)}


def _awaited_by_hand(ledger: Ledger, cases: Cases, owing: Iterable[str]) -> Iterator[str]:
    """Yield the students who owe work and may have sent a file or a paper, if their pile may not be graded yet."""
    # When staff last brought in any work. Rows of overrides.csv that are not recorded yet count as brought in now.
    graded = last_pile_graded(cases, [*ledger.changes, new_change("rows that no run has read", None, ledger.added)])
    untouched = in_untouched_piles(cases)
    for student in may_have_work_in_a_pile(cases, owing):
        dates = cases.dates(student)
        is_graded_since = graded is not None and (dates.due is None or graded >= dates.due)
        # `own_end` is the end of an extension or a make-up, which a release does not cut short.
        is_released = ledger.state.policy.released and not dates.own_end
        is_pile_done = (is_graded_since or is_released) and student not in untouched
        if not (is_pile_done or was_not_enrolled(cases, student)):
            yield student


def was_not_enrolled(cases: Cases, student: str) -> bool:
    """Return whether a student was out of the course when the quiz fell due, or was released if that was sooner.

    A quiz with no dates falls due when the staff say that all its work is in.
    """
    dates, state = cases.dates(student), cases.state
    ends = [dates.due] if dates.due else []
    # `all_in_at` is when the staff last ran `grade --all-in`. A make-up is ended by neither that nor a release.
    if state.all_in_at and not dates.due and student not in state.make_ups:
        all_in = cases.calendar.instant(state.all_in_at)
        ends.append(max(all_in, dates.own_end or all_in))
    if state.released_at and student not in state.make_ups:
        released = cases.calendar.instant(state.released_at)
        ends.append(max(released, dates.own_end or released))
    return bool(ends) and cases.students[student].was_absent_at(min(ends))


def _has_unowned_work(results: Results) -> bool:
    """Return whether some file is nobody's, or some sheet's id is unchecked. Either may be a missing student's work."""
    concerns = (concern for result in results.students.values() for concern in result.review)
    return bool(results.unidentified) or any(concern.reason == UNCHECKED_ID for concern in concerns)


def _score(result: Result, results: Results, is_open: bool, was_absent: bool, has_unowned_work: bool) -> QuizScore:
    """Return a student's score. `is_open` says that work may still come, and `was_absent` that they were not enrolled.

    A student who seems to be missing goes to review while there is work that has no owner, since it may be theirs.
    """
    if result.status == "excused" or results.out_of == "0":
        return QuizScore("excused")
    if result.status == "missing" and was_absent:
        return ABSENT
    if is_open:
        return QuizScore("open")
    if result.status == "review" or (result.status == "missing" and has_unowned_work):
        return QuizScore("review")
    return QuizScore(result.status, Fraction(result.total or 0) / Fraction(results.out_of))


def _notices(ledger: Ledger, cases: Cases, results: Results, awaited: list[str]) -> Iterator[str]:
    """Yield each reason why a quiz is not settled that its scores alone do not tell."""
    name = results.quiz
    if _awaits_release(ledger, cases):
        yield f"{name} has no due date, so it is open in the web app until its feedback is released."
    if _has_unowned_work(results) and any(result.status == "missing" for result in results.students.values()):
        yield f"In {name}, nobody is missing for sure until each file or sheet in review has an owner or is set aside."
    if awaited:
        yield (
            f"Some files or papers of {name} may not have been graded yet, so work may still come from "
            f"{first_few(awaited)}. If none will, run: kmquiz grade {quote(str(ledger.folder))} --all-in"
        )


def week_of(ledger: Ledger, with_new_rows: bool = True) -> Week:
    """Return a quiz's results and scores as they are at this moment. No change is recorded, and no file written.

    `with_new_rows` says whether rows of overrides.csv count before any run has read them.
    """
    folder, notices = ledger.folder, []
    if with_new_rows:
        ledger.apply_overrides()
    if ledger.added:
        notices.append(
            f"{OVERRIDES} of {ledger.variants.sheet.quiz} has rows that no run has read yet. They count here."
        )
    ledger.hand_in_saved_work()
    # It writes no pages, so this staging is never used.
    derivation = derive(ledger, Staging(folder, folder), pages=False)
    cases, results = derivation.cases, derivation.results
    still_open = _open_for(ledger, cases)
    owing = [student for student in owing_work(cases, results) if student not in still_open]
    awaited = list(_awaited_by_hand(ledger, cases, owing))
    still_open.update(awaited)
    has_unowned_work = _has_unowned_work(results)
    scores = {
        student: _score(result, results, student in still_open, was_not_enrolled(cases, student), has_unowned_work)
        for student, result in results.students.items()
    }
    notices += _notices(ledger, cases, results, awaited)
    return Week(folder, ledger.variants.key, results, scores, cases.directory.accounts, notices)
