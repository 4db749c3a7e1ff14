"""A student's pages for answering a quiz: starting, saving, handing in, the notebook, and the receipt.

The rules are in `operations/live.py` and `grading/access.py`. These pages read the form, call those, and show the
outcome. A form that cannot be taken whole is shown again with what was typed, so that nothing is lost.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from logging import getLogger
from secrets import token_hex
from typing import Any
from urllib.parse import quote

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from grader.grading.cases import Cases
from grader.grading.saved_work import AnswerForm, has_changed_since, is_blank, saved_texts
from grader.matching.choosing import filled
from grader.reading.files import MAX_FILE
from grader.store import clock
from grader.store.answers import Answer, typed_of
from grader.store.asking import Changed
from grader.store.clock import Calendar
from grader.store.drafts import Draft
from grader.store.folder import KEY
from grader.store.ids import file_stem
from grader.store.origins import TYPED
from grader.store.results import Attempt
from grader.store.variants import StoredVariant, notebook_name
from grader.web import papers
from grader.web.papers import AnswerMessage, as_typed
from grader.web.quizzes import QuizStanding, ServedQuiz
from grader.web.visits import LONGEST_TEXT, Visit, go, person_in, route
from problems.errors import InputError

NO_LINK = "Open your own link to see this page. If it has been replaced, ask your teacher for the new one."
HOME = "/quiz/{quiz}/{student}"


@dataclass
class StudentVisit(Visit):
    """A student's request about one of their quizzes."""

    quiz: ServedQuiz
    student: str

    @cached_property
    def standing(self) -> QuizStanding:
        """Return where the student stands with the quiz. Refuse the request if it has not opened."""
        if not (found := self.quiz.standing(self.student)):
            raise HTTPException(403, NO_LINK)
        if found.access.phase == "before" and found.access.dates.opens:
            raise HTTPException(403, f"This quiz opens on {self.when(found.access.dates.opens)}.")
        return found

    @cached_property
    def variant(self) -> tuple[StoredVariant, bytes]:
        """Return the student's variant and its questions, which hold the key. A worker draws it on first use."""
        with self.quiz.live.reading() as cases:
            if not cases.variants.drawn(self.student):
                cases.variants.read_new_rows()
            if variant := cases.variants.drawn(self.student):
                return variant, cases.variants.stored(variant)
        self.site.pools.pages.run(self.who, papers.draw_for, self.quiz.folder, self.student)
        with self.quiz.live.reading() as cases:
            variant = cases.variants.current(self.student)
            return variant, cases.variants.stored(variant)

    @property
    def home(self) -> str:
        return self.quiz.home(self.student)

    @property
    def calendar(self) -> Calendar:
        return self.quiz.course.calendar

    def context(self) -> dict[str, Any]:
        return {"role": "student", "standing": self.standing, "home": self.home, "signed_in": self.standing.name}


def student_visit(request: Request) -> StudentVisit:
    """Admit a student to their own quiz page, and refuse anyone else."""
    served, quiz = request.app.state.site.quiz_at(request.path_params["quiz"])
    member = served and person_in(request, served)
    if not (quiz and member) or file_stem(member.id) != request.path_params["student"]:
        raise HTTPException(403, NO_LINK)
    return StudentVisit(request, f"{served.slug}/{member.id}", quiz, member.id)


def _readings(visit: StudentVisit, answers: dict[str, Answer], in_full: bool = False) -> dict[str, AnswerMessage]:
    """Return how each answer is read. An answer is kept and counts, whether or not there is time to read it now."""
    if not answers:
        return {}
    sheet, (variant, stored), pools = visit.standing.sheet, visit.variant, visit.site.pools
    pool = pools.code if in_full and any(part.code for part in sheet.parts.values()) else pools.readings
    # A reload and a receipt show what was read a moment ago.
    known = {} if in_full else visit.quiz.readings.setdefault(visit.student, {})
    read_from = {name: (variant.digest, sheet.mode, sheet.decimals, answer) for name, answer in answers.items()}
    messages = {name: known[name][1] for name in answers if name in known and known[name][0] == read_from[name]}
    new = {name: answer for name, answer in answers.items() if name not in messages}
    try:
        messages |= pool.run(visit.who, papers.readings, sheet, stored, new, in_full) if new else {}
        known |= {name: (read_from[name], messages[name]) for name in new}
        return {name: messages[name] for name in answers}
    except HTTPException as error:
        reason = error.detail
    except Exception:  # our own bug must not keep a student from their quiz
        getLogger(__name__).exception("kmquiz failed to read an answer")
        reason = "kmquiz failed on it, which is not your fault."
    return dict.fromkeys(answers, AnswerMessage("busy", Markup("<p>Saved, but not read. %s</p>") % reason))


def _changed_since_answered(cases: Cases, student: str, draft: Draft, texts: Mapping[str, str]) -> set[str]:
    """Return the questions whose words have changed since one of their answers was typed."""
    typed_under = {part: draft.answers[part].revision for part in texts}
    changed_since = {
        revision: has_changed_since(cases, student, AnswerForm({}, revision=revision))
        for revision in set(typed_under.values())
    }
    return {
        name
        for part, revision in typed_under.items()
        for name in changed_since[revision]
        if part in cases.sheet.outline[name].parts
    }


def _quiz_page(
    visit: StudentVisit,
    problem: str = "",
    status: int = 200,
    *,
    in_full: bool = False,
    sent: AnswerForm | None = None,
    blanks: list[str] | None = None,
) -> Response:
    """Return the quiz as it is now. `sent` is a form that was not taken whole, and `blanks` ask for a confirmation."""
    vars(visit).pop("standing", None)  # it is cached, and the request may just have changed it
    standing, live, student = visit.standing, visit.quiz.live, visit.student
    access, handed_in = standing.access, standing.counting
    ends_in = int((access.ends - clock.now()).total_seconds()) if access.ends and standing.may_hand_in else None
    if not access.sees_questions:
        return visit.page("cover", status, problem=problem)
    (variant, stored), draft = visit.variant, live.draft(student)
    live.start(student)
    with live.reading() as cases:
        texts, earlier = saved_texts(cases.variants, student, draft, variant.code)
        changed = set(has_changed_since(cases, student, sent)) if sent else set()
        changed |= _changed_since_answered(cases, student, draft, texts)
        revision = cases.variants.revision.number
    if handed_in and not access.may_type:
        shown = {name: typed_of(handed_in.answers[name]) for name in filled(handed_in)}
        texts, earlier = (shown, {}) if handed_in.variant in ("", variant.code) else ({}, shown)
    kept = texts | earlier
    refused = {part: text for part, text in sent.texts.items() if text != kept.get(part, "")} if sent else {}
    return visit.page(
        "quiz",
        status,
        problem=problem,
        paper=visit.site.pools.pages.run(visit.who, papers.paper, standing.sheet, stored),
        made_from={"variant": variant.code, "revision": revision, "page": token_hex(4)},
        texts=texts,
        said=_readings(visit, as_typed(texts), in_full) if access.may_type else {},
        is_elsewhere=bool(handed_in and not handed_in.file.endswith(TYPED)),
        is_ahead=bool(handed_in and draft.is_pending and kept != filled(handed_in)),
        earlier=earlier,
        changed=changed if access.may_type else set(),
        refused={part: text for part, text in refused.items() if not is_blank(standing.sheet, part, text)},
        blanks=blanks,
        ends_in=ends_in,
        longest=LONGEST_TEXT,
    )


def _form(visit: StudentVisit) -> AnswerForm:
    """Return the answers that a form sent, with what each box held before and which variant the page showed."""
    parts = [name for name in visit.standing.sheet.parts if name in visit.form or f"was.{name}" in visit.form]
    return AnswerForm(
        {name: visit.text(name) for name in parts},
        {name: visit.text(f"was.{name}") for name in parts if f"was.{name}" in visit.form},
        visit.text("made.variant")[:20],
        visit.number("made.revision"),
        visit.text("made.page")[:30],
    )


def _to_receipt(visit: StudentVisit, attempt: Attempt) -> Response:
    return go(f"{visit.home}/receipt/{attempt.id}")


def _blanks_to_confirm(visit: StudentVisit, form: AnswerForm) -> list[str]:
    """Return the blank parts of a hand-in that would be final or late, unless the student has confirmed it."""
    standing = visit.standing
    if visit.text("confirmed") or not (standing.policy.attempt == "first" or standing.access.is_late):
        return []
    saved = {part: answer.text for part, answer in visit.quiz.live.draft(visit.student).answers.items()}
    texts, sheet = saved | dict(form.texts), standing.sheet
    blanks = [part for part in sheet.parts if is_blank(sheet, part, texts.get(part, ""))]
    return blanks if len(blanks) < len(sheet.parts) and standing.access.may_type else []


def _autosave(visit: StudentVisit, form: AnswerForm) -> Response:
    """Save some boxes for the page's script. Names that start with a dot tell it of what has changed elsewhere."""
    newer = visit.quiz.live.save(visit.student, form)
    with visit.quiz.live.reading() as cases:
        changed = has_changed_since(cases, visit.student, form)
    news = {".newer": newer} if newer else {}
    messages = _readings(visit, as_typed({**form.texts, **newer}))
    return JSONResponse({**messages, **news, **({".changed": changed} if changed else {})})


def _quiz_request(visit: StudentVisit) -> Response:
    """Show the quiz, or do what its form asks: start, save some boxes, check, or hand in."""
    if not visit.is_post:
        return _quiz_page(visit, in_full="checked" in visit.request.query_params)
    live, action, form = visit.quiz.live, visit.text("do"), _form(visit)
    if action == "read":
        return _autosave(visit, form)
    try:
        if action == "start":
            visit.site.hand_ins.count(visit.who)  # so that a password cannot be guessed
            live.start(visit.student, visit.text("password"))
            return go(visit.home)
        blanks = _blanks_to_confirm(visit, form) if action == "hand in" else []
        if action == "hand in" and not blanks:
            visit.site.hand_ins.count(visit.who)
            return _to_receipt(visit, live.hand_in(visit.student, form))
        if live.save(visit.student, form):
            raise Changed("Some answers have been changed on another page. Those stand, and are shown here.")
    except InputError as error:
        return _quiz_page(visit, str(error), 409 if isinstance(error, Changed) else 400, sent=form)
    with live.reading() as cases:
        has_changed = has_changed_since(cases, visit.student, form)
    if blanks or has_changed:
        return _quiz_page(visit, sent=form, blanks=blanks)
    code = next((f"#{name}" for name, part in visit.standing.sheet.parts.items() if part.code), "")
    return go(f"{visit.home}?checked=1{code}")


def _download_notebook(visit: StudentVisit) -> Response:
    """Send the student's notebook, which starts their time."""
    if not (visit.standing.access.sees_questions and "files" in visit.standing.policy.taken):
        raise HTTPException(403, visit.standing.access.why_not or "This quiz has no notebook.")
    variant, stored = visit.variant
    visit.quiz.live.start(visit.student, as_notebook=True)
    path = visit.quiz.folder / notebook_name(visit.student, variant.version)
    if path.is_file() and (visit.quiz.folder / KEY).exists():
        content = path.read_bytes()
    else:
        content = visit.site.pools.pages.run(
            visit.who, papers.notebook, visit.standing.sheet, visit.student, variant, stored
        )
    headers = {"content-disposition": f'attachment; filename="{visit.quiz.slug}-{path.name}"'}
    return Response(content, media_type="application/x-ipynb+json", headers=headers)


def _download_data_file(visit: StudentVisit) -> Response:
    """Send one of a programming question's data files."""
    if not visit.standing.access.sees_questions:
        raise HTTPException(403, visit.standing.access.why_not or "Start the quiz first.")
    part, name = visit.request.path_params["part"], visit.request.path_params["name"]
    content = visit.site.pools.pages.run(
        visit.who, papers.data_file, visit.standing.sheet, visit.variant[1], part, name
    )
    if content is None:
        raise HTTPException(404, "Your quiz has no such data file.")
    visit.quiz.live.start(visit.student)
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, media_type="application/octet-stream", headers=headers)


def _notebook_request(visit: StudentVisit) -> Response:
    """Send the student's notebook or, on a post, take theirs as a hand-in."""
    if not visit.is_post:
        return _download_notebook(visit)
    try:
        if len(files := visit.files("notebook")) != 1:
            raise InputError("Nothing was handed in. Choose your notebook first.")
        name, data, arrival = files[0].filename or "", files[0].file.read(), clock.now()
        work = visit.site.pools.notebooks.run(visit.who, papers.notebook_from, visit.standing.sheet, name, data)
        visit.site.hand_ins.count(visit.who)
        return _to_receipt(visit, visit.quiz.live.hand_in_file(visit.student, work, arrival))
    except InputError as error:
        return _quiz_page(visit, str(error), 400)


def _receipt(visit: StudentVisit) -> Response:
    """Show what one hand-in held, whether it was late, and any answer in it that cannot be read."""
    standing = visit.standing
    work = next((attempt for attempt in standing.attempts if attempt.id == visit.request.path_params["receipt"]), None)
    if work is None:
        raise HTTPException(404, "You have no hand-in with that receipt.")
    texts = {name: typed_of(work.answers[name]) for name in filled(work)}
    messages = _readings(visit, {name: work.answers[name] for name in texts if name in standing.sheet.parts})
    doubts = [reading for reading in messages.values() if reading.look == "unreadable"]
    with visit.quiz.live.reading() as cases:
        late = cases.lateness(standing.student, work).days
    return visit.page("receipt", work=work, texts=texts, doubts=doubts, late=late)


ROUTES = [
    route(HOME, student_visit, _quiz_request, "GET POST"),
    route(f"{HOME}/notebook", student_visit, _notebook_request, "GET POST", MAX_FILE >> 20),
    route(f"{HOME}/data/{{part}}/{{name}}", student_visit, _download_data_file),
    route(f"{HOME}/receipt/{{receipt}}", student_visit, _receipt),
]
