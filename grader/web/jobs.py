"""The commands that staff run from a page. Each runs in a worker process, and gives what the terminal would say."""

import json
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from grader.grading.run import grade
from grader.store.folder import write_whole
from grader.summaries import grading_summary, undo_summary
from grader.terms import page, term_of
from grader.undoing import undo
from grader.workers import watcher
from problems.errors import InputError

PROGRESS = "progress.json"
UPLOADS = "upload"  # the records name a loose file with its folder


@dataclass(frozen=True)
class Job:
    title: str
    scratch: Path  # holds its uploads and its progress until it ends
    future: Future[str]

    @property
    def progress(self) -> Any:
        """The stage, how many are done and how many there are."""
        with suppress(OSError):
            return json.loads((self.scratch / PROGRESS).read_bytes())
        return None


def _telling(scratch: Path) -> Callable[[str, int, int], None]:
    last = 0.0

    def tell(stage: str, done: int, count: int) -> None:
        nonlocal last
        if monotonic() - last > 0.3:
            last = monotonic()
            with suppress(OSError):  # on Windows, while the page is reading it
                write_whole(scratch / PROGRESS, json.dumps([stage, done, count]))

    return tell


@contextmanager
def _watched(scratch: Path) -> Iterator[None]:
    token = watcher.set(_telling(scratch))
    try:
        yield
    except OSError as error:
        raise InputError(f"{error}.") from None
    finally:
        watcher.reset(token)


def grading(scratch: Path, folder: Path, files: list[Path], options: dict[str, Any]) -> str:
    with _watched(scratch):
        return grading_summary(grade(folder, files, **options))


def term_page(modes: Mapping[Path, str]) -> str:
    """A practice quiz shows its answers and takes work again, so it does not count beside graded ones."""
    practice = {str(folder): 0 for folder, mode in modes.items() if mode == "practice"}
    return page(term_of(modes, weights=practice if "graded" in modes.values() else None))


def undoing(scratch: Path, folder: Path, author: str, change: int) -> str:
    with _watched(scratch):
        return undo_summary(undo(folder, author=author, change=change))
