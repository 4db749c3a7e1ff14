"""Who a later roster's people are. An id that has been issued stays with its person."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from grader.lms.names import agree
from grader.lms.roster import Person
from grader.matching.directory import Directory
from grader.store.ids import folded
from grader.store.key import Student
from grader.store.tables import heading_of
from problems.errors import InputError

REMEDY = "An issued id stays with its person, so nothing was changed. Correct the roster, or issue into a new folder."


def is_someone_else(person: Person, record: Student) -> bool:
    """A name or an e-mail address may change, but not all that is known of a person at once."""
    theirs, ours = ({*map(folded, each.other_ids), *each.accounts.values()} for each in (person, record))
    named_otherwise = person.name and record.name and not agree(person.name, record.name)
    if not named_otherwise or theirs & ours:
        return False
    new, old = ({*map(heading_of, each.name.replace("-", " ").split())} for each in (person, record))
    return bool(theirs and ours) or not new & old


def enrolled(people: Sequence[Person], issued: Mapping[str, Student]) -> dict[str, Person]:
    """Each person, under the id that they were issued if they have one."""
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
        for other in (each for each in others if each != student):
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
    """Such as an office's address, given for several students."""
    return bool({*map(folded, one.other_ids)} & {*map(folded, other.other_ids)})


def with_details(record: Student, person: Person, earlier: Student | None) -> Student:
    """What the roster leaves out stays as it was."""
    earlier, kinds = earlier or record, {"@" in each for each in person.other_ids}
    return replace(
        record,
        name=person.name or earlier.name,
        other_ids=(*person.other_ids, *(each for each in earlier.other_ids if ("@" in each) not in kinds)),
        accounts=earlier.accounts | person.accounts,
    )
