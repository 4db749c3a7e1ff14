"""`history`: what has changed in a course or a quiz, or how one student's marks came about.

A quiz's records are a log of changes, each of which holds facts (grader/store/facts.py). This module puts those facts
in words, such as "Decided: q2 gets 50% of its marks." `students_history` picks out the facts that bear on one student,
and `change_log` lists what staff have done.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from fractions import Fraction
from textwrap import shorten

from grader.grading.cases import Cases
from grader.grading.ledger import Ledger
from grader.grading.overrides import student_named
from grader.grading.policy import described
from grader.lms.times import in_words
from grader.matching.owners import owner_of
from grader.operations.opening import issued_ledger, open_course, open_quiz, quiz_named_by
from grader.store import facts
from grader.store.changes import WHOLE_COURSE, Change, Moved, read_changes, undone_in
from grader.store.clock import Calendar
from grader.store.facts import CHECKED, EVERYONE, EXCUSED, EXTENSION, EXTRA_TIME, FILE, NOBODY, ON_TIME, Decision, Fact
from grader.store.folder import Location
from grader.store.results import Attempt, Result, decimal
from grader.store.scans import Page
from grader.store.state import State
from problems.words import counted, first_few

_WORDS = {CHECKED: "the marks are checked", ON_TIME: "lateness is waived", EXCUSED: "excused from this quiz"}
MOST_DECISIONS = 5  # how many of one change's decisions are listed one by one


@dataclass(frozen=True)
class Event:
    """One line of a student's history, with the change that it was part of."""

    change: int
    time: str
    author: str
    command: str
    text: str
    undone: bool


@dataclass(frozen=True)
class History:
    """One student's history in one quiz."""

    student: str
    events: list[Event]
    result: Result  # as it stands now
    out_of: str
    calendar: Calendar


@dataclass(frozen=True)
class ChangeEntry:
    """One change that staff made, as the history lists it."""

    change: Change
    quiz: str  # empty for a change to the whole course
    lines: list[str]
    undone: bool

    @property
    def moved(self) -> Moved:
        """Return the students whose total moved. Marks can also move between parts and leave the total as it was."""
        return {student: (old, new) for student, (old, new) in self.change.moved.items() if old != new}

    @property
    def first_marked(self) -> list[str]:
        return [student for student, (old, _) in self.change.moved.items() if old is None]


@dataclass(frozen=True)
class ChangeLog:
    """A quiz's changes, with the calendar by which their times are shown."""

    entries: list[ChangeEntry]  # oldest first
    calendar: Calendar


def _more_time(decision: Decision, calendar: Calendar) -> str:
    """Return an extension or extra time in words. It is stored as a percentage, a number of seconds or an end."""
    what = "an extension" if decision.part == EXTENSION else "extra time"
    until = decision.until
    if until.endswith("%"):
        return f"{what} of {until}"
    if until.isdecimal():
        return f"{what} of {in_words(timedelta(seconds=int(until)))}"
    return f"{what} until {calendar.spoken(until)}" if until else what


def _decided(decision: Decision, calendar: Calendar) -> str:
    """Return a decision as one sentence."""
    if decision.part.startswith(FILE):
        whose = "set aside" if decision.student == NOBODY else f"given to {decision.student}"
        text = f"{decision.part.removeprefix(FILE)} is {whose}"
    elif decision.part in (EXTENSION, EXTRA_TIME):
        text = _more_time(decision, calendar)
    elif decision.part in _WORDS:
        text = _WORDS[decision.part]
    elif decision.transcript is not None:
        text = f"{decision.part} on paper says {shorten(decision.transcript, 200) or 'nothing'}"
    elif decision.taken_back and decision.row is None:  # taken back on a web page, and not by deleting a row
        text = f"the last decision on {decision.part}"
    else:
        share = decision.share and f"{decimal(100 * Fraction(decision.share))}% of its marks"
        text = f"{decision.part} gets {share or 'a comment'}"
        text += f", for the answer “{shorten(decision.about, 200)}”" if decision.about else ""
    text += ", for everyone" if decision.student == EVERYONE else ""
    text += f" (“{decision.comment}”)" if decision.comment else ""
    return f"{'Taken back' if decision.taken_back else 'Decided'}: {text}."


def _arrival(attempt: Attempt, again: bool, calendar: Calendar) -> str:
    """Return the sentence for an attempt that came in or, with `again`, was read again."""
    origin, how = attempt.origin, "last saved" if attempt.channel == "saved" else "handed in"
    details = (origin.time and f"{how} {calendar.spoken(origin.time)}", "late" if origin.late else "", attempt.fault)
    remarks = ", ".join(filter(None, (*details, attempt.doubt.rstrip("."))))
    return f"{'Read again' if again else 'Received'}: {attempt.file}" + (f" ({remarks})." if remarks else ".")


def _placed(page: Page) -> str:
    return f"{page.source} is {'set aside' if page.is_set_aside else f'page {page.number} of {page.student}'}."


def _for_the_class(fact: Fact, calendar: Calendar) -> Iterator[str]:
    """Yield the line for a fact that bears on every student."""
    match fact:
        case facts.Ruled(fields) if fields:
            # The fact has only the fields that it set, so they are applied to an empty state to get a policy to
            # describe.
            state = State()
            state.apply([fact])
            yield f"Policy: {described(state.policy, calendar, fields)}."
        case facts.Revised(number, meant):
            yield f"Revision {number} of the quiz was issued" + (f" ({meant})." if meant else ".")
        case facts.Reworded(part, _, place, text, share):
            yield f"Item {place + 1} of {part}'s rubric is now “{text}”, for {decimal(100 * Fraction(share))}%."


def _made_up(fact: facts.MadeUp, calendar: Calendar) -> str:
    return f"A make-up was issued, {f'due {calendar.spoken(fact.due)}' if fact.due else 'with no due date'}."


class _StudentsStory:
    """An account of the facts that bear on one student. `given` are the files that a TA has ever given to them."""

    def __init__(self, student: str, cases: Cases, given: set[str | None]) -> None:
        self.student, self.directory, self.calendar, self.given = student, cases.directory, cases.calendar, given
        self.files: dict[str, str] = {}  # the names of their attempts so far, by id
        self.scans, self.pages = cases.state.scans, set[str]()

    def _has_had(self, page: Page) -> bool:
        """Return whether this scanned page is the student's, or has been."""
        if self.scans.owner_of(page) == self.student:
            self.pages.add(page.digest)
        return page.digest in self.pages

    def lines(self, fact: Fact) -> Iterator[str]:
        """Yield the sentences about a fact, if it concerns this student. Facts must come in order."""
        match fact:
            case facts.Received(attempt):
                owner = owner_of(attempt, self.directory)
                if self.student in (owner.student, *owner.suspects) or attempt.id in self.given:
                    yield _arrival(attempt, attempt.id in self.files, self.calendar)
                    self.files[attempt.id] = attempt.file
            case facts.Scanned(page) if self._has_had(page):
                yield f"Received: page {page.number} of their sheet, from {page.source}."
            case facts.Placed(page) if self._has_had(page):
                yield _placed(page)
            case facts.Withdrawn(gone) if gone in self.files:
                yield f"Withdrawn, as it was corrected or cleared: {self.files.pop(gone)}."
            case Decision() if fact.student in (self.student, EVERYONE) or fact.about in self.files:
                yield _decided(fact, self.calendar)
            case facts.MadeUp(self.student):
                yield _made_up(fact, self.calendar)
            case facts.Started(self.student, as_notebook=True):
                yield "They downloaded their notebook."
            case facts.Started(self.student):
                yield "They opened their questions."
            case facts.HandInReported(self.student, status, text):
                yield f"The LMS's export says: {text or status}."
            case facts.Revealed(self.student, is_total_only=True):
                yield "Their total was put in an upload for the LMS, while they could still answer."
            case facts.Revealed(self.student):
                yield "Feedback was shown to them, or packed for them."
            case facts.Appealed(self.student, part, text):
                yield f"They asked for a second look at {part}: “{shorten(text, 500)}”"
            case facts.Revised(1):  # the first issue is no news
                pass
            case _:
                yield from _for_the_class(fact, self.calendar)


def students_history(ledger: Ledger, student: str) -> History:
    """Return everything in a quiz's records that bears on this student, oldest first, and their result now."""
    ledger.hand_in_saved_work()
    cases, undone = ledger.cases(), undone_in(ledger.changes)
    student = student_named(student, cases.directory)
    decisions = (fact for change in ledger.changes for fact in change.facts if isinstance(fact, Decision))
    given = {decision.about for decision in decisions if decision.student == student and decision.part.startswith(FILE)}
    story, events = _StudentsStory(student, cases, given), list[Event]()
    for change in ledger.changes:
        lines = [line for fact in change.facts for line in story.lines(fact)]
        if any(event.change == change.undoes for event in events):
            lines.append("That change was taken back.")
        old, new = change.moved.get(student, (None, None))
        if old is not None and old != new:
            lines.append(f"Their total moved from {decimal(old)} to {decimal(new) or 'none'}.")
        heading = change.number, change.time, change.author, change.what
        events += [Event(*heading, line, change.number in undone) for line in lines]
    return History(student, events, cases.judge(student)[0], str(cases.sheet.worth), cases.calendar)


def lines_of(change: Change, calendar: Calendar) -> list[str]:
    """Return what a change did, in a few lines."""
    lines = [line for fact in change.facts for line in _for_the_class(fact, calendar)]
    received = [fact for fact in change.facts if isinstance(fact, facts.Received)]
    withdrawn = [fact for fact in change.facts if isinstance(fact, facts.Withdrawn)]
    lines += [f"Received or read again: {counted(len(received), 'attempt')}."] if received else []
    scanned = sum(isinstance(fact, facts.Scanned) for fact in change.facts)
    placed = [fact.page for fact in change.facts if isinstance(fact, facts.Placed)]
    lines += [f"{counted(scanned, 'scanned page')} came in."] if scanned else []
    lines += map(_placed, placed) if len(placed) <= MOST_DECISIONS else [f"{len(placed):,} scanned pages were sorted."]
    lines += [f"Withdrawn: {counted(len(withdrawn), 'earlier row')}."] if withdrawn else []
    lines += [f"{fact.student}: {_made_up(fact, calendar)}" for fact in change.facts if isinstance(fact, facts.MadeUp)]
    decisions = [fact for fact in change.facts if isinstance(fact, Decision)]
    lines += [f"{decision.student}: {_decided(decision, calendar)}" for decision in decisions[:MOST_DECISIONS]]
    others = [decision.student for decision in decisions[MOST_DECISIONS:]]
    return [*lines, f"And decisions for {first_few(others)}."] if others else lines


def entries_of(changes: list[Change], quiz: str, calendar: Calendar) -> list[ChangeEntry]:
    """Return the changes that staff made. What students did is in each one's own history."""
    undone = undone_in(changes)
    by_staff = (
        change
        for change in changes
        if change.undoable or change.undoes or any(isinstance(fact, facts.Revised) for fact in change.facts)
    )
    return [ChangeEntry(change, quiz, lines_of(change, calendar), change.number in undone) for change in by_staff]


def change_log(folder: Location) -> ChangeLog:
    """Return the changes that staff made to the quiz in this folder, or to the whole course, oldest first."""
    course = open_course(folder)
    named, calendar = quiz_named_by(course, folder), course.calendar
    entries = [
        ChangeEntry(change, quiz="", lines=[], undone=False) for change in read_changes(course.database, WHOLE_COURSE)
    ]
    for quiz in course.quizzes() if named is None else [named]:
        entries += entries_of(issued_ledger(course, quiz).changes, quiz if named is None else "", calendar)
    return ChangeLog(sorted(entries, key=lambda entry: entry.change.number), calendar)


def history(folder: Location, student: str | None = None) -> History | ChangeLog:
    """Return one student's history in a quiz or, with no student, the changes that staff made to a quiz or course."""
    return change_log(folder) if student is None else students_history(open_quiz(folder), student)
