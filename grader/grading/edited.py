"""Keep a table of results in which someone has typed, before a run writes a new one over it.

Marks count only from overrides.csv. But review.csv is the table that a TA has open, so they may type an evening's marks
there.
"""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from grader.store.folder import DERIVED, OVERRIDES, Staging


def is_newer(path: Path, other: Path) -> bool:
    """Return whether both files exist, and the first was saved after the other."""
    return path.exists() and other.exists() and path.stat().st_mtime > other.stat().st_mtime


def free_name_for_edited(table: Path) -> Path:
    """Return the first of table-edited-1.csv, table-edited-2.csv and so on that does not exist."""
    names = (table.with_stem(f"{table.stem}-edited-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def keep_if_edited(staging: Staging, name: str, as_written: Callable[[], bytes]) -> list[str]:
    """Stage a copy of a table that has changed since the last run, and return a notice about it, or else no notice.

    `as_written` gives what the last run wrote. A run writes its cache last, and only if it finishes, so a table is
    compared only if it is newer than that.
    """
    table = staging.folder / name
    if not is_newer(table, staging.folder / DERIVED):  # DERIVED is that cache
        return []
    content = table.read_bytes()
    if content == as_written():
        return []
    copy = free_name_for_edited(table).relative_to(staging.folder).as_posix()
    staging.write(copy, content)
    return [f"Someone had changed {name}, which is kept as {copy}. Marks count only if they are in {OVERRIDES}."]
