"""Put together, for each student, what was handed in and what has been decided."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import zip_longest

from msgspec.structs import replace

from grader.grading.deadlines import IN_TIME, Lateness, due_for, is_made_up, lateness
from grader.grading.issued import Issued, issued_to
from grader.grading.marks import CONFIRM, Case, may_beat, result_of
from grader.grading.policy import lies_ahead
from grader.grading.runs import with_runs
from grader.matching.choosing import ACCEPT, Chosen, choose, contenders, filled
from grader.matching.directory import Directory
from grader.matching.owners import Claim, Owner, owner_of
from grader.matching.sorting import Sorted, assigning, sort_out
from grader.store.facts import EVERYONE, EXTENSION, FILE, ON_TIME, Decision, Packed, State
from grader.store.ids import digest_of
from grader.store.key import Questions, questions_of
from grader.store.keys import Keys
from grader.store.results import Concern, Result, Submission

_NOTHING = Chosen()
_NO_DECISIONS: dict[str, Decision] = {}


def judged(case: Case, issued: Issued, decimals: int) -> tuple[Result, Questions]:
    """The result, and the questions that it was marked against."""
    questions, doubt = questions_of(issued.questions), issued.doubt
    decimals = decimals if issued.decimals is None else min(decimals, issued.decimals)
    replaced = issued.variant != case.variant
    case = replace(case, variant=issued.variant) if replaced else case
    for rival in issued.rivals:
        ours, theirs = (result_of(case, each, decimals) for each in (questions, questions_of(rival.questions)))
        unmarked = [sum(part.marks is None for part in each.parts.values()) for each in (ours, theirs)]
        if Fraction(theirs.total or 0) > Fraction(ours.total or 0) or (rival.is_newer and unmarked[1] > unmarked[0]):
            doubt = doubt or rival.doubt
    if doubt and case.submission:
        concern = Concern(doubt, ACCEPT.format(student=case.student) + ".", case.submission.file)
        case = replace(case, concerns=(*case.concerns, concern))
    result = result_of(case, questions, decimals)
    return replace(result, variant=issued.variant) if replaced and result.parts else result, questions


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

    def take_in(self, submission: Submission) -> None:
        """One that has just been added to the state. Sorting a whole class again for each would be too slow."""
        if "sorted" in vars(self):
            whose = self._owner(submission)
            if self.sorted.is_plain and whose.student and not whose.weak:
                self.sorted.claims.setdefault(whose.student, []).append(Claim(submission, whose.doubt))
            else:
                del self.sorted

    def attempts(self, student: str) -> list[Submission]:
        return [claim.submission for claim in self.sorted.claims.get(student, ())]

    @cached_property
    def _one_of_several(self) -> dict[str, str]:
        return {e.submission.id: student for student, own in self.sorted.claims.items() if own[1:] for e in own}

    def counting(self, attempt: Submission) -> Submission | None:
        """The one that counts, where its student has several. Not for a view that has used `take_in`."""
        student = self._one_of_several.get(attempt.id)
        return self._chosen(student, weigh=False).submission if student else None

    def packed(self, student: str) -> Packed:
        """The fact to record before solutions go to this student."""
        return Packed(student, tuple(mark for each in self.attempts(student) for mark in _marks_of(each)))

    def due(self, student: str) -> str:
        """The student's own due date, with any extension or make-up."""
        return due_for(self.state, student)

    def owes_make_up(self, student: str) -> bool:
        if student not in self.state.make_ups:
            return False
        return not any(filled(each) and is_made_up(self.state, student, each) for each in self.attempts(student))

    def has_more_time(self, student: str) -> bool:
        """Is an extension or a make-up of theirs still running? One with no due date runs until it is handed in."""
        if student not in self.state.make_ups and EXTENSION not in self.state.decisions.get(student, ()):
            return False
        return lies_ahead(due, self.state.policy.grace) if (due := self.due(student)) else self.owes_make_up(student)

    def is_open(self, student: str) -> bool:
        """May they still hand in on time? A quiz with no due date is open until its solutions are released."""
        policy = self.state.policy
        for_all = not policy.released and (not policy.due or lies_ahead(policy.due, policy.grace))
        return for_all or self.has_more_time(student)

    def _unwaived(self, student: str, submission: Submission) -> Lateness:
        since = (each for each in self.attempts(student) if each.run > submission.run and not each.attachment)
        is_last = student not in self.state.standings or all(each.origin.lms != "moodle" for each in since)
        return lateness(self.state, student, submission, is_last)

    def lateness(self, student: str, submission: Submission) -> Lateness:
        state, late = self.state, self._unwaived(student, submission)
        if ON_TIME in state.decisions.get(EVERYONE, ()):
            return IN_TIME
        if (waiver := state.decisions.get(student, _NO_DECISIONS).get(ON_TIME)) is None:
            return late
        # One that was given before anything was late is for whatever comes.
        seen = (self._unwaived(student, each) for each in self.attempts(student) if each.id in waiver.seen)
        if 0 < max((each.penalty(state.policy) for each in seen), default=0) < late.penalty(state.policy):
            return Lateness(0, ("Lateness was waived for an earlier attempt, and this one is later still.", CONFIRM))
        return IN_TIME

    def _claims(self, student: str) -> list[Claim]:
        """Work on a make-up takes the place of other work, unless the best counts or a TA has chosen."""
        claims = self.sorted.claims.get(student, [])
        if student not in self.state.make_ups or self.state.policy.attempt == "best":
            return claims
        made_up = [each for each in claims if is_made_up(self.state, student, each.submission)]
        has_work = any(filled(each.submission) for each in made_up)
        return [each for each in claims if each in made_up or each.assigned or not has_work]

    def _trials(self, student: str) -> list[Case]:
        """Where the best attempt counts, a case for each that could, with nothing that was decided for one answer."""
        claims = self._claims(student) if self.state.policy.attempt == "best" else []
        rivals = contenders(claims, self.keys.key.quiz) if claims[1:] else []
        return [replace(self._case(student, Chosen(each.submission)), own={}) for each in rivals if rivals[1:]]

    def run_attempts(self, students: Iterable[str]) -> None:
        """Run any code on which the choice of the best attempt depends. `of` never does, as it may hold the records."""
        for batch in zip_longest(*map(self._trials, students)) if self.state.policy.attempt == "best" else ():
            with_runs(self.keys, list(filter(None, batch)))

    def _chosen(self, student: str, weigh: bool) -> Chosen:
        claims, quiz, results = self._claims(student), self.keys.key.quiz, {}
        for trial in self._trials(student) if weigh else ():
            result, questions = self._judged(trial, run=False)
            results[result.attempt] = result, trial.penalty
        totals = {attempt: Fraction(result.total or 0) for attempt, (result, _) in results.items()}
        chosen = choose(student, claims, quiz, self.state.policy.attempt, totals) if claims else _NOTHING
        if not (chosen.submission and (best := results.pop(chosen.submission.id, None))):
            return chosen
        remedy = f"{ACCEPT.format(student=student)}. Otherwise add {assigning('NAME')} for the file that should count."
        concerns = (
            Concern(f"This file is marked, but {other[0].file} may earn more from a person.", remedy, best[0].file)
            for other in results.values()
            if may_beat(other, best, questions)
        )
        return replace(chosen, concerns=(*chosen.concerns, *concerns))

    def of(self, student: str, weigh: bool = True) -> Case:
        """Without `weigh` it is quicker, but has the latest attempt where the best should count."""
        return self._case(student, self._chosen(student, weigh) if student in self.sorted.claims else _NOTHING)

    def _case(self, student: str, chosen: Chosen) -> Case:
        record, decisions = self.keys.key.students[student], self.state.decisions
        concerns, late = (*chosen.concerns, *self.sorted.concerns.get(student, ())), IN_TIME
        if handed_in := chosen.submission or chosen.unread:
            late = self.lateness(student, handed_in)
            doubts = filter(None, (*self._doubts(student, handed_in), late.doubt))
            concerns += tuple(Concern(reason, remedy, handed_in.file) for reason, remedy in doubts)
        return Case(
            student,
            record.name,
            record.variant,
            chosen.submission,
            concerns,
            chosen.notes,
            late.days,
            str(late.penalty(self.state.policy)) if late.days else "0",
            decisions.get(student, _NO_DECISIONS),
            decisions.get(EVERYONE, _NO_DECISIONS),
            chosen.unread,
        )

    def _doubts(self, student: str, submission: Submission) -> Iterable[tuple[str, str]]:
        """Each reason why it may not count at all, with the remedy."""
        state, standing, accept = self.state, self.state.standings.get(student), ACCEPT.format(student=student)
        aside = f'{accept}, or set it aside with "-,file:NAME".'
        if student in state.packed and not set(_marks_of(submission)) & set(state.packed[student]):
            yield "It came in after solutions were packed for this student.", aside
        make_up = state.make_ups.get(student)
        if make_up and submission.key >= make_up.key and submission.variant in make_up.replaces:
            yield "It is the quiz as first issued, and came in after this student was given a make-up.", aside
        if standing and standing.status == "draft":
            yield (
                f"The LMS has it as “{standing.text}”: it was never handed in.",
                f"{accept}, or give a fresh worksheet.",
            )

    def _judged(self, case: Case, run: bool) -> tuple[Result, Questions]:
        (case,), _ = with_runs(self.keys, [case], run)
        return judged(case, issued_to(self.keys, case.student, case.submission), self.keys.key.decimals)

    def judge(self, student: str) -> tuple[Result, Questions]:
        self.run_attempts([student])
        return self._judged(self.of(student), run=True)


def _marks_of(submission: Submission) -> tuple[str, str]:
    """An attempt is known again by its id, or by having the same answers."""
    return submission.id, digest_of(filled(submission))
