"""A course's files as the editor sees them.

Each TOML file beside the course file is a quiz that has been issued, one that has been edited since, a draft that has
not been issued, or a bank of questions. The course file lists each issued quiz in a [[quiz]] table, with its dates.
A file's `sections.top` are its settings outside any such table, and a `Ledger` is an issued quiz's records.
"""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import Literal

from grader.editing.files import TomlFile
from grader.editing.questions import id_of
from grader.editing.toml_text import Sections, Settings
from grader.grading.ledger import Ledger
from grader.issuing.grading_scheme import COLUMNS
from grader.issuing.starter import starter_quiz
from grader.operations.issuing import is_released
from grader.operations.opening import ledger_of
from grader.store.course import Course
from grader.store.ids import caseless
from problems.errors import InputError

State = Literal["bank", "draft", "edited", "issued"]
LONGEST_NAME = 40
BANK = "bank.toml"  # where the editor keeps a question for later quizzes


@dataclass(frozen=True)
class CourseFiles:
    """An issued course, and the file that it was issued from. The editor reaches only that file's folder."""

    course: Course

    @cached_property
    def file(self) -> TomlFile:
        """Return the course file as it is on disk now."""
        path = Path(self.course.settings.file)
        if self.course.settings.is_lone:
            raise InputError(
                "the editor works on a course, and this is a lone quiz. `kmquiz init --course` starts one."
            )
        if not path.is_file():
            raise InputError(
                f"the course was issued from {path}, which is gone. Run `kmquiz generate` where it is now."
            )
        return TomlFile.read(path.parent, path.name, array="quiz")

    @property
    def root(self) -> Path:
        return self.file.root

    def _names(self, name: str, quiz: TomlFile) -> bool:
        """Return whether a file's name, as the course file has it, leads to this quiz file."""
        return (self.root / name).resolve() == quiz.path

    def place_of(self, quiz: TomlFile) -> int | None:
        """Return which [[quiz]] of the course file names this file, if any does."""
        return next((index for index, name in enumerate(self.listed_names) if self._names(name, quiz)), None)

    def entry_of(self, quiz: TomlFile) -> Settings:
        """Return the course file's [[quiz]] table for this file, or an empty one."""
        return {} if (index := self.place_of(quiz)) is None else self.file.sections[index]

    def settings_of(self, quiz: TomlFile) -> Settings:
        """Return a quiz's settings, with the course's defaults and what its [[quiz]] states."""
        defaults = {name: value for name, value in self.file.sections.top.items() if name not in ("name", "title")}
        return {"name": quiz.path.stem} | defaults | quiz.sections.top | self.entry_of(quiz)

    def title_of(self, quiz: TomlFile) -> str:
        settings = self.settings_of(quiz)
        return str(settings.get("title") or settings["name"])

    def quiz(self, name: str) -> TomlFile:
        """Return a file that the course lists, or else a draft or a bank beside the course file."""
        quiz = TomlFile.read(self.root, name)
        top = quiz.sections.top
        # A new draft has no questions yet, but has a name and a title.
        is_quiz_or_bank = bool(quiz.sections) or top.keys() >= {"name", "title"}
        # A file with [[quiz]] tables is another course file.
        is_beside = quiz.path.parent == self.root and quiz.path != self.file.path and "quiz" not in top
        if not (is_quiz_or_bank and is_beside) and self.place_of(quiz) is None:
            raise InputError(f"{quiz.name} is not one of this course's quiz files.")
        return quiz

    @cached_property
    def listed_names(self) -> list[str]:
        """Return the file that each [[quiz]] table names, in order."""
        return [str(entry.get("file")) for entry in self.file.sections.entries]

    def unlisted(self) -> Iterator[TomlFile]:
        """Yield the drafts and the banks."""
        for path in sorted(self.root.glob("[!.]*.toml")):
            with suppress(InputError):  # a file of some other sort
                if self.place_of(quiz := self.quiz(path.name)) is None:
                    yield quiz

    def banks(self) -> list[TomlFile]:
        return [file for file in self.unlisted() if self.state_of(file) == "bank"]

    def ledger_of(self, quiz: TomlFile) -> Ledger | None:
        """Return the records of the quiz that was issued from this file."""
        names = (name for name, listing in self.course.quizzes().items() if self._names(listing.file, quiz))
        return next((ledger_of(self.course, name) for name in names), None)

    def state_of(self, quiz: TomlFile) -> State:
        """Return what this file is to the course. A change to its comments alone does not make it "edited"."""
        if not (ledger := self.ledger_of(quiz)):
            is_quiz = self.entry_of(quiz) or quiz.sections.top.keys() & {"name", "title"}
            return "draft" if is_quiz else "bank"
        source = ledger.variants.revision.source
        return "issued" if source and tomllib.loads(source.text) == tomllib.loads(quiz.sections.text) else "edited"

    def seen_ids(self, quiz: TomlFile) -> set[str]:
        """Return the ids that something else relies on: those that a student may have been shown, or a bank's."""
        if self.state_of(quiz) == "bank":
            return {id_of(stated, index) for index, stated in enumerate(quiz.sections.entries)}
        ledger = self.ledger_of(quiz)
        if not ledger or not is_released(ledger):
            return set()
        # A revision is one edition of the quiz, and its `origins` has an entry for each of its questions.
        return {name for revision in ledger.variants.revisions.values() for name in revision.origins}

    def new_quiz(self, title: str, weeks: str = "") -> TomlFile:
        """Write a draft: with no questions, or with the starter for some weeks. It replaces no file."""
        stem = "-".join(re.findall("[a-z0-9]+", title.lower()))[:LONGEST_NAME].strip("-")
        stem = stem if stem[:1].isalpha() else f"quiz-{stem}".strip("-")  # the term's total can then name it
        # The name must differ from every quiz, file, group of quizzes and column of the term's table.
        taken = {caseless(name) for name in self.course.listings()} | {
            caseless(path.stem) for path in self.root.iterdir()
        }
        taken |= {caseless(str(entry.get("group"))) for entry in self.file.sections.entries} | {
            *COLUMNS,
            Path(BANK).stem,
        }
        name = next(name for name in chain([stem], (f"{stem}-{number}" for number in count(2))) if name not in taken)
        sections = Sections.of(starter_quiz("week", "", weeks, name) if weeks else "", "question")
        text = sections.with_top(sections.top | {"name": name, "title": title or name}).text
        return TomlFile.created(self.root, f"{name}.toml", text)
