"""The command `serve`, which starts the web app."""

from functools import partial
from pathlib import Path

from click import IntRange, argument, command, option

from grader.cli.arguments import PATH


@command()
@argument("folders", nargs=-1, type=PATH, metavar="[DIR]...")
@option("--host", default="127.0.0.1", metavar="H", help="The address to listen on.")
@option("--port", default=8000, type=IntRange(0, 65535), metavar="P", help="0 takes any free port.")
@option("--url", metavar="ADDRESS", help="What students open, if a proxy is in front.")
@option("--new-staff-link", is_flag=True, help="End every staff link, and make others.")
def serve(folders: tuple[Path, ...], host: str, port: int, url: str | None, new_staff_link: bool) -> None:
    """Answer, practise and review in a browser.

    DIR is a course's folder, or one of several lone quizzes'. With none, there is practice alone.
    """
    from grader.web import server

    server.serve(folders, host, port, url, new_staff_link, partial(print, flush=True))


COMMANDS = [serve]
