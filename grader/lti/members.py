"""Who is in each tied LMS course, from its class list and from launches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection
from time import time

import msgspec

from grader.lti.accounts import Account, Role
from grader.lti.launches import LmsCourse


@dataclass(frozen=True)
class Member:
    account: Account
    listed_as: Role | None  # None if they have launched since the list was read, and were not on it
    launched_as: Role | None  # None if they have not launched since their role in the list last changed

    def role_in(self, lms_course: LmsCourse) -> Role:
        """Return the role that they have in kmquiz.

        Moodle calls every teacher an Instructor at a launch. Its class list says so only of those who may edit the
        course, so the others are TAs.
        """
        if lms_course.product == "moodle" and self.launched_as == "instructor" and self.listed_as != "instructor":
            return "ta"
        return self.launched_as or self.listed_as or "none"


def _members(db: Connection, condition: str, *values: object) -> dict[str, Member]:
    query = f"SELECT user_id, account, listed_as, launched_as FROM lti_members WHERE {condition}"
    return {
        user_id: Member(msgspec.json.decode(account, type=Account), listed_as, launched_as)
        for user_id, account, listed_as, launched_as in db.execute(query, values).fetchall()
    }


def read_members(db: Connection, tie_id: int) -> dict[str, Member]:
    return _members(db, "tie_id = ?", tie_id)


def read_member(db: Connection, tie_id: int, user_id: str) -> Member | None:
    return _members(db, "tie_id = ? AND user_id = ?", tie_id, user_id).get(user_id)


def _save(db: Connection, tie_id: int, member: Member) -> None:
    row = (tie_id, member.account.user_id, msgspec.json.encode(member.account).decode())
    db.execute("REPLACE INTO lti_members VALUES (?, ?, ?, ?, ?)", (*row, member.listed_as, member.launched_as))


def _merged(new: Account, known: Member | None) -> Account:
    """Return the newer account, with the details that it lacks. Canvas gives a username only at a launch."""
    if known is None:
        return new
    details = ("name", "student_number", "username", "email")
    return replace(new, **{name: getattr(new, name) or getattr(known.account, name) for name in details})


def note_launch(db: Connection, tie_id: int, account: Account) -> Member:
    known = read_member(db, tie_id, account.user_id)
    member = Member(_merged(account, known), known.listed_as if known else None, account.role)
    if member != known:
        with db:
            _save(db, tie_id, member)
    return member


def note_list(db: Connection, tie_id: int, accounts: Sequence[Account]) -> None:
    """Replace the members with a whole class list. Whoever is not on it has left."""
    with db:
        db.execute("UPDATE lti_ties SET listed_at = ? WHERE id = ?", (time(), tie_id))
        members = read_members(db, tie_id)
        db.execute("DELETE FROM lti_members WHERE tie_id = ?", (tie_id,))
        for account in accounts:
            known = members.get(account.user_id)
            launched_as = known.launched_as if known and known.listed_as in (None, account.role) else None
            _save(db, tie_id, Member(_merged(account, known), account.role, launched_as))
