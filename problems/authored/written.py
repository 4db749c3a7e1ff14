"""The kind `written`: a question that is answered in words, which a person marks by a rubric.

A kind is a family of questions. The others draw data (`propose`), work them through (`work`) and have an answer for
each thing that can be asked (`asks`). This one fills those places with nothing, so that the rest of kmquiz can treat a
written question like any other. A rubric is the list of items that a marker can tick, each with its marks.
"""

from typing import Annotated

import msgspec

from problems.answers.written import Written
from problems.kind import AnyKind, Ask, Given, Kind, about

ASK = "words"  # the name of its one ask
# It has no data and no key: its words come from its entry, and its marks from a person.
KIND: AnyKind = Kind(
    name="written",
    given=Given,
    work=lambda given: None,
    asks={ASK: Ask(type=lambda given: Written(), answer=lambda given, working: 0)},
    propose=lambda rng, settings: [Given()],
)


class RubricRow(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One row of a rubric, as the quiz file states it."""

    text: str
    marks: Annotated[int | float | str, about("negative for a deduction")] = 1
    bonus: Annotated[bool, about("it makes up for marks lost elsewhere in the question")] = False


class WrittenEntry(msgspec.Struct, frozen=True):
    """The settings of a written question. A row of its rubric that is only text is worth 1."""

    text: str
    rubric: list[RubricRow | str] = []
    solution: str = ""
    hint: str = ""
