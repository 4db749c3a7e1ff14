"""Practice questions, and the working for a student's own data, as HTML. These run in worker processes."""

import shlex
from collections.abc import Mapping
from functools import lru_cache
from random import Random
from typing import NamedTuple

import msgspec
from markupsafe import Markup

from grader.kinds import find_kind
from grader.store.key import Sheet
from grader.store.variants import data_digest
from grader.student.catalogue import description, example_command
from grader.student.coaching import Coach, fresh_from
from grader.student.solving import solution_of
from grader.student.typed_data import given_as_typed
from grader.web.papers import Posed, Said, as_typed, posed, said_of
from grader.web.quizzes import traces_of
from problems.questions.stated import fields_of
from templates.media.html import html
from templates.passage import steps
from templates.wording import Wording

PART = "answer"


class Pick(NamedTuple):
    """All that decides a practice question, so that its address is enough to draw it again."""

    kind: str
    ask: str
    week: int
    difficulty: str
    number: int


class Exercise(NamedTuple):
    pick: Pick  # with its ask
    data: str  # a digest, to tell it from graded variants
    question: Posed
    said: dict[str, Said]
    hint: Markup
    steps: list[Markup]
    answer: Markup


class Field(NamedTuple):
    name: str
    about: str
    required: bool
    example: str


@lru_cache(256)
def _drawn(pick: Pick) -> tuple[Sheet, Wording]:
    settings = {"difficulty": pick.difficulty, **({"week": pick.week} if pick.kind == "concept" else {})}
    return fresh_from(find_kind(pick.kind), pick.ask, pick.number, settings)


def exercise(pick: Pick, typed: str = "", marked: bool = False) -> Exercise:
    pick = pick._replace(ask=pick.ask or Random(pick.number).choice(list(find_kind(pick.kind).kind.asks)))
    sheet, wording = _drawn(pick)
    return Exercise(
        pick,
        data_digest(pick.kind, msgspec.json.encode(wording.question.given)),
        posed(PART, wording),
        said_of(sheet, as_typed({PART: typed}), marked),
        html(wording.hint()),
        [html(step) for step in steps(wording.solution())],
        html(Coach(wording).answers()),
    )


@lru_cache(256)
def boxes_for(kind: str) -> tuple[str, list[Field]]:
    """What the kind is about, and the data that it takes."""
    found = find_kind(kind)
    options = shlex.split(example_command(found))[3:]
    example = {option[2:].replace("-", "_"): text for option, text in zip(options[::2], options[1::2])}
    fields = fields_of(found.kind.given).items()
    return found.kind.about, [Field(n, description(f.type), f.required, example.get(n, "")) for n, f in fields]


def working(kind: str, texts: Mapping[str, str]) -> tuple[Markup, set[str]]:
    """With digests of the data, to tell them from a graded quiz's."""
    found = find_kind(kind)
    solution = solution_of(found, given_as_typed(found.kind, texts))
    return html(solution.passage()), traces_of(kind, solution.wording.question.given)
