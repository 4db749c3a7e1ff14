"""The outbox: the score that each student should have in each column of the LMS, and what has become of it.

It holds only the latest score, and is brought up to date from the course, so a kill can at worst send one twice.

syncing.py fills it by `update`. sending.py takes what is `due`, posts it to the LMS's gradebook, and records the
outcome. The staff's page shows the entries, and `choose` records what an instructor decides about a disputed one.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import msgspec

from grader.lti.services import LmsScore
from grader.store.database import Database
from problems.errors import unknown

State = Literal[
    "waiting",  # to be sent, perhaps after a passing error
    "sent",
    "failed",  # the LMS refused it. It is tried again now and then.
    "held",  # the LMS has a grade that kmquiz did not send, and an instructor must choose
    "kept",  # they chose the LMS's grade
    "withdrawn",  # the LMS has a score of ours, but the student no longer has a final one
]
MANY_TRIES = 5  # after which a score that is still waiting counts as a trouble for staff
_FIELDS = "column_id, user_id, score, state, offered, overwrites, tries, reason"


@dataclass(frozen=True)
class OutboxEntry:
    """One student's score for one column, and how far it has got."""

    column_id: int
    user_id: str
    # None if it was withdrawn. Such an entry waits only if an instructor asked to clear the grade.
    score: LmsScore | None
    state: State
    # The scores of ours that the LMS may hold: the last that it took, and any tried since.
    offered: tuple[LmsScore, ...]
    overwrites: bool  # whether an instructor said to replace whatever the LMS holds
    tries: int
    reason: str  # why it has not been sent


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Outbox:
    """The stored scores for the LMS, and how far each has been sent. Each method is one transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def _entries(self, condition: str, *values: object) -> list[OutboxEntry]:
        """Return the entries that meet an SQL condition."""
        rows = self._database.rows(f"SELECT {_FIELDS} FROM lti_scores WHERE {condition}", *values)
        return [
            OutboxEntry(
                column_id,
                user_id,
                msgspec.json.decode(score, type=LmsScore | None),
                state,
                msgspec.json.decode(offered, type=tuple[LmsScore, ...]),
                bool(overwrites),
                tries,
                reason,
            )
            for column_id, user_id, score, state, offered, overwrites, tries, reason in rows
        ]

    def update(self, column_id: int, scores: Mapping[str, LmsScore | None]) -> None:
        """Bring a column up to date. `scores` has every student of the LMS course, with None if theirs is not final."""
        entries = {entry.user_id: entry for entry in self._entries("column_id = ?", column_id)}
        changed, dropped = [], [(column_id, user_id) for user_id in entries if user_id not in scores]
        for user_id, score in scores.items():
            entry = entries.get(user_id)
            if score == (entry.score if entry else None):
                continue
            # A score that is no longer final is simply dropped, unless the LMS may already hold one of ours.
            if score or (entry and entry.offered):
                changed.append((column_id, user_id, _json(score), "waiting" if score else "withdrawn"))
            else:
                dropped.append((column_id, user_id))
        if not (changed or dropped):
            return
        with self._database.writing() as connection:
            connection.executemany("DELETE FROM lti_scores WHERE column_id = ? AND user_id = ?", dropped)
            connection.executemany(
                """INSERT INTO lti_scores (column_id, user_id, score, state) VALUES (?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET score = excluded.score, state = excluded.state,
                    overwrites = 0, tries = 0, next_try = 0, reason = ''""",
                changed,
            )

    def due(self, column_id: int, now: float) -> list[OutboxEntry]:
        """Return what should be sent now. Scores that have met errors come last, so that they hold up no others."""
        condition = "column_id = ? AND state IN ('waiting', 'failed') AND next_try <= ? ORDER BY tries, user_id"
        return self._entries(condition, column_id, now)

    def offer(self, entries: Iterable[OutboxEntry]) -> None:
        """Note that these scores are about to be sent, so that they are known as ours even if no reply is recorded."""
        rows = [
            (_json([*entry.offered, entry.score]), entry.column_id, entry.user_id)
            for entry in entries
            if entry.score and entry.score not in entry.offered
        ]
        with self._database.writing() as connection:
            connection.executemany("UPDATE lti_scores SET offered = ? WHERE column_id = ? AND user_id = ?", rows)

    def mark_sent(self, entry: OutboxEntry) -> None:
        """Record that the LMS took this score. An entry that cleared a grade is forgotten."""
        key = (entry.column_id, entry.user_id)
        with self._database.writing() as connection:
            if entry.score is None:
                connection.execute("DELETE FROM lti_scores WHERE column_id = ? AND user_id = ?", key)
            else:
                connection.execute(
                    """UPDATE lti_scores SET state = 'sent', offered = ?, overwrites = 0, tries = 0, reason = ''
                    WHERE column_id = ? AND user_id = ?""",
                    (_json([entry.score]), *key),
                )

    def mark_unsent(self, entries: Iterable[OutboxEntry], state: State, reason: str, next_try: float = 0) -> None:
        """Record why these scores have not gone, and the time, in seconds since 1970, of their next try."""
        with self._database.writing() as connection:
            connection.executemany(
                """UPDATE lti_scores SET state = ?, reason = ?, next_try = ?, tries = tries + 1
                WHERE column_id = ? AND user_id = ?""",
                [(state, reason, next_try, entry.column_id, entry.user_id) for entry in entries],
            )

    def try_now(self, column_id: int) -> None:
        """Make a column's unsent scores due, and check the held ones against the LMS again."""
        with self._database.writing() as connection:
            connection.execute(
                """UPDATE lti_scores SET state = 'waiting', next_try = 0, tries = 0
                WHERE column_id = ? AND state IN ('waiting', 'failed', 'held')""",
                (column_id,),
            )

    def choose(self, column_id: int, user_ids: Iterable[str], choice: str) -> None:
        """Record an instructor's choice about grades on which the LMS and kmquiz disagree."""
        # For each choice, the SQL of its change, and the SQL condition for the entries that it applies to.
        choices = {
            "send": ("state = 'waiting', overwrites = 1", "score != 'null' AND state IN ('held', 'kept')"),
            "keep": ("state = 'kept'", "state IN ('held', 'withdrawn')"),
            "clear": ("state = 'waiting'", "state = 'withdrawn'"),
        }
        if choice not in choices:
            raise unknown("choice", choice, choices)
        change, states = choices[choice]
        with self._database.writing() as connection:
            connection.executemany(
                f"""UPDATE lti_scores SET {change}, next_try = 0, tries = 0
                WHERE column_id = ? AND user_id = ? AND {states}""",
                [(column_id, user_id) for user_id in user_ids],
            )

    def counts(self, column_id: int) -> Counter[State]:
        rows = self._database.rows("SELECT state, count(*) FROM lti_scores WHERE column_id = ? GROUP BY 1", column_id)
        return Counter(dict(rows))

    def troubles(self, column_id: int) -> int:
        """Return how many scores need a person: the refused, the disputed, and those that errors keep holding up."""
        query = """SELECT count(*) FROM lti_scores WHERE column_id = ?
            AND state IN ('failed', 'held', 'withdrawn', 'waiting') AND (state != 'waiting' OR tries >= ?)"""
        return int(self._database.rows(query, column_id, MANY_TRIES)[0][0])

    def entries(self, column_id: int) -> list[OutboxEntry]:
        return self._entries("column_id = ? ORDER BY state = 'sent', state, user_id", column_id)
