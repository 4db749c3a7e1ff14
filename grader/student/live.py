"""The objects that a student uses inside a running notebook: its `quiz`, and questions from `new_question`.

Students call these in many wrong ways, such as `quiz.hint(q1)` or `quiz.chek()`. Each such slip gets a sentence and
never a traceback, which is why the methods take any arguments at all.
"""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from grader.reading.attempts import attempt_of
from grader.reading.running import tried_on_examples
from grader.store.answers import Answer
from grader.store.key import Sheet
from grader.store.origins import Origin
from grader.student.checking import check_answers
from grader.student.kernel_history import kernel_history
from grader.student.own_code import in_kernel, write_data_files
from grader.student.sheet import unpacked
from problems.errors import InputError, unknown
from templates.media.markdown import markdown
from templates.media.terminal import terminal
from templates.passage import Passage, escaped

if TYPE_CHECKING:
    from grader.student.coaching import Coach

_UNQUOTED = re.compile(r"\.\w+\( *(\w+) *\)")  # the q1 of quiz.hint(q1)
# Stand-ins for answers that a check cannot see. `spoilt` is the reason that is shown for each.
_NOT_RUN = Answer("", spoilt="Its cell has not been run since the kernel started. Run it.")
_UNSEEN = Answer("", spoilt="This check cannot see text cells here. What you write in them is handed in all the same.")


@dataclass(frozen=True)
class DisplayedPassage:
    """A passage that a notebook typesets and a terminal prints."""

    passage: Passage

    def _repr_markdown_(self) -> str:
        return markdown(self.passage)

    def __repr__(self) -> str:
        return terminal(self.passage)

    def __call__(self, *_: object, **__: object) -> "DisplayedPassage":
        """Return the same passage, so that a misspelt command shows its message when it is called."""
        return self


def _bare(name: str) -> str:
    """Return a loosely typed name in its plain form, so that "Q2 (b)" is "q2b"."""
    return "".join(sign for sign in name.lower() if sign not in " ().")


def _no_such_command(name: str) -> DisplayedPassage:
    """Return the message for a misspelt command. IPython's own probes, which start with "_", fail as usual."""
    if name.startswith("_"):
        raise AttributeError(name)
    return DisplayedPassage([escaped(f"That is an {unknown('command', name, ['check', 'hint', 'step', 'solution'])}")])


class NotebookQuiz:
    """The `quiz` that a notebook's set-up cell makes, from the packed sheet that the cell carries."""

    def __init__(self, packed_sheet: str) -> None:
        self._packed, self._sheet, self._history = packed_sheet, unpacked(packed_sheet), kernel_history()
        self._coaches: dict[str, Coach] = {}
        self._last = ""  # the question or part that was last named
        write_data_files(self._sheet.parts.values())
        print(self)

    def __repr__(self) -> str:
        first = next(iter(self._sheet.outline), "q1")
        return f'The checks are on. Run quiz.check("{first}") for one question, or quiz.check() for all of them.'

    def __getattr__(self, name: str) -> DisplayedPassage:
        return _no_such_command(name)

    def _question(self, command: str, arguments: tuple[object, ...]) -> str:
        """Return the question that is named, however loosely, or with no name the one that was last named."""
        if arguments:
            names = [arguments[0]] if isinstance(arguments[0], str) else []
        else:
            names = [self._last]
        if arguments and self._history:  # without its quotes, the name has become the student's answer
            names += _UNQUOTED.findall(self._history.source)[-1:]
        for name in map(_bare, names):
            for question_name, question in self._sheet.outline.items():
                for known in (question_name, *question.parts):
                    if _bare(known) in (name, f"q{name}"):
                        self._last = known
                        return question_name
        choices = list(self._sheet.outline)
        raise InputError(
            f'Name a question in quotes, as in quiz.{command}("{choices[0]}"). There are {", ".join(choices)}.'
        )

    def _check(self, arguments: tuple[object, ...]) -> Passage:
        """Return the check of one question or of all, on the notebook as it would be if it were saved now."""
        if self._history is None:
            raise InputError("These checks work inside a notebook. In a terminal, run: kmquiz check NOTEBOOK")
        question, parts = self._question("check", arguments) if arguments else "", self._sheet.parts
        saved_at, saved = self._history.saved(self._packed)
        attempt = attempt_of("", self._history.cells(saved_at, saved, parts), Origin(), parts)
        # With no saved file to go by, the kernel knows nothing of text cells, or of cells that it has not run.
        unseen_texts = {} if saved else {name: _UNSEEN for name, part in parts.items() if part.is_written}
        unseen = {} if saved else dict.fromkeys(parts.keys() - attempt.answers.keys() - unseen_texts.keys(), _NOT_RUN)
        only = self._sheet.outline[question].parts if question else None
        # Answers that are code are tried on their examples, by calling the functions that this kernel has.
        answers = tried_on_examples(only or parts, attempt.answers, partial(in_kernel, self._history.shell.user_ns))
        checked = check_answers(self._sheet, answers | unseen | unseen_texts, attempt.student, only)
        passage = replace(checked, unseen=len(unseen)).passage(summary=not question)
        lost = [name for name, part in checked.parts.items() if part.mark and part.mark.verdict in ("wrong", "partial")]
        if question and lost:  # each part has a hint of its own
            name = self._last if self._last in lost else lost[0]
            self._last = name
            passage.append(f'For help, run `quiz.hint("{name}")`, `quiz.step("{name}")` or `quiz.solution("{name}")`.')
        return passage

    def _help(self, command: str, arguments: tuple[object, ...]) -> Passage:
        """Return a hint, the next step or the solution. Only a practice notebook has them."""
        if self._sheet.mode != "practice":
            return ["This quiz is graded, so its notebook has no hints or solutions."]
        from grader.student.coaching import Coach  # a graded notebook never needs SymPy
        from templates.wording import Wording

        name = self._question(command, arguments)
        coach = self._coaches.setdefault(name, Coach(Wording(self._sheet.outline[name], self._sheet.decimals)))
        if command == "hint":
            return coach.wording.hint(self._last)
        return coach.next_step() if command == "step" else coach.solution()

    def _answer(self, command: str, *arguments: object) -> DisplayedPassage:
        """Return what a command shows. An error in its use is shown as a sentence."""
        named = tuple(argument for argument in arguments if argument is not None)
        try:
            return DisplayedPassage(self._check(named) if command == "check" else self._help(command, named))
        except InputError as error:
            return DisplayedPassage([escaped(str(error))])

    def check(self, *question: object, **named: object) -> DisplayedPassage:
        """Check one question, or the whole quiz."""
        return self._answer("check", *question, *named.values())

    __call__ = __getitem__ = check
    __iter__ = None  # or Python would count through __getitem__ for ever

    def hint(self, *question: object, **named: object) -> DisplayedPassage:
        """Show a hint for a question, or for the part that was last checked."""
        return self._answer("hint", *question, *named.values())

    def step(self, *question: object, **named: object) -> DisplayedPassage:
        """Show one more step of the solution each time."""
        return self._answer("step", *question, *named.values())

    def solution(self, *question: object, **named: object) -> DisplayedPassage:
        """Show a question's whole solution."""
        return self._answer("solution", *question, *named.values())


class FreshQuestion(DisplayedPassage):
    """A new practice question, which shows itself."""

    def __init__(self, sheet: Sheet, coach: "Coach") -> None:
        wording, expected = coach.wording, sheet.parts["answer"].asked.expected
        self._advice = (
            f"Answer with `.check(...)`: {escaped(expected)}. There are also `.hint()`, `.step()` and `.solution()`."
        )
        super().__init__([*wording.situation(), *wording.prompt("answer"), *wording.rounding(), self._advice])
        self._sheet, self._coach = sheet, coach

    def __getattr__(self, name: str) -> DisplayedPassage:
        return _no_such_command(name)

    def __getitem__(self, _: object) -> DisplayedPassage:
        return DisplayedPassage([self._advice])

    __iter__ = None

    def check(self, *given: Any, **named: Any) -> DisplayedPassage:
        """Check an answer. Text is read as it is typed, and anything else as it would be shown."""
        if not (given := (*given, *named.values())):
            return DisplayedPassage([self._advice])
        value: Any = given[0] if len(given) == 1 else given
        if isinstance(value, str):
            answer = Answer(value, in_cell=False)  # plain text, and not code that could be run
        else:  # NumPy's print options may hide digits, which a list keeps
            shown = repr(value.tolist() if type(value).__module__ == "numpy" else value)
            answer = Answer(shown, computed=value is not ..., outputs=(shown,))
        return DisplayedPassage(check_answers(self._sheet, {"answer": answer}).passage(summary=False))

    def hint(self, *_: object) -> DisplayedPassage:
        return DisplayedPassage(self._coach.wording.hint())

    def step(self, *_: object) -> DisplayedPassage:
        return DisplayedPassage(self._coach.next_step())

    def solution(self, *_: object) -> DisplayedPassage:
        return DisplayedPassage(self._coach.solution())


def new_question(kind: str = "", ask: Any = None, *more: object, seed: object = None, **settings: Any) -> FreshQuestion:
    """Draw a fresh practice question. The settings are those of a quiz file's question."""
    from grader.student.coaching import Coach, fresh

    if more or not kind or not isinstance(kind, str):
        raise InputError(
            "name one kind in quotes, and at most one of its asks. Other settings go by name, as in "
            'new_question(KIND, ask=ASK, difficulty="easy"). `kmquiz kinds` lists them.'
        )
    sheet, wording = fresh(kind, ask, seed, **settings)
    return FreshQuestion(sheet, Coach(wording))


LiveQuiz = NotebookQuiz  # The setup cell of every notebook that has been issued calls it by this name.
