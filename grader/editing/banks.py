"""A course's question banks in the editor: offer their questions, find the one that a quiz uses, and add to one.

A bank is a TOML file of questions that is not itself a quiz. A quiz takes a question from it with `use`, as in
use = "bank.toml#ID". `stated` is one question's table in such a file, as a dict.
"""

import re
from contextlib import suppress
from itertools import chain, count
from os.path import relpath
from pathlib import Path

from grader.editing.course import BANK, CourseFiles
from grader.editing.files import TomlFile
from grader.editing.forms import OWN_FORMS, has_python
from grader.editing.offers import OfferedKind
from grader.editing.questions import id_of, title_of
from grader.editing.toml_text import Settings
from grader.issuing.images import with_images_under
from problems.errors import InputError

WORDS_IN_AN_ID, LONGEST_ID = 4, 26
_HEADING = '# Questions for any quiz to take, as in: use = "bank.toml#ID"\n'


def _ids(bank: TomlFile) -> list[str]:
    return [id_of(stated, index) for index, stated in enumerate(bank.sections.entries)]


def banked_offers(files: CourseFiles, quiz: TomlFile) -> list[OfferedKind]:
    """Return an offer to add each question of the course's banks to this quiz."""
    return [
        OfferedKind(
            f"use {Path(relpath(bank.path, quiz.path.parent)).as_posix()}#{question_id}",
            title_of(stated),
            f"{bank.name}: {question_id}",
        )
        for bank in files.banks()
        for question_id, stated in zip(_ids(bank), bank.sections.entries)
        if bank.path != quiz.path
    ]


def bank_of(files: CourseFiles, quiz: TomlFile, stated: Settings) -> tuple[str, int] | None:
    """Return the file and the number of the question that this one uses, if the editor can open it."""
    name, _, question_id = str(stated.get("use", "")).rpartition("#")
    with suppress(InputError):
        bank = files.quiz(str(quiz.path.parent / name.strip()))
        if question_id.strip() in _ids(bank):
            return bank.name, _ids(bank).index(question_id.strip()) + 1
    return None


def can_be_banked(stated: Settings, quiz: TomlFile) -> bool:
    """Return whether a question is the instructor's own, is written out in this quiz, and needs no Python."""
    return str(stated.get("kind")) in OWN_FORMS and "use" not in stated and not has_python(stated, quiz.path.parent)


def keep_in_bank(files: CourseFiles, quiz: TomlFile, stated: Settings) -> None:
    """Add a copy of a question to the course's bank, under an id that is made from its first words."""
    is_new = not (files.root / BANK).exists()
    bank = TomlFile.created(files.root, BANK, _HEADING) if is_new else TomlFile.read(files.root, BANK)
    if files.state_of(bank) != "bank":
        raise InputError(f"{BANK} is a quiz of this course, so no question was added to it.")
    words = re.findall("[a-z]+", title_of(stated).lower())[:WORDS_IN_AN_ID]
    stem = "_".join(words if len(words) > 1 else ["question", *words])[:LONGEST_ID]  # one word may be a reserved one
    candidates = chain([stem], (f"{stem}_{number}" for number in count(2)))
    question_id = next(candidate for candidate in candidates if candidate not in _ids(bank))
    moved = with_images_under(stated, relpath(quiz.path.parent, files.root))
    bank.saved(
        bank.sections.added({"id": question_id} | {name: value for name, value in moved.items() if name != "id"})
    )
