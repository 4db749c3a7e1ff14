"""Draw a practice question, check answers to it, and turn it into HTML.

These functions run in worker processes. The page itself is in exercise_page.py.

`drawn` makes a question from a built-in kind, and `redrawn` from a question of a quiz that is over. Either may be aimed
at a mistake that the student has made, by drawing until the data would show that mistake again. `exercise` then returns
what the page shows, after the student's answers and the help that they have asked for.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import NamedTuple

import msgspec
from markupsafe import Markup

from grader.issuing.quiz_file import quiz_of_revision
from grader.kinds import find_kind
from grader.store.key import Sheet, questions_of
from grader.store.revisions import Revision
from grader.store.variants import data_digest
from grader.student import aiming
from grader.student.checking import check_answers
from grader.student.coaching import Coach
from grader.student.mastery import Skill
from grader.student.skills import skill_of
from grader.web.papers import AnswerMessage, PosedQuestion, as_typed, messages_on, posed
from problems.drawing.variant import Recipe, draw
from problems.errors import InputError
from problems.questions.marking import DECIMALS
from problems.questions.question import Question
from problems.questions.stated import settings_of
from problems.topics import ANY_WEEK, DEFAULT_WEEK, weeks_of
from templates.media.html import html
from templates.passage import steps
from templates.wording import Wording

PART = "answer"  # the name that a practice question goes by


class Pick(NamedTuple):
    """The choices that decide a practice question, so that its address is enough to draw it again."""

    kind: str
    ask: str
    week: int
    difficulty: str
    number: int  # from which the seed of its data is made
    source: str = ""  # the quiz's question that it is drawn from, if it is not from its kind alone
    aim: str = ""  # a mistake that no data were found to show. A right answer still counts towards mending it


class PracticeQuestion(NamedTuple):
    """A practice question with its words and its key."""

    pick: Pick
    skill: Skill
    parts: tuple[str, ...]
    digest: str  # of its data, to tell it from graded variants
    statements: tuple[int, ...]  # the weeks whose true-or-false statements it draws on
    decimals: int
    question: bytes  # as JSON


@dataclass(frozen=True)
class Work:
    """A student's progress on one question."""

    texts: Mapping[str, str]
    is_checked: bool = False
    is_hinted: bool = False
    steps: int = 0  # how many of the solution's they have asked for

    @property
    def is_helped(self) -> bool:
        return self.is_hinted or self.steps > 0


class PartOutcome(NamedTuple):
    """The outcome of an answer to one part. `is_right` is None where it is blank or could not be read."""

    ask: str
    is_right: bool | None
    made: tuple[str, ...]  # the named mistakes that the answer shows
    catches: tuple[str, ...]  # the named mistakes that would have given a wrong answer on these data


@dataclass(frozen=True)
class Exercise:
    """A practice question as a page shows it, with only the help that has been asked for."""

    question: PosedQuestion
    said: dict[str, AnswerMessage]  # the message under each answer
    tried: dict[str, PartOutcome]
    hint: Markup
    steps: list[Markup]
    answers: Markup  # once it is solved, or the last step has been shown


def _aimed(pick: Pick, mistake: str, question_of: Callable[[int], Question]) -> Pick:
    """Return the pick with the first number, from its own on, whose data would show the mistake."""
    if not mistake:
        return pick
    numbers = range(pick.number, pick.number + aiming.MOST_DRAWS)
    found = aiming.first_that_catches(question_of, pick.ask, mistake, numbers)
    return pick._replace(aim=mistake) if found is None else pick._replace(number=found)


def _as_drawn(pick: Pick, wording: Wording) -> PracticeQuestion:
    """Return a worded question in the form that is kept, and passed between processes."""
    question = wording.question
    skill = skill_of(question, pick.source)
    return PracticeQuestion(
        pick._replace(kind=skill.kind, week=skill.week),
        skill,
        tuple(question.parts),
        data_digest(question.kind, msgspec.json.encode(question.given)),
        tuple(weeks_of(question.given.get("week", DEFAULT_WEEK))) if question.kind == "concept" else (),
        wording.decimals,
        msgspec.json.encode({PART: question}),
    )


def drawn(pick: Pick, mistake: str = "") -> PracticeQuestion:
    """Return the question that a pick stands for. With a mistake, it is the next one whose data would show it."""
    kind = find_kind(pick.kind).kind
    pick = pick._replace(ask=pick.ask or Random(pick.number).choice(list(kind.asks)))
    stated = {"difficulty": pick.difficulty, **({"week": pick.week} if pick.kind in ANY_WEEK else {})}
    recipe = Recipe(PART, kind, settings_of(kind, [pick.ask], stated))
    pick = _aimed(pick, mistake, lambda seed: draw(recipe, seed).question)
    variant = draw(recipe, aiming.practice_seed(pick.number))
    return _as_drawn(pick, Wording(variant.question, DECIMALS, (variant.given, variant.working)).finished())


def redrawn(pick: Pick, mistake: str, revision: Revision) -> PracticeQuestion:
    """Return a quiz's question as it was set, with other data. One whose data are fixed keeps them."""
    name = pick.source.rpartition(":")[2]
    entry = next(entry for entry in quiz_of_revision(revision).entries if entry.recipe.id == name)
    if entry.recipe.given is None:  # its data are drawn, and not fixed
        pick = _aimed(pick, mistake, lambda seed: entry.worded(seed).question)
    elif mistake:
        pick = pick._replace(aim=mistake)
    return _as_drawn(pick, entry.worded(aiming.practice_seed(pick.number)))


def offered(revision: Revision) -> list[str]:
    """Return the questions of a quiz that have `practice = true`, or none if it can no longer be read as issued."""
    try:
        return [entry.recipe.id for entry in quiz_of_revision(revision).entries if entry.practice]
    except InputError:
        return []


@lru_cache(256)
def _opened(question: bytes, decimals: int) -> tuple[Sheet, Wording]:
    """Return an encoded question as a sheet to check answers by, and its words."""
    outline = questions_of(question)
    return Sheet("practice", "Practice", "practice", decimals, outline), Wording(outline[PART], decimals)


def readings(question: PracticeQuestion, texts: Mapping[str, str]) -> dict[str, AnswerMessage]:
    """Return how each text is read, with no word of whether it is right."""
    sheet, _ = _opened(question.question, question.decimals)
    return messages_on(sheet, as_typed(texts), in_full=False)


def _tried(sheet: Sheet, texts: Mapping[str, str]) -> dict[str, PartOutcome]:
    """Return the outcome of each part, for these typed answers."""
    tried = {}
    for name, checked in check_answers(sheet, as_typed(texts)).parts.items():
        question, part, mark = checked.question, checked.part, checked.mark
        if mark is None or checked.state != "read" or mark.marks is None:
            tried[name] = PartOutcome(part.ask, None, (), ())
        else:
            is_right = mark.verdict == "right"
            mistakes = () if is_right else aiming.mistakes_shown(question, part, mark.mistakes, mark.read_as)
            tried[name] = PartOutcome(part.ask, is_right, mistakes, aiming.catches(question, part))
    return tried


def exercise(question: PracticeQuestion, work: Work) -> Exercise:
    """Return the question as its page shows it, after this much work and help."""
    sheet, wording = _opened(question.question, question.decimals)
    texts = {name: work.texts.get(name, "") for name in question.parts}
    tried = _tried(sheet, texts if work.is_checked else {})
    every_step = steps(wording.solution())
    is_solved = all(part.is_right for part in tried.values()) or work.steps >= max(len(every_step), 1)
    return Exercise(
        posed(PART, wording),
        messages_on(sheet, as_typed(texts), in_full=work.is_checked),
        tried,
        html(wording.hint() or ["This question has no hint."]) if work.is_hinted else Markup(),
        [html(step) for step in every_step[: None if is_solved else work.steps]],
        html(Coach(wording).answers()) if is_solved else Markup(),
    )
