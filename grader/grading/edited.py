"""Keep a table of results in which someone has typed, before a run writes a new one over it.

Marks count only from overrides.csv. But review.csv is the table that a TA has open, so they may type an evening's marks
there.
"""

from collections.abc import Callable
from itertools import count

from grader.store.folder import DERIVED, OVERRIDES, Staging


def keep_if_edited(staging: Staging, name: str, as_written: Callable[[], bytes]) -> list[str]:
    """Stage a copy of a table that has changed since the last run, and return a notice about it, or else no notice.

    `as_written` gives what the last run wrote. A run writes its cache last, and only if it finishes, so a table is
    compared only if it is newer than that.
    """
    table, cache = staging.folder / name, staging.folder / DERIVED
    if not (table.exists() and cache.exists()) or table.stat().st_mtime <= cache.stat().st_mtime:
        return []
    content = table.read_bytes()
    if content == as_written():
        return []
    names = (f"{name.removesuffix('.csv')}-edited-{number}.csv" for number in count(1))
    copy = next(free for free in names if not (staging.folder / free).exists())
    staging.write(copy, content)
    return [f"Someone had changed {name}, which is kept as {copy}. Marks count only if they are in {OVERRIDES}."]
