"""Commands for setting a quiz."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from grader.cli.arguments import Quiz

app = Typer()
Week = Annotated[str, Option(metavar="N", help="A week from 1 to 12, or an exam's weeks: 1-4, 1-8 or 1-12.")]


@app.command()
def demo(
    folder: Annotated[Path | None, Argument(metavar="[DIR]", help="By default, kmquiz-demo.")] = None,
    week: Week = "3",
) -> None:
    """Run a whole week for a made-up class."""
    from grader.demo.week import run_demo

    run_demo(folder or Path("kmquiz-demo" if week == "3" else f"kmquiz-demo-{week}"), print, week)


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="[DIR]")] = Path(),
    starter: Annotated[str, Option(metavar="NAME", help="For week 3: week, short or exam.")] = "week",
    week: Week = "3",
) -> None:
    """Write a quiz file and a sample roster."""
    from grader.issuing import starter as starters

    written = starters.init(folder, starter, week)
    print(f"Wrote {' and '.join(map(str, written))}. Next: kmquiz preview {written[0]}")


@app.command()
def preview(
    quiz: Quiz,
    out: Annotated[Path | None, Option(help="The page. By default, preview.html beside the quiz file.")] = None,
    variants: Annotated[int, Option(help="How many variants of each question to show.")] = 3,
) -> None:
    """Show sample variants, solutions and their variety."""
    import grader

    print(f"Open {grader.preview(quiz, out, variants)}")
