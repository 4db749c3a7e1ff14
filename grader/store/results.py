"""The records of an attempt, of a quiz's policy and of the results, and the reading of results.json.

Attempts and the policy are facts in the database. Results are derived from them, and written out for people and
scripts. Marks are kept as the text of exact fractions.
"""

from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from grader.store.answers import Answer
from grader.store.folder import FORMAT, RESULTS, load
from grader.store.origins import Origin
from problems.questions.marking import Verdict

Status: TypeAlias = Literal["graded", "review", "missing", "excused"]
Counting: TypeAlias = Literal["latest", "first", "best"]
Way: TypeAlias = Literal["online", "files", "paper"]
Channel: TypeAlias = Way | Literal["saved"]  # the last is work that was saved online, and handed in for the student
WAYS: tuple[Way, ...] = ("online", "files", "paper")
TO_MARK = "A written answer waits for its marks"  # how the review reason of such an answer starts


class Attempt(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What a student handed in: a file, a table's row or a page of typed answers.

    `quiz`, `student`, `version` and `variant` are what it says of itself, which may be wrong. `grader/matching` decides
    whose it is.
    """

    file: str
    origin: Origin = msgspec.field(default_factory=Origin)
    fault: str = ""  # why it could not be read
    attachment: bool = False  # not meant as a notebook, like a photo of working
    quiz: str = ""
    student: str = ""
    version: str = ""
    variant: str = ""
    answers: dict[str, Answer] = {}
    variants: dict[str, str] = {}  # for each question that was answered under another code than `variant`
    holder: str = ""  # on paper, whose `variant` it is: a student may sit a spare, a version or a classmate's sheet
    # msgspec would leave a plain default out of the JSON, but not out of a copy that came from a worker. That copy
    # would then have another digest, and be marked again by the next run. With a factory the channel is always there.
    channel: Channel = msgspec.field(default_factory=lambda: "files")
    run: int = 0  # the number of the command or the hand-in that brought it. Later ones have higher numbers
    digest: str = ""  # a digest of the file's bytes
    cleared: bool = False  # a row of a table that has an id and no answers
    id: str = ""  # given when it is recorded
    revision: int = 0  # the edition of the quiz that stood when it came
    table: str = ""  # the same for the rows of one table, however often that is edited
    doubt: str = ""  # why a person should look at it
    came: str = ""  # when it was recorded, if it has no time of its own
    zipped: tuple[int, ...] = ()  # its date in its zip, which is no time of hand-in but may show an old download


class Concern(msgspec.Struct, frozen=True, gc=False):
    """Something that a person must look at: why, what they can do about it, and in which file."""

    reason: str
    remedy: str
    file: str = ""


class Override(msgspec.Struct, frozen=True, gc=False):
    """A decision as it applies to a result, with the answer that it was made about."""

    marks: str | None
    comment: str
    answer: str = ""


class PartResult(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One student's result on one part. `marks` is None while it waits for a person."""

    verdict: Verdict
    marks: str | None
    read_as: str  # what the answer was taken to mean, such as "2/3"
    mistake: str | None  # the named mistake, if just one gives this answer
    typed: str = ""
    note: str = ""
    possible_mistakes: tuple[str, ...] = ()  # the named mistakes that give this answer, if there are several
    review: Concern | None = None
    override: Override | None = None
    why: str = ""  # why it lost marks. That hints at the right answer, so it is withheld with the solution

    @property
    def mistakes(self) -> tuple[str, ...]:
        return (self.mistake,) if self.mistake else self.possible_mistakes


class Result(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One student's result on one quiz."""

    status: Status
    total: str | None
    parts: dict[str, PartResult]
    name: str = ""
    file: str = ""
    origin: Origin = msgspec.field(default_factory=Origin)
    late: bool = False
    penalty: str = ""  # the marks that were taken off for lateness
    checked: Override | None = None  # the decision that accepted the work as it stands, in spite of its doubts
    notes: tuple[str, ...] = ()  # each names another attempt that was passed over
    review: tuple[Concern, ...] = ()  # the concerns about the whole attempt; each part has its own
    attempt: str = ""  # the id of the attempt that counts
    variant: str = ""  # the code of the work's questions, but only if those have since been replaced

    @property
    def marks(self) -> tuple[str | None, ...]:
        """Return each part's marks, in the sheet's order.

        A class has few different tuples of marks, so reports work with each tuple once.
        """
        return tuple([part.marks for part in self.parts.values()])


class Policy(msgspec.Struct, frozen=True):
    """A quiz's dates and rules. Times are in ISO form, and one with no zone is in the course's."""

    withhold: bool = False  # answers and solutions are left out of the feedback
    due: str = ""
    late_penalty: str = "0"  # the share of the marks that late work loses
    released: bool = False  # the quiz has been closed by hand, and its feedback given out
    per_day: bool = False  # the penalty is for each day that has begun
    grace: int = 0  # seconds
    attempt: Counting = "latest"  # which of a student's attempts counts
    opens: str = ""
    closes: str = ""
    taken: tuple[Way, ...] = WAYS  # the ways in which students may answer
    time_limit: int = 0  # seconds
    password: str = ""

    @property
    def is_handed_out(self) -> bool:
        """Return whether staff may hand out the notebooks. An exam online shows its questions only once it is begun."""
        is_behind_start = "online" in self.taken and bool(self.time_limit or self.password)
        return "files" in self.taken and not is_behind_start


class Results(msgspec.Struct, frozen=True, kw_only=True):
    """The contents of results.json: every student's result on one quiz."""

    format: int = FORMAT
    quiz: str
    out_of: str = "0"
    policy: Policy = Policy()
    students: dict[str, Result] = {}
    unidentified: tuple[Concern, ...] = ()  # the files that could not be given to any student
    appeals: tuple[tuple[str, str, str], ...] = ()  # each open request for a second look: student, part and reason


def read_results(folder: Path, quiz: str) -> Results:
    """Return the results that were last written, which are empty if there are none."""
    if not (folder / RESULTS).exists():
        return Results(quiz=quiz)
    return load(folder / RESULTS, Results, "Run `kmquiz grade` on the folder to write it again.")


@lru_cache(4096)
def decimal(marks: str | Fraction | None, places: int = 2) -> str:
    """Return marks as a decimal for people to read. Only results.json has the exact fractions."""
    if marks is None or "/" not in str(marks):
        return "" if marks is None else str(marks)
    exact = Fraction(marks)
    # Round in whole numbers, with halves away from 0.
    whole, fraction = divmod(int(abs(exact) * 10**places + Fraction(1, 2)), 10**places)
    sign = "-" if exact < 0 and (whole or fraction) else ""
    return f"{sign}{whole}.{fraction:0{places}}".rstrip("0").rstrip(".")
