"""Decide which verdicts (right or wrong) and worked solutions are held back from each student's feedback.

Feedback must not help anyone who can still answer. So a student sees how they did on a question only once they, and all
who share its data, can no longer answer it. A question's data are known by their digest, which two students share if
the solution of one would help the other. For example, a multiple-choice question is the same for the whole class, so
its verdict waits for the last extension to end, unless the staff release the quiz.

`Withholding.of` is the way in. `reveal` records what has been shown, so that later answers on those data go to review.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from grader.grading.access import access_of, has_more_time, is_closed
from grader.grading.cases import Cases
from grader.grading.issued import data_in_feedback
from grader.grading.marks import Case
from grader.lms.worksheet import extension_in
from grader.reading.notebook.answers import UNTOUCHED
from grader.reports.feedback import Withheld
from grader.scans.archive import masters_printed
from grader.store import clock
from grader.store.facts import CHECKED, EVERYONE, EXCUSED, EXTENSION, EXTRA_TIME, Revealed
from grader.store.results import Attempt

_NOTHING = Withheld()


def has_handed_in(case: Case) -> bool:
    """Return whether a student's work is in. An untouched or damaged notebook is not, unless a TA has settled it."""
    if case.attempt and any(answer.typed not in UNTOUCHED for answer in case.attempt.answers.values()):
        return True
    return any(name in (CHECKED, EXCUSED) or decision.share is not None for name, decision in case.own.items())


class Withholding:
    """The feedback that is held back from each student at this moment.

    A quiz with no dates has no close until it is released, but its feedback pages are wanted at once. There a student
    counts as done when their work is in. The web app shows no marks before the release.
    """

    def __init__(self, cases: Cases, everyone: Iterable[Case] | None = None) -> None:
        self._cases, self._everyone, self._names = cases, everyone, tuple(cases.sheet.outline)
        self.is_closed = is_closed(cases, EVERYONE)
        closes = cases.dates(EVERYONE).closes
        self._is_graded = cases.sheet.mode == "graded"  # a practice notebook holds its own solutions
        # The class's closing time, while that is still to come. Until then everything is held back from everyone.
        self.open_until = closes if self._is_graded and not self.is_closed else None

    @cached_property
    def with_more_time(self) -> list[str]:
        """Return the students who can still answer because of an extension, extra time or a make-up."""
        cases, state = self._cases, self._cases.state
        allowed = {student for student, own in state.decisions.items() if EXTENSION in own or EXTRA_TIME in own}
        allowed.update(student for student, report in state.standings.items() if extension_in(report.text))
        return [
            student
            for student in sorted((allowed | state.make_ups.keys()) & cases.students.keys())
            if self._is_graded and (self.is_closed or has_more_time(cases, student))
            if access_of(cases, student).can_still_answer
        ]

    @cached_property
    def awaited(self) -> list[str]:
        """Return the students whose data nobody may yet see solved."""
        cases = self._cases
        if not self._is_graded or cases.state.policy.released:
            return []
        if self.is_closed:
            return self.with_more_time
        everyone = self._everyone or (cases.of(student, weigh=False) for student in cases.students)
        return [case.student for case in everyone if case.student in self.with_more_time or not has_handed_in(case)]

    @cached_property
    def open_elsewhere(self) -> dict[str, str]:
        """Return the questions whose solutions wait for another quiz that asks them too, each with that quiz.

        Their marks do not wait, or a question that is set every week would hold every total back until the term ends.
        """
        return self._cases.repeats.open_elsewhere() if self._is_graded else {}

    def _data_held_by(self, student: str) -> set[str]:
        """Return the data of every notebook or sheet that a student could still hand in for their present sitting."""
        variants = self._cases.variants
        current = variants.current(student)
        holders = [student, *self._masters] if current.version else [student]
        held = (variant for holder in holders for variant in variants.by_code(holder).values())
        return {data for variant in held if variant.sitting == current.sitting for data in variant.data.values()}

    @cached_property
    def _masters(self) -> list[str]:
        """Return the holders of the versions that were printed to be photocopied. A student may be given any copy."""
        variants = self._cases.variants
        return list(masters_printed(variants.course.database, variants.quiz))

    @cached_property
    def _awaited_data(self) -> set[str]:
        """Return the data that someone may still hand in work on."""
        self._cases.variants.draw_for(self.awaited)
        return {data for student in self.awaited for data in self._data_held_by(student)}

    @cached_property
    def _shared_data(self) -> set[str]:
        """Return the data that more than one student holds."""
        variants = self._cases.variants
        variants.draw_for(variants.students)
        counts = Counter(data for student in variants.students for data in self._data_held_by(student))
        return {data for data, count in counts.items() if count > 1}

    def of(self, student: str, attempt: Attempt | None) -> Withheld:
        """Return what is held back from the feedback on this attempt."""
        if self.open_until or student in self.with_more_time:
            return Withheld(solutions=self._names, verdicts=self._names)
        withhold = self._cases.state.policy.withhold  # the staff have asked for no solutions to be shown
        if not (withhold or self.awaited or self.open_elsewhere):
            return _NOTHING
        # Before the close, "Right" on a shared question would tell what `withhold` is there to hide.
        secret = self._shared_data if withhold and self._is_graded and not self.is_closed else self._awaited_data
        solved = data_in_feedback(self._cases.variants, student, attempt)
        sealed = tuple(dict.fromkeys(name for name, data in solved if data in secret))
        unsolved = tuple(name for name in self._names if withhold or name in sealed or name in self.open_elsewhere)
        return Withheld(solutions=unsolved, verdicts=sealed)

    def awaited_by(self, students: Iterable[str]) -> list[str]:
        """Return those who can still answer, and share data with any of these students."""
        theirs = {data for student in students for data in self._data_held_by(student)}
        return [student for student in self.awaited if not theirs.isdisjoint(self._data_held_by(student))]

    def revealed_data(self, student: str, attempt: Attempt | None, withheld: Withheld) -> list[str]:
        """Return the data whose verdicts this student's feedback shows, unless the work was only for practice.

        A quiz that has been turned into a practice one may be turned back.
        """
        variants = self._cases.variants
        done_under = variants.revisions.get(attempt.revision) if attempt else None
        was_graded = done_under is not None and done_under.sheet.mode == "graded"
        solved = data_in_feedback(variants, student, attempt) if self._is_graded or was_graded else ()
        return [data for name, data in solved if name not in withheld.verdicts]


def reveal(cases: Cases, student: str, data: Iterable[str]) -> list[Revealed]:
    """Return the fact to record before verdicts on these data go to a student, or with "" to the class."""
    known = cases.state.revealed_to.get(student, ()) if student else cases.doubts.first_reveals()
    new = " ".join(dict.fromkeys(digest for digest in data if digest not in known))
    return [Revealed(student, new, clock.timestamp(), cases.state.last_run)] if new else []
