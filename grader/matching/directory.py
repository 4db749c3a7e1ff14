"""Look a student up by any id that the roster or an LMS's export gave, and never by name.

Each student has one main id, which the lookups return. They may also have aliases, such as a login or an e-mail
address, and an account in each LMS: the number that it puts in the names of their files. So "s001", "JDoe" and Canvas's
account 4101 may all lead to the student "s001".
"""

from collections.abc import Iterable, Mapping
from functools import cached_property

from grader.lms.names import names_agree, sorted_letters
from grader.lms.roster import Person
from grader.store.facts import AccountMatched
from grader.store.ids import caseless, file_stem
from grader.store.key import Student


def _unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the student for each alias. An alias that two students share identifies neither, and is left out."""
    owners: dict[str, str] = {}
    for alias, student in pairs:
        owners[alias] = student if owners.get(alias, student) == student else ""
    return {alias: student for alias, student in owners.items() if student and alias}


class Directory:
    """An index of the students by all their ids. `accounts` are the LMS accounts that exports have tied to them."""

    def __init__(self, students: Mapping[str, Student], accounts: Mapping[str, Mapping[str, str]]) -> None:
        self.students, self._learnt = students, accounts

    @cached_property
    def accounts(self) -> dict[str, dict[str, str]]:
        """Return, for each LMS, the student of each of its accounts."""
        accounts: dict[str, dict[str, str]] = {}
        for student, record in self.students.items():
            for lms, account in record.accounts.items():
                accounts.setdefault(lms, {}).setdefault(account, student)
        for lms, known in self._learnt.items():
            accounts.setdefault(lms, {}).update(
                {account: student for account, student in known.items() if student in self.students}
            )
        return accounts

    @cached_property
    def _ids(self) -> dict[str, str]:
        return {caseless(student): student for student in self.students}

    @cached_property
    def _aliases(self) -> dict[str, str]:
        """Return the student of each other id, such as a login or the name of their notebook."""
        records = self.students.items()
        return _unique(
            (caseless(alias), student)
            for student, record in records
            for alias in (file_stem(student), *record.other_ids)
        )

    @cached_property
    def _unpadded(self) -> dict[str, str]:
        """Return the student of each numeric id, without its leading zeros."""
        return _unique(
            (alias.lstrip("0"), student) for alias, student in (self._aliases | self._ids).items() if alias.isdigit()
        )

    @cached_property
    def _names(self) -> dict[str, str]:
        return _unique((sorted_letters(record.name), student) for student, record in self.students.items())

    @cached_property
    def _variants(self) -> dict[str, str]:
        return _unique((record.variant, student) for student, record in self.students.items())

    def exactly(self, text: str) -> str | None:
        """Return the student who has just this id, whatever its capitals, or None."""
        return self._ids.get(alias := caseless(text)) or self._aliases.get(alias)

    def find(self, *ids: str) -> str | None:
        """Return the student who has one of these ids, or None.

        Spreadsheets drop leading zeros, so the zeros may differ where only one student fits.
        """
        found = next(filter(None, map(self.exactly, ids)), None)
        return found or next(filter(None, (self._unpadded.get(identifier.lstrip("0")) for identifier in ids)), None)

    def everyone(self, ids: Iterable[str], accounts: Mapping[str, str] | None = None) -> list[str]:
        """Return every student that any of these ids or accounts points to."""
        by_account = (self.accounts.get(lms, {}).get(account) for lms, account in (accounts or {}).items())
        return list(dict.fromkeys(filter(None, (*map(self.find, ids), *by_account))))

    def named_by(self, person: Person) -> list[str]:
        """Return the students that a person's ids and accounts point to.

        Moodle numbers people afresh for each assignment, so its number counts only where nothing else does, and the
        name fits.
        """
        lasting = {lms: account for lms, account in person.accounts.items() if lms != "moodle"}
        found = self.everyone((person.id, *person.other_ids), lasting)
        return found or [
            student
            for student in self.everyone((), person.accounts)
            if names_agree(person.name, self.students[student].name)
        ]

    def person(self, person: Person) -> str | None:
        """Return the one student that a roster's row names, or None if it names none or several."""
        found = self.named_by(person)
        return found[0] if len(found) == 1 else None

    def other_name(self, person: Person, student: str) -> str:
        """Return the student's name if a row that has their id has another, and otherwise nothing."""
        name = self.students[student].name
        # A missing name contradicts nothing.
        return "" if not (name and person.name) or names_agree(person.name, name) else name

    def learn(self, people: Iterable[Person]) -> list[AccountMatched]:
        """Take in the accounts that an LMS's export gives these people, and return those that are new."""
        new = [
            AccountMatched(lms, account, student)
            for person in people
            if (student := self.person(person))
            for lms, account in person.accounts.items()
            if account and self.accounts.get(lms, {}).get(account) != student
        ]
        for link in new:
            self.accounts.setdefault(link.lms, {})[link.account] = link.student
        return new

    def namesake(self, name: str) -> str | None:
        """Return the one student with this name.

        A name is only a reason to doubt, and never decides whose a file is.
        """
        return self._names.get(sorted_letters(name))

    def holder(self, variant: str) -> str | None:
        """Return the one student who was issued this variant, or None."""
        return self._variants.get(variant)
