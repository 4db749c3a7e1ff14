"""`makeup`: fresh data for some students, which count for the same quiz."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.grading.ledger import Ledger
from grader.grading.overrides import student_named
from grader.grading.policy import stated_time
from grader.grading.publishing import Grading, commit, regraded
from grader.issuing.quiz_file import read_quiz
from grader.issuing.replacing import list_versions, set_aside
from grader.issuing.run import Job, check_unchanged, issue_one
from grader.store.facts import EXCUSED, MadeUp, Rekeyed
from grader.store.folder import changing
from grader.store.key import Key, questions_of, read_key, require_key, write_key
from grader.store.variants import data_digest
from grader.workers import same_workers
from problems.errors import InputError


@dataclass(frozen=True)
class MakeUp:
    folder: Path
    notebooks: dict[str, Path]  # by student
    due: str
    unchanged: list[str]  # questions that have no fresh data to give
    excused: list[str]  # for whom it will not count until that is taken back
    regraded: Grading | None


def _data(key: Key, student: str) -> set[tuple[str, str]]:
    questions = questions_of(key.students[student].questions).items()
    return {(name, data_digest(each.kind, msgspec.json.encode(each.given))) for name, each in questions}


def makeup(
    quiz: str | PathLike[str],
    out: str | PathLike[str],
    students: str | Iterable[str],
    *,
    due: str = "",
    author: str | None = None,
) -> MakeUp:
    """Give these students new notebooks in the folder `out`, in place of those that they have."""
    source, folder, due = read_quiz(Path(quiz)), Path(out), due and stated_time(due, "--due")
    require_key(folder)
    with changing(folder) as staging, same_workers():
        old, ledger = read_key(folder), Ledger(folder)
        check_unchanged(source, old, folder)
        directory, records, number = ledger.cases().directory, dict(old.students), ledger.keys.replaced + 1
        listed = [students] if isinstance(students, str) else students
        named = list(dict.fromkeys(student_named(each.strip(" ,"), directory) for each in listed))
        if not named:
            raise InputError("name the students who are to have a make-up.")
        ledger.note_rows()
        keys = [*map(ledger.keys.former, ledger.keys.numbers), old]
        for student in named:
            # One that was undone may have gone out, so its data are not given again.
            earlier = [key.students[student] for key in keys if student in key.students]
            sitting = 1 + max(record.sitting for record in earlier)
            name, variant, questions, _ = issue_one(source, old.sheet, staging, True, Job(student, sitting=sitting))
            fresh = {"notebook": name, "variant": variant, "questions": msgspec.Raw(questions), "version": ""}
            records[student] = replace(records[student], sitting=sitting, **fresh)
            ledger.add([MadeUp(student, due, number, tuple(dict.fromkeys(record.variant for record in earlier)))])
        key = replace(old, students=records, replaced=number)
        write_key(key, staging)
        list_versions(records, staging)
        ledger.add([Rekeyed(set_aside(old, key, number, staging))])
        grading = regraded(ledger, staging)
        commit(ledger, staging, f"makeup {' '.join(named)}"[:200], author)
    same = set.intersection(*({name for name, _ in _data(old, each) & _data(key, each)} for each in named))
    excused = [student for student in named if EXCUSED in ledger.state.decisions.get(student, ())]
    notebooks = {student: folder / records[student].notebook for student in named}
    return MakeUp(folder, notebooks, due, [name for name in key.outline if name in same], excused, grading)
