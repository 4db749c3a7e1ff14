"""The facts that a quiz's records are made of, such as "this work came in" or "a TA gave this part half marks".

A change is the facts that one command or form adds, and it can be undone as a whole. A fact is never altered. state.py
applies the facts in order to get the present state, and the marks are worked out from that.

An attempt is one hand-in, and its `run` numbers the batch in which it came. The policy is the quiz's dates and rules. A
sitting is 0 for the quiz as first issued, and otherwise the number of a make-up. A share is a fraction of a part's
marks, as text. overrides.csv is a table in which staff may write decisions by hand.
"""

from typing import Any, TypeAlias

import msgspec

from grader.store.results import Attempt
from grader.store.scans import Page

# These stand in a decision in place of a student's id. A file that is given to NOBODY is set aside.
EVERYONE, NOBODY = "*", "-"
# These stand in a decision in place of a part's name. CHECKED says that a person has looked into a hand-in's doubts.
# No part can have one of these names, though it may be called "extension" or "excused".
CHECKED, ON_TIME, EXTENSION, EXTRA_TIME, EXCUSED = "checked", "on-time", "more-time", "extra-time", "left-out"
FILE = "file:"
ALLOWANCES = (ON_TIME, EXTENSION, EXTRA_TIME, EXCUSED)  # decisions that hold whatever was handed in


class _Fact(msgspec.Struct, frozen=True, tag=str.lower, omit_defaults=True, gc=False):
    """The base class of the facts. Each is stored with its class's name in lower case as its tag."""


class Received(_Fact, frozen=True):
    """A new attempt or, under an id that is known, a fresher reading of one."""

    attempt: Attempt = msgspec.field(name="submission")  # the stored records call this field "submission"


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
    # What it is about: the answer's text; for `checked`, a digest of all the answers; for a file, its id.
    # It is None until there are results to see.
    about: str | None = ""
    variant: str = ""  # what that work was done on, with a digest of any code behind the answer
    attempt: str = ""  # the attempt that it was in, which may be read in another way after an upgrade
    key_seen: str = ""  # for an answer that only a person could read, the key that they compared it with
    revision: int = 0  # of the quiz, if its maker compared an answer with the key by eye
    was_right: bool = False  # whether the key, as it then was, counted the answer as right
    share_by_key: str = ""  # what it earned by that key, if that is known
    seen: tuple[str, ...] = ()  # the doubts that its maker had before them; for a file or a waiver, the attempts
    row: str | None = None  # the marks as overrides.csv has them, if it was made there
    taken_back: bool = False  # it removes the last decision on its part or, with `row`, that row's decision
    ticked: tuple[tuple[int, str, str], ...] = ()  # each rubric item in the share: its place, its text and its share
    # It was made by changing a rubric's item for everyone who got it, so nobody has looked at the work again.
    reworded: bool = False
    until: str = ""  # an extension's end in ISO form; or a length in seconds; or extra time as a percentage
    # The sitting that an extension is for. If it is 0, `State` fills it in from the make-ups before it.
    sitting: int = 0
    alone: bool = False  # it takes the place of all earlier decisions on its part, instead of lying on top of them


class OverrideNoted(_Fact, frozen=True, tag="noted"):
    """A record of what a row of overrides.csv was written about, though the row is not applied yet."""

    decision: Decision


class Ruled(_Fact, frozen=True):
    """The fact that some fields of the policy were set.

    The others stay as they were, so each change can be undone by itself. The field "all_in" is no part of the policy:
    with it, the staff say that every file and paper which was due by `time` has been graded.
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
    is_total_only: bool = False  # it went into an upload for the LMS, and tells the student's classmates nothing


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
