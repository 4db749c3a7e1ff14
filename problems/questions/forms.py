"""Turn a part whose answer is typed into another form: one number, or a choice among options.

Every part starts in the typed form, in which the student writes the whole answer, such as [3, 5, 2]. In the number form
they give one number made from it, such as 3 + 2·5 + 3·2, and in the choice form they give an option's letter.

The key (the right answer), the other accepted answers (`Part.also`) and each named mistake's answer are all converted.
A form can hide a mistake, as when two lists give the same sum. Those mistakes are reported, so that the caller can draw
other data for the question.

A `Part` holds its answers as JSON. An answer type's `load` turns such a stored answer into a value that can be
compared, and `dump` turns it back. `confuses` says whether a wrong value could pass for the key once it is rounded by
the rule `decimals`.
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
    is_square = matrix.rows == matrix.columns
    is_one_row_or_column = min(matrix.rows, matrix.columns) == 1
    # The transpose of any other matrix has another shape. As an option, that would fool nobody. And a single row or
    # column is read as the same list whichever way it is written, so there the transpose is no mistake.
    is_possible = is_square or (form != "choice" and not is_one_row_or_column)
    if is_possible and not matrix.confuses(key, transposed(key), decimals):
        return (*typed.mistakes, ("transposed", matrix.dump(transposed(key))))
    return typed.mistakes


def in_form(typed: Part, form: Form, decimals: int, random: Random) -> tuple[Part, set[str]]:
    """Return the part in this form, and the names of the mistakes that would pass in it for the right answer.

    Those mistakes are left out of the part. `random` chooses and shuffles a choice's options.
    """
    own_type = cast(AnswerType, typed.type)  # the type of the whole answer, whatever form it is asked in
    key = own_type.load(typed.answer)
    if form == "number" and (fault := own_type.number_form_fault(key, [stored for _, stored in typed.mistakes])):
        raise InputError(f'form = "number" cannot be met: {fault}.')
    typed_mistakes = _with_transpose(typed, key, form, decimals)
    part = replace(typed, form=form)
    if form == "choice":
        mistaken = [own_type.load(stored) for _, stored in typed_mistakes]
        part = replace(part, options=options_for(own_type, key, mistaken, decimals, random))
    # `asked` is the type of what the student writes in this form. `posed` turns a value of `own_type` into one of that
    # type: the one number, or an option's letter. It gives None for a value that is not among the options.
    asked, answer = part.asked, part.posed(key, decimals)
    is_converted = asked is not own_type  # not so in the typed form, or where the answer is one number already

    mistakes, passing = [], set()
    for name, stored in typed_mistakes:
        if stored == typed.answer:  # on these data the mistake changes nothing
            passing.add(name)
            continue
        value = own_type.load(stored)
        posed = part.posed(value, decimals)
        if form == "choice":  # the mistake may have no letter, so the values themselves are compared
            would_pass = own_type.confuses(key, value, decimals)
        else:
            would_pass = asked.confuses(answer, posed, decimals)
        if would_pass:
            passing.add(name)
        elif posed is not None:
            mistakes.append((name, asked.dump(posed) if is_converted else stored))

    if is_converted:
        accepted = (part.posed(own_type.load(stored), decimals) for stored in typed.also)
        also = tuple(asked.dump(value) for value in accepted if value not in (None, answer))
        part = replace(part, answer=asked.dump(answer), also=also)
    key_as_a_student_types_it = asked.typed(asked.load(part.answer))
    return replace(part, text=key_as_a_student_types_it, mistakes=tuple(mistakes)), passing
