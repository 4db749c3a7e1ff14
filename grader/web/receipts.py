"""The receipt: the page that a student sees after handing in, online or as a notebook.

It lists the answers that were recorded, so that the student can mend a mistake while there is still time.
"""

from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.responses import Response

from grader.grading.saved_work import boxes_ever_shown
from grader.matching.choosing import answered_parts
from grader.store.answers import typed_of
from grader.store.results import Attempt
from grader.store.variants import Variants
from grader.web.student_visits import HOME, StudentVisit, read_answers, student_visit
from grader.web.visits import redirect_to, route


def go_to_receipt(visit: StudentVisit, attempt: Attempt) -> Response:
    """Return a redirect to the receipt for an attempt that has just been handed in."""
    return redirect_to(f"{visit.home}/receipt/{attempt.id}")


def _boxes_of(variants: Variants, texts: Mapping[str, str]) -> list[str]:
    """Return the parts that a receipt lists.

    Those are each question's present parts or, if an edit has removed any that was answered, the answered ones.
    """
    question_of, rows = boxes_ever_shown(variants), list[str]()
    for name, question in variants.sheet.outline.items():
        answered = [part for part in texts if question_of.get(part) == name]
        rows += question.parts if question.parts.keys() >= set(answered) else answered
    return rows


def _receipt(visit: StudentVisit) -> Response:
    """Show what one hand-in held, whether it was late, and any answer in it that cannot be read."""
    standing = visit.standing
    work = next((attempt for attempt in standing.attempts if attempt.id == visit.request.path_params["receipt"]), None)
    if work is None:
        raise HTTPException(404, "You have no hand-in with that receipt.")
    texts = {name: typed_of(work.answers[name]) for name in answered_parts(work)}
    messages = read_answers(visit, {name: work.answers[name] for name in texts if name in standing.sheet.parts})
    doubts = [reading for reading in messages.values() if reading.look == "unreadable"]
    with visit.quiz.live.reading() as cases:
        late = cases.lateness(standing.student, work).days
        rows = _boxes_of(cases.variants, texts)
    return visit.page("receipt", work=work, texts=texts, rows=rows, doubts=doubts, late=late)


ROUTES = [route(f"{HOME}/receipt/{{receipt}}", student_visit, _receipt)]
