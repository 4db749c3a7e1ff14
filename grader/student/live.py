"""The checks inside a running notebook. They read the kernel's history, because Colab hides the file."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from grader.reading.notebook.answers import STUDENT_ID, UNTOUCHED, find_answers
from grader.reading.notebook.cells import Cell, label_of, printed_name
from grader.reading.notebook.statements import statements
from grader.store.answers import Answer
from grader.store.key import Sheet
from grader.student.checking import check_answers
from grader.student.sheet import unpacked
from problems.errors import InputError, unknown
from templates.media.markdown import markdown
from templates.media.terminal import terminal
from templates.passage import Passage, escaped

if TYPE_CHECKING:
    from grader.student.coaching import Coach


@dataclass(frozen=True)
class Shown:
    """A passage that a notebook typesets and a terminal prints."""

    passage: Passage

    def _repr_markdown_(self) -> str:
        return markdown(self.passage)

    def __repr__(self) -> str:
        return terminal(self.passage)


def _history(sheet: Sheet) -> Iterator[Cell]:
    """The cells as they were typed and run. The text matters: in the kernel, 1/3 is already a float."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        raise InputError("these checks work inside a notebook. In a terminal, run: kmquiz check NOTEBOOK")
    history, names = shell.history_manager, {name.lower() for name in (*sheet.parts, STUDENT_ID)}
    for count, source in enumerate(history.input_hist_raw):
        found = [statement for statement in statements(source) if statement.text]
        result: tuple[str, ...] = ()
        if found and found[-1].text.lower() in names and count in history.output_hist:
            shown = shell.display_formatter.format(history.output_hist[count], include=("text/plain", "text/latex"))[0]
            result = tuple(shown.values())
        printed = [(name, each) for each in found if (name := printed_name(each)) and name.lower() in names]
        # The kernel keeps no record of what was printed, so that is made again from the value.
        text = "\n".join(f"{label_of(each)} {shell.user_ns.get(name, '')}" for name, each in printed)
        yield Cell(source, True, result, text, count)


class LiveQuiz:
    """The notebook's `quiz`."""

    def __init__(self, packed_sheet: str) -> None:
        self._sheet = unpacked(packed_sheet)
        self._coaches: dict[str, Coach] = {}

    def _question(self, name: str) -> str:
        for question_name, question in self._sheet.outline.items():
            if name.lower() in map(str.lower, (question_name, *question.parts)):
                return question_name
        raise unknown("question", name, self._sheet.outline)

    def check(self, question: str | None = None) -> Shown:
        """Check one question, or the whole quiz."""
        answers = find_answers(_history(self._sheet), self._sheet.parts, rerun=True)
        try:
            only = None if question is None else self._sheet.outline[self._question(str(question))].parts
        except InputError as error:
            return Shown([escaped(f'Name the question in quotes, as in quiz.check("q1"): {error}')])
        own_id = answers.get(STUDENT_ID, Answer("")).typed
        for name in self._sheet.parts.keys() - answers.keys():
            answers[name] = Answer("", doubt="Its cell has not been run yet.")
        student = "" if own_id in UNTOUCHED else own_id
        checked = check_answers(self._sheet, answers, student, only)
        stuck = question and any(part.mark and part.mark.verdict == "wrong" for part in checked.parts.values())
        offer = f'For help, run `quiz.hint("{question}")`, `quiz.step("{question}")` or `quiz.solution("{question}")`.'
        return Shown(checked.passage(summary=question is None) + [offer] * bool(stuck))

    def _coached(self, question: str, help_with: str) -> Shown:
        if self._sheet.mode != "practice":
            return Shown(["This quiz is graded, so its notebook has no hints or solutions."])
        from grader.student.coaching import Coach  # a graded notebook never needs SymPy
        from templates.wording import Wording

        name = self._question(question)
        coach = self._coaches.setdefault(name, Coach(Wording(self._sheet.outline[name], self._sheet.decimals)))
        return Shown(coach.wording.hint() if help_with == "hint" else getattr(coach, help_with)())

    def hint(self, question: str) -> Shown:
        return self._coached(question, "hint")

    def step(self, question: str) -> Shown:
        """One more step of the solution each time."""
        return self._coached(question, "next_step")

    def solution(self, question: str) -> Shown:
        return self._coached(question, "solution")


class FreshQuestion(Shown):
    """A new practice question, which shows itself."""

    def __init__(self, sheet: Sheet, coach: "Coach") -> None:
        wording, expected = coach.wording, sheet.parts["answer"].asked.expected
        advice = (
            f"Answer with `.check(...)`: {escaped(expected)}. There are also `.hint()`, `.step()` and `.solution()`."
        )
        super().__init__([*wording.situation(), *wording.prompt("answer"), *wording.rounding(), advice])
        self._sheet, self._coach = sheet, coach

    def check(self, answer: object) -> Shown:
        typed = answer if isinstance(answer, str) else repr(answer)
        return Shown(check_answers(self._sheet, {"answer": Answer(typed, in_cell=False)}).passage(summary=False))

    def hint(self) -> Shown:
        return Shown(self._coach.wording.hint())

    def step(self) -> Shown:
        return Shown(self._coach.next_step())

    def solution(self) -> Shown:
        return Shown(self._coach.solution())


def new_question(kind: str, ask: str | None = None, *, seed: object = None, **settings: Any) -> FreshQuestion:
    """Draw a fresh practice question. The settings are those of a quiz file's question."""
    from grader.student.coaching import Coach, fresh

    sheet, wording = fresh(kind, ask, seed, **settings)
    return FreshQuestion(sheet, Coach(wording))
