"""The settings that any [[question]] may state, such as its marks and precision, and the `Recipe` that they give.

A recipe is all that `problems/drawing` needs to draw a variant. The kind's own settings are read in
question_entries.py.

An ask is one thing that the question asks for, and becomes a part. `credit` gives a share of the marks for a named
mistake. Follow-through gives marks for a part that is rightly worked from the student's own wrong answer to an earlier
one.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

import msgspec

from problems.answers.rounding import Precision, TypedDecimal, show
from problems.drawing.variant import Recipe
from problems.errors import InputError, unknown
from problems.kind import AnyKind, Settings, about
from problems.questions.question import Form

Amount = int | float | str  # a number as an instructor writes it, such as 2, 0.5 or "1/3"
Places = Annotated[int, msgspec.Meta(ge=0, le=8)]
_AMOUNT = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,20}|/0*[1-9][0-9]{0,8})?")  # whole, a decimal or a fraction
_TOLERANCE = re.compile(r"[0-9]{0,9}\.?[0-9]{1,20}(?:[eE]-?[0-9]{1,2})?")  # 2, 0.05, .5 or 1e-3


class QuestionEntry(msgspec.Struct, frozen=True):
    """The settings that any question may state. The rest are its kind's own settings."""

    kind: str
    id: str = ""
    ask: str | list[str] = []
    marks: Amount | list[Amount] | dict[str, Amount] | None = None
    form: Form = "typed"
    figure: bool = True
    intro: str = ""
    text: str = ""
    partial: bool | None = None  # None leaves it to the quiz
    follow_through: bool = True
    credit: dict[str, Amount] = {}
    given: dict[str, Any] | None = None
    decimals: Annotated[
        Places | list[Places] | None, about("the places that answers need; chosen for you if empty")
    ] = None
    tolerance: Annotated[Amount | list[Amount] | None, about("in place of decimals, such as 0.05 or 2%")] = None
    practice: Annotated[bool, about("offer it in Practice too, once the quiz's solutions are out")] = False


@dataclass(frozen=True)
class Defaults:
    """The settings that the whole quiz states for its questions."""

    folder: Path
    decimals: int
    partial: bool
    credit: Mapping[str, Amount]


def amount_of(value: Amount, setting: str, most: int) -> Fraction:
    """Return a stated number exactly, or refuse it in the name of its `setting` unless it is from 0 to `most`."""
    text = str(value).strip()
    if not _AMOUNT.fullmatch(text) or Fraction(text) > most:
        raise InputError(f"{setting} must be a number from 0 to {most}, not {value}.")
    return Fraction(text)


def _marks(marks: Amount | list[Amount] | dict[str, Amount] | None, parts: int) -> tuple[str, ...]:
    """Return each part's marks as a fraction's text. One number is shared equally, and the default is 1 each."""
    if isinstance(marks, dict):
        raise InputError('marks must be a number, or a list with one for each ask. Only kind = "code" takes a table.')
    if not isinstance(marks, list):
        share = "1" if marks is None else str(amount_of(marks, "marks", 1000) / parts)
        return (share,) * parts
    if len(marks) != parts:
        noun = "parts" if parts > 1 else "part"
        raise InputError(f"marks lists {len(marks)} numbers for {parts} {noun}. Give one for each ask.")
    return tuple(str(amount_of(amount, "marks", 1000)) for amount in marks)


def _tolerance(stated: Amount) -> str:
    """Return a tolerance as students will read it, such as "0.05" or "2%"."""
    text = str(stated).strip()
    amount = text.removesuffix("%").strip()
    unit = "%" if text.endswith("%") else ""
    if not _TOLERANCE.fullmatch(amount) or not 0 < Fraction(amount) < (100 if unit else 10**9):
        raise InputError(
            f'tolerance must be a number above 0, such as 0.05, or a percentage such as "2%", not {stated}.'
        )
    return show(TypedDecimal(amount)) + unit


def precision_of(decimals: Any, tolerance: Any, usual: int) -> Precision | None:
    """Return the precision that a question or a part states, if it states one."""
    if decimals is not None and tolerance is not None:
        raise InputError("decimals and tolerance both say how near an answer must be. Remove one.")
    if tolerance is not None:
        return Precision(usual, _tolerance(tolerance))
    if decimals is not None and (type(decimals) is not int or not 0 <= decimals <= 8):
        raise InputError(f"decimals must be a whole number from 0 to 8, not {decimals}.")
    return None if decimals is None else Precision(decimals)


def _stated_precision(entry: QuestionEntry, asks: Sequence[str], usual: int) -> dict[str, Precision]:
    """Return the precision of each ask for which the entry states one."""
    by_setting = []
    for setting, stated in (("decimals", entry.decimals), ("tolerance", entry.tolerance)):
        if stated is not None and (entry.form in ("choice", "code") or entry.kind in ("choice", "written")):
            raise InputError(f"{setting} does not apply here, since students type no number.")
        if isinstance(stated, list) and len(stated) != len(asks):
            raise InputError(f"{setting} lists {len(stated)} numbers. Give one, or one for each ask.")
        by_setting.append(stated if isinstance(stated, list) else [stated] * len(asks))
    precisions = (precision_of(decimals, tolerance, usual) for decimals, tolerance in zip(*by_setting))
    return {ask: precision for ask, precision in zip(asks, precisions) if precision is not None}


def priceable(kind: AnyKind) -> list[str]:
    """Return the mistakes to which `credit` may give a share of the marks. Any matrix may be transposed."""
    return [*kind.mistake_names, "transposed"]


def _credit(entry: QuestionEntry, quiz: Defaults, kind: AnyKind) -> dict[str, str]:
    """Return the share that each of this kind's mistakes earns. The question's own prices win over the quiz's."""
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
    """Return a question's recipe.

    `data` holds the kind's own settings, and the given data if the entry fixes them. `source` is None for a built-in
    kind. For any other, it takes whether the question has follow-through, and returns the code that the key must keep.
    """
    settings, given = data
    if not entry.figure and (pictured := [ask for ask in settings.asks if kind.asks[ask].pictured]):
        raise InputError(f'figure = false cannot be met: "{pictured[0]}" is read from the figure.')
    # An ask's `sources` are the asks that it is worked from. Follow-through needs one of them to be asked too.
    follows = entry.follow_through and any({*kind.asks[ask].sources} & {*settings.asks} for ask in settings.asks)
    # These become fields of each `Question` that is drawn.
    extras = {
        "intro": entry.intro.strip(),
        "figure": entry.figure,
        "partial": quiz.partial if entry.partial is None else entry.partial,
        "credit": _credit(entry, quiz, kind),
        "own": bool(source),
        "source": source(follows) if source else "",
    }
    marks = _marks(entry.marks, len(settings.asks))
    precisions = _stated_precision(entry, settings.asks, quiz.decimals)
    return Recipe(name, kind, settings, marks, entry.form, given, quiz.decimals, follows, extras, precisions)
