"""Work out when a quiz opens, falls due and closes for one student.

The class's dates are in the quiz's policy. An extension, extra time or a make-up moves one student's own.

`dates_of` is the way in. Work is on time until it is due, late until the quiz closes, and not taken after that. If the
class is due on Monday and closes on Wednesday, a student with an extension of a day is due on Tuesday and closes on
Thursday. A make-up is a second sitting on fresh data, with a due date of its own.
"""

from datetime import datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from grader.lms.worksheet import extension_in
from grader.store.clock import Calendar
from grader.store.facts import EXTENSION, EXTRA_TIME, Decision, MadeUp
from grader.store.results import Policy
from grader.store.state import State
from problems.errors import InputError

LATE_WORK_IS_TAKEN_FOR = timedelta(weeks=1)  # where there is a late penalty, and no closing time


class Dates(NamedTuple):
    """One student's dates. Without `closes`, it is the release that closes the quiz."""

    opens: datetime | None
    due: datetime | None
    closes: datetime | None
    time_limit: timedelta  # zero if there is none
    own_end: datetime | None  # until when an extension or a make-up lets them hand in on time


def _allowance(state: State, student: str, name: str) -> str:
    """Return a student's extension or extra time as it is stored, or "" if they have none.

    That is a time in ISO form, a whole number of seconds, or a percentage of the time limit.
    """
    decision = state.decisions.get(student, {}).get(name)
    return decision.until if decision else ""


def make_ups_of(state: State, student: str) -> dict[int, MadeUp]:
    """Return a student's make-ups that stand, by sitting, from the first to the last."""
    among = state.all_make_ups if student in state.make_ups else ()
    return {make_up.sitting: make_up for make_up in among if make_up.student == student}


def _extension(state: State, student: str, sitting: int) -> str:
    """Return a student's extension for one sitting: a make-up, or 0 for the quiz as first issued."""
    latest = state.decisions.get(student, {}).get(EXTENSION)
    is_past = student in state.make_ups and sitting != state.make_ups[student].sitting
    extension = state.earlier_extensions.get((student, sitting), latest) if is_past else latest
    # An extension counts only for the sitting that it was given for.
    return extension.until if extension and extension.sitting == sitting else ""


def extension_length(state: State, student: str) -> timedelta:
    """Return the length of an extension that was given as one. Such an extension follows the due date."""
    until = _allowance(state, student, EXTENSION)
    return timedelta(seconds=int(until) if until.isdecimal() else 0)


def _extra_time(state: State, student: str) -> timedelta:
    """Return what is added to a student's time limit. A quiz without one gives no extra time."""
    stated = _allowance(state, student, EXTRA_TIME) if state.policy.time_limit else ""
    if stated.endswith("%"):
        return timedelta(seconds=round(state.policy.time_limit * Fraction(stated[:-1]) / 100))
    return timedelta(seconds=int(stated or 0))


def _extended(due: datetime | None, until: str, calendar: Calendar) -> datetime | None:
    """Return the end of an extension, which never brings a due date forward."""
    if until.isdecimal():
        # A length counts from the due date, so with no due date it has no end.
        return due and calendar.later(due, timedelta(seconds=int(until)))
    return max(filter(None, (due, calendar.instant(until) if until else None)), default=None)


def _from_due_to_close(policy: Policy, calendar: Calendar) -> timedelta:
    """Return how long after its due date a quiz closes for the class. A student with a later date has as long."""
    due, closes = (calendar.local(calendar.instant(time)) for time in (policy.due or policy.closes, policy.closes))
    return closes - due


def dates_of(state: State, calendar: Calendar, student: str, sitting: int | None = None) -> Dates:
    """Return a student's dates, with any extension and extra time. They are for one sitting, by default the last."""
    policy = state.policy
    make_up = state.make_ups.get(student) if sitting is None else make_ups_of(state, student).get(sitting)
    times = policy.opens, make_up.due if make_up else policy.due or policy.closes
    opens, usual_due = (calendar.instant(time) if time else None for time in times)
    if make_up and opens and usual_due and usual_due <= opens:  # it is sat ahead of the class
        opens = None
    extra_time = _extra_time(state, student)
    time_limit = timedelta(seconds=policy.time_limit) + extra_time
    grace = timedelta(seconds=policy.grace)
    extended_due = _extended(usual_due, _extension(state, student, make_up.sitting if make_up else 0), calendar)
    if usual_due and not make_up and (report := state.standings.get(student)):  # Moodle may give them longer
        extended_due = _extended(extended_due, extension_in(report.text) or "", calendar)
    # With no due date, nothing is late or closed by the clock. An extension with a stated end still has that end.
    if not (usual_due and extended_due):
        return Dates(opens, None, None, time_limit, own_end=None if make_up else extended_due)
    due = extended_due + extra_time
    # A make-up stays open past its due date only if late work has a penalty.
    if policy.closes and (not make_up or policy.late_penalty != "0"):
        closes = calendar.later(due, _from_due_to_close(policy, calendar))
    elif policy.late_penalty != "0":
        closes = calendar.later(due, LATE_WORK_IS_TAKEN_FOR)
    else:
        closes = due + grace
    return Dates(opens, due, closes, time_limit, own_end=due + grace if make_up or due > usual_due else None)


def exam_started(state: State, calendar: Calendar, student: str, sitting: int) -> datetime | None:
    """Return when a student pressed "Start" on an exam, unless they have not, or it has been postponed since."""
    starts = [calendar.instant(time) for time in state.exam_starts.get((student, sitting), ())]
    opens = dates_of(state, calendar, student, sitting).opens if starts else None
    return next((start for start in starts if opens is None or start >= opens), None)


def check_allowance(decision: Decision, state: State, calendar: Calendar, now: datetime) -> None:
    """Refuse an extension or extra time that would give the student no more time."""
    if decision.part == EXTRA_TIME and not state.policy.time_limit:
        raise InputError("the quiz has no time limit, so extra time would change nothing. Give an extension instead.")
    if decision.part != EXTENSION:
        return
    make_up = state.make_ups.get(decision.student)
    due = make_up.due if make_up else state.policy.due or state.policy.closes
    if decision.until.isdecimal():
        if not due:
            raise InputError("there is no due date for an extension to add to. Give the time at which it ends.")
        return
    end = calendar.instant(decision.until)
    if not due and end <= now:
        raise InputError(f"the extension ends in the past, at {calendar.spoken(end)}, and there is no due date.")
    if due and end <= calendar.instant(due):
        raise InputError(f"the extension ends at {calendar.spoken(end)}, but work is due at {calendar.spoken(due)}.")
