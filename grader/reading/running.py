"""Find which answers need their code run, run them in the sandbox, and put the outcomes back into the answers.

A `Trial` is one such piece of code: a part that asks for code, or a computed answer that has no sure saved output.

The sandbox (grader/sandbox) is a confined process in which a student's code can do no harm. A part that asks for code
is either a `Function`, which is called on hidden inputs, or `Tested`, which is marked by the instructor's pytest file.
A `Run` is a trial's outcome. Grading uses `trials_of` and `run_all`; a student's own check uses `tried_on_examples`.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.reading.meaning import settled, settles, with_code
from grader.reading.notebook.statements import statements, syntax_fault
from grader.sandbox import runtime, trials
from grader.sandbox.inside.replies import Cells
from grader.sandbox.session import SandboxSession
from grader.sandbox.trials import Run
from grader.store.answers import Answer, CellCode
from problems.questions.code import Function, Tested
from problems.questions.question import Part

# Code of up to this many statements is run one statement at a time, and longer code a cell at a time.
MOST_STATEMENTS = 500


@dataclass(frozen=True)
class Trial:
    """One answer's code. Without `asked`, it is run for the value of a computed answer."""

    name: str
    cells: Cells  # only the statements that the answer needs, as pairs of a cell's number and its source
    asked: Function | Tested | None
    visible_only: bool = False  # run only the example or the visible tests, as for a student's own check
    whole_box: Cells = ()  # all that was typed in a web page's box, if a check is to show what the rest of it prints
    untrimmed: Cells = ()  # the cells with the statements that the answer does not seem to need, if there are any
    key: Any = None  # the part's stored answer, which never enters the sandbox

    def digest(self, student: str) -> str:
        """Return a digest of all that goes in, with the student: one part's code can leave traces for their next."""
        given: object = None
        if isinstance(self.asked, Function):
            given = self.asked.arguments
        elif self.asked:
            given = self.asked.tests, self.asked.files
        if self.untrimmed:
            given = given, self.untrimmed, self.key
        return sha256(msgspec.json.encode([runtime.version(), student, self.name, self.cells, given])).hexdigest()

    @property
    def _data_files(self) -> dict[str, bytes]:
        return self.asked.data_files() if isinstance(self.asked, Tested) else {}

    def _run_cells(self, session: SandboxSession, cells: Cells) -> Run:
        if isinstance(self.asked, Function):
            return trials.call(session, cells, self.asked)
        if self.asked is None:
            return trials.fetch(session, cells, self.name)
        if self.visible_only:
            return trials.try_visible(session, cells, self.asked) if self.asked.visible else Run()
        return trials.examine(cells, self.asked)

    def _run(self, session: SandboxSession) -> Run:
        """Return the run of the needed code or, if that fails and the untrimmed code does better, of the latter.

        What an answer needs is judged from syntax, which can miss a statement. That must never cost marks.
        """
        run = self._run_cells(session, self.cells)
        # `passes` says for each call or test whether it came out right.
        if not (self.asked and self.untrimmed) or all(passes := self.asked.passes(self.key, run.outcomes)):
            return run
        cells = _one_by_one(self.untrimmed)
        with SandboxSession() as apart:  # so that the rest of the notebook leaves no trace for the next part
            whole = self._run_cells(apart, cells)
            if sum(self.asked.passes(self.key, whole.outcomes)) > sum(passes):
                return whole
            doubt = run.suspect or whole.doubt
            # If the whole code fails everywhere, and not as the needed code did, it may never have finished loading.
            fails_otherwise = whole.outcomes != run.outcomes and all(outcome.fault for outcome in whole.outcomes)
            if fails_otherwise and not doubt and (stop := apart.load(cells, self._data_files).failure):
                doubt = f"It fails by itself, and could not be tried with the rest of the student's code: {stop}."
        return replace(run, suspect=doubt, repeatable=run.repeatable and whole.repeatable)

    def run(self, session: SandboxSession) -> Run:
        """Return the outcome of running the code. It never raises: any failure is a doubt for a person."""
        try:
            run = self._run(session)
            if not self.whole_box:
                return run
            return trials.with_output_of(session.load(self.whole_box, self._data_files), run)
        except runtime.Unavailable as error:
            return self.not_run(error)
        except Exception as error:  # our own bug is never a student's failure, and must not stop the batch
            session.stop()
            return Run(doubt=f"kmquiz failed on this code ({error!r:.200}); please report this.", repeatable=False)

    def not_run(self, error: runtime.Unavailable) -> Run:
        """Return the outcome of a trial for which there is no sandbox. It is tried again next time."""
        return Run(doubt=f"Its code was not run, because {error}", repeatable=False)

    def answer(self, answer: Answer, run: Run) -> Answer:
        """Return the answer with what came of its run."""
        suspect = answer.suspect or run.suspect
        if self.asked:
            # `spoilt` sends an answer to a person whatever it says, and `suspect` does so unless it is right.
            return replace(answer, ran=run.outcomes, spoilt=run.doubt or answer.spoilt, suspect=suspect)
        if run.doubt or run.outcomes[0].fault:
            # It stays with a person, who may as well know what happened.
            reason = run.doubt or f"When its code was run, {run.outcomes[0].fault}."
            return replace(answer, spoilt=reason) if run.outcomes else answer
        # The run's value takes the place of a saved output. `left_out` names a statement that was not run and may
        # matter.
        return replace(settled(answer, run.outcomes[0].returned), ran=run.outcomes, suspect=suspect or answer.left_out)


def _cells(code: tuple[CellCode, ...]) -> Cells:
    return tuple((piece.cell, piece.source) for piece in code)


def _one_by_one(cells: Cells) -> Cells:
    """Return each statement as a cell of its own, so that one which fails does not stop those below it."""
    found = [(number, statement) for number, source in cells for statement in statements(source)]
    if len(found) > MOST_STATEMENTS:
        return cells
    return tuple((number, "\n" * (statement.line - 1) + statement.text) for number, statement in found)


def _whole_box(text: str, needed: Cells) -> Cells:
    """Return each statement of a box as a cell of its own, or nothing if the needed code has them all already."""
    _, needed_source = needed[0]
    if all(statement.text in needed_source for statement in statements(text)):
        return ()
    return _one_by_one(((0, text),))


def _code_trials(parts: Mapping[str, Part], answers: Mapping[str, Answer], visible_only: bool) -> Iterator[Trial]:
    """Yield a trial for each part that asks for code, and has been given some."""
    for name, answer in answers.items():
        asked = parts[name].code if name in parts else None
        if asked and not asked.is_untouched(answer.typed) and (found := with_code(answer, asked)).code:
            cells = _cells(found.code)
            is_from_a_box = found.code[0].cell == 0  # a notebook's cells are numbered from 1
            whole_box = _whole_box(answer.typed, cells) if visible_only and is_from_a_box else ()
            yield Trial(name, cells, asked, visible_only, whole_box, _cells(found.whole), parts[name].answer)


def trials_of(
    parts: Mapping[str, Part], answers: Mapping[str, Answer], decimals: int, settling: bool
) -> Iterator[Trial]:
    """Yield a trial for each answer in code and, if `settling`, for each computed answer that has no sure output."""
    yield from _code_trials(parts, answers, visible_only=False)
    for name, answer in answers.items() if settling else ():
        part = parts.get(name) if answer.code and not answer.spoilt else None
        # `settles` is true if the answer cannot be read as it stands, and has code that would give its value.
        if part and not part.code and settles(answer, part.asked, part.precision(decimals)):
            yield Trial(name, _cells(answer.code), asked=None)


def run_all(waiting: list[Trial]) -> list[Run]:
    """Run one student's trials, in a process that nobody else's code has seen or will see."""
    with SandboxSession() as session:
        return [trial.run(session) for trial in waiting]


def syntax_faults(parts: Mapping[str, Part], answers: Mapping[str, Answer]) -> dict[str, str]:
    """Return a warning for each part whose code is not valid Python. Nothing is run."""
    faults = {trial.name: syntax_fault(trial.cells) for trial in _code_trials(parts, answers, visible_only=False)}
    return {name: f"Its code is not valid Python: {fault}." for name, fault in faults.items() if fault}


def without_sound_code(parts: Mapping[str, Part], answers: Mapping[str, Answer]) -> dict[str, Answer]:
    """Return the answers of which something can be said with no run, such as code that does not parse."""
    faults = syntax_faults(parts, answers)
    in_code = {trial.name for trial in _code_trials(parts, answers, visible_only=False)}
    others = {name: answer for name, answer in answers.items() if name not in in_code}
    return others | {name: replace(answers[name], spoilt=fault) for name, fault in faults.items()}


def tried_on_examples(
    parts: Mapping[str, Part], answers: Mapping[str, Answer], run: Callable[[list[Trial]], list[Run]] = run_all
) -> dict[str, Answer]:
    """Return the answers with what their code gives on the examples and the visible tests, for a student's check.

    The parts may come from anyone's notebook, so no hidden test that they carry is ever run.
    """
    faults = syntax_faults(parts, answers)
    found = list(_code_trials(parts, answers, visible_only=True))
    runs = {trial.name: Run(doubt=faults.get(trial.name, "")) for trial in found}
    sound = (trial for trial in found if trial.name not in faults)
    # A tested part with no visible tests has nothing to run, unless its box has statements whose output is to be shown.
    waiting = [
        trial for trial in sound if trial.whole_box or not isinstance(trial.asked, Tested) or trial.asked.visible
    ]
    for trial, done in zip(waiting, run(waiting)):
        # A suspicion matters only if the answer is wrong, which a student's check cannot know.
        runs[trial.name] = replace(done, suspect="")
    return {**answers, **{trial.name: trial.answer(answers[trial.name], runs[trial.name]) for trial in found}}
