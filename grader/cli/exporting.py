"""The command for other platforms and paper."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from grader.cli.arguments import Folder

app = Typer()


@app.command()
def export(
    folder: Folder,
    to: Annotated[str, Option(metavar="FORM", help="moodle, canvas, gradescope, print, web or moodle-handout.")],
    out: Annotated[Path, Option(help="A file; for print and web, a folder.")],
    variants: Annotated[int, Option(help="moodle, canvas: the most variants of each question.")] = 50,
    base_url: Annotated[str, Option(metavar="URL", help="web: where the site folder will be served.")] = "",
    roster: Annotated[Path | None, Option(help="moodle-handout: the assignment's grading worksheet.")] = None,
    student: Annotated[list[str] | None, Option(metavar="ID", help="print: only this student. Repeatable.")] = None,
    paper: Annotated[str, Option(metavar="SIZE", help="print: a4 or letter.")] = "a4",
) -> None:
    """Write the issued quiz for an LMS, the web or paper."""
    import grader

    notes = grader.export(
        folder, to, out, variants=variants, base_url=base_url, roster=roster, students=student or (), paper=paper
    )
    print("\n".join(notes))
