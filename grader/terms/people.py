"""Find who is who across the quizzes of a term, whose rosters may differ and even use different kinds of id.

One week's roster may list Jane Doe as "s001", and the next as "jdoe". They are one student if any id or LMS account
links them and their names agree. The term knows each student by the id that they had in their first quiz.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.issuing.enrolling import is_someone_else
from grader.lms.names import names_agree
from grader.lms.roster import Person
from grader.matching.directory import Directory
from grader.store.ids import caseless
from grader.store.key import Student
from grader.terms.weeks import Week
from problems.errors import InputError


def _people(week: Week) -> list[Person]:
    """Return the week's students as people, without Moodle's numbers, which are new for each assignment."""
    accounts: dict[str, dict[str, str]] = {student: {} for student in week.key.students}
    for lms, known in week.accounts.items():
        if lms != "moodle":
            for account, student in known.items():
                accounts[student][lms] = account
    return [
        Person(student, record.name, record.other_ids, accounts[student])
        for student, record in week.key.students.items()
    ]


def _matched(week: Week, known: dict[str, Student]) -> dict[str, Person]:
    """Return each of the week's students, under the id by which the term knows them."""
    directory, people = Directory(known, {}), _people(week)  # an index of the known students by all their ids
    # First, those who have the same id as before, apart from its capitals.
    spelling = {caseless(student): student for student in known}
    found = {spelling[caseless(person.id)]: person for person in people if caseless(person.id) in spelling}
    for student, person in found.items():
        if is_someone_else(person, known[student]):
            raise InputError(
                f"{student} is {person.name} in {week.folder}, but {known[student].name} in an earlier quiz. "
                "A term needs each id to stay with its person. If only the name has changed, give both names in the "
                "earlier quiz's roster, and run `generate` with it again."
            )
    # Each of the rest is either known by another of their ids, or new.
    for person in (person for person in people if caseless(person.id) not in spelling):
        same = directory.person(person)  # the known student whom one of their other ids or accounts points to, or None
        is_same = same and same not in found and names_agree(person.name, known[same].name)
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
