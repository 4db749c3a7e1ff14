"""`generate`: a notebook for each student, and the key."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from grader.grading.ledger import Ledger
from grader.grading.policy import as_stated
from grader.grading.publishing import Grading, commit, regraded
from grader.issuing.correcting import on_replaced_data, one_of_each, still_fits
from grader.issuing.enrolling import enrolled, with_details
from grader.issuing.notebook import notebook
from grader.issuing.quiz_file import Quiz, read_quiz
from grader.issuing.replacing import list_versions, set_aside, write_again
from grader.issuing.variants import draw_questions, secret_of, sheet_of, version_of
from grader.lms.roster import MAX_STUDENTS, Person, check_class, read_roster
from grader.store.facts import Rekeyed, Ruled, State
from grader.store.folder import KEY, NOTEBOOKS, OVERRIDE_HEADINGS, OVERRIDES, Staging, changing
from grader.store.ids import file_stem, folded
from grader.store.key import Key, Sheet, Student, as_stored, questions_of, read_key, write_key
from grader.store.results import Policy
from grader.store.tables import csv_bytes, saved_as
from grader.store.variants import variant_code
from grader.workers import same_workers, spread
from problems.errors import InputError


class Job(NamedTuple):
    """One notebook: a student's or a version's."""

    student: str
    version: str = ""
    old_variant: str = ""
    stored: bytes = b""  # the questions that are replaced
    sitting: int = 0
    formers: tuple[tuple[str, bytes], ...] = ()  # the code and questions of each variant that its holders have had


@dataclass(frozen=True)
class Issue:
    folder: Path
    key: Key
    added: list[str]
    restored: list[str]  # notebooks that were missing, and were written again
    not_in_roster: list[str]  # issued earlier, and kept
    replaced_key: Path | None
    new_data: list[str]  # whose notebooks have other data than before
    regraded: Grading | None  # the results under the new key, if there were any under the old
    policy: Policy | None = None  # if the quiz file has set or changed it


def issue_one(
    quiz: Quiz, sheet: Sheet, staging: Staging, force: bool, job: Job, before: Sheet | None = None
) -> tuple[str, str, bytes, list[bytes]]:
    """The notebook's name, its variant, its questions, and those on replaced data. `before` is the replaced key's."""
    student, version, variant, stored, sitting, formers = job
    old = questions_of(stored) if stored else {}
    wordings = draw_questions(quiz, f"version {version}" if version else student, old, sitting, sheet.phrases)
    questions = {name: wording.question for name, wording in wordings.items()}
    name = f"{NOTEBOOKS}/{f'version-{version}' if version else file_stem(student)}.ipynb"
    if not (before and still_fits(old, questions, before, sheet)):
        variant = variant_code(questions, {variant, *(code for code, _ in formers)}, sitting)
    content = notebook(sheet, student, version, variant, wordings)
    there = staging.folder / name
    if not force and there.exists() and there.read_bytes() != content:
        raise InputError(f"{there} is there already, but not in the key. Move it away, or use --force to replace it.")
    staging.write(name, content)
    corrected = on_replaced_data(quiz, sheet, questions, [each for _, each in formers]) if formers else ()
    return name, variant, as_stored(questions), list(corrected)


def _class(roster: Path | None, count: int | None, id_column: str | None, old: Key | None) -> tuple[list[Person], str]:
    if old and roster is None and count is None:
        return [Person(student) for student in old.students], ""
    if (roster is None) == (count is None):
        raise InputError("say who takes the quiz: either --roster FILE or --count N.")
    if roster is None:
        if not 1 <= (count or 0) <= MAX_STUDENTS:
            raise InputError(f"--count must be from 1 to {MAX_STUDENTS:,}.")
        return [Person(f"s{number:03}") for number in range(1, (count or 0) + 1)], ""
    listed = read_roster(roster, id_column, old.id_column if old else "")
    check_class(listed)
    return listed.people, listed.id_column


def _drawn(
    quiz: Quiz, sheet: Sheet, students: Collection[str], keys: Sequence[Key], staging: Staging, force: bool
) -> dict[str, Student]:
    """`keys` are those that the folder has had, in order."""
    old = keys[-1].students if keys else {}
    sittings = {student: record.sitting for student, record in old.items() if record.sitting}
    versions = {student: "" if student in sittings else version_of(quiz, student) for student in students}
    before = {record.version or student: record for student, record in old.items()}
    issued = {} if force else dict(before)
    pool = [("", chr(ord("A") + at)) for at in range(sheet.versions) if chr(ord("A") + at) not in issued]
    names = pool + [(student, "") for student, version in versions.items() if not version]
    had: dict[str, list[Student]] = {}
    for student, version in versions.items() if keys else ():
        had.setdefault(version or student, []).extend(key.students[student] for key in keys if student in key.students)

    def job(student: str, version: str) -> Job:
        r, formers = before.get(version or student), one_of_each(had.get(version or student, ()))
        return Job(student, version, *((r.variant, bytes(r.questions), r.sitting) if r else ("", b"", 0)), formers)

    issue = partial(issue_one, quiz, sheet, staging, force, before=keys[-1].sheet if keys else None)
    work = spread(issue, starmap(job, names), len(names), 0.003 * len(sheet.outline), "Issuing")
    for (name, variant, questions, corrected), (student, version) in zip(work, names):
        record = Student(name, variant, msgspec.Raw(questions), version=version, sitting=sittings.get(student, 0))
        issued[version or student] = replace(record, corrected=tuple(map(msgspec.Raw, corrected)))
    return {student: issued[version or student] for student, version in versions.items()}


def _check_file_names(students: Mapping[str, Student]) -> None:
    stems: dict[str, str] = {}
    for student in students:
        if (other := stems.setdefault(folded(file_stem(student)), student)) != student:
            raise InputError(f'the ids "{other}" and "{student}" would name the same file. Change one.')


def _with_work(ledger: Ledger) -> set[str]:
    """Not even --force drops someone who has handed in, or about whom something was decided."""
    state = ledger.state
    return {
        *ledger.cases().sorted.claims,
        *(s for s, own in state.decisions.items() if own),
        *(s for s, _ in state.noted),
        *state.make_ups,
    }


def check_unchanged(quiz: Quiz, key: Key, folder: Path) -> None:
    if key.fingerprint != quiz.fingerprint:
        raise InputError(
            f"{quiz.path} has changed since it was issued into {folder}. Issue it into a new folder, or use "
            "`generate --force` to correct this one: it says whose marks change, and `kmquiz undo` takes it back."
        )


def generate(
    quiz: str | PathLike[str],
    out: str | PathLike[str],
    roster: str | PathLike[str] | None = None,
    count: int | None = None,
    *,
    id_column: str | None = None,
    force: bool = False,
    author: str | None = None,
) -> Issue:
    """Issue a quiz into the folder `out`. Students who are there already keep what they have, unless `force`."""
    source, folder = read_quiz(Path(quiz)), Path(out)
    sheet = sheet_of(source)
    listed = partial(_class, Path(roster) if roster else None, count, id_column)
    people, column = listed(None) if not (folder / KEY).exists() else ([], "")  # refuse before making a folder
    with changing(folder) as staging, same_workers():
        old = read_key(folder) if (folder / KEY).exists() else None
        if old and not force:
            check_unchanged(source, old, folder)
            sheet = replace(sheet, phrases=old.phrases)  # those who keep their questions need these
        people, column = (people, column) if people else listed(old)
        earlier = old.students if old else {}
        present = enrolled(people, earlier)
        ledger = Ledger(folder) if old and (force or old.policy or source.policy) else None
        if ledger:
            ledger.note_rows()
        staying = _with_work(ledger) if ledger and force else earlier
        absent = [student for student in earlier if student in staying and student not in present]
        kept = {} if force else earlier
        newcomers = [student for student in (*present, *absent) if student not in kept]
        formers = map(ledger.keys.former, ledger.keys.numbers) if ledger and force else ()
        students = kept | _drawn(source, sheet, newcomers, [*formers, old] if old else [], staging, force)
        students = {s: with_details(r, present.get(s, Person(s)), earlier.get(s)) for s, r in students.items()}
        _check_file_names(students)
        lost = {r.notebook: (student, r) for student, r in kept.items() if not (folder / r.notebook).exists()}
        restored = [write_again(sheet, staging, job) for job in lost.values()]
        key = Key(
            **asdict(sheet),
            fingerprint=source.fingerprint,
            secret=secret_of(source),
            id_column=column or (old.id_column if old else ""),
            replaced=old.replaced if old else 0,
            policy=source.policy,
            students=students,
        )
        list_versions(students, staging)
        if not saved_as(folder / OVERRIDES):
            staging.write(OVERRIDES, csv_bytes([OVERRIDE_HEADINGS]))
        backup, grading, state = None, None, ledger.state if ledger else State()
        policy = as_stated(state.policy, source.policy, state.stated) if source.policy != state.stated else None
        if ledger and policy:
            ledger.add([Ruled(policy, source.policy)])
        if ledger and old and force and (old.fingerprint != key.fingerprint or earlier != students):
            key = replace(key, replaced=ledger.keys.replaced + 1)
            backup = set_aside(old, key, key.replaced, staging)
            ledger.add([Rekeyed(backup)])
        write_key(key, staging)
        if ledger and (backup or policy):
            grading = regraded(ledger, staging)
            commit(ledger, staging, f"generate {'--force ' * force}{source.path.name}", author)
        else:
            staging.check_free()
            staging.commit(KEY)
    new_data = [s for s, record in students.items() if s in earlier and earlier[s].variant != record.variant]
    added = [student for student in students if student not in kept]
    return Issue(folder, key, added, restored, absent, folder / backup if backup else None, new_data, grading, policy)
