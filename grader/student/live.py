"""The checks and the help inside a running notebook. A slip gets a sentence, never a traceback."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from grader.reading.running import tried_on_examples
from grader.reading.submission import attempt_of
from grader.store.answers import Answer
from grader.store.key import Sheet
from grader.store.origins import Origin
from grader.student.checking import check_answers
from grader.student.own_code import in_kernel, write_data_files
from grader.student.session import session
from grader.student.sheet import unpacked
from problems.errors import InputError, unknown
from templates.media.markdown import markdown
from templates.media.terminal import terminal
from templates.passage import Passage, escaped

if TYPE_CHECKING:
    from grader.student.coaching import Coach

_UNQUOTED = re.compile(r"\.\w+\( *(\w+) *\)")  # the q1 of quiz.hint(q1)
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
        return self


def _bare(name: str) -> str:
    """Return a loosely typed name in its plain form, so that "Q2 (b)" is "q2b"."""
    return "".join(sign for sign in name.lower() if sign not in " ().")


def _no_such_command(name: str) -> DisplayedPassage:
    if name.startswith("_"):
        raise AttributeError(name)
    return DisplayedPassage([escaped(f"That is an {unknown('command', name, ['check', 'hint', 'step', 'solution'])}")])


class NotebookQuiz:
    """The notebook's `quiz`."""

    def __init__(self, packed_sheet: str) -> None:
        self._packed, self._sheet, self._session = packed_sheet, unpacked(packed_sheet), session()
        self._coaches: dict[str, Coach] = {}
        self._last = ""  # the question or part that was last named
        write_data_files(self._sheet.parts.values())
        print(self)

    def __repr__(self) -> str:
        first = next(iter(self._sheet.outline), "q1")
        return f'The checks are on. Run quiz.check("{first}") for one question, or quiz.check() for all of them.'

    def __getattr__(self, name: str) -> DisplayedPassage:
        return _no_such_command(name)

    def _question(self, command: str, given: tuple[object, ...]) -> str:
        """Return the question that is named, however loosely, or with no name the one that was last named."""
        names = [argument for argument in given[:1] if isinstance(argument, str)] if given else [self._last]
        if given and self._session:  # without its quotes, the name has become the student's answer
            names += _UNQUOTED.findall(self._session.source)[-1:]
        for name in map(_bare, names):
            for question_name, question in self._sheet.outline.items():
                for known in (question_name, *question.parts):
                    if _bare(known) in (name, f"q{name}"):
                        self._last = known
                        return question_name
        every = list(self._sheet.outline)
        raise InputError(
            f'Name a question in quotes, as in quiz.{command}("{every[0]}"). There are {", ".join(every)}.'
        )

    def _check(self, given: tuple[object, ...]) -> Passage:
        if self._session is None:
            raise InputError("These checks work inside a notebook. In a terminal, run: kmquiz check NOTEBOOK")
        question, parts = self._question("check", given) if given else "", self._sheet.parts
        saved_at, saved = self._session.saved(self._packed)
        found = attempt_of("", self._session.cells(saved_at, saved, parts), Origin(), parts)
        texts = {} if saved else {name: _UNSEEN for name, part in parts.items() if part.is_written}
        unseen = {} if saved else dict.fromkeys(parts.keys() - found.answers.keys() - texts.keys(), _NOT_RUN)
        only = self._sheet.outline[question].parts if question else None
        answers = tried_on_examples(only or parts, found.answers, partial(in_kernel, self._session.shell.user_ns))
        checked = check_answers(self._sheet, answers | unseen | texts, found.student, only)
        said = replace(checked, unseen=len(unseen)).passage(summary=not question)
        lost = [name for name, part in checked.parts.items() if part.mark and part.mark.verdict in ("wrong", "partial")]
        if question and lost:  # each part has a hint of its own
            name = self._last = self._last if self._last in lost else lost[0]
            said.append(f'For help, run `quiz.hint("{name}")`, `quiz.step("{name}")` or `quiz.solution("{name}")`.')
        return said

    def _help(self, command: str, given: tuple[object, ...]) -> Passage:
        if self._sheet.mode != "practice":
            return ["This quiz is graded, so its notebook has no hints or solutions."]
        from grader.student.coaching import Coach  # a graded notebook never needs SymPy
        from templates.wording import Wording

        name = self._question(command, given)
        coach = self._coaches.setdefault(name, Coach(Wording(self._sheet.outline[name], self._sheet.decimals)))
        if command == "hint":
            return coach.wording.hint(self._last)
        return coach.next_step() if command == "step" else coach.solution()

    def _answer(self, command: str, *given: object) -> DisplayedPassage:
        named = tuple(argument for argument in given if argument is not None)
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
        return self._answer("hint", *question, *named.values())

    def step(self, *question: object, **named: object) -> DisplayedPassage:
        """Show one more step of the solution each time."""
        return self._answer("step", *question, *named.values())

    def solution(self, *question: object, **named: object) -> DisplayedPassage:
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
            answer = Answer(value, in_cell=False)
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
