"""web.sqlite: what only the web app needs. No mark depends on it."""

import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path
from secrets import token_urlsafe
from threading import Lock
from typing import Any, NamedTuple

from grader.store.records import now
from problems.errors import InputError

FILE = "web.sqlite"
STAFF = ""  # in the place of a student's id, which is never empty
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS links (student TEXT PRIMARY KEY, token TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS drafts (student TEXT, part TEXT, text TEXT, variant TEXT, time TEXT, UNIQUE (student, part));
"""


class Draft(NamedTuple):
    """What a student has typed. The variant and the time are those of the last change."""

    texts: dict[str, str]
    variants: dict[str, str]  # that each was typed for
    variant: str = ""
    time: str = ""


def new_token() -> str:
    return token_urlsafe(24)


class Store:
    """Threads may share one."""

    def __init__(self, folder: Path) -> None:
        path, self._lock = folder / FILE, Lock()
        path.touch(0o600)
        try:
            self._connection = sqlite3.connect(path, check_same_thread=False)
            self._connection.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path}: {error}. Restore it, or delete it and send out new links.") from None

    def _rows(self, query: str, *values: str) -> list[Any]:
        with self._lock:
            return self._connection.execute(query, values).fetchall()

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._lock, self._connection:
            self._connection.executemany(statement, rows)

    def close(self) -> None:
        self._connection.close()

    def tokens(self, students: Iterable[str] = ()) -> dict[str, str]:
        """Everyone's, after making one for each of these students who has none."""
        self._write("INSERT OR IGNORE INTO links VALUES (?, ?)", ((student, new_token()) for student in students))
        return dict(self._rows("SELECT student, token FROM links"))

    def set_token(self, student: str, token: str) -> None:
        self._write("REPLACE INTO links VALUES (?, ?)", [(student, token)])

    def holder(self, token: str) -> str | None:
        found = self._rows("SELECT student FROM links WHERE token = ?", token) if token.isascii() else []
        return found[0][0] if found else None

    def draft(self, student: str) -> Draft:
        rows = self._rows("SELECT part, text, variant, time FROM drafts WHERE student = ? ORDER BY rowid", student)
        texts, variants = ({row[0]: row[at] for row in rows} for at in (1, 2))
        return Draft(texts, variants, *(rows[-1][2:] if rows else ()))

    def drafters(self) -> list[str]:
        return [student for (student,) in self._rows("SELECT DISTINCT student FROM drafts WHERE text != ''")]

    def save(self, student: str, texts: Mapping[str, str], variant: str) -> None:
        """Part by part, so that a phone and a laptop do not undo each other's work."""
        rows = [(student, part, text, variant, now()) for part, text in texts.items()]
        self._write("REPLACE INTO drafts VALUES (?, ?, ?, ?, ?)", rows)
