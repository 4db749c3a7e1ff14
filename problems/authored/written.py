"""`written`: a question in words, which a person marks by a rubric."""

from typing import Annotated

import msgspec

from problems.answers.written import Written
from problems.kind import AnyKind, Ask, Given, Kind, about

ASK = "words"
KIND: AnyKind = Kind(
    "written", Given, lambda g: None, {ASK: Ask(lambda g: Written(), lambda g, _: 0)}, lambda rng, settings: [Given()]
)


class RubricRow(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    marks: Annotated[int | float | str, about("negative for a deduction")] = 1
    bonus: Annotated[bool, about("it makes up for marks lost elsewhere in the question")] = False


class WrittenEntry(msgspec.Struct, frozen=True):
    text: str
    rubric: list[RubricRow | str] = []
    solution: str = ""
    hint: str = ""
