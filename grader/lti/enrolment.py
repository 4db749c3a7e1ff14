"""Keep the course's people in step with those of the LMS courses that an instructor has tied to it.

`enrol` goes through every account in those courses. It finds the student that each is (matching.py), makes a new
student for a stranger, and adds the staff. Where a match is in doubt, an instructor settles it by `match_by_hand`. An
LMS is known by its issuer, which is its address, and an account by its user id within that LMS.

A student's LMS account is one more identity of theirs. Nobody is taken out of the class because the LMS stopped listing
them, since a concluded course lists nobody: an instructor is asked.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from grader.lms.roster import MAX_ID
from grader.lti.accounts import LmsAccount
from grader.lti.matching import Match, match_accounts
from grader.lti.one_time import end_sessions
from grader.lti.participants import read_participants
from grader.lti.ties import CourseTie, read_ties
from grader.store import clock
from grader.store.course import Course
from grader.store.ids import caseless, digest_of, file_stem
from grader.store.people import Member, staff_id
from problems.errors import InputError


@dataclass
class EnrolledAccount:
    """One account, with the sections of the tied courses in which it has each role."""

    issuer: str
    account: LmsAccount
    # By role, the section of each tied course in which they have it. A course with no section gives "".
    sections: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    has_launched: bool = False  # they have opened a link to kmquiz, and are not only on a class list

    @property
    def is_student(self) -> bool:
        return "student" in self.sections

    @property
    def is_staff(self) -> bool:
        return "instructor" in self.sections or "ta" in self.sections

    @property
    def student_sections(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, self.sections.get("student", ()))))


@dataclass(frozen=True)
class ClassList:
    """The accounts of one LMS, and which student each is."""

    enrolled: dict[str, EnrolledAccount]  # by user id
    students: dict[str, str]  # the student of each account that has ever been matched
    matches: dict[str, Match]  # for the students' accounts that have not


def identity_kind(issuer: str) -> str:
    """Return the kind of identity that an account in this LMS is. A user id is unique only within its issuer."""
    return f"lti {issuer}"


def staff_id_of(issuer: str, user_id: str) -> str:
    return staff_id(f"lti {digest_of(issuer, user_id)}")


def students_by_account(course: Course, issuer: str) -> dict[str, str]:
    """Return the student that each matched account of one LMS is, by the account's user id."""
    return dict(course.database.rows("SELECT value, person FROM identities WHERE kind = ?", identity_kind(issuer)))


def _issuers(course: Course) -> list[str]:
    return list(dict.fromkeys(tie.platform.issuer for tie in read_ties(course.database)))


def class_list_of(course: Course, issuer: str, people: Mapping[str, Member]) -> ClassList:
    """Return the accounts in one LMS's tied courses, with the student that each is or may be."""
    ties = [tie for tie in read_ties(course.database) if tie.platform.issuer == issuer]
    enrolled, known = _enrolled(course, ties), students_by_account(course, issuer)
    unknown = [
        enrollee.account for user_id, enrollee in enrolled.items() if enrollee.is_student and user_id not in known
    ]
    students = [member for member in people.values() if not member.is_staff]
    return ClassList(enrolled, known, match_accounts(unknown, students, set(known.values())))


def class_lists(course: Course, people: Mapping[str, Member]) -> dict[str, ClassList]:
    """Return the class list of each LMS, by issuer."""
    return {issuer: class_list_of(course, issuer, people) for issuer in _issuers(course)}


def _enrolled(course: Course, ties: list[CourseTie]) -> dict[str, EnrolledAccount]:
    """Return everyone in these tied courses, by user id."""
    enrolled: dict[str, EnrolledAccount] = {}
    for tie in ties:
        for user_id, participant in read_participants(course.database, tie.id).items():
            enrollee = enrolled.setdefault(user_id, EnrolledAccount(tie.platform.issuer, participant.account))
            enrollee.sections[participant.role].append(tie.section)
            enrollee.has_launched |= participant.launched_as is not None
    return enrolled


class _NewStudents:
    """A maker of students from accounts.

    Each gets the first of its identifiers that can be an id and is nobody else's.
    """

    def __init__(self, people: Mapping[str, Member]) -> None:
        self._used = {caseless(name) for member in people.values() for name in (member.id, *member.other_ids)}
        self._file_names = {caseless(file_stem(member.id)) for member in people.values()}

    def _is_free(self, name: str) -> bool:
        is_an_id = len(name) <= MAX_ID and name.isprintable() and "`" not in name and name not in ("*", "-")
        return is_an_id and caseless(name) not in self._used and caseless(file_stem(name)) not in self._file_names

    def make(self, enrollee: EnrolledAccount) -> Member:
        names = [name for name in enrollee.account.identifiers if self._is_free(name)]
        student, *other_ids = names or [f"lms-{digest_of(enrollee.issuer, enrollee.account.user_id)[:12]}"]
        self._used.update(map(caseless, names))
        self._file_names.add(caseless(file_stem(student)))
        return Member(student, other_ids=tuple(other_ids), joined=clock.timestamp(), from_lms=True)


def _as_student(member: Member, enrollee: EnrolledAccount) -> Member:
    """Return a student with what the LMS says of them. What a roster said of its own students stands."""
    name, sections = enrollee.account.name, enrollee.student_sections
    if not member.from_lms:
        return replace(member, name=member.name or name, sections=member.sections or sections)
    if enrollee.is_student:
        member = member.returning(clock.timestamp())
        return replace(member, name=name or member.name, sections=sections or member.sections)
    # Moodle may list a TA as a student until they first open a link. The student that was made for them then leaves.
    return replace(member, active=False) if enrollee.is_staff else member


def _as_staff(enrollee: EnrolledAccount) -> Member:
    """Return the member of staff for an account. A TA looks after everyone if any of their courses has no section."""
    person = staff_id_of(enrollee.issuer, enrollee.account.user_id)
    name = enrollee.account.name or next(iter(enrollee.account.identifiers), f"LMS user {enrollee.account.user_id}")
    if "instructor" in enrollee.sections:
        return Member(person, name, "instructor", from_lms=True)
    sections = enrollee.sections["ta"]
    return Member(person, name, "ta", tuple(dict.fromkeys(sections)) if all(sections) else (), from_lms=True)


def _people_of(course: Course, class_list: ClassList, people: Mapping[str, Member]) -> Iterator[Member]:
    """Yield the person behind each account, and record the matches that are sure."""
    new_students = _NewStudents(people)
    for user_id, enrollee in class_list.enrolled.items():
        # The class list alone makes nobody staff: they must have opened a link, now or before.
        if enrollee.is_staff and (enrollee.has_launched or staff_id_of(enrollee.issuer, user_id) in people):
            yield _as_staff(enrollee)
        if user_id in class_list.students:
            yield _as_student(people[class_list.students[user_id]], enrollee)
        elif (match := class_list.matches.get(user_id)) and not match.doubt:
            member = people[match.student] if match.student else new_students.make(enrollee)
            course.identify(identity_kind(enrollee.issuer), user_id, member.id)
            yield _as_student(member, enrollee)


def enrol(course: Course) -> None:
    """Bring the people up to date with the tied LMS courses. Whoever stops being staff there stops here too."""
    with course.database.writing():
        before = course.people()
        people, present = dict(before), set()
        for issuer in _issuers(course):
            members = list(_people_of(course, class_list_of(course, issuer, people), people))
            people |= {member.id: member for member in members}
            present |= {member.id for member in members}
        for member in before.values():
            if member.is_staff and member.from_lms and member.id not in present:
                people[member.id] = replace(member, active=False)
        course.save_people(member for member in people.values() if member != before.get(member.id))


def match_by_hand(course: Course, issuer: str, students: Mapping[str, str | None]) -> None:
    """Record which student each of these accounts is, or with None that it is a new one, as an instructor said."""
    with course.database.writing() as connection:
        people, kind = course.people(), identity_kind(issuer)
        class_list, new_students = class_list_of(course, issuer, people), _NewStudents(people)
        for user_id, student in students.items():
            if user_id not in class_list.enrolled:
                raise InputError("That account is no longer in the LMS course.")
            if student is None:
                member = new_students.make(class_list.enrolled[user_id])
                if member.id in people:  # the account was a new student before, and has no identifier to go by
                    member = people[member.id]
                course.save_people([member])
                student = member.id
            # Sign out both this student and the one whose account it was until now.
            for person in (student, class_list.students.get(user_id, student)):
                end_sessions(course.database, person)
            # A student has one account in an LMS. Any other that they had is asked about again.
            connection.execute("DELETE FROM identities WHERE kind = ? AND person = ?", (kind, student))
            course.identify(kind, user_id, student)
        enrol(course)


def students_who_left(people: Mapping[str, Member], lists: Mapping[str, ClassList]) -> list[Member]:
    """Return the students who came from an LMS, and whom no tied course lists any longer."""
    listed = {
        class_list.students.get(user_id)
        for class_list in lists.values()
        for user_id, enrollee in class_list.enrolled.items()
        if enrollee.is_student
    }
    came = (member for member in people.values() if member.from_lms and member.active and not member.is_staff)
    return [member for member in came if member.id not in listed]
