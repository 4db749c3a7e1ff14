"""`history`: how one student's marks came about, by playing the records through."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from fractions import Fraction
from os import PathLike
from pathlib import Path
from textwrap import shorten

from grader.grading.cases import Cases
from grader.grading.ledger import Ledger
from grader.grading.overrides import student_named
from grader.grading.policy import described, spoken
from grader.lms.times import in_words
from grader.matching.owners import owner_of
from grader.store import facts
from grader.store.facts import CHECKED, EVERYONE, EXCUSED, EXTENSION, FILE, NOBODY, ON_TIME, Decision, Fact
from grader.store.records import undone_in
from grader.store.results import Policy, Result, Submission, decimal

_WORDS = {CHECKED: "the marks are checked", ON_TIME: "lateness is waived", EXCUSED: "excused from this quiz"}


@dataclass(frozen=True)
class Event:
    change: int
    time: str
    author: str
    command: str
    text: str
    undone: bool


@dataclass(frozen=True)
class History:
    student: str
    events: list[Event]
    result: Result  # as it stands now
    out_of: str


def _decided(decision: Decision) -> str:
    if decision.part.startswith(FILE):
        whose = "set aside" if decision.student == NOBODY else f"given to {decision.student}"
        text = f"{decision.part.removeprefix(FILE)} is {whose}"
    elif decision.part == EXTENSION:
        until = decision.until
        length = until.isdecimal() and f"of {in_words(timedelta(seconds=int(until)))}"
        text = f"an extension {length or (until and f'until {spoken(until)}')}".strip()
    elif decision.part in _WORDS:
        text = _WORDS[decision.part]
    else:
        share = decision.share and f"{decimal(100 * Fraction(decision.share))}% of its marks"
        text = f"{decision.part} gets {share or 'a comment'}" + (
            f", for the answer {shorten(decision.about, 200)}" if decision.about else ""
        )
    text += ", for everyone" * (decision.student == EVERYONE) + f" (“{decision.comment}”)" * bool(decision.comment)
    return f"{'Taken back' if decision.taken_back else 'Decided'}: {text}."


def _ruled(policy: Policy) -> str:
    solutions = "withheld" if policy.withhold else "released" if policy.released else "shown once they can help nobody"
    return f"Policy: {described(policy)}, solutions {solutions}."


def _arrival(submission: Submission, again: bool) -> str:
    origin = submission.origin
    details = [f"handed in {origin.time.replace('T', ' ')}" * bool(origin.time), "late" * origin.late, submission.fault]
    said = ", ".join(filter(None, (*details, submission.doubt.rstrip("."))))
    return f"{'Read again' if again else 'Received'}: {submission.file}" + f" ({said})" * bool(said) + "."


class _Teller:
    def __init__(self, student: str, cases: Cases, given: set[str | None]) -> None:
        self.student, self.directory, self.given = student, cases.directory, given
        self.files: dict[str, str] = {}

    def lines(self, fact: Fact) -> Iterator[str]:
        match fact:
            case facts.Received(submission):
                owner = owner_of(submission, self.directory)
                if self.student in (owner.student, *owner.suspects) or submission.id in self.given:
                    yield _arrival(submission, submission.id in self.files)
                    self.files[submission.id] = submission.file
            case facts.Withdrawn(gone) if gone in self.files:
                yield f"Withdrawn, as it was corrected or cleared: {self.files.pop(gone)}."
            case Decision() if fact.student in (self.student, EVERYONE) or fact.about in self.files:
                yield _decided(fact)
            case facts.Ruled(policy):
                yield _ruled(policy)
            case facts.MadeUp(self.student, due):
                yield f"A make-up was issued, {f'due {spoken(due)}' if due else 'with no due date'}."
            case facts.Standing(self.student, status, text):
                yield f"The LMS's export says: {text or status}."
            case facts.Packed(self.student):
                yield "Solutions were packed for this student."
            case facts.Appealed(self.student, part, text):
                yield f"They asked for a second look at {part}: “{shorten(text, 500)}”"
            case facts.Rekeyed(replaced):
                yield f"The key was replaced. The old one is {replaced}."


def history(folder: str | PathLike[str], student: str) -> History:
    """Everything in the records that bears on this student, oldest first, and their result now."""
    ledger = Ledger(Path(folder))
    cases, undone = ledger.cases(), undone_in(ledger.changes)
    student = student_named(student, cases.directory)
    decisions = (fact for change in ledger.changes for fact in change.facts if isinstance(fact, Decision))
    teller = _Teller(student, cases, {e.about for e in decisions if e.student == student and e.part.startswith(FILE)})
    events: list[Event] = []
    for change in ledger.changes:
        lines = [line for fact in change.facts for line in teller.lines(fact)]
        lines += ["That change was taken back."] * any(event.change == change.undoes for event in events)
        heading = change.number, change.time, change.author, change.what
        events += [Event(*heading, line, change.number in undone) for line in lines]
    return History(student, events, cases.judge(student)[0], str(ledger.keys.key.worth))
