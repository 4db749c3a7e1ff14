"""The receipt: the page that a student sees after handing in, online or as a notebook.

It lists the answers that were recorded, so that the student can mend a mistake while there is still time.
"""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from grader.matching.choosing import filled
from grader.store.answers import typed_of
from grader.store.results import Attempt
from grader.web.student_visits import HOME, StudentVisit, read_answers, student_visit
from grader.web.visits import go, route


def go_to_receipt(visit: StudentVisit, attempt: Attempt) -> Response:
    """Return a redirect to the receipt for an attempt that has just been handed in."""
    return go(f"{visit.home}/receipt/{attempt.id}")


def _receipt(visit: StudentVisit) -> Response:
    """Show what one hand-in held, whether it was late, and any answer in it that cannot be read."""
    standing = visit.standing
    work = next((attempt for attempt in standing.attempts if attempt.id == visit.request.path_params["receipt"]), None)
    if work is None:
        raise HTTPException(404, "You have no hand-in with that receipt.")
    texts = {name: typed_of(work.answers[name]) for name in filled(work)}
    messages = read_answers(visit, {name: work.answers[name] for name in texts if name in standing.sheet.parts})
    doubts = [reading for reading in messages.values() if reading.look == "unreadable"]
    with visit.quiz.live.reading() as cases:
        late = cases.lateness(standing.student, work).days
    return visit.page("receipt", work=work, texts=texts, doubts=doubts, late=late)


ROUTES = [route(f"{HOME}/receipt/{{receipt}}", student_visit, _receipt)]
