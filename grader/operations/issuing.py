"""The steps that `generate`, `makeup`, `undo` and `export` share: stage a quiz's files, and put them in place.

To stage is to work out a change and write its files aside, so that a mistake or a kill leaves the folder as it was.
`stage_quiz` does that for a new or edited quiz file, and `committing` then records it and moves the files into place. A
revision is one edition of the quiz file, and a variant is one student's questions, known by a short code. The `Ledger`
is the quiz's records.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from grader.grading.deriving import derive
from grader.grading.ledger import Ledger
from grader.grading.policy import as_stated, changed_fields
from grader.grading.publishing import Grading, publish, record, regraded
from grader.issuing.drawing import draw
from grader.issuing.files import Notebooks, has_files, notebooks_of, stage_files
from grader.issuing.quiz_file import Quiz, quiz_of_revision
from grader.issuing.revising import Meant, revise
from grader.operations.opening import are_files_stale, open_quiz, working_on
from grader.store.changes import Moved
from grader.store.course import Course, Listing
from grader.store.facts import Revised, Ruled
from grader.store.folder import KEY, OVERRIDE_HEADINGS, OVERRIDES, Location, Staging
from grader.store.people import Member
from grader.store.results import Policy
from grader.store.tables import csv_bytes, saved_as
from problems.errors import InputError


@dataclass(frozen=True)
class Staged:
    """The changes that issuing a quiz will make, once they are recorded."""

    ledger: Ledger
    staging: Staging
    edit: str | None = None  # what a new revision changes, in words
    new_data: Sequence[str] = ()  # whose questions have another code than before
    restored: Sequence[str] = ()  # notebooks that were missing
    policy: Policy | None = None  # if the files have set or changed it
    regraded: Grading | None = None
    moved: Moved | None = None  # whose totals move, if that differs from what `regraded` says


def notebooks_in_place(ledger: Ledger) -> Notebooks:
    """Return the notebooks that the folder is known to hold as the database has them."""
    is_whole = not are_files_stale(ledger) and (ledger.folder / KEY).exists()
    return notebooks_of(ledger.variants) if is_whole else {}


def is_edited(ledger: Ledger, quiz: Quiz) -> bool:
    """Return whether a quiz differs from its revision. An upgraded revision knows only the file's fingerprint."""
    if not ledger.state.revisions:
        return True
    revision = ledger.variants.revision
    return revision.fingerprint != quiz.fingerprint or bool(revision.entries and revision.entries != quiz.digests)


def is_released(ledger: Ledger) -> bool:
    """Return whether any student may have seen the quiz."""
    return has_files(ledger.variants) or bool(ledger.state.starts or ledger.state.attempts)


def keep_source(ledger: Ledger, quiz: Quiz) -> None:
    """Keep an unchanged quiz's text and place with its revision, for the variants that are still to be drawn."""
    variants = ledger.variants
    source = replace(quiz.source, path=str(quiz.path.resolve()))
    if variants.revision.source != source:
        variants.revise(replace(variants.revision, source=source, entries=quiz.digests))


def _check_not_overwritten(staging: Staging, before: Notebooks, now: Notebooks) -> None:
    """Refuse to write a new student's notebook over another file of the same name."""
    for name in (name for name, (holder, _) in now.items() if name not in before and not holder.version):
        there = staging.folder / name
        if there.exists() and there.read_bytes() != staging.current(name).read_bytes():
            raise InputError(
                f"{there} is there already, but not in the key. Move it away, or use --force to replace it."
            )


def stage_quiz(
    ledger: Ledger,
    staging: Staging,
    quiz: Quiz,
    students: dict[str, Member],
    meant: Meant,
    *,
    force: bool,
    write_files: bool = False,
    regrade: bool = False,
) -> Staged:
    """Bring a quiz up to date with its file and its class. Nothing is recorded or moved into place yet.

    `meant` is what --regrade and --replace say of the edits. `write_files` asks for the notebooks even if the quiz does
    not need them, and `regrade` for new results even if the quiz is unchanged.
    """
    variants, state, calendar = ledger.variants, ledger.state, ledger.course.calendar
    try:
        fields = changed_fields(state.policy, as_stated(quiz.policy, state.stated, calendar), calendar)
    except InputError as error:
        raise InputError(f"{quiz.path}: {error}") from None
    is_first, has_new_policy = not state.revisions, quiz.policy != state.stated
    # A quiz may have Python or tests in files of their own. An upgraded revision has no digests (`entries`) by which to
    # notice an edit to those, so there --force assumes one.
    has_own_kinds = any(entry.script or entry.tested for entry in quiz.entries)
    revises = is_edited(ledger, quiz) or (force and has_own_kinds and not variants.revision.entries)
    unwritten = None  # the results before the edit, if those in the folder are behind the records
    if not is_first and (revises or has_new_policy):
        ledger.note_rows()  # tie unread rows of overrides.csv to the results that their writer saw
        ledger.hand_in_saved_work()  # under the dates as they were, for time that had ended stays ended
        if state.attempts and (ledger.added or ledger.has_unshown):
            unwritten = derive(ledger, staging, pages=False).results
    # Note how things stand, and then take in the new class, policy and questions.
    before, issued = notebooks_in_place(ledger), notebooks_of(variants)
    codes = {student: variant.code for student in variants.students if (variant := variants.drawn(student))}
    was_released = is_released(ledger)
    variants.enrol(students)
    ledger.add([Ruled(fields, quiz.policy)] if has_new_policy else [])
    # Notebooks are written only if they are needed. A quiz that is answered online draws its variants on demand.
    is_by_file_alone = "files" in state.policy.taken and "online" not in state.policy.taken
    files = staging if write_files or is_by_file_alone or has_files(variants) else None
    edit = None
    if revises:
        number, edit = revise(variants, quiz, meant, was_released, files)
        ledger.add([Revised(number, edit)])
    else:
        keep_source(ledger, quiz)
    # A quiz that reads other files, such as images, is drawn now, since those may have changed by later.
    if files or quiz.needs_other_files:
        draw(variants, quiz, students, files)
    # A notebook that was issued but is not known to be in place gets None, and so is written again.
    restored = stage_files(variants, staging, dict.fromkeys(issued) | before) if files else []
    if files and not force:
        _check_not_overwritten(staging, issued, notebooks_of(variants))
    if not saved_as(ledger.folder / OVERRIDES):
        staging.write(OVERRIDES, csv_bytes([OVERRIDE_HEADINGS]))
    # Find whose questions have changed under them, and whose marks move.
    now = {student: variant.code for student in students if (variant := variants.drawn(student))}
    new_data = [student for student, code in codes.items() if was_released and now.get(student, code) != code]
    grading = regraded(ledger, staging, unwritten) if revises or has_new_policy or regrade else None
    policy = ledger.state.policy if has_new_policy else None
    return Staged(ledger, staging, None if is_first else edit, new_data, restored, policy, grading)


def _mark_files(ledger: Ledger, are_stale: bool) -> None:
    listing = ledger.course.listings().get(ledger.quiz, Listing(ledger.quiz))
    ledger.course.save_listings([replace(listing, files_are_stale=are_stale)])


@contextmanager
def committing(
    course: Course, quizzes: Sequence[Staged], what: str, author: str | None, undoes: int | None = None
) -> Iterator[None]:
    """Record these quizzes, and whatever is written inside this, all together. Then move their files into place.

    A run that is stopped between the two leaves its quizzes marked, and the next one writes all their files again.
    """
    for staged in quizzes:
        staged.staging.check_free()
    # The quizzes whose notebooks and key will be out of step with the database until they are moved into place.
    marked = [
        staged.ledger
        for staged in quizzes
        if staged.staging.has(KEY) and (staged.ledger.added or undoes or not notebooks_in_place(staged.ledger))
    ]
    numbers = []
    with course.database.writing():
        yield
        for staged in quizzes:
            moved = staged.regraded.changed if staged.regraded and staged.moved is None else staged.moved
            numbers.append(record(staged.ledger, what, author, moved or {}, undoes))
        for ledger in marked:
            _mark_files(ledger, are_stale=True)
    for staged, number in zip(quizzes, numbers):
        publish(staged.ledger, staged.staging, number, author)
    for ledger in marked:
        _mark_files(ledger, are_stale=False)


def finish_writing(ledger: Ledger, staging: Staging) -> None:
    """Write a quiz's notebooks and key.json from the database, where the folder may lack them or hold older ones."""
    variants, before = ledger.variants, notebooks_in_place(ledger)
    if not all(map(variants.drawn, variants.students)):
        draw(variants, quiz_of_revision(variants.revision), variants.students, staging)
    stage_files(variants, staging, before)
    with committing(ledger.course, [Staged(ledger, staging)], "write the files", None):
        pass


def write_out(folder: Location) -> Ledger:
    """Return a quiz whose notebooks and key.json are in its folder. A course writes them when they are first wanted."""
    ledger = open_quiz(folder)
    if all(map(ledger.variants.drawn, ledger.variants.students)) and notebooks_in_place(ledger):
        return ledger
    with working_on(folder) as (ledger, staging):
        finish_writing(ledger, staging)
    return ledger
