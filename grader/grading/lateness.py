"""How late an attempt came."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from grader.grading.dates import dates_of, extension_length
from grader.lms.times import length_in
from grader.store.clock import DAY, Calendar
from grader.store.facts import ON_TIME, State
from grader.store.origins import SCAN, WEB, Origin
from grader.store.results import Attempt, Policy

WIDEST_ZONE, SECOND = timedelta(hours=14), timedelta(seconds=1)
TIME_IT = f'Grade that file alone with --handed-in TIME, or add "{{student}},{ON_TIME}" to overrides.csv.'


class Lateness(NamedTuple):
    days: int = 0  # each day that has begun counts. Where it is in doubt, the fewest
    doubt: tuple[str, str] | None = None  # with its remedy

    def penalty(self, policy: Policy) -> Fraction:
        return min(Fraction(policy.late_penalty) * (self.days if policy.per_day else bool(self.days)), Fraction(1))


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
        on_the_wall = calendar.local(due).replace(tzinfo=UTC)
        least, most = (self._days(on_the_wall + shift, sent) for shift in (WIDEST_ZONE, -WIDEST_ZONE))
        if least == most or (least and not policy.per_day):
            return Lateness(least)
        late = "later" if least else "late"
        reason = f"Its time, {origin.time}, has a zone and the due date has none, so it may be {late}."
        return Lateness(least, (reason, f'Set timezone in the quiz file, or give --due as in "{stated}-05:00".'))

    def by_the_flag(self, attempt: Attempt) -> Lateness:
        """Return the lateness of work that an LMS calls late. Its deadline is taken to be the class's."""
        policy, standing, due = self.state.policy, self.state.standings.get(self.student), self.due
        if self.is_own and due and attempt.came and self.calendar.instant(attempt.came) <= due:
            return IN_TIME
        over = length_in(standing.text) if standing and standing.status == "late" else None
        added = extension_length(self.state, self.student)
        if over is not None and (not self.is_own or (policy.due and due) or added):
            extra = due - self.calendar.instant(policy.due) if policy.due and due else added
            late_by = over + SECOND - extra  # Moodle rounds down
            return Lateness(-(-late_by // DAY) if late_by.total_seconds() > policy.grace else 0)
        days = int(not (self.is_own or policy.grace))
        if policy.late_penalty == "0" or (days and not policy.per_day):
            return Lateness(int(not self.is_own))
        reason = "The LMS calls it late and does not say when it came"
        if self.is_own:
            reason += ", so it may have missed their own deadline" + (f", {self.calendar.spoken(due)}" if due else "")
        return Lateness(days, (f"{reason}.", TIME_IT.format(student=self.student)))


def lateness(
    state: State, calendar: Calendar, student: str, attempt: Attempt, *, made_up: bool, is_last: bool
) -> Lateness:
    """Return how late an attempt is. Moodle's worksheet speaks only of the attempt that `is_last` of those it had."""
    dates, origin, standing = dates_of(state, calendar, student, made_up), attempt.origin, state.standings.get(student)
    if made_up and not dates.due:
        return IN_TIME
    is_own = bool(dates.own_end or extension_length(state, student))
    is_flagged = bool(standing and standing.status == "late") and origin.lms not in (SCAN, WEB)
    deadline = Deadline(
        state, calendar, student, dates.due or (dates.own_end if origin.late or is_flagged else None), is_own
    )
    if origin.time and deadline.due:
        found = deadline.by_the_clock(origin, deadline.due)
        if found.days or is_own or state.policy.grace or not (is_flagged and is_last):
            return found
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
