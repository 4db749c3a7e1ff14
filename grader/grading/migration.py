"""A folder of format 1 kept its submissions, policy and decisions in results.json. They become its first records."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.grading.cases import Cases
from grader.grading.overrides import new_decisions, read_rows, share_of
from grader.matching.edits import table_name
from grader.reports.returns import ZIPS, is_returned
from grader.store.facts import CHECKED, Account, Decision, Fact, Received, Ruled, Shown, Standing, State
from grader.store.folder import FEEDBACK, RECORDS, RESULTS, load
from grader.store.ids import digest_of
from grader.store.key import Sheet
from grader.store.keys import Keys
from grader.store.records import Records
from grader.store.results import Result, Results, Submission
from problems.errors import InputError


class _FormatOne(Results, frozen=True, kw_only=True):
    accounts: dict[str, dict[str, str]] = msgspec.field(default_factory=dict)
    late_students: tuple[str, ...] = ()
    submissions: tuple[Submission, ...] = ()


def _received(old: _FormatOne, keys: Keys) -> Iterator[Fact]:
    for each in old.submissions:
        yield Received(replace(each, id=digest_of(each.file, each.run), key=keys.replaced, table=table_name(each)))
    yield Ruled(old.policy)
    yield from (Account(lms, at, student) for lms, known in old.accounts.items() for at, student in known.items())
    yield from (Standing(student, "late") for student in old.late_students)


def _sheet_then(old: _FormatOne, keys: Keys) -> Sheet:
    """The marks may have been changed since those results were written."""
    sheets = (keys.former(number) if number else keys.key for number in (0, *reversed(keys.numbers)))
    return next((sheet for sheet in sheets if str(sheet.worth) == old.out_of), keys.key)


def _as_it_stood(decision: Decision, result: Result | None, sheet: Sheet) -> Decision:
    """One that had been made for another answer stays so."""
    if result is None:
        return decision
    if decision.part == CHECKED and result.checked and result.checked.comment == decision.comment:
        open_items = result.review or any(
            p.review and p.marks is not None and not p.override for p in result.parts.values()
        )
        return replace(decision, about="", attempt="") if open_items else decision
    part = result.parts.get(decision.part)
    if part and (was := part.override) and was.comment == decision.comment and was.answer != part.typed:
        same_marks = share_of(was.marks or "", sheet.parts[decision.part].worth) == decision.share
        return (
            replace(decision, about=was.answer, attempt="") if same_marks and decision.share is not None else decision
        )
    return decision


def migrate(folder: Path, keys: Keys, records: Records) -> None:
    """For a folder that has results and no records."""
    old = load(folder / RESULTS, _FormatOne, "Move it away, and grade all the submissions again.")
    if old.format > 1:
        raise InputError(
            f"{folder / RECORDS} is missing, and it held the submissions and decisions. Restore it, "
            f"or delete {folder / 'results'} too to start afresh."
        )
    state, facts, sheet = State(), list(_received(old, keys)), _sheet_then(old, keys)
    state.apply(facts)
    view = Cases(keys, state)
    rows = read_rows(folder, sheet, state, view.directory, lenient=True)
    # Whose each file is comes first, since that decides which answer the other rows are about.
    state.apply(files := new_decisions([row for row in rows if ":" in row.said.part], sheet, state, lambda: view))
    view = Cases(keys, state)
    decisions = new_decisions(rows, sheet, state, lambda: view)
    facts += [*files, *(_as_it_stood(each, old.students.get(each.student), sheet) for each in decisions)]
    zipped = {lms for lms, name in ZIPS.items() if (folder / name).exists() and not old.policy.withhold}
    facts += [view.packed(s) for s, r in old.students.items() if r.origin.lms in zipped and is_returned(r)]
    with records.writing() as pen:
        if not pen.changes():
            shown = Shown(1, 1, (folder / FEEDBACK).is_dir())
            pen.add("carried over from format 1", "kmquiz", [*facts, shown], lasting=True)
