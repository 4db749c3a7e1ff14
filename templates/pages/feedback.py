"""Write the questions of many students' feedback pages as HTML, ready for feedback.html.j2.

Each step is done for all the students before the next step starts. Its code then stays in the processor's cache, which
saves about a fifth of the time.

`shown_questions` is the way in. A `Wording` gives the texts of one student's question: its situation, which sets the
scene, a prompt for each part, and the worked solution. A variant is a question with one student's data.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from templates.media.html import html, html_of_all, in_line_html
from templates.wording import Wording


class ShownQuestion(NamedTuple):
    """One student's question, with its passages in HTML. If it is held back, it has no `answers` or `solution`."""

    wording: Wording
    situation: Markup
    prompts: dict[str, Markup]  # by part
    answers: dict[str, Markup]  # by part, for those that have one right answer
    solution: Markup


def _prompts(wording: Wording) -> dict[str, Markup]:
    return {part: html(wording.prompt(part)) for part in wording.question.parts}


def _answers(wording: Wording) -> dict[str, Markup]:
    return {part: in_line_html(wording.answer(part)) for part in wording.keyed}


def _shown(variants: Sequence[tuple[Wording, bool]]) -> list[ShownQuestion]:
    """Return several variants of one question. Each comes with whether its solution is held back."""
    wordings = [wording for wording, _ in variants]
    situations = html_of_all([wording.situation() for wording in wordings])
    prompts = [_prompts(wording) for wording in wordings]
    answers = [{} if is_held else _answers(wording) for wording, is_held in variants]
    solutions = html_of_all([[] if is_held else wording.solution() for wording, is_held in variants])
    return list(map(ShownQuestion, wordings, situations, prompts, answers, solutions))


def shown_questions(
    students: Sequence[tuple[Mapping[str, Wording], Collection[str]]],
) -> list[dict[str, ShownQuestion]]:
    """Return each student's questions by name, given their wordings and the names of those that are held back."""
    variants = defaultdict(list)
    for wordings, held in students:
        for name, wording in wordings.items():
            variants[name].append((wording, name in held))
    shown = {name: iter(_shown(of_one_question)) for name, of_one_question in variants.items()}
    return [{name: next(shown[name]) for name in wordings} for wordings, _ in students]
