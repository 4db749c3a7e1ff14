"""The staff's page for one student: their marks, files, time, history and link.

Here a TA chooses which of a student's files counts, and grants or takes back an allowance, such as an extension. Each
form carries a token, a digest of what the page showed, and is refused if that has changed. `visit.ask` runs a function
of marking.py in a worker process.
"""

from starlette.responses import Response

from grader.grading.saved_work import is_blank
from grader.matching.choosing import answered_parts
from grader.operations.links import link_to, write_links
from grader.store.asking import Changed
from grader.store.facts import ALLOWANCES, CHECKED, FILE, NOBODY, Decision
from grader.web import marking
from grader.web.queue import Item
from grader.web.staff import StaffVisit, staff
from grader.web.visits import redirect_to, route
from problems.errors import InputError


def _files(visit: StaffVisit, student: str, in_doubt: list[str]) -> list[str]:
    """Return the names of a student's attempts, and of the files that may be theirs."""
    with visit.quiz.live.reading() as cases:
        return list(dict.fromkeys(filter(None, (*(attempt.file for attempt in cases.attempts(student)), *in_doubt))))


def _page(visit: StaffVisit, student: str, problem: str = "", status: int = 200) -> Response:
    """Show one student's marks, files, saved answers, allowances and history."""
    quiz, course, standing = visit.quiz, visit.served.course, visit.quiz.standing(student)
    assert standing
    result, tokens, right, events = visit.ask(marking.dossier, student)
    with quiz.live.reading() as cases:
        allowed = set(cases.state.decisions.get(student, ())) & set(ALLOWANCES)
    draft, sheet = quiz.live.draft(student), standing.sheet
    saved = {part: answer.text for part, answer in draft.answers.items() if part in sheet.parts}
    saved = {part: text for part, text in saved.items() if not is_blank(sheet, part, text)}
    is_handed_in = any(
        saved == {part: text for part, text in answered_parts(attempt).items() if part in sheet.parts}
        for attempt in standing.attempts
    )
    return visit.page(
        "student",
        status,
        problem=problem,
        standing=standing,
        result=result,
        tokens=tokens,
        right=right,
        events=events,
        files=_files(visit, student, [concern.file for concern in result.review]),
        draft=draft,
        saved={} if is_handed_in else saved,
        allowed=allowed,
        link=link_to(course, course.links([student])[student]) if visit.is_instructor else "",
        appeals={appeal.part for appeal in visit.appeals() if appeal.student == student},
        in_queue=bool(visit.text("queue")),
    )


def _act(visit: StaffVisit, student: str, action: str) -> None:
    """Do what a button on the page asks: replace the link, grant or take back an allowance, or choose a file."""
    if action == "replace link":
        visit.require_instructor()
        visit.served.course.replace_link(student)
        write_links(visit.served.course)
    elif action in (CHECKED, *ALLOWANCES):  # CHECKED says that a person has looked into the hand-in's doubts
        decision = Decision(student, action, comment=visit.text("comment"), until=visit.text("until"))
        decision = Decision(student, action, taken_back=True) if visit.text("back") else decision
        visit.ask(marking.decide, visit.marker.name, [(decision, visit.text("token"))])
    elif action in ("mark", "set aside"):
        # A decision about a file has "file:NAME" in place of a part. To give it to NOBODY is to set it aside.
        decision = Decision(student if action == "mark" else NOBODY, FILE + visit.text("file"))
        visit.ask(marking.decide_on_a_file, visit.marker.name, decision, student, visit.text("token"))
    else:
        raise InputError("The form did not say what to do.")


def _student(visit: StaffVisit) -> Response:
    """Show a student's page or, on a post, act on it."""
    student = visit.student()
    if not visit.is_post:
        return _page(visit, student)
    try:
        _act(visit, student, visit.text("do"))
    except InputError as error:
        return _page(visit, student, f"{error} Nothing was recorded.", 409 if isinstance(error, Changed) else 400)
    if visit.text("queue") and not visit.ask(marking.is_open, Item(student, "")):
        return redirect_to(f"{visit.home}/queue")
    return redirect_to(f"{visit.home}/student", {"student": student, "queue": visit.text("queue")})


def _from_report(visit: StaffVisit) -> Response:
    """Redirect the class report's link to a feedback page to the student's page in the app."""
    return redirect_to(f"{visit.home}/student", {"student": visit.request.path_params["stem"]})


ROUTES = [
    route("/staff/quiz/{quiz}/student", staff, _student, "GET POST"),
    route("/staff/quiz/{quiz}/feedback/{stem}.html", staff, _from_report),
]
