"""Notice decisions that were saved near overrides.csv, under a name or in a folder that is not read.

A browser saves a second download as "overrides (1).csv", Notepad adds ".txt", and a TA who starts from review.csv may
save beside that. Such a file could as well be an old copy, so its rows are never applied.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.grading.cases import Cases
from grader.grading.edited import is_newer
from grader.grading.overrides import OverrideRow, read_rows
from grader.store.folder import OVERRIDES
from grader.store.tables import SUFFIXES, saved_as
from problems.errors import InputError


def _strays(quiz_folder: Path, course_folder: Path) -> Iterator[Path]:
    """Yield the tables that seem meant as this quiz's overrides, and are not read."""
    own = saved_as(quiz_folder / OVERRIDES)
    for folder in (quiz_folder, quiz_folder / "results"):
        tables = (path for path in folder.glob("[oO]verride*") if path.suffix.lower() in (*SUFFIXES, ".txt"))
        yield from (path for path in sorted(tables) if path not in own)
    if course_folder != quiz_folder:
        yield from saved_as(course_folder / OVERRIDES)


def check_for_strays(folder: Path, rows: Sequence[OverrideRow], cases: Cases) -> None:
    """Refuse to go on while a stray table has a decision that the quiz's own `rows` lack.

    A row of an older table is passed over if its part has been decided at some time, since that may be a kept copy.
    """
    written = {row.written for row in rows}
    # Pairs of a student and a part.
    decided = {*cases.state.stacks, *((decision.student, decision.part) for decision in written)}
    for stray in _strays(folder, cases.variants.course.folder):
        try:
            stray_rows = read_rows([stray], cases, lenient=True)
        except InputError:  # it is no table of overrides
            continue
        is_latest = any(is_newer(stray, own) for own in saved_as(folder / OVERRIDES))
        for row in stray_rows:
            if row.written not in written and (is_latest or (row.written.student, row.written.part) not in decided):
                raise InputError(
                    f"{row.place} has a decision that would not count, since only {folder / OVERRIDES} is read. Move "
                    "the rows there, or take that file away."
                )
