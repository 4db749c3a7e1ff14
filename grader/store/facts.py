"""What the records hold, and what it comes to. A fact is never changed: a later one takes its place."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

import msgspec

from grader.store.results import Policy, Submission

EVERYONE, NOBODY = "*", "-"
# No part can have one of these names, though it may be called "extension" or "excused".
CHECKED, ON_TIME, EXTENSION, EXCUSED, FILE = "checked", "on-time", "more-time", "left-out", "file:"
ALLOWANCES = (ON_TIME, EXTENSION, EXCUSED)  # decisions that hold whatever was handed in


class _Fact(msgspec.Struct, frozen=True, tag=str.lower, omit_defaults=True, gc=False):
    pass


class Received(_Fact, frozen=True):
    """A new attempt or, under an id that is known, fresher word of one."""

    submission: Submission


class Withdrawn(_Fact, frozen=True):
    """A table's row that was corrected or cleared, or a damaged zip that now opens."""

    id: str


class Decision(_Fact, frozen=True):
    """`part` is a part's name, `checked`, one of the `ALLOWANCES`, or `file:NAME`."""

    student: str
    part: str
    share: str | None = None  # of the part's marks, so that it follows a re-weighting
    comment: str = ""
    # The answer's text; for `checked`, a digest of them all; for a file, its id. None until there are results to see.
    about: str | None = ""
    variant: str = ""  # what that work was done on, with a digest of any code behind the answer
    attempt: str = ""  # the submission that it was in, which may be read in another way after an upgrade
    was_right: bool = False  # by the key of the day
    seen: tuple[str, ...] = ()  # the doubts that its maker had before them; for a file or a waiver, the attempts
    row: str | None = None  # the marks as overrides.csv has them, if it was made there
    taken_back: bool = False
    ticked: tuple[tuple[int, str, str], ...] = ()  # each rubric item in the share: its place, its text and its share
    reworded: bool = False  # by a change for everyone who got it, so nobody has looked at the work again
    until: str = ""  # an extension's end in ISO form, or its length in seconds


class Noted(_Fact, frozen=True):
    """What a row of overrides.csv was written about, though it is not applied yet."""

    decision: Decision


class Ruled(_Fact, frozen=True):
    policy: Policy
    stated: dict[str, str] | None = None  # the quiz file's settings, if it comes from them


class MadeUp(_Fact, frozen=True):
    """A student was given fresh data."""

    student: str
    due: str
    key: int  # how many keys had then been replaced
    replaces: tuple[str, ...]  # the variants that they had before


class Account(_Fact, frozen=True):
    lms: str
    account: str
    student: str


class Standing(_Fact, frozen=True):
    """What an LMS's export says of a student's hand-in: on-time, late, draft, absent or unread."""

    student: str
    status: str
    text: str = ""
    submitted: str = ""  # when the work last changed, as written there


class Packed(_Fact, frozen=True):
    """Solutions were made ready to go to a student, who had by then handed in the answers with these digests."""

    student: str
    answers: tuple[str, ...]


class Appealed(_Fact, frozen=True):
    """A student asked for a part to be looked at again."""

    student: str
    part: str
    text: str


class Rekeyed(_Fact, frozen=True):
    replaced: str  # the file that keeps the old key


class Shown(_Fact, frozen=True):
    """Results were written from the changes up to `upto`, and the change `own`."""

    upto: int
    own: int
    pages: bool = False  # whether feedback pages have ever been asked for


Fact: TypeAlias = (
    Received | Withdrawn | Decision | Noted | Ruled | MadeUp | Account | Standing | Packed | Appealed | Rekeyed | Shown
)
# No undo takes these back: what people have seen stays seen.
LASTING = (Noted, Packed, Shown)


@dataclass
class State:
    """What holds now."""

    submissions: dict[str, Submission] = field(default_factory=dict)  # by id, in the order of arrival
    former: list[Submission] = field(default_factory=list)  # withdrawn, or as they were before fresher word
    decisions: dict[str, dict[str, Decision]] = field(default_factory=dict)  # student → part → decision
    rows: dict[tuple[str, str], Decision] = field(default_factory=dict)  # overrides.csv, as last applied
    noted: dict[tuple[str, str], Decision] = field(default_factory=dict)  # its rows that were read and are not applied
    policy: Policy = field(default_factory=Policy)
    stated: dict[str, str] = field(default_factory=dict)  # the quiz file's policy, as last issued
    make_ups: dict[str, MadeUp] = field(default_factory=dict)
    accounts: dict[str, dict[str, str]] = field(default_factory=dict)  # LMS → its number → student
    standings: dict[str, Standing] = field(default_factory=dict)
    former_standings: dict[str, list[Standing]] = field(default_factory=dict)
    packed: dict[str, tuple[str, ...]] = field(default_factory=dict)
    appeals: dict[tuple[str, str], str] = field(default_factory=dict)  # by student and part, the last that was said
    waiting: dict[tuple[str, str], Appealed] = field(default_factory=dict)  # those with no decision since
    shown: Shown | None = None

    def apply(self, facts: Iterable[Fact], undone: bool = False) -> None:
        for fact in facts:
            if undone and isinstance(fact, Decision) and fact.row is not None and not fact.taken_back:
                self.noted[fact.student, fact.part] = fact
            elif not undone or isinstance(fact, LASTING):
                self._apply(fact)

    def _apply(self, fact: Fact) -> None:
        match fact:
            case Received(submission):
                if submission.id in self.submissions:
                    self.former.append(self.submissions[submission.id])
                self.submissions[submission.id] = submission
            case Withdrawn(gone) if gone in self.submissions:
                self.former.append(self.submissions.pop(gone))
            case Decision():
                self._decide(fact)
            case Noted(decision):
                self.noted[decision.student, decision.part] = decision
            case Ruled(policy, stated):
                self.policy, self.stated = policy, self.stated if stated is None else stated
            case MadeUp(student):
                self.make_ups[student] = fact
                self.packed.pop(student, None)  # those solutions were for other data
            case Account(lms, account, student):
                self.accounts.setdefault(lms, {})[account] = student
            case Standing(student):
                if student in self.standings:
                    self.former_standings.setdefault(student, []).append(self.standings[student])
                self.standings[student] = fact
            case Packed(student, answers):
                self.packed.setdefault(student, answers)
            case Appealed(student, part, text):
                self.appeals[student, part], self.waiting[student, part] = text, fact
            case Shown():
                self.shown = fact

    def _decide(self, decision: Decision) -> None:
        own, place = self.decisions.setdefault(decision.student, {}), (decision.student, decision.part)
        if decision.row is not None:
            self.noted.pop(place, None)
        if not decision.taken_back:
            own[decision.part] = decision
            if not decision.reworded:
                self.waiting.pop(place, None)
            self.rows |= {} if decision.row is None else {place: decision}
        # Deleting a row takes back that row, and not what was decided elsewhere since.
        elif decision.row is None or self.rows.pop(place, None) == own.get(decision.part):
            own.pop(decision.part, None)
