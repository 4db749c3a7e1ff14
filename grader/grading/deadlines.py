"""When one student's work is due, and how late it came."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction
from math import ceil
from typing import NamedTuple

from grader.grading.policy import instant, spoken
from grader.lms.times import length_in
from grader.store.facts import EXTENSION, ON_TIME, State
from grader.store.origins import Origin
from grader.store.results import Policy, Submission

WIDEST_ZONE, DAY, SECOND = timedelta(hours=14), timedelta(days=1), timedelta(seconds=1)
TIME_IT = f'Grade that file alone with --handed-in TIME, or add "{{student}},{ON_TIME}" to overrides.csv.'


class Lateness(NamedTuple):
    days: int = 0  # each day that has begun counts. Where it is in doubt, the fewest
    doubt: tuple[str, str] | None = None  # with its remedy

    def penalty(self, policy: Policy) -> Fraction:
        return min(Fraction(policy.late_penalty) * (self.days if policy.per_day else bool(self.days)), Fraction(1))


IN_TIME = Lateness()


def is_made_up(state: State, student: str, submission: Submission) -> bool:
    """Is this work on the student's make-up?"""
    make_up = state.make_ups.get(student)
    return bool(make_up and submission.key >= make_up.key and submission.variant not in make_up.replaces)


def _added(state: State, student: str) -> timedelta:
    """An extension that is given as a length of time follows the due date."""
    extension = state.decisions.get(student, {}).get(EXTENSION)
    return timedelta(seconds=int(extension.until) if extension and extension.until.isdecimal() else 0)


def due_for(state: State, student: str, made_up: bool = True) -> str:
    """With any extension, which never brings it forward. Without `made_up`, that of the quiz as first issued."""
    make_up = state.make_ups.get(student) if made_up else None
    due, extension = make_up.due if make_up else state.policy.due, state.decisions.get(student, {}).get(EXTENSION)
    if extension is None or (make_up and not due):
        return due
    if extension.until.isdecimal():
        return due and (datetime.fromisoformat(due) + _added(state, student)).isoformat()
    until = datetime.fromisoformat(extension.until)
    zone = until.tzinfo or (datetime.fromisoformat(due).tzinfo if due else None)
    return max(filter(None, (due, until.replace(tzinfo=zone).isoformat())), key=instant)


def _overdue(origin: Origin, due: str) -> tuple[timedelta, timedelta]:
    """At least and at most: it may hang on a zone that the due date does not state."""
    sent, limit = datetime.fromisoformat(origin.time), datetime.fromisoformat(due)
    if not sent.tzinfo or limit.tzinfo:
        return (over := sent.replace(tzinfo=sent.tzinfo or limit.tzinfo) - limit), over
    if origin.lms in ("table", "", "web"):  # these are in the course's own zone
        return (over := sent.replace(tzinfo=None) - limit), over
    over = sent - limit.replace(tzinfo=UTC)
    return over - WIDEST_ZONE, over + WIDEST_ZONE


def _days(over: timedelta, policy: Policy) -> int:
    return ceil(over / DAY) if over.total_seconds() > policy.grace else 0


def _by_the_clock(student: str, origin: Origin, due: str, policy: Policy) -> Lateness:
    least, most = (_days(over, policy) for over in _overdue(origin, due))
    if least == most or (least and not policy.per_day):
        return Lateness(least)
    reason = f"Its time, {origin.time}, has a zone and the due date has none, so it may be late{'r' * bool(least)}."
    return Lateness(least, (reason, f'Give --due with its zone, as in "{policy.due or due}-05:00".'))


def _by_the_flag(state: State, student: str, submission: Submission, due: str, is_own: bool) -> Lateness:
    """The LMS calls it late by its own deadline, which is taken to be the class's. `is_own` if the student's is not."""
    policy, standing = state.policy, state.standings.get(student)
    if is_own and due and submission.came and instant(submission.came) <= instant(due):
        return IN_TIME
    over = length_in(standing.text) if standing and standing.status == "late" else None
    if over is not None and (not is_own or (policy.due and due) or _added(state, student)):
        extra = instant(due) - instant(policy.due) if policy.due and due else _added(state, student)
        return Lateness(_days(over + SECOND - extra, policy))  # Moodle rounds down
    days = int(not (is_own or policy.grace))
    if policy.late_penalty == "0" or (days and not policy.per_day):
        return Lateness(int(not is_own))
    than = f", so it may have missed their own deadline{f', {spoken(due)}' * bool(due)}" * is_own
    remedy = TIME_IT.format(student=student)
    return Lateness(days, (f"The LMS calls it late and does not say when it came{than}.", remedy))


def lateness(state: State, student: str, submission: Submission, is_last: bool) -> Lateness:
    """`is_last` if Moodle has had nothing from the student since. Its worksheet speaks only of the last hand-in."""
    made_up, origin, standing = is_made_up(state, student, submission), submission.origin, state.standings.get(student)
    due, is_own = due_for(state, student, made_up), made_up or EXTENSION in state.decisions.get(student, ())
    if made_up and not due:
        return IN_TIME
    is_flagged = bool(standing and standing.status == "late")
    if origin.time and due:
        found = _by_the_clock(student, origin, due, state.policy)
        if found.days or is_own or state.policy.grace or not (is_flagged and is_last):
            return found
    if origin.late or is_flagged:
        found = _by_the_flag(state, student, submission, due, is_own)
        if is_last or origin.late or found == IN_TIME:
            return found
        reason = "The LMS calls their last hand-in late, and does not say when this earlier one came."
        return Lateness(0, (reason, TIME_IT.format(student=student)) if state.policy.late_penalty != "0" else None)
    if due and origin.unclear_time:
        reason = f"Its time, “{origin.unclear_time}”, cannot be read for sure, so it may be late."
        return Lateness(0, (reason, f'Add "{student},{ON_TIME}" to overrides.csv, or write it as 2031-03-04 17:05.'))
    return IN_TIME
