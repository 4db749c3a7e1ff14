"""Where a student's practice is remembered."""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

import msgspec
from starlette.responses import Response

from grader.student.mastery import Outcome, Progress, progress_of
from grader.web.visits import Visit

COOKIE = "kmquiz-practice"
COOKIE_BYTES, MOST_UNPACKED = 2000, 50_000


class Answered(msgspec.Struct, frozen=True, array_like=True):
    """A guest's first answer to the question with this number."""

    number: int
    outcome: Outcome


class Guest:
    """Someone with no link. Their latest answers are in a cookie, and the server keeps nothing."""

    def __init__(self, visit: Visit) -> None:
        self.today = date.today()
        self._visit, self._is_changed = visit, False
        self._answered: list[Answered] = []
        with suppress(ValueError, zlib.error):  # the cookie is the browser's, so it may be anything
            packed = urlsafe_b64decode(visit.request.cookies.get(COOKIE, "") + "==")
            unpacked = zlib.decompressobj().decompress(packed, MOST_UNPACKED)
            self._answered = msgspec.json.decode(unpacked, type=list[Answered])

    def progress(self) -> Progress:
        return progress_of(answered.outcome for answered in self._answered)

    def finish(self, number: int, outcomes: Sequence[Outcome]) -> None:
        """Keep the outcomes of a question, unless it has been answered before."""
        if any(answered.number == number for answered in self._answered):
            return
        open_mistakes = {mistake.name for mistake in self.progress().reviews}
        for outcome in outcomes:
            catches = tuple(name for name in outcome.catches if name in open_mistakes)  # the rest only take room
            self._answered.append(Answered(number, replace(outcome, catches=catches)))
            self._is_changed = True

    def keep(self, response: Response) -> Response:
        """Return the response with as many of the latest answers in its cookie as fit."""
        if not self._is_changed:
            return response
        while len(packed := zlib.compress(msgspec.json.encode(self._answered))) > COOKIE_BYTES:
            del self._answered[0]
        return self._visit.remember(response, COOKIE, urlsafe_b64encode(packed).decode().rstrip("="))
