"""What a TA sees of an item, a student and the class. These run in worker processes."""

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
    student: str
    token: str
    same_data: bool


class ItemView(NamedTuple):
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
    live = live_at(folder)
    if not item.student:
        with live.reading() as cases:
            return any(concern.file == item.part for concern in cases.sorted.unidentified)
    if not live.course.person(item.student):
        return False
    result = live.view(item.student).result
    return bool(item.part in result.parts and result.parts[item.part].review if item.part else result.review)


def _twins(folder: Path, part: str, answer: str, question: Question, students: Sequence[str]) -> list[Twin]:
    twins = []
    for student in students[:MOST_TWINS]:
        view = live_at(folder).view(student)
        got, theirs = view.result.parts.get(part), _question_of(view.questions, part)
        if got and got.review and plain(got.typed) == plain(answer):
            same_data = (theirs.given, theirs.parts[part]) == (question.given, question.parts[part])
            twins.append(Twin(student, view.tokens[part], same_data))
    return twins


def shown(folder: Path, item: Item, alike: Sequence[str]) -> ItemView:
    live, part = live_at(folder), item.part
    view = live.view(item.student)
    question, parts = _question_of(live.sheet.whole(view.questions), part), view.result.parts
    wording, got = Wording(question, live.sheet.decimals), parts.get(part)
    with live.reading() as cases:
        script = script_of(cases, item.student)
    return ItemView(
        view.result.name,
        got,
        view.tokens[part],
        html([*wording.situation(), *wording.prompt(part)]),
        html(wording.answer(part) if part in wording.keyed else []),
        html(wording.mistakes(part, got.mistakes) if got else []),
        html(wording.solution()),
        {name: parts[name].typed for name in question.parts if name != part and name in parts},
        _twins(folder, part, got.typed, question, alike) if got and got.review and not script else [],
        on_paper(script, wording, part) if script else None,
    )


def decide(folder: Path, author: str, decisions: Sequence[tuple[Decision, str | None]]) -> None:
    live = live_at(folder)
    for said, _ in decisions:
        if said.transcript is not None:
            view = live.view(said.student)
            if view.result.origin.lms != SCAN:
                raise InputError("This answer is not on a scanned sheet.")
            check_transcript(_question_of(view.questions, said.part), said.part, said.transcript)
    live.decide(author, *decisions)


def decide_on_a_file(folder: Path, author: str, said: Decision, student: str, token: str) -> None:
    """Record which of a student's files counts, or set one aside, unless their files have changed since the page."""
    view = live_at(folder).view(student)
    with live_at(folder).reading() as cases:
        theirs = {*(attempt.file for attempt in cases.attempts(student)), *(one.file for one in view.result.review)}
    if view.tokens[FILE] != token or said.part.removeprefix(FILE) not in theirs:
        raise Changed(f"{student}'s files have changed since you saw them. Look at them again.")
    live_at(folder).decide(author, (said, None))


def dossier(folder: Path, student: str) -> tuple[Result, dict[str, str], dict[str, str], list[Event]]:
    """Return a student's result, its tokens, the right answers and the student's history."""
    view = live_at(folder).view(student)
    right = {name: part.text for question in view.questions.values() for name, part in question.parts.items()}
    return view.result, view.tokens, right, students_history(open_quiz(folder), student).events


def report(folder: Path) -> str:
    """Return the class report, with a link for every student, whether or not they have a feedback page."""
    variants = open_quiz(folder).variants
    return class_report.page(variants, read_results(folder, variants.sheet.quiz), variants.students)
