"""`grade`: record what is new, and derive the results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace as updated_with
from pathlib import Path

from msgspec.structs import replace

from grader.grading.deriving import Derivation, derive
from grader.grading.ledger import Ledger
from grader.grading.overrides import new_decisions, read_rows, taken_back
from grader.grading.policy import stated_time, updated
from grader.grading.publishing import Grading, commit, stage
from grader.lms.gradebook import fill_gradebook, grade_column
from grader.lms.roster import Roster, read_roster
from grader.lms.times import length_in
from grader.matching.directory import Directory
from grader.matching.receiving import Arrivals, received
from grader.reading.batch import read_batch
from grader.reports import returns
from grader.store.facts import Packed, Received, Ruled, Standing
from grader.store.folder import UPLOAD, Location, changing, paths_in
from grader.store.key import require_key
from grader.store.results import Submission
from grader.workers import same_workers
from problems.errors import InputError
from problems.words import some

__all__ = ["Grading", "grade"]


def _gist(standing: Standing) -> tuple[object, ...]:
    return standing.status, length_in(standing.text), standing.submitted


def _learn(exports: Sequence[Roster], directory: Directory, ledger: Ledger) -> list[str]:
    """Add the accounts and statuses that the records lack. Returns those whose row a newer export has replaced."""
    people, state, outdated = [person for export in exports for person in export.people], ledger.state, []
    ledger.add(directory.learn(people))
    for person in (each for each in people if each.status):
        new = Standing(student := directory.person(person) or "", person.status, person.status_text, person.submitted)
        if not student or _gist(new) == _gist(state.standings.get(student, Standing("", ""))):
            continue
        if new.submitted and _gist(new) in map(_gist, state.former_standings.get(student, ())):
            outdated.append(student)
        else:
            ledger.add([new])
    return outdated


def _timed(submissions: list[Submission], time: str | None) -> list[Submission]:
    """A time that an LMS recorded stands."""
    if time is None:
        return submissions
    if not submissions:
        raise InputError("--handed-in gives the time of the files in the same command. Name them too.")
    stated = stated_time(time, "--handed-in")
    return [
        each if each.origin.time else replace(each, origin=replace(each.origin, time=stated, unclear_time=""))
        for each in submissions
    ]


def apply_overrides(ledger: Ledger) -> None:
    key, state, coming = ledger.keys.key, ledger.state, ledger.cases()
    rows = read_rows(ledger.folder, key, state, coming.directory)
    # Whose each file is comes first: a row that gives a file to a student may come with rows that mark it.
    files = [row for row in rows if ":" in row.said.part]
    moves = [*taken_back(rows, state), *new_decisions(files, key, state, lambda: ledger.last_shown, coming)]
    seen = ledger.shown_with([each for each in moves if ":" in each.part])
    ledger.add(moves)
    ledger.add(new_decisions(rows, key, state, seen, ledger.cases()))


def _packed(derivation: Derivation) -> Iterator[Packed]:
    cases, everything = derivation.cases, len(derivation.cases.keys.key.outline)
    for student, result in derivation.results.students.items():
        held = derivation.withheld.get(student)
        has_solutions = returns.is_returned(result) and not (held and len(held.solutions) == everything)
        if has_solutions and student not in cases.state.packed and cases.keys.key.mode == "graded":
            yield cases.packed(student)


def _not_followed(
    arrivals: Arrivals, outdated: list[str], exports: Sequence[Roster], derivation: Derivation
) -> Iterator[str]:
    """Where this run's files and the records are of different ages."""
    state, students = derivation.cases.state, derivation.results.students
    if arrivals.passed_over and state.policy.attempt == "latest":
        files = some([each.file for each in arrivals.passed_over], 200)
        yield (
            f"Graded before, so what has come since still counts: {files}. "
            'If a student has gone back to such a file, add "STUDENT,file:NAME" to overrides.csv.'
        )
    if outdated:
        yield f"The worksheet seems older than the last, so its status is not used for {some(outdated, 200)}."
    if state.standings and not any(person.status for export in exports for person in export.people):
        new = {
            e.submission.id for e in arrivals.facts if isinstance(e, Received) and e.submission.origin.lms == "moodle"
        }
        if again := [s for s, result in students.items() if result.attempt in new and result.notes]:
            yield f"Handed in again, so give a fresh worksheet with --roster, for any lateness: {some(again, 200)}."


def grade(
    folder: Location,
    *submissions: Location | Iterable[Location],
    feedback: bool = True,
    gradebook: Location | None = None,
    gradebook_column: str | None = None,
    roster: Location | None = None,
    id_column: str | None = None,
    feedback_zip: bool = False,
    withhold: bool | None = None,
    due: str | None = None,
    late_penalty: str | float | None = None,
    grace: str | None = None,
    attempt: str | None = None,
    handed_in: str | None = None,
    author: str | None = None,
) -> Grading:
    """Add submissions to the records in `folder`, and mark them against its key."""
    folder = Path(folder)
    paths = paths_in(submissions)
    require_key(folder)
    with changing(folder) as staging, same_workers():
        ledger = Ledger(folder)
        key, state = ledger.keys.key, ledger.state
        policy = updated(state.policy, withhold, due, late_penalty, grace, attempt)
        ledger.add([Ruled(policy)] if policy != state.policy else [])
        exports = [read_roster(Path(path), id_column, key.id_column) for path in (roster, gradebook) if path]
        column = grade_column(exports[-1], key, gradebook_column) if gradebook else None
        directory = Directory(key.students, state.accounts)
        outdated = _learn(exports, directory, ledger)
        batch = _timed(read_batch(paths, folder, key.parts, id_column), handed_in)
        arrivals = received(state, batch, directory, ledger.keys.replaced, ledger.cases().counting)
        ledger.add(arrivals.facts)
        apply_overrides(ledger)

        derivation = derive(ledger, staging, feedback)
        results = derivation.results
        upload = None if column is None else fill_gradebook(exports[-1], column, results, directory.person)
        if upload:
            staging.write(UPLOAD, upload.content)
        zips = returns.write_zips(results, staging) if feedback and (feedback_zip or gradebook) else []
        ledger.add(_packed(derivation) if zips else [])
        grading = stage(ledger, staging, derivation)
        grading.notices.extend(_not_followed(arrivals, outdated, exports, derivation))
        if feedback and (feedback_zip or zips) and (left_out := returns.left_out(results)):
            grading.notices.append(f"In no feedback zip: {some(left_out, 200)}.")
        commit(ledger, staging, " ".join(["grade", some([path.name for path in paths], 3)]).strip(), author, feedback)
    return updated_with(grading, upload=upload, zips=zips)
