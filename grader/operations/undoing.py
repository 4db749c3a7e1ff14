"""`undo`: take back a change, such as a run of `grade`, a TA's decision or an edit of the quiz.

The records are a log of changes, and nothing is ever deleted from it. An undo is one more change, which says that an
earlier one no longer counts. So `undo` picks the change, works out the state without it, refuses if later changes rest
on it, marks the class again, and records the undo.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.grading.deriving import derive
from grader.grading.issued import variant_of
from grader.grading.ledger import Ledger
from grader.grading.overrides import as_typed
from grader.grading.publishing import Grading, moved_between, regraded
from grader.grading.saved_work import as_draft
from grader.issuing.files import has_files, stage_files
from grader.operations.issuing import Staged, committing, finish_writing, notebooks_in_place
from grader.operations.opening import are_files_stale, issued_ledger, open_course, quiz_named_by, working_on
from grader.store.changes import Change, Moved, author_of, read_changes, state_of, undone_in
from grader.store.clock import Calendar
from grader.store.drafts import save_draft
from grader.store.facts import ALLOWANCES, Decision, MadeUp, Revised
from grader.store.folder import Location, Staging
from grader.store.origins import TYPED
from grader.store.state import State
from problems.errors import InputError


@dataclass(frozen=True)
class Undoing:
    """What taking back a change did, or would do."""

    folder: Path
    change: Change
    calendar: Calendar
    moved: Moved
    regraded: Grading | None
    rows: list[str]  # of overrides.csv: they are not applied now, but the next `grade` will apply them
    key_restored: bool


def can_be_undone(changes: Sequence[Change]) -> list[Change]:
    undone = undone_in(changes)
    return [change for change in changes if change.undoable and change.number not in undone]


def _chosen(changes: Sequence[Change], place: Location, author: str, number: int | None) -> Change:
    """Return the change with this number or, with none, the author's own last."""
    standing = can_be_undone(changes)
    wanted = [change for change in standing if (change.number == number if number else change.author == author)]
    if wanted:
        return wanted[-1]
    if number:
        raise InputError(f"change {number} cannot be undone, or has been already. `kmquiz history` lists the changes.")
    if not standing:
        raise InputError(f"{place} has nothing to undo.")
    last = standing[-1]
    raise InputError(
        f"{author} has nothing to undo in {place}. The last change is “{last.what}”, by {last.author}: "
        f"--change {last.number} takes that back."
    )


def _folder_with(location: Location, author: str, number: int | None) -> Path:
    """Return the folder of the quiz that has the change. In a whole course, that may be any of them."""
    course = open_course(location)
    if quiz_named_by(course, location) is not None:
        return Path(location)
    changes, quiz_of = [], {}
    for quiz in course.quizzes():
        ledger = issued_ledger(course, quiz)
        if (stopped := _stopped_undo(ledger)) and number in (None, stopped.number):
            return ledger.folder
        for change in ledger.changes:
            changes.append(change)
            quiz_of[change.number] = quiz
    changes.sort(key=lambda change: change.number)
    return course.folder_of(quiz_of[_chosen(changes, location, author, number).number])


def _check_revision(ledger: Ledger, change: Change) -> None:
    """Refuse to undo an edit of the quiz that is not the latest."""
    for revised in (fact for fact in change.facts if isinstance(fact, Revised)):
        if revised.number != ledger.state.revision:
            raise InputError("the quiz has been edited again since that change. Undo the later edit first.")
        if ledger.state.revisions.count(revised.number) > 1:  # an upgrade issued it again
            raise InputError("that edit was made before this release. Change the quiz file back, and issue it again.")


def _check_decisions(change: Change, before: State, after: State) -> None:
    """Refuse to undo marks that a later change acted on. `before` and `after` are the states either side of the undo.

    There are two such cases. A later change to the rubric (`reworded`) has copied the marks, so they would outlast the
    undo. Or a TA has since taken them back, and without them that step would remove the decision below instead.
    """
    for decision in (fact for fact in change.facts if isinstance(fact, Decision) and fact.part not in ALLOWANCES):
        place = decision.student, decision.part
        # A stack is all the decisions on one student's part, with the latest on top.
        stack, left = before.stacks.get(place, []), after.stacks.get(place, [])
        above = stack[stack.index(decision) + 1 :] if decision in stack else []
        next_marks = next((later for later in above if later.share is not None), None)
        is_copied = next_marks is not None and next_marks.reworded and decision.share is not None
        if is_copied or any(other != decision and other not in left for other in stack):
            since = "changed for everyone who got them" if is_copied else "taken back already"
            raise InputError(
                f"the marks for {decision.student}'s {decision.part} have since been {since}. "
                "Undo that later change first, or give the part new marks."
            )


def _bring_back_drafts(ledger: Ledger, students: Sequence[str]) -> None:
    """Put these students' last typed answers back in their boxes, where a make-up's had taken their place."""
    cases, variants = ledger.cases(), ledger.variants
    for student in students:
        typed = (attempt for attempt in cases.attempts(student) if attempt.file.endswith(TYPED))
        if own := [work for work in typed if variant_of(variants, student, work).sitting == variants.sitting(student)]:
            save_draft(ledger.database, ledger.quiz, student, as_draft(own[-1], variants))


def _stopped_undo(ledger: Ledger) -> Change | None:
    """Return the change that the last command took back, if that was an undo which was stopped before its end."""
    last = next((change for change in reversed(ledger.changes) if change.undoable or change.undoes), None)
    if last is None or not last.undoes:
        return None
    shown = ledger.state.shown
    are_results_behind = shown is not None and max(shown.upto, shown.own) < last.number
    if not (are_results_behind or are_files_stale(ledger)):
        return None
    return next(change for change in ledger.changes if change.number == last.undoes)


def _restores_key(change: Change) -> bool:
    """Return whether taking this change back gives anyone other questions, or another key."""
    return any(isinstance(fact, Revised | MadeUp) for fact in change.facts)


def _finish_undo(ledger: Ledger, staging: Staging, author: str) -> Grading | None:
    """Write the files and the results that a stopped undo did not."""
    if are_files_stale(ledger):
        finish_writing(ledger, staging)
    staged = Staged(ledger, staging, regraded=regraded(ledger, staging))
    with committing(ledger.course, [staged], "write the results", author):
        return staged.regraded


def undo(folder: Location, *, author: str | None = None, change: int | None = None, dry_run: bool = False) -> Undoing:
    """Take back the author's last change, or the one with this number. With `dry_run`, only say what that would do."""
    author = author_of(author)
    with working_on(_folder_with(folder, author, change)) as (ledger, staging):
        stopped = _stopped_undo(ledger)
        if stopped and change in (None, stopped.number):  # running it again must not undo more
            finished = None if dry_run else _finish_undo(ledger, staging, author)
            return Undoing(
                ledger.folder,
                stopped,
                ledger.course.calendar,
                moved={},
                regraded=finished,
                rows=[],
                key_restored=_restores_key(stopped),
            )
        last, written = _chosen(ledger.changes, folder, author, change), []
        _check_revision(ledger, last)
        with suppress(InputError):  # if overrides.csv cannot be read, the next `grade` will say so
            written = ledger.note_rows()  # the student and part of each of its rows
        leaving_make_up = [student for student, make_up in ledger.state.make_ups.items() if make_up in last.facts]
        ledger.hand_in_saved_work(ending=leaving_make_up)
        before, notebooks = derive(ledger, staging, pages=False).results, notebooks_in_place(ledger)
        state = state_of(ledger.changes, also_undone=last.number)
        state.apply(ledger.added)
        _check_decisions(last, ledger.state, state)
        ledger.use(state)
        key_restored = _restores_key(last)
        if key_restored and has_files(ledger.variants) and not dry_run:
            stage_files(ledger.variants, staging, notebooks)
        grading = None if dry_run else regraded(ledger, staging)
        after = grading.results if grading else derive(ledger, staging, pages=False).results
        moved = moved_between(before.students, after.students)
        if not dry_run:
            staged = Staged(ledger, staging, regraded=grading, moved=moved)
            with committing(ledger.course, [staged], f"undo “{last.what}”", author, undoes=last.number):
                # Students may have handed in meanwhile, but no other member of staff may have changed anything.
                if any(
                    new.undoable or new.undoes for new in read_changes(ledger.database, ledger.quiz, ledger.last_change)
                ):
                    raise InputError("something else was recorded meanwhile, so nothing was undone. Try again.")
                _bring_back_drafts(ledger, leaving_make_up)
    rows = [f"{student},{as_typed(part)}" for student, part in ledger.state.noted if (student, part) in written]
    return Undoing(ledger.folder, last, ledger.course.calendar, moved, grading, rows, key_restored)
