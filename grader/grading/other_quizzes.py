"""Notice a table of answers that belongs to another quiz of the course.

A notebook or a scanned sheet says which quiz it is. A table does not, and every week has a q1 and a q2, so the wrong
week's table would give the class 0. Its answers give it away, since they are right for the other quiz.

misfiled.py calls `quiz_that_fits_better` with a table's new rows. A key is a part's right answer, and a `likeness` is a
standard spelling of an answer, by which two can be compared as text.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import chain
from math import comb, log
from typing import NamedTuple

from grader.store.variants import Variants


class RowReading(NamedTuple):
    """One student's row: the `likeness` of each answer that could be read, and the parts that are right."""

    student: str
    read_as: Mapping[str, str]
    right: set[str]


def _keys_of(quiz: Variants, student: str) -> set[tuple[str, str]]:
    """Return each part and the `likeness` of its key, in every variant of this quiz that the student has had."""
    return {
        key
        for variant in quiz.rows(student)
        for key in zip(quiz.revisions[variant.revision].sheet.parts, variant.texts.split("\0"))
    }


def _fits_better(other: Variants, rows: list[RowReading], least_chances: Mapping[str, float], by_chance: float) -> bool:
    """Return whether more of the answers are right for the other quiz than for their own, and not by chance.

    A key that the whole class shares there is no evidence, since it may also be a common wrong answer here.
    """
    keys = {student: _keys_of(other, student) for student in other.holders}
    holders = Counter(chain.from_iterable(keys.values()))
    chances: list[float] = []  # for each answer that is right only for the other quiz, the chance that this is luck
    forfeited = wrong = 0  # how many answers are right only for this quiz, and how many are wrong for it
    for row in rows:
        matching = {name for name, text in row.read_as.items() if (name, text) in keys.get(row.student, ())}
        for name in matching - row.right:
            share_of_classmates = (holders[name, row.read_as[name]] - 1) / max(len(keys) - 1, 1)
            chances.append(max(least_chances[name], share_of_classmates))
        forfeited += len(row.right - matching)
        wrong += len(row.read_as.keys() - row.right)
    if len(chances) <= forfeited:
        return False
    # A bound on the chance of so many matches. It is a logarithm, since a large class overflows a float.
    return 0 in chances or log(comb(wrong, len(chances))) + sum(map(log, chances)) < log(by_chance)


def quiz_that_fits_better(variants: Variants, rows: list[RowReading], by_chance: float) -> str:
    """Return the name of another quiz of the course that these rows are answers to, or "".

    A match is passed over if an honest table would have one as good more often than `by_chance`.
    """
    # For each part, its answer type's own floor for the chance of a match by luck.
    least_chances = {name: part.asked.least_chance for name, part in variants.sheet.parts.items()}
    others = [name for name in variants.course.quizzes() if name != variants.quiz]
    for name in others:
        if _fits_better(variants.of_quiz(name), rows, least_chances, by_chance / len(others)):
            return name
    return ""
