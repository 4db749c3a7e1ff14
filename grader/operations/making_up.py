"""`makeup`: fresh data for some students, which count for the same quiz.

A student who missed a quiz may have seen their classmates' solutions, so they sit it again on other numbers. Each
make-up is a numbered sitting, where the quiz as first issued is sitting 0. `makeup` records it, draws the new
questions, writes any notebooks, and marks the class again.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from grader.grading.ledger import Ledger
from grader.grading.overrides import student_named
from grader.grading.policy import stated_time
from grader.grading.publishing import Grading, regraded
from grader.issuing.drawing import draw
from grader.issuing.files import has_files, stage_files
from grader.operations.generating.quiz import quiz_in_its_course
from grader.operations.issuing import Staged, committing, is_edited, keep_source, notebooks_in_place
from grader.operations.opening import working_on
from grader.store.facts import EXCUSED, EXTENSION, MadeUp
from grader.store.folder import Location
from grader.store.variants import notebook_name
from problems.errors import InputError


@dataclass(frozen=True)
class MakeUp:
    """What issuing a make-up did."""

    folder: Path
    students: list[str]
    notebooks: dict[str, Path]  # by student; none if the quiz is not handed out as notebooks
    due: str  # in words
    unchanged: list[str]  # questions that have no fresh data to give
    excused: list[str]  # the students who are excused, for whom the make-up does not count until that is taken back
    regraded: Grading | None


def _apply_unread_extensions(ledger: Ledger, students: list[str]) -> None:
    """Tie the unread rows of overrides.csv to the results that their writer saw, and apply these students' extensions.

    Such a row was written before the make-up, so it is for the earlier sitting, as one that had been read would be.
    """
    written = set(ledger.note_rows())
    places = written & ledger.state.noted.keys()
    ledger.add([ledger.state.noted[student, EXTENSION] for student in students if (student, EXTENSION) in places])


def makeup(
    quiz: Location, out: Location, students: str | Iterable[str], *, due: str = "", author: str | None = None
) -> MakeUp:
    """Give these students new questions in the quiz `out`, in place of those that they have."""
    with working_on(out) as (ledger, staging):
        variants, calendar, source = ledger.variants, ledger.course.calendar, quiz_in_its_course(Path(quiz), ledger)
        if is_edited(ledger, source):
            raise InputError(f"{source.path} has changed since it was issued into {out}. Run `generate --force` first.")
        due, directory = due and stated_time(due, "--due", calendar), ledger.cases().directory
        listed = [students] if isinstance(students, str) else students
        named = list(dict.fromkeys(student_named(student.strip(" ,"), directory) for student in listed))
        if not named:
            raise InputError("name the students who are to have a make-up.")
        keep_source(ledger, source)  # store the file's text, from which variants may be drawn later
        _apply_unread_extensions(ledger, named)
        ledger.hand_in_saved_work(ending=named)  # what they type for the make-up takes the place of what is saved
        draw(variants, source, named)  # their present questions, if those were never drawn
        before, old_data = notebooks_in_place(ledger), {student: variants.current(student).data for student in named}
        for student in named:
            # A make-up that was undone may have gone out, so its data are not given again.
            sitting = 1 + max(variant.sitting for variant in variants.rows(student))
            ledger.add([MadeUp(student, due, sitting, after=ledger.state.last_run)])
        is_handed_out = ledger.state.policy.is_handed_out
        draw(variants, source, named, staging if is_handed_out else None)
        if has_files(variants):
            stage_files(variants, staging, before)
        staged = Staged(ledger, staging, regraded=regraded(ledger, staging))
        with committing(ledger.course, [staged], f"makeup {' '.join(named)}"[:200], author):
            ledger.course.start_edition()  # so that a running server reads the new questions
    unchanged = [
        name
        for name in variants.sheet.outline
        if all(variants.current(student).data[name] == old_data[student][name] for student in named)
    ]
    excused = [student for student in named if EXCUSED in ledger.state.decisions.get(student, ())]
    notebooks = {student: ledger.folder / notebook_name(student, version="") for student in named if is_handed_out}
    return MakeUp(ledger.folder, named, notebooks, due and calendar.spoken(due), unchanged, excused, staged.regraded)
