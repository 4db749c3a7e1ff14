"""The commands that staff run from a page. Each runs in a worker process, and gives what the terminal would say.

Grading a class takes too long for one request. So a page starts a `BackgroundJob` and asks for its progress, which the
worker writes to a file in the job's scratch folder. When it ends, `for_a_page` cuts the command's summary down to what
makes sense in a browser.
"""

import json
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from grader.operations.grading import grade
from grader.operations.undoing import undo
from grader.store.changes import Moved
from grader.store.folder import write_whole
from grader.summaries.grading import grading_summary
from grader.summaries.undoing import undo_summary
from grader.terms import page, term_of
from grader.terms.run import table_of
from grader.workers import watcher
from problems.errors import InputError

PROGRESS = "progress.json"
UPLOADS = "upload"  # the subfolder for uploads. Its name is fixed, since the records name a file with its folder
# A sentence that is of no use in a browser.
_FOR_A_TERMINAL = re.compile(
    r" --[a-z]|^--[a-z-]+ shows"  # it names an option, as in "--release shows them."
    r"|`"  # or a command
    r"|^(?:Grades|Report|Feedback to upload): "  # or the path of a file on the server
    r"|add .* to overrides"
)


@dataclass(frozen=True)
class BackgroundJob:
    """A long task, such as grading, that a member of staff has started from a page."""

    title: str
    author: str
    scratch: Path  # holds its uploads and its progress until it ends
    future: Future[str]
    arguments: tuple[Any, ...] = ()  # kept so that it can be run again, if it asks what was meant

    @property
    def progress(self) -> Any:
        """Return the job's stage, how many items are done and how many there are, or None if it has not said."""
        with suppress(OSError):
            return json.loads((self.scratch / PROGRESS).read_bytes())
        return None


def _progress_writer(scratch: Path) -> Callable[[str, int, int], None]:
    """Return a watcher that writes the job's progress to a file, a few times a second at most."""
    last = 0.0

    def tell(stage: str, done: int, count: int) -> None:
        nonlocal last
        if monotonic() - last > 0.3:
            last = monotonic()
            with suppress(OSError):  # on Windows, while the page is reading it
                write_whole(scratch / PROGRESS, json.dumps([stage, done, count]))

    return tell


@contextmanager
def _reporting_progress(scratch: Path) -> Iterator[None]:
    """Write the progress of the work inside to the job's folder, and turn an OSError into an InputError."""
    token = watcher.set(_progress_writer(scratch))
    try:
        yield
    except OSError as error:
        raise InputError(f"{error}.") from None
    finally:
        watcher.reset(token)


def grading(scratch: Path, folder: Path, files: list[Path], options: dict[str, Any]) -> str:
    with _reporting_progress(scratch):
        return grading_summary(grade(folder, files, **options))


def for_a_page(summary: str, folder: Path, scratch: Path) -> str:
    """Return what a command said without the server's paths, or the sentences that are advice for a terminal."""
    summary = re.sub(r", with remedies in \S+(?=:)", "", summary)
    for place in (scratch / UPLOADS, scratch, folder / "results", folder):
        summary = summary.replace(f"{place}/", "")
    kept_lines = []
    for line in summary.splitlines():
        # A sentence ends at a full stop and a space, if a capital, a command or an option follows.
        sentences = re.split(r"(?<=\.) (?=[A-Z`-])", line)
        if kept := " ".join(sentence for sentence in sentences if not _FOR_A_TERMINAL.search(sentence)):
            kept_lines.append(kept)
    return "\n".join(kept_lines).removeprefix("--") or summary


def term_page(folders: list[Path]) -> str:
    return page(term_of(folders))


def term_table(folders: list[Path]) -> bytes:
    return table_of(term_of(folders))


def moved_by_undoing(folder: Path, author: str, change: int) -> Moved:
    return undo(folder, author=author, change=change, dry_run=True).moved


def undoing(scratch: Path, folder: Path, author: str, change: int) -> str:
    with _reporting_progress(scratch):
        return undo_summary(undo(folder, author=author, change=change))
