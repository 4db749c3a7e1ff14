"""The command line. Each command imports its work only when it runs, so that --help is quick."""

import errno
import gc
import io
import sys
from typing import Annotated

import typer
from typer import Option

from grader.cli import exporting, grading, serving, setting, solving, studying
from grader.workers import SELDOM
from problems.errors import InputError

app = typer.Typer(
    help="Set, issue and grade exact K-means quizzes. Start with: kmquiz demo",
    rich_markup_mode=None,
    add_completion=False,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
)

for group in (setting, grading, serving, exporting, studying, solving):
    app.add_typer(group.app)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kmquiz {version('kmquiz')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(SELDOM)
    try:
        app(prog_name="kmquiz")
    except InputError as error:
        print(f"kmquiz: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        remedy = " Free some space and run the command again." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
        place = f"{error.filename2 or error.filename}: " if error.filename else ""
        print(f"kmquiz: {place}{error.strerror or error}.{remedy}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # or Python would walk through every cached object on its way out
