"""key.json: what was issued, and its answers. Grading needs nothing else."""

from fractions import Fraction
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec
from msgspec.structs import replace

from grader.kinds import issued_kind
from grader.store.folder import FORMAT, KEY, Staging, decoded
from problems.errors import InputError
from problems.questions.question import Part, Question

Mode: TypeAlias = Literal["graded", "practice"]
Questions: TypeAlias = dict[str, Question]
_questions = msgspec.json.Decoder(Questions)


def parts_of(questions: Questions) -> dict[str, Part]:
    return {name: part for question in questions.values() for name, part in question.parts.items()}


class Sheet(msgspec.Struct, frozen=True):
    """What is the same for the whole class. `outline` has the questions' parts, with no data or answers."""

    quiz: str
    title: str
    mode: Mode
    decimals: int
    outline: Questions
    versions: int = 0
    install: str = ""
    intro: str = ""  # Markdown
    phrases: dict[str, bytes] = {}  # each question's. They hold a solution, so they are as secret as the key

    @property
    def worth(self) -> Fraction:
        return sum((question.worth for question in self.outline.values()), Fraction(0))

    @property
    def parts(self) -> dict[str, Part]:
        return parts_of(self.outline)

    def whole(self, questions: Questions) -> Questions:
        """A student's questions from this key, with what their words need."""
        return {
            name: replace(each, phrases=each.phrases or self.phrases.get(name, b"")) for name, each in questions.items()
        }


class Student(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    notebook: str
    variant: str
    # Left as JSON until needed: one late file should not cost the decoding of 20,000 variants.
    questions: msgspec.Raw
    name: str = ""
    version: str = ""
    other_ids: tuple[str, ...] = ()  # login, e-mail and the like
    accounts: dict[str, str] = {}  # an LMS's own number for the student
    sitting: int = 0  # from 1 for a make-up
    corrected: tuple[msgspec.Raw, ...] = ()  # own questions as they now stand, each on data that were replaced


def email_of(student: str, record: Student) -> str:
    return next((each for each in (student, *record.other_ids) if "@" in each), "")


class Key(Sheet, frozen=True, kw_only=True):
    format: int = FORMAT
    fingerprint: str  # of the quiz file's settings
    secret: str  # for names that cannot be guessed
    id_column: str = ""
    replaced: int = 0  # how many keys came before it
    policy: dict[str, str] = {}  # as the quiz file states it; the records have what holds
    students: dict[str, Student]  # last, for `write_key`

    @property
    def sheet(self) -> Sheet:
        return Sheet(*(getattr(self, name) for name in Sheet.__struct_fields__))


def questions_of(stored: msgspec.Raw | bytes) -> Questions:
    """Only for the staff's own key, since an own kind's code is loaded for the answer types that it brings."""
    questions = _questions.decode(stored)
    for question in questions.values():
        if question.source:
            issued_kind(question)
    return questions


def as_stored(questions: Questions) -> bytes:
    return msgspec.json.encode({name: replace(each, phrases=b"") for name, each in questions.items()})


def write_key(key: Key, staging: Staging) -> None:
    """A student at a time, or a large class would be in memory twice."""
    with staging.path(KEY).open("wb") as file:
        file.write(msgspec.json.encode(replace(key, students={})).removesuffix(b"}}"))
        for at, (student, record) in enumerate(key.students.items()):
            file.write(b"," * bool(at) + msgspec.json.encode({student: record})[1:-1])
        file.write(b"}}")


def require_key(folder: Path) -> None:
    if not (folder / KEY).is_file():
        raise InputError(f"{folder} has no {KEY}. Give the folder that `kmquiz generate --out` made.")


def key_from(path: Path, data: bytes) -> Key:
    return decoded(path, data, Key, "Restore it, or run `kmquiz generate` with the same quiz file into a new folder.")


def read_key(folder: Path) -> Key:
    require_key(folder)
    return key_from(folder / KEY, (folder / KEY).read_bytes())
