"""Turn a part whose answer is typed into another form: one number, or a choice among options.

The key, the other accepted answers and each mistake's answer are all converted. A form can hide a mistake, as when two
lists give the same sum, so those mistakes are reported and the variant can be drawn again.
"""

from random import Random
from typing import Any, cast

from msgspec.structs import replace

from problems.answers import Matrix
from problems.answers.base import AnswerType
from problems.answers.matrix import transposed
from problems.errors import InputError
from problems.questions.options import options_for
from problems.questions.question import Form, Part


def _with_transpose(typed: Part, key: Any, form: Form, decimals: int) -> tuple[tuple[str, Any], ...]:
    """Return the part's mistakes. For a matrix they include its transpose, since any can be handed in on its side."""
    matrix = typed.type
    if not isinstance(matrix, Matrix) or "transposed" in dict(typed.mistakes):
        return typed.mistakes
    # An option of another shape would fool nobody.
    is_possible = matrix.rows == matrix.columns or (form != "choice" and min(matrix.rows, matrix.columns) > 1)
    if is_possible and not matrix.confuses(key, transposed(key), decimals):
        return (*typed.mistakes, ("transposed", matrix.dump(transposed(key))))
    return typed.mistakes


def in_form(typed: Part, form: Form, decimals: int, random: Random) -> tuple[Part, set[str]]:
    """Return the part in this form, and the mistakes that would pass in it for the right answer."""
    own_type = cast(AnswerType, typed.type)
    key = own_type.load(typed.answer)
    if form == "number" and (fault := own_type.number_form_fault(key, [stored for _, stored in typed.mistakes])):
        raise InputError(f'form = "number" cannot be met: {fault}.')
    typed_mistakes = _with_transpose(typed, key, form, decimals)
    part = replace(typed, form=form)
    if form == "choice":
        mistaken = [own_type.load(stored) for _, stored in typed_mistakes]
        part = replace(part, options=options_for(own_type, key, mistaken, decimals, random))
    asked, answer = part.asked, part.posed(key, decimals)
    is_converted = asked is not own_type

    mistakes, passing = [], set()
    for name, stored in typed_mistakes:
        if stored == typed.answer:  # on these data the mistake changes nothing
            passing.add(name)
            continue
        value = own_type.load(stored)
        posed = part.posed(value, decimals)
        if own_type.confuses(key, value, decimals) if form == "choice" else asked.confuses(answer, posed, decimals):
            passing.add(name)
        elif posed is not None:
            mistakes.append((name, asked.dump(posed) if is_converted else stored))

    if is_converted:
        accepted = (part.posed(own_type.load(stored), decimals) for stored in typed.also)
        also = tuple(asked.dump(value) for value in accepted if value not in (None, answer))
        part = replace(part, answer=asked.dump(answer), also=also)
    return replace(part, text=asked.typed(asked.load(part.answer)), mistakes=tuple(mistakes)), passing
