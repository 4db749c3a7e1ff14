"""Find the reasons why an attempt may not count at all.

For example, it came after the solutions were out, after the quiz had closed, or by a channel that the quiz does not
take. Nothing is decided here. cases.py adds each doubt to the student's case, and a person settles it in review.

Attempts, reveals and make-ups are ordered by `run`, a number that grows with each command or hand-in that brings
attempts. An attempt was recorded after a reveal or a make-up if its `run` is higher than the other's `after`.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime

from grader.grading.dates import Dates, dates_of, exam_started
from grader.grading.issued import as_shown, data_of, is_on_last_make_up, question_shown, variant_of
from grader.matching.choosing import ACCEPT, answered_parts
from grader.store.facts import Revealed
from grader.store.origins import SCAN
from grader.store.results import Attempt
from grader.store.state import State
from grader.store.variants import Variants

AFTER_SOLUTIONS = "It came in after solutions or verdicts on the same data were given out, or made ready to be."
AFTER_THE_TOTAL = "It came in, with other answers, after this student's total was put in an upload for the LMS."


class Doubts:
    """Finds the doubts about attempts, in one state of a quiz's records."""

    def __init__(self, variants: Variants, state: State) -> None:
        self.variants, self.state, self.calendar = variants, state, variants.course.calendar
        self._first_reveals: dict[str, Revealed] = {}
        self._reveals_read = 0  # how many of the state's reveals are in `_first_reveals`

    def about(self, student: str, attempt: Attempt, all_attempts: Sequence[Attempt]) -> Iterator[tuple[str, str]]:
        """Yield each reason why an attempt may not count, with the remedy. `all_attempts` are the student's."""
        accept = ACCEPT.format(student=student)
        accept_or_set_aside = f'{accept}, or set it aside with "-,file:NAME".'
        if self._could_use_a_reveal(student, attempt, all_attempts):
            yield AFTER_SOLUTIONS, accept_or_set_aside
        elif self._could_use_their_total(student, attempt, all_attempts):
            yield AFTER_THE_TOTAL, accept_or_set_aside
        for reason in self._about_make_ups(student, attempt, all_attempts):
            yield reason, accept_or_set_aside
        for reason in self._about_the_policy(student, attempt):
            yield reason, accept_or_set_aside
        standing = self.state.standings.get(student)  # what Moodle's worksheet says of the student
        if standing and standing.status == "draft" and attempt.channel == "files":
            reason = f"The LMS has it as “{standing.text}”: it was never handed in."
            yield reason, f"{accept}, or give a fresh worksheet."

    def _dates(self, student: str, attempt: Attempt) -> Dates:
        """Return the dates of the sitting that an attempt was done on, which a later make-up does not move."""
        return dates_of(self.state, self.calendar, student, variant_of(self.variants, student, attempt).sitting)

    def _about_make_ups(self, student: str, attempt: Attempt, all_attempts: Sequence[Attempt]) -> Iterator[str]:
        """Yield the doubts that arise because the student has, or once had, a make-up."""
        variants, state = self.variants, self.state
        make_up = state.make_ups.get(student)
        if make_up and attempt.run > make_up.after and not is_on_last_make_up(variants, state, student, attempt):
            yield "It is the quiz as first issued, and came in after this student was given a make-up."
        sitting = variant_of(variants, student, attempt).sitting
        if sitting == 0:  # the quiz as first issued
            return
        if attempt.channel == "saved":  # it was left on the web page, and handed in for them when time ended
            earlier = (other for other in all_attempts if not is_on_last_make_up(variants, state, student, other))
            if any(answered_parts(other).keys() - answered_parts(attempt).keys() for other in earlier):
                yield "This make-up was saved but never handed in, and lacks answers that the earlier work has."
        if not any(granted.student == student and granted.sitting == sitting for granted in state.all_make_ups):
            yield "It was done on a make-up that has been taken back."

    def _about_a_postponement(self, student: str, attempt: Attempt) -> Iterator[str]:
        """Yield the doubt about work on a timed exam that was postponed after the student had started it."""
        sitting = variant_of(self.variants, student, attempt).sitting
        if not (starts := self.state.exam_starts.get((student, sitting))):
            return
        started = exam_started(self.state, self.calendar, student, sitting)
        if started is None and attempt.channel == "saved":
            yield "They started before the exam was postponed, and never handed in, so they may have lost time."
        elif started and started > self.calendar.instant(starts[0]):
            yield "They started the exam both before and after it was postponed, so they have had more time."

    def _about_the_policy(self, student: str, attempt: Attempt) -> Iterator[str]:
        """Yield the doubts about work that came by a channel which the quiz does not take, or outside its dates."""
        policy = self.state.policy
        if policy.time_limit and policy.opens:
            yield from self._about_a_postponement(student, attempt)
        # A table of answers that staff have typed may have been copied from files or from paper.
        channels = {"files", "paper"} if attempt.origin.lms == "table" else {attempt.channel}
        if attempt.channel in ("files", "paper") and channels.isdisjoint(policy.taken):
            yield f"It came by {attempt.channel}, but this quiz is taken only by: {', '.join(policy.taken)}."
        if (policy.closes or policy.time_limit) and attempt.channel == "files" and attempt.origin.time:
            sent, dates = self.calendar.instant(attempt.origin.time), self._dates(student, attempt)
            sitting = variant_of(self.variants, student, attempt).sitting
            started = exam_started(self.state, self.calendar, student, sitting)
            if dates.closes and sent > dates.closes:
                yield "It came in after the quiz had closed."
            elif started and dates.time_limit and sent > started + dates.time_limit:
                yield "It came in after this student's time was up."

    def first_reveals(self) -> dict[str, Revealed]:
        """Return, by the digest of a question's data, when its verdict or solution was first revealed."""
        for reveal in self.state.reveals[self._reveals_read :]:
            for data in reveal.data.split():
                self._first_reveals.setdefault(data, reveal)
        self._reveals_read = len(self.state.reveals)
        return self._first_reveals

    def _could_use_a_reveal(self, student: str, attempt: Attempt, all_attempts: Sequence[Attempt]) -> bool:
        """Return whether any answer in an attempt is new since its question's verdict or solution was revealed."""
        if not self.state.reveals or attempt.run <= self.state.reveals[0].after:
            return False
        reveals = self.first_reveals()
        for question, data in data_of(self.variants, student, attempt).items():
            reveal = reveals.get(data)
            if reveal is None or not self._came_after(student, attempt, reveal, all_attempts):
                continue
            sent_before = [
                other for other in all_attempts if not self._came_after(student, other, reveal, all_attempts)
            ]
            if self._answers_anew(student, attempt, question, sent_before):
                return True
        return False

    def _answers_anew(self, student: str, attempt: Attempt, name: str, others: Sequence[Attempt]) -> bool:
        """Return whether an attempt gives an answer to the named question that none of these others gives.

        The same letter is another answer where the options were in another order, as they are in a make-up.
        """
        if (question := question_shown(self.variants, student, attempt, name)) is None:
            return False
        given_before = [
            answered_parts(other)
            for other in others
            if (theirs := question_shown(self.variants, student, other, name))
            and as_shown(theirs) == as_shown(question)
        ]
        answers = ((part, text) for part, text in answered_parts(attempt).items() if part in question.parts)
        return any(all(earlier.get(part) != text for earlier in given_before) for part, text in answers)

    def _could_use_their_total(self, student: str, attempt: Attempt, all_attempts: Sequence[Attempt]) -> bool:
        """Return whether the student has answered differently since their total was given out."""
        total = self.state.totals_given.get(student)
        if total is None or not self._came_after(student, attempt, total, all_attempts):
            return False
        sent_before = (other for other in all_attempts if not self._came_after(student, other, total, all_attempts))
        return answered_parts(attempt) not in map(answered_parts, sent_before)

    def _came_after(self, student: str, attempt: Attempt, reveal: Revealed, all_attempts: Sequence[Attempt]) -> bool:
        """Return whether an attempt was recorded after a reveal, and is not known to have been sent before it."""
        if attempt.run <= reveal.after:
            return False
        sent = self._surely_sent_by(student, attempt, all_attempts)
        return not (sent and sent < self.calendar.instant(reveal.time))

    def _surely_sent_by(self, student: str, attempt: Attempt, all_attempts: Sequence[Attempt]) -> datetime | None:
        """Return a time by which an attempt was surely sent: its own, or else the student's due date.

        The due date holds for paper, which is never late. Rows that staff have keyed in are known to be from paper
        only if the quiz is taken in no other way. It also holds if an LMS calls the attempt on time, unless the
        attempt follows another that came from that LMS after the due date: the LMS may have a later one, or none.
        """
        if attempt.origin.time:
            return self.calendar.instant(attempt.origin.time)
        lms, standing = attempt.origin.lms, self.state.standings.get(student)
        due = self._dates(student, attempt).due
        is_keyed_from_paper = attempt.channel == "paper" and self.state.policy.taken == ("paper",)
        if lms == SCAN or is_keyed_from_paper or due is None:
            return due
        on_time_in_moodle = lms == "moodle" and standing is not None and standing.status == "on-time"
        on_time_in_canvas = lms == "canvas" and not attempt.origin.late
        earlier = (other for other in all_attempts if other.origin.lms == lms and other.run < attempt.run)
        is_sent_again = any(other.came and self.calendar.instant(other.came) > due for other in earlier)
        return due if (on_time_in_moodle or on_time_in_canvas) and not is_sent_again else None
