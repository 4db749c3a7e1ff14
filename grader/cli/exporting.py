"""The command `export`, which writes a quiz for another platform or for paper."""

from pathlib import Path
from typing import Any

from click import command, option

from grader.cli import arguments
from grader.cli.arguments import PATH


@command()
@arguments.folder
@option(
    "--to", required=True, metavar="FORM", help="moodle, canvas, gradescope, print, web, notebooks or moodle-handout."
)
@option("--out", required=True, type=PATH, help="A file; for print, web and notebooks, a folder.")
@option("--variants", default=50, help="moodle, canvas: the most variants of each question.")
@option("--base-url", default="", metavar="URL", help="web: where the site folder will be served.")
@option("--roster", type=PATH, help="moodle-handout: the assignment's grading worksheet.")
@option("--student", "students", multiple=True, metavar="ID", help="print: only this student. Repeatable.")
@option("--paper", default="a4", metavar="SIZE", help="print: a4 or letter.")
@option("--bubbles", is_flag=True, help="print: a grid of bubbles for each number, too.")
@option("--spares", type=int, metavar="N", help="print: sheets that anyone may take. Default: 2% of the class.")
@option("--named", is_flag=True, help="print: with versions, each student's own sheet in place of masters.")
def export(folder: Path, to: str, out: Path, **options: Any) -> None:
    """Write the quiz in DIR for an LMS, the web or paper."""
    import grader

    print("\n".join(grader.export(folder, to, out, **options)))


COMMANDS = [export]
