"""Commands for issuing and grading."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from grader.cli.arguments import Folder, IdColumn, Quiz

app = Typer()


@app.command()
def generate(
    quiz: Quiz,
    out: Annotated[Path, Option(metavar="DIR", help="Where the notebooks and the key go.")],
    roster: Annotated[Path | None, Option(help="A class list or an LMS's export: CSV, TSV or xlsx.")] = None,
    count: Annotated[int | None, Option(help="With no roster: this many students, s001 and on.")] = None,
    id_column: IdColumn = None,
    force: Annotated[bool, Option("--force", help="Correct what was issued, and mark again.")] = False,
) -> None:
    """Issue a notebook to each student."""
    import grader
    from grader.summaries import issue_summary

    print(issue_summary(grader.generate(quiz, out, roster, count, id_column=id_column, force=force)))


@app.command()
def grade(
    folder: Folder,
    submissions: Annotated[
        list[Path] | None,
        Argument(help="Files, folders, zips or a table of answers. With none, overrides.csv is applied again."),
    ] = None,
    feedback: Annotated[bool, Option(help="Write a page for each student.")] = True,
    gradebook: Annotated[Path | None, Option(help="An export of Canvas, Moodle or Brightspace to fill in.")] = None,
    gradebook_column: Annotated[str | None, Option(metavar="HEADING", help="This quiz's column in it.")] = None,
    roster: Annotated[Path | None, Option(help="An LMS's export that ties its download's ids to students.")] = None,
    id_column: IdColumn = None,
    feedback_zip: Annotated[bool, Option("--feedback-zip", help="Zip the pages for Canvas or Moodle.")] = False,
    withhold: Annotated[
        bool | None,
        Option("--withhold/--release", help="Keep solutions out of the pages, or let them all in. Remembered."),
    ] = None,
    due: Annotated[str | None, Option(metavar="TIME", help='As in "2031-03-04 17:00". Remembered.')] = None,
    late_penalty: Annotated[str | None, Option(metavar="SHARE", help='10%, or "10% a day". Remembered.')] = None,
    grace: Annotated[str | None, Option(metavar="LENGTH", help='As in "15 minutes". Remembered.')] = None,
    attempt: Annotated[str | None, Option(metavar="WHICH", help="latest, first or best. Remembered.")] = None,
    handed_in: Annotated[str | None, Option(metavar="TIME", help="When these files came, if they do not say.")] = None,
) -> None:
    """Mark submissions, and write grades and feedback."""
    import grader
    from grader.summaries import grading_summary

    grading = grader.grade(
        folder, submissions or [], feedback=feedback, gradebook=gradebook, gradebook_column=gradebook_column,
        roster=roster, id_column=id_column, feedback_zip=feedback_zip, withhold=withhold, due=due,
        late_penalty=late_penalty, grace=grace, attempt=attempt, handed_in=handed_in,
    )  # fmt: skip
    print(grading_summary(grading))


@app.command()
def makeup(
    quiz: Quiz,
    students: Annotated[list[str], Argument(metavar="STUDENT...", help="Any id of each.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder that the quiz was issued into.")],
    due: Annotated[str, Option(metavar="TIME", help="The make-up's own due date.")] = "",
) -> None:
    """Give some students fresh data for the same quiz."""
    import grader
    from grader.summaries import make_up_summary

    print(make_up_summary(grader.makeup(quiz, out, students, due=due)))


@app.command()
def undo(folder: Folder) -> None:
    """Take back the last run or change."""
    import grader
    from grader.summaries import undo_summary

    print(undo_summary(grader.undo(folder)))


@app.command()
def history(folder: Folder, student: Annotated[str, Argument(metavar="STUDENT", help="Any of their ids.")]) -> None:
    """Tell how a student's marks came about."""
    import grader
    from grader.summaries import history_summary

    print(history_summary(grader.history(folder, student)))
