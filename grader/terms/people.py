"""Who is who across quizzes whose rosters differ, and may even go by different ids."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.issuing.enrolling import is_someone_else
from grader.lms.names import agree
from grader.lms.roster import Person
from grader.matching.directory import Directory
from grader.store.ids import folded
from grader.store.key import Student
from grader.terms.weeks import Week
from problems.errors import InputError


def _people(week: Week) -> list[Person]:
    """Return the week's students as people, without Moodle's numbers, which are new for each assignment."""
    accounts: dict[str, dict[str, str]] = {student: {} for student in week.key.students}
    for lms, known in week.accounts.items():
        for account, student in known.items() if lms != "moodle" else ():
            accounts[student][lms] = account
    return [Person(s, record.name, record.other_ids, accounts[s]) for s, record in week.key.students.items()]


def _matched(week: Week, known: dict[str, Student]) -> dict[str, Person]:
    """Return each of the week's students, under the id by which the term knows them."""
    directory, spelling, people = Directory(known, {}), {folded(student): student for student in known}, _people(week)
    found = {spelling[folded(person.id)]: person for person in people if folded(person.id) in spelling}
    for student, person in found.items():
        if is_someone_else(person, known[student]):
            raise InputError(
                f"{student} is {person.name} in {week.folder}, but {known[student].name} in an earlier quiz. "
                "A term needs each id to stay with its person. If only the name has changed, give both names in the "
                "earlier quiz's roster, and run `generate` with it again."
            )
    for person in (person for person in people if folded(person.id) not in spelling):
        same = directory.person(person)
        is_same = same and same not in found and agree(person.name, known[same].name)
        found[same if same and is_same else person.id] = person
    return found


def class_of(weeks: Sequence[Week]) -> tuple[dict[str, Student], list[dict[str, str]]]:
    """Return every student with all their ids, and for each week the id that it has for each student."""
    known: dict[str, Student] = {}
    ids = []
    for week in weeks:
        found = _matched(week, known)
        ids.append({student: person.id for student, person in found.items()})
        for student, person in found.items():
            was = known.get(student) or replace(week.key.students[person.id], accounts={})
            others = tuple(
                identifier
                for identifier in dict.fromkeys((*was.other_ids, person.id, *person.other_ids))
                if identifier != student
            )
            known[student] = replace(
                was, name=person.name or was.name, other_ids=others, accounts=was.accounts | person.accounts
            )
    return known, ids
