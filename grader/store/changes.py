"""Read and write a quiz's history, which is a list of changes.

Each change is one command or form, with the facts that it added. A change is never altered or deleted: `undo` is one
more change, which names the one that it takes back. The quiz's present state is all the others, applied in order.

A fact (facts.py) is one thing that happened, such as "this file was received". A lasting fact, such as a student's own
hand-in, is one that no undo takes back. This module also keeps the outcomes of running students' code.
"""

import getpass
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import msgspec

from grader.store import clock
from grader.store.database import FACT_TABLES, Database
from grader.store.facts import Decision, Fact, Received, ResultsWritten, Scanned, Withdrawn, is_lasting
from grader.store.folder import garbage_collection_paused
from grader.store.state import State
from problems.errors import InputError
from problems.words import utf8_safe

Moved: TypeAlias = dict[str, tuple[str | None, str | None]]  # each student's total before and after
WHOLE_COURSE = "/"  # in the place of a quiz's name, for a change to the people or the settings
_facts = msgspec.json.Decoder(list[Fact])
_moved = msgspec.json.Decoder(Moved)
# The query for a quiz's facts after some change, from all the tables that hold facts.
_FACTS_SINCE = " UNION ALL ".join(
    f"SELECT change, position, body FROM changes JOIN {table} ON change = number WHERE quiz = ?1 AND number > ?2"
    for table in FACT_TABLES
)


class Change(NamedTuple):
    """One command or form. Its facts are recorded together, and taken back together."""

    number: int
    time: str
    author: str
    what: str  # in words, as the history shows it
    undoable: bool
    undoes: int | None  # the number of the change that it takes back
    moved: Moved  # whose totals it changed
    facts: Sequence[Fact]


def author_of(stated: str | None) -> str:
    """Return who is making a change: the stated name, or else KMQUIZ_AUTHOR, or else the user who is logged in."""
    try:
        return stated or os.environ.get("KMQUIZ_AUTHOR") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def undone_in(changes: Iterable[Change]) -> set[int]:
    """Return the numbers of the changes that have been taken back."""
    return {change.undoes for change in changes if change.undoes}


def state_of(changes: Sequence[Change], also_undone: int | None = None) -> State:
    """Return the state that these changes come to, or would come to if the change `also_undone` were taken back."""
    state, undone = State(), {*undone_in(changes), also_undone}
    for change in changes:
        state.apply(change.facts, change.number in undone)
    return state


def as_shown(changes: Sequence[Change], shown: ResultsWritten) -> list[Change]:
    """Return the changes from which the last results were written.

    Those are the ones that the command had read (`upto`) and the one that it recorded (`own`). Others may lie between.
    """
    return [change for change in changes if change.number <= shown.upto or change.number == shown.own]


def read_changes(database: Database, quiz: str, after: int = 0) -> list[Change]:
    """Return a quiz's changes with their facts, in order, from the one after the number `after`."""
    with database.reading() as connection:
        query = "SELECT number, time, author, what, undoable, undoes, moved FROM changes WHERE quiz = ? AND number > ?"
        rows = connection.execute(f"{query} ORDER BY number", [quiz, after]).fetchall()
        bodies: dict[int, list[bytes]] = {row[0]: [] for row in rows}
        for number, _, body in sorted(connection.execute(_FACTS_SINCE, [quiz, after])) if rows else ():
            bodies[number].append(body)
    try:
        with garbage_collection_paused():  # the garbage collector is paused, for speed
            # Each change's facts are joined into one JSON list, which is far quicker to decode than each by itself.
            return [
                Change._make((*row, _moved.decode(moved), _facts.decode(b"[" + b",".join(bodies[row[0]]) + b"]")))
                for *row, moved in rows
            ]
    except msgspec.DecodeError as error:
        raise InputError(f"{database.path} is damaged ({error}). Restore it from a backup.") from None


def last_change(database: Database, quiz: str) -> int:
    """Return the number of the last change that anyone made to a quiz, or 0 if there is none."""
    number: int = database.rows("SELECT coalesce(max(number), 0) FROM changes WHERE quiz = ?", quiz)[0][0]
    return number


def last_staff_change(database: Database, quiz: str) -> int:
    """Return the number of the last change that the staff made to a quiz or took back, or 0 if there is none."""
    query = "SELECT coalesce(max(number), 0) FROM changes WHERE quiz = ? AND (undoable OR undoes)"
    number: int = database.rows(query, quiz)[0][0]
    return number


def _table_for(fact: Fact) -> str:
    """Return which of the three tables of facts keeps this one."""
    if isinstance(fact, Received | Withdrawn | Scanned):
        return "attempts"
    return "decisions" if isinstance(fact, Decision) else "events"


def save_change(database: Database, quiz: str, change: Change) -> Change:
    """Add a change under its own number or, if that is 0, under the next one."""
    with database.writing() as connection:
        heading = change.time, utf8_safe(change.author), utf8_safe(change.what), change.undoable, change.undoes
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


def recall_outcomes(database: Database, digests: Sequence[str]) -> dict[str, bytes]:
    """Return what came of running students' code, for those of the digests that have been run.

    A digest covers all that went in, so its outcome never goes stale.
    """
    query = "SELECT digest, outcome FROM outcomes WHERE digest IN (SELECT value FROM json_each(?))"
    return dict(database.rows(query, msgspec.json.encode(digests).decode())) if digests else {}


def remember_outcomes(database: Database, outcomes: Mapping[str, bytes]) -> None:
    """Keep what came of running students' code, each under its digest."""
    with database.writing() as connection:
        connection.executemany("INSERT OR IGNORE INTO outcomes VALUES (?, ?)", outcomes.items())
