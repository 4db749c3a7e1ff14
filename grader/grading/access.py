"""Work out what a student may see and do in a quiz now. Every page and command asks here.

`access_of` is the way in. It gives the student's phase, which usually goes from "before" through "open" to "closed",
and says whether they may type answers, upload a notebook, and see the questions or their marks. `Cases` (cases.py) is
the view of the quiz's records, and dates.py gives each student's own dates.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, TypeAlias

from grader.grading.cases import Cases
from grader.grading.dates import Dates, exam_started
from grader.grading.marks import subject_of
from grader.store import clock
from grader.store.facts import CHECKED, EVERYONE, EXCUSED
from grader.store.origins import SCAN
from grader.store.results import Attempt
from grader.store.scans import UNCHECKED_ID

# A student is `ready` until they start an exam that has a time limit or a password. They have `finished` if they can
# no longer answer, though the quiz has not closed.
Phase: TypeAlias = Literal["before", "ready", "open", "finished", "closed", "excused"]


@dataclass(frozen=True)
class Access:
    """What one student may see and do in one quiz, at one moment."""

    phase: Phase
    dates: Dates
    ends: datetime | None = None  # when their time is up: by the time limit, or at the close
    why_not: str = ""  # what to tell a student who cannot answer now
    may_type: bool = False
    may_upload: bool = False  # a notebook
    sees_questions: bool = False
    sees_marks: bool = False  # they may open their feedback, though withholding.py may still hold some of it back
    is_late: bool = False  # work that is handed in now

    @property
    def can_still_answer(self) -> bool:
        """Return whether the student can answer now or later, online or in any other way."""
        return self.phase in ("before", "ready", "open")


def has_more_time(cases: Cases, student: str) -> bool:
    """Return whether an extension or a make-up is still running. One with no due date runs until it is handed in."""
    own_end = cases.dates(student).own_end
    return clock.now() <= own_end if own_end else cases.owes_make_up(student)


def is_late_at(cases: Cases, student: str, time: datetime) -> bool:
    """Return whether work at this time would be past the student's due date and its grace."""
    due = cases.dates(student).due
    return due is not None and time > due + timedelta(seconds=cases.state.policy.grace)


def is_closed(cases: Cases, student: str, now: datetime | None = None) -> bool:
    """Return whether the quiz has closed for a student or, for `EVERYONE`, for the class."""
    closes = cases.dates(student).closes
    if closes and (now or clock.now()) > closes:
        return True
    # A make-up with no due date closes when it is handed in.
    has_no_close = closes is None and student in cases.state.make_ups
    return (cases.state.policy.released or has_no_close) and not has_more_time(cases, student)


def has_id_to_check(cases: Cases, student: str, attempt: Attempt | None) -> bool:
    """Return whether only bubbles say that a scanned sheet is the student's, so that they may see nothing of it.

    Accepting its answers with `checked` settles that too.
    """
    if attempt is None or attempt.doubt != UNCHECKED_ID:
        return False
    accepted = cases.state.decisions.get(student, {}).get(CHECKED)
    if not (accepted and UNCHECKED_ID in accepted.seen):
        return True
    # The acceptance holds only if it was made for this attempt, or for one with just the same answers.
    return accepted.attempt != attempt.id and accepted.about != subject_of(attempt, CHECKED, "")[0]


def phase_of_class(cases: Cases) -> str:
    """Return where a quiz stands for the class as a whole, in a word or two."""
    opens, policy = cases.dates(EVERYONE).opens, cases.state.policy
    if opens and clock.now() < opens:
        return "Not open yet"
    if cases.sheet.mode == "practice":
        return "Practice"
    if is_closed(cases, EVERYONE):
        return "Released" if policy.released else "Closed"
    return "Taking late work" if is_late_at(cases, EVERYONE, clock.now()) else "Open"


def _is_surely_their_work(cases: Cases, student: str, attempt: Attempt) -> bool:
    """Return whether an attempt is known to hold this student's answers.

    A scanned sheet may be a classmate's, or the unused sheet of someone who was absent. Its handwritten boxes look like
    answers until a person has read them.
    """
    if attempt.origin.lms != SCAN:
        return True
    decisions = cases.state.decisions.get(student, {}).values()
    has_read_box = any(
        decision.attempt == attempt.id and (decision.transcript or decision.share not in (None, "0"))
        for decision in decisions
    )
    has_bubbles = any(answer.typed and not answer.spoilt for answer in attempt.answers.values())
    return (has_read_box or has_bubbles) and not has_id_to_check(cases, student, attempt)


def _why_finished(cases: Cases, student: str, time_is_up: bool) -> str:
    """Return why a student can no longer answer a quiz that has not closed, or "" if they can."""
    work = [attempt for attempt in cases.work_in_sitting(student) if _is_surely_their_work(cases, student, attempt)]
    # The digests of the data on which they have had feedback, to be compared with those of their present questions.
    revealed = cases.state.revealed_to.get(student)
    if revealed and not revealed.isdisjoint(cases.variants.current(student).data.values()):
        return "You have had your feedback on this quiz, so you cannot answer it again."
    if any(attempt.channel == "paper" for attempt in work):
        return "You took this quiz on paper."
    if cases.state.policy.attempt == "first" and any(attempt.channel != "saved" for attempt in work):
        return "Only your first hand-in counts, and that is in."
    return "Your time is up." if time_is_up else ""


def access_of(cases: Cases, student: str, now: datetime | None = None) -> Access:
    """Return what a student may see and do now or, for a file that took a while to read, when it arrived."""
    policy, dates, now = cases.state.policy, cases.dates(student), now or clock.now()
    if EXCUSED in cases.state.decisions.get(student, ()):
        return Access("excused", dates, why_not="You are excused from this quiz.")
    if dates.opens and now < dates.opens:
        return Access("before", dates, ends=dates.closes, why_not="This quiz has not opened yet.")
    online, by_file = "online" in policy.taken, "files" in policy.taken
    is_late = is_late_at(cases, student, now)
    if cases.sheet.mode == "practice":  # it shows its own answers, so there is nothing to close
        return Access(
            "open",
            dates,
            may_type=online,
            may_upload=by_file,
            sees_questions=online or by_file,
            sees_marks=True,
            is_late=is_late,
        )
    sitting = cases.variants.sitting(student)  # 0, or the number of their make-up
    started = exam_started(cases.state, cases.calendar, student, sitting)
    timer = started + dates.time_limit if started and dates.time_limit else None
    ends = min(filter(None, (timer, dates.closes)), default=None)
    must_start = bool(policy.time_limit or policy.password) and not started
    sees_questions = (online or by_file) and not must_start
    if is_closed(cases, student, now):
        # A make-up can close while a quiz with no dates goes on taking work from the class.
        sees_marks = bool(policy.released or policy.due or policy.closes)
        return Access(
            "closed", dates, ends, "This quiz is closed.", sees_questions=sees_questions, sees_marks=sees_marks
        )
    if why_not := _why_finished(cases, student, bool(timer and now > timer)):
        has_seen_them = (student, sitting) in cases.state.starts
        return Access("finished", dates, ends, why_not, sees_questions=sees_questions and has_seen_them)
    if not (online or by_file):
        return Access("open", dates, ends, "This quiz is taken on paper.")
    if must_start:
        return Access("ready", dates, ends, "You have not started this quiz.", is_late=is_late)
    why_not = "" if online else "This quiz is answered in your notebook."
    return Access(
        "open", dates, ends, why_not, may_type=online, may_upload=by_file, sees_questions=True, is_late=is_late
    )
