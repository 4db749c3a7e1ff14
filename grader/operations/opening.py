"""Open the course or the quiz that a folder names, after checking that its database is whole and up to date.

Every command starts here. `open_course` and `open_quiz` are for reading. `working_on` and `issuing_into` are for
changing: they lock the folder, and give a `Staging` in which files are written aside. A lone quiz is a course of one
quiz, in one folder. The stamp is a small file that tells how far the database had got, so that an older or missing
database is noticed.
"""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

import msgspec

from grader.grading.ledger import Ledger
from grader.store.clock import zone_of_this_computer
from grader.store.course import LONE_QUIZ, Course, CourseSettings
from grader.store.database import Database, format_of, stamp_in
from grader.store.folder import FORMAT, KEY, LINKS, RECORDS, RESULTS, STAMP, Location, Staging, locked_for_change
from grader.store.ids import file_stem
from grader.store.variants import Variants
from grader.workers import same_workers
from problems.errors import InputError, unknown
from problems.words import first_few


def _draw(variants: Variants, students: Collection[str]) -> None:
    from grader.issuing.drawing import draw_when_needed  # most commands draw nothing, and need not load SymPy

    draw_when_needed(variants, students)


def ledger_of(course: Course, quiz: str) -> Ledger:
    return Ledger(course, quiz, _draw)


def _holds_a_course(folder: Path) -> bool:
    return (folder / RECORDS).exists() or (folder / STAMP).exists()


def course_folder_of(folder: Path) -> Path | None:
    """Return the folder of the course that this folder is, or is a quiz of. Return None if nothing is issued there."""
    if _holds_a_course(folder):
        return folder
    parent = folder.parent if folder.name not in ("", "..") else folder.resolve().parent
    # A parent with a key.json of its own is a lone quiz, whose subfolders are no quizzes.
    if _holds_a_course(parent) and not (parent / KEY).exists():
        return parent
    return folder if (folder / KEY).is_file() else None


def _check_for_loss(folder: Path, version: int) -> None:
    """Refuse a folder whose database is gone or has been put back to an older format, if anything rests on it.

    `version` is the database's format, which is an old one or 0 for none. Only today's format writes a stamp. A lone
    quiz with no database may simply be from the first release, which had none.
    """
    path, given_out = folder / RECORDS, [name for name in (RESULTS, LINKS) if (folder / name).exists()]
    if version and stamp_in(folder):
        raise InputError(f"{path} is older than what this folder has already given out. Restore the newer file.")
    is_lone = (folder / KEY).is_file()
    if not version and (not is_lone or (stamp_in(folder) and (given_out or path.exists()))):
        afresh = f" To start afresh, delete {first_few([RECORDS, *(name.partition('/')[0] for name in given_out)])}."
        raise InputError(
            f"{path} is {'empty' if path.exists() else 'missing'}, and it held the work, the decisions and the links. "
            "Restore it from a backup." + (afresh if is_lone else "")
        )


def open_course(location: Location) -> Course:
    """Return the course that a folder is, or is a quiz of. A folder of an earlier release is upgraded first."""
    folder = course_folder_of(Path(location))
    if folder is None:
        raise InputError(f"{location} has no {KEY} or {RECORDS}. Give the folder that `kmquiz generate --out` made.")
    if (version := format_of(folder / RECORDS)) < FORMAT:
        _check_for_loss(folder, version)
        from grader.upgrading import upgrade

        upgrade(folder, _draw)
    database = Database(folder)
    database.check_age()
    return Course(database)


def quiz_named_by(course: Course, location: Location) -> str | None:
    """Return the name of the quiz that a folder of this course is, or None if it is the whole course's."""
    if course.settings.is_lone:
        return LONE_QUIZ
    folder, names = Path(location).resolve(), {file_stem(name): name for name in course.quizzes()}
    if folder == course.folder.resolve():
        return None
    if folder.name not in names:
        raise InputError(f"{course.folder}: {unknown('quiz', folder.name, names)}")
    return names[folder.name]


def _course_and_quiz(location: Location) -> tuple[Course, str]:
    course = open_course(location)
    if (quiz := quiz_named_by(course, location)) is None:
        example = course.folder_of(next(iter(course.quizzes()), "QUIZ"))
        raise InputError(f"{location} is a whole course. Name one of its quizzes, as in {example}.")
    return course, quiz


def issued_ledger(course: Course, quiz: str) -> Ledger:
    ledger = ledger_of(course, quiz)
    if not ledger.state.revisions:
        raise InputError(f"{ledger.folder} was not issued to the end. Run `kmquiz generate` again.")
    return ledger


def are_files_stale(ledger: Ledger) -> bool:
    """Return whether a command was stopped after it recorded a change, and before it put the files in place."""
    listing = ledger.course.listings().get(ledger.quiz)
    return listing is not None and listing.files_are_stale


def open_quiz(location: Location) -> Ledger:
    return issued_ledger(*_course_and_quiz(location))


@contextmanager
def working_on(location: Location) -> Iterator[tuple[Ledger, Staging]]:
    """Open a quiz for a command, and hold its folder against other commands meanwhile."""
    course, quiz = _course_and_quiz(location)
    with locked_for_change(course.folder_of(quiz)) as staging, same_workers():
        yield issued_ledger(course, quiz), staging


@contextmanager
def _course_to_issue(folder: Path, is_lone: bool) -> Iterator[Course]:
    """Yield the course in a folder, or a new one. A new one in which nothing is then recorded is removed again."""
    if _holds_a_course(folder) or (folder / KEY).is_file():
        yield open_course(folder)
        return
    settings = CourseSettings(token_hex(8), zone_of_this_computer(), is_lone=is_lone)
    database = None
    try:
        database = Database.create(folder, msgspec.json.encode(settings))
        yield Course(database)
    finally:
        if database:
            database.close()
        if not stamp_in(folder):  # the first write makes the stamp
            (folder / RECORDS).unlink(missing_ok=True)


@contextmanager
def issuing_into(folder: Path, is_lone: bool) -> Iterator[tuple[Course, Staging]]:
    """Hold a folder for `generate`, and yield its course. A folder that was made for nothing is removed again."""
    is_new = not folder.exists()
    try:
        with locked_for_change(folder) as staging, same_workers(), _course_to_issue(folder, is_lone) as course:
            yield course, staging
    except InputError:
        if is_new and not (folder / RECORDS).exists():
            shutil.rmtree(folder, ignore_errors=True)
        raise
