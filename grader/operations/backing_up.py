"""`backup`: a whole and consistent copy of a course, also while it is being served.

The copy is made under a hidden name and renamed at the end, so a backup that was cut short cannot pass for a whole one.
Outside marks are those of work that kmquiz does not mark, such as an exam. A lone quiz is one with no course file.
"""

import shutil
from contextlib import closing, suppress
from pathlib import Path
from secrets import token_hex

from msgspec.structs import replace

from grader.issuing.outside import scheme_now
from grader.operations.opening import open_course
from grader.store.course import Course
from grader.store.database import Database
from grader.store.folder import RECORDS, STAMP, Location
from problems.errors import InputError

# The database is copied by SQLite itself, and the rest of these belong to a running command.
_LEFT_OUT = shutil.ignore_patterns(f"{RECORDS}*", STAMP, ".lock", ".cache", ".staging-*")


def _copy_if_there(source: str, target: str) -> None:
    with suppress(FileNotFoundError):  # a command may have removed a page meanwhile
        shutil.copy2(source, target)


def _record_outside_marks(course: Course, copy: Path) -> None:
    """Record in the copy the outside marks as they are now, since their tables are not in the course's folder."""
    with suppress(InputError), closing(Database(copy)) as database:  # a table's mistake must not stop a backup
        copied = Course(database)
        copied.use_settings(replace(copied.settings, scheme=scheme_now(course)))
        copied.save_settings()


def backup(folder: Location, out: Location) -> Path:
    """Copy the course or lone quiz in `folder` to the new folder `out`, which can then be used in its place."""
    course, target = open_course(folder), Path(out)
    if target.resolve().is_relative_to(course.folder.resolve()):
        raise InputError(f"{target} is inside {course.folder}. Keep a backup elsewhere.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is there already. Give each backup a new folder, so that none is ever lost.")
    unfinished = target.resolve().with_name(f".{target.resolve().name}.{token_hex(4)}")
    try:
        # The files come first. They are all made from the database, which so holds at least what they show.
        shutil.copytree(course.folder, unfinished, ignore=_LEFT_OUT, copy_function=_copy_if_there)
        course.database.copy_to(unfinished)
        _record_outside_marks(course, unfinished)
        if target.exists():
            target.rmdir()
        unfinished.rename(target)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    return target
