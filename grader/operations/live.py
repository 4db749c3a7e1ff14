"""A quiz for a long-running program: one student at a time, safe beside other processes and the commands.

Nothing here writes `results/`. The next `grade` does that, from the same records.

The web app keeps one `LiveQuiz` for each quiz. A student's calls go `start`, `save`, `hand_in` and then `feedback`; a
TA's go `view` and then `decide`. Reading holds the quiz's records in memory as `Cases`, and catches up with the
database first. Writing locks the database, checks against the records as they then are, and adds its facts as one
change. A draft is a student's saved answers, and is pending until it has been handed in.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from hmac import compare_digest
from itertools import islice
from threading import RLock

from msgspec.structs import replace

from grader.grading.access import Access, access_of, has_id_to_check
from grader.grading.cases import Cases
from grader.grading.saved_work import (
    AnswerForm,
    as_attempt,
    due_to_be_handed_in,
    has_changed_since,
    is_same_work,
    merged,
    received_online,
)
from grader.grading.withholding import Withholding, reveal
from grader.matching.choosing import answered_parts
from grader.operations.deciding import moved_by, pinned, tokens_of
from grader.operations.opening import issued_ledger, open_quiz
from grader.reports.feedback import Withheld
from grader.store import clock
from grader.store.asking import Changed
from grader.store.changes import Change, Moved, new_change, read_changes, save_change
from grader.store.drafts import Draft, pending_drafts, read_draft, save_draft
from grader.store.facts import (
    Decision,
    Fact,
    Received,
    Started,
    is_lasting,
)
from grader.store.folder import Location
from grader.store.key import Questions, Sheet
from grader.store.origins import TYPED
from grader.store.results import Attempt, Result
from problems.errors import InputError

HAND_IN = "hand in"  # what the history calls such a change
MOST_ATTEMPTS = 100  # hand-ins of one student
AT_ONCE = 100  # students whose saved work is handed in as one change, so that no request waits long for it


@dataclass(frozen=True)
class View:
    """One student's result, with their questions and the tokens that a form about them must send back."""

    result: Result
    questions: Questions  # the questions that the work is marked against, with their right answers
    # A digest of what the page shows for each thing that can be decided. `decide` refuses one that is out of date.
    tokens: dict[str, str]


class LiveQuiz:
    """A quiz that stays open while others write to it.

    Every call first catches up with what they have recorded. Threads may share one.
    """

    def __init__(self, folder: Location) -> None:
        self._ledger, self._lock = open_quiz(folder), RLock()
        self.course, self.name, self.folder = self._ledger.course, self._ledger.quiz, self._ledger.folder
        self._database = self.course.database
        self._cases = self._ledger.cases()
        self._depth = 0  # how many `reading` blocks are open. Only the outermost catches up

    @contextmanager
    def reading(self) -> Iterator[Cases]:
        """Yield the records as they are now. Other threads wait meanwhile."""
        with self._lock:
            if not self._depth:
                self._catch_up()
            self._depth += 1
            try:
                yield self._cases
            finally:
                self._depth -= 1

    @contextmanager
    def _writing(self) -> Iterator[Cases]:
        with self._lock, self._database.writing(), self.reading() as cases:
            yield cases

    def _catch_up(self) -> None:
        """Take in whatever has been recorded since this view of the quiz was last brought up to date."""
        query = "SELECT edition, (SELECT max(number) FROM changes WHERE quiz = ?) FROM course"
        (edition, last), ledger = self._database.rows(query, self.name)[0], self._ledger
        if edition != ledger.edition:  # the course's people, settings or questions have changed, so all is read again
            self.course.reload()
            self._ledger = issued_ledger(self.course, self.name)
            self._cases = self._ledger.cases()
        elif last != ledger.last_change:
            new = read_changes(self._database, self.name, ledger.last_change)
            facts = [fact for change in new for fact in change.facts]
            if any(change.undoes for change in new) or not all(map(is_lasting, facts)):
                ledger.keep_owners(self._cases)
                ledger.catch_up(new)
                self._cases = ledger.cases()
                return
            # Hand-ins and notes of what was shown come by the thousand, and leave the rest of the view as it is.
            ledger.catch_up(new)
            for fact in facts:
                if isinstance(fact, Received):
                    self._cases.take_in(fact.attempt)

    @property
    def changes(self) -> list[Change]:
        with self.reading():
            return list(self._ledger.changes)

    @property
    def has_unshown(self) -> bool:
        """Return whether `results/` is behind the records."""
        with self.reading():
            return self._ledger.has_unshown

    @property
    def sheet(self) -> Sheet:
        with self.reading() as cases:
            return cases.sheet

    def _save(
        self, what: str, author: str, facts: Sequence[Fact], lasting: bool = False, moved: Moved | None = None
    ) -> Change | None:
        """Record these facts as one change, if there are any. No undo takes back a change that is `lasting`."""
        change = new_change(what, author, facts, lasting=lasting, moved=moved)
        return save_change(self._database, self.name, change) if facts else None

    def record(
        self, what: str, author: str, facts: Callable[[Cases], Sequence[Fact]], lasting: bool = False
    ) -> Change | None:
        """Work out facts from the records while nobody else can write, and add them as one change, durably."""
        with self._writing() as cases:
            new = facts(cases)
            return self._save(what, author, new, lasting, moved_by(cases, new))

    def access(self, student: str) -> Access:
        """Return what a student may see and do now."""
        with self.reading() as cases:
            return access_of(cases, student)

    def questions(self, student: str) -> Questions:
        """Return a student's questions as they are issued now. They hold the key."""
        with self.reading() as cases:
            return cases.variants.questions(student)

    def draft(self, student: str) -> Draft:
        return read_draft(self._database, self.name, student)

    def start(self, student: str, password: str | None = None, as_notebook: bool = False) -> None:
        """Note that a student has their questions before them. An exam's clock starts, if its password is given."""
        with self.reading() as cases:
            has_started = (student, cases.variants.sitting(student)) in cases.state.starts
            is_noted = has_started and (not as_notebook or student in cases.state.took_notebooks)
            if is_noted and access_of(cases, student).phase != "ready":
                return
        with self._writing() as cases:
            access, wanted = access_of(cases, student), cases.state.policy.password
            if access.phase == "ready" and password is not None:  # they have pressed "Start" on an exam
                if wanted and not compare_digest(password.strip().casefold().encode(), wanted.casefold().encode()):
                    raise InputError("That is not the password.")
            elif not access.sees_questions:
                raise InputError(access.why_not)
            started = Started(student, cases.variants.sitting(student), clock.timestamp(), as_notebook)
            self._save("open the quiz", student, [started])

    def hand_in_saved_work(self, students: Iterable[str] | None = None) -> None:
        """Hand in what has been saved by those whose time has ended, of these students or of the whole class."""
        if students is None:
            drafts = pending_drafts(self._database, self.name)
        else:
            drafts = {student: draft for student in students if (draft := self.draft(student)).is_pending}
        pending = iter(drafts)
        while batch := list(islice(pending, AT_ONCE)):
            with self.reading() as cases:
                due = [student for student in batch if any(due_to_be_handed_in(cases, {student: drafts[student]}))]
            if due:
                self._hand_in_for(due)

    def _hand_in_for(self, students: Sequence[str]) -> None:
        """Hand in these students' saved work, which is read again once nobody else can write."""
        with self._writing() as cases:
            drafts = {student: self.draft(student) for student in students}
            facts = list(due_to_be_handed_in(cases, drafts))
            self._save("hand in saved work", "kmquiz", facts)
            for (student,) in (fact.attempt.origin.ids for fact in facts):
                save_draft(self._database, self.name, student, replace(drafts[student], is_pending=False))

    def save(self, student: str, form: AnswerForm) -> dict[str, str]:
        """Save a page's answers. Return what stands in each box that another page has changed since it was made."""
        self.hand_in_saved_work([student])  # what was saved by the due date counts as on time
        with self._writing() as cases:
            if not (access := access_of(cases, student)).may_type:
                raise InputError(access.why_not)
            draft = self.draft(student)
            changed, newer = merged(cases.variants, student, draft, form)
            if changed is not draft:
                save_draft(self._database, self.name, student, changed)
            return newer

    def _received(self, cases: Cases, student: str, work: Attempt, time: str) -> Attempt:
        """Record a hand-in, unless it is past the limit or would lose answers that were given elsewhere."""
        if len(cases.attempts(student)) >= MOST_ATTEMPTS:
            raise InputError(f"This was not handed in: the limit is {MOST_ATTEMPTS} hand-ins. Ask your teacher.")
        last = cases.of(student, weigh=False).attempt if cases.work_in_sitting(student) else None
        # One of the two was typed on the page and the other is a notebook, so the student did not have the last answers
        # before them, and a blank may not be meant to erase one.
        if last and last.file.endswith(TYPED) != work.file.endswith(TYPED) and last.channel != "saved":
            lost = [
                part.capitalize()
                for part in answered_parts(last)
                if part not in answered_parts(work) and part in cases.sheet.parts
            ]
            if lost:
                raise InputError(
                    f"This was not handed in: it would replace all of your last hand-in, which also answers "
                    f"{', '.join(lost)}. Put every answer in one place, on this page or in your notebook."
                )
        fact = received_online(cases, student, work, "online", time)
        self._save(HAND_IN, student, [fact])
        return fact.attempt

    def hand_in(self, student: str, form: AnswerForm | Mapping[str, str]) -> Attempt:
        """Save a page's answers and hand them in. They are on the disk when this returns, and no undo takes them back.

        If the page is out of date, what can be saved is saved, nothing is handed in, and `Changed` is raised.
        """
        form = form if isinstance(form, AnswerForm) else AnswerForm(form)
        with self._lock:
            return self._handed_in_already(student, form) or self._save_and_hand_in(student, form)

    def _save_and_hand_in(self, student: str, form: AnswerForm) -> Attempt:
        """Save the form and hand the draft in, unless it or the quiz has changed under the page."""
        is_out_of_date = self.save(student, form)
        with self._writing() as cases:
            variants, draft = cases.variants, self.draft(student)
            code = variants.current(student).code
            if is_out_of_date or merged(variants, student, draft, form)[0] is not draft:
                raise Changed("Some answers have been changed on another page. Look at them, and hand in again.")
            if has_changed_since(cases, student, form):
                raise Changed("The quiz has changed since you opened it. Look at what is new, and hand in again.")
            if not answered_parts(work := as_attempt(variants, student, draft, code)):
                raise InputError("Nothing was handed in, because every answer is blank.")
            attempt = self._received(cases, student, work, clock.timestamp())
            save_draft(self._database, self.name, student, replace(draft, is_pending=False))
            return attempt

    def _handed_in_already(self, student: str, form: AnswerForm) -> Attempt | None:
        """Return the attempt that a page repeats: by a second click, after a lost reply, or after the time is up."""
        self.hand_in_saved_work([student])
        with self.reading() as cases:
            access, work, draft = access_of(cases, student), cases.work_in_sitting(student), self.draft(student)
            # Work that was handed in for the student is no reason to skip their own hand-in, while that is still on
            # time.
            if not work or (work[-1].channel == "saved" and access.may_type and not access.is_late):
                return None
            changed, newer = merged(cases.variants, student, draft, form)
            now = as_attempt(cases.variants, student, changed, form.variant or cases.variants.current(student).code)
            return work[-1] if changed is draft and not newer and is_same_work(work[-1], now) else None

    def hand_in_file(self, student: str, work: Attempt, arrival: datetime) -> Attempt:
        """Hand in a notebook, as `read_attempt` gives it, at the time when it arrived."""
        self.hand_in_saved_work([student])
        with self._writing() as cases:
            if (earlier := cases.work_in_sitting(student)) and earlier[-1].digest == work.digest:
                return earlier[-1]
            if not (access := access_of(cases, student, arrival)).may_upload:
                raise InputError(access.why_not or "This quiz is answered on its page, and not in a notebook.")
            return self._received(cases, student, work, arrival.isoformat())

    def view(self, student: str) -> View:
        self.hand_in_saved_work([student])
        with self.reading() as cases:
            return View(*cases.judge(student), tokens_of(cases, student))

    def withheld(self, student: str) -> Withheld:
        with self.reading() as cases:
            return Withholding(cases).of(student, cases.of(student).attempt)

    def feedback(self, student: str) -> tuple[View, Withheld] | None:
        """Return what a student may see of their marks, after recording that they have seen it, or None if nothing."""
        if not self.access(student).sees_marks or not (view := self.view(student)).result.parts:
            return None
        with self._writing() as cases:
            withholding, attempt = Withholding(cases), cases.state.attempts.get(view.result.attempt)
            if not access_of(cases, student).sees_marks or has_id_to_check(cases, student, attempt):
                return None
            withheld = withholding.of(student, attempt)
            data = withholding.revealed_data(student, attempt, withheld)
            self._save("see the feedback", student, reveal(cases, student, data))
        return view, withheld

    def decide(self, author: str, *decisions: tuple[Decision, str | None]) -> None:
        """Record decisions, each with its token from `view`. If any item has changed since, raise `Changed` instead.

        Give a decision's student, part, share and comment, or `taken_back`. One about everyone has no token. An
        extension's or extra time's `until` is as a person types it.
        """
        with self.reading() as cases:
            cases.variants.draw_for(cases.students.keys() & {decision.student for decision, _ in decisions})
        self.record("decide", author, lambda cases: [pinned(cases, *decided) for decided in decisions])


live_at = cache(LiveQuiz)  # the web app's worker processes each keep one open for each folder
