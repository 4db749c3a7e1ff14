"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Quiz = Annotated[Path, Argument(metavar="QUIZ", help="The quiz file.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="The folder that `generate` made.")]
IdColumn = Annotated[str | None, Option(metavar="HEADING", help="The table's column of student ids.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
