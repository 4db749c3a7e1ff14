"""The server's work in the background for a course that is linked to an LMS: it keeps the LMS's gradebook up to date.

Every second, `_Scorer` checks whether any closed quiz has changed and, if so, has a worker process work out its final
scores again. The `Syncer` (lti/syncing.py) then sends the scores that are new, and reads any class list that is due.
"""

from collections.abc import Collection
from dataclasses import dataclass
from logging import getLogger
from pathlib import Path
from time import monotonic, process_time

from anyio import sleep, to_thread
from starlette.exceptions import HTTPException

from grader.grading.access import is_closed
from grader.grading.withholding import Withholding
from grader.lti.final_scores import final_scores
from grader.lti.seen import note_scores_seen
from grader.lti.services import LmsScore
from grader.lti.syncing import QuizScores, Syncer
from grader.lti.tool import Tool
from grader.web.quizzes import ServedQuiz
from grader.web.visits import Site
from problems.errors import InputError

PAUSE = 1  # seconds between rounds
PAUSE_AFTER_FAULT = 60
REST = 5  # a quiz rests this many times as long as its marking took, so that busy TAs do not keep a worker busy too


@dataclass(frozen=True)
class _CachedScores:
    """A quiz's final scores, with what they were worked out from (see `_basis`)."""

    basis: object
    scores: QuizScores | None  # None if they could not be worked out
    rests_until: float  # they are not worked out again before this time


def timed_scores(folder: Path) -> tuple[dict[str, LmsScore], float]:
    """Return a quiz's final scores, and the seconds of work that they took. This runs in a worker process."""
    start = process_time()
    return final_scores(folder), process_time() - start


def _basis(quiz: ServedQuiz) -> object:
    """Return a value that changes whenever the quiz's final scores may have, or None while it can have none."""
    # Read before the records, so that a change which comes in between is noticed in the next round.
    query = "SELECT edition, (SELECT max(number) FROM changes WHERE quiz = ?) FROM course"
    recorded = quiz.course.database.rows(query, quiz.name)
    with quiz.live.reading() as cases:
        withholding = Withholding(cases)
        if cases.sheet.mode != "graded" or not withholding.is_closed:
            return None
        # Time alone ends an extension, an exam's clock or a make-up.
        with_own_dates = cases.students.keys() & (cases.state.decisions.keys() | cases.state.make_ups.keys())
        not_closed = {student for student in with_own_dates if not is_closed(cases, student)}
        return recorded, not_closed, withholding.with_more_time


class _Scorer:
    """The keeper of each quiz's final scores, which has them worked out again when the quiz changes."""

    def __init__(self, site: Site, tool: Tool) -> None:
        self._site, self._tool = site, tool
        self._known: dict[str, _CachedScores] = {}

    async def current(self) -> dict[str, QuizScores]:
        """Return the final scores of each quiz for which they are up to date. Older ones must not be sent."""
        found = {quiz.name: await self._scores(quiz) for quiz in self._site.quizzes.values()}
        return {name: scores for name, scores in found.items() if scores}

    async def _scores(self, quiz: ServedQuiz) -> QuizScores | None:
        """Return a quiz's final scores, or None if they are out of date and cannot be worked out yet."""
        known = self._known.get(quiz.name)
        try:
            basis = await to_thread.run_sync(_basis, quiz)
            if known and known.scores and known.basis == basis:
                return known.scores
            if known and monotonic() < known.rests_until:
                return None
            # With no basis the quiz is open or is for practice, and so has no final scores.
            scores, seconds = await self._site.pools.scores.do("", timed_scores, quiz.folder) if basis else ({}, 0)
        except (InputError, HTTPException) as error:
            self._tool.quiz_problems[quiz.name] = error.detail if isinstance(error, HTTPException) else str(error)
            self._known[quiz.name] = _CachedScores(None, None, monotonic() + PAUSE_AFTER_FAULT)
            return None
        self._tool.quiz_problems.pop(quiz.name, None)
        title = await to_thread.run_sync(lambda: quiz.live.sheet.title)
        known = self._known[quiz.name] = _CachedScores(basis, QuizScores(title, scores), monotonic() + REST * seconds)
        return known.scores


async def keep_lms_up_to_date(site: Site, tool: Tool) -> None:
    """Read class lists and send final scores, round after round, until the server stops."""

    def note_seen(name: str, students: Collection[str]) -> set[str]:
        quiz = next((quiz for quiz in site.quizzes.values() if quiz.name == name), None)
        return note_scores_seen(quiz.live, students) if quiz else set()

    syncer, scorer = Syncer(tool, note_seen), _Scorer(site, tool)
    try:
        while True:
            await sleep(PAUSE)
            if not tool.lms_origins:  # nothing is tied
                continue
            try:
                await to_thread.run_sync(syncer.read_class_lists, abandon_on_cancel=True)
                await to_thread.run_sync(syncer.send, await scorer.current(), abandon_on_cancel=True)
            except Exception:  # a full disk, or our own bug, must not stop the server
                getLogger(__name__).exception("kmquiz failed to bring the LMS up to date")
                await sleep(PAUSE_AFTER_FAULT)
    finally:
        syncer.stopping.set()
