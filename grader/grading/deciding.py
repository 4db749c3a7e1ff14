"""Tie a TA's decision to the answer or the file that it was made about.

The student may hand in again, or the key may change. Because the decision records what its maker saw, marking can tell
when it no longer applies, and it never passes to another answer unseen.

For example, a TA gives half marks to the answer "2.5". `about_a_part` stores "2.5" in the decision, with the student's
variant, what the key gave, and the doubts that were showing. If the student then hands in "3", marks.py sees that the
decision is about another answer, and sends the part to review. The decision `checked` accepts the marks of a whole
attempt in spite of its doubts.
"""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from grader.grading.cases import Cases, judged
from grader.grading.code_runs import with_runs
from grader.grading.issued import issued_to
from grader.grading.marks import Case, doubts_in, subject_of
from grader.store.facts import ALLOWANCES, CHECKED, EVERYONE, EXTENSION, FILE, ON_TIME, Decision
from grader.store.key import parts_of
from grader.store.origins import SCAN
from grader.store.results import Attempt, Result
from problems.errors import InputError


def _settled_by_marks(case: Case, result: Result) -> tuple[str, ...]:
    """Return the doubts that marks for every part would settle: those about what the answers are worth.

    Whoever marks an answer has not thereby said whose it is, which of two attempts counts, or whether it came in time.
    """
    about_the_attempt = case.concerns if case.attempt else ()
    return tuple(concern.reason for concern in result.review if concern not in about_the_attempt)


def about_a_part(decision: Decision, cases: Cases) -> Decision:
    """Return a decision on a part, or on `checked`, with a record of the answer that it is about.

    A decision for everyone, or an allowance, holds whatever the answer is.
    """
    if decision.part == EXTENSION:  # so that it goes with the make-up, if that is undone
        decision = replace(decision, sitting=cases.variants.sitting(decision.student))
    if decision.student == EVERYONE or decision.part in ALLOWANCES:
        waived = cases.attempts(decision.student) if decision.part == ON_TIME else []
        return replace(decision, about="", seen=tuple(attempt.id for attempt in waived))
    cases.variants.draw_for([decision.student])
    case = cases.of(decision.student)
    # The work is marked without any marks that were given by hand, to record whether it was right by the key.
    transcripts = {name: replace(own, share=None) for name, own in case.own.items() if own.transcript is not None}
    (case,), _ = with_runs(cases.variants, [replace(case, own=transcripts, shared={})], run=False)
    issued = issued_to(cases.variants, decision.student, case.attempt)
    about, variant = subject_of(case.attempt, decision.part, issued.variant)
    result, questions = judged(case, issued)
    part_result = result.parts.get(decision.part)
    asked = parts_of(questions).get(decision.part)
    if asked and decision.share is not None:
        # If kmquiz has no reading of the answer, the TA compared it with the key by eye. So the key and the revision
        # are recorded, for a later correction to send it back to a person.
        is_unread = (part_result is None or part_result.marks is None) and not (asked.is_written or asked.code)
        if is_unread or (part_result and result.origin.lms == SCAN and not part_result.read_as):
            # Work that the records do not hold has no variant, so other data must not look like another key.
            key_seen = asked.text if case.attempt else ""
            decision = replace(decision, key_seen=key_seen, revision=cases.variants.state.revision)
        if part_result and part_result.marks is not None and asked.worth:
            decision = replace(decision, share_by_key=str(Fraction(part_result.marks) / asked.worth))
    seen = doubts_in(result) if decision.part == CHECKED else _settled_by_marks(case, result)
    was_right = part_result is not None and part_result.verdict == "right"
    return replace(decision, about=about, variant=variant, attempt=result.attempt, was_right=was_right, seen=seen)


def _called(name: str, cases: Cases) -> Attempt | None:
    """Return the attempt whose file has this name, which may leave out its folders."""
    attempts = cases.state.attempts.values()
    matches = [attempt for attempt in attempts if attempt.file == name]
    matches = matches or [attempt for attempt in attempts if attempt.file.endswith(f"/{name}")]
    if len(matches) > 1:
        raise InputError(f'several files are called "{name}". Write it in full, as in review.csv')
    return matches[0] if matches else None


def about_a_file(decision: Decision, views: Sequence[Cases]) -> Decision:
    """Return a decision on a file, with the file's id and the attempts that it was chosen over.

    `views` are the class's work at different times. The first that has the file supplies both.
    """
    name = decision.part.removeprefix(FILE)
    for view in views:
        if named := _called(name, view):
            return replace(
                decision, about=named.id, seen=tuple(attempt.id for attempt in view.attempts(decision.student))
            )
    raise InputError(f'no file called "{name}" has been handed in. Copy its name from review.csv')
