"""Check a decision that a TA makes on a web page, such as marks for a part or an extension, before it is recorded.

Two TAs may work at once, and a student may hand in again while a page is open. So each form carries a token, which is a
digest of what the page showed (`tokens_of`). `pinned` refuses a decision whose token is out of date, and otherwise ties
it to the answer that it is about. `moved_by` then finds whose totals it changes, for the history.

An allowance is a decision that gives no marks: an extension, extra time, a waiver of lateness, or an excusal.
"""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from grader.grading.cases import Cases, judged
from grader.grading.code_runs import with_runs
from grader.grading.dates import check_allowance
from grader.grading.deciding import about_a_file, about_a_part
from grader.grading.issued import issued_to
from grader.grading.policy import extension_of, extra_time_of
from grader.grading.publishing import moved_between
from grader.store import clock
from grader.store.asking import Changed
from grader.store.changes import Moved
from grader.store.facts import (
    ALLOWANCES,
    CHECKED,
    EVERYONE,
    EXTENSION,
    EXTRA_TIME,
    FILE,
    NOBODY,
    ON_TIME,
    Decision,
    Fact,
)
from grader.store.ids import digest_of
from grader.store.results import Result
from problems.errors import InputError, unknown


def tokens_of(cases: Cases, student: str) -> dict[str, str]:
    """Return a digest of what a TA sees when deciding each thing. An allowance does not depend on the work."""
    case, variant = cases.of(student), cases.variants.current(student)
    seen = digest_of(variant.digest, case.attempt, case.concerns)
    requests = cases.state.waiting  # a decision settles these, so its maker must have read them
    tokens = {
        name: digest_of(seen, case.own.get(name), case.shared.get(name), requests.get((student, name)))
        for name in (*cases.sheet.parts, CHECKED)
    }
    tokens[FILE] = digest_of(seen, [attempt.id for attempt in cases.attempts(student)])
    # Of the allowances, only a waiver of lateness is about particular work.
    return tokens | {name: digest_of(case.own.get(name), seen if name == ON_TIME else "") for name in ALLOWANCES}


def pinned(cases: Cases, decision: Decision, token: str | None) -> Decision:
    """Return a decision with what it is about, after checking that its maker saw the item as it now is."""
    is_file = decision.part.startswith(FILE)
    if decision.student not in cases.students and decision.student != (NOBODY if is_file else EVERYONE):
        raise InputError(f'unknown student "{decision.student}".')
    if is_file:
        return decision if decision.taken_back else about_a_file(decision, [cases])
    names = (*cases.sheet.parts, *([ON_TIME] if decision.student == EVERYONE else [CHECKED, *ALLOWANCES]))
    if decision.part not in names:
        raise unknown("part", decision.part, names)
    if decision.share is not None and not 0 <= Fraction(decision.share) <= 1:
        raise InputError(f"a share of the marks must be from 0 to 1, not {decision.share}.")
    if decision.student != EVERYONE and token != tokens_of(cases, decision.student)[decision.part]:
        raise Changed(f"{decision.student}'s {decision.part} has changed since you saw it. Look at it again.")
    if decision.part in (EXTENSION, EXTRA_TIME) and not decision.taken_back:
        decision = _with_checked_time(cases, decision)
    share = decision.share and str(Fraction(decision.share))
    # A new allowance takes the place of the last, so that taking it back leaves none.
    # `row=None` says that it does not come from overrides.csv.
    return about_a_part(replace(decision, share=share, row=None, alone=decision.part in ALLOWANCES), cases)


def _with_checked_time(cases: Cases, decision: Decision) -> Decision:
    """Return an extension or extra time with its length in the stored form, after checking that it gives more time."""
    typed = decision.until
    until = extension_of(typed, cases.calendar) if decision.part == EXTENSION else extra_time_of(typed)
    allowance = replace(decision, until=until)
    check_allowance(allowance, cases.state, cases.calendar, clock.now())
    return allowance


def moved_by(cases: Cases, facts: Sequence[Fact]) -> Moved:
    """Return whose marks these facts will move, for the history."""
    decisions = [fact for fact in facts if isinstance(fact, Decision)]
    files = {decision.about for decision in decisions if decision.part.startswith(FILE)}
    students = {decision.student for decision in decisions} & cases.students.keys()
    if files:
        for student, claims in cases.sorted.claims.items():  # whoever has one of the files now may lose it
            if any(claim.attempt.id in files for claim in claims):
                students.add(student)
    if not students:
        return {}

    def results(view: Cases) -> dict[str, Result]:
        ran, _ = with_runs(view.variants, [view.of(student) for student in sorted(students)], run=False)
        return {case.student: judged(case, issued_to(view.variants, case.student, case.attempt))[0] for case in ran}

    before = results(cases)
    after = results(Cases(cases.variants, cases.state.after(decisions), cases.owners))
    return moved_between(before, after)
