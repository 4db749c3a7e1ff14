"""An answer as it was found in a file."""

import msgspec


class Answer(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What a file says after one part's `=`."""

    typed: str
    expanded: str = ""  # with the student's own names replaced by what they stand for
    computed: bool = False
    outputs: tuple[str, ...] = ()  # what the saved output shows for it
    rivals: tuple["Answer", ...] = ()  # earlier answers in other cells
    doubt: str = ""  # why a person should look, whatever it says
    in_cell: bool = True  # false for a table's cell or a prompt, where code cannot be run
    spoilt: str = ""  # why it cannot be trusted at all


def typed_of(answer: Answer | None) -> str:
    """The student's own text, with its output where that is what counts."""
    if answer is None:
        return ""
    return f"{answer.typed}  →  {answer.outputs[0]}" if answer.computed and answer.outputs else answer.typed
