"""Run the command `kmquiz term`: add up the quizzes (totals.py), and write the files that show the result.

These are term.csv, with a row of percentages for each student; term.html (pages.py); and, if the teacher gives their
LMS's gradebook, term-upload.csv with the final totals filled in.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from grader.grading.edited import free_name_for_edited, is_newer
from grader.lms.gradebook import Upload, column_titled, fill_column
from grader.lms.roster import read_roster
from grader.store.folder import OVERRIDES, Location, paths_in, write_whole
from grader.store.results import decimal
from grader.store.tables import csv_bytes, plain_heading, read_table
from grader.terms.pages import page
from grader.terms.totals import Term, TermRow, Weights, term_of
from grader.workers import same_workers
from problems.errors import InputError

TITLES = ("Term", "Quizzes", "Quiz total")  # what the gradebook's column may be called, if the teacher names none


@dataclass(frozen=True)
class Totals:
    """What `term` did: the term's totals, and the files that it wrote."""

    term: Term
    table: Path
    page: Path
    upload_path: Path
    upload: Upload | None
    withdrawn: bool  # an earlier upload was removed, as it is out of date
    kept: Path | None = None  # the earlier table, if someone had changed it

    @property
    def students(self) -> dict[str, TermRow]:
        return self.term.students


def _percent(share: Fraction | None) -> str:
    return "" if share is None else decimal(100 * share)


def _cells(whole: Term, student: str, row: TermRow) -> list[str]:
    """Return a student's row of term.csv: their id, name, quizzes, groups and outside marks, total and any letter."""
    shares = (*(score.share for score in row.scores.values()), *row.columns.values(), row.total)
    return [student, row.name, *map(_percent, shares), *([row.letter] if whole.scheme.letters else [])]


def table_of(whole: Term) -> bytes:
    """Return the table of totals, or refuse if they follow a scheme that the instructor has since changed."""
    if whole.unissued:  # a message, if the course file has been edited since it was last issued
        raise InputError(whole.unissued)
    others = next((list(row.columns) for row in whole.students.values()), [])
    headings = ["student", "name", *whole.quizzes, *others, "total", *(["letter"] if whole.scheme.letters else [])]
    return csv_bytes([headings, *(_cells(whole, student, row) for student, row in whole.students.items())])


def _may_replace(table: Path) -> bool:
    """Return whether a file may be overwritten: an earlier term table may, but not a roster or a quiz's grades."""
    if not table.is_file() or not table.stat().st_size:
        return table.name != OVERRIDES
    headings = list(map(plain_heading, read_table(table, lambda heading: heading in ("student", "total")).headings))
    return headings[:2] == ["student", "name"] and "total" in headings and "status" not in headings


def _reason(row: TermRow) -> str:
    """Return why a student has no total."""
    if row.lacking:
        return f"no mark for {', '.join(row.lacking)}"
    if row.waiting:
        return ", ".join(f"{quiz}: {row.scores[quiz].state}" for quiz in row.waiting)
    return "excused" if any(score.state == "excused" for score in row.scores.values()) else "no quiz counts"


def _upload(whole: Term, gradebook: Path, column: str | None, id_column: str | None) -> Upload:
    """Return the LMS's gradebook with the final totals in one column."""
    roster = read_roster(gradebook, id_column, next(iter(whole.quizzes.values())).key.id_column)
    shares = {student: row.total for student, row in whole.students.items()}
    reasons = {student: _reason(row) for student, row in whole.students.items() if row.total is None}
    return fill_column(
        roster,
        column_titled(roster, TITLES, column),
        shares,
        whole.directory.person,
        reasons,
        other_name=whole.directory.other_name,
    )


def term(
    *folders: Location | Iterable[Location],
    out: Location = "term.csv",
    best: int | None = None,
    weights: Weights | None = None,
    gradebook: Location | None = None,
    gradebook_column: str | None = None,
    id_column: str | None = None,
) -> Totals:
    """Add up a course, or the quizzes in these folders. The page and any upload go beside `out`."""
    table = Path(out) / "term.csv" if Path(out).is_dir() else Path(out)
    if table.suffix.lower() != ".csv":
        raise InputError(f"--out {table} must end in .csv.")
    report, uploaded = table.with_suffix(".html"), table.with_name(f"{table.stem}-upload.csv")
    if not _may_replace(table) or (gradebook and Path(gradebook).resolve() in (table.resolve(), uploaded.resolve())):
        raise InputError(f"--out {table} would replace a file of your own. Choose another name.")
    with same_workers():
        whole = term_of(paths_in(folders), best, weights)
    upload, content = (
        _upload(whole, Path(gradebook), gradebook_column, id_column) if gradebook else None,
        table_of(whole),
    )
    is_unchanged = table.exists() and table.read_bytes() == content
    withdrawn = not upload and uploaded.exists() and not is_unchanged
    # The page is written after the table, so a table that is newer than the page has been saved by someone else.
    is_edited = not is_unchanged and is_newer(table, report)
    kept = table.rename(free_name_for_edited(table)) if is_edited else None
    if withdrawn:
        uploaded.unlink()
    write_whole(table, content)
    write_whole(report, page(whole))
    if upload:
        write_whole(uploaded, upload.content)
    return Totals(whole, table, report, uploaded, upload, withdrawn, kept)
