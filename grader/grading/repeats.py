"""Find the questions of a quiz that another quiz of the course is asking now.

An instructor may set one question in two quizzes. If it has the same solution for everyone, the first quiz's feedback
would give the second quiz's answer away.

So withholding.py asks `Repeats.open_elsewhere`, and keeps those solutions back until the other quiz closes. A
revision's `common` has a digest of each question that is the same for everyone, and two quizzes are compared by those.
"""

from collections.abc import Callable
from datetime import datetime
from functools import cached_property, partial
from typing import NamedTuple

from grader.grading.dates import dates_of
from grader.store import clock
from grader.store.changes import last_change, last_staff_change, read_changes, state_of
from grader.store.facts import EVERYONE, EXCUSED
from grader.store.revisions import quizzes_that_have_had
from grader.store.variants import Variants


class _Period(NamedTuple):
    """The time in which someone can answer a quiz. An end that is None is not fixed by the clock."""

    opens: datetime | None
    ends: datetime | None


class _OtherQuiz(NamedTuple):
    """What another quiz asks, and when. It is kept in place of that quiz's records, which are slow to read."""

    # The digests of the questions that are the same for everyone. A practice quiz has nothing to give away, so it has
    # none.
    common: set[str]
    periods: list[_Period]  # the class's, and those of the students who have dates of their own
    awaits_make_up: bool  # a make-up with no due date is running, which its student will end by handing it in

    @property
    def is_open(self) -> bool:
        now = clock.now()
        return any((period.opens or now) <= now <= (period.ends or now) for period in self.periods)


def _other_quiz(variants: Variants, owes_make_up: Callable[[str], bool]) -> _OtherQuiz:
    """Return a quiz's present questions, and the periods in which someone can answer them."""
    state, periods, awaits_make_up = variants.state, [], False
    # `standings` holds Moodle's reports, which may state an extension.
    for student in {EVERYONE, *state.decisions, *state.make_ups, *state.standings}:
        if EXCUSED in state.decisions.get(student, ()):
            continue
        dates = dates_of(state, variants.course.calendar, student)
        if student in state.make_ups and dates.due is None:
            if owes_make_up(student):
                periods.append(_Period(dates.opens, None))
                awaits_make_up = True
        elif not state.policy.released:
            periods.append(_Period(dates.opens, dates.closes))
        elif dates.own_end:  # only extensions and make-ups run on after a release
            periods.append(_Period(dates.opens, dates.own_end))
    common = set(variants.revision.common.values()) if variants.sheet.mode == "graded" else set()
    return _OtherQuiz(common, periods, awaits_make_up)


class Repeats:
    """Finds which of one quiz's questions are open in other quizzes. It holds for one edition of the course."""

    def __init__(self, variants: Variants, owes_make_up: Callable[[Variants, str], bool]) -> None:
        """`owes_make_up` says whether a student has yet to hand in their make-up of another quiz."""
        self._variants, self._owes_make_up = variants, owes_make_up
        self._course, self._quiz, self._common = variants.course, variants.quiz, variants.revision.common
        self._known: dict[str, tuple[int, _OtherQuiz]] = {}  # each with the number of its last change when it was read

    @cached_property
    def _candidates(self) -> list[str]:
        """Return the other quizzes that may have one of this quiz's questions. Usually there are none."""
        found = quizzes_that_have_had(self._course.database, set(self._common.values())) if self._common else []
        return [quiz for quiz in found if quiz != self._quiz and quiz in self._course.quizzes()]

    def _read(self, quiz: str) -> _OtherQuiz:
        """Return another quiz as it is now. Its records are read again only after a change that could matter."""
        database = self._course.database
        if quiz in self._known:
            read_at, other = self._known[quiz]
            if (last_change if other.awaits_make_up else last_staff_change)(database, quiz) <= read_at:
                return other
        read_at, variants = last_change(database, quiz), self._variants.of_quiz(quiz)
        variants.follow(state_of(read_changes(database, quiz)))
        other = _other_quiz(variants, partial(self._owes_make_up, variants))
        self._known[quiz] = read_at, other
        return other

    def open_elsewhere(self) -> dict[str, str]:
        """Return the name of each question that someone can answer now in another quiz, with that quiz."""
        found: dict[str, str] = {}
        for quiz in self._candidates:
            other = self._read(quiz)
            if other.is_open:
                found |= {name: quiz for name, digest in self._common.items() if digest in other.common}
        return found
