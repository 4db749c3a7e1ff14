"""The facts that a change can add, and the state that they come to. A fact is never altered."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import msgspec
from msgspec.structs import replace

from grader.store.results import Attempt, Policy
from grader.store.scans import Page, Scans

EVERYONE, NOBODY = "*", "-"
# No part can have one of these names, though it may be called "extension" or "excused".
CHECKED, ON_TIME, EXTENSION, EXTRA_TIME, EXCUSED = "checked", "on-time", "more-time", "extra-time", "left-out"
FILE = "file:"
ALLOWANCES = (ON_TIME, EXTENSION, EXTRA_TIME, EXCUSED)  # decisions that hold whatever was handed in


class _Fact(msgspec.Struct, frozen=True, tag=str.lower, omit_defaults=True, gc=False):
    pass


class Received(_Fact, frozen=True):
    """A new attempt or, under an id that is known, a fresher reading of one."""

    attempt: Attempt = msgspec.field(name="submission")  # its name in the records


class Withdrawn(_Fact, frozen=True):
    """A table's row that was replaced, or a damaged zip that now opens."""

    id: str


class Scanned(_Fact, frozen=True):
    """A scanned page came in."""

    page: Page


class Placed(_Fact, frozen=True):
    """A scanned page was given to a student, or set aside."""

    page: Page


class Decision(_Fact, frozen=True):
    """A decision by a member of staff. `part` is a part's name, `checked`, one of the `ALLOWANCES`, or `file:NAME`."""

    student: str
    part: str
    share: str | None = None  # of the part's marks, so that it follows a re-weighting
    comment: str = ""
    transcript: str | None = None  # what they read in a box on paper, which is marked as if it had been typed
    # The answer's text; for `checked`, a digest of them all; for a file, its id. None until there are results to see.
    about: str | None = ""
    variant: str = ""  # what that work was done on, with a digest of any code behind the answer
    attempt: str = ""  # the attempt that it was in, which may be read in another way after an upgrade
    key_seen: str = ""  # for handwriting that was marked by eye, the key that it was compared with
    was_right: bool = False  # by the key of the day
    seen: tuple[str, ...] = ()  # the doubts that its maker had before them; for a file or a waiver, the attempts
    row: str | None = None  # the marks as overrides.csv has them, if it was made there
    taken_back: bool = False
    ticked: tuple[tuple[int, str, str], ...] = ()  # each rubric item in the share: its place, its text and its share
    reworded: bool = False  # by a change for everyone who got it, so nobody has looked at the work again
    until: str = ""  # an extension's end in ISO form; or a length in seconds; or extra time as a percentage
    alone: bool = False  # it takes the place of all earlier decisions on its part, instead of lying on top of them


class OverrideNoted(_Fact, frozen=True, tag="noted"):
    """A record of what a row of overrides.csv was written about, though the row is not applied yet."""

    decision: Decision


class Ruled(_Fact, frozen=True):
    """The fact that some fields of the policy were set.

    The others stay as they were, so each change can be undone by itself.
    """

    fields: dict[str, Any]
    stated: dict[str, str] | None = None  # the settings in the quiz file and the course file, if it comes from them
    time: str = ""  # when it was set, if that was by a command or a form


class Revised(_Fact, frozen=True):
    """A revision of the quiz was issued."""

    number: int
    meant: str = ""  # what it changed, in words


class MadeUp(_Fact, frozen=True):
    """A student was given fresh data."""

    student: str
    due: str
    sitting: int
    after: int  # attempts with a higher `run` came after it


class Started(_Fact, frozen=True):
    """A student first opened their questions online, or first downloaded them as a notebook."""

    student: str
    sitting: int
    time: str
    as_notebook: bool = False


class AccountMatched(_Fact, frozen=True, tag="account"):
    """An account in an LMS is known to be a student's."""

    lms: str
    account: str
    student: str


class HandInReported(_Fact, frozen=True, tag="standing"):
    """The status of a student's hand-in in an LMS's export: on-time, late, draft, absent or unread."""

    student: str
    status: str
    text: str = ""
    submitted: str = ""  # when the work last changed, as written there


class Revealed(_Fact, frozen=True):
    """The fact that verdicts or solutions were shown or sent to a student.

    With no student, they were made ready for the class.
    """

    student: str
    data: str  # the digest of each question's data, with spaces between
    time: str
    after: int  # attempts with a higher `run` came after it


class Appealed(_Fact, frozen=True):
    """A student asked for a part to be looked at again."""

    student: str
    part: str
    text: str


class Reworded(_Fact, frozen=True):
    """An item of a part's rubric was changed for everyone. It holds until the quiz file changes that rubric."""

    part: str
    rubric: str  # a digest of the rubric in the quiz file
    place: int
    text: str
    share: str


class ResultsWritten(_Fact, frozen=True, tag="shown"):
    """The fact that results were written from the changes up to `upto`, and the change `own`."""

    upto: int
    own: int
    pages: bool = False  # whether feedback pages have ever been asked for


Fact: TypeAlias = (
    Received
    | Withdrawn
    | Scanned
    | Placed
    | Decision
    | OverrideNoted
    | Ruled
    | Revised
    | MadeUp
    | Started
    | AccountMatched
    | HandInReported
    | Revealed
    | Appealed
    | Reworded
    | ResultsWritten
)


def is_lasting(fact: Fact) -> bool:
    """Return whether no undo takes this fact back: what was seen stays seen, and work done online stays in."""
    if isinstance(fact, Received):
        return fact.attempt.channel in ("online", "saved")
    return isinstance(fact, OverrideNoted | Started | Revealed | ResultsWritten)


def in_force(stack: Sequence[Decision]) -> Decision:
    """Return what the decisions on one part come to: the last marks, with any comment that was added since.

    A transcript counts as marks. It lasts under later marks for the same answer, as other parts may follow from it.
    """
    top = stack[-1]
    marks = next((one for one in reversed(stack) if one.share is not None or one.transcript is not None), top)
    transcripts = [one.transcript for one in stack if one.transcript is not None and one.about == marks.about]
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
    rows: dict[tuple[str, str], Decision] = field(default_factory=dict)  # overrides.csv, as last applied
    noted: dict[tuple[str, str], Decision] = field(default_factory=dict)  # its rows that were read and are not applied
    policy: Policy = field(default_factory=Policy)
    stated: dict[str, str] = field(default_factory=dict)  # the policy in the files, as last issued
    released_at: str = ""  # when the quiz was released, if it is and that is known
    revisions: list[int] = field(default_factory=list)  # those that stand, in order
    make_ups: dict[str, MadeUp] = field(default_factory=dict)  # each student's last
    all_make_ups: list[MadeUp] = field(default_factory=list)
    starts: dict[tuple[str, int], str] = field(default_factory=dict)  # the time, by student and sitting
    took_notebooks: set[str] = field(default_factory=set)  # the students who downloaded theirs from the web app
    accounts: dict[str, dict[str, str]] = field(default_factory=dict)  # LMS → its number → student
    standings: dict[str, HandInReported] = field(default_factory=dict)
    former_standings: dict[str, list[HandInReported]] = field(default_factory=dict)
    reveals: list[Revealed] = field(default_factory=list)
    revealed_to: dict[str, set[str]] = field(default_factory=dict)  # the data whose verdicts each student has had
    appeals: dict[str, list[Appealed]] = field(default_factory=dict)  # by student
    waiting: dict[tuple[str, str], list[Appealed]] = field(default_factory=dict)  # those with no decision since
    rewordings: dict[tuple[str, str, int], Reworded] = field(default_factory=dict)  # by part, rubric and place
    shown: ResultsWritten | None = None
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
        state.apply(decisions)
        return state

    def apply(self, facts: Iterable[Fact], undone: bool = False) -> None:
        for fact in facts:
            if isinstance(fact, Received):
                self.last_run = max(self.last_run, fact.attempt.run)
            if undone and isinstance(fact, Decision) and fact.row is not None and not fact.taken_back:
                self.noted[fact.student, fact.part] = fact
            elif not undone or is_lasting(fact):
                self._apply(fact)
        self.scans.settle(self.attempts)

    def _apply(self, fact: Fact) -> None:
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
                self.policy = msgspec.convert(msgspec.to_builtins(self.policy) | fields, Policy)
                self.stated = self.stated if stated is None else stated
            case Revised(number):
                self.revisions.append(number)
            case MadeUp(student):
                self.make_ups[student] = fact
                self.all_make_ups.append(fact)
                self.revealed_to.pop(student, None)  # a make-up is the way to give them another chance
            case Started(student, sitting, time, as_notebook):
                self.starts.setdefault((student, sitting), time)
                if as_notebook:
                    self.took_notebooks.add(student)
            case AccountMatched(lms, account, student):
                self.accounts.setdefault(lms, {})[account] = student
            case HandInReported(student):
                if student in self.standings:
                    self.former_standings.setdefault(student, []).append(self.standings[student])
                self.standings[student] = fact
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
        if decision.row is not None:
            self.noted.pop(place, None)
            self.rows.pop(place, None)
            stack = [earlier for earlier in stack if earlier.row is None]
        elif decision.taken_back:
            stack = stack[:-1]
        if not decision.taken_back:
            stack = [decision] if decision.alone else [*stack, decision]
            if decision.row is not None:
                self.rows[place] = decision
            if not decision.reworded:
                self.waiting.pop(place, None)
        self.stacks[place] = stack
        own = self.decisions.setdefault(decision.student, {})
        if stack:
            own[decision.part] = in_force(stack)
        else:
            own.pop(decision.part, None)
