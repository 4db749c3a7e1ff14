"""The page on which a student answers a quiz online: starting it, saving, checking and handing in.

The rules are in `operations/live.py` and `grading/access.py`. This module reads the form, calls those, and shows the
outcome. A form that cannot be taken whole is shown again with what was typed, so that nothing is lost.
"""

from collections.abc import Mapping
from secrets import token_hex

from msgspec.structs import replace
from starlette.responses import JSONResponse, Response

from grader.grading.cases import Cases
from grader.grading.saved_work import (
    AnswerForm,
    as_draft,
    boxes_ever_shown,
    has_changed_since,
    in_present_boxes,
    is_blank,
    saved_texts,
)
from grader.matching.choosing import answered_parts
from grader.store import clock
from grader.store.answers import typed_of
from grader.store.asking import Changed
from grader.store.drafts import Draft
from grader.store.origins import TYPED
from grader.store.results import Attempt
from grader.web import papers
from grader.web.papers import as_typed
from grader.web.receipts import go_to_receipt
from grader.web.student_visits import HOME, StudentVisit, read_answers, student_visit
from grader.web.visits import LONGEST_TEXT, redirect_to, route
from problems.errors import InputError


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


def _answers_that_count(cases: Cases, student: str, work: Attempt, code: str) -> tuple[dict[str, str], dict[str, str]]:
    """Return the answers of a hand-in that fit the questions of this code, and those that were given on other data."""
    shown = {part: typed_of(work.answers[part]) for part in answered_parts(work)}
    draft = as_draft(replace(work, variant=work.variant or code), cases.variants)
    fitting, _ = saved_texts(cases.variants, student, draft, code)
    return {part: shown[part] for part in fitting}, {part: shown[part] for part in shown if part not in fitting}


def quiz_page(
    visit: StudentVisit,
    problem: str = "",
    status: int = 200,
    *,
    in_full: bool = False,
    sent: AnswerForm | None = None,
    blanks: list[str] | None = None,
) -> Response:
    """Return the page of the quiz as it is now, or its cover if the student may not see the questions.

    `problem` is an error to show at the top. With `in_full`, the answers are checked and not only read. `sent` is a
    form that was not taken whole, whose refused texts are shown again. `blanks` are the unanswered parts of a hand-in
    that the student is asked to confirm.
    """
    vars(visit).pop("standing", None)  # it is cached, and the request may just have changed it
    standing, live, student = visit.standing, visit.quiz.live, visit.student
    # `handed_in` is the attempt that counts, or None. `access` says what the student may see and do now.
    access, handed_in = standing.access, standing.counting
    ends_in = int((access.ends - clock.now()).total_seconds()) if access.ends and standing.may_hand_in else None
    if not access.sees_questions:
        return visit.page("cover", status, problem=problem)
    (variant, stored), draft = visit.variant, live.draft(student)
    live.start(student)
    with live.reading() as cases:
        # The saved answers that fit the present questions, and those that were typed for questions since edited.
        texts, earlier = saved_texts(cases.variants, student, draft, variant.code)
        changed = set(has_changed_since(cases, student, sent)) if sent else set()
        changed |= _changed_since_answered(cases, student, draft, texts)
        # Once they can no longer type, the page shows what was handed in, and not what was saved.
        if handed_in and not access.may_type:
            texts, earlier = _answers_that_count(cases, student, handed_in, variant.code)
        kept, revision = texts | earlier, cases.variants.revision.number
        texts = {part: text for part, text in texts.items() if part in standing.sheet.parts}
        earlier = in_present_boxes(cases.variants, texts, earlier)
    refused = {part: text for part, text in sent.texts.items() if text != kept.get(part, "")} if sent else {}
    return visit.page(
        "quiz",
        status,
        problem=problem,
        paper=visit.site.pools.pages.run(visit.who, papers.paper, standing.sheet, stored),
        made_from={"variant": variant.code, "revision": revision, "page": token_hex(4)},
        texts=texts,
        said=read_answers(visit, as_typed(texts), in_full) if access.may_type else {},
        # What counts is a file, and not answers that were typed here.
        is_elsewhere=bool(handed_in and not handed_in.file.endswith(TYPED)),
        # The saved answers differ from those that were handed in.
        is_ahead=bool(handed_in and draft.is_pending and kept != answered_parts(handed_in)),
        earlier=earlier,
        changed=changed if access.may_type else set(),
        refused={part: text for part, text in refused.items() if not is_blank(standing.sheet, part, text)},
        blanks=blanks,
        ends_in=ends_in,
        longest=LONGEST_TEXT,
    )


def _form(visit: StudentVisit) -> AnswerForm:
    """Return the answers that a form sent, with what each box held before and which variant the page showed."""
    present = visit.standing.sheet.parts
    with visit.quiz.live.reading() as cases:
        boxes = {**present, **boxes_ever_shown(cases.variants)}  # the page may be from before an edit
    # A hidden field "was.NAME" holds what each box had when the page was made.
    parts = [name for name in boxes if name in visit.form or f"was.{name}" in visit.form]
    return AnswerForm(
        {name: visit.text(name) for name in parts},
        {name: visit.text(f"was.{name}") for name in parts if f"was.{name}" in visit.form},
        visit.text("made.variant")[:20],
        visit.number("made.revision"),
        visit.text("made.page")[:30],
    )


def _blanks_to_confirm(visit: StudentVisit, form: AnswerForm) -> list[str]:
    """Return the blank parts of a hand-in that would be final or late, unless the student has confirmed it."""
    standing = visit.standing
    if visit.text("confirmed") or not (standing.policy.attempt == "first" or standing.access.is_late):
        return []
    saved = {part: answer.text for part, answer in visit.quiz.live.draft(visit.student).answers.items()}
    texts, sheet = saved | dict(form.texts), standing.sheet
    blanks = [part for part in sheet.parts if is_blank(sheet, part, texts.get(part, ""))]
    # If every part is blank there is nothing to confirm.
    return blanks if len(blanks) < len(sheet.parts) and standing.access.may_type else []


def _would_turn_late_unawares(visit: StudentVisit) -> bool:
    """Return whether a save would put a penalty on work that was in time, from a page that gives no warning of it."""
    standing = visit.standing
    costs_marks = standing.access.is_late and standing.policy.late_penalty != "0"
    return costs_marks and standing.counting is not None and visit.text("made.period") == "open"


def _autosave(visit: StudentVisit, form: AnswerForm) -> Response:
    """Save some boxes for the page's script. Names that start with a dot tell it of what has changed elsewhere."""
    if _would_turn_late_unawares(visit):
        raise Changed("The due date has passed since you opened this page. Load it again to change your answers.")
    newer = visit.quiz.live.save(visit.student, form)
    with visit.quiz.live.reading() as cases:
        changed = has_changed_since(cases, visit.student, form)
    news = {".newer": newer} if newer else {}
    texts = {part: text for part, text in {**form.texts, **newer}.items() if part in visit.standing.sheet.parts}
    messages = read_answers(visit, as_typed(texts))
    return JSONResponse({**messages, **news, **({".changed": changed} if changed else {})})


def _quiz_request(visit: StudentVisit) -> Response:
    """Show the quiz, or do what its form asks: start, save some boxes, check, or hand in."""
    if not visit.is_post:
        return quiz_page(visit, in_full="checked" in visit.request.query_params)
    live, action, form = visit.quiz.live, visit.text("do"), _form(visit)
    if action == "read":
        return _autosave(visit, form)
    try:
        if action == "start":
            visit.site.hand_ins.count(visit.who)  # so that a password cannot be guessed
            live.start(visit.student, visit.text("password"))
            return redirect_to(visit.home)
        blanks = _blanks_to_confirm(visit, form) if action == "hand in" else []
        if action == "hand in" and not blanks:
            visit.site.hand_ins.count(visit.who)
            return go_to_receipt(visit, live.hand_in(visit.student, form))
        # `save` returns the boxes that another page has changed since this one was made.
        if live.save(visit.student, form):
            raise Changed("Some answers have been changed on another page. Those stand, and are shown here.")
    except InputError as error:
        return quiz_page(visit, str(error), 409 if isinstance(error, Changed) else 400, sent=form)
    with live.reading() as cases:
        has_changed = has_changed_since(cases, visit.student, form)
    if blanks or has_changed:
        return quiz_page(visit, sent=form, blanks=blanks)
    # The page opens at its first answer that is code, if it has one.
    code = next((f"#{name}" for name, part in visit.standing.sheet.parts.items() if part.code), "")
    return redirect_to(f"{visit.home}?checked=1{code}")


ROUTES = [route(HOME, student_visit, _quiz_request, "GET POST")]
