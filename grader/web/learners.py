"""Who is practising, and where their practice is remembered.

A student's is kept in the course. A guest's is kept in a cookie in their own browser. The pages treat both alike, as a
`Learner`.
"""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date

import msgspec
from starlette.responses import Response

from grader.store import clock
from grader.store.people import Member
from grader.student.mastery import FirstAnswer, Progress, progress_of
from grader.student.records import SetQuestion
from grader.web.courses import ServedCourse
from grader.web.visits import Visit, person_in

COOKIE = "kmquiz-practice"
COOKIE_BYTES, MOST_UNPACKED = 2000, 50_000  # the most bytes of a guest's answers: compressed, and not


class Answered(msgspec.Struct, frozen=True, array_like=True):
    """A guest's first answer to the question with this number."""

    number: int
    outcome: FirstAnswer


class Learner:
    """Someone with no link. Their latest answers are in a cookie, and the server keeps nothing of them."""

    def __init__(self, visit: Visit) -> None:
        self.visit, self.name = visit, ""
        self.today: date = visit.calendar.local(clock.now()).date()
        self.places: list[tuple[ServedCourse, Member]] = []  # the courses that they are signed in to
        self._new: list[Answered] = []

    def _in_cookie(self) -> list[Answered]:
        """Return the answers in the guest's cookie, oldest first."""
        with suppress(ValueError, zlib.error):  # the cookie is the browser's, so it may be anything
            packed = urlsafe_b64decode(self.visit.request.cookies.get(COOKIE, "") + "==")
            return msgspec.json.decode(zlib.decompressobj().decompress(packed, MOST_UNPACKED), type=list[Answered])
        return []

    def progress(self) -> Progress:
        """Return what the learner has mastered, and what is due to come back."""
        return progress_of(answered.outcome for answered in self._in_cookie())

    def begin(self, number: int, address: str, drawn: bytes) -> None:
        """Keep a question that has been set. A guest's is in its address."""

    def begun(self, number: int) -> SetQuestion | None:
        """Return the question with this number as it was set, if it has been kept."""
        return None

    def unanswered(self) -> SetQuestion | None:
        """Return the last question that was set, if it has been kept and has not been answered."""
        return None

    def note_help(self, number: int) -> None:
        """Remember that a hint or a step was shown. For a guest, the question's address says so."""

    def finish(self, number: int, outcomes: Mapping[str, FirstAnswer]) -> None:
        """Keep the outcomes of a question's parts, unless they have been answered before."""
        if outcomes and all(answered.number != number for answered in self._in_cookie()):
            open_mistakes = {mistake.name for mistake in self.progress().reviews}
            for outcome in outcomes.values():
                # `catches` are the mistakes that these data would have shown. Only those under review are worth room.
                catches = tuple(name for name in outcome.catches if name in open_mistakes)
                self._new.append(Answered(number, replace(outcome, catches=catches)))

    def keep(self, response: Response) -> Response:
        """Return the response with as many of a guest's latest answers in its cookie as fit."""
        if not self._new:
            return response
        answers = self._in_cookie() + self._new
        while len(packed := zlib.compress(msgspec.json.encode(answers))) > COOKIE_BYTES:
            del answers[0]
        return self.visit.remember(response, COOKIE, urlsafe_b64encode(packed).decode().rstrip("="))


class EnrolledLearner(Learner):
    """A student who has opened their link. With several lone quizzes, each holds some of their answers."""

    def __init__(self, visit: Visit, places: list[tuple[ServedCourse, Member]]) -> None:
        super().__init__(visit)
        served, member = places[0]
        self.places, self.name = places, member.name or member.id
        self._records, self._student = served.practice, member.id

    def progress(self) -> Progress:
        outcomes = (outcome for served, member in self.places for outcome in served.practice.outcomes(member.id))
        return progress_of(sorted(outcomes, key=lambda outcome: outcome.day))

    def begin(self, number: int, address: str, drawn: bytes) -> None:
        self._records.begin(self._student, number, address, drawn)

    def begun(self, number: int) -> SetQuestion | None:
        return self._records.begun(self._student, number)

    def unanswered(self) -> SetQuestion | None:
        return self._records.unanswered(self._student)

    def note_help(self, number: int) -> None:
        self._records.note_help(self._student, number)

    def finish(self, number: int, outcomes: Mapping[str, FirstAnswer]) -> None:
        if outcomes and outcomes.keys() - self._records.answered_parts(self._student, number):
            self._records.add_answers(self._student, number, outcomes)


def learner_of(visit: Visit) -> Learner:
    """Return the student who is signed in, or else a guest."""
    places = [(served, member) for served in visit.site.courses if (member := person_in(visit.request, served))]
    return EnrolledLearner(visit, places) if places else Learner(visit)
