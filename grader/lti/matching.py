"""Which student on the roster an LMS account is. Only an identifier decides that, and never a name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from grader.lti.accounts import Account
from grader.store.ids import folded


@dataclass(frozen=True)
class Match:
    """An account is a known student, or a new one, or else staff must say which."""

    student: str | None = None
    doubt: str = ""  # why staff are asked
    candidates: tuple[str, ...] = ()  # the students who share an identifier with it


def match_accounts(
    accounts: Sequence[Account], identifiers: Mapping[str, Collection[str]], taken: Collection[str]
) -> dict[str, Match]:
    """Return a match for each of an LMS's accounts that is nobody yet, by user id.

    `identifiers` has every student of the course, with all their ids. Those in `taken` have an account in this LMS.
    """
    holders: defaultdict[str, set[str]] = defaultdict(set)
    for student, known_by in identifiers.items():
        for identifier in known_by:
            holders[folded(identifier)].add(student)
    candidates = {
        account.user_id: tuple(sorted({student for name in account.identifiers for student in holders[folded(name)]}))
        for account in accounts
    }
    claims = Counter(student for students in candidates.values() for student in students)
    matches = {user_id: _match(students, claims, taken) for user_id, students in candidates.items() if students}
    matched = {match.student for match in matches.values()}
    # While anyone on the roster has no account, a stranger may be that student under other identifiers.
    is_anyone_left = any(student not in taken and student not in matched for student in identifiers)
    stranger = Match(doubt="Nobody on the roster has any of these identifiers.") if is_anyone_left else Match()
    return {user_id: matches.get(user_id, stranger) for user_id in candidates}


def _match(students: tuple[str, ...], claims: Mapping[str, int], taken: Collection[str]) -> Match:
    if len(students) > 1:
        return Match(
            doubt=f"These identifiers belong to different students: {', '.join(students)}.", candidates=students
        )
    if students[0] in taken or claims[students[0]] > 1:
        return Match(doubt=f"Another account also has an identifier of {students[0]}.", candidates=students)
    return Match(students[0])
