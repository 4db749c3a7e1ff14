"""records.sqlite: everything that was received and decided. It is only added to, by any number of processes."""

import getpass
import os
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.store.facts import LASTING, Fact, Shown, State
from grader.store.folder import FORMAT, RECORDS, uncollected
from problems.errors import InputError
from problems.words import encodable

WAIT = 60  # seconds, for another process to finish writing
_TABLES = {
    "changes": "number INTEGER PRIMARY KEY, time TEXT, author TEXT, what TEXT, undoable INTEGER, undoes INTEGER",
    "facts": "change INTEGER, fact BLOB",
    "outcomes": "digest TEXT PRIMARY KEY, outcome BLOB",
}
_SCHEMA = [
    *(f"CREATE TABLE {table} ({columns})" for table, columns in _TABLES.items()),
    *(
        f"CREATE TRIGGER keep_{table}_{act} BEFORE {act} ON {table} BEGIN SELECT RAISE(ABORT, 'records only grow'); END"
        for table in _TABLES
        for act in ("update", "delete")
    ),
    "CREATE INDEX by_change ON facts (change)",
    f"PRAGMA user_version = {FORMAT}",
]
_facts = msgspec.json.Decoder(list[Fact])


class Change(NamedTuple):
    """One run or one decision: its facts are recorded together, and taken back together."""

    number: int
    time: str
    author: str
    what: str
    undoable: bool
    undoes: int | None
    facts: Sequence[Fact]


def author_of(stated: str | None) -> str:
    try:
        return stated or os.environ.get("KMQUIZ_AUTHOR") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def undone_in(changes: Iterable[Change]) -> set[int]:
    return {change.undoes for change in changes if change.undoes}


def state_of(changes: Sequence[Change]) -> State:
    state, undone = State(), undone_in(changes)
    for change in changes:
        state.apply(change.facts, change.number in undone)
    return state


def as_shown(changes: Sequence[Change], shown: Shown) -> list[Change]:
    return [change for change in changes if change.number <= shown.upto or change.number == shown.own]


class Records:
    """No connection is held between calls, so the file can be copied or sent whenever no command is running."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / RECORDS

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator[sqlite3.Connection | None]:
        """None for a reader, if nothing has been recorded yet."""
        if not writing and not self.path.exists():
            yield None
            return
        try:
            with closing(sqlite3.connect(self.path, WAIT, isolation_level=None)) as connection:
                connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                if version > FORMAT:
                    raise InputError(f"{self.path} was written by a newer kmquiz (format {version}). Upgrade kmquiz.")
                for statement in _SCHEMA if writing and not version else ():
                    connection.execute(statement)
                yield connection if writing or version else None
                connection.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise InputError(f"{self.path}: {error}. Nothing was recorded. Check the disk and try again.") from None
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            raise InputError(f"{self.path} is damaged ({error}). Restore it from a copy.") from None

    def changes(self, after: int = 0) -> list[Change]:
        with self._transaction(False) as connection:
            return Pen(connection).changes(after) if connection else []

    @contextmanager
    def writing(self) -> Iterator["Pen"]:
        """Nobody else writes meanwhile. All that is added is on the disk when this ends, or none of it."""
        with self._transaction(True) as connection:
            assert connection
            yield Pen(connection)

    def recall(self, digest: str) -> bytes | None:
        """The outcome of running students' code. Its digest covers all that went in, so it never goes stale."""
        with self._transaction(False) as connection:
            query = "SELECT outcome FROM outcomes WHERE digest = ?"
            found = connection.execute(query, [digest]).fetchone() if connection else None
            return found[0] if found else None

    def remember(self, outcomes: dict[str, bytes]) -> None:
        with self.writing() as pen:
            pen.connection.executemany("INSERT OR IGNORE INTO outcomes VALUES (?, ?)", outcomes.items())


class Lookout:
    """Tells a long-running program whether to read the records again, at a tenth of the cost of opening them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: int | None = None

    def version(self) -> object:
        """It differs after any writing. None if the file is missing or damaged, for its reader to deal with."""
        with suppress(OSError, sqlite3.Error):
            if (file := self._path.stat().st_ino) != self._file:
                self._connection, self._file = sqlite3.connect(self._path, WAIT, check_same_thread=False), file
                weakref.finalize(self, self._connection.close)
            return file, self._connection.execute("PRAGMA data_version").fetchall()
        return None


class Pen(NamedTuple):
    connection: sqlite3.Connection

    def changes(self, after: int = 0) -> list[Change]:
        bodies: dict[int, list[bytes]] = {}
        for number, body in self.connection.execute(
            "SELECT change, fact FROM facts WHERE change > ? ORDER BY change, rowid", [after]
        ):
            bodies.setdefault(number, []).append(body)
        rows = self.connection.execute("SELECT * FROM changes WHERE number > ? ORDER BY number", [after])
        with uncollected():
            return [
                Change._make((*row, _facts.decode(b"[" + b",".join(bodies.get(row[0], ())) + b"]"))) for row in rows
            ]

    def add(
        self, what: str, author: str, facts: Sequence[Fact], undoes: int | None = None, lasting: bool = False
    ) -> Change:
        undoable = not lasting and not all(isinstance(fact, LASTING) for fact in facts)
        row = now(), encodable(author), encodable(what), undoable, undoes
        number = self.connection.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        bodies = ((number, msgspec.json.encode(fact)) for fact in facts)
        self.connection.executemany("INSERT INTO facts VALUES (?, ?)", bodies)
        return Change._make((number, *row, facts))
