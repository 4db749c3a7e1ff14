"""The commands that issue and grade: generate, grade, makeup, term, undo, history and backup.

Each calls the public function of its name, and prints a summary.

Imports are inside the commands, so that start-up is quick. `workers_started` takes the seconds of work to expect, the
module that the workers are to load, and any chores for this process to do while they are busy.
"""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from click import argument, command, confirm, option

from grader.cli import arguments
from grader.cli.arguments import PATH
from grader.workers import SECONDS_A_FILE, workers_started

SECONDS_A_STUDENT = 0.02  # to issue a usual quiz
ZIPPED_NOTEBOOK, ROSTER_ROW = 30_000, 100  # bytes, roughly


def _likely_students(count: int | None, roster: Path | None) -> int:
    """Return a quick guess at the size of a class. It affects only the speed."""
    return count or (roster.stat().st_size // ROSTER_ROW if roster and roster.is_file() else 0)


def _likely_files(path: Path) -> int:
    """Return a quick guess at how many files a folder or a zip holds. It affects only the speed."""
    if path.is_dir():
        return len(list(path.iterdir()))
    return path.stat().st_size // ZIPPED_NOTEBOOK if path.suffix.lower() == ".zip" and path.is_file() else 0


@command()
@arguments.quiz
@option("--out", required=True, type=PATH, metavar="DIR", help="The folder of the course or the quiz.")
@option("--roster", type=PATH, help="For a lone quiz, a class list or an LMS's export: CSV, TSV or xlsx.")
@option("--count", type=int, help="With no roster: this many students, s001 and on.")
@arguments.id_column
@option("--force", is_flag=True, help="Correct a lone quiz that was issued, and mark again.")
@option("--regrade", multiple=True, metavar="QUESTION", help="The edit left it the same question, as in week3/q1.")
@option("--replace", multiple=True, metavar="QUESTION", help="The edit made it another question.")
@option("--dry-run", is_flag=True, help="Only say what would change.")
def generate(quiz: Path, out: Path, **options: Any) -> None:
    """Issue a course file or a quiz file, or apply an edit."""
    students = _likely_students(options["count"], options["roster"])
    with workers_started(SECONDS_A_STUDENT * students, "grader.issuing.drawing"):
        import grader
        from grader.summaries.issuing import issue_summary

        print(issue_summary(grader.generate(quiz, out, **options)))
    if options["dry_run"]:
        print("That was a dry run, so nothing was changed.")


@command()
@arguments.folder
@argument("submissions", nargs=-1, type=PATH)
@option("--feedback/--no-feedback", default=True, help="Write a page for each student.")
@option("--gradebook", type=PATH, help="An export of Canvas, Moodle or Brightspace to fill in.")
@option("--gradebook-column", metavar="HEADING", help="This quiz's column in it.")
@option("--roster", type=PATH, help="An LMS's export that ties its download's ids to students.")
@arguments.id_column
@option("--feedback-zip", is_flag=True, help="Zip the pages for Canvas or Moodle.")
@option("--withhold/--release", default=None, help="Keep solutions back, or close the quiz and show them. Remembered.")
@option("--all-in", is_flag=True, help="No more files or papers will come, so missing work gets 0. Remembered.")
@option("--opens", metavar="TIME", help="When it can first be seen. Remembered.")
@option("--due", metavar="TIME", help='As in "2031-03-04 17:00". Remembered.')
@option("--closes", metavar="TIME", help="When late work is no longer taken. Remembered.")
@option("--late-penalty", metavar="SHARE", help='10%, or "10% a day". Remembered.')
@option("--grace", metavar="LENGTH", help='As in "15 minutes". Remembered.')
@option("--attempt", metavar="WHICH", help="latest, first or best. Remembered.")
@option("--handed-in", metavar="TIME", help="When these files came, if they do not say.")
@option("--replace", is_flag=True, help="The table corrects rows that are in already.")
@option("--add", is_flag=True, help="The table is another one, so rows that are in already stay.")
def grade(folder: Path, submissions: tuple[Path, ...], **options: Any) -> None:
    """Mark submissions, and write grades and feedback.

    DIR is a quiz's folder, such as week3 or ml/week3. SUBMISSIONS are files, folders, zips or a table of answers.
    With none, overrides.csv is applied again.
    """
    from grader.store.program import program_digest

    seconds = SECONDS_A_FILE * sum(map(_likely_files, submissions))
    load_templates = partial(import_module, "templates.environment")
    with workers_started(seconds, "grader.operations.grading", program_digest, load_templates):
        import grader
        from grader.summaries.grading import grading_summary

        print(grading_summary(grader.grade(folder, submissions, **options)))


@command()
@arguments.quiz
@argument("students", nargs=-1, required=True, metavar="STUDENT...")
@option("--out", required=True, type=PATH, metavar="DIR", help="The folder that the quiz was issued into.")
@option("--due", default="", metavar="TIME", help="The make-up's own due date.")
def makeup(quiz: Path, students: tuple[str, ...], out: Path, due: str) -> None:
    """Give some students fresh data for the same quiz.

    Each STUDENT may be named by any of their ids.
    """
    import grader
    from grader.summaries.issuing import make_up_summary

    print(make_up_summary(grader.makeup(quiz, out, list(students), due=due)))


@command()
@argument("folders", nargs=-1, required=True, type=PATH, metavar="DIR...")
@option("--out", default="term.csv", type=PATH, metavar="FILE", help="The table. The page goes beside it.")
@option("--best", type=int, metavar="N", help="Count only each student's best N quizzes.")
@option("--weight", multiple=True, metavar="QUIZ=W", help="As in exam=3. Any other quiz weighs 1.")
@option("--gradebook", type=PATH, help="An LMS's export to fill in with the totals.")
@option("--gradebook-column", metavar="HEADING", help="The term's column in it.")
@arguments.id_column
def term(folders: tuple[Path, ...], weight: tuple[str, ...], **options: Any) -> None:
    """Add a course up, and see who is falling behind.

    DIR is a course's folder. For lone quizzes, give each one's, in the order of the term.
    """
    import grader
    from grader.summaries.term import term_summary

    weights = {name.strip(): amount for name, _, amount in (setting.partition("=") for setting in weight)}
    print(term_summary(grader.term(folders, weights=weights, **options)))


@command()
@arguments.folder
@option("--change", type=int, metavar="N", help="Take back this change of `history`, whoever made it.")
@option("--dry-run", is_flag=True, help="Only say whose marks would move.")
def undo(folder: Path, change: int | None, dry_run: bool) -> None:
    """Take back your last change.

    It first says whose marks will move and, at a terminal, asks whether to go on.
    """
    import grader
    from grader.summaries.undoing import undo_preview, undo_summary

    planned = grader.undo(folder, change=change, dry_run=True)
    print(undo_preview(planned))
    if not dry_run and (not sys.stdin.isatty() or confirm("Take it back?", default=True)):
        print(undo_summary(grader.undo(folder, change=planned.change.number)))


@command()
@arguments.folder
@argument("student", required=False)
def history(folder: Path, student: str | None) -> None:
    """List what staff have changed, or one student's story.

    STUDENT is any of their ids. With one, DIR is a quiz's folder.
    """
    import grader
    from grader.summaries.history import history_summary

    print(history_summary(grader.history(folder, student)))


@command()
@arguments.folder
@argument("copy", type=PATH)
def backup(folder: Path, copy: Path) -> None:
    """Copy a course to a new folder, even while it is served."""
    import grader

    print(f"Copied to {grader.backup(folder, copy)}. That folder can be served and graded in place of this one.")


COMMANDS = [generate, grade, makeup, term, undo, history, backup]
