"""Gather what a TA sees of an item in the queue, of one student, and of the class, and record their decisions.

These may mark work or draw figures, so they run in worker processes. The pages are in reviewing.py and students.py. A
token is a digest of what a page showed; a decision that comes with an old one is refused.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from grader.grading.cases import Cases
from grader.grading.issued import issued_to
from grader.matching.choosing import code_of
from grader.operations.history import Event, students_history
from grader.operations.live import LiveQuiz, View, live_at
from grader.operations.opening import open_quiz
from grader.reading.notebook.written_answers import PICTURE
from grader.reports import class_report
from grader.store.answers import Answer
from grader.store.asking import Changed
from grader.store.facts import FILE, Decision
from grader.store.key import Questions, questions_of
from grader.store.origins import SCAN
from grader.store.results import PartResult, Result, read_results
from grader.web.handwriting import OnPaper, check_transcript, on_paper, script_of
from grader.web.queue import Item, plain
from problems.errors import InputError
from problems.questions.question import Question
from templates.media.html import html
from templates.passage import Block, part_title
from templates.wording import Wording

MOST_TWINS = 500


class Twin(NamedTuple):
    """Another student who waits for review with the very same answer to a part."""

    student: str
    token: str
    same_data: bool


class ItemView(NamedTuple):
    """One student's answer to one part, with all that a TA needs to decide it."""

    name: str
    got: PartResult | None  # None if nothing could be read
    token: str
    question: Markup
    is_replaced: bool  # the question that the student saw had no such part, so all of it is shown
    key: Markup
    mistakes: Markup
    solution: Markup
    others: dict[str, str]  # their answers to the question's other parts
    twins: list[Twin]
    paper: OnPaper | None


def _question_of(questions: Questions, part: str) -> Question:
    return next(question for question in questions.values() if part in question.parts)


def is_open(folder: Path, item: Item) -> bool:
    """Return whether an item still needs a person, by the records as they are now.

    An item with no student names a file that is nobody's, and one with no part is a student's whole hand-in.
    """
    live = live_at(folder)
    if not item.student:
        with live.reading() as cases:
            return any(concern.file == item.part for concern in cases.sorted.unidentified)
    if not live.course.person(item.student):
        return False
    result = live.view(item.student).result
    if not item.part:
        return bool(result.review)
    return item.part in result.parts and bool(result.parts[item.part].review)


def _all_that_is_judged(cases: Cases, view: View, student: str, part: str) -> object:
    """Return all that a marker judges an answer by, or None if it does not wait for one or is not all in its text.

    Two pictures have the same text, and so do two empty answers that each have something else written nearby.
    """
    part_result, attempt = view.result.parts.get(part), cases.state.attempts.get(view.result.attempt)
    if not (part_result and part_result.review and attempt) or script_of(cases, student):
        return None
    answer = attempt.answers.get(part, Answer(""))
    if answer.doubt or PICTURE in part_result.typed:
        return None
    return plain(part_result.typed), code_of(answer), part_result.review.reason


def _data_of(view: View, part: str) -> object:
    """Return what a part's key depends on: the question, and the student's answers from which the part follows."""
    question = _question_of(view.questions, part)
    return question, [plain(view.result.parts[earlier].typed) for earlier in question.parts[part].follows]


def _twins(live: LiveQuiz, item: Item, view: View, students: Sequence[str]) -> list[Twin]:
    """Return those of these students for whom a marker would see the same answer, in review for the same reason."""
    with live.reading() as cases:
        judged = _all_that_is_judged(cases, view, *item)
    twins = []
    for student in students[:MOST_TWINS] if judged else ():
        theirs = live.view(student)
        with live.reading() as cases:
            if _all_that_is_judged(cases, theirs, student, item.part) == judged:
                same_data = _data_of(theirs, item.part) == _data_of(view, item.part)
                twins.append(Twin(student, theirs.tokens[item.part], same_data))
    return twins


def _as_first_asked(cases: Cases, view: View, item: Item) -> Question | None:
    """Return the question that the student answered, if one with other parts has replaced it since."""
    issued = issued_to(cases.variants, item.student, cases.state.attempts.get(view.result.attempt))
    replaced = cases.sheet.whole(questions_of(issued.replaced)) if issued.replaced else {}
    return next((first for name, first in replaced.items() if item.part in cases.sheet.outline[name].parts), None)


def _question_and_key(wording: Wording, parts: Sequence[str]) -> tuple[Markup, Markup]:
    """Return the situation with these parts' prompts, and their right answers. Several parts are each named."""
    question, key = wording.situation(), list[Block]()
    for part in parts:
        title = [f"**{part_title(part)}**"] if len(parts) > 1 else []
        question = [*question, *title, *wording.prompt(part)]
        key += [*title, *wording.answer(part)] if part in wording.keyed else []
    return html(question), html(key)


def shown(folder: Path, item: Item, alike: Sequence[str]) -> ItemView:
    """Return the view of an item. `alike` are the students who may have the same answer."""
    live, part = live_at(folder), item.part
    view = live.view(item.student)
    question, parts = _question_of(live.sheet.whole(view.questions), part), view.result.parts
    wording, part_result = Wording(question, live.sheet.decimals), parts.get(part)
    with live.reading() as cases:
        script, first_asked = script_of(cases, item.student), _as_first_asked(cases, view, item)
    answered = Wording(first_asked, live.sheet.decimals) if first_asked else wording
    is_replaced = part not in answered.question.parts
    asked, key = _question_and_key(answered, list(answered.question.parts) if is_replaced else [part])
    return ItemView(
        name=view.result.name,
        got=part_result,
        token=view.tokens[part],
        question=asked,
        is_replaced=is_replaced,
        key=key,
        mistakes=html(wording.mistakes(part, part_result.mistakes) if part_result else []),
        solution=html(answered.solution()),
        others={name: parts[name].typed for name in answered.question.parts if name != part and name in parts},
        twins=[] if first_asked else _twins(live, item, view, alike),
        paper=on_paper(script, wording, part) if script else None,
    )


def decide(folder: Path, author: str, decisions: Sequence[tuple[Decision, str | None]]) -> None:
    """Record decisions, each with its token, as one change. A transcript that cannot be marked is refused."""
    live = live_at(folder)
    for decision, _ in decisions:
        if decision.transcript is not None:
            view = live.view(decision.student)
            if view.result.origin.lms != SCAN:
                raise InputError("This answer is not on a scanned sheet.")
            check_transcript(_question_of(view.questions, decision.part), decision.part, decision.transcript)
    live.decide(author, *decisions)


def decide_on_a_file(folder: Path, author: str, decision: Decision, student: str, token: str) -> None:
    """Record which of a student's files counts, or set one aside, unless their files have changed since the page."""
    view = live_at(folder).view(student)
    with live_at(folder).reading() as cases:
        theirs = {
            *(attempt.file for attempt in cases.attempts(student)),
            *(concern.file for concern in view.result.review),
        }
    # A decision about a file has "file:NAME" in place of a part, and `FILE` is that prefix.
    if view.tokens[FILE] != token or decision.part.removeprefix(FILE) not in theirs:
        raise Changed(f"{student}'s files have changed since you saw them. Look at them again.")
    live_at(folder).decide(author, (decision, None))


def dossier(folder: Path, student: str) -> tuple[Result, dict[str, str], dict[str, str], list[Event]]:
    """Return a student's result, its tokens, the right answers and the student's history."""
    view = live_at(folder).view(student)
    right = {name: part.text for question in view.questions.values() for name, part in question.parts.items()}
    return view.result, view.tokens, right, students_history(open_quiz(folder), student).events


def report(folder: Path) -> str:
    """Return the class report, with a link for every student, whether or not they have a feedback page."""
    variants = open_quiz(folder).variants
    return class_report.page(variants, read_results(folder, variants.sheet.quiz), variants.students)
