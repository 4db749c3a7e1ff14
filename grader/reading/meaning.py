"""What a found answer means: its text, or its saved output where code computed it."""

import re
from collections.abc import Mapping
from dataclasses import replace

from grader.reading.notebook.code import could_run
from grader.store.answers import Answer
from problems.answers.base import AnswerType, Reading
from problems.questions.question import Question

_TABLE = re.compile(r"[\w .]*\n[\w .-]* [-0-9]")  # as pandas shows one
RUN_IT = "If code computes it, end the cell with the answer's name, run the cell and save the notebook."


def _from_output(answer: Answer, asked: AnswerType) -> Reading | None:
    if answer.outputs and _TABLE.match(answer.outputs[0]):
        return Reading("unreadable", note="Its output is a table with headings. Make it a list or an array.")
    readings = [asked.read(output) for output in answer.outputs]
    # "Ellipsis" was shown before the cell was filled in.
    shown = [reading for reading in readings if reading.state != "blank"]
    return min(shown, key=lambda reading: reading.state != "read", default=None)


def _reading(answer: Answer, asked: AnswerType) -> Reading:
    if answer.spoilt:
        return Reading("unreadable", note=answer.spoilt)
    if answer.computed:
        return _from_output(answer, asked) or Reading("unreadable", note=f"No saved output shows its value. {RUN_IT}")
    reading = asked.read(answer.expanded or answer.typed)
    if reading.state == "unreadable" and answer.in_cell and could_run(answer.typed):
        return _from_output(answer, asked) or replace(reading, note=f"{reading.note} {RUN_IT}")
    return reading


def meaning(name: str, answer: Answer | None, asked: AnswerType, decimals: int) -> tuple[Reading, str]:
    """The reading, and why a person should look at it, if one should."""
    if answer is None:
        reason = f"No line starts with “{name} =”: its cell may have been deleted or renamed."
        return Reading("blank", note=reason), reason
    reading = _reading(answer, asked)
    if reading.state in ("unreadable", "refused"):
        return reading, reading.note
    for rival in answer.rivals:
        other = _reading(rival, asked)
        agrees = other.state == reading.state == "read" and any(
            asked.accepts(a.value, b.value, decimals) for a, b in ((other, reading), (reading, other))
        )
        if rival.typed != answer.typed and not agrees:
            return (
                reading,
                f"Two cells answer it. The last is marked; an earlier one says {rival.typed[:200]}",
            )
    # Under a literal, an output that differs is only stale. Under a name, code may have changed the value.
    shown = _from_output(answer, asked) if answer.expanded and reading.state == "read" else None
    if shown and shown.state == "read" and not asked.accepts(reading.value, shown.value, decimals):
        return (
            reading,
            f"The text gives {reading.read_as}, which is marked, but the saved output shows {shown.read_as}.",
        )
    return reading, answer.doubt


def meanings(
    question: Question, answers: Mapping[str, Answer], decimals: int
) -> tuple[dict[str, Reading], dict[str, str]]:
    """Each part's reading, and each part's doubt."""
    found = {name: meaning(name, answers.get(name), part.asked, decimals) for name, part in question.parts.items()}
    return {name: reading for name, (reading, _) in found.items()}, {name: doubt for name, (_, doubt) in found.items()}
