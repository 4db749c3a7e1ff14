"""Bring a quiz folder of an earlier release into today's database. No other package knows an old format.

Format 1 kept its attempts in results.json. Format 2 kept them in a records.sqlite of another shape, its replaced keys
in key-N.json, and its links and saved answers in web.sqlite. A folder with nothing but a key.json is opened here too.
"""

import shutil
from pathlib import Path

import msgspec

from grader.grading.ledger import Ledger
from grader.grading.policy import as_stated
from grader.store.changes import new_change, read_changes, save_change, state_of
from grader.store.clock import zone_of_this_computer
from grader.store.course import LONE_QUIZ, Course, CourseSettings, Listing
from grader.store.database import Database, format_of
from grader.store.facts import Fact, MadeUp, Revised, Ruled
from grader.store.folder import FORMAT, RECORDS, RESULTS, STAMP
from grader.store.ids import digest_of
from grader.store.locking import lock
from grader.store.people import SHARED_STAFF, Member
from grader.store.variants import Drawer, Variants
from grader.upgrading import format_1, format_2, old_keys

ASIDE = ".upgrading"  # the folder in which the new database is built
# The old files are kept under these names.
KEPT_AS = {RECORDS: "records-format-2.sqlite", format_2.WEB_STORE: "web-format-2.sqlite"}


def _build(folder: Path, aside: Path, draw: Drawer) -> None:
    """Write a database in the folder `aside` that holds all that the old files do."""
    keys = old_keys.read_keys(folder)
    current, changes = keys[max(keys)], format_2.old_changes(folder)
    # Copies of one folder get one id, by which a term knows them for the same quiz.
    identifier = digest_of(
        current.secret, list(current.students), changes[0].time if changes else str(folder.resolve())
    )
    settings = CourseSettings(identifier[:16], zone_of_this_computer(), id_column=current.id_column)
    database = Database.create(aside, msgspec.json.encode(settings))
    course = Course(database)
    with database.writing():
        records = current.students.items()
        students = [
            Member(identifier, record.name, other_ids=record.other_ids, accounts=record.accounts)
            for identifier, record in records
        ]
        course.save_people([*students, Member(SHARED_STAFF, role="instructor")])
        course.save_listings([Listing(LONE_QUIZ)])
        old_keys.add_revisions(Variants(course, LONE_QUIZ, draw), keys)
        for change in format_2.upgraded_changes(folder, changes, keys):
            save_change(database, LONE_QUIZ, change)
        facts: list[Fact] = [Revised(max(keys), f"carried over from format {current.format}")]
        # If grading was started afresh, only the key says who has a make-up, and nothing says when it was due.
        recorded = state_of(read_changes(database, LONE_QUIZ)).make_ups
        facts += [
            MadeUp(student, "", record.sitting, 0)
            for student, record in records
            if record.sitting and student not in recorded
        ]
        if not changes and current.policy:
            facts.append(Ruled(as_stated(current.policy, {}, course.calendar), current.policy))
        save_change(database, LONE_QUIZ, new_change("upgrade", "kmquiz", facts, lasting=True))
        if not changes and (folder / RESULTS).exists():
            format_1.add_results(folder, Ledger(course, LONE_QUIZ, draw), keys)
        format_2.add_web_store(folder, Ledger(course, LONE_QUIZ, draw))
    database.close()


def upgrade(folder: Path, draw: Drawer) -> None:
    """Upgrade a folder in place. The new database is built aside, so that a kill leaves the folder as it was."""
    (aside := folder / ASIDE).mkdir(exist_ok=True)
    try:
        with lock(aside):
            if format_of(folder / RECORDS) == FORMAT:  # another process has just done it
                return
            for leftover in (*aside.glob(f"{RECORDS}*"), aside / STAMP):
                leftover.unlink(missing_ok=True)
            _build(folder, aside, draw)
            if format_of(folder / RECORDS):
                shutil.copy2(folder / RECORDS, folder / KEPT_AS[RECORDS])
            (folder / STAMP).unlink(missing_ok=True)
            for name in (RECORDS, STAMP):
                (aside / name).replace(folder / name)
            if (folder / format_2.WEB_STORE).exists():
                (folder / format_2.WEB_STORE).replace(folder / KEPT_AS[format_2.WEB_STORE])
    finally:
        shutil.rmtree(aside, ignore_errors=True)
