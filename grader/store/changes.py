"""A quiz's changes. Each is one command or form, with the facts that it added. They are only ever added to."""

import getpass
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import msgspec

from grader.store import clock
from grader.store.database import FACT_TABLES, Database
from grader.store.facts import Decision, Fact, Received, ResultsWritten, Scanned, State, Withdrawn, is_lasting
from grader.store.folder import uncollected
from problems.errors import InputError
from problems.words import encodable

Moved: TypeAlias = dict[str, tuple[str | None, str | None]]  # each student's total before and after
WHOLE_COURSE = "/"  # in the place of a quiz's name, for a change to the people or the settings
_facts = msgspec.json.Decoder(list[Fact])
_moved = msgspec.json.Decoder(Moved)
_FACTS_SINCE = " UNION ALL ".join(
    f"SELECT change, position, body FROM changes JOIN {table} ON change = number WHERE quiz = ?1 AND number > ?2"
    for table in FACT_TABLES
)


class Change(NamedTuple):
    """One command or form. Its facts are recorded together, and taken back together."""

    number: int
    time: str
    author: str
    what: str
    undoable: bool
    undoes: int | None
    moved: Moved
    facts: Sequence[Fact]


def author_of(stated: str | None) -> str:
    try:
        return stated or os.environ.get("KMQUIZ_AUTHOR") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def undone_in(changes: Iterable[Change]) -> set[int]:
    return {change.undoes for change in changes if change.undoes}


def state_of(changes: Sequence[Change], also_undone: int | None = None) -> State:
    state, undone = State(), {*undone_in(changes), also_undone}
    for change in changes:
        state.apply(change.facts, change.number in undone)
    return state


def as_shown(changes: Sequence[Change], shown: ResultsWritten) -> list[Change]:
    """Return the changes from which the last results were written."""
    return [change for change in changes if change.number <= shown.upto or change.number == shown.own]


def read_changes(database: Database, quiz: str, after: int = 0) -> list[Change]:
    with database.reading() as connection:
        query = "SELECT number, time, author, what, undoable, undoes, moved FROM changes WHERE quiz = ? AND number > ?"
        rows = connection.execute(f"{query} ORDER BY number", [quiz, after]).fetchall()
        bodies: dict[int, list[bytes]] = {row[0]: [] for row in rows}
        for number, _, body in sorted(connection.execute(_FACTS_SINCE, [quiz, after])) if rows else ():
            bodies[number].append(body)
    try:
        with uncollected():
            return [
                Change._make((*row, _moved.decode(moved), _facts.decode(b"[" + b",".join(bodies[row[0]]) + b"]")))
                for *row, moved in rows
            ]
    except msgspec.DecodeError as error:
        raise InputError(f"{database.path} is damaged ({error}). Restore it from a backup.") from None


def _table_for(fact: Fact) -> str:
    if isinstance(fact, Received | Withdrawn | Scanned):
        return "attempts"
    return "decisions" if isinstance(fact, Decision) else "events"


def save_change(database: Database, quiz: str, change: Change) -> Change:
    """Add a change under its own number or, if that is 0, under the next one."""
    with database.writing() as connection:
        heading = change.time, encodable(change.author), encodable(change.what), change.undoable, change.undoes
        row = change.number or None, quiz, *heading, msgspec.json.encode(change.moved)
        number = connection.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        for position, fact in enumerate(change.facts):
            values = number, position, msgspec.json.encode(fact)
            connection.execute(f"INSERT INTO {_table_for(fact)} VALUES (?, ?, ?)", values)
    return change._replace(number=number or 0)


def new_change(
    what: str,
    author: str | None,
    facts: Sequence[Fact] = (),
    *,
    moved: Moved | None = None,
    undoes: int | None = None,
    lasting: bool = False,
) -> Change:
    """Return a change that is made now. No `undo` takes back one that is `lasting`, or whose facts all are."""
    undoable = not lasting and not all(map(is_lasting, facts))
    return Change(0, clock.timestamp(), author_of(author), what, undoable, undoes, moved or {}, facts)


def recall_outcome(database: Database, digest: str) -> bytes | None:
    """Return what came of running a student's code. The digest covers all that went in, so it never goes stale."""
    found = database.rows("SELECT outcome FROM outcomes WHERE digest = ?", digest)
    return found[0][0] if found else None


def remember_outcomes(database: Database, outcomes: Mapping[str, bytes]) -> None:
    with database.writing() as connection:
        connection.executemany("INSERT OR IGNORE INTO outcomes VALUES (?, ?)", outcomes.items())
