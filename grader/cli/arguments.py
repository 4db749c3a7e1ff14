"""Arguments and options that several commands take, as click's decorators: a command writes `@arguments.folder`."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)
quiz = click.argument("quiz", type=PATH)
folder = click.argument("folder", type=PATH, metavar="DIR")
id_column = click.option("--id-column", metavar="HEADING", help="The table's column of student ids.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
