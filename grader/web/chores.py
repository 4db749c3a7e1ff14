"""The server's work in the background, which it does for every quiz every few seconds.

When a student's time ends, the answers that they have saved are handed in for them. And each student's variant, their
own version of the questions, is drawn a day before the quiz opens, so that nobody waits for it when a whole class
starts at once.
"""

from datetime import timedelta
from logging import getLogger

from anyio import sleep, to_thread
from starlette.exceptions import HTTPException

from grader.grading.access import is_closed
from grader.store import clock
from grader.store.facts import EVERYONE
from grader.web import papers
from grader.web.quizzes import ServedQuiz
from grader.web.visits import Site
from problems.errors import InputError

PAUSE = 10  # seconds between rounds. No mark waits for a round: whatever reads marks hands saved work in first
DRAWN_AHEAD_BY = timedelta(days=1)
DRAWN_AT_ONCE = 20  # students in one job of a worker


def _to_draw(quiz: ServedQuiz) -> list[str]:
    """Return the students whose variants will soon be needed, and have not been drawn.

    `cases` is the quiz's records as they are now, and `EVERYONE` stands for the class, apart from any extensions.
    """
    with quiz.live.reading() as cases:
        opens = cases.dates(EVERYONE).opens
        if is_closed(cases, EVERYONE) or (opens and opens > clock.now() + DRAWN_AHEAD_BY):
            return []
        cases.variants.read_new_rows()  # a worker process may have drawn some
        return [student for student in cases.students if not cases.variants.drawn(student)]


async def _for_quiz(site: Site, quiz: ServedQuiz) -> None:
    """Do one round of the chores for one quiz."""
    # The first use of `quiz.live` opens the quiz, which is slow, so the lambda keeps that in the thread too.
    await to_thread.run_sync(lambda: quiz.live.hand_in_saved_work())
    students = await to_thread.run_sync(_to_draw, quiz)
    for start in range(0, len(students), DRAWN_AT_ONCE):
        await site.pools.drawing.do("", papers.draw_for, quiz.folder, *students[start : start + DRAWN_AT_ONCE])


async def do_chores(site: Site) -> None:
    """Go round the quizzes for as long as the server runs. A fault is logged, and stops nothing."""
    while True:
        for quiz in site.quizzes.values():
            try:
                await _for_quiz(site, quiz)
            except (InputError, HTTPException) as error:
                getLogger(__name__).warning("%s: %s", quiz.slug, error)
            except Exception:  # our own bug must not stop the server
                getLogger(__name__).exception("kmquiz failed at its chores for %s", quiz.slug)
        await sleep(PAUSE)
