"""Record a run's facts and write `results/`, so that a kill at any moment loses nothing.

The order is always `stage`, `record`, `publish`: the files are written aside, the facts go into the database as one
change, and only then do the files move into place.

The `Ledger` has the facts that the run has added, and the `Derivation` (deriving.py) has the results. A `Staging` holds
the files that are written aside. `DERIVED` is the cache that lets the next run skip the students who have not changed.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from dataclasses import replace as replace_fields
from itertools import zip_longest
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec.structs import replace

from grader.grading.deriving import Derivation, derive
from grader.grading.edited import keep_if_edited
from grader.grading.ledger import Ledger
from grader.grading.notices import notices
from grader.grading.withholding import reveal
from grader.lms.gradebook import Upload
from grader.reports import class_report, listings, returns
from grader.reports.feedback import Withheld
from grader.store.changes import Moved, new_change, save_change
from grader.store.facts import ResultsWritten
from grader.store.folder import DERIVED, KEY, RESULTS, UPLOAD, Staging, cache_bytes, garbage_collection_paused
from grader.store.results import Result, Results


@dataclass(frozen=True)
class Grading:
    """What `grade` returns: the results, what changed since the last run, and the files that were made."""

    folder: Path
    results: Results
    changed: Moved  # whose marks differ from the last run: old and new total
    upload: Upload | None = None
    zips: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)  # made from marks that have since changed
    notices: list[str] = field(default_factory=list)
    first_marked: list[str] = field(default_factory=list)  # of `changed`, those who only got marks that they lacked

    @property
    def students(self) -> dict[str, Result]:
        return self.results.students


def moved_between(old: Mapping[str, Result], new: Mapping[str, Result]) -> Moved:
    """Return the two totals of each student whose marks differ, even if only on some parts."""
    pairs = ((student, old[student], result) for student, result in new.items() if student in old)
    return {
        student: (was.total, now.total)
        for student, was, now in pairs
        if was is not now and (was.total, was.marks) != (now.total, now.marks)
    }


def _only_adds(was: Result, now: Result) -> bool:
    """Return whether a result differs from the earlier one only by marks for parts that had none."""
    return was.total is None or (
        None in was.marks
        and was.marks != now.marks
        and all(old_mark in (None, new_mark) for old_mark, new_mark in zip_longest(was.marks, now.marks))
    )


def revealed_data(derivation: Derivation, student: str) -> list[str]:
    """Return the data whose verdicts a student's feedback page shows."""
    attempt = derivation.cases.state.attempts.get(derivation.results.students[student].attempt)
    return derivation.withholding.revealed_data(student, attempt, derivation.withheld.get(student, Withheld()))


def _note_reveals(ledger: Ledger, derivation: Derivation) -> None:
    """Add what has been made ready for the class: after the close its pages may go out by any way, unrecorded."""
    is_released = ledger.state.policy.released
    if derivation.withholding.is_closed and (is_released or derivation.derived.pages):
        students = (student for student, result in derivation.results.students.items() if result.parts)
        data = (digest for student in students for digest in revealed_data(derivation, student))
        # The empty id stands for the whole class.
        ledger.add(reveal(derivation.cases, "", data))


@garbage_collection_paused()
def stage(ledger: Ledger, staging: Staging, derivation: Derivation) -> Grading:
    """Write the results aside. An upload or a zip that is not staged by now is removed if it is out of date."""
    _note_reveals(ledger, derivation)
    appeals = tuple(
        (appeal.student, appeal.part, appeal.text) for asked in ledger.state.waiting.values() for appeal in asked
    )
    folder, results, old = ledger.folder, replace(derivation.results, appeals=appeals), derivation.old
    marks_changed = (results.students, results.out_of) != (old.students, old.out_of)
    outdated = [UPLOAD] if marks_changed else []
    if marks_changed or derivation.pages_changed:
        outdated += returns.ZIPS.values()
    withdrawn = [name for name in outdated if (folder / name).exists() and not staging.has(name)]
    # The cache goes first and comes back last, so that it never vouches for files that a kill left half replaced.
    staging.remove(DERIVED, *withdrawn, *derivation.stale)
    staging.write("results/grades.csv", listings.grades(ledger.variants.sheet, results))
    staging.write("results/review.csv", listings.review(results))
    about_edits = [
        *keep_if_edited(staging, "results/grades.csv", lambda: listings.grades(ledger.variants.sheet, old)),
        *keep_if_edited(staging, "results/review.csv", lambda: listings.review(old)),
    ]
    staging.write("results/report.html", class_report.page(ledger.variants, results, derivation.derived.pages))
    staging.write(RESULTS, written := msgspec.json.encode(results))
    staging.write(DERIVED, cache_bytes(replace(derivation.derived, results=crc32(written))))
    changed = moved_between(old.students, results.students)
    firsts = [student for student in changed if _only_adds(old.students[student], results.students[student])]
    return Grading(
        folder, results, changed, withdrawn=withdrawn, notices=[*about_edits, *notices(derivation)], first_marked=firsts
    )


def regraded(ledger: Ledger, staging: Staging, before: Results | None = None) -> Grading | None:
    """Stage the results again, if the quiz has had any. Marks are said to move from `before`, if that is given."""
    shown = ledger.state.shown  # the last time that results were written, or None
    if not (shown or before):
        return None
    ledger.hand_in_saved_work()
    grading = stage(ledger, staging, derive(ledger, staging, pages=bool(shown and shown.pages)))
    if before is None:
        return grading
    return replace_fields(grading, changed=moved_between(before.students, grading.students), first_marked=[])


def record(ledger: Ledger, what: str, author: str | None, moved: Moved, undoes: int | None = None) -> int:
    """Keep what has been added to the ledger as one change, and return its number, or 0 if there was nothing."""
    with ledger.database.writing():
        ledger.variants.save()
        if not (ledger.added or undoes):
            return 0
        is_first = not ledger.changes  # a quiz cannot be without its first revision
        change = new_change(what, author, ledger.added, moved=moved, undoes=undoes, lasting=is_first or bool(undoes))
        return save_change(ledger.database, ledger.quiz, change).number


def publish(ledger: Ledger, staging: Staging, recorded: int, author: str | None, pages: bool = False) -> None:
    """Move the staged files into place. This comes after `record`, since they can be made again from the facts.

    `recorded` is the number that `record` returned. That results were written is then recorded too, so that later rows
    of overrides.csv can be tied to what the staff saw.
    """
    has_results = staging.has(RESULTS)
    staging.commit(KEY, RESULTS, DERIVED)  # these three move last, in this order
    had_pages = bool(ledger.state.shown and ledger.state.shown.pages)
    if has_results and (recorded or ledger.has_unshown or (pages and not had_pages)):
        shown = ResultsWritten(upto=ledger.last_change, own=recorded, pages=pages or had_pages)
        save_change(ledger.database, ledger.quiz, new_change("results written", author, [shown]))
