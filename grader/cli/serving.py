"""The command for the web app."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer()


@app.command()
def serve(
    folders: Annotated[
        list[Path] | None, Argument(metavar="[DIR]...", help="Folders that `generate` made. With none, practice alone.")
    ] = None,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="0 takes any free port.")] = 8000,
    url: Annotated[str | None, Option(metavar="ADDRESS", help="What students open, if a proxy is in front.")] = None,
    new_staff_link: Annotated[bool, Option("--new-staff-link", help="End the staff's link, and make another.")] = False,
) -> None:
    """Let students answer and practise in a browser, and TAs review there."""
    from grader.web import server

    server.serve(folders or [], host, port, url, new_staff_link, partial(print, flush=True))
