"""Answers that are typed in the browser: how a form changes the saved draft, and how a draft becomes an attempt.

A student may have two pages open, and the quiz may be edited while they type. So each saved answer remembers the
variant (`code`) and the revision that it was typed for, and each form says what it was made from. An answer is kept
even if an edit takes its box away, since it is marked on the question that it was typed for.

The page sends its boxes as an `AnswerForm` while the student types, and `merged` folds each form into their `Draft`.
When they hand in, `as_attempt` turns the draft into an attempt, which is then marked like a notebook. If their time
ends first, `due_to_be_handed_in` does that for them.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from grader.grading.access import access_of, is_late_at
from grader.grading.cases import Cases
from grader.grading.issued import as_shown
from grader.matching.choosing import answered_parts
from grader.reading.notebook.answers import UNTOUCHED
from grader.store import clock
from grader.store.answers import Answer
from grader.store.asking import Changed
from grader.store.drafts import Draft, SavedAnswer
from grader.store.facts import NOBODY, Received
from grader.store.ids import digest_of
from grader.store.key import Sheet, questions_of
from grader.store.origins import TYPED, WEB, Origin
from grader.store.results import Attempt, Channel
from grader.store.variants import Variants


@dataclass(frozen=True)
class AnswerForm:
    """The boxes of a quiz page, and what that page was made from. Whatever it does not say is taken to be current."""

    texts: Mapping[str, str]
    was: Mapping[str, str] = field(default_factory=dict)  # each box's text as the page last had it from the server
    variant: str = ""
    revision: int = 0
    page: str = ""  # which open page it is, and after a dot how many times that page has sent its boxes


def is_blank(sheet: Sheet, part: str, text: str) -> bool:
    """Return whether a box is empty, or holds only the code that it started with."""
    code = sheet.parts[part].code if part in sheet.parts else None
    return text in UNTOUCHED or (code is not None and text == code.starter.strip())


def boxes_ever_shown(variants: Variants) -> dict[str, str]:
    """Return the name of the question of each part that the quiz has now, or had before an edit."""
    now = variants.revision
    earlier = (revision for revision in variants.revisions.values() if revision.number >= now.first_shown)
    return {
        part: name
        for revision in (*earlier, now)
        for name, question in revision.sheet.outline.items()
        for part in question.parts
    }


def parts_alike(variants: Variants, student: str, code: str, other: str) -> set[str]:
    """Return the parts that ask the same under two of a student's codes, so that one answer fits both."""
    if code == other:
        return set(variants.sheet.parts)
    codes = variants.by_code(student)
    if not (code in codes and other in codes) or codes[code].sitting != codes[other].sitting:
        return set()
    ours, theirs = (questions_of(variants.stored(codes[name])) for name in (code, other))
    our_origins, their_origins = (variants.origins(codes[name]) for name in (code, other))
    names = (name for name in ours if name in theirs and our_origins[name] == their_origins[name])
    alike = (name for name in names if as_shown(ours[name]) == as_shown(theirs[name]))
    return {part for name in alike for part in ours[name].parts if part in theirs[name].parts}


def saved_texts(variants: Variants, student: str, draft: Draft, code: str) -> tuple[dict[str, str], dict[str, str]]:
    """Return the saved answers that fit the questions of this code, and those that were typed for earlier questions."""
    sheet, codes = variants.sheet, variants.by_code(student)
    typed_for = {saved.variant for saved in draft.answers.values()}
    alike = {other: parts_alike(variants, student, code, other) for other in typed_for}
    fitting, earlier = {}, {}
    for part, saved in draft.answers.items():
        if is_blank(sheet, part, saved.text):
            continue
        if saved.variant == code or part in alike[saved.variant]:
            fitting[part] = saved.text
        elif saved.variant in codes and codes[saved.variant].sitting == codes[code].sitting:
            earlier[part] = saved.text
    return fitting, earlier


def in_present_boxes(variants: Variants, fitting: Collection[str], earlier: Mapping[str, str]) -> dict[str, str]:
    """Return answers to earlier questions under the boxes where a page tells of them.

    An answer whose box has gone is told of at the top of its question, until the student answers that again.
    """
    outline, question_of, shown = variants.sheet.outline, boxes_ever_shown(variants), dict[str, list[str]]()
    for part, text in earlier.items():
        boxes = outline[question_of[part]].parts if question_of.get(part) in outline else {}
        if part in boxes:
            shown.setdefault(part, []).append(text)
        elif boxes and boxes.keys().isdisjoint(fitting):
            shown.setdefault(next(iter(boxes)), []).append(text)
    return {box: "; ".join(texts) for box, texts in shown.items()}


def _comes_after(page: str, other: str) -> bool:
    """Return whether these are two sendings by one page, in this order. A slow network may swap them."""
    (page_id, _, count), (other_id, _, other_count) = page.partition("."), other.partition(".")
    is_one_page = page_id != "" and page_id == other_id
    return is_one_page and (len(count), count) >= (len(other_count), other_count)  # this orders digits as numbers


def merged(variants: Variants, student: str, draft: Draft, form: AnswerForm) -> tuple[Draft, dict[str, str]]:
    """Return the draft with a form's changes, and the saved text of each box that another page has changed since.

    Such a box keeps what is saved, so that a form which is out of date never overwrites something newer.
    """
    current, sheet = variants.current(student), variants.sheet
    code, revision = form.variant or current.code, form.revision or variants.revision.number
    shown = variants.by_code(student).get(code)
    if shown is None or shown.sitting != current.sitting:
        raise Changed("You have been given other questions since this page was opened, so it was not saved.")
    fitting, _ = saved_texts(variants, student, draft, code)
    answers, newer = dict(draft.answers), {}
    for part, typed in form.texts.items():
        saved, stored = draft.answers.get(part), fitting.get(part, "")
        text, was = (
            "" if is_blank(sheet, part, box_text) else box_text for box_text in (typed, form.was.get(part, stored))
        )
        if text == stored:
            continue
        # The saved answer wins if it was typed for a later revision's question. It also wins if this page last saw
        # other text in the box, unless it was this page that saved it.
        is_for_later_data = saved is not None and saved.text and not stored and saved.revision > revision
        is_own = saved is not None and _comes_after(form.page, saved.page)
        if saved and (is_for_later_data or (stored != was and not is_own)):
            newer[part] = saved.text
        else:
            answers[part] = SavedAnswer(text, code, revision, form.page)
    if answers == draft.answers:
        return draft, newer
    # Once the student has answered the present questions, an older page does not take them back to earlier ones.
    newest_code = current.code if draft.variant == current.code else code
    return Draft(answers, newest_code, clock.timestamp(), is_pending=True), newer


def has_changed_since(cases: Cases, student: str, form: AnswerForm) -> list[str]:
    """Return the questions that are new, reworded or on other data since a page was made."""
    variants = cases.variants
    code, shown = variants.current(student).code, form.revision or variants.revision.number
    alike = parts_alike(variants, student, code, form.variant or code)
    first, last = sorted((shown, variants.revision.number))
    reworded = {name for number, edit in variants.revisions.items() if first < number <= last for name in edit.reworded}
    return [name for name, question in cases.sheet.outline.items() if name in reworded or question.parts.keys() - alike]


def as_attempt(variants: Variants, student: str, draft: Draft, code: str) -> Attempt:
    """Return saved answers as an attempt on this code. A question with only earlier answers keeps its earlier data."""
    texts, earlier = saved_texts(variants, student, draft, code)
    # `elsewhere` will have the code of each question whose only answers were typed for earlier data.
    question_of, elsewhere = boxes_ever_shown(variants), {}
    answered = {question_of.get(part) for part in texts}
    for name in dict.fromkeys(question_of.values()):
        kept = [part for part in earlier if question_of.get(part) == name]
        if kept and name not in answered:
            elsewhere[name] = max((draft.answers[part] for part in kept), key=lambda saved: saved.revision).variant
            on_those_data, _ = saved_texts(variants, student, draft, elsewhere[name])
            texts |= {part: on_those_data[part] for part in kept if part in on_those_data}
    boxes = [*variants.sheet.parts, *variants.replaced_parts(), *texts]
    answers = {part: Answer(texts.get(part, ""), in_cell=False) for part in boxes}
    return Attempt(TYPED, variant=code, variants=elsewhere, answers=answers)


def as_draft(attempt: Attempt, variants: Variants) -> Draft:
    """Return the draft from which an attempt of typed answers was made, as it stood once that was handed in."""
    question_of = boxes_ever_shown(variants)
    answers = {
        part: SavedAnswer(text, attempt.variants.get(question_of.get(part, ""), attempt.variant), attempt.revision)
        for part, text in answered_parts(attempt).items()
    }
    return Draft(answers, attempt.variant, attempt.origin.time)


def received_online(cases: Cases, student: str, work: Attempt, channel: Channel, time: str) -> Received:
    """Return the fact that records work from the web app. Saved work has the same id in whichever process finds it."""
    run, origin = cases.state.last_run + 1, Origin(WEB, ids=(student,), time=time)
    attempt_id = digest_of(student, time, work, run if channel == "online" else 0)
    file = f"{WEB}/{student}/{attempt_id[:8]}/{work.file}"
    revision = cases.variants.revision.number
    return Received(replace(work, file=file, origin=origin, channel=channel, id=attempt_id, run=run, revision=revision))


def is_same_work(one: Attempt, other: Attempt) -> bool:
    """Return whether two attempts give the same answers to the same questions."""
    return (answered_parts(one), one.variant, one.variants) == (answered_parts(other), other.variant, other.variants)


def _last_typed(cases: Cases, student: str) -> Attempt | None:
    """Return the last attempt that was made of a student's typed answers, even if the staff have set it aside."""
    state = cases.state
    set_aside = (state.attempts.get(decision.about or "") for decision in state.decisions.get(NOBODY, {}).values())
    own = [*cases.attempts(student), *(work for work in set_aside if work and work.origin.ids == (student,))]
    return max((work for work in own if work.file.endswith(TYPED)), key=lambda work: work.run, default=None)


def due_to_be_handed_in(cases: Cases, drafts: Mapping[str, Draft], ending: Collection[str] = ()) -> Iterator[Received]:
    """Yield the saved work of each student whose time has ended, or whose due date has passed since they saved.

    `ending` has the students whose time ends now, whatever their dates say.
    """
    for student, draft in drafts.items():
        if student not in cases.students or not draft.is_pending:
            continue
        access = access_of(cases, student)
        # The due date has passed since they saved, so the work is handed in now to count as on time.
        was_in_time = access.is_late and not is_late_at(cases, student, cases.calendar.instant(draft.time))
        if access.phase not in ("finished", "closed") and not was_in_time and student not in ending:
            continue
        work, last = as_attempt(cases.variants, student, draft, draft.variant), _last_typed(cases, student)
        if answered_parts(work) and not (last and is_same_work(last, work)):
            fact = received_online(cases, student, work, "saved", draft.time)
            if fact.attempt.id not in cases.state.attempts:
                yield fact
