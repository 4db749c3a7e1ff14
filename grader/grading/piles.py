"""Whether a student with no work in the records is missing, or may have work in a pile that nobody has graded yet.

The web app knows all that was handed in online. Notebooks and paper come back through the staff, a pile at a time, so
only the staff can say that the last pile is in. They say it with `grade --all-in`.
"""

from collections.abc import Sequence
from datetime import datetime

from grader.grading.cases import Cases
from grader.store.changes import Change, undone_in
from grader.store.facts import EVERYONE, Decision, Fact, Received, Scanned
from grader.store.folder import KEY

BY_HAND = ("files", "paper")  # the channels whose work reaches the records only when staff grade it


def awaits_first_work(cases: Cases) -> bool:
    """Return whether nothing at all has come in yet for a quiz that can be taken in a notebook or on paper."""
    state = cases.state
    decisions = (one for student, own in state.decisions.items() if student != EVERYONE for one in own.values())
    has_work = state.attempts or any(decision.share is not None for decision in decisions)
    return not has_work and state.policy.taken != ("online",) and not state.policy.all_in


def _had_time_left(cases: Cases, time: str) -> set[str]:
    """Return the students whose extension or make-up ran on after this time."""
    state, then = cases.state, cases.calendar.instant(time)
    with_own_dates = cases.students.keys() & (state.decisions.keys() | state.make_ups.keys())
    return {student for student in with_own_dates if (end := cases.dates(student).own_end) and end > then}


def _given_work_by_hand(cases: Cases) -> set[str]:
    """Return the students who were given a notebook or a sheet."""
    was_handed_out = (cases.variants.folder / KEY).exists()  # it is written with the notebooks, and for any export
    has_come_back = any(attempt.channel in BY_HAND for attempt in cases.state.attempts.values())
    if was_handed_out or has_come_back or awaits_first_work(cases):
        return set(cases.students)
    return cases.state.took_notebooks & cases.students.keys()


def may_have_work_in_a_pile(cases: Cases) -> set[str]:
    """Return the students who were given a notebook or a sheet, unless the staff have said that all work is in.

    The staff's word does not cover a student who still had time when it was given, or has been given time since.
    """
    state = cases.state
    if state.policy.taken == ("online",):
        return set()
    if not state.policy.all_in:
        return _given_work_by_hand(cases)
    had_time_left = _had_time_left(cases, state.all_in_at)
    return had_time_left and had_time_left & _given_work_by_hand(cases)


def _is_from_a_pile(cases: Cases, fact: Fact) -> bool:
    """Return whether a fact is work that staff brought in, or their marks for work that the records do not hold."""
    if isinstance(fact, Decision):
        return fact.share is not None and fact.student in cases.students and not cases.attempts(fact.student)
    return isinstance(fact, Scanned) or (isinstance(fact, Received) and fact.attempt.channel in BY_HAND)


def was_pile_graded(cases: Cases, changes: Sequence[Change], since: datetime | None) -> bool:
    """Return whether staff have brought in any files, scans or marks for paper since this time."""
    undone = undone_in(changes)
    standing = (change for change in changes if change.number not in undone)
    recent = (change for change in standing if not since or cases.calendar.instant(change.time) >= since)
    return any(_is_from_a_pile(cases, fact) for change in recent for fact in change.facts)
