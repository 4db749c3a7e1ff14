"""Bring a class up to date with a roster, keeping each id with the person who was first issued it.

An id decides a student's questions and holds their marks. So a roster that would give an issued id to someone else, as
a badly sorted spreadsheet does, is refused whole.

`enrol` is the way in. A `Person` is a row of the new roster, and a `Member` is someone whom the course already has on
record. `enrolled` pairs the two, and `enrol` then notes who has joined and who has left.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.lms.names import names_agree
from grader.lms.roster import Person
from grader.matching.directory import Directory
from grader.store.ids import caseless, file_stem
from grader.store.key import Student
from grader.store.people import Member
from grader.store.tables import plain_heading
from problems.errors import InputError

REMEDY = "An issued id stays with its person, so nothing was changed. Correct the roster, or issue into a new folder."


def is_someone_else(person: Person, record: Student) -> bool:
    """Return whether a person in the roster is someone other than the student on record.

    A name or an e-mail address may change, but not all that is known of a person at once.

    So it is someone else if the names disagree and no other id (an address or an LMS account) is shared, provided that
    both have such ids, or else that the names have no word in common.
    """
    new_ids, old_ids = ({*map(caseless, entry.other_ids), *entry.accounts.values()} for entry in (person, record))
    is_named_otherwise = person.name and record.name and not names_agree(person.name, record.name)
    if not is_named_otherwise or new_ids & old_ids:
        return False
    new_words, old_words = ({*map(plain_heading, entry.name.replace("-", " ").split())} for entry in (person, record))
    return bool(new_ids and old_ids) or not new_words & old_words


def _by_issued_id(people: Sequence[Person], issued: Mapping[str, Student], directory: Directory) -> dict[str, Person]:
    """Return each person, under the id that they were issued if they have one."""
    issued_ids = {caseless(student): student for student in issued}
    listed = {issued_ids[caseless(person.id)] for person in people if caseless(person.id) in issued_ids}
    found: dict[str, Person] = {}
    for person in people:
        student = issued_ids.get(caseless(person.id))
        if not student:
            # A spreadsheet may have dropped an id's leading zeros, or the list may now go by another of their ids.
            known = directory.find(person.id)
            student = known if known and known not in listed else person.id
        found.setdefault(student, person)
    return found


def enrolled(people: Sequence[Person], issued: Mapping[str, Student]) -> dict[str, Person]:
    """Return each person under their student id. Refuse a roster in which an id has passed to someone else."""
    directory = Directory(issued, {})
    found = _by_issued_id(people, issued, directory)
    for student, person in found.items():
        record = issued.get(student)
        # The students on record whom this row's e-mail address, LMS account or name points to.
        matches = directory.named_by(person) if person.other_ids or person.accounts else []
        has_new_name = person.name and not (record and record.name and names_agree(person.name, record.name))
        namesake = directory.namesake(person.name) if has_new_name else None
        # Two people may have one name, so it tells only if its holder's row has gone or has another name now.
        if namesake and (record or not person.other_ids) and not _keeps_name(namesake, found, issued):
            matches.append(namesake)
        for other in matches:
            is_newcomer_at_same_address = record is None and other in found and _shares_an_id(person, found[other])
            if other != student and not is_newcomer_at_same_address:
                raise InputError(
                    f"row {person.row} of the roster gives the id {student} to {person.name or 'someone'}, "
                    f"who was issued the id {other}. {REMEDY}"
                )
        if record and is_someone_else(person, record):
            owner = f"{student} ({record.name})"
            raise InputError(f"row {person.row} of the roster gives the id of {owner} to {person.name}. {REMEDY}")
    return found


def _keeps_name(student: str, found: Mapping[str, Person], issued: Mapping[str, Student]) -> bool:
    """Return whether a student is still in the roster, under the name that is on record."""
    return student in found and names_agree(found[student].name, issued[student].name)


def _shares_an_id(one: Person, other: Person) -> bool:
    """Return whether two people share one of their other ids, such as an office's address."""
    return bool({*map(caseless, one.other_ids)} & {*map(caseless, other.other_ids)})


def as_records(members: Mapping[str, Member]) -> dict[str, Student]:
    """Return the students among these people in the form that a `Directory` takes."""
    return {
        # No variant is needed here, so only the name, the other ids and the accounts are filled in.
        student: Student("", "", msgspec.Raw(b"{}"), member.name, "", member.other_ids, member.accounts)
        for student, member in members.items()
        if not member.is_staff
    }


def _with_details(member: Member, person: Person) -> Member:
    """Return a student with what a roster says of them. What it leaves out stays as it was."""
    # Other ids are of two kinds: e-mail addresses and the rest. New ones replace the old ones of their own kind.
    kinds = {"@" in other for other in person.other_ids}
    return replace(
        member,
        name=person.name or member.name,
        other_ids=(*person.other_ids, *(other for other in member.other_ids if ("@" in other) not in kinds)),
        accounts=member.accounts | person.accounts,
        sections=person.sections or member.sections,
    )


class Enrolment(NamedTuple):
    """The class after a roster has been taken in, with the ids of those whom it added, kept and dropped."""

    students: dict[str, Member]  # everyone who is or has been a student, after the roster
    added: list[str]
    kept: list[str]  # though the roster lacks them
    dropped: list[str]

    @property
    def active(self) -> dict[str, Member]:
        return {student: member for student, member in self.students.items() if member.active}


def enrol(people: Sequence[Person], known: Mapping[str, Member], stays: Callable[[str], bool], now: str) -> Enrolment:
    """Return the class after a roster. Someone whom it lacks leaves, unless they came from the LMS or `stays` holds.

    `now` is recorded for those who come and go, or is empty where that time does not matter.
    """
    students = {student: member for student, member in known.items() if not member.is_staff}
    listed = enrolled(people, as_records(students))
    added = [student for student in listed if student not in students or not students[student].active]
    absent = [
        student
        for student, member in students.items()
        if member.active and student not in listed and not member.from_lms
    ]
    dropped = [student for student in absent if not stays(student)]
    for student, person in listed.items():
        member = students.get(student) or Member(student, active=False)
        students[student] = _with_details(member.returning(now), person)
    students |= {student: students[student].leaving(now) for student in dropped}
    kept = [student for student in absent if students[student].active]
    if people:  # a course that has given up its roster for an LMS says nothing of who has left
        students |= {student: students[student].kept_for_their_work(now) for student in kept}
    stems: dict[str, str] = {}
    for student in students:
        if (other := stems.setdefault(caseless(file_stem(student)), student)) != student:
            raise InputError(f'the ids "{other}" and "{student}" would name the same file. Change one.')
    return Enrolment(students, added, kept, dropped)
