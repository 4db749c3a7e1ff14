"""The `grade` command: add the new submissions to a quiz's records, mark all its work, and write the results.

The `Ledger` is the quiz's records, to which facts are only ever added. `derive` works the results out from them. New
files wait in `staging` until `publish` puts them in place, so a run that fails changes nothing. An export is a class
list or gradebook that was downloaded from an LMS, and an attempt is one hand-in.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace as updated_with
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from grader.grading.deriving import Derivation, derive
from grader.grading.entered import take_in_entered
from grader.grading.ledger import Ledger
from grader.grading.misfiled import misfiled, with_their_sheets
from grader.grading.policy import Fields, as_typed, changed_fields, fields_of, stated_time
from grader.grading.publishing import Grading, publish, record, revealed_data, stage
from grader.grading.withholding import reveal
from grader.lms.gradebook import fill_gradebook, grade_column
from grader.lms.roster import Roster, read_roster
from grader.lms.times import length_in
from grader.matching.assignments import check_download, check_worksheet
from grader.matching.directory import Directory
from grader.matching.receiving import Arrivals, received
from grader.matching.tables import Intent
from grader.matching.timing import overtaken_in_moodle, with_time
from grader.operations.opening import are_files_stale, working_on
from grader.reading.batch import read_batch
from grader.reading.files import File
from grader.reports import returns
from grader.scans import INSTALL, LIBRARIES
from grader.scans.archive import was_printed
from grader.store import clock
from grader.store.asking import Changed
from grader.store.facts import HandInReported, Received, Revealed, Ruled
from grader.store.folder import UPLOAD, Location, paths_in
from grader.store.origins import WEB
from problems.errors import InputError
from problems.words import counted, first_few

__all__ = ["Grading", "grade"]


def _gist(standing: HandInReported) -> tuple[object, ...]:
    """Return what matters in an LMS's report of a hand-in, for comparing two: the status, the lateness and the time."""
    return standing.status, length_in(standing.text), standing.submitted


def _learn(exports: Sequence[Roster], directory: Directory, ledger: Ledger) -> list[str]:
    """Add the accounts and statuses that the records lack. Returns those whose row a newer export has replaced."""
    people, state, outdated = [person for export in exports for person in export.people], ledger.state, []
    ledger.add(directory.learn(people))
    for person in (person for person in people if person.status):
        new = HandInReported(
            student := directory.person(person) or "", person.status, person.status_text, person.submitted
        )
        if not student or _gist(new) == _gist(state.standings.get(student, HandInReported("", ""))):
            continue
        # A report that was on record once, and has been superseded, comes from an old worksheet.
        if new.submitted and _gist(new) in map(_gist, state.former_standings.get(student, ())):
            outdated.append(student)
        else:
            ledger.add([new])
    return outdated


def _set_policy(
    ledger: Ledger,
    settings: Mapping[str, object],
    withhold: bool | None,
    all_in: bool,
    made_from: Mapping[str, str] | None,
) -> None:
    """Add the settings that were given. `made_from` has them as a form showed them, and none may have changed since."""
    policy, calendar, fields = ledger.state.policy, ledger.course.calendar, Fields()
    for setting, value in settings.items():
        if value is None:
            continue
        now = as_typed(policy, calendar)[setting]
        if made_from and made_from.get(setting, now) != now:
            words = setting.replace("_", " ")
            raise Changed(
                f"someone has set “{words}” to “{now or 'none'}” since you opened the page. Look at it again."
            )
        fields |= fields_of(setting, str(value).strip(), calendar, "--" + setting.replace("_", "-"))
    # False is --release, which also closes the quiz. Withholding the solutions later does not open it again.
    if withhold is not None:
        fields |= {"withhold": True} if withhold else {"withhold": False, "released": True}
    changed = changed_fields(policy, fields, calendar)
    if all_in:  # recorded each time, since it speaks only of the work that is due by now
        changed["all_in"] = True
    if changed:
        ledger.add([Ruled(changed, time=clock.timestamp())])


def _add_scans(ledger: Ledger, files: Sequence[File]) -> str:
    """Add the pages in these files, and return a sentence that counts them."""
    if not all(map(find_spec, LIBRARIES)):
        raise InputError(f"{files[0].name} is a scan. To read scans, {INSTALL}.")
    from grader.scans.intake import take_in

    students, state = ledger.variants.students, ledger.state
    intake = take_in(files, ledger.database, ledger.quiz, students, state.scans, state.last_run + 1)
    ledger.add(intake.facts)
    counts = {"that had come before": intake.again, "blank": intake.blank}
    passed_over = " and ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return f"Read {counted(intake.new, 'new scanned page')}" + (
        f", and passed over {passed_over}." if passed_over else "."
    )


def _sent_back(derivation: Derivation) -> Iterator[Revealed]:
    """Yield what the feedback zips reveal to each student who is in one."""
    for student, result in derivation.results.students.items():
        if returns.is_returned(result):
            yield from reveal(derivation.cases, student, revealed_data(derivation, student))


def _totals_given(derivation: Derivation, students: Iterable[str]) -> Iterator[Revealed]:
    """Yield a record of each uploaded total whose student can still hand in, by the quiz's dates or in the web app."""
    state, withholding = derivation.cases.state, derivation.withholding
    if withholding.is_closed or derivation.cases.sheet.mode != "graded":
        return
    for student in students:
        result = derivation.results.students[student]
        if result.parts and student not in state.totals_given and (withholding.open_until or result.origin.lms == WEB):
            yield Revealed(student, "", clock.timestamp(), state.last_run, is_total_only=True)


def _not_followed(
    arrivals: Arrivals, outdated: list[str], exports: Sequence[Roster], derivation: Derivation
) -> Iterator[str]:
    """Yield a warning for each way in which this run's files and the records are of different ages."""
    state, students = derivation.cases.state, derivation.results.students
    if arrivals.passed_over and state.policy.attempt == "latest":
        files = first_few([attempt.file for attempt in arrivals.passed_over], 200)
        yield (
            f"Graded before, so what has come since still counts: {files}. "
            'If a student has gone back to such a file, add "STUDENT,file:NAME" to overrides.csv.'
        )
    if outdated:
        yield f"The worksheet seems older than the last, so its status is not used for {first_few(outdated, 200)}."
    if state.standings and not any(person.status for export in exports for person in export.people):
        attempts = [fact.attempt for fact in arrivals.facts if isinstance(fact, Received)]
        new = {attempt.id for attempt in attempts if attempt.origin.lms == "moodle"}
        if again := [student for student, result in students.items() if result.attempt in new and result.notes]:
            yield (
                f"Handed in again, so give a fresh worksheet with --roster, for any lateness: {first_few(again, 200)}."
            )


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
    all_in: bool = False,
    due: str | None = None,
    late_penalty: str | float | None = None,
    grace: str | None = None,
    attempt: str | None = None,
    opens: str | None = None,
    closes: str | None = None,
    handed_in: str | None = None,
    replace: bool = False,
    add: bool = False,
    made_from: Mapping[str, str] | None = None,
    author: str | None = None,
) -> Grading:
    """Add submissions to the quiz in `folder`, and mark all its work.

    `replace` and `add` say what is meant by a table that would withdraw or alter rows which are in already.
    `all_in` says that no more files or papers will come, so that whoever has no work gets 0.
    `made_from` has the settings as a web form showed them, so that a change by someone else meanwhile is refused.
    """
    if replace and add:
        raise InputError("a table either replaces earlier rows or adds to them. Give --replace or --add, not both.")
    intent: Intent = "replace" if replace else "add" if add else None
    paths = paths_in(submissions)
    with working_on(folder) as (ledger, staging):
        variants, state, calendar = ledger.variants, ledger.state, ledger.course.calendar
        if are_files_stale(ledger):  # an earlier command was stopped before it had written the notebooks
            from grader.operations.issuing import finish_writing

            finish_writing(ledger, staging)

        # Record the dates and rules that were given.
        dates = {"opens": opens, "due": due, "closes": closes}
        settings = {**dates, "late_penalty": late_penalty, "grace": grace, "attempt": attempt}
        ledger.hand_in_saved_work()  # under the dates as they were, for time that had ended stays ended
        _set_policy(ledger, settings, withhold, all_in, made_from)

        # Read the files, and check that they belong to this quiz.
        usual_column = ledger.course.settings.id_column
        exports = [read_roster(Path(path), id_column, usual_column) for path in (roster, gradebook) if path]
        column = grade_column(exports[-1], variants.sheet, gradebook_column) if gradebook else None
        takes_scans = was_printed(ledger.database, ledger.quiz)
        parts, replaced_parts = variants.sheet.parts, variants.replaced_parts()
        attempts, scans = read_batch(paths, ledger.folder, parts, id_column, takes_scans, replaced_parts)
        attempts = with_their_sheets(variants, attempts)  # a table's row may give the code of a spare sheet
        variants.draw_for(variants.students if attempts or scans else ())
        directory = Directory(variants.key.students, state.accounts)
        for export in exports:
            check_worksheet(export, chain(state.attempts.values(), attempts), directory)
        if not any(export.lms == "moodle" for export in exports):
            check_download(attempts, state, directory)

        # Record what is new in them.
        reports_before = dict(state.standings)
        outdated = _learn(exports, directory, ledger)
        if handed_in is not None:
            attempts = with_time(attempts, stated_time(handed_in, "--handed-in", calendar), state, directory)
        # `misfiled` doubts a table's row whose answers fit another student, column or quiz.
        arrivals = received(
            state, attempts, directory, ledger.cases().counting, intent, doubts=partial(misfiled, variants, directory)
        )
        ledger.add(arrivals.facts)
        newly_reported = [
            student for student, report in state.standings.items() if report != reports_before.get(student)
        ]
        ledger.add(list(overtaken_in_moodle(newly_reported, state, directory, calendar)))
        scanned = [_add_scans(ledger, scans)] if scans else []
        ledger.apply_overrides()
        ledger.hand_in_saved_work()
        # Excusals and grades that teachers have typed into the gradebook itself.
        entered = [] if column is None else take_in_entered(ledger, exports[-1], column, directory)

        # Mark everything, and write the results and the files for the LMS.
        derivation = derive(ledger, staging, pages=feedback)
        results = derivation.results
        upload = None
        if column is not None:
            upload = fill_gradebook(
                exports[-1],
                column,
                results,
                directory.person,
                directory.other_name,
                derivation.withholding.with_more_time,
            )
            staging.write(UPLOAD, upload.content)
            ledger.add(_totals_given(derivation, upload.students))
        zips = returns.write_zips(results, staging) if feedback and (feedback_zip or gradebook) else []
        ledger.add(list(_sent_back(derivation)) if zips else [])
        grading = stage(ledger, staging, derivation)
        grading.notices[:0] = [*scanned, *entered]
        grading.notices.extend(_not_followed(arrivals, outdated, exports, derivation))
        if feedback and (feedback_zip or zips) and (left_out := returns.left_out(results)):
            grading.notices.append(f"In no feedback zip: {first_few(left_out, 200)}.")
        staging.check_free()
        what = " ".join(filter(None, ("grade", intent and f"--{intent}", first_few([path.name for path in paths], 3))))
        publish(ledger, staging, record(ledger, what, author, grading.changed), author, feedback)
    return updated_with(grading, upload=upload, zips=zips)
