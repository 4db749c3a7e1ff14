"""Read a found answer by its part's type: from its text, or from its saved output where code computed it.

Each part gets a `Reading`, and perhaps a doubt, which is a sentence that says why a person should look. The same
sentences are shown to the student by a check, so they say what to do.

For example, `q1 = 2/3` is read from its text. But `q1 = X.mean()` is computed, so it is read from the output that the
notebook saved under it, provided that this is up to date and shows enough digits. `asked` is the part's answer type,
such as a number or a vector, and a rival is another cell that answers the same part.
"""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from grader.reading.displays import one_line
from grader.reading.notebook.answers import code_in_box
from grader.reading.notebook.evidence import FROM_THE_TOP
from grader.reading.notebook.statements import could_run
from grader.store.answers import Answer
from problems.answers import AnyType
from problems.answers.base import AnswerType, Reading
from problems.answers.exact import TypedDecimal, map_numbers
from problems.answers.own import Own
from problems.answers.rounding import places
from problems.answers.vector import Vector
from problems.answers.written import Written
from problems.parsing.values import Unreadable
from problems.questions.code import Function, Tested
from problems.questions.question import Question

RUN_IT = "End its cell with the answer's name, run the cell and save the notebook."
_IF_COMPUTED = f"If code computes it, {RUN_IT[0].lower()}{RUN_IT[1:]}"
# A number as Python shows one, such as 12, 0.25, 2.5e-03 or 25%. The look-behind passes over the 64 of "float64".
# The groups are all its digits, its point with the digits after that, its power of ten, and its percent sign.
_NUMBER = re.compile(r"(?<![\w.])([0-9]{1,30}(\.[0-9]{0,30})?)(?:e([-+][0-9]{1,2}))?(%)?")
# Functions that turn a rounded decimal into a fraction which looks exact.
_GUESSES_A_FRACTION = ("limit_denominator", "nsimplify")
_ZERO_NEEDS = 3  # places, before a 0 on show is believed
_types = msgspec.json.Decoder(AnyType)


@lru_cache(4096)
def _read_once(stored_type: bytes, text: str) -> Reading:
    asked: AnswerType = _types.decode(stored_type)
    return asked.read(text)


def _read(asked: AnswerType, text: str) -> Reading:
    """Return a text's reading. Many in a class type the same, so a built-in type reads each text only once."""
    return asked.read(text) if isinstance(asked, Own) else _read_once(msgspec.json.encode(asked), text)


def _agree(one: Reading, other: Reading, asked: AnswerType, decimals: int) -> bool:
    """Return whether two readings are the same answer, as far as the rounding rule can tell."""
    pairs = ((one, other), (other, one))
    return one.state == other.state == "read" and any(
        asked.accepts(first.value, second.value, decimals) for first, second in pairs
    )


def _is_cut(text: str, kept: int, decimals: int) -> bool:
    """Return whether a display that keeps so many places may have taken a digit that the rounding rule asks for.

    `kept` is the display's decimal places, where 0 may also mean that they are unknown. `decimals` is the rule's
    precision, from which `places` works out how many a number of this size needs.
    """
    for digits, point, power, percent in _NUMBER.findall(text):
        shift = int(power or 0)
        number = Fraction(digits) * Fraction(10) ** shift / (100 if percent else 1)
        needed = places(number, decimals) if number else max(decimals, _ZERO_NEEDS)
        places_shown = len(point) - 1
        # A whole number, or one with more places than are kept, was not rounded by this display.
        is_affected = not kept or ((point or percent) and places_shown <= kept)
        if is_affected and max(kept, places_shown) - shift < needed:
            return True
    return False


def _either_way_up(line: str, asked: AnswerType) -> Reading:
    """Return an output's reading, with a point in each row or, as in the lectures, in each column."""
    reading = asked.read(line)
    # Only a matrix with several rows and several columns can be the other way up.
    if not isinstance(asked, Vector) or len(asked.shape) == 1 or 1 in asked.shape:
        return reading
    turned = Vector(asked.shape[::-1]).read(line)
    if turned.state != "read" or None in turned.value:
        return reading
    value, meant = tuple(zip(*turned.value)), f"each column is one {asked.noun}"
    if reading.state == "read":
        # It fits both ways, as a square does. A reading's `rivals` are other values that may be meant, each with why.
        return replace(reading, rivals=(*reading.rivals, (value, meant)))
    return Reading("read", value, asked.show(value), f"In its output, {meant}.")


def _shown(text: str, answer: Answer, asked: AnswerType) -> Reading:
    """Return the reading of one saved output of an answer."""
    try:
        line = one_line(text)
    except Unreadable as reason:
        return Reading("unreadable", note=f"Its output cannot be read for sure: {reason}. Make it a list or an array.")
    reading = _either_way_up(line, asked)
    if reading.state == "read" and any(word in code.source for code in answer.code for word in _GUESSES_A_FRACTION):
        # A second possible value, in which each fraction is judged as a rounded decimal would be.
        rounded = map_numbers(
            lambda number: TypedDecimal(number) if isinstance(number, Fraction) else number, reading.value
        )
        reading = replace(reading, rivals=(*reading.rivals, (rounded, "it stands for a decimal")))
    # In a table or among printed words, the wrong shape may be our own misreading.
    if reading.state == "misshapen" and (answer.printed or (line != text and "\n" in text)):
        return Reading("unreadable", note=f"{reading.note} {RUN_IT}")
    return reading


def _from_output(answer: Answer, asked: AnswerType, decimals: int) -> Reading | None:
    """Return the reading of an answer's saved outputs, or None if it has none. They must agree and be up to date."""
    if answer.stale:
        return Reading("unreadable", note=answer.stale)
    # "Ellipsis" was shown before the cell was filled in.
    shown = [reading for text in answer.outputs if (reading := _shown(text, answer, asked)).state != "blank"]
    read = [reading for reading in shown if reading.state == "read"]
    if not read:
        return next(iter(shown), None)
    for other in read[1:]:
        if not _agree(read[0], other, asked, decimals):
            note = f"Its outputs show both {read[0].read_as} and {other.read_as}."
            return Reading("unreadable", note=f"{note} {FROM_THE_TOP}")
    if answer.places is not None and asked.rounds and _is_cut(answer.outputs[0], answer.places, decimals):
        note = f"Its output, {read[0].read_as}, is rounded for display, and may lack a digit that counts."
        return Reading("unreadable", note=f"{note} Show it with more digits, run the cell and save the notebook.")
    return read[0]


def _reading(answer: Answer, asked: AnswerType, decimals: int) -> Reading:
    """Return the reading of an answer that is a value. Text that cannot be read falls back on the saved output."""
    if answer.spoilt:  # why it cannot be trusted at all
        return Reading("unreadable", note=answer.spoilt)
    if answer.defines:
        return Reading("unreadable", note=f"It is a function. Expected {asked.expected}.")
    if answer.computed:
        shown = _from_output(answer, asked, decimals)
        return shown or Reading("unreadable", note=f"No saved output shows its value. {RUN_IT}")
    # `expanded` is the typed text with the student's own names replaced by their values, if it has any.
    reading = _read(asked, answer.expanded or answer.typed)
    # Python knows more than the grammar does, and joins tuples where the grammar adds them.
    is_lost = reading.state == "unreadable" or (reading.state == "misshapen" and answer.code and answer.outputs)
    if is_lost and answer.in_cell and could_run(answer.typed):
        return _from_output(answer, asked, decimals) or replace(reading, note=f"{reading.note} {_IF_COMPUTED}")
    return reading


def _rival(answer: Answer, reading: Reading, asked: AnswerType, decimals: int) -> str:
    """Return a doubt if another cell gives this part a different answer, or else ""."""
    for rival in answer.rivals:
        other = _reading(rival, asked, decimals)
        # `in_cell` means in a code cell. A text cell that cannot be read as an answer is only a note.
        is_prose = not rival.in_cell and other.state == "unreadable"
        is_copy = rival.typed == answer.typed and (not rival.computed or other.state != "read")
        if not (is_prose or is_copy or _agree(other, reading, asked, decimals)):
            which = "The last is marked; an earlier one" if rival.in_cell else "A text cell, which is not marked,"
            return f"Two cells answer it. {which} says {rival.typed[:200]}. Delete the one that you do not mean."
    return ""


def with_code(answer: Answer, asked: Function | Tested) -> Answer:
    """Return a code part's answer with the code to run for it. A box is read as a notebook's cell is."""
    return answer if answer.in_cell or answer.code else code_in_box(answer.typed, asked)


def _as_code(answer: Answer, asked: Function | Tested) -> Reading:
    """Return the reading of an answer that is code, which is what came of running it."""
    if answer.spoilt:
        return Reading("unreadable", note=answer.spoilt)
    if answer.ran is not None:  # the outcomes of its calls or tests
        return asked.reading(answer.ran)
    if asked.is_untouched(answer.typed):
        return Reading("blank")
    has_code = with_code(answer, asked).code
    note = "Its code has not been run." if has_code else f"No code was found. Expected {asked.expected}."
    return Reading("unreadable", note=note)


def meaning(name: str, answer: Answer | None, asked: AnswerType, decimals: int) -> tuple[Reading, str]:
    """Return the reading, and why a person should look at it, if one should."""
    if answer is None:
        start = f"Your answer to {name.capitalize()}" if isinstance(asked, Written) else f"{name} ="
        reason = f"No line starts with “{start}”: its cell may have been deleted or renamed."
        return Reading("blank", note=reason), reason
    if isinstance(asked, Function | Tested):
        reading = _as_code(answer, asked)
        return reading, reading.note if reading.state == "unreadable" else answer.doubt
    reading = _reading(answer, asked, decimals)
    if reading.state in ("unreadable", "refused"):
        return reading, reading.note
    if answer.ran:
        reading = replace(reading, note=f"Its code was run, for want of a sure output. {reading.note}".strip())
    if answer.rivals and (rival := _rival(answer, reading, asked, decimals)):
        return reading, rival
    # Under a literal, an output that differs is only out of date. Under a name, it is a second reading.
    shown = _from_output(answer, asked, decimals) if answer.expanded else None
    if shown and shown.state == "read" and not _agree(reading, shown, asked, decimals):
        conflict = f"The text gives {reading.read_as}, which is marked, but the saved output shows {shown.read_as}."
        return reading, f"{conflict} Run the cell again and save the notebook."
    return reading, answer.doubt


def _overruled(answer: Answer, reading: Reading, asked: AnswerType, decimals: int) -> str:
    """Return why a saved output casts doubt on the run's value: a cell may have been run once for each pass."""
    for text in answer.overruled:
        saved = _shown(text, answer, asked)
        if saved.state == "read" and not _agree(saved, reading, asked, decimals):
            return f"Run once from the top, its code gives {reading.read_as}, but its output shows {saved.read_as}."
    return ""


def meanings(
    question: Question, answers: Mapping[str, Answer], decimals: int
) -> tuple[dict[str, Reading], dict[str, str]]:
    """Return each part's reading, and each part's doubt."""
    readings, doubts = {}, {}
    for name, part in question.parts.items():
        answer, asked = answers.get(name), part.asked
        precision = part.precision(decimals)
        reading, doubt = meaning(name, answer, asked, precision)
        # A suspicion becomes a doubt unless the answer is right. `part.answer` is the key's.
        if answer and not doubt and (suspect := answer.suspect or _overruled(answer, reading, asked, precision)):
            can_tell = reading.state == "read" and part.answer is not None  # a graded notebook has no key
            is_right = can_tell and asked.accepts(asked.load(part.answer), reading.value, precision)
            doubt = "" if is_right else suspect
        readings[name], doubts[name] = reading, doubt
    return readings, doubts


def settles(answer: Answer, asked: AnswerType, decimals: int) -> bool:
    """Return whether the answer has no mark, for want of a value that running its code would give."""
    return bool(answer.code) and not answer.defines and _reading(answer, asked, decimals).state == "unreadable"


def settled(answer: Answer, shown: str) -> Answer:
    """Return the answer, given the text of the value that its code came to.

    That text takes the place of the saved outputs. Stale ones are kept as `overruled`, to be compared with it.
    """
    saved = answer.outputs if answer.stale else ()
    return replace(
        answer, expanded="", computed=True, outputs=(shown,), overruled=saved, stale="", places=None, printed=False
    )
