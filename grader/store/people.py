"""The people of a course: its students and its staff.

This is the record of one person, as the course's database keeps it. A section is a teaching group. Times are in ISO
form. A lone quiz is one that was issued by itself, with no course file to name its staff, so they share one link.
"""

from datetime import datetime
from typing import Literal, TypeAlias

import msgspec
from msgspec.structs import replace

from grader.store.ids import caseless

Role: TypeAlias = Literal["student", "ta", "instructor"]
SHARED_STAFF = "`staff"  # the holder of a lone quiz's staff link. No student's id has a backtick


class Member(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A student or a member of staff. A TA with no `sections` has them all."""

    id: str
    name: str = ""
    role: Role = "student"
    sections: tuple[str, ...] = ()
    other_ids: tuple[str, ...] = ()  # a login, an e-mail address and the like
    accounts: dict[str, str] = {}  # each LMS's own number for them
    active: bool = True  # false once they have left the course
    joined: str = ""  # when, if that was after the course was first issued
    from_lms: bool = False  # they joined by following a link in the LMS, so the course file does not list them
    left: str = ""  # when they last left the course, if that is known
    away: tuple[tuple[str, str], ...] = ()  # each time that they left, with when they came back, or "" if not yet

    @property
    def is_staff(self) -> bool:
        return self.role != "student"

    @property
    def email(self) -> str:
        return next((known_as for known_as in (self.id, *self.other_ids) if "@" in known_as), "")

    def leaving(self, time: str) -> "Member":
        """Return this person as having left the course at this time."""
        return replace(self, active=False, left=time) if self.active else self

    def kept_for_their_work(self, time: str) -> "Member":
        """Return this student as off the roster from this time on. They keep their link and their marks."""
        is_away = any(not back for _, back in self.away)
        return self if is_away or not time else replace(self, away=(*self.away, (time, "")))

    def returning(self, time: str) -> "Member":
        """Return this person as back in the course. If it is not known when they left, they count as newly joined."""
        away = tuple((left, back or time) for left, back in self.away)
        if self.active:
            return replace(self, away=away)
        if not (self.left and time):
            return replace(self, active=True, joined=time, away=away)
        return replace(self, active=True, away=(*away, (self.left, time)))

    def was_absent_at(self, moment: datetime) -> bool:
        """Return whether, at this moment, they had not joined the course yet or had left it for a while.

        An absence counts only once they are back, or a student who dropped out after one good quiz would get an A.
        """
        if self.joined and moment < datetime.fromisoformat(self.joined):
            return True
        absences = (map(datetime.fromisoformat, times) for times in self.away if all(times))
        return any(left < moment < back for left, back in absences)

    def looks_after(self, student: "Member") -> bool:
        """Return whether this member of staff may review the student's work and give them extensions."""
        if self.role == "instructor" or not self.sections:
            return True
        return not {*map(caseless, self.sections)}.isdisjoint(map(caseless, student.sections))


def staff_id(name: str) -> str:
    """Return the id of the member of staff with this name. Its backtick keeps it apart from every student's."""
    return f"`{caseless(name)}`"
