"""Which answers need their code run, and what they say once it has been."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from grader.reading.meaning import cells_in, settled, settles
from grader.sandbox import runtime, trials
from grader.sandbox.session import Cells, Session
from grader.sandbox.trials import Run
from grader.store.answers import Answer
from problems.questions.code import Function, Tested
from problems.questions.question import Part


@dataclass(frozen=True)
class Trial:
    """One answer's code. Without `asked`, it is run for the value of a computed answer."""

    name: str
    cells: Cells
    asked: Function | Tested | None

    def digest(self, student: str) -> str:
        """Of all that goes in. The student is in it, since one part's code can leave traces for their next."""
        asked = self.asked
        given = [call.arguments for call in asked.calls] if isinstance(asked, Function) else asked and asked.tests
        return sha256(msgspec.json.encode([runtime.version(), student, self.name, self.cells, given])).hexdigest()

    def run(self, session: Session) -> Run:
        try:
            if isinstance(self.asked, Tested):
                return trials.examine(self.cells, self.asked)
            if self.asked:
                return trials.call(session, self.cells, self.asked)
            return trials.fetch(session, self.cells, self.name)
        except runtime.Unavailable as error:
            return self.not_run(error)
        except Exception as error:  # our own bug is never a student's failure, and must not stop the batch
            return Run(doubt=f"kmquiz failed on this code ({error!r:.200}); please report this.", repeatable=False)

    def not_run(self, error: runtime.Unavailable) -> Run:
        return Run(doubt=f"Its code was not run, because {error}", repeatable=False)

    def answer(self, answer: Answer, run: Run) -> Answer:
        if self.asked:
            return replace(answer, ran=run.outcomes, spoilt=run.doubt or answer.spoilt)
        if run.doubt or run.outcomes[0].fault:
            # It stays with a person, who may as well know what happened.
            said = run.doubt or f"When its code was run, {run.outcomes[0].fault}."
            return replace(answer, spoilt=said) if run.outcomes else answer
        return replace(settled(answer, run.outcomes[0].returned), ran=run.outcomes)


def trials_of(
    parts: Mapping[str, Part], answers: Mapping[str, Answer], decimals: int, settling: bool
) -> Iterator[Trial]:
    for name, answer in answers.items():
        if (part := parts.get(name)) and (cells := cells_in(name, answer) if part.code or answer.code else ()):
            if part.code and not part.code.is_untouched(answer.typed):
                yield Trial(name, cells, part.code)
            elif (
                not part.code
                and settling
                and not answer.spoilt
                and settles(answer, part.asked, part.precision(decimals))
            ):
                yield Trial(name, cells, None)


def run_all(waiting: list[Trial]) -> list[Run]:
    """One student's trials, in a process that nobody else's code has seen or will see."""
    with Session() as session:
        return [trial.run(session) for trial in waiting]


def tried_on_examples(
    parts: Mapping[str, Part], answers: Mapping[str, Answer], run: Callable[[list[Trial]], list[Run]] = run_all
) -> dict[str, Answer]:
    """For a student's own check. The parts come from their notebook, so no tests that these carry are ever run."""
    found = list(trials_of(parts, answers, 0, settling=False))
    calls = [trial for trial in found if isinstance(trial.asked, Function)]
    runs = dict(zip((trial.name for trial in calls), run(calls)))
    return {**answers, **{t.name: t.answer(answers[t.name], runs.get(t.name, Run())) for t in found}}
