"""The staff's page for one student: their marks, files, history and link."""

from datetime import datetime

from starlette.responses import Response

from grader.grading.desk import Changed
from grader.matching.choosing import filled
from grader.store.facts import ALLOWANCES, CHECKED, FILE, NOBODY, Decision
from grader.store.ids import digest_of
from grader.web import marking
from grader.web.queue import Item
from grader.web.quizzes import Standing
from grader.web.shifts import Shift, staff
from grader.web.visits import go, route
from problems.errors import InputError


def _standing(shift: Shift, student: str) -> Standing:
    standing = shift.quiz.standing(student)
    assert standing
    return standing


def _page(shift: Shift, student: str, problem: str = "", status: int = 200) -> Response:
    quiz, standing = shift.quiz, _standing(shift, student)
    result, tokens, right, events = shift.ask(marking.dossier, student)
    with quiz.desk.reading() as cases:
        allowed = set(cases.state.decisions.get(student, ())) & set(ALLOWANCES)
    draft = quiz.store.draft(student)
    texts, token = standing.answered(quiz.fitting(student, draft, draft.variant)), quiz.store.tokens([student])[student]
    is_ahead = texts and all(texts != filled(each) for each in standing.attempts)
    return shift.page(
        "student",
        status,
        problem=problem,
        standing=standing,
        result=result,
        tokens=tokens,
        right=right,
        events=events,
        files=list(
            dict.fromkeys(filter(None, (*(e.file for e in standing.attempts), *(e.file for e in result.review))))
        ),
        draft=draft._replace(texts=texts) if is_ahead else None,
        draft_token=digest_of(draft),
        allowed=allowed,
        link=quiz.link(token),
        appeals={each.part for each in shift.appeals() if each.student == student},
        in_queue=bool(shift.text("queue")),
    )


def _hand_in_for(shift: Shift, student: str) -> None:
    """At the time when they last saved, so that it is late only if that was."""
    draft = shift.quiz.store.draft(student)
    if digest_of(draft) != shift.text("token") or not draft.time:
        raise Changed("The student has changed their answers since you saw them.")
    texts = _standing(shift, student).answered(shift.quiz.fitting(student, draft, draft.variant))
    shift.quiz.desk.hand_in(student, texts, draft.variant, datetime.fromisoformat(draft.time), shift.marker.name)


def _act(shift: Shift, student: str, action: str) -> None:
    if action == "replace link":
        shift.quiz.replace_link(student)
    elif action == "hand in":
        _hand_in_for(shift, student)
    elif action in (CHECKED, *ALLOWANCES):
        said = Decision(student, action, comment=shift.text("comment"), until=shift.text("until"))
        said = Decision(student, action, taken_back=True) if shift.text("back") else said
        shift.ask(marking.decide, shift.marker.name, [(said, shift.text("token"))])
    elif action in ("mark", "set aside"):
        said = Decision(student if action == "mark" else NOBODY, FILE + shift.text("file"))
        shift.ask(marking.decide, shift.marker.name, [(said, None)])
    else:
        raise InputError("The form did not say what to do.")


def _student(shift: Shift) -> Response:
    student = shift.student()
    if not shift.is_post:
        return _page(shift, student)
    try:
        _act(shift, student, shift.text("do"))
    except InputError as error:
        return _page(shift, student, f"{error} Nothing was recorded.", 409 if isinstance(error, Changed) else 400)
    if shift.text("queue") and not shift.ask(marking.is_open, Item(student, "")):
        return go(f"{shift.home}/queue")
    return go(f"{shift.home}/student", {"student": student, "queue": shift.text("queue")})


def _from_report(shift: Shift) -> Response:
    return go(f"{shift.home}/student", {"student": shift.request.path_params["stem"]})


ROUTES = [
    route("/staff/quiz/{quiz}/student", staff, _student, "GET POST"),
    route("/staff/quiz/{quiz}/feedback/{stem}.html", staff, _from_report),
]
