"""Work out how many days late an attempt is.

There are two kinds of evidence: the time at which the work came, and an LMS's flag that calls it late. The time is used
where it is known. If the evidence leaves the penalty in doubt, the student gets the smaller, and the doubt goes to a
person with its remedy.

`lateness` is the way in. It makes the student's `Deadline`, and then asks that `by_the_clock` or `by_the_flag`.
Moodle's worksheet (grader/lms/worksheet.py) is the table in which Moodle reports on each student's work, with remarks
such as "1 day 3 hours late". An attempt's `came` is when kmquiz first saw it.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from grader.grading.dates import dates_of, extension_length, make_ups_of
from grader.lms.times import iso_time
from grader.lms.worksheet import extension_in, overdue_in
from grader.matching.choosing import answered_parts
from grader.store.clock import DAY, Calendar
from grader.store.facts import ON_TIME, HandInReported
from grader.store.origins import WEB, Origin
from grader.store.results import Attempt, Policy
from grader.store.state import State

WIDEST_ZONE = timedelta(hours=14)  # the furthest that any time zone is from UTC
SECOND, MINUTE, HOUR = timedelta(seconds=1), timedelta(minutes=1), timedelta(hours=1)
TIME_IT = f'Grade that file alone with --handed-in TIME, or add "{{student}},{ON_TIME}" to overrides.csv.'


class Lateness(NamedTuple):
    """How late an attempt is, and any doubt about that for a person to settle."""

    days: int = 0  # each day that has begun counts. Where it is in doubt, the fewest
    doubt: tuple[str, str] | None = None  # the reason for the doubt, and its remedy

    def penalty(self, policy: Policy) -> Fraction:
        """Return the share of the marks that is lost."""
        times_charged = self.days if policy.per_day else min(self.days, 1)
        return min(Fraction(policy.late_penalty) * times_charged, Fraction(1))


IN_TIME = Lateness()


@dataclass(frozen=True)
class Deadline:
    """One student's due date for one attempt. `is_own` if an extension or a make-up has moved it from the class's."""

    state: State
    calendar: Calendar
    student: str
    due: datetime | None
    is_own: bool

    def _days(self, due: datetime, sent: datetime) -> int:
        """Return how many days have begun since the due date, or 0 within the grace period."""
        is_late = (sent - due).total_seconds() > self.state.policy.grace
        return self.calendar.days_begun(due, sent) if is_late else 0

    def by_the_clock(self, origin: Origin, due: datetime) -> Lateness:
        """Return the lateness of work whose time is known.

        If nobody has stated the course's zone, this computer's may not be it. A time with no zone is then taken to be
        in the zone of the one that it is compared with, and an LMS's own zone could be anybody's.
        """
        policy, calendar = self.state.policy, self.calendar
        sent, make_up = datetime.fromisoformat(origin.time), self.state.make_ups.get(self.student)
        stated = (make_up and make_up.due) or policy.due or policy.closes or due.isoformat()
        due_zone = datetime.fromisoformat(stated).tzinfo
        if calendar.is_stated or origin.lms == WEB or bool(sent.tzinfo) == bool(due_zone):
            return Lateness(self._days(due, calendar.instant(origin.time)))
        if due_zone or origin.lms in ("table", ""):
            return Lateness(self._days(due, calendar.instant(sent.replace(tzinfo=due_zone).isoformat())))
        # The time has a zone and the due date has none, so try the due date in the furthest zones on both sides.
        due_as_utc = calendar.local(due).replace(tzinfo=UTC)
        least, most = (self._days(due_as_utc + shift, sent) for shift in (WIDEST_ZONE, -WIDEST_ZONE))
        if least == most or (least and not policy.per_day):
            return Lateness(least)
        late = "later" if least else "late"
        reason = f"Its time, {origin.time}, has a zone and the due date has none, so it may be {late}."
        return Lateness(least, (reason, f'Set timezone in the quiz file, or give --due as in "{stated}-05:00".'))

    @property
    def _class_dues(self) -> list[datetime]:
        """Return every due date that the class has had. The LMS may have been left at any of them."""
        return [self.calendar.instant(due) for due in self.state.due_dates]

    def _times_sent(
        self, attempt: Attempt, report: HandInReported, overdue: timedelta, deadlines: list[datetime]
    ) -> list[datetime]:
        """Return each time at which work may have been sent, if it was `overdue` after one of Moodle's `deadlines`.

        The worksheet's own time is in the zone of whoever downloaded it, so it is sure only where a deadline bears it
        out. Moodle rounds that time down to a minute, and a length down to its two largest units.
        """
        # Moodle has rounded the length down, so a second more gives the earliest time that it can mean.
        by_length = [deadline + overdue + SECOND for deadline in deadlines]
        if not (written := iso_time(report.submitted)):
            came = self.calendar.instant(attempt.came) if attempt.came else None
            return [time for time in by_length if came and time <= came] or by_length
        stated, rounding = self.calendar.instant(written), HOUR if overdue >= DAY else MINUTE
        for time in (*by_length, *([self.due + overdue + SECOND] if self.due else [])):
            if time - MINUTE <= stated <= time + rounding:
                return [max(time, stated)]
        return [stated, *by_length]

    def _by_the_worksheet(self, attempt: Attempt, report: HandInReported) -> Lateness | None:
        """Return the lateness of work that Moodle's worksheet calls late, or None if it does not say how late.

        Moodle counts from the extension that it has for the student, or else from its own due date.
        """
        policy, overdue, extension = self.state.policy, overdue_in(report.text), extension_in(report.text)
        # `extension` is None if Moodle states none, and "" if its end cannot be read.
        if overdue is None or extension == "":
            return None
        if self.due is None:  # Moodle's deadline is the only one
            allowed = timedelta() if extension else extension_length(self.state, self.student)
            late_by = overdue + SECOND - allowed
            days_begun = -(-late_by // DAY)  # division that rounds up
            return Lateness(days_begun if late_by.total_seconds() > policy.grace else 0)
        deadlines = [self.calendar.instant(extension)] if extension else self._class_dues
        if not deadlines:
            return None
        due = max(self.due, *deadlines) if extension else self.due
        days = [self._days(due, sent) for sent in self._times_sent(attempt, report, overdue, deadlines)]
        least, most = Lateness(min(days)), Lateness(max(days))
        if least.penalty(policy) == most.penalty(policy):
            return least
        reason = (
            f"Moodle has it as “{report.text}”, but may be counting from another deadline than "
            f"{self.calendar.spoken(due)}, or be in another time zone."
        )
        return Lateness(least.days, (reason, TIME_IT.format(student=self.student)))

    def by_the_flag(self, attempt: Attempt) -> Lateness:
        """Return the lateness of work that an LMS calls late."""
        policy, due, report = self.state.policy, self.due, self.state.standings.get(self.student)
        report = report if report and report.status == "late" else None
        # Canvas's flag follows its due date, so only one from before a postponement can be out of date.
        may_be_outdated = report is not None or attempt.run <= self.state.due_moved_after
        is_postponed = due is not None and any(former < due for former in self._class_dues)
        has_more_time = self.is_own or (is_postponed and may_be_outdated)
        if (self.is_own or is_postponed) and due and attempt.came and self.calendar.instant(attempt.came) <= due:
            return IN_TIME  # we already had the file before their new deadline
        if report and (found := self._by_the_worksheet(attempt, report)):
            return found
        # Only the flag is known. It proves one day, unless the student had more time than the LMS knows of.
        least_days = 0 if has_more_time or policy.grace else 1
        if policy.late_penalty == "0" or (least_days and not policy.per_day):
            return Lateness(0 if has_more_time else 1)
        reason = "The LMS calls it late and does not say when it came"
        if self.is_own:
            reason += ", so it may have missed their own deadline" + (f", {self.calendar.spoken(due)}" if due else "")
        return Lateness(least_days, (f"{reason}.", TIME_IT.format(student=self.student)))


def is_earlier_copy(other: Attempt, attempt: Attempt) -> bool:
    """Return whether another hand-in has just the same answers, and its own evidence of when it came.

    A file with no time that came outside any LMS has none, and so cannot show that the answers were in time.
    """
    has_evidence = bool(other.origin.time) or other.origin.lms in ("canvas", "moodle")
    is_same = other.variant == attempt.variant and answered_parts(other) == answered_parts(attempt) != {}
    return other.id != attempt.id and other.run <= attempt.run and has_evidence and is_same


def lateness(
    state: State, calendar: Calendar, student: str, attempt: Attempt, *, sitting: int, is_last: bool
) -> Lateness:
    """Return how late an attempt is. Its `sitting` may be a make-up, which has its own due date.

    Moodle's worksheet reports on only the last attempt that Moodle had, and `is_last` says whether this is that one.
    """
    origin, report = attempt.origin, state.standings.get(student)
    is_flagged = bool(report and report.status == "late") and origin.lms != WEB and attempt.channel != "paper"
    if not (origin.time or origin.unclear_time or origin.late or is_flagged):  # nothing says when it came
        return IN_TIME
    dates = dates_of(state, calendar, student, sitting)
    if sitting in make_ups_of(state, student) and not dates.due:
        return IN_TIME
    is_own = bool(dates.own_end or extension_length(state, student))
    # With no due date, the end of an extension stands in for one, but only for work that an LMS calls late.
    due = dates.due or (dates.own_end if origin.late or is_flagged else None)
    deadline = Deadline(state, calendar, student, due, is_own)
    if origin.time and deadline.due:
        found = deadline.by_the_clock(origin, deadline.due)
        # The worksheet says nothing of when a copy came by e-mail or by a form. `attempt` may have borrowed its origin.
        came_by_moodle = state.attempts.get(attempt.id, attempt).origin.lms == "moodle"
        # The time stands, unless it says "on time" for the very attempt that Moodle calls late, with no extension or
        # grace to explain that.
        if found.days or is_own or state.policy.grace or not (is_flagged and is_last and came_by_moodle):
            return found
        flagged = deadline.by_the_flag(attempt)
        return found if flagged.doubt else flagged  # giving the time is the remedy for such a doubt
    if origin.late or is_flagged:
        found = deadline.by_the_flag(attempt)
        if is_last or origin.late or found == IN_TIME:
            return found
        reason = "The LMS calls their last hand-in late, and does not say when this earlier one came."
        return Lateness(0, (reason, TIME_IT.format(student=student)) if state.policy.late_penalty != "0" else None)
    if dates.due and origin.unclear_time:
        reason = f"Its time, “{origin.unclear_time}”, cannot be read for sure, so it may be late."
        return Lateness(0, (reason, f'Add "{student},{ON_TIME}" to overrides.csv, or write it as 2031-03-04 17:05.'))
    return IN_TIME
