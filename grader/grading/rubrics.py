"""Work out the rubric by which a written question is marked now.

It is the quiz file's, with the items that TAs have since changed for everyone. Such a change holds only until the quiz
file itself changes that rubric.

A rubric is a list of items, such as "Names the assumption", each worth a share of the question's marks. A TA marks an
answer by ticking the items that it earns.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

from msgspec.structs import replace

from grader.store.ids import digest_of
from grader.store.key import Questions
from grader.store.state import State
from problems.questions.question import Question

Tick: TypeAlias = tuple[int, str, str]  # an item's place, its text, and its share of the marks


def _items(question: Question) -> list[Tick]:
    return [(place, row.text, share) for place, (row, share) in enumerate(zip(question.rubric, question.rubric_shares))]


def stated_rubric(questions: Questions, part: str) -> list[Tick]:
    """Return a part's rubric as the quiz file has it. Every student's is the same."""
    return [item for question in questions.values() if part in question.parts for item in _items(question)]


def still_stand(ticked: Iterable[Tick], rubric: list[Tick]) -> bool:
    """Return whether each ticked item has the same share in this rubric. One that was reworded is found by place."""
    by_text = {text: share for _, text, share in rubric}
    by_place = {place: share for place, _, share in rubric}
    return all(by_text.get(text, by_place.get(place)) == share for place, text, share in ticked)


def rubric_digest(stated: list[Tick]) -> str:
    """Return the digest by which a TA's change names the version of the rubric that it was made to."""
    return digest_of(stated)


def rubric_in_use(state: State, part: str, stated: list[Tick]) -> list[Tick]:
    """Return a part's rubric items, with each as TAs last changed it."""
    # `rewordings` has the TAs' changes, by the part, the rubric that they were made to, and the item's place.
    changed = (state.rewordings.get((part, rubric_digest(stated), place)) for place, _, _ in stated)
    return [(new.place, new.text, new.share) if new else item for item, new in zip(stated, changed)]


def with_rubrics_in_use(state: State, questions: Questions) -> Questions:
    """Return the questions with the rubrics that they are marked by, so that students and TAs see the same ones."""

    def updated(name: str, question: Question) -> Question:
        items = rubric_in_use(state, name, _items(question))
        rows = zip(question.rubric, items)
        rubric = (
            replace(row, text=text, marks=str(Fraction(share) * question.worth)) for row, (_, text, share) in rows
        )
        return replace(question, rubric=tuple(rubric))

    return {name: updated(name, question) if question.rubric else question for name, question in questions.items()}
