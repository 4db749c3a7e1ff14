"""Check the promises that every kind of question must keep, whether it is built in or an instructor's own.

`breaches` draws one variant (one student's question) and tests it. The same seed must give it again, its own key must
earn full marks, a near miss and nonsense must not, and each named mistake must be recognised. A `Recipe` is a kind with
the instructor's settings, from which variants are drawn.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from problems.drawing.variant import Recipe, draw
from problems.errors import InputError
from problems.kind import AnyKind
from problems.questions.given import read_given
from problems.questions.marking import Mark, mark_question
from problems.questions.question import Question
from problems.questions.stated import settings_of

NONSENSE = "no idea ?!"
SEEDS_TRIED = 20  # to see whether a setting changes the data


def _marked(recipe: Recipe, question: Question, name: str, text: str) -> Mark:
    """Return the mark for this text when every other part is left blank."""
    readings = {other: part.asked.read(text if other == name else "") for other, part in question.parts.items()}
    return mark_question(question, readings, recipe.decimals, lambda _: recipe.kind)[name]


def breaches(recipe: Recipe, seed: int) -> list[str]:
    """Return the ways in which this seed's variant breaks the kind's contract, or an empty list if it keeps it."""
    variant = draw(recipe, seed)
    question, found = variant.question, []
    if draw(recipe, seed).question != question:
        found.append("the same seed gives another variant")
    if read_given(recipe.kind.given, question.given) != variant.given:
        found.append("the given data change when stored")
    random = Random(seed)
    for name, part in question.parts.items():
        asked, key = part.asked, part.asked.load(part.answer)
        decimals = part.precision(recipe.decimals)
        # A near miss is the key changed a little, by enough that it cannot pass for the key once it is rounded.
        nudges = (asked.nudge(key, random) for _ in range(200))
        near_miss = next((value for value in nudges if not asked.confuses(key, value, decimals)), None)
        if _marked(recipe, question, name, part.text).marks != part.worth:
            found.append(f"{name}: the key's own text {part.text} does not earn full marks")
        if near_miss is not None and _marked(recipe, question, name, asked.typed(near_miss)).verdict == "right":
            found.append(f"{name}: the near miss {asked.typed(near_miss)} is marked right")
        if _marked(recipe, question, name, NONSENSE).verdict != "unreadable":
            found.append(f"{name}: nonsense is not unreadable")
        for mistake, wrong in part.mistakes:
            if mistake not in _marked(recipe, question, name, asked.typed(asked.load(wrong))).mistakes:
                found.append(f"{name}: the answer by the mistake {mistake} is not recognised")
    return found


def check_heeded(kind: AnyKind, asks: Sequence[str], stated: Mapping[str, Any]) -> None:
    """Refuse a stated setting that makes no difference to the drawn data.

    A kind that declares a setting and never reads it would leave the instructor believing in it.
    """
    settings = settings_of(kind, asks, stated)
    # Every kind has a difficulty, whether it wants one or not.
    for name in stated.keys() - {"difficulty"}:
        try:
            usual = settings_of(kind, asks, {other: value for other, value in stated.items() if other != name})
            without_it, with_it = Recipe("q", kind, usual), Recipe("q", kind, settings)
            ignored = usual != settings and all(
                draw(without_it, seed).given == draw(with_it, seed).given for seed in range(SEEDS_TRIED)
            )
        except InputError:  # one of the two cannot be drawn, so there is nothing to compare
            continue
        if ignored:
            raise InputError(f"{name} = {stated[name]} makes no difference to the data that {kind.name} draws.")
