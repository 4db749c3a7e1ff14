"""The `Sheet` that a whole class shares, each student's stored questions, and key.json, which holds both.

The database is the truth. key.json is written from it, for scripts and for Gradescope.

The key is all that marking needs, with the right answers, so it is for the staff alone. A variant is one student's own
data for the questions. A question's phrases are the words of one sample variant, against which every student's words
are compressed (templates/wording.py).
"""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec
from msgspec.structs import replace

from grader.kinds import issued_kind
from grader.store.folder import FORMAT, KEY, Staging, load
from problems.questions.question import Part, Question, total_worth

Mode: TypeAlias = Literal["graded", "practice"]
Questions: TypeAlias = dict[str, Question]
_questions = msgspec.json.Decoder(Questions)


def parts_of(questions: Questions) -> dict[str, Part]:
    """Return all the questions' parts, by name."""
    return {name: part for question in questions.values() for name, part in question.parts.items()}


class Sheet(msgspec.Struct, frozen=True):
    """The side of a quiz that is the same for the whole class. `outline` has its parts, with no data or answers."""

    quiz: str
    title: str
    mode: Mode
    decimals: int  # the decimal places that answers need
    outline: Questions
    versions: int = 0  # how many lettered versions the class shares, or 0 if each student has their own data
    install: str = ""
    intro: str = ""  # Markdown
    phrases: dict[str, bytes] = {}  # each question's. They hold a solution, so they are as secret as the key

    @property
    def worth(self) -> Fraction:
        return total_worth(*[part.marks for question in self.outline.values() for part in question.parts.values()])

    @property
    def parts(self) -> dict[str, Part]:
        return parts_of(self.outline)

    def heading(self, name: str) -> str:
        """Return what a question or a part is called on a page, such as "Q2a".

        An id that the instructor chose, such as "means", would make a poor heading. That question is called by its
        place instead: "Question 2", or "Question 2 (a)" for a part.
        """
        for number, (own_id, question) in enumerate(self.outline.items(), 1):
            if (name == own_id or name in question.parts) and not re.fullmatch("[qQ][0-9]+", own_id):
                return f"Question {number}" + (f" ({name.removeprefix(own_id)})" if name != own_id else "")
        return name[:1].upper() + name[1:]

    @property
    def file_contents(self) -> dict[str, bytes]:
        return {digest: data for question in self.outline.values() for digest, data in question.file_contents.items()}

    def whole(self, questions: Questions) -> Questions:
        """Return a student's stored questions with what the sheet holds once for everyone: phrases and data files."""
        contents, whole = self.file_contents, {}
        for name, question in questions.items():
            worded = replace(question, phrases=question.phrases or self.phrases.get(name, b""))
            whole[name] = worded.with_file_contents(contents) if contents else worded
        return whole


class Student(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One student's entry in the key."""

    notebook: str  # its file, from the quiz's folder
    variant: str  # the code that is printed in it
    # Left as JSON until needed: one late file should not cost the decoding of 20,000 variants.
    questions: msgspec.Raw
    name: str = ""
    version: str = ""
    other_ids: tuple[str, ...] = ()  # login, e-mail and the like
    accounts: dict[str, str] = {}  # an LMS's own number for the student
    sitting: int = 0  # 0, or the number of their make-up


def email_of(student: str, record: Student) -> str:
    """Return the first of a student's ids that is an e-mail address, or ""."""
    return next((identifier for identifier in (student, *record.other_ids) if "@" in identifier), "")


class Key(Sheet, frozen=True, kw_only=True):
    """The contents of key.json: the sheet, and every student's questions with their answers."""

    format: int = FORMAT
    fingerprint: str  # a digest of the quiz file's settings
    secret: str  # derived from the seed, for making codes and addresses that cannot be guessed
    id_column: str = ""
    # The dates and rules as the quiz file states them. Staff may since have changed them in the database.
    policy: dict[str, str] = {}
    students: dict[str, Student]  # last, for `write_key`

    @property
    def sheet(self) -> Sheet:
        return Sheet(*(getattr(self, name) for name in Sheet.__struct_fields__))


def questions_of(stored: msgspec.Raw | bytes) -> Questions:
    """Return the questions in a stored variant.

    Use this only on the staff's own key, since it loads an own kind's code for the answer types that it brings.
    """
    questions = _questions.decode(stored)
    for question in questions.values():
        if question.source:  # the code of an instructor's own kind of question
            issued_kind(question)  # called only to run that code, which defines its answer types
    return questions


def as_stored(questions: Questions, phrases: Mapping[str, bytes]) -> bytes:
    """Return questions as JSON, without the phrases and data files that the sheet holds once for everyone."""
    own = {
        name: replace(question, phrases=b"") if question.phrases == phrases.get(name) else question
        for name, question in questions.items()
    }
    return msgspec.json.encode({name: question.with_file_contents({}) for name, question in own.items()})


def write_key(key: Key, record_of: Callable[[str], Student], staging: Staging) -> None:
    """Write key.json one student at a time, or a large class would be in memory twice."""
    with staging.path(KEY).open("wb") as file:
        # The JSON ends in "students":{}}. Leave those braces open, and write each "id":{...} without its own.
        file.write(msgspec.json.encode(replace(key, students={})).removesuffix(b"}}"))
        for position, student in enumerate(key.students):
            file.write((b"," if position else b"") + msgspec.json.encode({student: record_of(student)})[1:-1])
        file.write(b"}}")


def read_key(folder: Path) -> Key:
    return load(folder / KEY, Key, "Delete it, and run `kmquiz generate` again.")
