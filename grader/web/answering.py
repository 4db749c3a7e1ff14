"""A student's own pages: the quiz, handing in, the receipt and the marks."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from logging import getLogger
from typing import Any

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from grader.grading.desk import TYPED
from grader.matching.choosing import filled
from grader.reading.files import MAX_FILE
from grader.store.answers import Answer, typed_of
from grader.store.facts import Appealed
from grader.store.ids import file_stem
from grader.store.results import Submission
from grader.web import papers
from grader.web.papers import Said, as_typed
from grader.web.quizzes import Quiz, Standing
from grader.web.store import Draft
from grader.web.visits import LONGEST_TEXT, Visit, go, route
from problems.errors import InputError
from templates.passage import part_title

MOST_ATTEMPTS, LONGEST_APPEAL = 100, 2000
NO_LINK = "Open your own link to see this page. If it has been replaced, ask your teacher for the new one."


@dataclass
class Sitting(Visit):
    quiz: Quiz
    student: str

    @cached_property
    def standing(self) -> Standing:
        if not (found := self.quiz.standing(self.student)):
            raise HTTPException(403, NO_LINK)
        return found

    @property
    def home(self) -> str:
        return self.quiz.home(self.student)

    def context(self) -> dict[str, Any]:
        return {"role": "student", "standing": self.standing, "home": self.home}


def _student(request: Request) -> Sitting:
    quiz = request.app.state.site.quizzes.get(request.path_params["quiz"])
    student = quiz and quiz.student_of(request.cookies)
    if not student or file_stem(student) != request.path_params["student"]:
        raise HTTPException(403, NO_LINK)
    return Sitting(request, f"{quiz.slug}/{student}", quiz, student)


def _readings(visit: Sitting, answers: dict[str, Answer], in_full: bool = False) -> dict[str, Said]:
    """An answer is kept and can be handed in, whether or not there is time to read it now."""
    sheet, stored, lanes = visit.standing.sheet, visit.standing.stored, visit.site.lanes
    lane = lanes.code if in_full and any(part.code for part in sheet.parts.values()) else lanes.readings
    # A reload and a receipt show what was read a moment ago.
    known = {} if in_full else visit.quiz.readings.setdefault(visit.student, {})
    bases = {name: (hash(stored), sheet.mode, sheet.decimals, answer) for name, answer in answers.items()}
    said = {name: known[name][1] for name in answers if name in known and known[name][0] == bases[name]}
    new = {name: answer for name, answer in answers.items() if name not in said}
    try:
        said |= lane.run(visit.who, papers.readings, sheet, stored, new, in_full) if new else {}
        known |= {name: (bases[name], said[name]) for name in new}
        return {name: said[name] for name in answers}
    except HTTPException as error:
        reason = error.detail
    except Exception:  # our own bug must not keep a student from their quiz
        getLogger(__name__).exception("kmquiz failed to read an answer")
        reason = "kmquiz failed on it, which is not your fault."
    return dict.fromkeys(answers, Said("busy", Markup("<p>Saved, but not read. %s</p>") % reason))


def _quiz_page(visit: Sitting, problem: str = "", in_full: bool = False) -> Response:
    standing = visit.standing
    draft, handed_in = visit.quiz.store.draft(visit.student), standing.counting
    if handed_in and not standing.may_hand_in:
        typed = {name: typed_of(handed_in.answers[name]) for name in filled(handed_in)}
        draft = Draft(typed, dict.fromkeys(typed, handed_in.variant))
    saved = standing.answered(draft.texts)
    texts = standing.answered(visit.quiz.fitting(visit.student, draft, standing.record.variant))
    return visit.page(
        "quiz",
        400 if problem else 200,
        problem=problem,
        paper=visit.site.lanes.pages.run(visit.who, papers.paper, standing.sheet, standing.stored),
        texts=texts,
        said=_readings(visit, as_typed(texts), in_full) if standing.may_hand_in else {},
        is_elsewhere=bool(handed_in and not _is_typed(handed_in)),
        is_ahead=bool(handed_in and saved and saved != filled(handed_in)),
        outdated={name: text for name, text in saved.items() if name not in texts},
        longest=LONGEST_TEXT,
    )


def _is_again(last: Submission, work: dict[str, str] | Submission, variant: str) -> bool:
    return (filled(last), last.variant) == (work, variant) if isinstance(work, dict) else last.digest == work.digest


def _is_typed(work: Submission) -> bool:
    return work.file.endswith(TYPED)


def _would_lose(standing: Standing, work: dict[str, str] | Submission, variant: str) -> list[str]:
    """A hand-in replaces the last one whole, whose answers are not in view if they are elsewhere or for other data."""
    if not ((last := standing.counting) and standing.has_handed_in):
        return []
    if (_is_typed(last) and last.variant == variant) if isinstance(work, dict) else not _is_typed(last):
        return []
    kept = work if isinstance(work, dict) else filled(work)
    return [name for name in filled(last) if name not in kept and name in standing.sheet.parts]


def _hand_in(visit: Sitting, work: dict[str, str] | Submission, time: datetime | None = None) -> Response:
    standing = visit.standing
    counting = standing.counting
    if isinstance(work, dict) and not work:
        raise InputError("Nothing was handed in, because every answer is blank.")
    if counting and _is_again(counting, work, _variant(visit)):
        return go(f"{visit.home}/receipt/{counting.id}")  # a second click, or a reply that was lost on the way
    if not standing.may_hand_in:
        raise InputError("This was not handed in: the quiz is closed, and your earlier work stands.")
    if len(standing.attempts) >= MOST_ATTEMPTS:
        raise InputError(f"This was not handed in: the limit is {MOST_ATTEMPTS} hand-ins. Ask your teacher.")
    if lost := _would_lose(standing, work, _variant(visit)):
        raise InputError(
            f"This was not handed in: it would replace all of your last hand-in, which also answers "
            f"{', '.join(map(part_title, lost))}. Put every answer in one place, on this page or in your notebook."
        )
    visit.site.hand_ins.count(visit.who)
    receipt = visit.quiz.desk.hand_in(visit.student, work, _variant(visit), time)
    return go(f"{visit.home}/receipt/{receipt.id}")


def _variant(visit: Sitting) -> str:
    """That of the page on which they typed, which a correction may have replaced since."""
    return visit.text("variant")[:20] or visit.standing.record.variant


def _quiz(visit: Sitting) -> Response:
    if not visit.is_post:
        return _quiz_page(visit, in_full="checked" in visit.request.query_params)
    texts = shown = {name: visit.text(name) for name in visit.standing.sheet.parts if name in visit.form}
    if untouched := visit.text("untouched").split():  # on this page, so another device's later typing stands
        saved = visit.quiz.store.draft(visit.student).texts
        texts = {name: text for name, text in texts.items() if name not in untouched or name not in saved}
    if visit.standing.may_hand_in:
        visit.quiz.store.save(visit.student, texts, _variant(visit))
    elif visit.text("do") != "hand in":
        raise InputError("The quiz is closed, and your earlier work stands.")
    if visit.text("do") == "read":
        return JSONResponse(_readings(visit, as_typed(texts)))
    if visit.text("do") != "hand in":
        code = next((f"#{name}" for name, part in visit.standing.sheet.parts.items() if part.code), "")
        return go(f"{visit.home}?checked=1{code}")
    saved = visit.quiz.fitting(visit.student, visit.quiz.store.draft(visit.student), _variant(visit))
    try:
        return _hand_in(visit, visit.standing.answered(shown | saved | texts))
    except InputError as error:
        return _quiz_page(visit, str(error))


def _notebook(visit: Sitting) -> Response:
    standing, arrival = visit.standing, datetime.now()
    if not visit.is_post:
        path = visit.quiz.folder / standing.record.notebook
        if not path.is_file():
            raise HTTPException(404, "Your notebook is missing. Ask your teacher to run `kmquiz generate` again.")
        return FileResponse(path, media_type="application/x-ipynb+json", filename=f"{visit.quiz.slug}-{path.name}")
    try:
        if len(files := visit.files("notebook")) != 1:
            raise InputError("Nothing was handed in. Choose your notebook first.")
        name, data = files[0].filename or "", files[0].file.read()
        work = visit.site.lanes.notebooks.run(visit.who, papers.notebook_from, standing.sheet, name, data)
        return _hand_in(visit, work, arrival)
    except InputError as error:
        return _quiz_page(visit, str(error))


def _receipt(visit: Sitting) -> Response:
    standing = visit.standing
    work = next((each for each in standing.attempts if each.id == visit.request.path_params["receipt"]), None)
    if work is None:
        raise HTTPException(404, "You have no hand-in with that receipt.")
    texts = {name: typed_of(work.answers[name]) for name in filled(work)}
    said = _readings(visit, {name: work.answers[name] for name in texts if name in standing.sheet.parts})
    doubts = [each for each in said.values() if each.look == "unreadable"]
    with visit.quiz.desk.reading() as cases:
        late = cases.lateness(standing.student, work).days
    return visit.page("receipt", work=work, texts=texts, doubts=doubts, late=late)


def _marks(visit: Sitting) -> Response:
    standing, desk, student = visit.standing, visit.quiz.desk, visit.student
    if visit.is_post:
        part, reason = visit.text("part"), visit.text("reason")
        if not standing.has_marks or part not in standing.sheet.parts or not 0 < len(reason) <= LONGEST_APPEAL:
            raise InputError(f"Choose a part that has marks, and say why in at most {LONGEST_APPEAL:,} characters.")
        visit.site.hand_ins.count(visit.who)
        desk.record("ask for a second look", student, lambda _: [Appealed(student, part, reason)], lasting=True)
        return go(f"{visit.home}/marks#again")
    lane, folder = visit.site.lanes.marks, visit.quiz.folder
    body = lane.run(visit.who, papers.marks_page, folder, visit.student) if standing.has_marks else ""
    with desk.reading() as cases:
        appeals = {part: text for (whose, part), text in cases.state.appeals.items() if whose == student}
        waiting = [part for part in appeals if (student, part) in cases.state.waiting]
    return visit.page("marks", feedback=body, appeals=appeals, waiting=waiting, longest=LONGEST_APPEAL)


_HOME = "/quiz/{quiz}/{student}"
ROUTES = [
    route(_HOME, _student, _quiz, "GET POST"),
    route(f"{_HOME}/notebook", _student, _notebook, "GET POST", MAX_FILE >> 20),
    route(f"{_HOME}/receipt/{{receipt}}", _student, _receipt),
    route(f"{_HOME}/marks", _student, _marks, "GET POST"),
]
