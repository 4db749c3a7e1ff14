"""results.json: what was handed in, and what it earned."""

from fractions import Fraction
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from grader.store.answers import Answer
from grader.store.folder import FORMAT, RESULTS, load
from grader.store.origins import Origin
from problems.questions.marking import Verdict

Status: TypeAlias = Literal["graded", "review", "missing"]


class Submission(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One file, or one row of a table of answers. `quiz` to `variant` are as the notebook states them."""

    file: str
    origin: Origin = msgspec.field(default_factory=Origin)
    fault: str = ""
    attachment: bool = False  # not meant as a notebook, like a photo of working
    quiz: str = ""
    student: str = ""
    version: str = ""
    variant: str = ""
    answers: dict[str, Answer] = {}
    run: int = 0  # the run of `grade` that first saw it
    digest: str = ""  # of a file's bytes
    cleared: bool = False  # a row of a table that has an id and no answers


class Concern(msgspec.Struct, frozen=True, gc=False):
    reason: str
    remedy: str
    file: str = ""


class Decision(msgspec.Struct, frozen=True, gc=False):
    """A row of overrides.csv, with the answer that it was first applied to."""

    marks: str | None
    comment: str
    answer: str = ""


class PartResult(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    verdict: Verdict
    marks: str | None
    read_as: str
    mistake: str | None
    typed: str = ""
    note: str = ""
    possible_mistakes: tuple[str, ...] = ()
    review: Concern | None = None
    override: Decision | None = None

    @property
    def mistakes(self) -> tuple[str, ...]:
        return (self.mistake,) if self.mistake else self.possible_mistakes


class Result(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    status: Status
    total: str | None
    parts: dict[str, PartResult]
    name: str = ""
    file: str = ""
    origin: Origin = msgspec.field(default_factory=Origin)
    late: bool = False
    penalty: str = ""
    checked: Decision | None = None
    notes: tuple[str, ...] = ()
    review: tuple[Concern, ...] = ()
    basis: str = ""  # a digest of all that the result depends on


class Policy(msgspec.Struct, frozen=True):
    """Kept from run to run, so that grading one late file cannot release solutions by accident."""

    withhold: bool = False
    due: str = ""
    late_penalty: str = "0"


class Results(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    quiz: str
    out_of: str = "0"
    policy: Policy = Policy()
    students: dict[str, Result] = {}
    unidentified: tuple[Concern, ...] = ()
    accounts: dict[str, dict[str, str]] = {}  # LMS → its number → student
    late_students: tuple[str, ...] = ()  # as an LMS's export records them
    submissions: tuple[Submission, ...] = ()


def read_results(folder: Path, quiz: str) -> Results:
    if not (folder / RESULTS).exists():
        return Results(quiz=quiz)
    return load(folder / RESULTS, Results, "Move it away, and grade all the submissions again.")


def decimal(marks: str | Fraction | None, places: int = 2) -> str:
    """Marks as people read them. Only results.json has the exact fractions."""
    if marks is None or "/" not in str(marks):
        return "" if marks is None else str(marks)
    whole, fraction = divmod(int(Fraction(marks) * 10**places + Fraction(1, 2)), 10**places)
    return f"{whole}.{fraction:0{places}}".rstrip("0").rstrip(".")
