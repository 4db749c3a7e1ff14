"""Work out the whole class's results, and their feedback pages.

Each result is kept with its basis, which is a digest of all that it depends on. Only a student whose basis has changed
since the last run is marked again.

`derive` is the way in. `_planned` finds who must be marked, any code of theirs is run, and `_graded` marks them in
batches, in worker processes if there are enough of them. Pages are written to a `Staging`, which holds files aside
until publishing.py moves them into place.
"""

from dataclasses import dataclass, field
from functools import partial
from zlib import crc32

import msgspec
from msgspec.structs import replace

from grader.grading.access import has_id_to_check
from grader.grading.cases import Cases, judged_together
from grader.grading.code_runs import with_runs
from grader.grading.issued import Issued, issued_to
from grader.grading.ledger import Derived, Ledger
from grader.grading.marks import Case
from grader.grading.withholding import Withholding
from grader.reports import feedback
from grader.reports.feedback import PageContent, Withheld
from grader.sandbox.runtime import installed
from grader.store.folder import RESULTS, Staging, decoded, garbage_collection_paused
from grader.store.ids import digest_of
from grader.store.key import Sheet
from grader.store.program import program_digest
from grader.store.results import Concern, Result, Results
from grader.workers import streamed_in_batches
from problems.errors import InputError


class MarkingJob(msgspec.Struct, frozen=True, gc=False):
    """All that a worker needs to mark one student and write their page."""

    case: Case
    issued: Issued
    withheld: Withheld
    has_page: bool  # false for a scanned sheet that may be a classmate's


@dataclass(frozen=True)
class Derivation:
    """The outcome of marking a class: the `results`, the `old` ones, and what was worked out on the way."""

    cases: Cases
    old: Results
    results: Results
    derived: Derived  # the cache for the next run, still without the checksum of results.json
    withholding: Withholding
    withheld: dict[str, Withheld]  # by student, for those whose feedback lacks some solutions
    stale: list[str]  # pages that are out of date and were not made again
    pages_changed: bool


def _write_pages(sheet: Sheet, staging: Staging, contents: list[PageContent]) -> dict[str, Concern]:
    """Write these students' feedback pages, and return a concern for each student whose page failed."""
    try:
        for own, page in zip(contents, feedback.pages(sheet, contents)):
            staging.write(feedback.page_name(own.student), page)
    except OSError:  # such as a full disk
        raise
    except Exception as error:  # our own bug must not stop the batch
        if len(contents) > 1:
            failures = (_write_pages(sheet, staging, [own]) for own in contents)
            return {student: concern for failure in failures for student, concern in failure.items()}
        reason = f"The marks stand, but kmquiz failed to write the feedback page ({error!r:.200})."
        return {own.student: Concern(reason, "Please report this.") for own in contents}
    return {}


def _graded(sheet: Sheet, pages: Staging | None, jobs: list[MarkingJob]) -> list[Result]:
    """Return some students' results. With `pages`, write their feedback pages there too."""
    results, contents = {}, []
    for job, (result, questions) in zip(jobs, judged_together([(job.case, job.issued) for job in jobs])):
        results[job.case.student] = result
        if pages and result.parts and job.has_page:
            contents.append(PageContent(job.case.student, questions, result, job.withheld))
    if pages and contents:
        for student, concern in _write_pages(sheet, pages, contents).items():
            results[student] = replace(results[student], status="review", review=(*results[student].review, concern))
    return list(results.values())


def _last_results(ledger: Ledger) -> tuple[Results, Derived]:
    """Return the last results and what was derived with them.

    They only save work and show what has changed, so damaged ones count as empty and are written again.
    """
    path, nothing = ledger.folder / RESULTS, Results(quiz=ledger.variants.sheet.quiz)
    try:
        data = path.read_bytes()
        results = decoded(path, data, Results, remedy="")
        is_from_the_same_run = crc32(data) == ledger.derived.results
        return results, ledger.derived if is_from_the_same_run else Derived()
    except (FileNotFoundError, InputError):
        return nothing, Derived()


@dataclass
class _Plan:
    """A plan for bringing the results up to date.

    Each dict is by student. A basis is a digest of all that a result, or a page, depends on.
    """

    students: dict[str, Result] = field(default_factory=dict)  # results that need no marking
    jobs: list[Case] = field(default_factory=list)
    bases: dict[str, str] = field(default_factory=dict)
    page_bases: dict[str, str] = field(default_factory=dict)
    withheld: dict[str, Withheld] = field(default_factory=dict)
    current_pages: set[str] = field(default_factory=set)


@garbage_collection_paused()
def _planned(cases: Cases, old: Results, last: Derived, existing: set[str], pages: bool) -> tuple[_Plan, Withholding]:
    """Return who must be marked again, and whose last result and page still hold."""
    variants, plan, state = cases.variants, _Plan(), cases.state
    concerned = cases.sorted.claims.keys() | cases.sorted.concerns.keys() | state.decisions.keys()
    variants.draw_for(student for student in cases.students if student in concerned)
    cases.run_attempts(cases.students)
    everyone = list(map(cases.of, cases.students))
    withholding = Withholding(cases, everyone)
    # What every result depends on: kmquiz's own code, the quiz and its edits, changed rubrics, and having a sandbox.
    common = digest_of(
        program_digest(),
        cases.sheet,
        state.revisions,
        list(variants.revisions),
        [*state.rewordings.values()],
        installed(),
    )
    for case in everyone:
        student = case.student
        if not (case.attempt or case.concerns or case.own):
            plan.students[student] = Result("missing", None, {}, case.name)
            continue
        basis = plan.bases[student] = digest_of(common, variants.current(student).digest, case)
        held = plan.withheld[student] = withholding.of(student, case.attempt)
        page_basis = plan.page_bases[student] = digest_of(basis, held) if held.solutions else basis
        if has_page := last.pages.get(student) == page_basis and feedback.page_name(student) in existing:
            plan.current_pages.add(student)
        earlier = old.students.get(student) if last.bases.get(student) == basis else None
        # The last result stands unless a page is wanted for it and is out of date. A result with no parts has no page.
        if earlier and (has_page or not pages or not earlier.parts):
            plan.students[student] = earlier
        else:
            plan.jobs.append(case)
    return plan, withholding


def derive(ledger: Ledger, staging: Staging, pages: bool) -> Derivation:
    """Return everyone's result. With `pages`, feedback pages that are out of date are staged too."""
    variants, sheet, policy, cases = ledger.variants, ledger.variants.sheet, ledger.state.policy, ledger.cases()
    old, last = _last_results(ledger)
    existing = feedback.existing_pages(staging.folder)
    plan, withholding = _planned(cases, old, last, existing, pages)
    jobs, unfinished = with_runs(variants, plan.jobs)
    students = plan.students
    work = (
        MarkingJob(
            case,
            issued_to(variants, case.student, case.attempt),
            plan.withheld[case.student],
            has_page=not has_id_to_check(cases, case.student, case.attempt),
        )
        for case in jobs
    )
    seconds = len(sheet.outline) * (0.0015 if pages else 0.0002)  # a guess at one student's time, to choose the workers
    mark = partial(_graded, sheet, staging if pages else None)
    marked = list(streamed_in_batches(mark, work, len(jobs), seconds, "Marking"))
    students |= zip((case.student for case in jobs), marked)
    for case in jobs if pages else ():
        if staging.has(feedback.page_name(case.student)):
            plan.current_pages.add(case.student)
        elif students[case.student].parts:  # the page failed or must wait, so it is tried again next time
            del plan.bases[case.student]
    for student in unfinished:  # their code is to be tried again
        plan.bases.pop(student, None)
    results = Results(
        quiz=sheet.quiz,
        out_of=str(sheet.worth),
        policy=replace(policy, password=""),
        students={student: students[student] for student in cases.students},
        unidentified=tuple(cases.sorted.unidentified),
    )
    kept = {student: basis for student, basis in plan.page_bases.items() if student in plan.current_pages}
    return Derivation(
        cases=cases,
        old=old,
        results=results,
        derived=Derived(bases=plan.bases, pages=kept, roster=ledger.roster_digest(ledger.state), owners=cases.owners),
        withholding=withholding,
        withheld={
            student: held for student, held in plan.withheld.items() if held.solutions and students[student].parts
        },
        stale=sorted(existing - set(map(feedback.page_name, kept))),
        pages_changed=kept != last.pages,
    )
