"""Who a later roster's people are. An id that has been issued stays with its person."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.lms.names import agree
from grader.lms.roster import Person
from grader.matching.directory import Directory
from grader.store.ids import file_stem, folded
from grader.store.key import Student
from grader.store.people import Member
from grader.store.tables import heading_of
from problems.errors import InputError

REMEDY = "An issued id stays with its person, so nothing was changed. Correct the roster, or issue into a new folder."


def is_someone_else(person: Person, record: Student) -> bool:
    """Return whether a person in the roster is someone other than the student on record.

    A name or an e-mail address may change, but not all that is known of a person at once.
    """
    theirs, ours = ({*map(folded, entry.other_ids), *entry.accounts.values()} for entry in (person, record))
    named_otherwise = person.name and record.name and not agree(person.name, record.name)
    if not named_otherwise or theirs & ours:
        return False
    new, old = ({*map(heading_of, entry.name.replace("-", " ").split())} for entry in (person, record))
    return bool(theirs and ours) or not new & old


def enrolled(people: Sequence[Person], issued: Mapping[str, Student]) -> dict[str, Person]:
    """Return each person, under the id that they were issued if they have one."""
    directory, spelling = Directory(issued, {}), {folded(student): student for student in issued}
    listed = {spelling[folded(person.id)] for person in people if folded(person.id) in spelling}
    found: dict[str, Person] = {}
    for person in people:
        # A spreadsheet may have dropped an id's leading zeros, or the list may now go by another of their ids.
        known = spelling.get(folded(person.id)) or directory.find(person.id)
        student = known if known and (folded(person.id) in spelling or known not in listed) else person.id
        found.setdefault(student, person)
    for student, person in found.items():
        record = issued.get(student)
        others = directory.named_by(person) if person.other_ids or person.accounts else []
        renamed = person.name and not (record and record.name and agree(person.name, record.name))
        namesake = directory.namesake(person.name) if renamed else None
        # Two people may have one name, so it tells only if its holder's row has gone or has another name now.
        if namesake and (record or not person.other_ids) and not _keeps_name(namesake, found, issued):
            others.append(namesake)
        for other in (other_id for other_id in others if other_id != student):
            if other not in found or not (record is None and _shares_an_id(person, found[other])):
                raise InputError(
                    f"row {person.row} of the roster gives the id {student} to {person.name or 'someone'}, "
                    f"who was issued the id {other}. {REMEDY}"
                )
        if record and is_someone_else(person, record):
            owner = f"{student} ({record.name})"
            raise InputError(f"row {person.row} of the roster gives the id of {owner} to {person.name}. {REMEDY}")
    return found


def _keeps_name(student: str, found: Mapping[str, Person], issued: Mapping[str, Student]) -> bool:
    return student in found and agree(found[student].name, issued[student].name)


def _shares_an_id(one: Person, other: Person) -> bool:
    """Return whether two people share one of their other ids, such as an office's address."""
    return bool({*map(folded, one.other_ids)} & {*map(folded, other.other_ids)})


def as_records(members: Mapping[str, Member]) -> dict[str, Student]:
    """Return the students among these people in the form that a `Directory` takes."""
    return {
        id: Student("", "", msgspec.Raw(b"{}"), member.name, "", member.other_ids, member.accounts)
        for id, member in members.items()
        if not member.is_staff
    }


def _with_details(member: Member, person: Person) -> Member:
    """Return a student with what a roster says of them. What it leaves out stays as it was."""
    kinds = {"@" in other for other in person.other_ids}
    return replace(
        member,
        name=person.name or member.name,
        other_ids=(*person.other_ids, *(other for other in member.other_ids if ("@" in other) not in kinds)),
        accounts=member.accounts | person.accounts,
        sections=person.sections or member.sections,
        active=True,
    )


class Enrolment(NamedTuple):
    students: dict[str, Member]  # everyone who is or has been a student, after the roster
    added: list[str]
    kept: list[str]  # though the roster lacks them
    dropped: list[str]

    @property
    def active(self) -> dict[str, Member]:
        return {id: member for id, member in self.students.items() if member.active}


def enrol(
    people: Sequence[Person], known: Mapping[str, Member], stays: Callable[[str], bool], joined: str
) -> Enrolment:
    """Return the class after a roster. Someone whom it lacks leaves, unless they came from the LMS or `stays` holds."""
    students = {id: member for id, member in known.items() if not member.is_staff}
    listed = enrolled(people, as_records(students))
    added = [id for id in listed if id not in students or not students[id].active]
    absent = [id for id, member in students.items() if member.active and id not in listed and not member.from_lms]
    dropped = [id for id in absent if not stays(id)]
    for id, person in listed.items():
        member = students.get(id) or Member(id, active=False)
        students[id] = _with_details(member if member.active else replace(member, joined=joined), person)
    students |= {id: replace(students[id], active=False) for id in dropped}
    stems: dict[str, str] = {}
    for id in students:
        if (other := stems.setdefault(folded(file_stem(id)), id)) != id:
            raise InputError(f'the ids "{other}" and "{id}" would name the same file. Change one.')
    return Enrolment(students, added, [id for id in absent if students[id].active], dropped)
