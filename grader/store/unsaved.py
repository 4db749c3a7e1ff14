"""Questions that have been drawn and are not in the course's database yet.

A variant is one student's questions, with their own data. An empty file name asks SQLite for a private database.
"""

import sqlite3
import weakref
from collections.abc import Iterator


class UnsavedQuestions:
    """Each new variant's questions, by their digest.

    A command records its variants all together at its end. Until then a large class's would fill hundreds of
    megabytes, so they wait in a private database, which SQLite moves to a temporary file as it grows.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE questions (digest TEXT PRIMARY KEY, body BLOB)")
        weakref.finalize(self, self._database.close)

    def add(self, digest: str, questions: bytes) -> None:
        self._database.execute("INSERT OR IGNORE INTO questions VALUES (?, ?)", [digest, questions])

    def get(self, digest: str) -> bytes | None:
        found = self._database.execute("SELECT body FROM questions WHERE digest = ?", [digest]).fetchone()
        return found[0] if found else None

    def items(self) -> Iterator[tuple[str, bytes]]:
        return self._database.execute("SELECT digest, body FROM questions")
