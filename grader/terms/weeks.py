"""One quiz as the term sees it. It is worked out from the records, so it is never older than they are."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Literal, NamedTuple

from grader.grading.cases import Cases
from grader.grading.deriving import derive
from grader.grading.desk import WEB
from grader.grading.ledger import Ledger
from grader.grading.policy import instant
from grader.grading.run import apply_overrides
from grader.store.facts import EVERYONE, State
from grader.store.folder import OVERRIDES, RESULTS, Staging
from grader.store.key import Key
from grader.store.results import Result, Results
from problems.words import some


class Score(NamedTuple):
    """`share` is None unless it counts. A student is `absent` from a quiz that they were not issued."""

    state: Literal["graded", "missing", "excused", "absent", "review", "open"]
    share: Fraction | None = None

    @property
    def is_settled(self) -> bool:
        return self.state not in ("review", "open")


ABSENT = Score("absent")


@dataclass(frozen=True)
class Week:
    folder: Path
    key: Key
    results: Results
    scores: dict[str, Score]  # by this quiz's own ids
    accounts: dict[str, dict[str, str]]
    notices: list[str]


def _awaits_release(state: State) -> bool:
    """With no due date, the web app takes work until the release, and it grades whenever staff look."""
    has_no_end = not (state.policy.due or state.policy.released)
    return has_no_end and any(each.origin.lms == WEB for each in state.submissions.values())


def _open_for(cases: Cases) -> Callable[[str], bool]:
    state = cases.state
    decisions = (each for student, own in state.decisions.items() if student != EVERYONE for each in own.values())
    if not (state.submissions or any(each.share is not None for each in decisions)):
        return lambda _: True  # its download has still to be graded
    # Otherwise a graded download is the only sign that a quiz with no due date is over.
    return cases.is_open if state.policy.due or _awaits_release(state) else cases.has_more_time


def _score(result: Result, results: Results, is_open: bool) -> Score:
    if result.status == "excused" or results.out_of == "0":
        return Score("excused")
    if is_open:
        return Score("open")
    if result.status == "review" or (result.status == "missing" and results.unidentified):
        return Score("review")
    return Score(result.status, Fraction(result.total or 0) / Fraction(results.out_of))


def _notices(ledger: Ledger, cases: Cases, results: Results, scores: dict[str, Score]) -> list[str]:
    folder, said = ledger.folder, []
    if ledger.added:
        said.append(f"{folder / OVERRIDES} has changed. That is counted here; `kmquiz grade {folder}` records it.")
    if _awaits_release(cases.state):
        said.append(f"{folder} has no due date, so it is open in the web app until `kmquiz grade {folder} --release`.")
    if results.unidentified and any(result.status == "missing" for result in results.students.values()):
        said.append(
            f"In {folder}, nobody is missing for sure until each file in review.csv has an owner or is set aside."
        )
    if (folder / RESULTS).exists():
        graded = datetime.fromtimestamp((folder / RESULTS).stat().st_mtime).astimezone()
        dues = {student: cases.due(student) for student, score in scores.items() if score.state == "missing"}
        if early := [student for student, due in dues.items() if due and graded < instant(due)]:
            said.append(f"{folder} was last graded before it was due, so work may have come since from {some(early)}.")
    return said


def week_in(folder: Path) -> Week:
    """Nothing is written."""
    ledger = Ledger(folder)
    apply_overrides(ledger)
    derivation = derive(ledger, Staging(folder, folder), pages=False)
    cases, results = derivation.cases, derivation.results
    is_open = _open_for(cases)
    scores = {s: _score(result, results, is_open(s)) for s, result in results.students.items()}
    notices = _notices(ledger, cases, results, scores)
    return Week(folder, ledger.keys.key, results, scores, cases.directory.accounts, notices)
