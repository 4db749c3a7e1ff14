"""Ask a part in another form: as one number, or as a choice."""

from itertools import chain
from random import Random
from typing import Any, cast

from msgspec.structs import replace

from problems.answers import Labels, Matrix, Set
from problems.answers.base import AnswerType
from problems.answers.matrix import transposed
from problems.errors import InputError
from problems.questions.options import options_for, stored_options
from problems.questions.question import Form, Part


def _check_one_number(base: AnswerType, key: Any, mistaken: list[Any]) -> None:
    if base.is_text:
        raise InputError('form = "number" cannot be met: a word or an expression makes no number.')
    if isinstance(base, Labels) and (base.n > 15 or max(key) > 9):
        raise InputError('form = "number" cannot be met: labels make one number only up to n = 15 and k = 9.')
    if isinstance(base, Set) and not all(0 <= member <= 1000 for member in chain(key, *mistaken)):
        raise InputError('form = "number" cannot be met: a set makes one number only with members from 0 to 1,000.')


def in_form(typed: Part, form: Form, decimals: int, random: Random) -> tuple[Part, set[str]]:
    """Return the part in this form, and the mistakes that would pass in it for the right answer."""
    base, part = cast(AnswerType, typed.type), replace(typed, form=form)
    key, wrong = base.load(typed.answer), typed.mistakes
    if form == "number":
        _check_one_number(base, key, [stored for _, stored in wrong])
    if isinstance(base, Matrix) and "transposed" not in dict(wrong):
        # Any matrix can be handed in on its side, but an option of another shape would fool nobody.
        possible = base.rows == base.columns or (form != "choice" and min(base.rows, base.columns) > 1)
        if possible and not base.confuses(key, transposed(key), decimals):
            wrong = (*wrong, ("transposed", base.dump(transposed(key))))
    if form == "choice":
        options = options_for(base, key, [base.load(stored) for _, stored in wrong], decimals, random)
        part = replace(part, options=stored_options(base, key, options, decimals))
    asked, answer = part.asked, part.posed(key, decimals)
    mistakes, passing = [], set()
    for name, stored in wrong:
        value = base.load(stored)
        posed = part.posed(value, decimals)
        if base.confuses(key, value, decimals) if form == "choice" else asked.confuses(answer, posed, decimals):
            passing.add(name)
        elif posed is not None:
            mistakes.append((name, stored if asked is base else asked.dump(posed)))
    if asked is not base:
        accepted = (part.posed(base.load(stored), decimals) for stored in typed.also)
        part = replace(part, also=tuple(asked.dump(value) for value in accepted if value not in (None, answer)))
    stored = typed.answer if asked is base else asked.dump(answer)
    return replace(part, answer=stored, text=asked.typed(asked.load(stored)), mistakes=tuple(mistakes)), passing
