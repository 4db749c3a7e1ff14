"""Upgrade a quiz folder that the first release wrote (format 1), which kept everything in results.json.

Today a quiz's records are a list of changes, each made of facts such as "this attempt was received" (store/facts.py).
`add_results` turns the old attempts, dates and LMS accounts into such facts, with the TAs' decisions from overrides.csv
and any solutions that were sent out. They are saved as one change, which cannot be undone. No mark changes.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from grader.grading.issued import data_of
from grader.grading.ledger import Ledger
from grader.grading.overrides import OverrideRow, new_decisions, read_rows, share_of
from grader.grading.withholding import reveal
from grader.matching.tables import table_name
from grader.reports.returns import ZIPS, is_returned
from grader.store.changes import new_change, save_change
from grader.store.facts import (
    CHECKED,
    FILE,
    AccountMatched,
    Decision,
    Fact,
    HandInReported,
    Received,
    ResultsWritten,
    Ruled,
)
from grader.store.folder import FEEDBACK, OVERRIDES, RECORDS, RESULTS, load
from grader.store.ids import digest_of
from grader.store.key import Sheet
from grader.store.results import Result, Results
from grader.store.tables import saved_as
from grader.upgrading.format_2 import attempt_from
from grader.upgrading.old_keys import OldKey
from problems.errors import InputError


class _OldResults(Results, frozen=True, kw_only=True):
    """Format 1's results.json: today's results, and the fields that have since moved to the records."""

    accounts: dict[str, dict[str, str]] = msgspec.field(default_factory=dict)
    late_students: tuple[str, ...] = ()
    submissions: tuple[dict[str, Any], ...] = ()


def _received(old: _OldResults, revision: int) -> Iterator[Fact]:
    """Yield the facts of the attempts, the policy, the LMS accounts and who was late."""
    for attempt in map(attempt_from, old.submissions):
        attempt_id = digest_of(attempt.file, attempt.run)
        yield Received(replace(attempt, id=attempt_id, revision=revision, table=table_name(attempt)))
    yield Ruled(
        {name: value for name, value in asdict(old.policy).items() if name in ("withhold", "due", "late_penalty")}
    )
    yield from (
        AccountMatched(lms, account, student)
        for lms, known in old.accounts.items()
        for account, student in known.items()
    )
    yield from (HandInReported(student, "late") for student in old.late_students)


def _as_it_stood(decision: Decision, result: Result | None, sheet: Sheet) -> Decision:
    """Return a decision about the answer that it was made for, which may not be the one that now counts.

    A decision holds only for the answer that it is `about`. The row of overrides.csv does not say which that was, but
    the old result does. A student who has since handed in something else must not get the old decision for it.
    """
    if result is None:
        return decision
    # The decision `checked` accepts a whole attempt in spite of its doubts. If the old result still had doubts, it was
    # made for other work, so it is now tied to none.
    if decision.part == CHECKED and result.checked and result.checked.comment == decision.comment:
        is_open = any(part.review and part.marks is not None and not part.override for part in result.parts.values())
        return replace(decision, about="", attempt="") if result.review or is_open else decision
    part = result.parts.get(decision.part)
    # The old result shows this same decision, made for another answer than the one that is typed now.
    if part and (override := part.override) and override.comment == decision.comment and override.answer != part.typed:
        has_same_marks = share_of(override.marks or "", sheet.parts[decision.part].worth) == decision.share
        if has_same_marks and decision.share is not None:
            return replace(decision, about=override.answer, attempt="")
    return decision


def add_results(folder: Path, ledger: Ledger, keys: dict[int, OldKey]) -> None:
    """Add what a folder that has results and no records holds."""
    old = load(folder / RESULTS, _OldResults, "Move it away, and grade all the submissions again.")
    if old.format > 1:
        raise InputError(
            f"{folder / RECORDS} is missing or empty, and it held the submissions and decisions. Restore it, "
            f"or delete {folder / 'results'} too to start afresh."
        )
    # The marks may have been changed since those results were written.
    sheet = next((key for key in reversed(keys.values()) if str(key.worth) == old.out_of), keys[max(keys)])
    # The highest of the keys' numbers is the present revision of the quiz.
    ledger.add(_received(old, max(keys)))
    # The rows are applied already, so they are taken as they were read then, without how their marks were typed.
    tables = saved_as(folder / OVERRIDES)
    rows = [OverrideRow(row.place, row.written) for row in read_rows(tables, ledger.cases(), lenient=True)]
    # Whose each file is comes first, since that decides which answer the other rows are about.
    ledger.add(
        new_decisions([row for row in rows if row.written.part.startswith(FILE)], sheet, ledger.state, ledger.cases)
    )
    cases = ledger.cases()
    decisions = new_decisions(rows, sheet, ledger.state, lambda: cases)
    ledger.add(_as_it_stood(decision, old.students.get(decision.student), sheet) for decision in decisions)
    # A student whose feedback was in a zip for their LMS has had the solutions on their data, which is now recorded.
    zipped = {lms for lms, name in ZIPS.items() if (folder / name).exists() and not old.policy.withhold}
    for student, result in old.students.items():
        if result.origin.lms in zipped and is_returned(result) and student in cases.students:
            ledger.add(reveal(cases, student, data_of(ledger.variants, student, attempt=None).values()))
    number = ledger.last_change + 1
    facts = [*ledger.added, ResultsWritten(upto=number, own=number, pages=(folder / FEEDBACK).is_dir())]
    save_change(ledger.database, ledger.quiz, new_change("carried over from format 1", "kmquiz", facts, lasting=True))
