"""Put together each student's `Case`: the attempt that counts, how late it is, any doubts, and what staff have decided.

`Cases` is the view of a quiz's records that grading and the web app both work from. It sorts the attempts by student,
chooses among a student's several attempts, and applies the dates. doubts.py finds the reasons why an attempt may not
count, and marks.py then turns a case into a result.

The way in is `Cases.of(student)`, or `Cases.judge(student)` to have the case marked too. An attempt is one hand-in. A
sitting is 0 for the quiz as first issued, and otherwise the number of a make-up. A waiver is a TA's decision that late
work counts as on time.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import zip_longest

from msgspec.structs import replace

from grader.grading.by_eye import outdated_by_edits
from grader.grading.by_key import marked_together
from grader.grading.code_runs import with_runs
from grader.grading.dates import Dates, dates_of, make_ups_of
from grader.grading.doubts import Doubts
from grader.grading.issued import Issued, data_of, issued_to, origins_by_part, variant_of
from grader.grading.lateness import IN_TIME, Lateness, is_earlier_copy, lateness
from grader.grading.marks import CONFIRM, Case, may_beat, result_from, work_of
from grader.grading.misfiled import right_for_earlier_data
from grader.grading.repeats import Repeats
from grader.grading.rubrics import Tick, rubric_in_use, stated_rubric, still_stand
from grader.matching.choosing import ACCEPT, Chooser, Chosen, answered_parts
from grader.matching.directory import Directory
from grader.matching.owners import Claim, Owner, owner_of
from grader.matching.sorting import SortedAttempts, how_to_assign, sort_out
from grader.store.facts import CHECKED, EVERYONE, FILE, ON_TIME, Decision
from grader.store.key import Questions, questions_of
from grader.store.origins import SCAN
from grader.store.results import Attempt, Concern, Result
from grader.store.state import State
from grader.store.variants import Variants

_NOTHING = Chosen()
_NO_DECISIONS: dict[str, Decision] = {}


def _as_issued(case: Case, issued: Issued) -> Case:
    """Return a case with what the questions that it is marked against add to it: their variant, and any doubt."""
    if issued.variant != case.variant or issued.unseen or issued.replaced:
        case = replace(case, variant=issued.variant, unseen=issued.unseen, replaced=issued.replaced)
    if issued.doubt and case.attempt:
        concern = Concern(issued.doubt, ACCEPT.format(student=case.student) + ".", case.attempt.file)
        case = replace(case, concerns=(*case.concerns, concern))
    return case


def judged_together(batch: Sequence[tuple[Case, Issued]]) -> Iterator[tuple[Result, Questions]]:
    """Yield the result of each case, and the questions that it was marked against."""
    decoded = cache(questions_of)  # students have the same questions in a version, and where all ask for code
    cases = [(_as_issued(case, issued), decoded(issued.questions), issued.decimals) for case, issued in batch]
    all_marks = marked_together([work_of(*with_key) for with_key in cases])
    for (given, issued), (case, questions, decimals), by_key in zip(batch, cases, all_marks):
        # A result names its variant only if the work was on other questions than the student's present ones.
        result, is_replaced = result_from(by_key, case, questions, decimals), issued.variant != given.variant
        yield replace(result, variant=issued.variant) if is_replaced and result.parts else result, questions


def judged(case: Case, issued: Issued) -> tuple[Result, Questions]:
    """Return the result of a case, and the questions that it was marked against."""
    return next(judged_together([(case, issued)]))


class Cases:
    """A view of one state of a quiz's records, from which any student's case can be had.

    A claim is an attempt that is taken to be a certain student's. `owners` says whose each attempt is, by its id, where
    that has already been worked out for the same roster and accounts.
    """

    def __init__(self, variants: Variants, state: State, owners: Mapping[str, Owner] | None = None) -> None:
        self.variants, self.state, self.calendar = variants, state, variants.course.calendar
        self.sheet, self.students = variants.sheet, variants.students
        self.directory = Directory(variants.key.students, state.accounts)
        self.owners: dict[str, Owner] = {}
        self._known_owners = owners or {}
        self._read_again = {attempt.id for attempt in state.former}  # the ids of attempts that have an older reading
        self.doubts = Doubts(variants, state)
        self._rubrics: dict[str, list[Tick]] = {}

    @cached_property
    def repeats(self) -> Repeats:
        return Repeats(self.variants, lambda other, student: Cases(other, other.state).owes_make_up(student))

    @property
    def _chooser(self) -> Chooser:
        return Chooser(self.sheet.quiz, self.state.policy.attempt, self.calendar)

    def _owner(self, attempt: Attempt) -> Owner:
        """Return whose an attempt is. That is remembered, unless the attempt has been read again since."""
        if attempt.id in self._read_again:
            return owner_of(attempt, self.directory)
        owner = self.owners[attempt.id] = self._known_owners.get(attempt.id) or owner_of(attempt, self.directory)
        return owner

    @cached_property
    def sorted(self) -> SortedAttempts:
        """Return all the attempts sorted by whose they are, with those that are nobody's."""
        decisions = (decision for own in self.state.decisions.values() for decision in own.values())
        assigned = {decision.about or "": decision for decision in decisions if decision.part.startswith(FILE)}
        found = sort_out(self.state.attempts.values(), self._owner, self.directory, assigned)
        found.unidentified += self.state.scans.concerns()
        return found

    def take_in(self, attempt: Attempt) -> None:
        """Add an attempt that the state has just gained. Sorting a whole class again for each would be too slow."""
        if "sorted" in vars(self):  # the cached property has been worked out
            is_new, whose = attempt.id not in self.owners, self._owner(attempt)
            # If no attempt is in doubt, this one included, it cannot change whose the others are. Otherwise all are
            # sorted again.
            if is_new and self.sorted.is_plain and whose.student and not whose.weak:
                self.sorted.claims.setdefault(whose.student, []).append(Claim(attempt, whose.doubt))
            else:
                del self.sorted

    def attempts(self, student: str) -> list[Attempt]:
        """Return all that a student has handed in."""
        return [claim.attempt for claim in self.sorted.claims.get(student, ())]

    @cached_property
    def _one_of_several(self) -> dict[str, str]:
        """Return, by the attempt's id, the student of each attempt whose student has more than one."""
        claims = self.sorted.claims
        return {claim.attempt.id: student for student, own in claims.items() if len(own) > 1 for claim in own}

    def counting(self, attempt: Attempt) -> Attempt | None:
        """Return the attempt that counts, if this one's student has several. Not for a view that used `take_in`."""
        student = self._one_of_several.get(attempt.id)
        return self._chosen(student, weigh=False).attempt if student else None

    def dates(self, student: str) -> Dates:
        return dates_of(self.state, self.calendar, student)

    def _sitting_of(self, student: str, attempt: Attempt) -> int:
        """Return the make-up that an attempt was done on, or 0. With no make-up that stands, it is always 0."""
        return variant_of(self.variants, student, attempt).sitting if student in self.state.make_ups else 0

    def work_in_sitting(self, student: str, sitting: int | None = None) -> list[Attempt]:
        """Return the student's attempts that have answers. They are from one sitting, by default the last."""
        sitting = self.variants.sitting(student) if sitting is None else sitting
        attempts = [attempt for attempt in self.attempts(student) if answered_parts(attempt)]
        return [attempt for attempt in attempts if self._sitting_of(student, attempt) == sitting]

    def owes_make_up(self, student: str) -> bool:
        """Return whether a student has been given a make-up, and has handed in nothing on it."""
        return student in self.state.make_ups and not self.work_in_sitting(student)

    def _unwaived(self, student: str, attempt: Attempt) -> Lateness:
        """Return how late an attempt is, before any waiver. Sending the same answers again does not make them later."""
        late = self._lateness_by_itself(student, attempt)
        if not late.days:
            return late
        sitting = variant_of(self.variants, student, attempt).sitting
        if sitting and sitting not in make_ups_of(self.state, student):
            return IN_TIME  # its make-up has been undone with its due date, and a person decides whether it counts
        copies = (other for other in self.attempts(student) if is_earlier_copy(other, attempt))
        of_copies = [self._lateness_by_itself(student, copy) for copy in copies]
        return min([late, *of_copies], key=lambda found: found.days)

    def _lateness_by_itself(self, student: str, attempt: Attempt) -> Lateness:
        """Return how late an attempt is by its own time, or by what its LMS says of it."""
        since = (other for other in self.attempts(student) if other.run > attempt.run and not other.attachment)
        # `standings` has what Moodle's worksheet says of each student, which is about their last attempt in Moodle
        # only.
        is_last = student not in self.state.standings or all(other.origin.lms != "moodle" for other in since)
        sitting = self._sitting_of(student, attempt)
        return lateness(self.state, self.calendar, student, attempt, sitting=sitting, is_last=is_last)

    def _answers_an_added_question(self, student: str, attempt: Attempt) -> bool:
        """Return whether an attempt answers a question that the quiz lacked when the student handed in on time."""
        same_sitting = self.work_in_sitting(student, self._sitting_of(student, attempt))
        on_time = [other for other in same_sitting if not self._unwaived(student, other).days]
        asked_then = {name for other in on_time for name in data_of(self.variants, student, other)}
        added = (question for name, question in self.sheet.outline.items() if name not in asked_then)
        return bool(on_time) and any(part in answered_parts(attempt) for question in added for part in question.parts)

    def _doubted_if_unavoidable(self, student: str, attempt: Attempt, late: Lateness) -> Lateness:
        """Return the lateness, in doubt if it costs marks and the student may have had no way to be in time."""
        if not (late.days and late.penalty(self.state.policy)):
            return late
        due = dates_of(self.state, self.calendar, student, self._sitting_of(student, attempt)).due
        if due and self.students[student].was_absent_at(due):
            reason = "It is late, but the student joined the course after it was due."
        elif due and self._answers_an_added_question(student, attempt):
            reason = "It is late, but it answers a question that was added after the student had handed in on time."
        else:
            return late
        remedy = f'{ACCEPT.format(student=student)}. Otherwise give an extension, or add "{student},{ON_TIME}".'
        return late._replace(doubt=(reason, remedy))

    def lateness(self, student: str, attempt: Attempt) -> Lateness:
        """Return how late an attempt is, after any waiver for the student or for everyone."""
        state, late = self.state, self._unwaived(student, attempt)
        if ON_TIME in state.decisions.get(EVERYONE, ()):
            return IN_TIME
        if (waiver := state.decisions.get(student, _NO_DECISIONS).get(ON_TIME)) is None:
            return self._doubted_if_unavoidable(student, attempt, late)
        # A waiver covers the attempts that its maker saw, and others that would lose no more. One that was given before
        # anything was late is for whatever comes.
        seen = (self._unwaived(student, other) for other in self.attempts(student) if other.id in waiver.seen)
        penalty_waived = max((waived.penalty(state.policy) for waived in seen), default=0)
        if 0 < penalty_waived < late.penalty(state.policy):
            return Lateness(0, ("Lateness was waived for an earlier attempt, and this one is later still.", CONFIRM))
        return IN_TIME

    def _claims(self, student: str) -> list[Claim]:
        """Return the claims to choose among. Work on a make-up displaces others, unless the best counts."""
        claims = self.sorted.claims.get(student, [])
        if student not in self.state.make_ups or self.state.policy.attempt == "best":
            return claims
        sat = {self._sitting_of(student, claim.attempt) for claim in claims if answered_parts(claim.attempt)}
        done = [make_up for sitting, make_up in make_ups_of(self.state, student).items() if sitting in sat]
        if not done:
            return claims
        # An attempt with a higher `run` than `given_after` was recorded after that make-up was given.
        given_after, last_sat = done[-1].after, done[-1].sitting

        def may_be_the_make_up(attempt: Attempt) -> bool:
            is_later_scan = attempt.origin.lms == SCAN and attempt.run > given_after  # perhaps it was sat on a spare
            return is_later_scan or self._sitting_of(student, attempt) >= last_sat

        return [claim for claim in claims if claim.assigned or may_be_the_make_up(claim.attempt)]

    def _rival_cases(self, student: str) -> list[Case]:
        """Return a case for each attempt that could be the best, with nothing that was decided for one answer."""
        claims = self._claims(student) if self.state.policy.attempt == "best" else []
        rivals = self._chooser.contenders(claims) if len(claims) > 1 else []
        if len(rivals) < 2:
            return []
        return [replace(self._case(student, Chosen(claim.attempt)), own={}) for claim in rivals]

    def run_attempts(self, students: Iterable[str]) -> None:
        """Run any code on which the choice of the best attempt depends.

        `of` never runs code, since its caller may be holding a lock on the records.
        """
        if self.state.policy.attempt != "best":
            return
        for one_trial_each in zip_longest(*map(self._rival_cases, students)):
            with_runs(self.variants, [trial for trial in one_trial_each if trial])

    def _chosen(self, student: str, weigh: bool) -> Chosen:
        """Return the student's attempt that counts. With `weigh`, each is marked if the best is to count."""
        claims, results, totals = self._claims(student), {}, {}
        decisions = self.state.decisions.get(student, _NO_DECISIONS)
        on_parts = {part: decision for part, decision in decisions.items() if part in self.sheet.parts}
        for trial in self._rival_cases(student) if weigh else ():
            result, questions = self._judged(trial, run=False)
            totals[result.attempt] = Fraction(result.total or 0)
            if on_parts:  # a person's marks never change the choice, but they may put it in doubt
                result, _ = self._judged(replace(trial, own=on_parts), run=False)
            results[result.attempt] = result, trial.penalty
        chosen = self._chooser.choose(student, claims, totals) if claims else _NOTHING
        if not (chosen.attempt and (best := results.pop(chosen.attempt.id, None))):
            return chosen
        remedy = (
            f"{ACCEPT.format(student=student)}. Otherwise add {how_to_assign('NAME')} for the file that should count."
        )
        best_result, _ = best
        concerns = (
            Concern(f"This file is marked, but {other.file} may earn more from a person.", remedy, best_result.file)
            for other, penalty in results.values()
            if may_beat((other, penalty), best, questions)
        )
        return replace(chosen, concerns=(*chosen.concerns, *concerns))

    def of(self, student: str, weigh: bool = True) -> Case:
        """Return a student's case.

        Without `weigh` it is quicker, since nothing is marked: it has the latest attempt in place of the best, and no
        doubt about which data the answers are for.
        """
        case = self._case(student, self._chosen(student, weigh) if student in self.sorted.claims else _NOTHING)
        if not (weigh and case.attempt and (parts := right_for_earlier_data(self.variants, student, case.attempt))):
            return case
        reason = f"It is right for this student's data from before the quiz was edited, in {', '.join(parts)}."
        remedy = f'Give any marks that it has earned there, and add "{student},{CHECKED}" to overrides.csv.'
        return replace(case, concerns=(*case.concerns, Concern(reason, remedy, case.attempt.file)))

    def _case(self, student: str, chosen: Chosen) -> Case:
        """Return a student's case, for this choice among their attempts."""
        decisions, variant = self.state.decisions, self.variants.drawn(student)
        concerns, late = (*chosen.concerns, *self.sorted.concerns.get(student, ())), IN_TIME
        if handed_in := chosen.attempt or chosen.unread:
            variant, late = self.variants.current(student), self.lateness(student, handed_in)
            doubts = list(self.doubts.about(student, handed_in, self.attempts(student)))
            if late.doubt:
                doubts.append(late.doubt)
            concerns += tuple(Concern(reason, remedy, handed_in.file) for reason, remedy in doubts)
        elif not concerns and (report := self.state.standings.get(student)) and report.status in ("on-time", "late"):
            remedy = f'Grade a fresh download. If they handed in nothing, add "{student},{CHECKED}" to overrides.csv.'
            concerns = (Concern("Moodle's worksheet says that they handed in, but no file has come.", remedy),)
        own = decisions.get(student, _NO_DECISIONS)
        return Case(
            student=student,
            name=self.students[student].name,
            variant=variant.code if variant else "",
            attempt=chosen.attempt,
            concerns=concerns,
            notes=chosen.notes,
            late=late.days,
            penalty=str(late.penalty(self.state.policy)) if late.days else "0",
            own=own,
            shared=self._shared_decisions(student, chosen.attempt),
            unread=chosen.unread,
            outdated_ticks=self._outdated_ticks(student, chosen.attempt) if own else (),
            outdated_by_eye=tuple(outdated_by_edits(self.variants, student, chosen.attempt, own)) if own else (),
        )

    def _shared_decisions(self, student: str, attempt: Attempt | None) -> dict[str, Decision]:
        """Return the decisions for everyone, without any that is older than the question which this work answers."""
        shared = self.state.decisions.get(EVERYONE, _NO_DECISIONS)
        if not (shared and attempt):
            return shared
        origins, decided_under = origins_by_part(self.variants, student, attempt), self.state.shared_under
        return {part: decision for part, decision in shared.items() if origins.get(part, 0) <= decided_under[part]}

    def _outdated_ticks(self, student: str, attempt: Attempt | None) -> tuple[str, ...]:
        """Return the parts on which a TA ticked items that have since changed their shares.

        A question that has been replaced keeps its marks, whatever the rubric of the new one is.
        """
        own = self.state.decisions[student]
        if not (attempt and (ticked := [part for part, decision in own.items() if decision.ticked])):
            return ()
        shown, asked_now = (origins_by_part(self.variants, student, work) for work in (attempt, None))
        same = (part for part in ticked if part in asked_now and shown[part] == asked_now[part])
        return tuple(part for part in same if not still_stand(own[part].ticked, self._rubric(student, part)))

    def _rubric(self, student: str, part: str) -> list[Tick]:
        """Return the rubric by which a part is marked now. It is the same for every student."""
        if part not in self._rubrics:
            stated = stated_rubric(self.variants.questions(student), part)
            self._rubrics[part] = rubric_in_use(self.state, part, stated)
        return self._rubrics[part]

    def _judged(self, case: Case, run: bool) -> tuple[Result, Questions]:
        """Return a case's result and questions. Without `run`, only code that has been run before counts."""
        (case,), _ = with_runs(self.variants, [case], run)
        return judged(case, issued_to(self.variants, case.student, case.attempt))

    def judge(self, student: str) -> tuple[Result, Questions]:
        """Return one student's result and questions, after running any code that they need."""
        self.variants.draw_for([student])
        self.run_attempts([student])
        return self._judged(self.of(student), run=True)
