"""`generate`: a notebook for each student, and the key."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count as counting
from os import PathLike
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from grader.issuing.notebook import notebook
from grader.issuing.quiz_file import Quiz, read_quiz
from grader.issuing.variants import draw_questions, secret_of, sheet_of, version_of
from grader.lms.roster import MAX_STUDENTS, Person, check_class, read_roster
from grader.store.folder import KEY, NOTEBOOKS, OVERRIDE_HEADINGS, OVERRIDES, Staging, changing
from grader.store.ids import file_stem, folded
from grader.store.key import Key, Sheet, Student, questions_of, read_key
from grader.store.tables import csv_bytes
from grader.store.variants import variant_code
from grader.workers import spread
from problems.errors import InputError
from templates.wording import Wording


@dataclass(frozen=True)
class Issue:
    folder: Path
    key: Key
    added: list[str]
    restored: list[str]  # notebooks that were missing, and were written again
    not_in_roster: list[str]  # issued earlier, and kept
    replaced_key: Path | None


def _issue(quiz: Quiz, sheet: Sheet, staging: Staging, force: bool, job: tuple[str, str]) -> tuple[str, str, bytes]:
    student, version = job
    wordings = draw_questions(quiz, f"version {version}" if version else student)
    questions = {name: wording.question for name, wording in wordings.items()}
    name = f"{NOTEBOOKS}/{f'version-{version}' if version else file_stem(student)}.ipynb"
    variant = variant_code(questions)
    content = notebook(sheet, student, version, variant, wordings)
    there = staging.folder / name
    if not force and there.exists() and there.read_bytes() != content:
        raise InputError(f"{there} is there already, but not in the key. Move it away, or use --force to replace it.")
    staging.write(name, content)
    return name, variant, msgspec.json.encode(questions)


def _restore(sheet: Sheet, staging: Staging, job: tuple[str, Student]) -> str:
    student, record = job
    wordings = {name: Wording(question, sheet.decimals) for name, question in questions_of(record.questions).items()}
    staging.write(record.notebook, notebook(sheet, student, record.version, record.variant, wordings))
    return record.notebook


def _class(roster: Path | None, count: int | None, id_column: str | None, old: Key | None) -> tuple[list[Person], str]:
    if (roster is None) == (count is None):
        raise InputError("say who takes the quiz: either --roster FILE or --count N.")
    if roster is None:
        if not 1 <= (count or 0) <= MAX_STUDENTS:
            raise InputError(f"--count must be from 1 to {MAX_STUDENTS:,}.")
        return [Person(f"s{number:03}") for number in range(1, (count or 0) + 1)], ""
    listed = read_roster(roster, id_column, old.id_column if old else "")
    check_class(listed)
    return listed.people, listed.id_column


def _new_students(
    quiz: Quiz, sheet: Sheet, people: list[Person], kept: Mapping[str, Student], staging: Staging, force: bool
) -> dict[str, Student]:
    versions = {person.id: version_of(quiz, person.id) for person in people}
    issued = {record.version: record for record in kept.values() if record.version}
    pool = [("", chr(ord("A") + at)) for at in range(sheet.versions) if chr(ord("A") + at) not in issued]
    jobs = pool if sheet.versions else list(versions.items())
    work = spread(partial(_issue, quiz, sheet, staging, force), jobs, len(jobs), 0.003 * len(sheet.outline), "Issuing")
    for (name, variant, questions), (student, version) in zip(work, jobs):
        issued[version or student] = Student(name, variant, msgspec.Raw(questions), version=version)
    return {student: issued[version or student] for student, version in versions.items()}


def _check_file_names(students: Mapping[str, Student]) -> None:
    stems: dict[str, str] = {}
    for student in students:
        if (other := stems.setdefault(folded(file_stem(student)), student)) != student:
            raise InputError(f'the ids "{other}" and "{student}" would name the same file. Change one.')


def _set_aside(old: Key, new: Key, staging: Staging) -> Path:
    """Keep the replaced key, and take back the notebooks that nobody has any more."""
    backup = next(name for number in counting(1) if not (staging.folder / (name := f"key-{number}.json")).exists())
    staging.write(backup, (staging.folder / KEY).read_bytes())
    current = {folded(record.notebook) for record in new.students.values()}
    staging.remove(*{r.notebook for r in old.students.values() if folded(r.notebook) not in current and not r.version})
    return staging.folder / backup


def generate(
    quiz: str | PathLike[str],
    out: str | PathLike[str],
    roster: str | PathLike[str] | None = None,
    count: int | None = None,
    *,
    id_column: str | None = None,
    force: bool = False,
) -> Issue:
    """Issue a quiz into the folder `out`. Students who are there already keep what they have."""
    source, folder = read_quiz(Path(quiz)), Path(out)
    sheet = sheet_of(source)
    listed = partial(_class, Path(roster) if roster else None, count, id_column)
    people, column = listed(None) if not (folder / KEY).exists() else ([], "")  # refuse before making a folder
    with changing(folder) as staging:
        old = read_key(folder) if (folder / KEY).exists() else None
        if old and old.fingerprint != source.fingerprint and not force:
            raise InputError(
                f"{source.path} has changed since it was issued into {folder}. Issue it into a new folder, "
                "or use --force to replace the notebooks and the key."
            )
        people, column = (people, column) if people else listed(old)
        kept = old.students if old and not force else {}
        spelling = {folded(student): student for student in kept}
        newcomers = [person for person in people if spelling.setdefault(folded(person.id), person.id) not in kept]
        students = kept | _new_students(source, sheet, newcomers, kept, staging, force)
        for person in people:
            record = students[student := spelling[folded(person.id)]]
            students[student] = replace(
                record,
                name=person.name or record.name,
                other_ids=person.other_ids or record.other_ids,
                accounts=record.accounts | person.accounts,
            )
        _check_file_names(students)
        lost = {r.notebook: (student, r) for student, r in kept.items() if not (folder / r.notebook).exists()}
        restored = [_restore(sheet, staging, job) for job in lost.values()]
        column = column or (old.id_column if old else "")
        key = Key(
            **asdict(sheet),
            fingerprint=source.fingerprint,
            secret=secret_of(source),
            id_column=column,
            students=students,
        )
        changed = old and force and (old.fingerprint != key.fingerprint or old.students != students)
        backup = _set_aside(old, key, staging) if old and changed else None
        if sheet.versions:
            rows = [[student, record.name, record.version, record.notebook] for student, record in students.items()]
            staging.write("versions.csv", csv_bytes([["student", "name", "version", "notebook"], *rows]))
        if not (folder / OVERRIDES).exists():
            staging.write(OVERRIDES, csv_bytes([OVERRIDE_HEADINGS]))
        staging.write(KEY, msgspec.json.encode(key))
        staging.commit(last=KEY)
    present = {folded(person.id) for person in people}
    absent = [student for student in kept if folded(student) not in present]
    return Issue(folder, key, [student for student in students if student not in kept], restored, absent, backup)
