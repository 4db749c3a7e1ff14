"""Write the page of `kmquiz preview`: a few variants with their solutions, and how varied each question is.

A variant is one student's own data for a question. The instructor looks at this page before issuing a quiz. `variety`
draws on a sample of made-up students to show whether copying would pay, how ugly the fractions get, and how often each
named mistake leads to a wrong answer.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import msgspec

from grader.issuing.quiz_file import Quiz, read_quiz
from grader.issuing.variants import draw_questions, sheet_of
from grader.store.folder import write_whole
from grader.store.results import decimal
from grader.workers import spread
from problems.errors import InputError
from problems.questions.question import Question
from templates.pages import render_page

SAMPLE = 200  # how many variants the figures are taken from


@dataclass(frozen=True)
class Variety:
    """The figures for one part, over a sample of variants. The shares run from 0 to 1."""

    part: str
    ask: str
    distinct: float  # the share of variants whose data differ
    copying: float  # what another student's right answer earns
    denominators: tuple[int, int]  # the least and the greatest, over the sample, of an answer's largest denominator
    mistakes: dict[str, float]  # for each named mistake, the share of the variants in which it gives a wrong answer


def _largest_denominator(stored: object) -> int:
    """Return the largest denominator in a stored answer, which shows how hard it is to work by hand."""
    if isinstance(stored, list):
        return max(map(_largest_denominator, stored), default=1)
    bottom = str(stored).rpartition("/")[2] if "/" in str(stored) else ""
    return int(bottom) if bottom.isdecimal() else 1


def variety(variants: Sequence[Question]) -> list[Variety]:
    """Return the figures for each part of one question, from a sample of its variants."""
    size = len(variants)
    distinct = len({msgspec.json.encode(question.given) for question in variants}) / size
    varieties = []
    for name, first in variants[0].parts.items():
        parts = [question.parts[name] for question in variants]
        # Of all ordered pairs of variants, those with the same answer. Their share is what copying earns.
        equal_pairs = sum(count * (count - 1) for count in Counter(part.text for part in parts).values())
        denominators = [_largest_denominator(part.answer) for part in parts]
        caught = Counter(mistake for part in parts for mistake in dict(part.mistakes))
        shares = {mistake: count / size for mistake, count in caught.most_common()}
        extremes = min(denominators), max(denominators)
        varieties.append(Variety(name, first.ask, distinct, equal_pairs / (size * (size - 1)), extremes, shares))
    return varieties


def _questions(quiz: Quiz, student: str) -> list[Question]:
    return [wording.question for wording in draw_questions(quiz, student).values()]


def preview(quiz: str | PathLike[str], out: str | PathLike[str] | None = None, variants: int = 3) -> Path:
    """Write the page, by default beside the quiz file. It shows nobody's real variant."""
    if not 1 <= variants <= 50:
        raise InputError("--variants must be from 1 to 50.")
    source = read_quiz(Path(quiz), {"name": Path(quiz).stem or "quiz"}, course_seed="preview")
    sheet = sheet_of(source)
    names = [f"preview {number}" for number in range(SAMPLE)]
    sample = spread(partial(_questions, source), names, SAMPLE, 0.0015 * len(source.recipes), "Sampling")
    page = render_page(
        "preview",
        sheet=sheet,
        recipes=source.recipes,
        sample=SAMPLE,
        varieties=[variety(questions) for questions in zip(*sample)],
        variants=[draw_questions(source, name) for name in names[:variants]],
        decimal=decimal,
    )
    path = Path(out) if out else source.path.with_name("preview.html")
    write_whole(path, page)
    return path
