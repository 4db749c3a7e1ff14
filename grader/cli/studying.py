"""Commands for students."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from grader.cli.arguments import AsJson

app = Typer()


@app.command()
def check(notebook: Annotated[Path, Argument(metavar="NOTEBOOK")], as_json: AsJson = False) -> None:
    """See how your notebook's answers will be read."""
    import grader
    from templates.media.terminal import terminal

    checked = grader.check(notebook)
    print(json.dumps(checked.as_json()) if as_json else terminal(checked.passage(), gap="\n"))


@app.command()
def practice(
    kinds: Annotated[list[str] | None, Argument(metavar="[KIND]...", help="By default, all of the week's.")] = None,
    week: Annotated[str | None, Option(metavar="N", help="A week, or a run such as 1-4. By default, 3.")] = None,
    difficulty: Annotated[str, Option(metavar="LEVEL", help="easy, medium or hard.")] = "medium",
    questions: Annotated[int | None, Option(min=1, help="Stop after this many.")] = None,
    seed: Annotated[str | None, Option(help="The same seed gives the same questions.")] = None,
) -> None:
    """Practise on fresh questions in the terminal."""
    from grader.student.practising import practise

    practise(kinds or [], input, print, difficulty=difficulty, week=week, questions=questions, seed=seed)
