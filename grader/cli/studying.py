"""The commands for students: check and practice."""

import json
from pathlib import Path
from typing import Any

from click import IntRange, argument, command, option

from grader.cli import arguments
from grader.cli.arguments import PATH


@command()
@argument("notebook", type=PATH)
@arguments.as_json
def check(notebook: Path, as_json: bool) -> None:
    """See how your notebook's answers will be read."""
    import grader
    from templates.media.terminal import terminal

    checked = grader.check(notebook)
    print(json.dumps(checked.as_json()) if as_json else terminal(checked.passage(), gap="\n"))


@command()
@argument("kinds", nargs=-1, metavar="[KIND]...")
@option("--week", metavar="N", help="A week, or a run such as 1-4. By default, 3.")
@option("--difficulty", default="medium", metavar="LEVEL", help="easy, medium or hard.")
@option("--questions", type=IntRange(1), help="Stop after this many.")
@option("--seed", help="The same seed gives the same questions.")
def practice(kinds: tuple[str, ...], **options: Any) -> None:
    """Practise on fresh questions in the terminal.

    With no KIND, they are of all the week's kinds.
    """
    from grader.student.practising import practise

    practise(list(kinds), input, print, **options)


COMMANDS = [check, practice]
