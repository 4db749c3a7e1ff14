"""Open and write records.sqlite, the one database of a course.

Any number of threads and processes may use it at once.

Every write raises the database's generation, which is also noted in a stamp file beside it. If the stamp is ever ahead,
an older copy of the database has been put back, and nothing more is written until someone has looked.
"""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from grader.store.folder import FORMAT, RECORDS, STAMP
from problems.errors import InputError

WAIT = 60  # seconds, for another process to finish writing
FACT_TABLES = ("attempts", "decisions", "events")
_FACT_COLUMNS = "(change INTEGER, position INTEGER, body BLOB, PRIMARY KEY (change, position))"
_TABLES = (
    # `generation` counts every write. `edition` counts those that change the people, the quizzes or many variants.
    "course (settings BLOB, generation INTEGER, edition INTEGER)",
    "people (id TEXT PRIMARY KEY, body BLOB)",
    "identities (kind TEXT, value TEXT, person TEXT, made TEXT, PRIMARY KEY (kind, value))",
    "quizzes (name TEXT PRIMARY KEY, body BLOB)",
    "revisions (quiz TEXT, number INTEGER, body BLOB, PRIMARY KEY (quiz, number))",
    "variants (quiz TEXT, student TEXT, revision INTEGER, code TEXT, body BLOB,"
    " UNIQUE (quiz, student, revision, code))",
    "questions (digest TEXT PRIMARY KEY, body BLOB)",
    "drafts (quiz TEXT, student TEXT, pending INTEGER, body BLOB, PRIMARY KEY (quiz, student))",
    "changes (number INTEGER PRIMARY KEY, quiz TEXT, time TEXT, author TEXT, what TEXT, undoable INTEGER,"
    " undoes INTEGER, moved BLOB)",
    *(f"{table} {_FACT_COLUMNS}" for table in FACT_TABLES),
    "outcomes (digest TEXT PRIMARY KEY, outcome BLOB)",
    "printed (code TEXT PRIMARY KEY, quiz TEXT, student TEXT, sheet BLOB, layout BLOB)",
    "pictures (digest TEXT PRIMARY KEY, jpeg BLOB)",
)
_SCHEMA = (
    *(f"CREATE TABLE {table}" for table in _TABLES),
    "CREATE INDEX changes_by_quiz ON changes (quiz, number)",
    "CREATE INDEX identities_by_person ON identities (person)",
    *(
        f"CREATE TRIGGER keep_{table}_{act} BEFORE {act} ON {table} BEGIN SELECT RAISE(ABORT, 'records only grow'); END"
        for table in ("changes", *FACT_TABLES)
        for act in ("update", "delete")
    ),
    f"PRAGMA user_version = {FORMAT}",
)


def _close_all(connections: list[sqlite3.Connection]) -> None:
    while connections:
        connections.pop().close()


@contextmanager
def explaining_faults(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into a message that names the file, the cause and the remedy."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise InputError(f"{path}: {error}. Nothing was recorded. Check the disk and try again.") from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged ({error}). Restore it from a backup.") from None


def format_of(path: Path) -> int:
    """Return the format of a database, or 0 if the file is missing or empty."""
    if not path.exists():
        return 0
    with explaining_faults(path), closing(sqlite3.connect(path, WAIT)) as connection:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise InputError(f"{path} was written by a newer kmquiz (format {version}). Upgrade kmquiz.")
    return version


def stamp_in(folder: Path) -> int:
    """Return the last generation of the database that this folder has seen, or 0 if it has seen none."""
    with suppress(OSError, ValueError):
        return int((folder / STAMP).read_bytes())
    return 0


class Database:
    """The open database. A call inside `reading` or `writing` joins that thread's transaction."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / RECORDS
        self._idle: list[sqlite3.Connection] = []
        self._thread = threading.local()
        self._file = self.path.stat().st_ino  # to notice if another file takes its place
        weakref.finalize(self, _close_all, self._idle)

    @classmethod
    def create(cls, folder: Path, settings: bytes) -> "Database":
        """Make a new database in a folder, readable only by its owner, with these encoded settings."""
        (folder / RECORDS).touch(0o600)
        database = cls(folder)
        with database._transaction("BEGIN IMMEDIATE") as connection:
            for statement in _SCHEMA:
                connection.execute(statement)
            connection.execute("INSERT INTO course VALUES (?, 0, 0)", [settings])
        return database

    def close(self) -> None:
        _close_all(self._idle)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """Yield this thread's connection if it has one in use, or else an idle or a new one."""
        if joined := getattr(self._thread, "connection", None):
            yield joined
            return
        with explaining_faults(self.path):
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = sqlite3.connect(self.path, WAIT, isolation_level=None, check_same_thread=False)
            self._thread.connection = connection
            try:
                yield connection
            finally:
                self._thread.connection = None
                connection.rollback()
                self._idle.append(connection)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        """Yield a connection in a transaction that `begin` starts, or in the one that is already open."""
        with self._connection() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute(begin)
            yield connection
            connection.execute("COMMIT")

    def rows(self, query: str, *values: object) -> list[Any]:
        """Return all the rows of a query."""
        with self._connection() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection in a transaction, so that all its reads see the database at one moment."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection in a transaction, during which nobody else writes.

        When it ends, all that was written is on the disk, or none of it.
        """
        if joined := getattr(self._thread, "connection", None):
            yield joined
            return
        if not self.path.exists() or self.path.stat().st_ino != self._file:
            raise InputError(f"{self.path} was removed or replaced while it was in use, so nothing was recorded.")
        generation = 0
        with self._transaction("BEGIN IMMEDIATE") as connection:
            before = connection.total_changes
            yield connection
            if connection.total_changes > before:
                self.check_age()
                connection.execute("UPDATE course SET generation = generation + 1")
                generation = self.generation()
        if generation:
            self._stamp(generation)

    def _stamp(self, generation: int) -> None:
        """Note the generation beside the database. The width is fixed, so that a reader never sees half a number."""
        file = os.open(self.folder / STAMP, os.O_WRONLY | os.O_CREAT, 0o644)
        try:
            os.write(file, b"%020d" % generation)
        finally:
            os.close(file)

    def generation(self) -> int:
        """Return how many transactions have changed the database."""
        generation: int = self.rows("SELECT generation FROM course")[0][0]
        return generation

    def check_age(self) -> None:
        """Refuse a database that lacks writes which the folder has seen: receipts and links rest on those."""
        stamped = stamp_in(self.folder)
        if stamped > self.generation():
            raise InputError(
                f"{self.path} is older than what this folder has already given out, so work or links are missing from "
                f"it. A sync client may have put an old copy back, or it was copied without {RECORDS}-wal while the "
                f"server ran. Restore the newer file or a backup. To go on without what is missing, delete "
                f"{self.folder / STAMP}."
            )

    def add_tables(self, *statements: str) -> None:
        """Run CREATE ... IF NOT EXISTS statements, for a feature that keeps tables of its own."""
        with self.writing() as connection:
            for statement in statements:
                connection.execute(statement)

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Use a write-ahead log meanwhile, so that readers and writers do not wait for each other.

        At other times the database is one file, which can be copied or kept on a shared drive.
        """
        self.rows("PRAGMA journal_mode = WAL")
        try:
            yield
        finally:
            self.close()
            with suppress(sqlite3.Error), closing(sqlite3.connect(self.path, 1)) as connection:  # if nobody has it open
                connection.execute("PRAGMA journal_mode = DELETE")

    def copy_to(self, folder: Path) -> None:
        """Write a whole and consistent copy of the database into another folder."""
        (folder / RECORDS).touch(0o600)
        with self._connection() as connection, closing(sqlite3.connect(folder / RECORDS)) as copy:
            connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            (generation,) = copy.execute("SELECT generation FROM course").fetchone()
        Database(folder)._stamp(generation)
