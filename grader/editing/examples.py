"""Try out one question as it stands in the editor's form: draw an example of it, and see how it varies over a class.

The question is made into a quiz of its own and read by the usual reader, so it meets the same checks as in issuing.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from grader.editing.boxes import controls
from grader.editing.files import TomlFile, inside
from grader.editing.forms import quiz_form
from grader.editing.questions import id_of
from grader.editing.toml_text import Settings, written
from grader.issuing.bank import resolved
from grader.issuing.images import image_paths
from grader.issuing.preview import SAMPLE, Variety, variety
from grader.issuing.quiz_file import Quiz, QuizEntry, parse_quiz
from grader.issuing.variants import draw_questions, sheet_of
from problems.errors import InputError
from problems.questions.question import Question
from templates.authored import in_dollars
from templates.wording import Wording

PATIENCE = 1.0  # seconds, after which a slow question's sample stops
FEWEST = 20  # the least variants in a sample, however slow the question is
_SHARED = ("decimals", "partial")  # the settings of a quiz that show in its questions


def check_reach(settings: Settings, root: Path, folder: Path) -> None:
    """Refuse settings that name a file outside the course. `folder` is the quiz file's."""
    settings = resolved(settings, folder, within=root)
    # `resolved` and `inside` raise the error. The texts are searched both as they are and as issuing rewrites them.
    for path in image_paths([settings, in_dollars(settings)], folder):
        inside(root, path)


@contextmanager
def _in_short(root: Path, path: Path) -> Iterator[None]:
    """Leave the file and the question out of a refusal, since the page shows which they are."""
    try:
        yield
    except InputError as error:
        message = re.sub(r"^question [^:]*: ", "", str(error).removeprefix(f"{path}: "))
        raise InputError(message.replace(f"{root}/", "")) from None


def _parsed(root: Path, path: Path, settings: Settings) -> Quiz:
    """Return the quiz that these settings would be if they were in the file at `path`."""
    for table in (settings, *settings["question"]):
        check_reach(table, root, path.parent)
    settings = {"name": "example", "seed": "example"} | settings
    return parse_quiz(path, "".join(f"{name} = {written(value)}\n" for name, value in settings.items()))


def heading_of(file: TomlFile, settings: Settings) -> QuizEntry:
    """Return those of a quiz's own settings that its form has, as they would be issued."""
    shown = {field.setting: settings[field.setting] for _, field in controls(quiz_form()) if field.setting in settings}
    with _in_short(file.root, file.path):
        # A quiz must have a question, so it is read with a dummy one.
        return _parsed(file.root, file.path, shown | {"question": [{"kind": "written", "text": "Any"}]}).settings


class Spread(NamedTuple):
    """A summary of how a question varies over a sample of students."""

    size: int  # how many variants were drawn
    copying: float  # the share of the marks that another student's right answers earn
    parts: list[Variety]  # those that a person does not mark
    has_same_options: bool  # in another order at most, so that an option's words can be copied if not its letter


@dataclass(frozen=True)
class DraftQuestion:
    """A question that may not have been saved, with what it needs of its quiz."""

    root: Path
    path: Path  # of the quiz file
    top: Settings  # the quiz's own settings
    stated: Settings  # the question's
    index: int  # its place in the quiz, from 0

    @property
    def id(self) -> str:
        return id_of(self.stated, self.index)

    def quiz(self) -> Quiz:
        """Return a quiz of this question alone. Its seed is its own, so no example is a student's variant."""
        shared = {name: self.top[name] for name in _SHARED if name in self.top}
        with _in_short(self.root, self.path):
            return _parsed(self.root, self.path, shared | {"question": [self.stated | {"id": self.id}]})

    def example(self, number: int = 0) -> Wording:
        """Return one variant with its words. Each `number` gives another."""
        quiz = self.quiz()
        with _in_short(self.root, self.path):
            return draw_questions(quiz, f"example {number}")[self.id]

    def spread(self) -> Spread:
        """Return how the question varies, after every check that issuing it would make."""
        quiz, start = self.quiz(), monotonic()
        with _in_short(self.root, self.path):
            outline = sheet_of(quiz).outline[self.id]
            sample: list[Question] = []
            while len(sample) < FEWEST or (len(sample) < SAMPLE and monotonic() - start < PATIENCE):
                sample.append(draw_questions(quiz, f"sample {len(sample)}")[self.id].question)
        parts = [part for part in variety(sample) if not outline.parts[part.part].is_written]
        worths = [outline.parts[part.part].worth for part in parts]
        copying = sum(part.copying * worth for part, worth in zip(parts, worths)) / (sum(worths) or 1)
        has_same_options = sample[0].kind == "choice" and not quiz.tables[0].get("vary")
        return Spread(len(sample), float(copying), parts, has_same_options)


class QuestionStatus(NamedTuple):
    """One question's entry in a list of questions: its marks, or why it cannot be issued."""

    marks: Fraction
    fault: str


def standing(draft: DraftQuestion) -> QuestionStatus:
    """Return a question's marks or, if no example of it can be drawn, the reason."""
    try:
        return QuestionStatus(draft.example().question.worth, "")
    except InputError as error:
        return QuestionStatus(Fraction(0), str(error))
