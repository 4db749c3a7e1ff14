"""The record of one answer as it was found in a file, before it is read as mathematics.

It is stored with its attempt, so marking can be done again without the file.
"""

import msgspec

from problems.questions.code import CallOutcome


class CellCode(msgspec.Struct, frozen=True, gc=False):
    """The statements of one cell that an answer depends on, each on its own line of that cell."""

    cell: int  # from 1
    source: str


class Answer(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One part's answer, as a file gives it after the part's `=`."""

    typed: str
    expanded: str = ""  # the typed text, with each of the student's own names replaced by what it stands for
    computed: bool = False  # its value comes from running code, and not from its text
    outputs: tuple[str, ...] = ()  # what the saved outputs show for it
    rivals: tuple["Answer", ...] = ()  # answers in other cells
    doubt: str = ""  # why a person should look, whatever it says
    in_cell: bool = True  # false for a table's cell, a prompt or a text cell, where code cannot be run
    spoilt: str = ""  # why it cannot be trusted at all
    suspect: str = ""  # why a person should look, unless it is right
    stale: str = ""  # why `outputs` may not be what the code gives, and what to do about it
    places: int | None = None  # the decimal places to which the display may have rounded `outputs`
    printed: bool = False  # `outputs` were picked out of printed text or a tuple, or converted to be shown
    defines: bool = False  # the part's name is bound by `def`
    code: tuple[CellCode, ...] = ()  # in notebook order
    ran: tuple[CallOutcome, ...] | None = None  # for a code part, what came of running it; never recorded here
    overruled: tuple[str, ...] = ()  # the stale outputs, once running its code has given `outputs`
    left_out: str = ""  # why running `code` alone may not give what the whole notebook does
    whole: tuple[CellCode, ...] = ()  # for a code part, `code` with the notebook's other statements, if any can matter


def typed_of(answer: Answer | None) -> str:
    """Return the student's own text, with its output where that is what counts."""
    if answer is None:
        return ""
    return f"{answer.typed}  →  {answer.outputs[0]}" if answer.computed and answer.outputs else answer.typed
