"""What one `generate` is asked to do, and what its `--regrade` and `--replace` say of each quiz.

An edit to a question that students have seen can mean two things. `--regrade q1` says that it is the same question with
a corrected key, so the work that is in is marked again. `--replace q1` says that it is another question, so that work
stays marked against the old one.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.grading.ledger import Ledger
from grader.issuing.quiz_file import Quiz
from grader.issuing.revising import Meant
from grader.operations.issuing import is_edited
from grader.store.ids import caseless
from problems.errors import InputError, unknown


@dataclass(frozen=True)
class GenerateRequest:
    """The options of one `generate`."""

    path: Path
    roster: Path | None
    count: int | None
    id_column: str | None
    force: bool
    regrade: list[str]
    replace: list[str]
    dry_run: bool
    author: str | None

    @property
    def command(self) -> str:
        """Return the command as the history shows it."""
        options = [*(f"--regrade {name}" for name in self.regrade), *(f"--replace {name}" for name in self.replace)]
        if self.force and not options:
            options = ["--force"]
        return " ".join(["generate", *options, self.path.name])


def _question_named(option: str, name: str, quizzes: Mapping[str, Quiz], edited: list[str]) -> tuple[str, str]:
    """Return the quiz and the id of the question that an option names.

    "q1" needs its quiz, as in "week3/q1", only if several of the `edited` quizzes have such a question.
    """
    quiz_name, _, question = name.rpartition("/")
    by_name = {quiz.settings.name: key for key, quiz in quizzes.items()}  # a lone quiz's key is not its name
    if quiz_name and quiz_name not in by_name:
        raise unknown(f"quiz under {option}", quiz_name, by_name)
    candidates = [by_name[quiz_name]] if quiz_name else edited or list(quizzes)
    # `digests` has an entry for each question, by its id.
    questions = [(key, question_id) for key in candidates for question_id in quizzes[key].digests]
    found = [(key, question_id) for key, question_id in questions if caseless(question_id) == caseless(question)]
    if not found:
        known = dict.fromkeys(question_id for _, question_id in questions)
        raise unknown(f"question under {option}", question, known)
    if len(found) > 1 and edited:
        first_quiz, _ = found[0]
        raise InputError(f"several quizzes have changed. Say which, as in {option} {first_quiz}/{question}.")
    return found[0]


def meanings_of(
    request: GenerateRequest, quizzes: Mapping[str, Quiz], ledgers: Mapping[str, Ledger]
) -> dict[str, Meant]:
    """Return, for each quiz, which of its edited questions are said to be the same and which to be others."""
    issued = (name for name in quizzes if ledgers[name].state.revisions)
    edited = [name for name in issued if is_edited(ledgers[name], quizzes[name])]
    regraded = [_question_named("--regrade", name, quizzes, edited) for name in request.regrade]
    replaced = [_question_named("--replace", name, quizzes, edited) for name in request.replace]
    return {
        name: Meant(
            regrade=[question for quiz, question in regraded if quiz == name],
            replace=[question for quiz, question in replaced if quiz == name],
            prefix=f"{name}/" if name else "",  # how messages name the quiz. A lone quiz's name is empty here
        )
        for name in quizzes
    }
