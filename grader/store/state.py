"""The state that a quiz's facts come to, when they are applied in the order in which they were recorded.

facts.py defines the facts and their words. `State.apply` is the way in. The state is never stored as the truth: the
facts are, and so undoing a change is only a matter of applying the others.

The decisions on one part of one student's work lie in a stack, with the latest on top. Taking one back uncovers the one
before, and `in_force` says what a stack comes to.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from grader.store.facts import (
    EVERYONE,
    EXTENSION,
    AccountMatched,
    Appealed,
    Decision,
    Fact,
    HandInReported,
    MadeUp,
    OverrideNoted,
    Placed,
    Received,
    ResultsWritten,
    Revealed,
    Revised,
    Reworded,
    Ruled,
    Scanned,
    Started,
    Withdrawn,
    is_lasting,
)
from grader.store.results import Attempt, Policy
from grader.store.scans import Scans


def in_force(stack: Sequence[Decision]) -> Decision:
    """Return what the decisions on one part come to: the last marks, with any comment that was added since.

    A transcript counts as marks. It lasts under later marks for the same answer, as other parts may follow from it.
    """
    top = stack[-1]
    marks = next(
        (decision for decision in reversed(stack) if decision.share is not None or decision.transcript is not None), top
    )
    transcripts = [
        decision.transcript for decision in stack if decision.transcript is not None and decision.about == marks.about
    ]
    if transcripts:
        return replace(marks, comment=top.comment, transcript=transcripts[-1])
    return marks if marks is top else replace(marks, comment=top.comment)


@dataclass
class State:
    """The present state of a quiz, as its recorded facts leave it."""

    attempts: dict[str, Attempt] = field(default_factory=dict)  # by id, in the order of arrival
    former: list[Attempt] = field(default_factory=list)  # withdrawn, or as they were before a fresher reading
    scans: Scans = field(default_factory=Scans)  # the attempts on paper are among `attempts`
    stacks: dict[tuple[str, str], list[Decision]] = field(default_factory=dict)  # by student and part, oldest first
    decisions: dict[str, dict[str, Decision]] = field(default_factory=dict)  # student → part → what is in force
    shared_under: dict[str, int] = field(default_factory=dict)  # the revision of each part's last decision for everyone
    rows: dict[tuple[str, str], Decision] = field(default_factory=dict)  # overrides.csv, as last applied
    # The rows of overrides.csv that have been read, and are not yet applied.
    noted: dict[tuple[str, str], Decision] = field(default_factory=dict)
    policy: Policy = field(default_factory=Policy)
    due_dates: list[str] = field(default_factory=list)  # each that the class has had, since an LMS may keep an old one
    due_moved_after: int = 0  # attempts with a higher `run` came after the last of those was set
    stated: dict[str, str] = field(default_factory=dict)  # the policy in the files, as last issued
    released_at: str = ""  # when the quiz was released, if it is and that is known
    all_in_at: str = ""  # when the staff last said that all files and papers are in
    # The numbers of the revisions that have not been undone, in order.
    revisions: list[int] = field(default_factory=list)
    make_ups: dict[str, MadeUp] = field(default_factory=dict)  # each student's last
    earlier_extensions: dict[tuple[str, int], Decision] = field(default_factory=dict)  # by student and past sitting
    all_make_ups: list[MadeUp] = field(default_factory=list)
    starts: dict[tuple[str, int], str] = field(default_factory=dict)  # the time, by student and sitting
    # Every such time at which the quiz was an exam, which has a time limit or a password. Only these start a clock.
    exam_starts: dict[tuple[str, int], list[str]] = field(default_factory=dict)
    took_notebooks: set[str] = field(default_factory=set)  # the students who downloaded theirs from the web app
    accounts: dict[str, dict[str, str]] = field(default_factory=dict)  # LMS → its number → student
    # By student, what an LMS's export last said of their work.
    standings: dict[str, HandInReported] = field(default_factory=dict)
    former_standings: dict[str, list[HandInReported]] = field(default_factory=dict)
    reveals: list[Revealed] = field(default_factory=list)
    revealed_to: dict[str, set[str]] = field(default_factory=dict)  # the data whose verdicts each student has had
    totals_given: dict[str, Revealed] = field(default_factory=dict)  # each student's first, while they could answer
    appeals: dict[str, list[Appealed]] = field(default_factory=dict)  # by student
    # The requests for a second look that have had no decision since, by student and part.
    waiting: dict[tuple[str, str], list[Appealed]] = field(default_factory=dict)
    rewordings: dict[tuple[str, str, int], Reworded] = field(default_factory=dict)  # by part, rubric and place
    shown: ResultsWritten | None = None  # the last time that results were written, if ever
    last_run: int = 0  # the highest `run` of any attempt, even one that was taken back

    @property
    def revision(self) -> int:
        return self.revisions[-1] if self.revisions else 0

    def after(self, decisions: Iterable[Decision]) -> "State":
        """Return a copy of this state with these decisions made."""
        state = copy(self)
        state.decisions = {student: dict(own) for student, own in self.decisions.items()}
        state.stacks, state.waiting = dict(self.stacks), dict(self.waiting)
        state.rows, state.noted = dict(self.rows), dict(self.noted)
        state.shared_under, state.earlier_extensions = dict(self.shared_under), dict(self.earlier_extensions)
        state.apply(decisions)
        return state

    def apply(self, facts: Iterable[Fact], undone: bool = False) -> None:
        """Fold in one change's facts. Of an undone change, only those that last are applied."""
        for fact in facts:
            if isinstance(fact, Received):
                self.last_run = max(self.last_run, fact.attempt.run)
            elif isinstance(fact, Scanned):
                self.last_run = max(self.last_run, fact.page.run)
            # A decision with a `row` came from overrides.csv. Undoing it leaves the row in the file, so what it was
            # written about is kept for when it is applied again.
            if undone and isinstance(fact, Decision) and fact.row is not None and not fact.taken_back:
                self.noted[fact.student, fact.part] = fact
            elif not undone or is_lasting(fact):
                self._apply(fact)
        self.scans.settle(self.attempts)

    def _apply(self, fact: Fact) -> None:
        """Fold in one fact."""
        match fact:
            case Received(attempt):
                if attempt.id in self.attempts:
                    self.former.append(self.attempts[attempt.id])
                self.attempts[attempt.id] = attempt
            case Withdrawn(gone) if gone in self.attempts:
                self.former.append(self.attempts.pop(gone))
            case Scanned(page):
                self.scans.put(page)
            case Placed(page) if page.digest in self.scans.pages:
                self.scans.put(page)
            case Decision():
                self._decide(fact)
            case OverrideNoted(decision):
                self.noted[decision.student, decision.part] = decision
            case Ruled(fields, stated, time):
                if "released" in fields:
                    self.released_at = time if fields["released"] else ""
                if "all_in" in fields:
                    self.all_in_at = time
                self.policy = msgspec.convert(msgspec.to_builtins(self.policy) | fields, Policy)
                if (due := self.policy.due or self.policy.closes) and due not in self.due_dates:
                    self.due_dates.append(due)
                    self.due_moved_after = self.last_run
                self.stated = self.stated if stated is None else stated
            case Revised(number):
                self.revisions.append(number)
            case MadeUp(student):
                self.make_ups[student] = fact
                self.all_make_ups.append(fact)
                if extension := self.decisions.get(student, {}).get(EXTENSION):
                    self.earlier_extensions[student, extension.sitting] = extension
                self.revealed_to.pop(student, None)  # a make-up is the way to give them another chance
                self.totals_given.pop(student, None)
            case Started(student, sitting, time, as_notebook):
                self.starts.setdefault((student, sitting), time)
                if not as_notebook and (self.policy.time_limit or self.policy.password):
                    self.exam_starts.setdefault((student, sitting), []).append(time)
                if as_notebook:
                    self.took_notebooks.add(student)
            case AccountMatched(lms, account, student):
                self.accounts.setdefault(lms, {})[account] = student
            case HandInReported(student):
                if student in self.standings:
                    self.former_standings.setdefault(student, []).append(self.standings[student])
                self.standings[student] = fact
            case Revealed(student, is_total_only=True):
                self.totals_given.setdefault(student, fact)
            case Revealed(student, data):
                self.reveals.append(fact)
                if student:
                    self.revealed_to.setdefault(student, set()).update(data.split())
            case Appealed(student, part):
                self.appeals.setdefault(student, []).append(fact)
                self.waiting.setdefault((student, part), []).append(fact)
            case Reworded(part, rubric, place):
                self.rewordings[part, rubric, place] = fact
            case ResultsWritten():
                self.shown = fact

    def _decide(self, decision: Decision) -> None:
        """Put a decision on its part's stack, or take one off. A row of overrides.csv has one place in the stack."""
        place = decision.student, decision.part
        stack = self.stacks.get(place, [])
        above: list[Decision] = []  # the decisions that are to stay on top of this one
        if decision.part == EXTENSION:
            make_up = self.make_ups.get(decision.student)
            sitting = make_up.sitting if make_up else 0
            is_deleted_row = decision.row is not None and decision.taken_back
            if decision.sitting > sitting and not is_deleted_row:  # it was for a make-up that has been undone
                if decision.row is not None:  # its row is spent, and must not pass to the earlier sitting
                    self.noted.pop(place, None)
                    self.rows[place] = decision
                return
            decision = replace(decision, sitting=sitting)
        if decision.row is not None:  # it comes from overrides.csv, and replaces that row's earlier decision
            self.noted.pop(place, None)
            former = self.rows.pop(place, None)
            if former and former in stack and former.row == decision.row and not decision.taken_back:
                # Only its comment is new, so it stays under the decisions that were made since.
                decision = replace(decision, sitting=former.sitting)
                stack, above = stack[: stack.index(former)], stack[stack.index(former) + 1 :]
            stack = [earlier for earlier in stack if earlier.row is None]
        elif decision.taken_back:
            stack = stack[:-1]
        if not decision.taken_back:
            stack = [decision] if decision.alone else [*stack, decision, *above]
            if decision.row is not None:
                self.rows[place] = decision
            if decision.student == EVERYONE:
                # Records from format 2 have no fact for their first revision, so it is 0 until their first edit.
                self.shared_under[decision.part] = max(self.revision, 1)
            # A decision answers any request for a second look, unless it only follows from a change to the rubric.
            if not decision.reworded:
                self.waiting.pop(place, None)
        elif decision.part == EXTENSION:
            for gone in (extension for extension in self.stacks.get(place, []) if extension not in stack):
                self.earlier_extensions.pop((decision.student, gone.sitting), None)
        self.stacks[place] = stack
        own = self.decisions.setdefault(decision.student, {})
        if stack:
            own[decision.part] = in_force(stack)
        else:
            own.pop(decision.part, None)
