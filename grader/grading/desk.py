"""A quiz folder for a long-running program: one student at a time, safe beside other processes and the commands.

Nothing here writes `results/`. The next `grade` does that, from the same records.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from os import PathLike
from pathlib import Path
from threading import RLock

from msgspec.structs import replace

from grader.grading.cases import Cases
from grader.grading.deciding import about_a_file, about_a_part
from grader.grading.ledger import Ledger
from grader.grading.policy import extension_of
from grader.grading.withholding import Withholding
from grader.matching.receiving import next_run
from grader.reports.feedback import Withheld
from grader.store.answers import Answer
from grader.store.facts import (
    ALLOWANCES,
    CHECKED,
    EVERYONE,
    EXTENSION,
    FILE,
    LASTING,
    NOBODY,
    ON_TIME,
    Decision,
    Fact,
    Received,
)
from grader.store.ids import digest_of
from grader.store.key import Key, Questions, questions_of
from grader.store.origins import Origin
from grader.store.records import Change, Lookout, Pen
from grader.store.results import Policy, Result, Submission
from problems.errors import InputError, unknown

WEB, HAND_IN, TYPED = "web", "hand in", "typed answers"


class Changed(InputError):
    """The item is no longer what the decider saw."""


@dataclass(frozen=True)
class View:
    result: Result
    questions: Questions  # that the work is marked against: they hold the key
    tokens: dict[str, str]  # for each part, `checked` and each allowance: what `decide` takes as `seen`


class Desk:
    """Every call first catches up with what others have recorded. Threads may share one."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._ledger, self._lock = Ledger(Path(folder)), RLock()
        self._cases = self._ledger.cases()
        self._withholding: Withholding | None = None
        self._lookout = Lookout(self._ledger.records.path)
        self._seen: object = None  # the version of the records that has been followed

    @contextmanager
    def _fresh(self, pen: Pen | None = None) -> Iterator[Cases]:
        with self._lock:
            ledger = self._ledger
            last, version = ledger.changes[-1].number if ledger.changes else 0, None if pen else self._lookout.version()
            new = (pen or ledger.records).changes(last) if version is None or version != self._seen else []
            if new or not ledger.keys.is_current():
                self._follow(new)
            self._seen = version
            yield self._cases

    def _follow(self, new: Sequence[Change]) -> None:
        """Hand-ins and notes of what was shown come by the thousand, and leave the rest of the view as it is."""
        ledger = self._ledger
        ledger.keep_owners(self._cases)
        ledger.catch_up(new)
        if ledger.keys is not self._cases.keys or not all(map(_is_small, new)):
            self._cases, self._withholding = ledger.cases(), None
            return
        for fact in (fact for change in new for fact in change.facts if isinstance(fact, Received)):
            self._cases.take_in(fact.submission)
            self._withholding = None

    def reading(self) -> AbstractContextManager[Cases]:
        """The records as they are now. Other threads wait meanwhile."""
        return self._fresh()

    @property
    def changes(self) -> list[Change]:
        with self._fresh():
            return list(self._ledger.changes)

    @property
    def has_unshown(self) -> bool:
        """Whether `results/` is behind the records."""
        with self._fresh():
            return self._ledger.has_unshown

    def record(
        self, what: str, author: str, facts: Callable[[Cases], Sequence[Fact]], lasting: bool = False
    ) -> Change | None:
        """Work out facts from the records while nobody else can write, and add them as one change, durably."""
        with self._lock, self._ledger.records.writing() as pen, self._fresh(pen) as cases:
            new = facts(cases)
            return pen.add(what, author, new, lasting=lasting) if new else None

    @property
    def key(self) -> Key:
        """Without anyone's questions."""
        with self._fresh() as cases:
            return cases.keys.key

    @property
    def policy(self) -> Policy:
        with self._fresh() as cases:
            return cases.state.policy

    def questions(self, student: str) -> Questions:
        """As issued now. They hold the key."""
        with self._fresh() as cases:
            return questions_of(cases.keys.stored(student))

    def view(self, student: str) -> View:
        with self._fresh() as cases:
            return View(*cases.judge(student), _tokens(cases, student))

    def withheld(self, student: str) -> Withheld:
        with self._fresh() as cases:
            if self._withholding is None or self._withholding.has_lapsed:
                self._withholding = Withholding(cases)
            return self._withholding.of(student)

    def release_to(self, student: str) -> Withheld:
        """Call this before showing feedback: a later attempt then goes to review, if any solution was shown."""
        with self._fresh() as cases:
            withheld, key = self.withheld(student), cases.keys.key
            if (
                key.mode == "graded"
                and student not in cases.state.packed
                and len(withheld.solutions) < len(key.outline)
            ):
                self.record("feedback shown", student, lambda now: [now.packed(student)])
            return withheld

    def hand_in(
        self,
        student: str,
        work: Mapping[str, str] | Submission,
        variant: str = "",
        sent: datetime | None = None,
        by: str = "",
    ) -> Submission:
        """Typed answers by part, with the variant that they were for, or a notebook as `read_submission` gives it.

        It is on the disk when this returns, and no `undo` takes it back. Its `id` and `origin.time` make the receipt.
        """
        time = (sent or datetime.now()).astimezone().isoformat(timespec="seconds")
        if not isinstance(work, Submission):
            answers = {name: Answer(work.get(name, "").strip(), in_cell=False) for name in self.key.parts}
            work = Submission(TYPED, variant=variant, answers=answers)

        def arrival(cases: Cases) -> list[Fact]:
            if student not in cases.keys.key.students:
                raise InputError(f'unknown student "{student}".')
            run = next_run(cases.state)
            named = replace(
                work, file=f"{WEB}/{student}/{run}/{work.file}", origin=Origin(WEB, ids=(student,), time=time)
            )
            return [Received(replace(named, id=digest_of(named), run=run, key=cases.keys.replaced))]

        change = self.record(HAND_IN, by or student, arrival, lasting=True)
        fact = change.facts[0] if change else None
        assert isinstance(fact, Received)
        return fact.submission

    def decide(self, author: str, *decisions: tuple[Decision, str | None]) -> None:
        """Each comes with its token from `view`. If any item has changed since, this raises `Changed` and makes none.

        Give a decision's student, part, share and comment, or `taken_back`. One about a file or everyone has no token.
        An extension's `until` is as a person types it.
        """
        self.record("decide", author, lambda cases: [_pinned(cases, *each) for each in decisions])


def _is_small(change: Change) -> bool:
    return change.what == HAND_IN or (not change.undoes and all(isinstance(fact, LASTING) for fact in change.facts))


def _tokens(cases: Cases, student: str) -> dict[str, str]:
    case, questions = cases.of(student), cases.keys.places[student].digest
    seen = digest_of(questions, case.submission, case.concerns)
    names = (*cases.keys.key.parts, CHECKED, *ALLOWANCES)
    return {name: digest_of(seen, case.own.get(name), case.shared.get(name)) for name in names}


def _pinned(cases: Cases, said: Decision, token: str | None) -> Decision:
    key, is_file = cases.keys.key, said.part.startswith(FILE)
    if said.student not in key.students and said.student != (NOBODY if is_file else EVERYONE):
        raise InputError(f'unknown student "{said.student}".')
    if is_file:
        return said if said.taken_back else about_a_file(said, [cases])
    if said.part not in (names := (*key.parts, *([ON_TIME] if said.student == EVERYONE else [CHECKED, *ALLOWANCES]))):
        raise unknown("part", said.part, names)
    if said.share is not None and not 0 <= Fraction(said.share) <= 1:
        raise InputError(f"a share of the marks must be from 0 to 1, not {said.share}.")
    if said.student != EVERYONE and token != _tokens(cases, said.student)[said.part]:
        raise Changed(f"{said.student}'s {said.part} has changed since you saw it. Look at it again.")
    if said.part == EXTENSION and not said.taken_back:
        said = replace(said, until=extension_of(said.until))
    return about_a_part(replace(said, share=said.share and str(Fraction(said.share)), row=None), cases)
