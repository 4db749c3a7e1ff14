"""Find the questions of a quiz that another quiz of the course is asking now.

An instructor may set one question in two quizzes. If it has the same solution for everyone, the first quiz's feedback
would give the second quiz's answer away.

So withholding.py asks `Repeats.open_elsewhere`, and keeps those solutions back until the other quiz closes. A
revision's `common` has a digest of each question that is the same for everyone, and two quizzes are compared by those.
"""

from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from grader.grading.dates import dates_of
from grader.store import clock
from grader.store.changes import last_staff_change, read_changes, state_of
from grader.store.course import Course
from grader.store.facts import EVERYONE
from grader.store.revisions import quizzes_that_have_had, read_revisions
from grader.store.variants import Variants


class _OtherQuiz(NamedTuple):
    """What another quiz asks, and when. It is kept in place of that quiz's records, which are slow to read."""

    # The digests of the questions that are the same for everyone. A practice quiz has nothing to give away, so it has
    # none.
    common: set[str]
    opens: datetime | None
    last_end: datetime | None  # when the last student's time ends, with any extension or make-up
    awaits_release: bool  # it has no closing time, so it is open until its feedback is released

    @property
    def is_open(self) -> bool:
        now = clock.now()
        has_opened = self.opens is None or self.opens <= now
        return has_opened and (self.awaits_release or (self.last_end is not None and now <= self.last_end))


def _other_quiz(course: Course, quiz: str) -> _OtherQuiz:
    """Read a quiz's present questions and dates from its records."""
    state = state_of(read_changes(course.database, quiz))
    revision = read_revisions(course.database, quiz)[state.revision]
    of_the_class = dates_of(state, course.calendar, EVERYONE)
    of_students = [dates_of(state, course.calendar, student) for student in {*state.decisions, *state.make_ups}]
    if state.policy.released:  # only extensions and make-ups run on after a release
        ends = [dates.own_end for dates in of_students]
    else:
        ends = [dates.closes for dates in (of_the_class, *of_students)]
    return _OtherQuiz(
        set(revision.common.values()) if revision.sheet.mode == "graded" else set(),
        of_the_class.opens,
        max(filter(None, ends), default=None),
        awaits_release=not (of_the_class.closes or state.policy.released),
    )


class Repeats:
    """Finds which of one quiz's questions are open in other quizzes. It holds for one edition of the course."""

    def __init__(self, variants: Variants) -> None:
        self._course, self._quiz, self._common = variants.course, variants.quiz, variants.revision.common
        self._known: dict[str, tuple[int, _OtherQuiz]] = {}  # each with the last change that staff had made to it

    @cached_property
    def _candidates(self) -> list[str]:
        """Return the other quizzes that may have one of this quiz's questions. Usually there are none."""
        found = quizzes_that_have_had(self._course.database, set(self._common.values())) if self._common else []
        return [quiz for quiz in found if quiz != self._quiz and quiz in self._course.quizzes()]

    def open_elsewhere(self) -> dict[str, str]:
        """Return the name of each question that someone can answer now in another quiz, with that quiz."""
        found: dict[str, str] = {}
        for quiz in self._candidates:
            last_change = last_staff_change(self._course.database, quiz)
            if quiz not in self._known or self._known[quiz][0] != last_change:
                self._known[quiz] = last_change, _other_quiz(self._course, quiz)
            _, other = self._known[quiz]
            if other.is_open:
                found |= {name: quiz for name, digest in self._common.items() if digest in other.common}
        return found
