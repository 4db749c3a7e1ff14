"""What any [[question]] may state, and the recipe that comes of it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import msgspec

from problems.drawing.variant import Recipe
from problems.errors import InputError, unknown
from problems.kind import AnyKind, Settings
from problems.questions.question import Form

Amount = int | float | str
_AMOUNT = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,20}|/0*[1-9][0-9]{0,8})?")  # whole, a decimal or a fraction


class QuestionEntry(msgspec.Struct, frozen=True):
    """What any question may state. The rest are its kind's own settings."""

    kind: str
    id: str = ""
    ask: str | list[str] = []
    marks: Amount | list[Amount] | dict[str, Amount] | None = None
    form: Form = "typed"
    figure: bool = True
    intro: str = ""
    text: str = ""
    partial: bool | None = None
    follow_through: bool = True
    credit: dict[str, Amount] = {}
    given: dict[str, Any] | None = None


@dataclass(frozen=True)
class Defaults:
    """What the whole quiz states for its questions."""

    folder: Path
    decimals: int
    partial: bool
    credit: Mapping[str, Amount]


def amount_of(value: Amount, setting: str, most: int) -> Fraction:
    text = str(value).strip()
    if not _AMOUNT.fullmatch(text) or Fraction(text) > most:
        raise InputError(f"{setting} must be a number from 0 to {most}, not {value}.")
    return Fraction(text)


def _marks(marks: Amount | list[Amount] | dict[str, Amount] | None, parts: int) -> tuple[str, ...]:
    if isinstance(marks, dict):
        raise InputError('marks must be a number, or a list with one for each ask. Only kind = "code" takes a table.')
    if not isinstance(marks, list):
        return ("1" if marks is None else str(amount_of(marks, "marks", 1000) / parts),) * parts
    if len(marks) != parts:
        raise InputError(
            f"marks lists {len(marks)} numbers for {parts} part{'s' * (parts > 1)}. Give one for each ask."
        )
    return tuple(str(amount_of(each, "marks", 1000)) for each in marks)


def priceable(kind: AnyKind) -> list[str]:
    return [*kind.mistake_names, "transposed"]


def _credit(entry: QuestionEntry, quiz: Defaults, kind: AnyKind) -> dict[str, str]:
    for name in entry.credit.keys() - set(priceable(kind)):
        raise unknown(f"{kind.name} mistake", name, kind.mistake_names)
    prices = {name: share for name, share in {**quiz.credit, **entry.credit}.items() if name in priceable(kind)}
    return {name: str(amount_of(share, f"credit for {name}", 1)) for name, share in prices.items()}


def recipe_of(
    name: str,
    entry: QuestionEntry,
    quiz: Defaults,
    kind: AnyKind,
    data: tuple[Settings, Any],
    source: Callable[[bool], str] | None,
) -> Recipe:
    """`source` gives what the key must keep of a kind that is not built in, with follow-through or without."""
    settings, given = data
    if not entry.figure and (pictured := [ask for ask in settings.asks if kind.asks[ask].pictured]):
        raise InputError(f'figure = false cannot be met: "{pictured[0]}" is read from the figure.')
    follows = entry.follow_through and any({*kind.asks[ask].sources} & {*settings.asks} for ask in settings.asks)
    extras = {
        "intro": entry.intro.strip(),
        "figure": entry.figure,
        "partial": quiz.partial if entry.partial is None else entry.partial,
        "credit": _credit(entry, quiz, kind),
        "own": bool(source),
        "source": source(follows) if source else "",
    }
    marks = _marks(entry.marks, len(settings.asks))
    return Recipe(name, kind, settings, marks, entry.form, given, quiz.decimals, follows, extras)
