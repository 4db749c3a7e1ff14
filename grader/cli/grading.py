"""Commands for issuing and grading."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from grader.cli import arguments
from grader.cli.arguments import PATH


@command()
@arguments.quiz
@option("--out", required=True, type=PATH, metavar="DIR", help="Where the notebooks and the key go.")
@option("--roster", type=PATH, help="A class list or an LMS's export: CSV, TSV or xlsx.")
@option("--count", type=int, help="With no roster: this many students, s001 and on.")
@arguments.id_column
@option("--force", is_flag=True, help="Correct what was issued, and mark again.")
def generate(quiz: Path, out: Path, **options: Any) -> None:
    """Issue a notebook of the file QUIZ to each student."""
    import grader
    from grader.summaries import issue_summary

    print(issue_summary(grader.generate(quiz, out, **options)))


@command()
@arguments.folder
@argument("submissions", nargs=-1, type=PATH)
@option("--feedback/--no-feedback", default=True, help="Write a page for each student.")
@option("--gradebook", type=PATH, help="An export of Canvas, Moodle or Brightspace to fill in.")
@option("--gradebook-column", metavar="HEADING", help="This quiz's column in it.")
@option("--roster", type=PATH, help="An LMS's export that ties its download's ids to students.")
@arguments.id_column
@option("--feedback-zip", is_flag=True, help="Zip the pages for Canvas or Moodle.")
@option("--withhold/--release", default=None, help="Keep solutions out of the pages, or let them all in. Remembered.")
@option("--due", metavar="TIME", help='As in "2031-03-04 17:00". Remembered.')
@option("--late-penalty", metavar="SHARE", help='10%, or "10% a day". Remembered.')
@option("--grace", metavar="LENGTH", help='As in "15 minutes". Remembered.')
@option("--attempt", metavar="WHICH", help="latest, first or best. Remembered.")
@option("--handed-in", metavar="TIME", help="When these files came, if they do not say.")
def grade(folder: Path, submissions: tuple[Path, ...], **options: Any) -> None:
    """Mark submissions, and write grades and feedback.

    DIR is the folder that `generate` made. SUBMISSIONS are files, folders, zips or a table of answers. With none,
    overrides.csv is applied again.
    """
    import grader
    from grader.summaries import grading_summary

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
    from grader.summaries import make_up_summary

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
    """Add quizzes up, and see who is falling behind.

    Each DIR is a folder that `generate` made. Give them in the order of the term.
    """
    import grader
    from grader.summaries import term_summary

    weights = {name.strip(): amount for name, _, amount in (each.partition("=") for each in weight)}
    print(term_summary(grader.term(folders, weights=weights, **options)))


@command()
@arguments.folder
def undo(folder: Path) -> None:
    """Take back the last run or change."""
    import grader
    from grader.summaries import undo_summary

    print(undo_summary(grader.undo(folder)))


@command()
@arguments.folder
@argument("student")
def history(folder: Path, student: str) -> None:
    """Tell how a student's marks came about.

    STUDENT is any of their ids.
    """
    import grader
    from grader.summaries import history_summary

    print(history_summary(grader.history(folder, student)))


COMMANDS = [generate, grade, makeup, term, undo, history]
