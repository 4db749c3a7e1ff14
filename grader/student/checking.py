"""A student's check of their own notebook, by the very reader and marker that `grade` uses.

A graded notebook has no key, so its check only says how each answer will be read. A practice notebook carries its key,
so its check also marks.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from grader.kinds import built_in_kind
from grader.reading.attempts import NotANotebook, attempt_of, cells_of
from grader.reading.files import MAX_FILE
from grader.reading.meaning import meanings
from grader.reading.running import tried_on_examples
from grader.store.answers import Answer, typed_of
from grader.store.key import Sheet
from grader.store.origins import Origin
from grader.store.results import decimal
from grader.student.sheet import PACKED, unpacked
from problems.answers.base import Reading
from problems.errors import InputError
from problems.questions.code import Tested
from problems.questions.marking import Mark, mark_question
from problems.questions.question import Part, Question
from templates.checks import check_passage
from templates.passage import Passage


@dataclass(frozen=True)
class CheckedPart:
    """The result of checking one part. `mark` is None in a graded notebook, which does not know the answers."""

    typed: str
    reading: Reading
    doubt: str  # why a person would have to look at it, or ""
    question: Question
    part: Part
    mark: Mark | None

    @property
    def state(self) -> str:
        """Return how it was read, in the words of `check --json`: read, blank, wrong-shape or unreadable."""
        names = {"misshapen": "wrong-shape", "refused": "unreadable"}
        return names.get(self.reading.state, self.reading.state)

    def as_json(self) -> dict[str, Any]:
        seen = {"state": self.state, "typed": self.typed, "read_as": self.reading.read_as}
        if self.mark is None:
            return seen | {"note": self.reading.note, "review": self.doubt}
        marks = None if self.mark.marks is None else str(self.mark.marks)
        verdict = {"verdict": self.mark.verdict, "marks": marks, "mistake": self.mark.mistake}
        return seen | {"note": self.mark.note, "why": self.mark.why, "review": self.doubt} | verdict


@dataclass(frozen=True)
class Check:
    """The result of checking a notebook. It shows itself in a notebook, and `as_json` is for scripts."""

    sheet: Sheet
    parts: dict[str, CheckedPart]
    student: str = ""
    unseen: int = 0  # parts that a running notebook cannot see, as it has neither their runs nor its file

    @property
    def found(self) -> int:
        """Return how many parts have an answer that could be read."""
        return sum(part.state == "read" for part in self.parts.values())

    def as_json(self) -> dict[str, Any]:
        parts = {name: part.as_json() for name, part in self.parts.items()}
        whose = {"quiz": self.sheet.quiz, "mode": self.sheet.mode, "student": self.student}
        return whose | {"found": self.found, "parts": parts}

    def passage(self, summary: bool = True) -> Passage:
        """Return the check in words. With `summary` it has no figures, and ends with a count of the answers."""
        return check_passage(self, summary, decimal)

    def _repr_markdown_(self) -> str:
        from templates.media.markdown import markdown

        return markdown(self.passage())


def check_answers(
    sheet: Sheet, answers: Mapping[str, Answer], student: str = "", only: Collection[str] | None = None
) -> Check:
    """Return the check of these answers: of every part, or of `only` those that are named."""
    parts = {}
    for question in sheet.outline.values():
        if only is not None and not question.parts.keys() & only:
            continue
        # For each part: what its answer is read as, and why a person would have to look at it.
        readings, doubts = meanings(question, answers, sheet.decimals)
        # Code that is marked by pytest gets no mark even in practice, since a check runs only its visible tests.
        is_marked = sheet.mode == "practice" and not any(
            isinstance(part.code, Tested) for part in question.parts.values()
        )
        marks = mark_question(question, readings, sheet.decimals, built_in_kind) if is_marked else {}
        for name, reading in readings.items():
            if only is None or name in only:
                typed, part = typed_of(answers.get(name)), question.parts[name]
                parts[name] = CheckedPart(typed, reading, doubts[name], question, part, marks.get(name))
    return Check(sheet, parts, student)


def check(notebook: str | PathLike[str]) -> Check:
    """Return how each answer in a saved notebook will be read and, in practice, whether it is right."""
    path = Path(notebook)
    try:
        if path.stat().st_size > MAX_FILE:
            raise InputError(f"it is larger than {MAX_FILE >> 20} MB, and will not be marked. Clear large outputs.")
        cells = cells_of(path.name, path.read_bytes())
        packed_sheet = next(filter(None, (PACKED.search(cell.source) for cell in cells)), None)
        if packed_sheet is None:
            raise InputError("it has no kmquiz set-up cell. Copy that cell back from the notebook as it was issued.")
        sheet = unpacked(packed_sheet[0])
    except (NotANotebook, InputError) as fault:
        raise InputError(f"{path}: {fault}") from None
    # The attempt is the student's id and answers, as found in the cells. Its `Origin` is empty: no LMS sent the file.
    attempt = attempt_of(path.name, cells, Origin(), sheet.parts)
    if attempt.fault:
        raise InputError(f"{path}: {attempt.fault}")
    # Answers that are code are first run on their examples and visible tests.
    return check_answers(sheet, tried_on_examples(sheet.parts, attempt.answers), attempt.student)
