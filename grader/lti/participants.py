"""Record who is in each LMS course that is tied to this one (ties.py), and with what role.

There are two sources, which may disagree: the LMS's class list, and the launch that comes with a person when they open
a link to kmquiz. Both roles are kept, and `Participant.role` decides between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection
from time import time

import msgspec

from grader.lti.accounts import LmsAccount, Role
from grader.store.database import Database


@dataclass(frozen=True)
class Participant:
    """Someone in a tied LMS course, with the roles that its class list and their own launch gave them."""

    account: LmsAccount
    listed_as: Role | None  # None if they have launched since the list was read, and were not on it
    launched_as: Role | None  # None if they have not launched since their role in the list last changed

    @property
    def role(self) -> Role:
        """Return the role that they have in kmquiz.

        An instructor is someone whom both their launch and the class list call one. Moodle, for one, calls every
        teacher an Instructor at a launch, and lists as such only those who may edit the course. A teacher who switches
        to the student's view must not join the class.
        """
        if self.launched_as == "student" and self.listed_as in ("instructor", "ta"):
            return "test student"
        if self.launched_as == "instructor" and self.listed_as != "instructor":
            return "ta"
        return self.launched_as or self.listed_as or "none"


def _participants(database: Database, condition: str, *values: object) -> dict[str, Participant]:
    query = f"SELECT user_id, account, listed_as, launched_as FROM lti_participants WHERE {condition}"
    return {
        user_id: Participant(msgspec.json.decode(account, type=LmsAccount), listed_as, launched_as)
        for user_id, account, listed_as, launched_as in database.rows(query, *values)
    }


def read_participants(database: Database, tie_id: int) -> dict[str, Participant]:
    return _participants(database, "tie_id = ?", tie_id)


def read_participant(database: Database, tie_id: int, user_id: str) -> Participant | None:
    return _participants(database, "tie_id = ? AND user_id = ?", tie_id, user_id).get(user_id)


def _save(connection: Connection, tie_id: int, participant: Participant) -> None:
    row = (tie_id, participant.account.user_id, msgspec.json.encode(participant.account).decode())
    connection.execute(
        "REPLACE INTO lti_participants VALUES (?, ?, ?, ?, ?)", (*row, participant.listed_as, participant.launched_as)
    )


def _merged(new: LmsAccount, known: Participant | None) -> LmsAccount:
    """Return the newer account, with the details that it lacks. Canvas gives a username only at a launch."""
    if known is None:
        return new
    details = ("name", "student_number", "username", "email")
    return replace(new, **{name: getattr(new, name) or getattr(known.account, name) for name in details})


def note_launch(database: Database, tie_id: int, account: LmsAccount) -> Participant:
    known = read_participant(database, tie_id, account.user_id)
    participant = Participant(_merged(account, known), known.listed_as if known else None, account.role)
    if participant != known:
        with database.writing() as connection:
            _save(connection, tie_id, participant)
    return participant


def note_list(database: Database, tie_id: int, accounts: Sequence[LmsAccount]) -> None:
    """Replace the participants with a whole class list. Whoever is not on it has left."""
    with database.writing() as connection:
        connection.execute("UPDATE lti_ties SET listed_at = ? WHERE id = ?", (time(), tie_id))
        participants = read_participants(database, tie_id)
        connection.execute("DELETE FROM lti_participants WHERE tie_id = ?", (tie_id,))
        for account in accounts:
            known = participants.get(account.user_id)
            # The role from their last launch is forgotten once the list gives them another role than it did.
            launched_as = known.launched_as if known and known.listed_as in (None, account.role) else None
            _save(connection, tie_id, Participant(_merged(account, known), account.role, launched_as))
