"""The command line. Each command imports its work only when it runs, so that --help is quick.

`main` is what the program `kmquiz` runs. The commands are written with the library click, in one module for each group,
and each module lists its own in `COMMANDS`. A command's docstring is its help text.
"""

import errno
import gc
import io
import sys
from typing import Any

import click

from grader.cli import exporting, grading, serving, setting, solving, studying
from grader.workers import SELDOM
from problems.errors import InputError


class _Commands(click.Group):
    """The group of all the commands, which ends quietly on Ctrl+C."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the commands in the order in which they are used."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(130)  # as shells expect after Ctrl-C


@click.group(
    cls=_Commands,
    commands=[
        command for group in (setting, grading, serving, exporting, studying, solving) for command in group.COMMANDS
    ],
    context_settings={"show_default": True, "max_content_width": 100},
)
@click.version_option(package_name="kmquiz", message="kmquiz %(version)s", help="Print the version.")
def app() -> None:
    """Set, issue and grade exact quizzes for a machine-learning course. Start with: kmquiz demo"""


def main() -> None:
    """Run the command line. A user's error, or the system's, is printed in one line with the exit status 2."""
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
