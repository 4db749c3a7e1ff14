"""`written`: a question in words, which a person marks by a rubric."""

import msgspec

from problems.answers.written import Written
from problems.kind import AnyKind, Ask, Given, Kind

ASK = "words"
KIND: AnyKind = Kind(
    "written", Given, lambda g: None, {ASK: Ask(lambda g: Written(), lambda g, _: 0)}, lambda rng, settings: [Given()]
)


class RubricRow(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    marks: int | float | str = 1


class WrittenEntry(msgspec.Struct, frozen=True):
    text: str
    rubric: list[RubricRow | str] = []
    solution: str = ""
    hint: str = ""
