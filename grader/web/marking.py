"""Gather what a TA sees of an item in the queue, of one student, and of the class, and record their decisions.

These may mark work or draw figures, so they run in worker processes. The pages are in reviewing.py and students.py. A
token is a digest of what a page showed; a decision that comes with an old one is refused.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from grader.operations.history import Event, students_history
from grader.operations.live import live_at
from grader.operations.opening import open_quiz
from grader.reports import class_report
from grader.store.asking import Changed
from grader.store.facts import FILE, Decision
from grader.store.key import Questions
from grader.store.origins import SCAN
from grader.store.results import PartResult, Result, read_results
from grader.web.handwriting import OnPaper, check_transcript, on_paper, script_of
from grader.web.queue import Item, plain
from problems.errors import InputError
from problems.questions.question import Question
from templates.media.html import html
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
    got: PartResult | None  # none if nothing could be read
    token: str
    question: Markup
    key: Markup
    mistakes: Markup
    solution: Markup
    others: dict[str, str]  # their answers to the question's other parts
    twins: list[Twin]
    paper: OnPaper | None


def _question_of(questions: Questions, part: str) -> Question:
    return next(question for question in questions.values() if part in question.parts)


def is_open(folder: Path, item: Item) -> bool:
    """Return whether an item still needs a person, by the records as they are now."""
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


def _twins(folder: Path, part: str, answer: str, question: Question, students: Sequence[str]) -> list[Twin]:
    """Return those of these students whose answer to the part is still this one, and still waits."""
    twins = []
    for student in students[:MOST_TWINS]:
        view = live_at(folder).view(student)
        part_result, theirs = view.result.parts.get(part), _question_of(view.questions, part)
        if part_result and part_result.review and plain(part_result.typed) == plain(answer):
            twins.append(Twin(student, view.tokens[part], same_data=theirs == question))
    return twins


def shown(folder: Path, item: Item, alike: Sequence[str]) -> ItemView:
    """Return the view of an item. `alike` are the students who may have the same answer."""
    live, part = live_at(folder), item.part
    view = live.view(item.student)
    question, parts = _question_of(live.sheet.whole(view.questions), part), view.result.parts
    wording, part_result = Wording(question, live.sheet.decimals), parts.get(part)
    with live.reading() as cases:
        script = script_of(cases, item.student)
    twins = []
    if part_result and part_result.review and not script:
        twins = _twins(folder, part, part_result.typed, _question_of(view.questions, part), alike)
    return ItemView(
        name=view.result.name,
        got=part_result,
        token=view.tokens[part],
        question=html([*wording.situation(), *wording.prompt(part)]),
        key=html(wording.answer(part) if part in wording.keyed else []),
        mistakes=html(wording.mistakes(part, part_result.mistakes) if part_result else []),
        solution=html(wording.solution()),
        others={name: parts[name].typed for name in question.parts if name != part and name in parts},
        twins=twins,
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
