"""Drawing a practice question, and showing it as HTML. These run in worker processes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import NamedTuple

import msgspec
from markupsafe import Markup

from grader.kinds import find_kind
from grader.store.key import Sheet
from grader.store.variants import data_digest
from grader.student import aiming
from grader.student.checking import check_answers
from grader.student.coaching import Coach
from grader.web.inputs import Input, input_for
from grader.web.papers import Said, as_typed, said_of
from problems.drawing.variant import Recipe
from problems.questions.marking import DECIMALS
from problems.questions.question import Question
from problems.questions.stated import settings_of
from problems.topics import ANY_WEEK
from templates.figures.scene import Scene
from templates.media.html import html
from templates.passage import steps, without_figures
from templates.wording import Wording

PART = "answer"


class Pick(NamedTuple):
    """All that decides a practice question, so that its address is enough to draw it again."""

    kind: str
    ask: str
    week: int
    difficulty: str
    number: int


class Drawn(NamedTuple):
    pick: Pick  # with its ask
    digest: str  # of its data, to tell it from graded variants
    question: bytes  # as JSON, with its words and its key


@dataclass(frozen=True)
class Work:
    """How far a student has got with a question."""

    texts: Mapping[str, str]
    is_checked: bool = False
    is_hinted: bool = False
    steps: int = 0  # how many of the solution's they have asked for

    @property
    def is_helped(self) -> bool:
        return self.is_hinted or self.steps > 0


class Tried(NamedTuple):
    """What an answer to one part shows. `is_right` is None where it is blank or could not be read."""

    ask: str
    is_right: bool | None
    made: tuple[str, ...]
    catches: tuple[str, ...]


@dataclass(frozen=True)
class Exercise:
    """A practice question as a page shows it, with only the help that has been asked for."""

    situation: Markup
    prompts: dict[str, Markup]
    inputs: dict[str, Input]
    rounding: Markup
    said: dict[str, Said]
    tried: dict[str, Tried]
    hint: Markup
    steps: list[Markup]
    answers: Markup  # once it is solved, or the last step has been shown


def _recipe(pick: Pick) -> Recipe:
    kind = find_kind(pick.kind).kind
    stated = {"difficulty": pick.difficulty, **({"week": pick.week} if pick.kind in ANY_WEEK else {})}
    return Recipe(PART, kind, settings_of(kind, [pick.ask], stated))


def drawn(pick: Pick, mistake: str = "") -> Drawn:
    """Return the question that a pick stands for. With a mistake, it is the next one whose data would show it."""
    pick = pick._replace(ask=pick.ask or Random(pick.number).choice(list(find_kind(pick.kind).kind.asks)))
    recipe = _recipe(pick)
    if mistake:
        numbers = range(pick.number, pick.number + aiming.MOST_DRAWS)
        pick = pick._replace(number=aiming.first_that_catches(recipe, pick.ask, mistake, numbers) or pick.number)
    variant = aiming.practice_variant(recipe, pick.number)
    question = Wording(variant.question, DECIMALS, (variant.given, variant.working)).finished().question
    return Drawn(pick, data_digest(pick.kind, msgspec.json.encode(question.given)), msgspec.json.encode(question))


@lru_cache(256)
def _opened(stored: bytes) -> tuple[Sheet, Wording]:
    question = msgspec.json.decode(stored, type=Question)
    return Sheet("practice", "Practice", "practice", DECIMALS, {PART: question}), Wording(question, DECIMALS)


def readings(stored: bytes, texts: Mapping[str, str]) -> dict[str, Said]:
    """Return how each text is read, with no word of whether it is right."""
    sheet, _ = _opened(stored)
    return said_of(sheet, as_typed({name: text for name, text in texts.items() if name in sheet.parts}), False)


def _tried(sheet: Sheet, texts: Mapping[str, str]) -> dict[str, Tried]:
    tried = {}
    for name, checked in check_answers(sheet, as_typed(texts)).parts.items():
        question, part, mark = checked.question, checked.part, checked.mark
        if mark is None or checked.state != "read" or mark.marks is None:
            tried[name] = Tried(part.ask, None, (), ())
        else:
            is_right = mark.verdict == "right"
            made = () if is_right else aiming.mistakes_shown(question, part, mark.mistakes, mark.read_as)
            tried[name] = Tried(part.ask, is_right, made, aiming.catches(question, part))
    return tried


def exercise(stored: bytes, work: Work) -> Exercise:
    sheet, wording = _opened(stored)
    parts, situation = wording.question.parts, wording.situation()
    texts = {name: work.texts.get(name, "") for name in parts}
    tried = _tried(sheet, texts if work.is_checked else {})
    inputs = {name: input_for(name, part, situation) for name, part in parts.items()}
    figures = sum(isinstance(block, Scene) for block in situation)
    if len(inputs) == figures == 1 and all(field.figure for field in inputs.values()):
        situation = without_figures(situation)  # it is shown beside the buttons
    every_step = steps(wording.solution())
    is_solved = all(part.is_right for part in tried.values()) or work.steps >= max(len(every_step), 1)
    return Exercise(
        html(situation),
        {name: html(wording.prompt(name)) for name in parts},
        inputs,
        html(wording.rounding()),
        said_of(sheet, as_typed(texts), work.is_checked),
        tried,
        html(wording.hint() or ["This question has no hint."]) if work.is_hinted else Markup(),
        [html(step) for step in every_step[: None if is_solved else work.steps]],
        html(Coach(wording).answers()) if is_solved else Markup(),
    )
