"""Work out which student on the roster each account of an LMS is.

Only an identifier decides that: a student number, a username or an email address. A name can only cast doubt. Where two
students or two accounts fit, nothing is guessed, and the `Match` has a doubt for an instructor to settle.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from grader.lms.names import names_agree, sorted_letters
from grader.lti.accounts import LmsAccount
from grader.store.ids import caseless
from grader.store.people import Member


@dataclass(frozen=True)
class Match:
    """An account is a known student, or a new one, or else staff must say which."""

    student: str | None = None  # None, with no doubt, for a new student
    doubt: str = ""  # why staff are asked


def match_accounts(
    accounts: Sequence[LmsAccount], students: Sequence[Member], taken: Collection[str]
) -> dict[str, Match]:
    """Return a match for each of an LMS's accounts that is nobody yet, by user id.

    `taken` has the ids of the students who already have an account in this LMS.
    """
    holders: defaultdict[str, set[str]] = defaultdict(set)  # the students who have each identifier
    for student in students:
        for identifier in (student.id, *student.other_ids):
            holders[caseless(identifier)].add(student.id)
    # For each account, the students who have any of its identifiers.
    candidates = {
        account.user_id: tuple(sorted({holder for name in account.identifiers for holder in holders[caseless(name)]}))
        for account in accounts
    }
    claims = Counter(holder for holding in candidates.values() for holder in holding)
    matches = {user_id: _match(holding, claims, taken) for user_id, holding in candidates.items() if holding}
    matches |= _under_classmates_names(accounts, matches, students)
    found = {*taken, *(match.student for match in matches.values())}
    # While anyone on the roster has no account, a stranger may be that student under other identifiers.
    is_anyone_left = any(student.active and not student.from_lms and student.id not in found for student in students)
    stranger = Match(doubt="Nobody on the roster has any of these identifiers.") if is_anyone_left else Match()
    return {user_id: matches.get(user_id, stranger) for user_id in candidates}


def _under_classmates_names(
    accounts: Sequence[LmsAccount], matches: Mapping[str, Match], students: Sequence[Member]
) -> dict[str, Match]:
    """Return a doubt for each account that has one student's identifier and another's name, as after a typing slip."""
    names = {student.id: student.name for student in students}
    namesakes = {sorted_letters(student.name): student.id for student in students if student.name}
    doubts = {}
    for account in accounts:
        student, namesake = matches.get(account.user_id, Match()).student, namesakes.get(sorted_letters(account.name))
        if student and namesake and names[student] and not names_agree(account.name, names[student]):
            doubts[account.user_id] = Match(doubt=f"It has an identifier of {student}, but the name of {namesake}.")
    return doubts


def _match(students: tuple[str, ...], claims: Mapping[str, int], taken: Collection[str]) -> Match:
    """Return the match of an account whose identifiers these students have. `claims` counts each one's accounts."""
    if len(students) > 1:
        return Match(doubt=f"These identifiers belong to different students: {', '.join(students)}.")
    if students[0] in taken or claims[students[0]] > 1:
        return Match(doubt=f"Another account also has an identifier of {students[0]}.")
    return Match(students[0])
