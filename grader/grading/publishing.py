"""Record a run's facts and write `results/`, so that a kill at any moment loses nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec.structs import replace

from grader.grading.deriving import Derivation, derive
from grader.grading.ledger import Ledger
from grader.grading.notices import notices
from grader.lms.gradebook import Upload
from grader.reports import class_report, listings, returns
from grader.store.facts import Shown
from grader.store.folder import DERIVED, KEY, RESULTS, UPLOAD, Staging, cache_bytes, uncollected
from grader.store.keys import Keys
from grader.store.records import author_of
from grader.store.results import Result, Results
from problems.errors import InputError

Changes = dict[str, tuple[str | None, str | None]]


@dataclass(frozen=True)
class Grading:
    folder: Path
    results: Results
    changed: Changes  # whose marks differ from the last run: old and new total
    upload: Upload | None = None
    zips: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)  # made from marks that have since changed
    notices: list[str] = field(default_factory=list)
    first_marked: list[str] = field(default_factory=list)  # of `changed`, those who only got marks that they lacked

    @property
    def students(self) -> dict[str, Result]:
        return self.results.students


def _changes(old: Mapping[str, Result], new: Mapping[str, Result]) -> Changes:
    pairs = ((student, old[student], result) for student, result in new.items() if student in old)
    return {
        s: (was.total, now.total)
        for s, was, now in pairs
        if was is not now and (was.total, was.marks) != (now.total, now.marks)
    }


def _only_adds(was: Result, now: Result) -> bool:
    return was.total is None or (
        None in was.marks
        and was.marks != now.marks
        and all(a in (None, b) for a, b in zip_longest(was.marks, now.marks))
    )


@uncollected()
def stage(ledger: Ledger, staging: Staging, derivation: Derivation) -> Grading:
    """Write the results aside. An upload or a zip that is not staged by now is removed if it is out of date."""
    appeals = tuple((each.student, each.part, each.text) for each in ledger.state.waiting.values())
    folder, results, old = ledger.folder, replace(derivation.results, appeals=appeals), derivation.old
    marks_changed = (results.students, results.out_of) != (old.students, old.out_of)
    outdated = [UPLOAD] * marks_changed + [*returns.ZIPS.values()] * (marks_changed or derivation.pages_changed)
    withdrawn = [name for name in outdated if (folder / name).exists() and not staging.has(name)]
    # The cache goes first and comes back last, so that it never vouches for files that a kill left half replaced.
    staging.remove(DERIVED, *withdrawn, *derivation.stale)
    staging.write("results/grades.csv", listings.grades(ledger.keys.key, results))
    staging.write("results/review.csv", listings.review(results))
    staging.write("results/report.html", class_report.page(ledger.keys, results, derivation.derived.pages))
    staging.write(RESULTS, written := msgspec.json.encode(results))
    staging.write(DERIVED, cache_bytes(replace(derivation.derived, results=crc32(written))))
    ledger.keys.keep_index(staging)
    changed = _changes(old.students, results.students)
    firsts = [student for student in changed if _only_adds(old.students[student], results.students[student])]
    return Grading(
        folder, results, changed, withdrawn=withdrawn, notices=list(notices(derivation)), first_marked=firsts
    )


def regraded(ledger: Ledger, staging: Staging) -> Grading | None:
    """Stage the results again, under any staged key, if the folder has had results."""
    if not ledger.state.shown:
        return None
    ledger.keys = Keys(ledger.folder, staging) if staging.has(KEY) else ledger.keys
    return stage(ledger, staging, derive(ledger, staging, ledger.state.shown.pages))


def commit(
    ledger: Ledger, staging: Staging, what: str, author: str | None, pages: bool = False, undoes: int | None = None
) -> None:
    """The facts go in first, since the files can be made again from them."""
    staging.check_free()
    upto, own, shows = ledger.changes[-1].number if ledger.changes else 0, 0, staging.has(RESULTS)
    is_news = ledger.added or undoes or (shows and not ledger.changes)
    if is_news:
        with ledger.records.writing() as pen:
            if undoes and any(change.undoable or change.undoes for change in pen.changes(upto)):
                raise InputError("something else was recorded meanwhile, so nothing was undone. Try again.")
            own = pen.add(what, author_of(author), ledger.added, undoes).number
            if undoes and staging.has(KEY):  # a key cannot be made again, but putting it back twice does no harm
                staging.commit(KEY, RESULTS, DERIVED)
    staging.commit(KEY, RESULTS, DERIVED)
    had_pages = bool(ledger.state.shown and ledger.state.shown.pages)
    if shows and (is_news or ledger.has_unshown or pages > had_pages):
        with ledger.records.writing() as pen:
            pen.add("results written", author_of(author), [Shown(upto, own, pages or had_pages)])
