"""Put together, for each student, what was handed in and what has been decided."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property

from msgspec.structs import replace

from grader.grading.issued import Issued, issued_to
from grader.grading.marks import Case, result_of
from grader.grading.policy import is_late
from grader.grading.runs import with_runs
from grader.matching.choosing import ACCEPT, Chosen, choose, filled
from grader.matching.directory import Directory
from grader.matching.owners import Owner, owner_of
from grader.matching.sorting import Sorted, sort_out
from grader.store.facts import EVERYONE, FILE, ON_TIME, Decision, Packed, State
from grader.store.ids import digest_of
from grader.store.key import Questions, questions_of
from grader.store.keys import Keys
from grader.store.results import Concern, Result, Submission

_NOTHING = Chosen()
_NO_DECISIONS: dict[str, Decision] = {}


def judged(case: Case, issued: Issued, decimals: int, late_penalty: str) -> tuple[Result, Questions]:
    """The result, and the questions that it was marked against."""
    questions, penalty, doubt = questions_of(issued.questions), Fraction(late_penalty), issued.doubt
    if issued.earlier:
        now, then = (result_of(case, each, decimals, penalty) for each in (questions, questions_of(issued.earlier)))
        if Fraction(then.total or 0) > Fraction(now.total or 0):
            doubt = "It states no variant, and fits the data that were replaced better. If it is theirs, state that."
    replaced = issued.variant != case.variant
    if doubt and case.submission:
        concern = Concern(doubt, ACCEPT.format(student=case.student) + ".", case.submission.file)
        case = replace(case, concerns=(*case.concerns, concern))
    result = result_of(replace(case, variant=issued.variant) if replaced else case, questions, decimals, penalty)
    return replace(result, variant=issued.variant) if replaced else result, questions


class Cases:
    """A view of one state of the records. `owners` are those already worked out for the same roster and accounts."""

    def __init__(self, keys: Keys, state: State, owners: Mapping[str, Owner] | None = None) -> None:
        self.keys, self.state, self._known = keys, state, owners or {}
        self.directory = Directory(keys.key.students, state.accounts)
        self.owners: dict[str, Owner] = {}
        self._revised = {each.id for each in state.former}

    def _owner(self, submission: Submission) -> Owner:
        if submission.id in self._revised:
            return owner_of(submission, self.directory)
        owner = self.owners[submission.id] = self._known.get(submission.id) or owner_of(submission, self.directory)
        return owner

    @cached_property
    def sorted(self) -> Sorted:
        decisions = (each for own in self.state.decisions.values() for each in own.values())
        assigned = {each.about or "": each for each in decisions if each.part.startswith(FILE)}
        return sort_out(self.state.submissions.values(), self._owner, self.directory, assigned)

    def attempts(self, student: str) -> list[Submission]:
        return [claim.submission for claim in self.sorted.claims.get(student, ())]

    def packed(self, student: str) -> Packed:
        """The fact to record before solutions go to this student."""
        return Packed(student, tuple(mark for each in self.attempts(student) for mark in _marks_of(each)))

    def of(self, student: str) -> Case:
        key, decisions, claims = self.keys.key, self.state.decisions, self.sorted.claims.get(student)
        record, chosen = key.students[student], choose(student, claims, key.quiz) if claims else _NOTHING
        own, shared = decisions.get(student, _NO_DECISIONS), decisions.get(EVERYONE, _NO_DECISIONS)
        concerns, late = (*chosen.concerns, *self.sorted.concerns.get(student, ())), False
        if handed_in := chosen.submission or chosen.unread:
            late, doubts = self._timing(student, handed_in, ON_TIME in own or ON_TIME in shared)
            concerns += tuple(Concern(reason, remedy, handed_in.file) for reason, remedy in doubts)
        return Case(
            student,
            record.name,
            record.variant,
            chosen.submission,
            concerns,
            chosen.notes,
            late,
            own,
            shared,
            chosen.unread,
        )

    def _timing(self, student: str, submission: Submission, waived: bool) -> tuple[bool, list[tuple[str, str]]]:
        """Whether it is late, and each reason to doubt that it came in time, with the remedy."""
        origin, due, standing = submission.origin, self.state.policy.due, self.state.standings.get(student)
        late, doubts = not waived and is_late(origin, due), []
        if student in self.state.packed and not set(_marks_of(submission)) & set(self.state.packed[student]):
            reason = "It came in after solutions were packed for this student."
            doubts.append((reason, f'{ACCEPT.format(student=student)}, or set it aside with "-,file:NAME".'))
        if standing and standing.status == "draft":
            reason = f"The LMS has it as “{standing.text}”: it was never handed in."
            doubts.append((reason, f"{ACCEPT.format(student=student)}, or give a fresh worksheet."))
        if waived:
            return False, doubts
        if late is None:
            reason = f"Its time, {origin.time}, has a zone and the due date has none, so it may be late."
            doubts.append((reason, f'Give --due with its zone, as in "{due}-05:00".'))
        elif due and origin.unclear_time:
            reason = f"Its time, “{origin.unclear_time}”, cannot be read for sure, so it may be late."
            doubts.append((reason, f'Add "{student},{ON_TIME}" to overrides.csv, or write it as 2031-03-04 17:05.'))
        return bool(late or (standing and standing.status == "late")), doubts

    def judge(self, student: str) -> tuple[Result, Questions]:
        (case,), _ = with_runs(self.keys, [self.of(student)])
        issued = issued_to(self.keys, student, case.submission)
        return judged(case, issued, self.keys.key.decimals, self.state.policy.late_penalty)


def _marks_of(submission: Submission) -> tuple[str, str]:
    """An attempt is known again by its id, or by having the same answers."""
    return submission.id, digest_of(filled(submission))
